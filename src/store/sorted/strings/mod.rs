//! Byte strings as the pipeline's records. `docs/disk-format.md` gives their format.
//!
//! Only `codec`, and the ends of `witness`, know the type of a state.

mod buffer;
mod chunk;
mod codec;
mod cursor;
mod form;
mod front;
mod gather;
mod records;
mod shape;
mod union;
mod witness;
mod writer;

pub use self::form::Encoded;
