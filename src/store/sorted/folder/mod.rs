//! A home for the pipeline in a locked folder of checksummed files, which `docs/disk-format.md`
//! describes. `place` is the way in, and `directory` makes every access to the files.

mod archive;
mod directory;
mod errors;
mod file;
#[cfg(feature = "__test-hooks")]
pub mod hook;
mod journal;
mod lock;
mod manifest;
mod name;
mod part;
mod place;
mod reader;
mod resumed;
mod writer;

pub(super) use self::name::Side;
pub(crate) use self::place::Place;
pub(super) use self::resumed::Resumed;
