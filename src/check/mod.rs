//! Looks for mistakes in a user's description of a space.

mod bound;
#[cfg(feature = "encoded")]
pub(crate) mod encoding;
mod heap;
pub(crate) mod laws;
mod sample;
mod violation;

use std::fmt;

use self::bound::{ABOVE_COST, ABOVE_MOVES, BoundLaw, SampleLaw};
use self::heap::HeapLaw;
use self::sample::Sample;
pub(crate) use self::violation::{Finding, Verdict};
pub use self::violation::{Law, Violation};
use crate::space::Cost;
use crate::state::{Labelled, Packed, Ranked, Reversible, State, Undirected, Weighted};

/// Checks a [`State`] impl against its laws, on the states nearest to `starts`.
///
/// A query audits only the laws that it relies on, and cannot print states. This tests more, and shows
/// the states at fault. Name each further trait that the state implements, then call
/// [`run`](Check::run).
///
/// ```
/// use statewave::{Law, State, Undirected, check};
///
/// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
/// struct Floor(u8);
///
/// impl State for Floor {
///     fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
///         if self.0 < 9 {
///             emit(Floor(self.0 + 1));
///         }
///         if self.0 > 1 {
///             emit(Floor(self.0 - 1)); // The mistake: there is no way down from floor 1.
///         }
///     }
/// }
///
/// impl Undirected for Floor {}
///
/// let violation = check(&(), [Floor(0)]).undirected().run().unwrap_err();
/// assert_eq!(violation.law(), Law::Undirected);
/// assert_eq!(violation.states(), [Floor(0), Floor(1)]);
/// ```
pub fn check<Rules: ?Sized, S: State<Rules>>(
    rules: &Rules,
    starts: impl IntoIterator<Item = S>,
) -> Check<'_, S, Rules> {
    let starts = starts.into_iter().collect();
    Check {
        rules,
        starts,
        sample_size: 10_000,
        laws: Vec::new(),
        named: None,
        costed: None,
        heap: None,
        bounds: Vec::new(),
    }
}

type ExtraLaw<'a, S, Rules> = Box<dyn FnMut(&S, &Rules) -> Verdict<S> + 'a>;

/// Lists what one of a state's methods emits.
type Lister<S, Rules, Item> = fn(&S, &Rules) -> Vec<Item>;

/// A check that is ready to [`run`](Self::run). See [`check`].
#[must_use = "a check does nothing until it is run"]
pub struct Check<'a, S, Rules: ?Sized = ()> {
    rules: &'a Rules,
    starts: Vec<S>,
    sample_size: usize,
    laws: Vec<ExtraLaw<'a, S, Rules>>,
    /// Set by `labelled` and by `weighted`, which together have a law of their own.
    named: Option<Lister<S, Rules, S>>,
    costed: Option<Lister<S, Rules, (S, u64)>>,
    heap: Option<HeapLaw<S>>,
    bounds: Vec<Box<dyn SampleLaw<S, Rules> + 'a>>,
}

/// How much of a space passed a [`check`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The number of states that were checked. Equivalent states count apart.
    pub states: usize,
    /// Whether those are all that the starts can reach. If not, a mistake may lie farther out.
    pub is_complete: bool,
}

