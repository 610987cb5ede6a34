//! The starts of a query as they were given, of which a store has only the canonical forms.

use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Symmetry;
use crate::store::Position;

/// Whether a table was built from starts over `neighbours`, or from goals over `predecessors`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Origin {
    Starts,
    Goals,
}

/// A start that differs from its canonical form.
#[derive(Clone, Debug)]
struct Alias<S> {
    start: S,
    /// Where the store has its form.
    position: Position,
}

/// Only the aliases are kept, in the order of their positions. Any other start is its own form.
#[derive(Clone, Debug)]
pub(crate) struct Starts<S> {
    aliases: List<Alias<S>>,
    /// What the last alias owns.
    last_heap: usize,
    are_positions_valid: bool,
}

impl<S> Default for Starts<S> {
    #[inline]
    fn default() -> Self {
        Self { aliases: List::default(), last_heap: 0, are_positions_valid: true }
    }
}

impl<S: Clone + Eq> Starts<S> {
    /// Notes a `start` that owns `heap` bytes, and whose form is about to get `position`.
    pub(crate) fn add_alias(
        &mut self,
        position: Position,
        heap: usize,
        start: S,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        self.last_heap = heap;
        self.aliases.add_owner(heap, Alias { start, position }, meter)
    }

    pub(crate) fn remove_last_alias(&mut self) {
        self.aliases.remove_owner(self.last_heap);
    }

    /// For a store that will be given only some of the starts.
    pub(crate) fn forget_positions(&mut self) {
        self.are_positions_valid = false;
    }

    /// The start as it was given whose canonical form is `form`. Its `position` spares a search, if the store
    /// knows that.
    pub(crate) fn real<'a>(
        &'a self,
        position: Option<Position>,
        form: &'a S,
        rules: &impl Symmetry<S>,
    ) -> &'a S {
        let index = match position.filter(|_| self.are_positions_valid) {
            Some(position) => self.aliases.binary_search_by_key(&position, |it| it.position).ok(),
            None => self.aliases.iter().position(|it| rules.canonical(it.start.clone()) == *form),
        };
        index.map_or(form, |index| &self.aliases[index].start)
    }
}
