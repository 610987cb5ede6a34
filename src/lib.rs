//! Fast breadth-first search over state spaces.
//!
//! Describe a space once, with a [`State`] impl or with closures, and ask for shortest paths.
//!
//! ```
//! use statewave::{State, bfs};
//!
//! /// Litres in a 3-litre jug and a 5-litre jug.
//! #[derive(Clone, PartialEq, Eq, Hash)]
//! struct Jugs(u8, u8);
//!
//! impl State for Jugs {
//!     fn neighbours(&self, _: &(), emit: impl FnMut(Self)) {
//!         let Jugs(a, b) = *self;
//!         let (to_b, to_a) = (a.min(5 - b), b.min(3 - a));
//!         let filled_or_emptied = [Jugs(3, b), Jugs(a, 5), Jugs(0, b), Jugs(a, 0)];
//!         let poured = [Jugs(a - to_b, b + to_b), Jugs(a + to_a, b - to_a)];
//!         filled_or_emptied.into_iter().chain(poured).for_each(emit);
//!     }
//! }
//!
//! let outcome = bfs(&(), Jugs(0, 0), |jugs| jugs.1 == 4)?;
//! assert_eq!(outcome.distance(), Some(6));
//! # Ok::<(), statewave::Error>(())
//! ```
//!
//! # Which call
//!
//! | you want | call | the state needs |
//! | --- | --- | --- |
//! | a path to any state that passes a test | [`bfs`], [`bfs_fn`] | [`State`], or a closure |
//! | the same within a number of moves | [`bounded_bfs`] | [`State`] |
//! | a path to a known state, sooner | [`bidirectional_bfs`] | [`Undirected`] or [`Reversible`] |
//! | the names of a path's moves | [`Path::moves`] | [`Labelled`] |
//! | every shortest path, or their number | [`Search::all_shortest_paths`], [`Search::idastar_all`] | |
//! | the distance of every state | [`Search::explore`], [`Search::explore_backwards`] | |
//! | the same in a few bits each, to save or to guide by | [`Search::distances`] | [`Ranked`] |
//! | a path, sooner, from a lower bound on the moves left | [`Search::astar`], [`Search::idastar`], [`Search::guided`] | |
//! | a cheapest path, where moves differ in cost | [`Search::cheapest`] | [`Weighted`], or a closure |
//! | every cheapest path, or their number | [`Search::all_cheapest_paths`] | the same |
//! | the least cost of every state, or a unit's range | [`Search::explore_cheapest`], [`Search::max_cost`] | the same |
//! | A\* a step at a time | [`Search::walk_cheapest`] | the same |
//! | a good path, sooner, from a rough heuristic | [`Search::allow_overestimates`] | |
//! | invariants and deadlocks, several in one pass | [`Search::verify`] | |
//! | a protocol's structs in a few bits, and their symmetry | [`finite`] | the feature `derive` |
//! | the number of states at each depth | [`Search::layer_sizes`] | |
//! | states one at a time, nearest first | [`Search::walk`] | |
//! | the graph of all states, or a drawing of it | [`Table::edges`], [`Table::write_dot`] | [`State`] |
//! | a search or a table that owns its rules | [`Search::from_arc`] | [`State`] |
//! | moves that can fail | [`Search::try_from_fn`] | |
//! | what was found before a limit | [`Error::layers`], [`Walk::path`] | |
//! | to find mistakes in your own impl | [`check()`] | |
//! | more speed where states have numbers, as on a grid | [`Search::indexed`] | |
//! | more speed in less memory | [`Search::ranked`] | [`Ranked`] |
//! | any state in few bytes | `Search::encoded` | serde's traits |
//! | billions of states in memory | [`Search::packed`] | [`Packed`] |
//! | a search larger than memory, or one that resumes | `Search::on_disk` | [`Packed`], or serde's traits |
//! | one search on several machines | `Search::across` | the same |
//! | limits, several starts, or many queries | [`Search`] | |
//!
//! # What you can rely on
//!
//! - A found path is a shortest one, or in a query with costs a cheapest one, unless overestimates are allowed. It
//!   starts at one of the starts as given, and each step is a move that the space emits. The exception is [`Distances::path`] under symmetry: a table keeps no
//!   starts, so its path ends at the given state, and begins at an equivalent of a start.
//! - A query audits the laws that it relies on, and a model that is seen to break one gets an [`Error`].
//!   `docs/modelling.md` says what the audit can miss.
//! - Whole states are compared, so a poor hash costs time and never correctness.
//! - Within one version of this crate, a query that finishes gives the same result on every run.
//! - A search costs in proportion to what it visits, not to the size of the space or to an earlier
//!   query.
//! - The library does not panic, print, start a thread or read the clock unasked. The one exception is
//!   under `across`: timely panics, and prints that, if the system runs out of threads just as a query begins.
//! - When the allocator refuses memory that grows with the search, that is an [`Error`]. A cgroup or Linux's
//!   overcommit kills a process before that, so set [`max_memory`](Search::max_memory).
//! - States need only `Clone + Eq + Hash`, and may borrow.
//!
//! # Features
//!
//! - `fxhash` (default) builds the default hasher on the crate of that name. Without it a built-in
//!   hasher takes its place, and no type changes.
//! - `derive` adds the derives of [`finite`]. It builds on syn.
//! - `parallel` adds `Search::threads`.
//! - `encoded` adds `Search::encoded`. It builds on serde, postcard and lz4_flex.
//! - `disk` adds `Search::on_disk`, and saving [`Distances`].
//! - `cluster` adds `Search::across`. It builds on timely dataflow, and for encryption on snow, which has had
//!   no audit. Timely brings two crates that are no longer maintained: paste (RUSTSEC-2024-0436), and bincode
//!   1.3 (RUSTSEC-2025-0141), which here decodes only what an authenticated peer has sent.
//! - `serde` lets paths, outcomes, layers, statistics and the puzzles be serialised.
//!
//! # Compatibility
//!
//! A program that follows the docs of one release keeps working with the next, unless `CHANGELOG.md`
//! gives an upgrade step. Folders, saved tables and serialised values open with every later release.
//! What the docs do not show may change: the hidden items of sealed traits such as [`Store`] and
//! [`Space`], the size of a batch, the number of calls to your code, and the order of drops.

