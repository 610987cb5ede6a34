//! The spaces of closures.

use std::any::type_name;
use std::hash::Hash;
use std::{fmt, mem};

use super::{Canonicaliser, Emit, Moves, MovesBack};
use crate::error::{ErrorKind, Stop};
use crate::meter::Meter;

/// The neighbours of one state that a walk draws before it first pauses.
const FIRST_QUOTA: u64 = 1 << 10;

/// The space of [`Search::from_fn`](crate::Search::from_fn).
pub struct FromFn<Next> {
    pub(super) next: Next,
    pub(super) quota: Quota,
}

/// The space of [`Search::from_fns`](crate::Search::from_fns).
pub struct FromFns<Next, Previous>(pub(crate) FromFn<Next>, pub(crate) Previous);

/// The space of [`Search::try_from_fn`](crate::Search::try_from_fn).
pub struct TryFromFn<Next>(pub(crate) FromFn<Next>);

impl<Next> FromFn<Next> {
    pub(crate) fn new(next: Next) -> Self {
        Self { next, quota: Quota::NONE }
    }
}

/// How far a closure's iterator is drawn before a walk pauses in it.
#[derive(Clone, Copy)]
pub(super) struct Quota {
    most: u64,
    /// Whether the last call gave that many from an iterator that owns memory, which may not repeat.
    pub(super) is_paused: bool,
}

impl Quota {
    const NONE: Self = Self { most: u64::MAX, is_paused: false };

    /// A walk cannot keep an iterator between two calls of `next`, as that would change its type and
    /// its auto traits. So it drops the iterator, and later draws twice as many from a new one. The
    /// store drops the repeats.
    #[inline(always)]
    fn draw<I: Iterator>(
        &mut self,
        neighbours: I,
        mut emit: impl Emit<I::Item>,
    ) -> Result<(), Stop> {
        // A collection is paid for already, and would be lost if its closure gives a state only once.
        let owns_memory = mem::needs_drop::<I>();
        let most = neighbours.size_hint().1;
        let may_pause = most.is_none_or(|most| !owns_memory && most as u64 > FIRST_QUOTA);
        let (quota, mut drawn) = (self.most, 0);
        for next in neighbours {
            if emit(next).is_break() {
                return Ok(());
            }
            drawn += 1;
            if may_pause && drawn == quota {
                *self = Self { most: quota.saturating_mul(2), is_paused: owns_memory };
                return Err(Stop::Interrupted);
            }
        }
        let is_short = owns_memory && mem::take(&mut self.is_paused) && drawn < quota / 2;
        if is_short { Err(Stop::Unrepeatable) } else { refuse_err::<I>(drawn) }
    }
}

/// A `Result` is an iterator, which is empty for an `Err`. That must not pass for a dead end. No
/// bound can exclude one type, so this goes by the name of `I`, which is known when it is compiled.
#[inline(always)]
fn refuse_err<I>(drawn: u64) -> Result<(), Stop> {
    const PROBLEM: &str = "the closure returned an `Err`; use `Search::try_from_fn` to get that \
                           error, or add `.ok()` if it only means that there is no move";
    if drawn == 0 && type_name::<I>().starts_with("core::result::") {
        return Err(Stop::failed(ErrorKind::MoveFailed, None, PROBLEM));
    }
    Ok(())
}

impl<S, Next, I> Moves<S> for FromFn<Next>
where
    S: Clone + Eq + Hash,
    Next: FnMut(&S) -> I,
    I: IntoIterator<Item = S>,
{
    type Canonicaliser = NoRules;

    fn canonicaliser(&self) -> &NoRules {
        &NoRules
    }

    #[inline(always)]
    fn neighbours(&mut self, state: &S, emit: impl Emit<S>) -> Result<(), Stop> {
        self.quota.draw((self.next)(state).into_iter(), emit)
    }

    fn allow_pauses(&mut self) {
        self.quota.most = FIRST_QUOTA;
    }
}

impl<S, Next, I, E> Moves<S> for TryFromFn<Next>
where
    S: Clone + Eq + Hash,
    Next: FnMut(&S) -> Result<I, E>,
    I: IntoIterator<Item = S>,
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    type Canonicaliser = NoRules;

    fn canonicaliser(&self) -> &NoRules {
        &NoRules
    }

    #[inline(always)]
    fn neighbours(&mut self, state: &S, emit: impl Emit<S>) -> Result<(), Stop> {
        match (self.0.next)(state) {
            Ok(neighbours) => self.0.quota.draw(neighbours.into_iter(), emit),
            Err(error) => Err(Stop::failed(ErrorKind::MoveFailed, None, error)),
        }
    }

    fn allow_pauses(&mut self) {
        self.0.quota.most = FIRST_QUOTA;
    }
}

impl<S, Next, Previous> Moves<S> for FromFns<Next, Previous>
where
    FromFn<Next>: Moves<S, Canonicaliser = NoRules>,
    S: Clone,
{
    type Canonicaliser = NoRules;

    fn canonicaliser(&self) -> &NoRules {
        &NoRules
    }

    #[inline(always)]
    fn neighbours(&mut self, state: &S, emit: impl Emit<S>) -> Result<(), Stop> {
        self.0.neighbours(state, emit)
    }

    fn allow_pauses(&mut self) {
        self.0.allow_pauses();
    }
}

impl<S, Next, Previous, J> MovesBack<S> for FromFns<Next, Previous>
where
    Self: Moves<S>,
    Previous: FnMut(&S) -> J,
    J: IntoIterator<Item = S>,
{
    #[inline(always)]
    fn predecessors(&mut self, state: &S, emit: impl Emit<S>) -> Result<(), Stop> {
        { Quota::NONE }.draw((self.1)(state).into_iter(), emit)
    }
}

impl<Next> fmt::Debug for FromFn<Next> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromFn").finish_non_exhaustive()
    }
}

impl<Next, Previous> fmt::Debug for FromFns<Next, Previous> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromFns").finish_non_exhaustive()
    }
}

impl<Next> fmt::Debug for TryFromFn<Next> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TryFromFn").finish_non_exhaustive()
    }
}

/// Stands for the rules in a [`Table`](crate::Table) or [`ShortestPaths`](crate::ShortestPaths) of
/// a space of closures, which borrows nothing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoRules;

impl<S: Clone> Canonicaliser<S> for NoRules {
    #[inline(always)]
    fn canonical(&self, state: S) -> S {
        state
    }

    #[inline(always)]
    fn heap_size(&self, _: &S) -> usize {
        0
    }

    // The closure returned this very state, and one that keeps its own record of what it has
    // returned would not do so again.
    fn concretise(&self, _: &S, form: &S, _: &Meter<'_>) -> Result<S, Stop> {
        Ok(form.clone())
    }
}
