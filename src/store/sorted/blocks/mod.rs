//! What is the same for any form of record.

mod allowance;
mod bytes;
mod filter;
mod memory;
mod plan;
mod shards;
mod volume;

pub(super) use self::allowance::{Lent, Loan};
pub(super) use self::bytes::{
    MAX_NUMBER_BYTES, put_number, take_byte, take_flag, take_number, take_u64, write_number,
};
pub(super) use self::filter::Filter;
pub(super) use self::plan::{MAX_BATCH, MAX_INLINE, Plan, Sizes};
pub(super) use self::shards::{Bits, SHARDS};
pub(super) use self::volume::{BlockReader, BlockWriter, Scratch, Volume};
