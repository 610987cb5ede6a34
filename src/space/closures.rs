//! The spaces of closures.

use std::any::type_name;
use std::cell::RefCell;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::{fmt, mem};

use super::cost::{Cost, MoveCost, Unit};
use super::heap::HeapSize;
use super::moves::{Drawn, Moves, Quota};
use super::retrace::Retrace;
use super::symmetry::Symmetry;
use super::traits::{Priced, ReversibleSpace, Space, SyncSpace, WeightedSpace};
use crate::error::{ErrorKind, Stop};
use crate::limits::Meter;

/// The space of [`Search::from_fn`](crate::Search::from_fn).
pub struct FromFn<Next>(pub(crate) Next);

/// The space of [`Search::from_fns`](crate::Search::from_fns).
pub struct FromFns<Next, Previous>(pub(crate) Next, pub(crate) Previous);

/// The space of [`Search::try_from_fn`](crate::Search::try_from_fn).
pub struct TryFromFn<Next>(pub(crate) Next);

/// The space of [`Search::from_weighted_fn`](crate::Search::from_weighted_fn).
pub struct FromWeightedFn<Next>(pub(crate) Next);

/// A loop over more moves is too long to inline once it is unrolled, and then loses its registers.
const MOST_UNROLLED: usize = 4;

/// The moves that a closure returns, each at a cost of type `C`.
struct Returned<S, C, F> {
    next: F,
    types: PhantomData<fn(S, C)>,
}

/// The moves of a closure that threads can share.
fn returned_by<C, S, I, F: Fn(&S) -> Result<I, Stop>>(next: F) -> Returned<S, C, F> {
    Returned { next, types: PhantomData }
}

/// The moves of a closure that may change what it has captured.
#[inline]
fn returned_by_mut<C, S, I>(
    next: impl FnMut(&S) -> Result<I, Stop>,
) -> Returned<S, C, impl Fn(&S) -> Result<I, Stop>> {
    let next = RefCell::new(next);
    returned_by(move |state: &S| next.borrow_mut()(state))
}

