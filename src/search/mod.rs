//! `Search`, the front door to every engine.

#[cfg(feature = "cluster")]
mod across;
mod best_first;
mod bottom_up;
mod buffers;
mod builder;
mod cheapest_walk;
mod deepening;
#[cfg(feature = "disk")]
mod disk;
mod distances;
#[cfg(feature = "encoded")]
mod encoded;
mod guided;
mod limits;
mod markers;
mod property;
mod queries;
mod running;
mod shortcuts;
mod stores;
#[cfg(feature = "parallel")]
mod threads;
mod verify;
mod walk;

pub use self::builder::Search;
pub use self::cheapest_walk::CheapestWalk;
pub use self::markers::{AllLayers, BottomUp, FrontierOnly, Keep, OneThread, Threads, ThreadsFor};
pub use self::property::Property;
pub use self::shortcuts::{bfs, bfs_fn, bidirectional_bfs, bounded_bfs};
pub use self::walk::Walk;
