//! The moves between a table's states. They are not stored, but found by expanding again.

use std::iter;

use super::Table;
use crate::space::{Handle, RulesOf};
use crate::store::LookupFor;

impl<S: Clone + Eq, R: RulesOf<S>, St: LookupFor<S, R>> Table<S, R, St> {
    /// Each pair of [indices](Self::index_of) `(from, to)` with a move from the one state to the other,
    /// once, in ascending order. A move that changes nothing gives `(from, from)`.
    ///
    /// Edges follow [`neighbours`](crate::State::neighbours), also in a backward table. Under symmetry they
    /// join classes. A move to a state that the table does not hold is left out, so under
    /// [`max_depth`](crate::Search::max_depth) a state without edges need not be a dead end.
    ///
    /// It expands every state, those of the last layer too, and holds one state's edges at a time.
    /// A table does not keep closures, so this and the drawings need a [`State`](crate::State) impl.
    ///
    /// ```
    /// use statewave::Search;
    /// use statewave::puzzles::ToyGrid;
    ///
    /// let table = Search::new(&()).max_depth(1).explore([ToyGrid::from_bits(1)])?;
    /// assert_eq!(Vec::from_iter(table.edges()), [(0, 1), (0, 2), (1, 0), (2, 0)]);
    /// # Ok::<(), statewave::Error>(())
    /// ```
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)>
    where
        R: Handle<S>,
    {
        let (mut indices, mut from, mut successors, mut given) = (self.indices(), 0, Vec::new(), 0);
        iter::from_fn(move || {
            while given == successors.len() {
                (from, given) = (indices.next()?, 0);
                self.list_successors(&self.form(from), &mut successors);
            }
            given += 1;
            Some((from, successors[given - 1]))
        })
    }

    /// Lists the states that are one move from `form`, each once and in ascending order.
    pub(super) fn list_successors(&self, form: &S, successors: &mut Vec<usize>)
    where
        R: Handle<S>,
    {
        let drop_repeats = |successors: &mut Vec<usize>| {
            successors.sort_unstable();
            successors.dedup();
        };
        successors.clear();
        self.rules.neighbours_of(form, |next| {
            // So the list grows with the edges, however often a move is repeated.
            if successors.len() == successors.capacity() {
                drop_repeats(successors);
                successors.reserve(successors.len());
            }
            successors.extend(self.index_of_owned(next));
        });
        drop_repeats(successors);
    }
}
