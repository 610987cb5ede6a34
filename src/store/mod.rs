//! How visited states are kept, in four families.
//!
//! | family | keeps | serves |
//! | --- | --- | --- |
//! | `ordered` | states or ranks in order of discovery, with parents | paths, tables and walks |
//! | `costed` | states with their least costs, and a queue | cheapest paths |
//! | `dense` | bitmaps | counts and distances |
//! | `sorted` | compressed sorted runs, in memory or in a folder, in one process or several | counts, and paths by expanding again |
//!
//! The first two find whole states through a `directory`. A depth-first search keeps only its `trail`.

mod choice;
mod costed;
mod dense;
mod directory;
mod hasher;
mod ordered;
mod rank_set;
mod sorted;
mod trail;
mod traits;
mod tree;

#[cfg(feature = "cluster")]
pub use self::choice::Across;
#[cfg(feature = "disk")]
pub use self::choice::OnDisk;
pub use self::choice::{
    ByRank, ByWord, Hashed, HashedBy, InMemory, Indexed, KeepsStates, LookupFor, Store, StoreFor,
};
pub(crate) use self::costed::{Batch, Candidate, KeptNodes, Nodes, Way};
pub(crate) use self::dense::{Cells, Sweep, TwoWay};
pub(crate) use self::directory::{Directory, Found, Numbering, Vacancy};
pub(crate) use self::hasher::{Hashing, scatter};
pub(crate) use self::ordered::is_cheap;
#[cfg(feature = "cluster")]
pub use self::sorted::Cluster;
#[cfg(feature = "encoded")]
pub use self::sorted::Encoded;
#[cfg(all(feature = "disk", feature = "__test-hooks"))]
pub use self::sorted::hook;
pub(crate) use self::trail::{Entry, Path, Trail, Waiting};
pub use self::traits::{
    Layered, Lookup, OtherSide, Purpose, Reusable, RoundTrip, Sample, Sampled, Setup, Start, Step,
    StopAt, StopRule, SyncStore, Trace,
};
pub use self::tree::{Position, Tree};