#![warn(missing_debug_implementations)]
// A feature gates its public items and what needs its dependencies. Their private parts are always built.
#![cfg_attr(
    not(all(
        feature = "cluster",
        feature = "disk",
        feature = "encoded",
        feature = "parallel",
        feature = "__test-hooks"
    )),
    allow(dead_code, unused_imports)
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

mod answer;
mod check;
mod counts;
mod engine;
mod error;
pub mod finite;
mod limits;
pub mod puzzles;
pub mod rank;
mod raw;
mod search;
mod space;
mod state;
mod store;
mod threads;

pub use answer::{
    Cheapest, CheapestPaths, CostTable, Distances, Outcome, Path, ShortestPaths, Table, TableIter,
    Verdicts,
};
pub use check::{Check, Coverage, Law, Violation, check};
pub use counts::{Layers, Statistics};
pub use error::{Error, ErrorKind};
#[cfg(feature = "parallel")]
pub use search::Threads;
pub use search::{
    AllLayers, BottomUp, CheapestWalk, FrontierOnly, Keep, OneThread, Property, Search, ThreadsFor,
    Walk, bfs, bfs_fn, bidirectional_bfs, bounded_bfs,
};
pub use space::{
    Cost, FromFn, FromFns, FromWeightedFn, NoRules, ReversibleSpace, RulesOf, Space, TryFromFn,
    WeightedSpace,
};
pub use state::{Labelled, Packed, Ranked, Reversible, State, Undirected, Weighted, Word};
#[cfg(feature = "derive")]
pub use statewave_derive::{Packed, Ranked};
#[cfg(feature = "encoded")]
pub use store::Encoded;
#[cfg(feature = "disk")]
pub use store::OnDisk;
#[cfg(all(feature = "disk", feature = "__test-hooks"))]
#[doc(hidden)]
pub use store::hook as __hook;
#[cfg(feature = "cluster")]
pub use store::{Across, Cluster};
pub use store::{ByRank, ByWord, Hashed, HashedBy, Indexed, LookupFor, Store, StoreFor};

/// Compiles and runs the code in the manual.
#[cfg(doctest)]
#[cfg_attr(all(feature = "derive", feature = "disk", feature = "encoded"), doc = include_str!("../README.md"))]
#[doc = include_str!("../docs/modelling.md")]
#[doc = include_str!("../docs/choosing.md")]
#[doc = include_str!("../docs/from-pathfinding.md")]
#[cfg_attr(all(feature = "encoded", feature = "parallel"), doc = include_str!("../docs/programs.md"))]
#[cfg_attr(feature = "disk", doc = include_str!("../docs/on-disk.md"))]
#[cfg_attr(feature = "disk", doc = include_str!("../docs/solvers.md"))]
#[cfg_attr(all(feature = "cluster", feature = "disk"), doc = include_str!("../docs/cluster.md"))]
#[cfg_attr(feature = "derive", doc = include_str!("../docs/protocols.md"))]
struct Manual;
