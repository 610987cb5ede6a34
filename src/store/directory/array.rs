//! The directory of the indexed store: a slot of 4 bytes for each number that the user's function can give.
//!
//! The whole array is claimed at once, but zeroing it would dwarf a short query. So the first states go into a
//! hash table, by their numbers, until they are enough to pay for the zeros. After that the array is not zeroed
//! again, since each query writes higher values than the last.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::table::HashTable;
use super::traits::{Directory, Found, KeyFault, Vacancy};
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw;
use crate::store::hasher::{DefaultHashing, Hashing, ODD};

/// A state pays for zeroing this many slots, which takes about as long as its lookups lose in the hash table.
const SLOTS_PER_STATE: usize = 1024;

/// The slots that are zeroed before any state has paid, in about the time that a hash table takes to grow.
const FREE_SLOTS: usize = 1 << 15;

/// The most that a list of states takes before it needs to.
const FIRST_LIST_BYTES: usize = 48 << 10;

/// A number has to fit a key.
const MAX_SIZE: u64 = 1 << 48;

/// An array and its list up to this size in all are taken to be in cache. That is more than for a hash table,
/// since states that are close to each other tend to have close numbers.
const CACHE_BYTES: usize = 16 << 20;

pub struct ArrayDirectory<F> {
    number_of: Arc<F>,
    size: usize,
    /// Empty while the states are in `sparse`.
    slots: Vec<u32>,
    /// What a slot holds for position 0. Any lower value is vacant. It is one more than the states of earlier
    /// queries, unless those have run it round.
    first: u32,
    len: usize,
    sparse: HashTable,
    claim: Option<Claim>,
}

#[inline(always)]
fn number_in(key: u64) -> usize {
    (key >> u16::BITS) as usize
}

/// What it means for `form` that its `number` leads to a `position` with this `state`. `None` if that is another.
#[inline(always)]
fn found<S: Eq>(form: &S, number: usize, position: usize, state: Option<&S>) -> Option<Found> {
    match state {
        None => Some(Found::Vacant(Vacancy { place: number, hash: 0 })),
        Some(state) => (state == form).then_some(Found::At(position)),
    }
}

impl<F> ArrayDirectory<F> {
    #[inline]
    pub(in crate::store) fn new(size: usize, number_of: Arc<F>) -> Self {
        Self {
            number_of,
            size,
            slots: Vec::new(),
            first: 1,
            len: 0,
            sparse: HashTable::default(),
            claim: None,
        }
    }

    /// Zeroes the whole array, which forgets the states so far.
    fn make_dense(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        /// The slots that are zeroed between two polls of the limits.
        const STEP: usize = 1 << 20;

        let mut slots = std::mem::take(&mut self.slots);
        (self.first, self.len, self.sparse) = (1, 0, HashTable::default());
        slots.clear();
        slots.try_reserve_exact(self.size)?;
        raw::advise_huge_pages(&slots);
        while slots.len() < self.size {
            slots.resize(self.size.min(slots.len() + STEP), 0);
            meter.poll()?;
        }
        self.slots = slots;
        Ok(())
    }

    /// The position of the state that has this `number`, or else one past the list.
    #[inline(never)]
    fn position_in_sparse<'a, S: 'a>(
        &self,
        number: usize,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> usize
    where
        F: Fn(&S) -> usize,
    {
        let has_number = |at| state_at(at).is_some_and(|state| (self.number_of)(state) == number);
        self.sparse.find(DefaultHashing.hash(&number), has_number).position().unwrap_or(usize::MAX)
    }

    /// The same in the array. A vacant slot wraps round to a position past the capacity.
    #[inline(always)]
    fn position_in_slots(&self, number: usize) -> Option<usize> {
        self.slots.get(number).map(|slot| slot.wrapping_sub(self.first) as usize)
    }

    #[cold]
    #[inline(never)]
    fn add_sparse(&mut self, number: usize) {
        self.sparse.add_new(DefaultHashing.hash(&number));
    }
}

impl<S: Eq, F: Fn(&S) -> usize> Directory<S> for ArrayDirectory<F> {
    const IS_ARRAY: bool = true;

    type NumberOf = F;

