//! The feature `serde`: the types whose values have rules to keep.
//!
//! Each is read in a plain form and then checked. These forms are stored by users, so they never
//! change: `tests/serde.rs` pins them.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::path::Path;
use crate::counts::Layers;

/// A sequence of states.
impl<S: Serialize> Serialize for Path<S> {
    fn serialize<Out: Serializer>(&self, serializer: Out) -> Result<Out::Ok, Out::Error> {
        self.states().serialize(serializer)
    }
}

/// A sequence of at least one state. Whether its steps are moves depends on rules that are not
/// stored, so ask [`Path::is_legal`] of a path that you do not trust.
impl<'de, S: Deserialize<'de>> Deserialize<'de> for Path<S> {
    fn deserialize<In: Deserializer<'de>>(deserializer: In) -> Result<Self, In::Error> {
        match Vec::deserialize(deserializer)? {
            states if states.is_empty() => {
                Err(In::Error::custom("a path holds at least one state"))
            }
            states => Ok(Self::new(states)),
        }
    }
}

/// Refuses what no search returns.
impl<'de> Deserialize<'de> for Layers {
    fn deserialize<In: Deserializer<'de>>(deserializer: In) -> Result<Self, In::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Layers")]
        struct Plain {
            sizes: Vec<u64>,
            is_complete: bool,
        }

        let Plain { sizes, is_complete } = Plain::deserialize(deserializer)?;
        Self::checked(sizes, is_complete).map_err(In::Error::custom)
    }
}
