//! A home for the pipeline in a locked folder of checksummed files, which `docs/disk-format.md`
//! describes. `place` is the way in, and `directory` makes every access to the files.

mod archive;
mod directory;
mod errors;
mod file;
mod journal;
mod lock;
mod manifest;
mod name;
mod part;
mod place;
mod reader;
mod resumed;
#[cfg(test)]
mod sabotage;
#[cfg(test)]
mod tests;
#[cfg(all(test, feature = "cluster"))]
mod tests_across;
mod writer;

pub(super) use self::name::Side;
pub(crate) use self::place::Place;
pub(super) use self::resumed::Resumed;
