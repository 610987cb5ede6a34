//! The feature `serde`: boards as their text, and moves as their two cells.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cell::mask_of;
use super::{Cell, Move, Solitaire, ToyGrid};

macro_rules! as_text {
    ($($board:ty),*) => {$(
        /// The text that `{}` writes.
        impl Serialize for $board {
            fn serialize<Out: Serializer>(&self, serializer: Out) -> Result<Out::Ok, Out::Error> {
                serializer.serialize_str(&self.to_string())
            }
        }

        /// Any text that parses.
        impl<'de> Deserialize<'de> for $board {
            fn deserialize<In: Deserializer<'de>>(deserializer: In) -> Result<Self, In::Error> {
                String::deserialize(deserializer)?.parse().map_err(In::Error::custom)
            }
        }
    )*};
}

as_text!(Solitaire, ToyGrid);

/// Refuses what is a move in neither puzzle.
impl<'de> Deserialize<'de> for Move {
    fn deserialize<In: Deserializer<'de>>(deserializer: In) -> Result<Self, In::Error> {
        #[derive(Deserialize)]
        #[serde(rename = "Move")]
        struct Plain {
            from: Cell,
            to: Cell,
        }

        let Plain { from, to } = Plain::deserialize(deserializer)?;
        let [before, after] = [from, to].map(|cell| mask_of([cell], 8));
        match (from.row.abs_diff(to.row), from.column.abs_diff(to.column)) {
            (0, 1 | 2) | (1 | 2, 0) => {
                let mask = |found: Result<u64, _>| found.map_err(In::Error::custom);
                Ok(Self::between(mask(before)?, mask(after)?, 8))
            }
            _ => Err(In::Error::custom("a move goes one or two cells along a row or a column")),
        }
    }
}
