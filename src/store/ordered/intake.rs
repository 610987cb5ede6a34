//! Empties a batch into the store: screen, insert, and test what is new.

use std::borrow::Borrow;

use super::batch::{Batch, Candidate};
use super::index::{Index, IndexFor};
use super::parents::Parents;
use super::visited::{Screened, Visited};
use crate::error::Stop;
use crate::limits::Meter;
use crate::raw::Segmented;
use crate::space::Canonicaliser;
use crate::store::traits::{Aim, Far};

#[inline(always)]
pub(super) fn far_of<'a, S, I>(
    aim: &'a Aim<'_, S, impl Borrow<Visited<S, I>>>,
) -> Option<Far<'a, Visited<S, I>>> {
    let &Aim::HeldBy(Far { store, is_last_layer }) = aim else { return None };
    Some(Far { store: store.borrow(), is_last_layer })
}

/// Adds the candidates that are new. There must be room for all. On its own, and with each part apart,
/// the loop keeps their fields in registers.
#[inline(never)]
fn insert<S>(
    index: &mut impl Index<S>,
    states: &mut Segmented<S>,
    parents: &mut Parents,
    candidates: &mut Vec<Candidate<S>>,
) {
    for candidate in candidates.drain(..) {
        if index.insert(&candidate, states) {
            parents.push(candidate.key as u16);
            states.push(candidate.form);
        }
    }
}

impl<S: Clone, I: Index<S>> Visited<S, I> {
    /// Adds the new states of `batch` to the layer that begins at `layer`, and returns any that was
    /// aimed at.
    #[inline(never)]
    pub(super) fn take_in<R: Canonicaliser<S>>(
        &mut self,
        (batch, layer): (&mut Batch<S>, usize),
        rules: &R,
        aim: &mut Aim<'_, S, impl Borrow<Self>>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop>
    where
        I: IndexFor<S, R>,
    {
        let screened = self.screen((batch, 0), rules, far_of(aim).as_ref(), self.len() == layer);
        if self.room() < batch.candidates.len() {
            self.grow(batch.candidates.len(), meter)?;
        }
        let before = self.states.len();
        insert(&mut self.index, &mut self.states, &mut self.parents, &mut batch.candidates);
        if I::KEEPS_STATES {
            meter.note_kept::<S>(batch.heap)?;
        }
        if batch.heap > 0 {
            self.claim_heap(batch, before, rules)?;
        }
        match (self.test_new(matches!(screened, Screened::UpToMeeting), aim, meter)?, screened) {
            (None, Screened::UpTo(rank)) => Err(rank.into()),
            (met, _) => Ok(met),
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, count: usize, meter: &Meter<'_>) -> Result<(), Stop> {
        self.make_room(count, meter)?;
        self.index.catch_up(&self.states, meter)
    }

    /// Claims what the listed states from `first` on own, and more room for the next batch.
    #[inline(never)]
    fn claim_heap(
        &mut self,
        batch: &mut Batch<S>,
        first: usize,
        rules: &impl Canonicaliser<S>,
    ) -> Result<(), Stop> {
        let gathered = std::mem::take(&mut batch.heap);
        batch
            .reserve_heap(gathered.saturating_mul(2).min(Batch::<S>::MOST_HEAP), &mut self.claim)?;
        let first = if I::KEEPS_STATES { first } else { self.states.len() };
        let kept = rules.heap_of(self.states.runs(first..self.states.len()).flatten());
        self.add_heap(kept)
    }

    /// Counts the states that have not been tested, up to any that was aimed at, and returns that. If the
    /// sides have met, it is the last.
    #[inline(always)]
    pub(super) fn test_new<V>(
        &mut self,
        has_met: bool,
        aim: &mut Aim<'_, S, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<S>, Stop> {
        let (states, first) = (&mut self.states, self.tested);
        let mut end = states.len() - usize::from(has_met);
        if let Aim::Picked(test, _) = aim {
            let mut passed = first;
            for run in states.runs(first..end) {
                if let Some(at) = test(run, meter)? {
                    end = passed + at;
                    break;
                }
                passed += run.len();
            }
        }
        meter.count_visited((end - first) as u64)?;
        let met = states.get(end).cloned();
        if !I::KEEPS_STATES {
            states.truncate(0);
        }
        self.tested = states.len();
        Ok(met)
    }
}
