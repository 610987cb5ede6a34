//! One side of a search, spreading out from its starts a layer at a time.

use super::replay::Starts;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::store::Visited;

/// How a layer ended.
pub(super) enum Step<S> {
    /// A new state passed the test. It is not counted as visited, since the other side of a
    /// bidirectional search has counted it already.
    Met(S),
    /// The layer is empty.
    Exhausted,
    /// The layer is whole.
    Advanced,
}

pub(super) struct Wave<'a, S, V> {
    pub(super) store: &'a mut V,
    pub(super) starts: Starts<S>,
    pub(super) visited: u64,
}

impl<'a, S: Clone + Eq, V> Wave<'a, S, V> {
    pub(super) fn new(store: &'a mut V) -> Self {
        Self { store, starts: Starts::new(), visited: 0 }
    }

    /// Fills layer 0, up to the first state that `stop` accepts.
    #[inline]
    pub(super) fn begin<F: Forms<S>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        forms: F,
        meter: &mut Meter<'_>,
        mut stop: impl FnMut(&S) -> bool,
    ) -> Result<Step<S>, Cause>
    where
        V: Visited<S, F>,
    {
        for start in starts {
            meter.poll()?;
            let form = forms.canonical(start.clone());
            if self.store.add_start(&form, forms, meter)? {
                self.starts.record(start, &form, forms, meter)?;
                if stop(&form) {
                    return Ok(Step::Met(form));
                }
                meter.count_visited(1)?;
                self.visited += 1;
            }
        }
        Ok(if self.visited == 0 { Step::Exhausted } else { Step::Advanced })
    }

    /// Fills the next layer, up to the first state that `stop` accepts.
    #[inline]
    pub(super) fn advance<M: Moves<S>>(
        &mut self,
        moves: &mut M,
        meter: &mut Meter<'_>,
        mut stop: impl FnMut(&S) -> bool,
    ) -> Result<Step<S>, Cause>
    where
        V: Visited<S, M::Forms>,
    {
        let before = self.visited;
        self.store.next_layer();
        while self.store.expand(moves, meter)? {
            let found = self.store.found();
            if let Some(met) = found.iter().position(&mut stop) {
                meter.count_visited(met as u64)?;
                meter.statistics.depth += 1;
                return Ok(Step::Met(found[met].clone()));
            }
            meter.count_visited(found.len() as u64)?;
            self.visited += found.len() as u64;
        }
        Ok(if self.visited == before { Step::Exhausted } else { Step::Advanced })
    }
}
