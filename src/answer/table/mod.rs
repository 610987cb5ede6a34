//! Every state within reach, with its distance.

mod dot;
mod graph;

use std::borrow::Cow;
use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::chain::Chain;
use super::path::Path;
use super::starts::{Origin, Starts};
use crate::counts::Layers;
use crate::error::Error;
use crate::limits::unlimited;
use crate::space::{RulesOf, Sizer};
use crate::store::{Hashed, LookupFor, Position, Store, Tree};

/// The states that [`Search::explore`](crate::Search::explore) found, each with its distance from
/// the nearest start and a path.
///
/// A table owns its states, and borrows at most the rules, and the function of [`Indexed`](crate::Indexed).
/// `R` is `&Rules`, `Arc<Rules>`, or [`NoRules`](crate::NoRules) for a space of closures. Its methods take `&self`,
/// so threads can share one.
///
/// ```
/// use statewave::Search;
/// use statewave::puzzles::ToyGrid;
///
/// let start: ToyGrid = "1000 0000 0000 0000".parse()?;
/// let table = Search::new(&()).explore([start])?;
/// assert_eq!(table.layers().total(), 16);
///
/// let hardest = table.farthest().next().unwrap();
/// assert_eq!(hardest.to_string(), "0000 0000 0000 0001");
/// assert_eq!(table.distance(&hardest), Some(6));
/// assert_eq!(table.path(&hardest)?.unwrap().start(), &start);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Table<S, R = &'static (), St: Store = Hashed> {
    store: St::Paths<S>,
    rules: R,
    origin: Origin,
    starts: Starts<S>,
    layers: Layers,
    /// The number of states before each layer, and then the total.
    bounds: Vec<u64>,
}

impl<S, R, St: Store> Table<S, R, St> {
    /// `bounds` is empty, and has room for one more number than there are layers.
    pub(crate) fn new(
        store: St::Paths<S>,
        rules: R,
        origin: Origin,
        starts: Starts<S>,
        layers: Layers,
        mut bounds: Vec<u64>,
    ) -> Self {
        bounds.push(0);
        layers.sizes().iter().for_each(|size| bounds.push(bounds[bounds.len() - 1] + size));
        Self { store, rules, origin, starts, layers, bounds }
    }

    /// The size of each layer, and whether the table holds every reachable state.
    #[must_use]
    pub fn layers(&self) -> &Layers {
        &self.layers
    }

    /// The indices of all states. A table holds at most `u32::MAX`.
    fn indices(&self) -> Range<usize> {
        0..self.bounds[self.bounds.len() - 1] as usize
    }

    fn indices_at(&self, depth: usize) -> Range<usize> {
        match self.bounds.get(depth..) {
            Some(&[first, end, ..]) => first as usize..end as usize,
            _ => 0..0,
        }
    }
}

impl<S: Clone + Eq, R: RulesOf<S>, St: LookupFor<S, R>> Table<S, R, St> {
    /// The fewest moves from a start to `state`, or in a backward table from `state` to a goal.
    ///
    /// `None` if the table does not hold it, which proves it unreachable only if the table
    /// [is complete](Layers::is_complete). Takes one lookup and a binary search of the layers.
    #[must_use]
    pub fn distance(&self, state: &S) -> Option<usize> {
        let index = self.index_of(state)? as u64;
        Some(self.bounds.partition_point(|&bound| bound <= index) - 1)
    }

    /// A shortest path from a start to `state`, or in a backward table from `state` to a goal.
    ///
    /// `None` if the table does not hold it. Under symmetry the path ends at an equivalent state.
    ///
    /// # Errors
    ///
    /// [`Inconsistent`](crate::ErrorKind::Inconsistent) if the path cannot be replayed with real
    /// moves, and [`OutOfMemory`](crate::ErrorKind::OutOfMemory).
    pub fn path(&self, state: &S) -> Result<Option<Path<S>>, Error> {
        let Some(end) = self.index_of(state).map(Position::at) else { return Ok(None) };
        let Self { store, rules, starts, .. } = self;
        let path = unlimited(|meter| match self.origin {
            Origin::Starts => Chain::read_path(store, end, starts, rules, meter),
            Origin::Goals => {
                let chain = Chain::in_tree(store, end, rules, Sizer::BY_RULES, meter)?;
                chain.into_path_from(
                    state.clone(),
                    |from, form| rules.retrace(from, form, meter),
                    meter,
                )
            }
        });
        path.map(Some)
    }

    /// The states at `depth`, in canonical form. There are none past the last layer.
    pub fn layer(&self, depth: usize) -> impl ExactSizeIterator<Item = S> {
        self.indices_at(depth).map(|index| self.form(index).into_owned())
    }

    /// The states of the last layer.
    ///
    /// Unless the table [is complete](Layers::is_complete), there may be farther ones.
    pub fn farthest(&self) -> impl ExactSizeIterator<Item = S> {
        self.layer(self.layers.sizes().len().saturating_sub(1))
    }

