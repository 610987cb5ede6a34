//! The law of `heap_size`. Allocations cannot be watched from here, so it goes by what a state
//! shows of itself while it is hashed.

use std::hash::{Hash, Hasher};
use std::mem;

use super::violation::{Finding, Law, Verdict};
use crate::state::State;

const TOO_LITTLE: Finding = Finding {
    law: Law::HeapSize,
    what: "A owns more heap memory than `heap_size` says",
    cause: "`heap_size` keeps its default of 0, leaves out a field, or counts items and not bytes",
};
const ALWAYS_ZERO: Finding = Finding {
    law: Law::HeapSize,
    what: "A seems to own heap memory, but `heap_size` is 0 for every state that was checked",
    cause: "`heap_size` keeps its default; if these states do own nothing, leave this law out",
};

/// What the states so far have shown.
pub(super) struct HeapLaw<S> {
    /// The first state that may own memory which its hash does not locate.
    suspect: Option<S>,
    is_always_zero: bool,
}

impl<S: Clone> HeapLaw<S> {
    pub(super) fn new() -> Self {
        Self { suspect: None, is_always_zero: true }
    }

    pub(super) fn check<Rules: ?Sized>(&mut self, state: &S, rules: &Rules) -> Verdict<S>
    where
        S: State<Rules>,
    {
        // A type with no destructor has nothing to free.
        if !mem::needs_drop::<S>() {
            return Ok(());
        }
        let (declared, trace) = (state.heap_size(rules), Trace::of(state));
        if declared < owned_bytes(state, &trace) {
            return Err(TOO_LITTLE.shown_by([state]));
        }
        self.is_always_zero &= declared == 0;
        if self.suspect.is_none() && trace.may_hide_memory() {
            self.suspect = Some(state.clone());
        }
        Ok(())
    }

    /// One state that declares nothing may be an empty one, so this waits for the whole sample.
    pub(super) fn finish(self) -> Verdict<S> {
        match self.suspect {
            Some(state) if self.is_always_zero => Err(ALWAYS_ZERO.shown_by([&state])),
            _ => Ok(()),
        }
    }
}

/// A lower bound: the slices that lie outside `state`, and of which a clone has its own copy.
/// Borrowed and shared slices lie at one address for both.
fn owned_bytes<S: Clone + Hash>(state: &S, trace: &Trace) -> usize {
    let clone = state.clone();
    // A buffer that `Hash` makes for itself need not lie in the same place twice.
    let (of_clone, again) = (Trace::of(&clone), Trace::of(state));
    let start = (&raw const *state).addr();
    let inline = start..start + size_of::<S>();
    let mut owned: Vec<Slice> = (trace.slices.iter().zip(again.slices).zip(of_clone.slices))
        .filter(|&((&it, again), copy)| it == again && it != copy && !inline.contains(&it.address))
        .map(|((&it, _), _)| it)
        .collect();
    owned.sort_unstable();
    owned.dedup();
    owned.iter().map(|slice| slice.bytes).sum()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slice {
    address: usize,
    bytes: usize,
}

/// A hasher that notes where its input lies. Strings and lists of integers reach it as slices, in
/// place. Any other collection reaches it as a length, and then copies of its items' fields.
#[derive(Default)]
struct Trace {
    slices: Vec<Slice>,
    /// The lengths above 0 that no slice has followed. A `usize` field looks like one too.
    lengths: usize,
    is_after_length: bool,
}

impl Trace {
    /// Not inlined, so that temporaries on the stack lie at one address for a state and its clone.
    #[inline(never)]
    fn of(state: &impl Hash) -> Self {
        let mut trace = Self::default();
        state.hash(&mut trace);
        trace
    }

    /// False if slices alone, which can be located, account for the state's destructor.
    fn may_hide_memory(&self) -> bool {
        self.lengths > 0 || self.slices.is_empty()
    }
}

macro_rules! skip_integers {
    ($($method:ident: $integer:ty),*) => {$(
        fn $method(&mut self, _: $integer) {
            self.is_after_length = false;
        }
    )*};
}

impl Hasher for Trace {
    fn write(&mut self, bytes: &[u8]) {
        self.lengths -= usize::from(mem::take(&mut self.is_after_length));
        self.slices.push(Slice { address: bytes.as_ptr().addr(), bytes: bytes.len() });
    }

    fn write_usize(&mut self, length: usize) {
        self.is_after_length = length > 0;
        self.lengths += usize::from(length > 0);
    }

    // The other signed integers are passed on to these.
    skip_integers!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64);
    skip_integers!(write_u128: u128, write_isize: isize);

    fn finish(&self) -> u64 {
        0
    }
}
