//! The hashed store as a plain numbered set.

use std::hash::Hash;

use super::HashedStore;
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Forms;
use crate::store::hasher::DefaultHashing;
use crate::store::{Start, Visited};

/// Distinct states, numbered from 0 in the order that they came, in metered memory.
pub(crate) struct StateSet<S>(HashedStore<S, DefaultHashing>);

impl<S> Default for StateSet<S> {
    fn default() -> Self {
        Self(HashedStore::new(DefaultHashing))
    }
}

impl<S: Clone + Eq + Hash> StateSet<S> {
    pub(crate) fn len(&self) -> usize {
        self.0.states.len()
    }

    /// Returns whether the state is new.
    pub(crate) fn insert(
        &mut self,
        form: &S,
        forms: impl Forms<S>,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Cause> {
        Ok(self.0.add_start(form, forms, meter)? == Start::New)
    }

    pub(crate) fn position(&self, form: &S) -> Option<usize> {
        self.0.find(form)
    }

    pub(crate) fn into_states(self) -> Vec<S> {
        self.0.states
    }
}