    /// Every state, in canonical form, with its distance. The nearest come first. `for` over
    /// `&table` gives the same.
    ///
    /// It clones each state, which [`states`](Self::states) does not.
    pub fn iter(&self) -> TableIter<'_, S, R, St> {
        self.into_iter()
    }

    /// Every state, in canonical form and in the order of [`iter`](Self::iter). A hashed table lends
    /// its own, and a ranked one unranks each.
    ///
    /// ```
    /// let next = |word: &String| (word.len() < 3).then(|| [word.clone() + "a", word.clone() + "b"]);
    /// let mut search = statewave::Search::from_fn(|word| next(word).into_iter().flatten());
    /// let table = search.explore([String::new()])?;
    /// assert_eq!(table.states().filter(|word| word.ends_with("ab")).count(), 3);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn states(&self) -> impl ExactSizeIterator<Item = Cow<'_, S>> {
        self.indices().map(|index| self.form(index))
    }

    /// The number of states that [`iter`](Self::iter) gives before `state` or its equivalent, or
    /// `None` if the table does not hold it. Takes one lookup.
    ///
    /// ```
    /// let table = statewave::Search::from_fn(|&n: &u8| [(n + 4) % 6]).explore([0])?;
    /// assert_eq!((table.index_of(&4), table.index_of(&5)), (Some(1), None));
    /// assert_eq!((table.state(2), table.state(3)), (Some(2), None));
    /// # Ok::<(), statewave::Error>(())
    /// ```
    #[must_use]
    pub fn index_of(&self, state: &S) -> Option<usize> {
        self.index_of_owned(state.clone())
    }

    /// The state that has this [index](Self::index_of), in canonical form. Takes constant time.
    #[must_use]
    pub fn state(&self, index: usize) -> Option<S> {
        self.indices().contains(&index).then(|| self.form(index).into_owned())
    }

    fn index_of_owned(&self, state: S) -> Option<usize> {
        self.store.position(&self.rules.canonical(state), &self.rules).map(Position::index)
    }

    fn form(&self, index: usize) -> Cow<'_, S> {
        self.store.state(Position::at(index), &self.rules)
    }
}

/// Copies every state. As with a `Vec`, the process aborts if there is no memory for that. To share
/// a table, put it in an `Arc`.
impl<S: Clone, R: Clone, St: LookupFor<S, R>> Clone for Table<S, R, St> {
    fn clone(&self) -> Self {
        Self {
            store: self.store.clone(),
            rules: self.rules.clone(),
            origin: self.origin,
            starts: self.starts.clone(),
            layers: self.layers.clone(),
            bounds: self.bounds.clone(),
        }
    }
}

impl<S, R, St: Store> fmt::Debug for Table<S, R, St> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("origin", &self.origin)
            .field("layers", &self.layers)
            .finish_non_exhaustive()
    }
}

/// The iterator of [`Table::iter`], and of `for` over a table: each state with its distance.
///
/// ```
/// let table = statewave::Search::from_fn(|&n: &usize| [(n + 1) % 5]).explore([0])?;
/// for (state, distance) in &table {
///     assert_eq!(state, distance);
/// }
/// # Ok::<(), statewave::Error>(())
/// ```
#[must_use = "an iterator does nothing until it is consumed"]
pub struct TableIter<'a, S, R = &'static (), St: Store = Hashed> {
    table: &'a Table<S, R, St>,
    indices: Range<usize>,
    /// The depth of the last state that was given, or 0 at first.
    depth: usize,
}

impl<'a, S: Clone + Eq, R: RulesOf<S>, St: LookupFor<S, R>> IntoIterator for &'a Table<S, R, St> {
    type Item = (S, usize);
    type IntoIter = TableIter<'a, S, R, St>;

    fn into_iter(self) -> Self::IntoIter {
        TableIter { table: self, indices: self.indices(), depth: 0 }
    }
}

impl<S: Clone + Eq, R: RulesOf<S>, St: LookupFor<S, R>> Iterator for TableIter<'_, S, R, St> {
    type Item = (S, usize);

    #[inline]
    fn next(&mut self) -> Option<(S, usize)> {
        let index = self.indices.next()?;
        // No layer is empty, so the depth rises by one at most.
        self.depth += usize::from(index as u64 == self.table.bounds[self.depth + 1]);
        Some((self.table.form(index).into_owned(), self.depth))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<S, R, St: Store> ExactSizeIterator for TableIter<'_, S, R, St> where Self: Iterator {}

impl<S, R, St: Store> FusedIterator for TableIter<'_, S, R, St> where Self: Iterator {}

impl<S, R, St: Store> Clone for TableIter<'_, S, R, St> {
    fn clone(&self) -> Self {
        Self { indices: self.indices.clone(), ..*self }
    }
}

impl<S, R, St: Store> fmt::Debug for TableIter<'_, S, R, St> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableIter").field("indices", &self.indices).finish_non_exhaustive()
    }
}
