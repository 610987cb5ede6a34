//! Whole-space exploration: one wave, until it runs out of states or depth.

use std::hash::Hash;

use super::audit::{Extent, Reversal};
use super::frame::{Frame, Query};
use super::goal::NoGoal;
use super::wave::{Layer, Wave};
use crate::answer::Starts;
use crate::counts::Layers;
use crate::error::{Error, Stop};
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::store::{Layered, StopAt};
use crate::threads::Executor;

/// What an exploration has found out, also if it fails.
pub(crate) struct Exploration<S> {
    /// Kept only where paths are wanted.
    pub(crate) starts: Option<Starts<S>>,
    /// The sizes of the layers that are whole.
    pub(crate) sizes: List<u64>,
    is_complete: bool,
}

impl<S: Clone + Eq + Hash> Exploration<S> {
    pub(crate) fn for_counts() -> Self {
        Self { starts: None, sizes: List::default(), is_complete: false }
    }

    pub(crate) fn for_paths() -> Self {
        Self { starts: Some(Starts::default()), ..Self::for_counts() }
    }

    pub(crate) fn explore<M: Moves<State = S>>(
        &mut self,
        query: Query<'_, S>,
        store: &mut impl Layered<S, M::Rules>,
        executor: &Executor<M>,
        reversal: Reversal<'_, S>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let no_goal = &mut NoGoal;
        let frame: &mut Frame<'_, _, _> =
            &mut Frame::new(&executor.moves, no_goal as _, query.sizer)
                .for_store(store)
                .relying_on(reversal);
        let wave = &mut Wave::new(store, executor);
        frame.starts = self.starts.take();
        let mut layer = wave.begin(frame, query.starts, &mut StopAt::Nothing, meter)?;
        self.starts = frame.starts.take();
        while let Layer::Whole { states } = layer {
            // In this order, an error's `complete_depth` is always that of its last layer.
            self.sizes.add(states, meter)?;
            meter.complete(wave.depth());
            if wave.depth() == meter.limits.max_depth {
                return wave.audit_answer(frame, Extent::within(usize::MAX), meter);
            }
            wave.audit_layer(frame, None, meter)?;
            layer = wave.advance(&mut StopAt::Nothing, meter)?;
        }
        self.is_complete = true;
        wave.audit_answer(frame, Extent::PROOF, meter)
    }

    /// Gives the layers to the answer of a query, or to its error.
    pub(crate) fn conclude<T>(self, answer: Result<T, Error>) -> Result<(T, Layers), Error> {
        let layers = Layers::new(self.sizes.into_vec(), self.is_complete && answer.is_ok());
        match answer {
            Ok(answer) => Ok((answer, layers)),
            Err(error) => Err(error.with_layers(layers)),
        }
    }
}
