//! Finds a whole state's position in a list that is kept elsewhere. The ordered and the costed store share this.
//!
//! A directory is `hashed`, or is an `array` with a slot for each number that the user's function gives. Both
//! compare whole states.

mod array;
mod hashed;
mod numbering;
mod shards;
mod table;
mod traits;

pub(super) use self::array::ArrayDirectory;
pub(super) use self::hashed::HashDirectory;
pub(crate) use self::numbering::Numbering;
pub(super) use self::shards::{Delivery, MOST_SHARDS, PARENT, ShardedKeys};
pub(super) use self::table::AHEAD;
pub use self::traits::Directory;
pub(crate) use self::traits::{Found, KeyFault, Vacancy};
