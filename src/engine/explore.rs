//! Whole-space exploration: one wave, until it runs out of states or depth.

use std::hash::Hash;

use super::audit::Extent;
use super::examiner::{Scope, Undoing};
use super::wave::{Ends, History, Layer, Wave};
use crate::answer::Starts;
use crate::counts::Layers;
use crate::error::{Error, Stop};
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::store::{Aim, Layered};
use crate::threads::Executor;

/// One exploration, and what it has found out, also if it fails.
pub(crate) struct Census<'a, S> {
    given: Ends<'a, S>,
    /// Kept only where paths are wanted.
    pub(crate) starts: Option<Starts<S>>,
    /// Those of the layers that are whole.
    pub(crate) sizes: List<u64>,
    pub(crate) is_complete: bool,
}

impl<'a, S: Clone + Eq + Hash> Census<'a, S> {
    pub(crate) fn new(given: Ends<'a, S>, starts: Option<Starts<S>>) -> Self {
        Self { given, starts, sizes: List::default(), is_complete: false }
    }

    pub(crate) fn fill<M: Moves<State = S>>(
        &mut self,
        store: &mut impl Layered<S, M::Rules>,
        executor: &Executor<M>,
        undoing: &Undoing<S, M::Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let wave = &mut Wave { history: &mut History::new(), store, executor, undoing };
        let mut layer = wave.begin(self.given, self.starts.as_mut(), &mut Aim::Nothing, meter)?;
        while let Layer::Whole(size) = layer {
            // In this order, an error's `complete_depth` is always that of its last layer.
            self.sizes.add(size, meter)?;
            meter.complete(wave.depth());
            if wave.depth() == meter.limits.max_depth {
                return wave.audit_answer(Extent::Within(usize::MAX), Scope::all(), meter);
            }
            wave.audit_layer(Scope::all(), meter)?;
            layer = wave.advance(&mut Aim::Nothing, meter)?;
        }
        self.is_complete = true;
        wave.audit_answer(Extent::Proof, Scope::all(), meter)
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
