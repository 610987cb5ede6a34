//! Makes a layer from the bottom up (Beamer, Asanović and Patterson, 2012): each unknown rank looks among
//! its predecessors for a known one, and stops at the first.
//!
//! A known predecessor of an unknown rank can only be in the frontier, so the frontier itself is not read.
//!
//! The predecessor is then expanded, to confirm its move. A state that no move enters may still list
//! predecessors, as a forbidden state does in a space that is otherwise undirected, and no search from the top
//! down or sample of its states would ever meet it.

use std::ops::Deref;

use super::bitmap::Drain;
use super::seen::Seen;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::Moves;
use crate::state::{Ranked, Reversible};
use crate::store::rank_set::{WORD_BITS, locate};
use crate::threads::Workers;

/// The words that a worker scans at a time.
const PART: usize = 1 << 10;

/// The loop that calls the user's code.
pub(super) trait Scan {
    /// Marks each of `ranks` that is one move on from a `known` rank. `marks` is the part of a bitmap that
    /// begins at the word `first_word`.
    fn scan(
        &self,
        ranks: &[u64],
        known: &[usize],
        marks: &mut [usize],
        first_word: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;
}

pub(super) type Scanners<'a> = Workers<'a, dyn Scan + 'a>;

impl<S, R: Deref, M: Moves<State = S, Rules = R>> Scan for M
where
    S: Ranked<R::Target> + Reversible<R::Target>,
{
    fn scan(
        &self,
        ranks: &[u64],
        known: &[usize],
        marks: &mut [usize],
        first_word: usize,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (rules, is_watched) = (&**self.rules(), meter.is_watched());
        for &rank in ranks {
            if is_watched {
                meter.poll_before(Call::Expansion)?;
            }
            let state = S::unrank(rank, rules);
            // A rank in a gap, or that of a state which is not canonical, stands for no state.
            if has_known_parent(self, &state, known)? && state.canonical(rules).rank(rules) == rank
            {
                let (word, bit) = locate(rank);
                marks[word - first_word] |= bit;
            }
        }
        meter.count_expanded(ranks.len() as u64);
        Ok(())
    }
}

/// Whether one of `moves` leads to `state` from a state whose rank is `known`.
#[inline(always)]
fn has_known_parent<S, R: Deref, M: Moves<State = S, Rules = R>>(
    moves: &M,
    state: &S,
    known: &[usize],
) -> Result<bool, Stop>
where
    S: Ranked<R::Target> + Reversible<R::Target>,
{
    let rules = &**moves.rules();
    // The known parents whose moves have proved not to lead here.
    let mut refuted = 0_usize;
    loop {
        let (mut parent, mut skipped) = (None, 0);
        let consider = |previous: S| {
            if parent.is_none() {
                let previous = previous.canonical(rules);
                let (word, bit) = locate(previous.rank(rules));
                if known.get(word).is_some_and(|word| word & bit != 0) {
                    parent = (skipped == refuted).then_some(previous);
                    skipped += 1;
                }
            }
        };
        match M::IS_PREDECESSORS {
            true => state.neighbours(rules, consider),
            false => state.predecessors(rules, consider),
        }
        let Some(parent) = parent else { return Ok(false) };
        let mut leads_here = false;
        moves.each(
            &parent,
            #[inline(always)]
            |next| {
                leads_here = leads_here || next.canonical(rules) == *state;
                std::ops::ControlFlow::Continue(())
            },
        )?;
        if leads_here {
            return Ok(true);
        }
        refuted += 1;
    }
}

/// Marks the next layer in `seen`, and empties the bitmap of the `frontier`.
pub(super) fn scan(
    seen: &mut Seen,
    frontier: &mut [usize],
    scanners: &Scanners<'_>,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    let (size, known) = (seen.set.size, &seen.before[..]);
    let parts = seen.set.bitmap.chunks_mut(PART).zip(frontier.chunks_mut(PART));
    let (workers, parts) = (&mut vec![(); scanners.threads()], parts.zip((0..).step_by(PART)));
    scanners.share(workers, parts, meter, |(), parts, kernel, meter| {
        let mut drain = Drain::new();
        for ((seen, unknown), first) in parts {
            let base = first as u64 * WORD_BITS;
            for ((unknown, seen), base) in
                unknown.iter_mut().zip(&*seen).zip((base..).step_by(WORD_BITS as usize))
            {
                let past_size =
                    usize::MAX.unbounded_shl(size.saturating_sub(base).min(WORD_BITS) as u32);
                *unknown = !(seen | past_size);
            }
            let mut cursor = 0;
            while let ranks @ [_, ..] = drain.take(unknown, &mut cursor, base) {
                kernel.scan(ranks, known, seen, first, meter)?;
            }
        }
        Ok(())
    })
}
