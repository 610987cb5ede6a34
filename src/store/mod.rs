//! How visited states are kept. A store knows layers and parents, and nothing of goals or paths.

mod batch;
mod choice;
#[cfg(feature = "disk")]
mod disk;
mod hashed;
mod hasher;
mod index;
#[cfg(feature = "parallel")]
pub(crate) mod parallel;
mod parents;
mod ranked;
mod raw;
mod visited;

pub use self::choice::{ByRank, Hashed, HashedBy, LookupFor, Store, StoreFor};
#[cfg(feature = "disk")]
pub use self::disk::OnDisk;
pub(crate) use self::hashed::StateSet;
pub use self::visited::{Buffers, Indexed, Start, Visited};
