//! What is the same for any form of record.

mod bytes;
mod memory;
mod plan;
mod shards;
mod volume;

pub(super) use self::bytes::{
    MAX_NUMBER_BYTES, put_number, take_byte, take_flag, take_number, take_u64, write_number,
};
pub(super) use self::memory::Appender;
pub(super) use self::plan::{MAX_BATCH, MAX_INLINE, Plan, Sizes};
pub(super) use self::shards::{Bits, SHARDS};
pub(super) use self::volume::{BlockReader, BlockWriter, Scratch, Volume};
