//! What a query cost.

use std::fmt;

/// What a query has cost so far. [`Search::statistics`](crate::Search::statistics) gives the last
/// query's, whether it ended in an answer or in an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
// A field that is added must be `serde(skip)`, or stored values would no longer be read.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Statistics {
    /// Distinct canonical states visited: starts, goals and both sides included.
    pub visited: u64,
    /// States whose moves were generated. Rebuilding the path is not counted.
    pub expanded: u64,
    /// The distance of the goal if one was met, else the depth of the last whole layer. The two
    /// sides of a bidirectional search add up.
    pub depth: usize,
    /// The most memory held at once, in bytes. It includes buffers kept from earlier queries and
    /// each state's [`heap_size`](crate::State::heap_size). On disk it is an estimate.
    pub bytes: usize,
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { visited, expanded, depth, bytes } = self;
        write!(f, "visited {visited}, expanded {expanded}, depth {depth}, {bytes} bytes")
    }
}
