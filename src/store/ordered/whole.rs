//! The index of the stores that keep whole states: the hashed and the indexed one.

use std::borrow::Cow;
use std::ops::{Deref, Range};

use super::batch::{Batch, is_cheap, retain};
use super::index::{Index, IndexFor};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::{self, Segmented, Tip};
use crate::store::directory::{AHEAD, Delivery, Directory, KeyFault};

#[derive(Clone, Debug)]
pub struct WholeIndex<D>(pub(in crate::store) D);

impl<S: Eq, D: Directory<S>> Index<S> for WholeIndex<D> {
    const KEEPS_STATES: bool = true;
    const IS_ARRAY: bool = D::IS_ARRAY;

    type NumberOf = D::NumberOf;

    #[inline(always)]
    fn number_of(&self) -> impl Deref<Target = D::NumberOf> + use<S, D> {
        self.0.number_of()
    }

    #[inline]
    fn make_room(
        &mut self,
        states: usize,
        _: &mut Claim,
        meter: &Meter<'_>,
    ) -> Result<usize, Stop> {
        self.0.make_room(states, meter)
    }

    #[inline]
    fn catch_up(&mut self, states: &Segmented<S>, meter: &Meter<'_>) -> Result<(), Stop> {
        if self.0.len() == states.len() {
            return Ok(());
        }
        self.0.catch_up(states.len(), states.nearest(), meter)
    }

    #[inline(always)]
    fn is_in_cache(&self) -> bool {
        self.0.is_in_cache(size_of::<S>())
    }

    #[inline(always)]
    fn first_room(&self) -> usize {
        self.0.first_room(size_of::<S>())
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        self.0.prefetch(key);
    }

    fn prefetch_all(&self, keys: &[u64], states: &Segmented<S>) {
        for next in 0..keys.len() + AHEAD {
            keys.get(next).inspect(|&&key| self.0.prefetch(key));
            if let Some(&key) = keys.get(next.wrapping_sub(AHEAD)) {
                self.0.prefetch_overflow(key);
                raw::prefetch_at(states.nearest()(self.0.guess(key) as usize));
            }
        }
    }

    #[inline(always)]
    fn contains(&self, key: u64, form: &S, states: &Segmented<S>) -> bool {
        self.position(key, form, states).is_some()
    }

    #[inline(always)]
    fn insert(&mut self, key: u64, form: &S, states: &Segmented<S>) -> Result<bool, KeyFault> {
        Ok(self.0.insert(self.0.find(key, form, |at| states.get(at))?, states.len()))
    }

    #[inline(always)]
    fn is_quick(&self) -> bool {
        self.0.is_quick()
    }

    #[inline(always)]
    fn position(&self, key: u64, form: &S, states: &Segmented<S>) -> Option<usize> {
        // A state that shares its number is reported when it is inserted.
        self.0.find(key, form, |at| states.get(at)).ok()?.position()
    }

    fn knows_positions(&self, len: usize) -> bool {
        self.0.len() == len
    }

    #[inline]
    fn clear(&mut self, expected: usize) {
        self.0.clear(expected);
    }

    fn trim(&mut self) {
        self.0.trim();
    }

    #[inline(always)]
    fn spread(key: u64) -> u64 {
        D::spread(key)
    }

    fn first_forgotten(&self, states: &Segmented<S>) -> Option<usize> {
        Some(self.0.len()).filter(|&len| len < states.len())
    }

    fn list_keys(&self, states: &Segmented<S>, positions: Range<usize>, keys: &mut Vec<u64>) {
        // A state that has lost its key is reported when it is received.
        for run in states.runs(positions) {
            keys.extend(run.iter().map(|state| self.0.key(state).unwrap_or(0)));
        }
    }

    fn receive(
        &mut self,
        delivery: &Delivery<'_>,
        states: &Segmented<S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        self.0.receive(delivery, states.nearest(), meter)
    }
}

impl<S: Clone + Eq, R, D: Directory<S>> IndexFor<S, R> for WholeIndex<D> {
    #[inline(always)]
    fn key(&self, form: &S, _: &R) -> Result<u64, KeyFault> {
        self.0.key(form)
    }

    #[inline(always)]
    fn insert_directly(
        &mut self,
        form: &S,
        number_of: &D::NumberOf,
        states: &Tip<'_, S>,
        _: &R,
    ) -> Option<bool> {
        let found = self.0.find_quickly(form, number_of, |at| states.get(at))?;
        Some(self.0.insert(found, states.len()))
    }

    /// A lookup takes two reads that miss the cache: the bucket or the slot, and then the state that it points
    /// to. Each pass prefetches what the next one reads, so the waits overlap.
    #[inline(never)]
    fn sift(
        &self,
        batch: &mut Batch<S>,
        first: usize,
        states: &Segmented<S>,
        rules: &R,
    ) -> Result<(), KeyFault> {
        let (directory, state_at) = (&self.0, states.nearest());
        let list = &mut batch.candidates[first..];
        let (guesses, lag) = (&mut batch.scratch[..list.len()], AHEAD.min(list.len()));
        for next in 0..list.len() + lag {
            if let Some(candidate) = list.get_mut(next) {
                let Ok(key) = directory.key(&candidate.form) else {
                    return self.add_keys(&mut batch.candidates, first + next, false, rules);
                };
                candidate.key |= key;
                directory.prefetch(key);
            }
            if let Some(due) = next.checked_sub(lag) {
                guesses[due] = directory.guess(list[due].key);
                raw::prefetch_at(state_at(guesses[due] as usize));
            }
        }
        // Any other state is better compared once, where its tag is known to match.
        if is_cheap::<S>() {
            retain(&mut batch.candidates, first, |at, it| {
                it.form != *state_at(guesses[at] as usize)
            });
        }
        for candidate in &batch.candidates[first..] {
            directory.prefetch_overflow(candidate.key);
        }
        Ok(())
    }

    #[inline(always)]
    fn state<'a>(&self, _: usize, listed: impl FnOnce() -> &'a S, _: &R) -> Cow<'a, S> {
        Cow::Borrowed(listed())
    }
}
