//! Breadth-first order as an iterator.

use std::fmt;
use std::iter::FusedIterator;

use super::builder::Search;
use super::markers::{AllLayers, OneThread, ThreadsFor};
use crate::answer::Path;
use crate::counts::Statistics;
use crate::engine::{Ends, Walker};
use crate::error::Error;
use crate::limits::unlimited;
use crate::space::Space;
use crate::store::{Hashed, LookupFor, Store};

/// The iterator of [`Search::walk`]: each state once, in canonical form, with its depth.
///
/// It does no work between calls of `next`, so it can be kept in a struct and continued later. It
/// ends when the space or `max_depth` does, or after it has returned an error.
#[must_use = "a walk does nothing until it is iterated"]
pub struct Walk<S, Sp = &'static (), St: Store = Hashed, T = OneThread, P = fn(&Statistics)> {
    search: Search<S, Sp, St, T, AllLayers, P>,
    store: St::Paths<S>,
    walker: Walker<S>,
}

impl<S, Sp: Space<S>, St: LookupFor<S, Sp::Rules>, T, P> Walk<S, Sp, St, T, P>
where
    T: ThreadsFor<S, Sp, St>,
    P: FnMut(&Statistics),
{
    pub(super) fn new(mut search: Search<S, Sp, St, T, AllLayers, P>, starts: Ends<'_, S>) -> Self {
        let query = search.query(starts);
        let [mut store] = search.begin_one_way();
        let Search { space, threads, meter, .. } = &mut search;
        let walker = Walker::begin(query, &mut store, &threads.forwards(space), meter);
        Self { search, store, walker }
    }
}

impl<S, Sp, St: Store, T, P> Walk<S, Sp, St, T, P> {
    /// What the walk has cost so far. It has found the neighbours of nearly all that it has returned.
    #[must_use]
    pub fn statistics(&self) -> Statistics {
        self.search.statistics()
    }
}

impl<S, Sp: Space<S>, St: LookupFor<S, Sp::Rules>, T, P> Walk<S, Sp, St, T, P> {
    /// A shortest path from a start to `state`, or `None` if the walk has not yet given that state.
    /// Under symmetry the path ends at an equivalent state.
    ///
    /// It answers also after the walk has ended, and is not held to the walk's limits. The state is
    /// found by one lookup. In a ranked store, and after some errors, the first call builds an index
    /// for that, of 7 to 14 bytes a state.
    ///
    /// ```
    /// let mut walk = statewave::Search::from_fn(|&n: &u64| [n + 1, n * 3]).max_states(20).walk([1]);
    /// let largest = walk.by_ref().map_while(Result::ok).map(|(n, _)| n).max().unwrap();
    /// assert_eq!(walk.path(&largest)?.unwrap().states(), [1, 2, 6, 18, 54]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Table::path`](crate::Table::path).
    pub fn path(&self, state: &S) -> Result<Option<Path<S>>, Error> {
        let rules = Sp::rules(&self.search.space);
        unlimited(|meter| self.walker.path(&self.store, state, rules, meter))
    }
}

impl<S, Sp: Space<S>, St: LookupFor<S, Sp::Rules>, T, P> Iterator for Walk<S, Sp, St, T, P>
where
    T: ThreadsFor<S, Sp, St>,
    P: FnMut(&Statistics),
{
    type Item = Result<(S, usize), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { search: Search { space, threads, meter, .. }, store, .. } = self;
        // An executor is made once a batch, since cloning an `Arc` costs about as much as finding a state.
        if self.walker.is_due(meter)
            && let Err(stop) = self.walker.advance(store, &threads.forwards(space), meter)
        {
            return Some(Err(meter.error(stop)));
        }
        self.walker.take(store, Sp::rules(space)).map(Ok)
    }
}

impl<S, Sp, St: Store, T, P> FusedIterator for Walk<S, Sp, St, T, P> where Self: Iterator {}

impl<S, Sp, St: Store, T, P> fmt::Debug for Walk<S, Sp, St, T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").field("statistics", &self.statistics()).finish_non_exhaustive()
    }
}
