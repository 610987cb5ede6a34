//! How a best-first search has reached a state.

use crate::space::Width;
use crate::store::tree::Position;

/// The parent of a start.
pub(super) const NO_PARENT: u32 = u32::MAX;

/// The last move of a path to a state.
#[derive(Clone, Copy)]
pub(crate) struct Way<W> {
    /// The key of the whole path's cost.
    pub(crate) cost: W,
    pub(super) parent: u32,
    /// Whether the move has added nothing to the cost.
    pub(super) is_free: bool,
}

impl<W: Width> Way<W> {
    #[inline(always)]
    pub(crate) fn to_start(cost: W) -> Self {
        Self { cost, parent: NO_PARENT, is_free: false }
    }

    #[inline(always)]
    pub(crate) fn from(parent: Position, cost: W, is_free: bool) -> Self {
        Self { cost, parent: parent.index() as u32, is_free }
    }
}
