//! Byte strings as the pipeline's records. `docs/disk-format.md` gives their format.
//!
//! They are postcard's bytes, front-coded and under LZ4, which is quick and has a crate in plain Rust.
//!
//! Only `codec`, `names`, and the ends of `gather` and `witness`, know the type of a state.

mod buffer;
mod chunk;
mod codec;
mod cursor;
mod format;
mod front;
mod gather;
mod names;
mod records;
mod shape;
mod union;
mod witness;
mod writer;

pub use self::format::Encoded;
