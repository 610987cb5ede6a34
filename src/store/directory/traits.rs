//! What a directory can do.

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

/// Holds the positions below its [`len`](Self::len). Its methods read the list through a function `state_at`,
/// which gives `None` past the list's end.
pub trait Directory<S>: Clone {
    /// Whether a lookup is one read, and so no dearer than a comparison with a state at hand.
    const IS_ARRAY: bool;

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

    fn find<'a>(
        &self,
        key: u64,
        form: &S,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Option<usize>
    where
        S: 'a;

    /// Gives `form` the next position if it is new, and says so. There must be room.
    fn insert<'a>(
        &mut self,
        key: u64,
        form: &S,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Result<bool, KeyFault>
    where
        S: 'a;

    /// The same for a `form` that [`find`](Self::find) has just missed.
    #[inline(always)]
    fn add_new<'a>(
        &mut self,
        key: u64,
        form: &S,
        state_at: impl Fn(usize) -> Option<&'a S>,
    ) -> Result<(), KeyFault>
    where
        S: 'a,
    {
        self.insert(key, form, state_at).map(drop)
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
