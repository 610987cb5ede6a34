//! `guided`, on one thread and on several.

use std::hash::Hash;
use std::marker::PhantomData;

use super::running::first_where;
use super::{AllLayers, Search};
use crate::answer::{Outcome, Statistics};
use crate::engine::{Cutoff, Guide, Guided, OneThread, Pruned};
use crate::error::{Error, Stop};
use crate::meter::Meter;
use crate::space::{Moves, Space};
use crate::store::{InMemory, Layer, StoreFor, Trace, Visitor};
#[cfg(feature = "parallel")]
use crate::{
    engine::{Threads, ThreadsFor},
    space::Shareable,
    store::Shared,
    threads::Pool,
};

/// # Under a lower bound
impl<S, Sp, St, P> Search<S, Sp, St, OneThread, AllLayers, P>
where
    S: Clone + Eq + Hash,
    Sp: Space<S>,
    St: StoreFor<S, Sp::Rules>,
    P: FnMut(&Statistics),
{
    /// As [`bfs`](Self::bfs), but drops each state that `lower_bound` shows to be too far from a goal.
    ///
    /// `lower_bound` gives a number of moves that the nearest goal is at least away, or `usize::MAX` if
    /// no goal can be reached. It must never be too high, and must agree on equivalent states:
    /// [`Check::lower_bound`](crate::Check::lower_bound) tests both. It need not be consistent.
    ///
    /// ```
    /// let steps = |&(x, y): &(i32, i32)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    /// let left = |&(x, y): &(i32, i32)| (x.abs_diff(900) + y.abs_diff(2)) as usize;
    /// let mut search = statewave::Search::from_fn(steps);
    /// assert_eq!(search.guided([(0, 0)], |&at| at == (900, 2), left)?.distance(), Some(902));
    /// assert_eq!(search.statistics().visited, 901 * 3);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// It searches in passes, each under a higher bound on the length of the path, so the space must
    /// give the same neighbours each time. All passes together cost a small multiple of the last. A pass
    /// that finds less than the one before, or a bound that is too high on the path, is
    /// [`Inconsistent`](crate::ErrorKind::Inconsistent).
    ///
    /// - [`Unreachable`](Outcome::Unreachable) is given only if a pass dropped nothing but dead ends.
    ///   If the bounds rule out a goal within `max_depth`, that is [`BeyondDepth`](Outcome::BeyondDepth).
    /// - `max_states` holds for each pass. The statistics' `visited` and `depth` are the present
    ///   pass's, and `expanded` counts all.
    /// - It fails as `bfs` does. It is not offered on disk, where a folder holds the layers of one
    ///   search, nor across processes.
    pub fn guided(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        mut is_goal: impl FnMut(&S) -> bool,
        lower_bound: impl FnMut(&S) -> usize,
    ) -> Result<Outcome<S>, Error>
    where
        St: InMemory,
    {
        let first_goal =
            &mut |states: &[S], meter: &mut Meter<'_>| first_where(states, &mut is_goal, meter);
        self.guided_by(&mut starts.into_iter(), first_goal, &mut OnCaller(lower_bound))
    }
}

struct OnCaller<H>(H);

impl<S, Sp: Moves<S>, V: Trace<S, Sp::Canonicaliser>, H: FnMut(&S) -> usize> Guide<S, Sp, V>
    for OnCaller<H>
{
    fn lower_bound(&mut self, state: &S) -> usize {
        self.0(state)
    }

    fn expand(
        &mut self,
        store: &mut V,
        (space, rules): (&mut Sp, &Sp::Canonicaliser),
        cutoff: &Cutoff<'_>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        let pruned =
            &mut Pruned::<Sp, _, _> { space, lower_bound: &mut self.0, cutoff, kind: PhantomData };
        store.expand_along::<Guided, _>(pruned, rules, None, visitor)
    }
}

#[cfg(feature = "parallel")]
impl<S, Sp, St, P> Search<S, Sp, St, Threads, AllLayers, P>
where
    S: Clone + Eq + Hash + Sync,
    Sp: Space<S> + Shareable<S>,
    St: StoreFor<S, Sp::Rules, Paths<S>: Shared<S, Sp::Rules>>,
    Threads: ThreadsFor<S, Sp, St>,
    P: FnMut(&Statistics),
{
    /// As on one thread, with a goal test and a lower bound that the threads can share.
    pub fn guided(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        is_goal: impl Fn(&S) -> bool + Sync,
        lower_bound: impl Fn(&S) -> usize + Sync,
    ) -> Result<Outcome<S>, Error>
    where
        St: InMemory,
    {
        let (first_goal, pool) =
            (&mut super::threads::shared(&self.threads, is_goal), self.threads.0.clone());
        self.guided_by(&mut starts.into_iter(), first_goal, &mut OnPool(lower_bound, &pool))
    }
}

#[cfg(feature = "parallel")]
struct OnPool<'a, H>(H, &'a Pool);

#[cfg(feature = "parallel")]
impl<S, Sp: Shareable<S>, V, H: Fn(&S) -> usize + Sync> Guide<S, Sp, V> for OnPool<'_, H>
where
    V: Trace<S, Sp::Canonicaliser> + Shared<S, Sp::Canonicaliser>,
{
    fn lower_bound(&mut self, state: &S) -> usize {
        self.0(state)
    }

    fn expand(
        &mut self,
        store: &mut V,
        (space, rules): (&mut Sp, &Sp::Canonicaliser),
        cutoff: &Cutoff<'_>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        let pruned = &mut Pruned::owning(space.share(), &self.0, cutoff);
        store.expand_along_shared::<Guided, _>(pruned, rules, None, self.1, visitor)
    }
}
