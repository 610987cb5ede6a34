//! Packed words as the pipeline's records: their groups and blocks, and the loops over them.

mod buffer;
mod codec;
mod decoder;
mod gather;
mod group;
mod merge;
mod reader;
mod records;
mod subtract;
mod window;
mod writer;
