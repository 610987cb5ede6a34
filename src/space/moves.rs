//! What engines and stores see of a space: its moves in one direction, and its rules.

use std::hash::Hash;
use std::ops::ControlFlow;

use crate::error::Stop;
use crate::limits::{List, Meter};

/// How far a closure's iterator is drawn. Only a walk sets bounds.
///
/// A walk cannot keep an iterator between two calls of `next`, as that would change its type and its
/// auto traits. So it drops a long one, and later draws twice as many from a new one.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    /// It is an error if there are fewer, since an earlier call gave so many.
    pub(crate) least: u64,
    pub(crate) most: u64,
}

impl Quota {
    pub(crate) const ALL: Self = Self { least: 0, most: u64::MAX };
    pub(crate) const FIRST: Self = Self { least: 0, most: 1 << 10 };

    /// For the state at which this one has paused.
    pub(crate) fn doubled(self) -> Self {
        Self { least: self.most, most: self.most.saturating_mul(2) }
    }
}

/// The moves of a space in one direction.
pub trait Moves {
    type State: Clone + Eq + Hash;
    type Rules: Canonicaliser<Self::State>;
    /// What is left of one state's moves.
    type Rest;

    /// Whether one state may have no end of moves.
    const MAY_BE_ENDLESS: bool;

    fn rules(&self) -> &Self::Rules;

    /// Emits the states one move from `state`, and returns false if it paused at the `quota`. After an
    /// error, what was emitted stands.
    ///
    /// At a `Break` a closure's iterator stops, and is left in `rest` for a later call to go on with. A
    /// `State` impl cannot stop, so `emit` has to drop whatever follows, and a later call starts again.
    fn draw(
        &self,
        state: &Self::State,
        rest: &mut Option<Self::Rest>,
        quota: Quota,
        emit: impl FnMut(Self::State) -> ControlFlow<()>,
    ) -> Result<bool, Stop>;

    /// As [`draw`](Self::draw), with no pause and no later call.
    #[inline(always)]
    fn each(
        &self,
        state: &Self::State,
        emit: impl FnMut(Self::State) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        self.draw(state, &mut None, Quota::ALL, emit).map(drop)
    }

    /// The first state one move from `from` whose canonical form is `form`.
    #[inline]
    fn step(
        &self,
        from: &Self::State,
        form: &Self::State,
        meter: &Meter<'_>,
    ) -> Result<Self::State, Stop> {
        let (mut found, mut drawn) = (None, 0_u8);
        let moved = self.each(from, |next| {
            if found.is_none() {
                drawn = drawn.wrapping_add(1);
                if self.rules().canonical(next.clone()) == *form {
                    found = Some(Ok(next));
                } else if drawn == 0 {
                    found = meter.poll().err().map(Err);
                }
            }
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found.unwrap_or_else(|| moved.and(Err(Stop::NO_SUCH_MOVE)))
    }
}

/// Emits the states that are one move from a state, forwards or backwards, under the rules `R`.
pub type Replay<S, R> = fn(&R, &S, &mut dyn FnMut(S));

/// What a space knows about a state besides its moves. An answer keeps it after a closure is gone.
pub trait Canonicaliser<S>: Clone {
    /// The moves, for the audit. Closures have none here, since they need not repeat themselves.
    const NEIGHBOURS: Option<Replay<S, Self>> = None;

    fn canonical(&self, state: S) -> S;

    /// False only if [`canonical`](Self::canonical) changes no state. It may be tried on `any`.
    fn may_have_symmetry(&self, _any: &S) -> bool {
        false
    }

    fn heap_size(&self, state: &S) -> usize;

    /// The real neighbour of `from` behind `form`, which a forward search found one move on.
    fn concretise(&self, from: &S, form: &S, meter: &Meter<'_>) -> Result<S, Stop>;

    #[inline]
    fn heap_of<'a>(&self, states: impl IntoIterator<Item = &'a S>) -> usize
    where
        S: 'a,
    {
        states.into_iter().map(|state| self.heap_size(state)).fold(0, usize::saturating_add)
    }

    /// Adds `state` to `list`, and claims what it owns.
    #[inline]
    fn keep(&self, state: S, list: &mut List<S>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        list.add_owner(self.heap_size(&state), state, meter)
    }
}
