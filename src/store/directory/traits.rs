//! What a directory can do.

use std::ops::Deref;

use super::shards::Delivery;
use crate::error::Stop;
use crate::limits::Meter;

/// A mistake in the user's ranks or numbers. Unlike a [`Stop`], it needs no dropping, so a hot loop can keep it
/// in registers.
#[derive(Clone, Copy, Debug)]
pub enum KeyFault {
    RankOutOfRange { rank: u64, size: u64 },
    NumberOutOfRange { number: usize, size: usize },
    NumberShared { number: usize },
}

impl From<KeyFault> for Stop {
    #[cold]
    fn from(fault: KeyFault) -> Self {
        match fault {
            KeyFault::RankOutOfRange { rank, size } => Self::RankOutOfRange { rank, size },
            KeyFault::NumberOutOfRange { number, size } => Self::NumberOutOfRange { number, size },
            KeyFault::NumberShared { number } => Self::NumberShared(number),
        }
    }
}

/// What a lookup has found.
#[derive(Clone, Copy, Debug)]
pub enum Found {
    At(usize),
    Vacant(Vacancy),
}

impl Found {
    #[inline(always)]
    pub(crate) fn position(self) -> Option<usize> {
        if let Self::At(position) = self { Some(position) } else { None }
    }
}

/// The place in a directory for a state that it does not have.
#[derive(Clone, Copy, Debug)]
pub struct Vacancy {
    /// A bucket of a hash table, or a number in an array.
    pub(super) place: usize,
    pub(super) hash: u64,
}

/// Holds the positions below its [`len`](Self::len). Its methods read the list through a function `state_at`,
/// which gives `None` past the list's end.
pub trait Directory<S>: Clone {
    /// Whether a lookup is one read, and so no dearer than a comparison with a state at hand.
    const IS_ARRAY: bool;

    /// The user's function from a state to its number, or `()` if there is none.
    type NumberOf;

    /// A hot loop takes this function as a parameter of its own. The compiler then reads what it captures only
    /// once, where it would follow a pointer for each lookup.
    fn number_of(&self) -> impl Deref<Target = Self::NumberOf> + use<Self, S>;

    fn len(&self) -> usize;

    fn key(&self, form: &S) -> Result<u64, KeyFault>;

    /// Makes room for a total of `states`, and returns the capacity. The directory may forget the states so far,
    /// and then has to [`catch_up`](Self::catch_up).
    fn make_room(&mut self, states: usize, meter: &Meter<'_>) -> Result<usize, Stop>;

    /// Adds the positions below `len` that it lacks. Their states are distinct, and there is room for them.
    fn catch_up<'a>(
        &mut self,
        len: usize,
        state_at: impl Fn(usize) -> &'a S,
        meter: &Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 'a;

    /// The same for some of them, whose keys the threads of a round have sorted.
    fn receive<'a>(
        &mut self,
        delivery: &Delivery<'_>,
        state_at: impl Fn(usize) -> &'a S,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>
    where
        S: 'a,
    {
        self.catch_up(delivery.end(), state_at, meter)
    }

    /// Fails if another state has the key of `form`, where keys must be distinct.
    fn find<'a>(
        &self,
        key: u64,
        form: &S,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Result<Found, KeyFault>
    where
        S: 'a;

    /// The same for a `form` that has no key yet, in a hot loop. `None` leaves it to `key` and `find`.
    #[inline(always)]
    fn find_quickly<'a>(
        &self,
        form: &S,
        _: &Self::NumberOf,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Option<Found>
    where
        S: 'a,
    {
        self.find(self.key(form).ok()?, form, state_at).ok()
    }

    /// Whether [`find_quickly`](Self::find_quickly) takes every state that is not at fault.
    #[inline(always)]
    fn is_quick(&self) -> bool {
        true
    }

    /// Gives the `next` position to the state for which a `vacancy` was found. There must be room, and the
    /// directory must not have changed since. `next` is its [`len`](Self::len), which a hot loop has at hand.
    fn fill(&mut self, vacancy: Vacancy, next: usize);

    /// Fills the vacancy, if that is what was `found`, and says so.
    #[inline(always)]
    fn insert(&mut self, found: Found, next: usize) -> bool {
        let Found::Vacant(vacancy) = found else { return false };
        self.fill(vacancy, next);
        true
    }

    /// The states that a list should have room for from the start, if each takes `item_bytes`.
    #[inline(always)]
    fn first_room(&self, _item_bytes: usize) -> usize {
        0
    }

    /// Whether lookups seldom wait for memory, in a list whose items take `item_bytes` each.
    fn is_in_cache(&self, item_bytes: usize) -> bool;

    /// Prefetches what [`guess`](Self::guess) reads.
    fn prefetch(&self, key: u64);

    /// The position at which the state with this key most likely is, which may be out of range. Takes no branch.
    fn guess(&self, key: u64) -> u32;

    /// Prefetches what a lookup reads if that guess is wrong.
    #[inline(always)]
    fn prefetch_overflow(&self, _key: u64) {}

    /// A number whose top bits name the shard of a key.
    fn spread(key: u64) -> u64;

    /// Forgets every state, and makes ready for about `expected` of them.
    fn clear(&mut self, expected: usize);

    /// Frees, once it is cleared, all but what every query needs.
    fn trim(&mut self);
}
