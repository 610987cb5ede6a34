//! One side of a search, spreading out from its starts a layer at a time.

use std::slice;

use super::replay::Starts;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Forms;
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

    /// Fills layer 0, up to the first state that `stop` picks.
    #[inline]
    pub(super) fn begin<F: Forms<S>>(
        &mut self,
        starts: impl IntoIterator<Item = S>,
        forms: F,
        meter: &mut Meter<'_>,
        mut stop: impl FnMut(&[S]) -> Option<usize>,
    ) -> Result<Step<S>, Cause>
    where
        V: Visited<S, F>,
    {
        for start in starts {
            meter.poll()?;
            let form = forms.canonical(start.clone());
            if self.store.add_start(&form, forms, meter)? {
                self.starts.record(start, &form, forms, meter)?;
                if stop(slice::from_ref(&form)).is_some() {
                    return Ok(Step::Met(form));
                }
                meter.count_visited(1)?;
                self.visited += 1;
            }
        }
        Ok(if self.visited == 0 { Step::Exhausted } else { Step::Advanced })
    }

    /// Fills the next layer by calls of `expand`, up to the first state that `stop` picks.
    #[inline]
    pub(super) fn advance<F>(
        &mut self,
        meter: &mut Meter<'_>,
        mut expand: impl FnMut(&mut V, &mut Meter<'_>) -> Result<Option<u64>, Cause>,
        mut stop: impl FnMut(&[S]) -> Option<usize>,
    ) -> Result<Step<S>, Cause>
    where
        V: Visited<S, F>,
    {
        let before = self.visited;
        self.store.next_layer(meter)?;
        while let Some(count) = expand(self.store, meter)? {
            if let Some(met) = stop(self.store.found()) {
                meter.count_visited(met as u64)?;
                meter.statistics.depth += 1;
                return Ok(Step::Met(self.store.found()[met].clone()));
            }
            meter.count_visited(count)?;
            self.visited += count;
        }
        Ok(if self.visited == before { Step::Exhausted } else { Step::Advanced })
    }
}
