//! Runs of any form of record, and the traits that a form implements.
//!
//! | trait | says |
//! | --- | --- |
//! | [`Stored`] | what a segment holds |
//! | [`Records`] | how records are written, read, sorted and merged |
//! | [`RecordFormat`] | how a worker gathers them |
//! | [`Codec`] | how states become records; only this is compiled again for each space |

mod kernel;
mod partitions;
mod records;
mod run;
mod sample;

pub use self::kernel::{Codec, RecordFormat};
pub(super) use self::kernel::{Gathering, Kernel, Polling, Workers};
pub(super) use self::partitions::{Context, Partitions, Spill};
pub(super) use self::records::{
    Buffer, Input, Known, Layout, Output, Records, for_each_batch, name_of_format, spill,
};
pub(super) use self::run::{Fence, Index, Run, Segment, Stored};
pub(super) use self::sample::{for_each_sampled, narrow};
