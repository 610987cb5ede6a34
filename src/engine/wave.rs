//! One side of a search, spreading out from its starts a layer at a time.

use std::slice;

use super::replay::Starts;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Forms;
use crate::store::{Start, Visited};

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
            match self.store.add_start(&form, forms, meter)? {
                Start::Passed => {}
                Start::Deferred => self.starts.record(start, &form, forms, meter)?,
                Start::New => {
                    self.starts.record(start, &form, forms, meter)?;
                    if stop(slice::from_ref(&form)).is_some() {
                        return Ok(Step::Met(form));
                    }
                    meter.count_visited(1)?;
                    self.visited += 1;
                }
            }
        }
        self.fill(0, meter, |store, meter| store.settle_starts(forms, meter), stop)
    }

    /// Fills the next layer by calls of `expand`, up to the first state that `stop` picks.
    #[inline]
    pub(super) fn advance<F>(
        &mut self,
        meter: &mut Meter<'_>,
        expand: impl FnMut(&mut V, &mut Meter<'_>) -> Result<Option<u64>, Cause>,
        stop: impl FnMut(&[S]) -> Option<usize>,
    ) -> Result<Step<S>, Cause>
    where
        V: Visited<S, F>,
    {
        self.store.next_layer(meter)?;
        let step = self.fill(self.visited, meter, expand, stop)?;
        meter.statistics.depth += usize::from(matches!(step, Step::Met(_)));
        Ok(step)
    }

    /// Calls `more` until the layer is whole. The earlier layers hold `before` states.
    #[inline]
    fn fill<F>(
        &mut self,
        before: u64,
        meter: &mut Meter<'_>,
        mut more: impl FnMut(&mut V, &mut Meter<'_>) -> Result<Option<u64>, Cause>,
        mut stop: impl FnMut(&[S]) -> Option<usize>,
    ) -> Result<Step<S>, Cause>
    where
        V: Visited<S, F>,
    {
        while let Some(count) = more(self.store, meter)? {
            if let Some(met) = stop(self.store.found()) {
                meter.count_visited(met as u64)?;
                return Ok(Step::Met(self.store.found()[met].clone()));
            }
            meter.count_visited(count)?;
            self.visited += count;
        }
        Ok(if self.visited == before { Step::Exhausted } else { Step::Advanced })
    }
}