    #[inline(always)]
    fn number_of(&self) -> impl Deref<Target = F> + use<S, F> {
        Arc::clone(&self.number_of)
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn key(&self, form: &S) -> Result<u64, KeyFault> {
        match (self.number_of)(form) {
            number if number < self.size => Ok((number as u64) << u16::BITS),
            number => Err(KeyFault::NumberOutOfRange { number, size: self.size }),
        }
    }

    fn make_room(&mut self, states: usize, meter: &Meter<'_>) -> Result<usize, Stop> {
        if self.claim.is_none() {
            let bytes =
                self.size.checked_mul(size_of::<u32>()).filter(|_| self.size as u64 <= MAX_SIZE);
            self.claim = Some(meter.ledger.claim(bytes.ok_or_else(|| meter.ledger.refusal())?)?);
        }
        let states = u32::try_from(states).map_err(|_| Stop::StoreFull)?;
        let paid_for =
            (self.first as usize).saturating_add(states as usize).saturating_mul(SLOTS_PER_STATE);
        if self.slots.is_empty() && self.size.saturating_sub(FREE_SLOTS) > paid_for {
            self.sparse.reserve(states as usize, meter)?;
            self.len = self.sparse.len();
            return Ok(self.sparse.capacity());
        }
        if self.slots.is_empty() || states > u32::MAX - (self.first - 1) {
            self.make_dense(meter)?;
        }
        Ok((u32::MAX - (self.first - 1)) as usize)
    }

    fn catch_up<'a>(
        &mut self,
        len: usize,
        state_at: impl Fn(usize) -> &'a S,
        meter: &Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 'a,
    {
        for position in self.len..len {
            if position.is_multiple_of(1 << 12) {
                meter.poll()?;
            }
            let form = state_at(position);
            let earlier = |at| (at < position).then(|| state_at(at));
            if !self.insert(self.find(self.key(form)?, form, earlier)?, position) {
                return Err(Stop::NUMBER_CHANGES);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn find<'a>(
        &self,
        key: u64,
        form: &S,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Result<Found, KeyFault>
    where
        S: 'a,
    {
        let number = number_in(key);
        let position = self.position_in_slots(number);
        let position = position.unwrap_or_else(|| self.position_in_sparse(number, &state_at));
        found(form, number, position, state_at(position)).ok_or(KeyFault::NumberShared { number })
    }

    #[inline(always)]
    fn find_quickly<'a>(
        &self,
        form: &S,
        number_of: &F,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Option<Found>
    where
        S: 'a,
    {
        let number = number_of(form);
        let position = self.position_in_slots(number)?;
        found(form, number, position, state_at(position))
    }

    #[inline(always)]
    fn is_quick(&self) -> bool {
        !self.slots.is_empty()
    }

    #[inline(always)]
    fn fill(&mut self, Vacancy { place: number, .. }: Vacancy, next: usize) {
        match self.slots.get_mut(number) {
            Some(slot) => *slot = self.first + next as u32,
            None => self.add_sparse(number),
        }
        self.len = next + 1;
    }

    /// A list that is small beside the array need not grow by steps.
    #[inline(always)]
    fn first_room(&self, item_bytes: usize) -> usize {
        self.size.min(FIRST_LIST_BYTES / item_bytes.max(1))
    }

    #[inline(always)]
    fn is_in_cache(&self, item_bytes: usize) -> bool {
        self.slots.len() * size_of::<u32>() + self.len * item_bytes <= CACHE_BYTES
    }

    #[inline(always)]
    fn prefetch(&self, key: u64) {
        raw::prefetch(&self.slots, number_in(key));
    }

    #[inline(always)]
    fn guess(&self, key: u64) -> u32 {
        self.slots.get(number_in(key)).map_or(0, |slot| slot.wrapping_sub(self.first))
    }

    #[inline(always)]
    fn spread(key: u64) -> u64 {
        (key >> u16::BITS).wrapping_mul(ODD)
    }

    #[inline]
    fn clear(&mut self, expected: usize) {
        match self.first.checked_add(self.len as u32) {
            Some(first) => self.first = first,
            None => self.slots.clear(),
        }
        self.len = 0;
        self.sparse.clear(expected);
    }

    fn trim(&mut self) {
        self.sparse = HashTable::default();
    }
}

impl<F> Clone for ArrayDirectory<F> {
    fn clone(&self) -> Self {
        Self {
            number_of: Arc::clone(&self.number_of),
            slots: self.slots.clone(),
            sparse: self.sparse.clone(),
            claim: self.claim.clone(),
            ..*self
        }
    }
}

impl<F> fmt::Debug for ArrayDirectory<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ArrayDirectory").field("size", &self.size).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::WorkerMeter;

    type Identity = ArrayDirectory<fn(&usize) -> usize>;

    /// Runs a query that visits these distinct `states`.
    fn visit(directory: &mut Identity, states: &[usize], meter: &Meter<'_>) {
        for (len, state) in states.iter().enumerate() {
            directory.make_room(len + 1, meter).unwrap();
            directory.catch_up(len, |at| &states[at], meter).unwrap();
            let found = directory
                .find(directory.key(state).unwrap(), state, |at| states[..len].get(at))
                .unwrap();
            assert!(directory.insert(found, len));
        }
        let find = |state| {
            directory
                .find(directory.key(state).unwrap(), state, |at| states.get(at))
                .unwrap()
                .position()
        };
        assert!(states.iter().map(find).eq((0..states.len()).map(Some)));
        directory.clear(0);
    }

    #[test]
    fn the_array_is_zeroed_only_once_the_queries_have_paid_for_it() {
        let meter: &Meter<'_> = &WorkerMeter::unlimited();
        let mut directory = Identity::new(1 << 20, Arc::new(|&state| state));
        let states = Vec::from_iter((0..250).map(|count| count * 997));
        let is_dense = [(); 5].map(|()| {
            visit(&mut directory, &states, meter);
            !directory.slots.is_empty()
        });
        assert_eq!(is_dense, [false, false, false, true, true]);
        assert!(meter.ledger.held() >= 4 << 20);
    }

    #[test]
    fn the_values_of_the_slots_may_run_round() {
        let meter: &Meter<'_> = &WorkerMeter::unlimited();
        for left in 0..8 {
            let mut directory = Identity::new(10, Arc::new(|&state| state));
            visit(&mut directory, &[1], meter);
            directory.first = u32::MAX - left;
            [[3, 4, 5], [5, 9, 3], [0, 4, 1], [9, 1, 2]]
                .iter()
                .for_each(|it| visit(&mut directory, it, meter));
        }
    }
}
