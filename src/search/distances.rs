//! `distances`, on the ranked store.

use std::ops::Deref;

use super::builder::Search;
use super::markers::{AllLayers, ThreadsFor};
use super::running::Explore;
use crate::answer::{Distances, Origin};
use crate::counts::{Layers, Statistics};
use crate::engine::{Census, Ends, Undoing};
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
        let given = (Origin::Starts, &mut starts.into_iter() as _);
        self.tabulate_ranks(given, |census, sweep, space, threads, meter| {
            census.fill(sweep, &threads.forwards(space), &Undoing::NotAtAll, meter)
        })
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
        let given = (Origin::Goals, &mut goals.into_iter() as _);
        self.tabulate_ranks(given, |census, sweep, space, threads, meter| {
            census.fill(sweep, &threads.both_ways(space).1, &Undoing::both_ways::<Sp>()[1], meter)
        })
    }
}

impl<S, Sp: Deref, T, K, P: FnMut(&Statistics)> Search<S, Sp, ByRank, T, K, P>
where
    S: Ranked<Sp::Target>,
{
    /// Makes a table of the cells that `explore` has filled.
    pub(super) fn tabulate_ranks(
        &mut self,
        (origin, given): (Origin, Ends<'_, S>),
        explore: Explore<S, Sp, T, Sweep>,
    ) -> Result<Distances<S>, Error> {
        let size = S::size(&self.space);
        let (sweep, layers) = self.sweep(given, Some(size), explore)?;
        self.meter.open_new_ledger();
        Ok(Distances::new(sweep.cells.expect("it has kept the depths"), size, layers, origin))
    }

    /// Has `explore` fill a new sweep, which notes the depths of so many `ranks`.
    pub(super) fn sweep(
        &mut self,
        given: Ends<'_, S>,
        ranks: Option<u64>,
        explore: Explore<S, Sp, T, Sweep>,
    ) -> Result<(Sweep, Layers), Error> {
        self.begin_without_store();
        let Self { space, threads, meter, .. } = self;
        let (mut sweep, mut census) = (Sweep::default(), Census::new(given, None));
        let ready = ranks.map_or(Ok(()), |size| sweep.keep_depths(size, meter));
        let swept = ready.and_then(|()| explore(&mut census, &mut sweep, space, threads, meter));
        census.conclude(swept.map(|()| sweep).map_err(|stop| meter.error(stop)))
    }
}
