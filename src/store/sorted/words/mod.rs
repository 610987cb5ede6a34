//! Packed words as the pipeline's records: their groups, blocks and runs, and the loops over them.

mod decoder;
mod gather;
mod group;
mod kernel;
mod merge;
mod partitions;
mod reader;
mod run;
mod subtract;
mod window;
mod writer;

pub(super) use self::gather::Gatherer;
pub(super) use self::group::Group;
pub(super) use self::kernel::{WordMoves, Workers};
pub(super) use self::merge::{Known, Output, Recent, merge, spill};
pub(super) use self::partitions::{Buffer, Context, Spill};
pub(super) use self::reader::{Reader, for_each_batch, for_each_sampled};
pub(super) use self::run::{Fence, Run, Segment};
pub(super) use self::subtract::{first_common, subtract};
pub(super) use self::writer::{Layout, Writer};
