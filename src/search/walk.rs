//! Breadth-first order as an iterator.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::{AllLayers, Search};
use crate::engine::{OneThread, ThreadsFor};
use crate::error::{Cause, Error};
use crate::meter::Meter;
use crate::space::{Forms, Forwards, Space};
use crate::statistics::Statistics;
use crate::store::{Hashed, Indexed, LookupFor, Start, Store, Visited};

/// The iterator of [`Search::walk`]: each state once, in canonical form, with its depth.
///
/// It does no work between calls of `next`, so it can be kept in a struct and continued later. It
/// ends when the space or `max_depth` does, or after it has returned an error.
#[must_use = "a walk does nothing until it is iterated"]
pub struct Walk<S, Sp = &'static (), St: Store = Hashed, T = OneThread, P = fn(&Statistics)> {
    search: Search<S, Sp, St, T, AllLayers, P>,
    /// The positions of the states that are yet to be returned.
    unreturned: Range<u64>,
    /// The depth of the layer that is being filled, and whether it holds anything yet.
    depth: usize,
    layer_is_empty: bool,
    /// What follows those states.
    then: Then,
}

enum Then {
    Expand,
    Fail(Cause),
    End,
}

impl<S: Clone, Sp: Space<S>, St: LookupFor<S, Sp::Forms>, T, P> Walk<S, Sp, St, T, P>
where
    T: ThreadsFor<S, Sp, St>,
    P: FnMut(&Statistics),
{
    pub(super) fn new(
        mut search: Search<S, Sp, St, T, AllLayers, P>,
        starts: impl IntoIterator<Item = S>,
    ) -> Self {
        search.begin(1);
        let (store, forms) = (&mut search.sides[0], search.space.forms());
        let meter: &mut Meter<'_> = &mut search.meter;
        let added = starts.into_iter().try_for_each(|start| {
            meter.poll()?;
            let is_new = store.add_start(&forms.canonical(start), forms, meter)? == Start::New;
            meter.count_visited(is_new.into())
        });
        let unreturned = match added {
            Ok(()) | Err(Cause::StateLimit(_)) => 0..meter.statistics.visited,
            Err(_) => 0..0,
        };
        let then = added.map_or_else(Then::Fail, |()| Then::Expand);
        Self { search, layer_is_empty: unreturned.is_empty(), unreturned, depth: 0, then }
    }

    /// Expands one batch or begins the next layer, and returns what comes after that.
    fn advance(&mut self) -> Result<Then, Cause> {
        let Search { sides: [store, _], space, crew, meter, .. } = &mut self.search;
        let meter: &mut Meter<'_> = meter;
        if let Some(count) = crew.expand::<Forwards>(store, space, meter)? {
            let before = meter.statistics.visited;
            let counted = meter.count_visited(count);
            self.unreturned = before..meter.statistics.visited;
            self.layer_is_empty &= self.unreturned.is_empty();
            return counted.map(|()| Then::Expand);
        }
        if self.layer_is_empty {
            return Ok(Then::End);
        }
        meter.complete_layer();
        if self.depth == meter.limits.max_depth {
            return Ok(Then::End);
        }
        store.next_layer(meter)?;
        (self.depth, self.layer_is_empty) = (self.depth + 1, true);
        Ok(Then::Expand)
    }
}

impl<S, Sp, St: Store, T, P> Walk<S, Sp, St, T, P> {
    /// What the walk has cost so far. It runs up to a batch ahead of what it has returned.
    #[must_use]
    pub fn statistics(&self) -> Statistics {
        self.search.statistics()
    }
}

impl<S: Clone, Sp: Space<S>, St: LookupFor<S, Sp::Forms>, T, P> Iterator for Walk<S, Sp, St, T, P>
where
    T: ThreadsFor<S, Sp, St>,
    P: FnMut(&Statistics),
{
    type Item = Result<(S, usize), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(at) = self.unreturned.next() {
                let state =
                    self.search.sides[0].states(at..at + 1, self.search.space.forms()).next();
                return state.map(|state| Ok((state, self.depth)));
            }
            // If the user's code panics, the walk is left ended.
            match std::mem::replace(&mut self.then, Then::End) {
                Then::Expand => self.then = self.advance().unwrap_or_else(Then::Fail),
                Then::Fail(cause) => return Some(Err(Meter::error(&self.search.meter, cause))),
                Then::End => return None,
            }
        }
    }
}

impl<S, Sp, St: Store, T, P> FusedIterator for Walk<S, Sp, St, T, P> where Self: Iterator {}

impl<S, Sp, St: Store, T, P> fmt::Debug for Walk<S, Sp, St, T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Walk").field("statistics", &self.statistics()).finish_non_exhaustive()
    }
}