fn move_failed(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Stop {
    Stop::failed(ErrorKind::MoveFailed, None, error)
}

/// Fails if an empty `I` is an `Err`, which is an empty iterator too. No bound can exclude one type, so
/// this goes by its name, which is known when it is compiled.
#[inline(always)]
fn confirm_dead_end<I: IntoIterator>() -> Result<(), Stop> {
    if type_name::<I::IntoIter>().starts_with("core::result::") {
        return Err(move_failed(
            "the closure returned an `Err`; use `Search::try_from_fn` to get that error, or add \
             `.ok()` if it only means that there is no move",
        ));
    }
    Ok(())
}

impl<S, C: MoveCost, I, F> Moves for Returned<S, C, F>
where
    S: Clone + Eq + Hash,
    I: IntoIterator<Item = C::Move<S>>,
    F: Fn(&S) -> Result<I, Stop>,
{
    type State = S;
    type Rules = NoRules;
    type Cost = C;
    type Rest = I::IntoIter;

    const IS_CLOSURE: bool = true;

    fn rules(&self) -> &NoRules {
        &NoRules
    }

    #[inline(always)]
    fn draw(
        &self,
        state: &S,
        rest: &mut Option<I::IntoIter>,
        quota: Quota,
        mut emit: impl FnMut(S, C) -> ControlFlow<()>,
    ) -> Result<Drawn, Stop> {
        let (mut moves, mut drawn) = match rest.take() {
            Some(rest) => (rest, 1),
            None => ((self.next)(state)?.into_iter(), 0),
        };
        // A collection is paid for already, and would be lost if its closure gives a state only once.
        let is_long = |most| !mem::needs_drop::<I::IntoIter>() && most as u64 > Quota::FIRST.most;
        let may_pause = quota.most < u64::MAX && moves.size_hint().1.is_none_or(is_long);
        while let Some((next, cost)) = moves.next().map(C::split) {
            if cost.is_move() && emit(next, cost).is_break() {
                *rest = Some(moves);
                return Ok(Drawn::Finished);
            }
            drawn += 1;
            if may_pause && drawn == quota.most {
                return Ok(Drawn::Paused);
            }
        }
        if drawn == 0 {
            confirm_dead_end::<I>()?;
        }
        if drawn < quota.least { Err(Stop::UNREPEATABLE) } else { Ok(Drawn::Finished) }
    }

    #[inline(always)]
    fn draw_tightly(
        &self,
        state: &S,
        rest: &mut Option<I::IntoIter>,
        mut emit: impl FnMut(S, C) -> ControlFlow<()>,
    ) -> Result<(), Stop> {
        let (mut moves, mut is_dead_end) = ((self.next)(state)?.into_iter(), true);
        if moves.size_hint().1.is_none_or(|most| most > MOST_UNROLLED) {
            *rest = Some(moves);
            return self.draw(state, rest, Quota::ALL, emit).map(drop);
        }
        let ended = moves.try_for_each(
            #[inline(always)]
            |item| {
                let (next, cost) = C::split(item);
                is_dead_end = false;
                if cost.is_move() { emit(next, cost) } else { ControlFlow::Continue(()) }
            },
        );
        if ended.is_break() {
            *rest = Some(moves);
        }
        if is_dead_end { confirm_dead_end::<I>() } else { Ok(()) }
    }
}

/// Implements the traits for a space whose first closure returns `$output`, which `$check` turns into
/// a `Result`. Threads can share it if its closures are `Fn + Sync`, and `$back` gives its predecessors.
macro_rules! space {
    ($space:ty, [$($generics:tt)*], $output:ty, $check:expr, [$($shared:tt)*], $back:expr) => {
        impl<S, I, Next, $($generics)*> Space<S> for $space
        where
            S: Clone + Eq + Hash,
            I: IntoIterator<Item = S>,
            Next: FnMut(&S) -> $output,
        {
            type Rules = NoRules;

            fn rules(_: &Self) -> &NoRules {
                &NoRules
            }

            #[inline]
            fn forwards(space: &mut Self) -> impl Moves<State = S, Rules = NoRules, Cost = Unit> {
                returned_by_mut::<Unit, _, _>(|state: &S| $check(space.0(state)))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<S, I, Next, $($shared)*> SyncSpace<S> for $space
        where
            S: Clone + Eq + Hash,
            I: IntoIterator<Item = S>,
            Next: Fn(&S) -> $output + Sync,
        {
            fn share_forwards(&self) -> impl Moves<State = S, Rules = NoRules> + Sync {
                returned_by::<Unit, _, _, _>(|state: &S| $check(self.0(state)))
            }

            fn share_backwards<Sp: ReversibleSpace<S, Rules = NoRules>>(&self) -> impl Moves<State = S, Rules = NoRules> + Sync {
                returned_by::<Unit, _, _, _>(move |state: &S| Ok($back(self, state)))
            }
        }
    };
}

space!(FromFn<Next>, [], I, Ok, [], |_, _| []);
space!(
    TryFromFn<Next>,
    [E: Into<Box<dyn std::error::Error + Send + Sync>>],
    Result<I, E>,
    |moves: Result<I, E>| moves.map_err(move_failed),
    [E: Into<Box<dyn std::error::Error + Send + Sync>>],
    |_, _| []
);
space!(
    FromFns<Next, Previous>,
    [Previous],
    I,
    Ok,
    [J: IntoIterator<Item = S>, Previous: Fn(&S) -> J + Sync],
    |space: &Self, state| space.1(state)
);

impl<S, I, J, Next, Previous> ReversibleSpace<S> for FromFns<Next, Previous>
where
    S: Clone + Eq + Hash,
    I: IntoIterator<Item = S>,
    J: IntoIterator<Item = S>,
    Next: FnMut(&S) -> I,
    Previous: FnMut(&S) -> J,
{
    #[inline]
    fn both_ways(
        Self(next, previous): &mut Self,
    ) -> (impl Moves<State = S, Rules = NoRules>, impl Moves<State = S, Rules = NoRules>) {
        let forwards = returned_by_mut::<Unit, _, _>(|state: &S| Ok(next(state)));
        let backwards = returned_by_mut::<Unit, _, _>(|state: &S| Ok(previous(state)));
        (forwards, backwards)
    }
}

impl<S, C: Cost, I, Next> WeightedSpace<S, C> for FromWeightedFn<Next>
where
    S: Clone + Eq + Hash,
    I: IntoIterator<Item = (S, C)>,
    Next: FnMut(&S) -> I,
{
    type CostRules = NoRules;

    fn cost_rules(_: &Self) -> &NoRules {
        &NoRules
    }

    #[inline]
    fn with_costs(Self(next): &mut Self) -> impl Moves<State = S, Rules = NoRules, Cost = C> {
        returned_by_mut::<C, _, _>(|state: &S| Ok(next(state)))
    }
}

/// Nothing implements this. Without the impl below, the compiler would answer a query that ignores costs with
/// advice to implement `Deref`, and not with the message of [`Space`].
pub trait Costless<S>: Space<S> {}

#[doc(hidden)]
impl<S, Next: Costless<S>> Space<S> for FromWeightedFn<Next> {
    type Rules = Next::Rules;

    fn rules(space: &Self) -> &Next::Rules {
        Next::rules(&space.0)
    }

    fn forwards(space: &mut Self) -> impl Moves<State = S, Rules = Next::Rules, Cost = Unit> {
        Next::forwards(&mut space.0)
    }
}

impl<Next> fmt::Debug for FromWeightedFn<Next> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FromWeightedFn").finish_non_exhaustive()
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

/// Stands for the rules in an answer for a space of closures, such as a [`Table`](crate::Table) or a
/// [`CostTable`](crate::CostTable). It borrows nothing.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoRules;

impl<S> Symmetry<S> for NoRules {
    #[inline(always)]
    fn canonical(&self, state: S) -> S {
        state
    }

    #[inline(always)]
    fn may_have_symmetry(&self, _: &S) -> bool {
        false
    }
}

impl<S> HeapSize<S> for NoRules {
    #[inline(always)]
    fn heap_size(&self, _: &S) -> usize {
        0
    }

    fn reports_heap(&self, _: &S) -> bool {
        false
    }
}

impl<S: Clone> Retrace<S> for NoRules {
    // The closure returned this very state, and one that keeps its own record of what it has
    // returned would not do so again.
    #[inline]
    fn retrace(&self, _: &S, form: &S, _: &Meter<'_>) -> Result<S, Stop> {
        Ok(form.clone())
    }
}

impl<S: Clone + Eq + Hash, C: Cost> Priced<S, C> for NoRules {
    fn priced_moves(&self) -> Option<impl Moves<State = S, Cost = C>> {
        None::<Returned<S, C, fn(&S) -> Result<[(S, C); 0], Stop>>>
    }
}
