//! `distances`, on the ranked store.

use super::{AllLayers, Search};
use crate::answer::{Distances, Layers, Origin, Statistics};
use crate::engine::{self, Dispatch, Ends, Query, Undoing};
use crate::error::Error;
use crate::meter::Meter;
use crate::space::{Backwards, Direction, Forwards, Handle, MovesBack};
use crate::state::{Ranked, Reversible};
use crate::store::{ByRank, Tabulator};

/// # Distances by rank
///
/// These fail as the other queries do, and [`Error::layers`] then has the layers that were whole.
impl<S, Sp: Handle, T, P: FnMut(&Statistics)> Search<S, Sp, ByRank, T, AllLayers, P>
where
    S: Ranked<Sp::Target>,
{
    /// The distance of every rank from `starts`. [`Distances`] has an example.
    ///
    /// It takes what [`layer_sizes`](Self::layer_sizes) does, and the table. When the distances
    /// outgrow the table's cells, it is held in both widths for a moment.
    pub fn distances(&mut self, starts: impl IntoIterator<Item = S>) -> Result<Distances<S>, Error>
    where
        T: Dispatch<S, Sp, Tabulator<Forwards>>,
    {
        self.tabulate_ranks(&mut starts.into_iter(), Origin::Starts, Undoing::NotAtAll)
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
        T: Dispatch<S, Sp, Tabulator<Backwards>>,
    {
        self.tabulate_ranks(
            &mut goals.into_iter(),
            Origin::Goals,
            Undoing::ByPredecessors(Sp::PREDECESSORS),
        )
    }

    fn tabulate_ranks<D: Direction<S, Sp>>(
        &mut self,
        ends: Ends<'_, S>,
        origin: Origin,
        undoing: Undoing<S, Sp>,
    ) -> Result<Distances<S>, Error>
    where
        T: Dispatch<S, Sp, Tabulator<D>>,
    {
        (self.sides, self.counter) = ([None, None], None);
        let (size, mut layers) = (S::size(&self.space), Layers::NONE);
        let mut query =
            Query::new(&mut self.space, &self.threads, &mut self.meter, &mut self.examined);
        query.undoing = undoing;
        query.meter.begin(0);
        let cells = Tabulator::<D>::new(size, query.meter).and_then(|mut store| {
            engine::count(&mut store, query, ends, &mut layers).map(|()| store.cells)
        });
        match cells {
            Ok(cells) => Ok(Distances::new(cells, size, layers, origin)),
            Err(stop) => Err(Meter::error(&self.meter, stop).with_layers(layers)),
        }
    }
}
