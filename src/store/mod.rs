//! How visited states are kept, in three families.
//!
//! | family | keeps | serves |
//! | --- | --- | --- |
//! | `ordered` | states or ranks in order of discovery, with parents | paths, tables and walks |
//! | `dense` | bitmaps | counts and distances |
//! | `sorted` | compressed sorted runs, in memory or in a `folder`, and `across` processes | counts, and paths by expanding again |

#[cfg(feature = "cluster")]
mod across;
mod by_word;
mod choice;
mod dense;
#[cfg(feature = "disk")]
mod folder;
mod hasher;
mod ordered;
mod rank_set;
mod sorted;
mod traits;
mod visitor;

#[cfg(feature = "cluster")]
pub use self::across::{Across, Sorted};
#[cfg(feature = "disk")]
pub use self::choice::OnDisk;
pub use self::choice::{
    ByRank, ByWord, Hashed, HashedBy, InMemory, LookupFor, Open, Store, StoreFor,
};
pub(crate) use self::dense::Cells;
pub use self::dense::Tabulator;
pub(crate) use self::hasher::scatter;
pub(crate) use self::ordered::Numbering;
#[cfg(feature = "parallel")]
pub use self::traits::Shared;
pub use self::traits::{
    Buffers, Far, Layer, Layered, Lookup, RoundTrip, Sample, Sampled, Side, Trace,
};
pub use self::visitor::Visitor;
pub(crate) use self::visitor::{Tally, Test};
