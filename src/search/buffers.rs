//! The store that the last query has left, which the next one uses again if it is of the same kind.

use crate::store::{KeptNodes, Store};

/// Each store here has been cleared, and holds only memory.
#[derive(Default)]
pub(super) enum Buffers<S, St: Store> {
    #[default]
    None,
    OneWay([St::Paths<S>; 1]),
    /// The side of the starts, and that of the goals.
    BothWays([St::Paths<S>; 2]),
    Counts([St::Counts<S>; 1]),
    Nodes(KeptNodes<S, St::Directory>),
}
