//! A distance for every rank.

#[cfg(feature = "disk")]
mod file;
#[cfg(feature = "disk")]
mod verify;

use std::fmt;
use std::marker::PhantomData;

use super::path::{Path, is_move};
use super::starts::Origin;
use crate::counts::Layers;
use crate::error::{Error, Stop};
use crate::limits::{List, Meter, unlimited};
use crate::space::Retrace;
use crate::state::{Ranked, Reversible};
use crate::store::Cells;

/// The distance of every rank from some starts, or to some goals. It borrows nothing.
///
/// A rank takes 4 bits while no distance is above 14, a byte up to 254, and then 2, 4 or 8 bytes.
///
/// ```
/// use statewave::Search;
/// use statewave::puzzles::ToyGrid;
///
/// let [top, bottom] = [0x00ff, 0xff00].map(ToyGrid::from_bits);
/// let table = Search::new(&()).ranked().distances([top])?;
/// assert_eq!(table.get(&bottom, &()), Some(16));
/// assert_eq!(table.get(&ToyGrid::from_bits(1), &()), None);
/// assert_eq!(table.path(&bottom, &())?.unwrap().states()[0], top);
/// # Ok::<(), statewave::Error>(())
/// ```
pub struct Distances<S> {
    cells: Cells,
    size: u64,
    layers: Layers,
    origin: Origin,
    states: PhantomData<fn() -> S>,
}

impl<S> Distances<S> {
    pub(crate) fn new(cells: Cells, size: u64, layers: Layers, origin: Origin) -> Self {
        Self { cells, size, layers, origin, states: PhantomData }
    }

    /// The distance of the state that has this rank, in one read.
    ///
    /// `None` if the rank is out of range, or was not reached within
    /// [`max_depth`](crate::Search::max_depth).
    #[inline(always)]
    #[must_use]
    pub fn at(&self, rank: u64) -> Option<usize> {
        self.cells.distance(rank)
    }

    /// The distance of `state`, which need not be in canonical form. `rules` must be those that the
    /// table was built under.
    ///
    /// `None` proves that there is no path only if the table [is complete](Layers::is_complete).
    /// So give [`guided`](crate::Search::guided) the [`lower_bound`](Self::lower_bound), not this.
    #[inline]
    #[must_use]
    pub fn get<Rules: ?Sized>(&self, state: &S, rules: &Rules) -> Option<usize>
    where
        S: Ranked<Rules>,
    {
        self.at(state.clone().canonical(rules).rank(rules))
    }

    /// A number that the distance of `state` is not below, for [`guided`](crate::Search::guided).
    ///
    /// It is the distance if the table holds the state. Otherwise it is `usize::MAX` if the table is
    /// complete, and one more than the greatest distance if `max_depth` cut the table short. Add such
    /// bounds with `saturating_add`.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let [near, far, goal] = [0x0004, 0x8000, 0x0001].map(ToyGrid::from_bits);
    /// let table = Search::new(&()).ranked().max_depth(3).distances_backwards([goal])?;
    /// assert_eq!([near, far].map(|board| table.lower_bound(&board, &())), [2, 4]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn lower_bound<Rules: ?Sized>(&self, state: &S, rules: &Rules) -> usize
    where
        S: Ranked<Rules>,
    {
        let Layers { sizes, is_complete } = &self.layers;
        self.get(state, rules).unwrap_or(if *is_complete { usize::MAX } else { sizes.len() })
    }

    /// How many states lie at each distance, and whether those are all.
    #[must_use]
    pub fn layers(&self) -> &Layers {
        &self.layers
    }

    /// A shortest path from a start to `state`, or in a backward table from `state` to a goal. It is
    /// found by walking downhill from `state`. `None` if the table does not hold that.
    ///
    /// The table keeps no states, so under symmetry the path's other end is only equivalent to a start
    /// or a goal. Where `predecessors` undoes moves only up to symmetry, a path from a start may also
    /// end at an equivalent of `state`.
    ///
    /// # Errors
    ///
    /// [`Inconsistent`](crate::ErrorKind::Inconsistent) if the moves under `rules` do not lead
    /// downhill, and [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn path<Rules: ?Sized>(&self, state: &S, rules: &Rules) -> Result<Option<Path<S>>, Error>
    where
        S: Reversible<Rules> + Ranked<Rules>,
    {
        let Some(distance) = self.get(state, rules) else { return Ok(None) };
        unlimited(|meter| self.descend(state, distance, rules, meter)).map(Some)
    }

    fn descend<Rules: ?Sized>(
        &self,
        state: &S,
        distance: usize,
        rules: &Rules,
        meter: &mut Meter<'_>,
    ) -> Result<Path<S>, Stop>
    where
        S: Reversible<Rules> + Ranked<Rules>,
    {
        let mut states = List::with_capacity(distance + 1, meter)?;
        states.push(state.clone());
        for below in (0..distance).rev() {
            let (from, mut found) = (&states[states.len() - 1], None);
            let take = |next: S| {
                if found.is_none() && self.get(&next, rules) == Some(below) {
                    found = Some(next);
                }
            };
            match self.origin {
                Origin::Starts => from.predecessors(rules, take),
                Origin::Goals => from.neighbours(rules, take),
            }
            states.push(found.ok_or(Stop::NO_WAY_DOWN)?);
        }
        if let Origin::Starts = self.origin {
            // Each step has to be a real move, which a predecessor need be only up to symmetry.
            states.reverse();
            for at in 1..states.len() {
                if !is_move(&states[at - 1], &states[at], rules) {
                    let form = states[at].clone().canonical(rules);
                    states[at] = Retrace::retrace(&rules, &states[at - 1], &form, meter)?;
                }
            }
        }
        Ok(Path::new(states.into_vec()))
    }
}

impl<S> Clone for Distances<S> {
    fn clone(&self) -> Self {
        Self::new(self.cells.clone(), self.size, self.layers.clone(), self.origin)
    }
}

impl<S> fmt::Debug for Distances<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Distances");
        fields.field("size", &self.size).field("bits", &self.cells.bits());
        fields.field("states", &self.layers.total()).finish_non_exhaustive()
    }
}
