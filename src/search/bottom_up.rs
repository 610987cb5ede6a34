//! `bottom_up`, and its queries.

use std::ops::Deref;

use super::builder::Search;
use super::markers::{BottomUp, ThreadsFor};
use crate::answer::{Distances, Origin};
use crate::counts::{Layers, Statistics};
use crate::engine::{Exploration, Query, Reversal};
use crate::error::{Error, Stop};
use crate::limits::Meter;
use crate::state::{Ranked, Reversible};
use crate::store::{ByRank, Sweep, TwoWay};

/// # From the bottom up
impl<S, Sp: Deref, T, K, P> Search<S, Sp, ByRank, T, K, P> {
    /// Once a layer has more states than there are unknown ranks, makes the next by asking each unknown
    /// rank whether it has a known predecessor. That predecessor's move is then confirmed. The answers are
    /// the same, and come sooner where nearly every rank is reached and a few layers hold most of them.
    ///
    /// [`unrank`](Ranked::unrank) must take every rank below [`size`](Ranked::size), and
    /// [`predecessors`](Reversible::predecessors) must be right for whatever it returns. Only
    /// `layer_sizes`, `distances` and `distances_backwards` can be asked then.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::Solitaire;
    ///
    /// let start: Solitaire = "1 1 1 2 2 1 2 2".parse()?;
    /// assert_eq!(Search::new(&()).ranked().bottom_up().layer_sizes([start])?.total(), 635_376);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bottom_up(self) -> Search<S, Sp, ByRank, T, BottomUp, P>
    where
        S: Reversible<Sp::Target>,
    {
        Search::assemble(self.space, self.store, self.threads, self.sizer, self.meter)
    }
}

impl<S, Sp: Deref + Clone, T, P: FnMut(&Statistics)> Search<S, Sp, ByRank, T, BottomUp, P>
where
    S: Ranked<Sp::Target> + Reversible<Sp::Target>,
    T: ThreadsFor<S, Sp, ByRank>,
{
    /// As without `bottom_up`.
    pub fn layer_sizes(&mut self, starts: impl IntoIterator<Item = S>) -> Result<Layers, Error> {
        self.sweep(&mut starts.into_iter(), None, Self::forwards).map(|(_, layers)| layers)
    }

    /// As without `bottom_up`.
    pub fn distances(
        &mut self,
        starts: impl IntoIterator<Item = S>,
    ) -> Result<Distances<S>, Error> {
        self.tabulate_ranks(Origin::Starts, &mut starts.into_iter(), Self::forwards)
    }

    /// As without `bottom_up`.
    pub fn distances_backwards(
        &mut self,
        goals: impl IntoIterator<Item = S>,
    ) -> Result<Distances<S>, Error> {
        let goals = &mut goals.into_iter();
        self.tabulate_ranks(
            Origin::Goals,
            goals,
            |exploration, query, sweep, space, threads, meter| {
                let (forwards, backwards) = threads.both_ways(space);
                let reversal = Reversal::Backwards(&forwards.moves);
                exploration.explore(query, &mut TwoWay(sweep), &backwards, reversal, meter)
            },
        )
    }

    fn forwards(
        exploration: &mut Exploration<S>,
        query: Query<'_, S>,
        sweep: &mut Sweep,
        space: &mut Sp,
        threads: &T,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (forwards, backwards) = threads.both_ways(space);
        let reversal = Reversal::Alternately(&backwards.moves);
        exploration.explore(query, &mut TwoWay(sweep), &forwards, reversal, meter)
    }
}
