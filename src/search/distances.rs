//! `distances`, on the ranked store.

use std::ops::Deref;

use super::builder::Search;
use super::markers::{AllLayers, ThreadsFor};
use super::running::layers_of;
use crate::answer::{Distances, Origin};
use crate::counts::Statistics;
use crate::engine::{self, Undoing};
use crate::error::{Error, Stop};
use crate::limits::{List, Meter};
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
        self.sweep(Origin::Starts, |sweep, space, threads, sizes, meter| {
            let way = (&threads.forwards(space), Undoing::NotAtAll);
            engine::explore(sweep, way, (&mut starts.into_iter(), None), sizes, meter)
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
        self.sweep(Origin::Goals, |sweep, space, threads, sizes, meter| {
            let ((_, back), [_, undoing]) = (threads.both_ways(space), Undoing::both_ways::<Sp>());
            engine::explore(sweep, (&back, undoing), (&mut goals.into_iter(), None), sizes, meter)
        })
    }

    /// Makes a table of the cells that `explore` has filled.
    fn sweep(
        &mut self,
        origin: Origin,
        explore: impl FnOnce(
            &mut Sweep,
            &mut Sp,
            &T,
            &mut List<u64>,
            &mut Meter<'_>,
        ) -> Result<bool, Stop>,
    ) -> Result<Distances<S>, Error> {
        let Self { space, sides, counter, threads, meter, .. } = self;
        let (size, mut sizes, mut sweep) = (S::size(space), List::default(), Sweep::default());
        (*sides, *counter) = ([None, None], [None]);
        meter.begin();
        let swept = sweep
            .keep_depths(size, meter)
            .and_then(|()| explore(&mut sweep, space, threads, &mut sizes, meter));
        let layers = layers_of(swept.map_err(|stop| meter.error(stop)), sizes)?;
        meter.open_new_ledger();
        Ok(Distances::new(sweep.cells.expect("it has kept the depths"), size, layers, origin))
    }
}
