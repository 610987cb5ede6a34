//! Reads small parts of a run that may have no index.

use std::borrow::Borrow;
use std::mem;
use std::sync::Arc;

use super::records::Records;
use super::run::{Run, Segment, Stored};
use crate::error::Stop;
use crate::store::hasher::scatter;
use crate::store::sorted::blocks::{BlockReader, Plan};
use crate::store::traits::Sample;

/// Shows `visit` a sample of `run`. Shards are as good as random, so of a wide run it reads only one.
pub(crate) fn for_each_sampled<F: Records>(
    run: &Run<F>,
    sample: Sample,
    plan: &Plan,
    visit: &mut dyn FnMut(&F::Code) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let all = run.segments.len();
    let read =
        ((16 * sample.count).saturating_mul(all as u64) / run.states.max(1) + 1).min(all as u64);
    let states = run.states.saturating_mul(read) / all.max(1) as u64;
    let step = states.div_ceil(sample.count).max(1);
    let (mut skipped, mut shown, mut first) = (scatter(sample.turn, step.min(1 << 14)), 0, None);
    let segments = run.segments.iter().cycle().skip(scatter(sample.turn, all as u64) as usize);
    for segment in segments.take(read as usize) {
        F::find(segment, plan, |batch| {
            if first.is_none() {
                first = F::codes(batch).next().map(|code| code.borrow().to_owned());
            }
            for code in F::codes(batch) {
                if let left @ 1.. = mem::replace(&mut skipped, step - 1) {
                    skipped = left - 1;
                } else {
                    visit(code.borrow())?;
                    shown += 1;
                }
            }
            Ok((shown >= sample.count).then_some(()))
        })?;
        if shown >= sample.count {
            break;
        }
    }
    // The shards that were read may hold fewer states than most.
    first.filter(|_| shown == 0).map_or(Ok(()), |code| visit(F::code(&code)))
}

/// A stored segment from a little before some key on, which is found by bisecting its bytes.
///
/// `before_key` is given a reader at a block, and that block's offset. It returns the offset of that
/// block or a later one at which reading can begin, unless the key comes before that.
pub(crate) fn narrow<F: Stored>(
    segment: &Segment<F>,
    plan: &Plan,
    mut before_key: impl FnMut(&mut dyn BlockReader, u64) -> Result<Option<u64>, Stop>,
) -> Result<Option<Segment<F>>, Stop> {
    let Segment::Stored { volume, range, .. } = segment else { return Ok(None) };
    let (mut blocks, mut low, mut high) =
        (Arc::clone(volume).reader(range.clone(), plan.buffer), range.start, range.end);
    while high.saturating_sub(low) > 8 << 10 {
        let middle = low.midpoint(high);
        let block = blocks.advance_near(middle)?;
        match block.map_or(Ok(None), |offset| before_key(&mut *blocks, offset))? {
            Some(offset) => low = offset,
            None => high = middle,
        }
    }
    Ok(Some(Segment::Stored { volume: Arc::clone(volume), range: low..range.end, index: None }))
}