impl<'a, S: State<Rules> + 'a, Rules: ?Sized> Check<'a, S, Rules> {
    /// Checks this many states, and not the default 10,000.
    ///
    /// To reach a far part of a large space, it is cheaper to add a start there.
    pub fn sample_size(mut self, states: usize) -> Self {
        self.sample_size = states;
        self
    }

    /// Also checks [`Law::Predecessors`].
    pub fn reversible(self) -> Self
    where
        S: Reversible<Rules>,
    {
        self.with(laws::predecessors_invert)
    }

    /// Also checks [`Law::Undirected`].
    pub fn undirected(self) -> Self
    where
        S: Undirected<Rules>,
    {
        self.with(laws::moves_can_be_undone)
    }

    /// Also checks [`Law::Moves`].
    pub fn labelled(mut self) -> Self
    where
        S: Labelled<Rules>,
    {
        self.named = Some(laws::named_states);
        self.with(laws::names_match)
    }

    /// Also checks [`Law::Costs`].
    pub fn weighted<C: Cost>(mut self) -> Self
    where
        S: Weighted<Rules, C>,
    {
        self.costed = Some(laws::keyed_states::<Rules, S, C>);
        self.with(laws::costs_match::<Rules, S, C>)
    }

    /// Also checks [`Law::Ranks`].
    pub fn ranked(self) -> Self
    where
        S: Ranked<Rules>,
    {
        self.with(laws::ranks_are_sound)
    }

    /// Also checks [`Law::Packing`].
    pub fn packed(self) -> Self
    where
        S: Packed<Rules>,
    {
        self.with(laws::words_are_sound)
    }

    /// Also checks [`Law::Encoding`].
    #[cfg(feature = "encoded")]
    pub fn encoded(self) -> Self
    where
        S: serde::Serialize + serde::de::DeserializeOwned,
        Rules: 'a,
    {
        self.with(encoding::law())
    }

    /// Also checks [`Law::HeapSize`], which makes [`max_memory`](crate::Search::max_memory) exact.
    ///
    /// The check cannot watch the allocator. It goes by what `Hash` reads, and fails in two cases:
    ///
    /// - `heap_size` is less than the bytes in the strings and lists of integers that a state owns.
    ///   Those that are inline, borrowed or shared with a clone do not count.
    /// - `heap_size` is 0 for the whole sample, though the state has a destructor and holds something
    ///   else that may be on the heap, such as a `Vec` of structs, a `BTreeSet` or a `Box`. This is a
    ///   false alarm if that is in fact inline or shared, as in a `SmallVec` of structs.
    ///
    /// It misses spare capacity, the allocator's overhead, a size above 0 that is too small for the
    /// second kind, a slice behind an `Rc` or `Arc`, and a `Box` or unhashed field beside a slice.
    ///
    /// ```
    /// use statewave::{Law, State, check};
    ///
    /// #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    /// struct Stack(Vec<u32>);
    ///
    /// impl State for Stack {
    ///     fn neighbours(&self, _: &(), mut emit: impl FnMut(Self)) {
    ///         emit(Stack([&self.0[..], &[7]].concat()));
    ///     }
    /// }
    ///
    /// let violation = check(&(), [Stack(Vec::new())]).heap_size().run().unwrap_err();
    /// assert_eq!(violation.law(), Law::HeapSize);
    /// ```
    pub fn heap_size(mut self) -> Self {
        self.heap = Some(HeapLaw::new());
        self
    }

    /// Also checks [`Law::Goal`] for this goal test.
    pub fn goal(self, mut is_goal: impl FnMut(&S) -> bool + 'a) -> Self {
        self.with(move |state, rules| laws::goal_is_symmetric(state, rules, &mut is_goal))
    }

    /// Also checks [`Law::LowerBound`], for the arguments of [`astar`](crate::Search::astar), `idastar` or
    /// `guided`.
    ///
    /// A bound is seen to be too high only where the sample holds a path to a goal, so put a start near
    /// one. In an undirected space the goal itself is the best start.
    ///
    /// ```
    /// use statewave::puzzles::ToyGrid;
    /// use statewave::{Law, check};
    ///
    /// let goal = ToyGrid::from_bits(0b11);
    /// // The mistake: a toy that is out of place is counted both where it is and where it is not.
    /// let wrong = |board: &ToyGrid| (board.bits() ^ goal.bits()).count_ones() as usize;
    /// let violation = check(&(), [goal]).lower_bound(|&it| it == goal, wrong).run().unwrap_err();
    /// assert_eq!(violation.law(), Law::LowerBound);
    /// ```
    pub fn lower_bound(
        mut self,
        is_goal: impl FnMut(&S) -> bool + 'a,
        lower_bound: impl FnMut(&S) -> usize + 'a,
    ) -> Self {
        let moves = |state: &S, rules: &Rules| {
            laws::neighbours(state, rules).into_iter().map(|it| (it, 1)).collect()
        };
        self.bounds.push(Box::new(BoundLaw::new(
            Box::new(is_goal),
            Box::new(lower_bound),
            moves,
            &ABOVE_MOVES,
        )));
        self
    }

    /// As [`lower_bound`](Self::lower_bound), for a bound on costs, as [`cheapest`](crate::Search::cheapest) takes.
    pub fn cost_bound<C: Cost>(
        mut self,
        is_goal: impl FnMut(&S) -> bool + 'a,
        lower_bound: impl FnMut(&S) -> C + 'a,
    ) -> Self
    where
        S: Weighted<Rules, C>,
    {
        let law = BoundLaw::new(
            Box::new(is_goal),
            Box::new(lower_bound),
            laws::costed_states,
            &ABOVE_COST,
        );
        self.bounds.push(Box::new(law));
        self
    }

    fn with(mut self, law: impl FnMut(&S, &Rules) -> Verdict<S> + 'a) -> Self {
        self.laws.push(Box::new(law));
        self
    }

    /// Checks states nearest first, until a law is broken or the sample is used up.
    ///
    /// # Errors
    ///
    /// The first broken law, with the states that show it.
    pub fn run(mut self) -> Result<Coverage, Violation<S>> {
        let rules = self.rules;
        let mut sample = Sample::new(self.sample_size);
        for start in self.starts {
            sample.offer(start, rules)?;
        }
        let mut checked = 0;
        while let Some(state) = sample.get(checked).cloned() {
            let neighbours = laws::repeatable_neighbours(&state, rules)?;
            laws::canonical_is_sound(&state, rules)?;
            self.laws.iter_mut().try_for_each(|law| law(&state, rules))?;
            if let Some((named, costed)) = self.named.zip(self.costed) {
                laws::orders_match(&state, &named(&state, rules), &costed(&state, rules))?;
            }
            self.heap.iter_mut().try_for_each(|law| law.check(&state, rules))?;
            self.bounds.iter_mut().try_for_each(|law| law.check(&state, rules))?;
            // A search expands canonical forms, which moves alone may never reach.
            for next in neighbours.into_iter().chain([state.canonical(rules)]) {
                sample.offer(next, rules)?;
            }
            checked += 1;
        }
        self.heap.map_or(Ok(()), HeapLaw::finish)?;
        self.bounds.iter_mut().try_for_each(|law| law.finish())?;
        Ok(Coverage { states: checked, is_complete: !sample.overflowed() })
    }
}

impl<S, Rules: ?Sized> fmt::Debug for Check<'_, S, Rules> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").field("sample_size", &self.sample_size).finish_non_exhaustive()
    }
}
