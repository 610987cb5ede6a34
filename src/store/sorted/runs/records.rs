//! What the pipeline asks of a form of record, apart from gathering.

use std::borrow::Borrow;
use std::fmt::Debug;
use std::mem;
use std::sync::Arc;

use super::run::{Run, Segment, Stored};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::store::sorted::blocks::{BlockWriter, Filter, Plan};

/// Takes the batches that a merge makes.
pub type Output<'a, F> = dyn FnMut(&[<F as Stored>::Item]) -> Result<(), Stop> + 'a;

/// The loops over one form of record. A layer is in order of shard, and then of code.
pub trait Records: Stored {
    /// What stands for one state.
    type Code: ?Sized + Ord + Sync + ToOwned<Owned = Self::Key>;
    /// The contents of a partition buffer.
    type Gathered: Default + Debug + Send + Sync;
    /// The records of some thin layers, in a hash table.
    type Recent: Default + Debug + Send + Sync;
    type Writer<'a>;

    /// What a folder and a cluster know the form by: the bytes of a word, or 0.
    const WORD_BYTES: u8;
    /// The bytes of a record in a list, and of a reader without its buffers.
    const RECORD_BYTES: usize;
    const READER_BYTES: usize;

    fn code(key: &Self::Key) -> &Self::Code;

    fn shard(code: &Self::Code) -> usize;

    /// Which of `count` processes keeps it.
    fn owner(code: &Self::Code, count: usize) -> usize;

    /// A number that is the same on every machine, and nearly always differs between codes.
    fn fingerprint(code: &Self::Code) -> u128;

    fn batch_of(code: &Self::Code) -> impl Borrow<[Self::Item]>;

    fn codes(batch: &[Self::Item]) -> impl Iterator<Item: Borrow<Self::Code>>;

    /// What a [`Filter`] is given for the records of `batch`.
    fn hashes(batch: &[Self::Item]) -> impl Iterator<Item = u64>;

    /// Shows `visit` the batches of `segment`, until it finds something.
    fn find<T>(
        segment: &Segment<Self>,
        plan: &Plan,
        visit: impl FnMut(&[Self::Item]) -> Result<Option<T>, Stop>,
    ) -> Result<Option<T>, Stop>;

    /// Looks a code up, also in a segment that has no index.
    fn holds(segment: &Segment<Self>, code: &Self::Code, plan: &Plan) -> Result<bool, Stop>;

    /// The least code that two segments share. Only the first is read whole.
    fn first_common(
        segments: [&Segment<Self>; 2],
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<Option<Self::Key>, Stop>;

    /// Gives `output` each state of `inputs` once, in order, unless it is known in their shard. Returns
    /// how many it gave.
    fn merge<'a>(
        inputs: &mut dyn Iterator<Item = Input<'a, Self>>,
        known: Known<'_, Self>,
        shard: usize,
        plan: &Plan,
        meter: &Meter<'_>,
        output: &mut Output<'_, Self>,
    ) -> Result<u64, Stop>;

