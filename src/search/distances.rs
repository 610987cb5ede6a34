//! `distances`, on the ranked store.

use std::ops::Deref;

use super::builder::Search;
use super::markers::{AllLayers, ThreadsFor};
use super::running::Explore;
use crate::answer::{Distances, Origin};
use crate::counts::{Layers, Statistics};
use crate::engine::{Ends, Exploration, Reversal};
use crate::error::Error;
use crate::state::{Ranked, Reversible};
use crate::store::{ByRank, Sweep};

/// # Distances by rank
///
/// These fail as the other queries do, and [`Error::layers`] then has the layers that were whole.
impl<S, Sp: Deref + Clone, T, P: FnMut(&Statistics)> Search<S, Sp, ByRank, T, AllLayers, P>
where
    S: Ranked<Sp::Target>,
{
    /// The distance of every rank from `starts`. [`Distances`] has an example.
    ///
    /// It takes what [`layer_sizes`](Self::layer_sizes) does, and the table. When the distances
    /// outgrow the table's cells, it is held in both widths for a moment.
    pub fn distances(&mut self, starts: impl IntoIterator<Item = S>) -> Result<Distances<S>, Error>
    where
        T: ThreadsFor<S, Sp, ByRank>,
    {
        let starts = &mut starts.into_iter();
        self.tabulate_ranks(
            Origin::Starts,
            starts,
            |exploration, query, sweep, space, threads, meter| {
                exploration.explore(
                    query,
                    sweep,
                    &threads.forwards(space),
                    Reversal::NotNeeded,
                    meter,
                )
            },
        )
    }

    /// The distance from every rank to `goals`, over [`predecessors`](Reversible::predecessors).
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let [from, goal] = [0x8000, 0x0001].map(ToyGrid::from_bits);
    /// let table = Search::new(&()).ranked().distances_backwards([goal])?;
    /// assert_eq!(table.path(&from, &())?.unwrap().end(), &goal);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn distances_backwards(
        &mut self,
        goals: impl IntoIterator<Item = S>,
    ) -> Result<Distances<S>, Error>
    where
        S: Reversible<Sp::Target>,
        T: ThreadsFor<S, Sp, ByRank>,
    {
        let goals = &mut goals.into_iter();
        self.tabulate_ranks(
            Origin::Goals,
            goals,
            |exploration, query, sweep, space, threads, meter| {
                let (forwards, backwards) = threads.both_ways(space);
                exploration.explore(
                    query,
                    sweep,
                    &backwards,
                    Reversal::Backwards(&forwards.moves),
                    meter,
                )
            },
        )
    }
}

impl<S, Sp: Deref, T, K, P: FnMut(&Statistics)> Search<S, Sp, ByRank, T, K, P>
where
    S: Ranked<Sp::Target>,
{
    /// Makes a table of the cells that `explore` has filled.
    pub(super) fn tabulate_ranks(
        &mut self,
        origin: Origin,
        ends: Ends<'_, S>,
        explore: Explore<S, Sp, T, Sweep>,
    ) -> Result<Distances<S>, Error> {
        let size = S::size(&self.space);
        let (sweep, layers) = self.sweep(ends, Some(size), explore)?;
        self.meter.open_new_ledger();
        Ok(Distances::new(sweep.cells.expect("it has kept the depths"), size, layers, origin))
    }

    /// Has `explore` fill a new sweep, which notes a depth for each rank if it is given their number.
    pub(super) fn sweep(
        &mut self,
        ends: Ends<'_, S>,
        ranks: Option<u64>,
        explore: Explore<S, Sp, T, Sweep>,
    ) -> Result<(Sweep, Layers), Error> {
        self.begin_without_store();
        let query = self.query(ends);
        let Self { space, threads, meter, .. } = self;
        let (mut sweep, mut exploration) = (Sweep::default(), Exploration::for_counts());
        let swept = ranks
            .map_or(Ok(()), |size| sweep.keep_depths(size, meter))
            .and_then(|()| explore(&mut exploration, query, &mut sweep, space, threads, meter));
        exploration.conclude(swept.map(|()| sweep).map_err(|stop| meter.error(stop)))
    }
}