    fn writer<'a>(
        output: &'a mut dyn BlockWriter,
        layout: Layout,
        plan: &'a Plan,
    ) -> Self::Writer<'a>;

    fn write(writer: &mut Self::Writer<'_>, batch: &[Self::Item]) -> Result<(), Stop>;

    /// Gives each record to the writer that `way_of` names for its owner.
    fn write_by_owner(
        writers: &mut [Self::Writer<'_>],
        way_of: &[usize],
        batch: &[Self::Item],
    ) -> Result<(), Stop>;

    /// Returns `None` if there were no records.
    fn finish(writer: Self::Writer<'_>) -> Result<Option<Segment<Self>>, Stop>;

    /// The number of records in a buffer.
    fn count(gathered: &Self::Gathered) -> usize;

    /// Keeps the memory.
    fn clear(gathered: &mut Self::Gathered);

    /// Readies a buffer to be merged. It then takes no more records until it is cleared.
    fn sort(buffer: &mut Buffer<Self>, plan: &Plan) -> Result<(), Stop>;

    /// Adds a thin `layer` to `recent`, or returns false if the plan has no room for all of it.
    fn remember(
        recent: &mut Self::Recent,
        layer: &Run<Self>,
        claim: &mut Claim,
        plan: &Plan,
    ) -> Result<bool, Stop>;

    /// Gives `output` the records of `recent`, in any order.
    fn recall(recent: Self::Recent, output: &mut Output<'_, Self>) -> Result<(), Stop>;

    /// Writes the records of an inline segment for a folder.
    fn put_inline(items: &[Self::Item], out: &mut Vec<u8>);

    fn take_inline(bytes: &mut &[u8]) -> Option<Box<[Self::Item]>>;

    /// The records of an inline segment, as the one block of a stored one.
    fn inline_block(items: &[Self::Item]) -> Vec<u8>;

    /// Writes a code for another process.
    fn put_code(code: &Self::Code, out: &mut Vec<u8>);

    fn take_code(bytes: &mut &[u8]) -> Option<Self::Key>;

    /// Gives `write` what a batch of the starts adds to their checksum.
    fn digest(batch: &[Self::Item], write: &mut dyn FnMut(&[u8]));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Read once and whole, so it has no index.
    Spill,
    /// The stored format, with fences in memory.
    Layer,
    /// Scratch, which is laid out so that a reader can skip to any key.
    Searchable,
}

/// What one worker has gathered for one shard.
#[derive(Debug)]
pub struct Buffer<F: Records> {
    pub(crate) records: F::Gathered,
    pub(crate) claim: Claim,
}

impl<F: Records> Buffer<F> {
    pub(crate) fn len(&self) -> usize {
        F::count(&self.records)
    }

    /// Leaves one that has no memory in its place.
    pub(crate) fn lend(&mut self) -> Self {
        Self { records: mem::take(&mut self.records), claim: self.claim.split_off() }
    }

    /// Empties it, and keeps its memory only if the plan does.
    pub(crate) fn clear(&mut self, plan: &Plan) {
        F::clear(&mut self.records);
        if self.claim.bytes() > plan.kept_partition {
            drop(self.lend());
        }
    }
}

/// One stream of a merge.
#[derive(Debug)]
pub enum Input<'a, F: Records> {
    Segment(&'a Segment<F>),
    /// It is sorted.
    Buffer(&'a F::Gathered),
}

/// States that a merge must leave out.
#[derive(Debug)]
pub struct Known<'a, F: Records> {
    /// The largest first.
    pub(crate) runs: &'a [Arc<Run<F>>],
    /// It has the records of all the runs.
    pub(crate) filter: Option<&'a Filter>,
    pub(crate) recent: Option<&'a F::Recent>,
}

impl<F: Records> Clone for Known<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Records> Copy for Known<'_, F> {}

impl<'a, F: Records> Known<'a, F> {
    pub(crate) const NONE: Self = Self::of(&[]);

    pub(crate) const fn of(runs: &'a [Arc<Run<F>>]) -> Self {
        Self { runs, filter: None, recent: None }
    }

    pub(crate) fn segments(self, shard: usize) -> impl Iterator<Item = &'a Segment<F>> {
        self.runs.iter().filter_map(move |run| run.segment(shard))
    }
}

/// Merges `inputs`, less what is known of their shard, into a spill at the end of `output`.
pub(crate) fn spill<'a, F: Records>(
    mut inputs: impl Iterator<Item = Input<'a, F>>,
    known: Known<'_, F>,
    shard: usize,
    output: &mut dyn BlockWriter,
    plan: &Plan,
    meter: &Meter<'_>,
) -> Result<Option<Segment<F>>, Stop> {
    let mut writer = F::writer(output, Layout::Spill, plan);
    F::merge(&mut inputs, known, shard, plan, meter, &mut |batch| F::write(&mut writer, batch))?;
    F::finish(writer)
}

pub(crate) fn for_each_batch<F: Records>(
    run: &Run<F>,
    plan: &Plan,
    mut visit: impl FnMut(&[F::Item]) -> Result<(), Stop>,
) -> Result<(), Stop> {
    for segment in &run.segments {
        F::find(segment, plan, |batch| visit(batch).map(|()| None::<()>))?;
    }
    Ok(())
}

/// Names the form that has these [`WORD_BYTES`](Records::WORD_BYTES), for a message.
pub(crate) fn name_of_format(word_bytes: u8) -> String {
    match 8 * u32::from(word_bytes) {
        0 => "`encoded` states".to_owned(),
        bits => format!("`u{bits}` words"),
    }
}
