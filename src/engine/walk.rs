//! Breadth-first order on demand: a wave that can pause after any batch.

use std::mem;
use std::ops::Range;

use super::{Crew, Run};
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Forwards, Moves};
use crate::store::{Indexed, Start};

/// How far a walk has come. It borrows nothing, so it can be kept beside its store.
pub(crate) struct Walker {
    /// The positions of the states that are yet to be returned.
    unreturned: Range<u64>,
    /// The depth of the layer that is being filled, and whether it holds anything yet.
    depth: usize,
    layer_is_empty: bool,
    /// What follows those states.
    then: Then,
}

enum Then {
    Expand,
    Fail(Cause),
    End,
}

impl Walker {
    pub(crate) fn begin<S, F: Forms<S>>(
        store: &mut impl Indexed<S, F>,
        starts: impl IntoIterator<Item = S>,
        forms: F,
        meter: &mut Meter<'_>,
    ) -> Self {
        let added = starts.into_iter().try_for_each(|start| {
            meter.poll()?;
            let is_new = store.add_start(&forms.canonical(start), forms, meter)? == Start::New;
            meter.count_visited(is_new.into())
        });
        let unreturned = match added {
            Ok(()) | Err(Cause::StateLimit(_)) => 0..meter.statistics.visited,
            Err(_) => 0..0,
        };
        let then = added.map_or_else(Then::Fail, |()| Then::Expand);
        Self { layer_is_empty: unreturned.is_empty(), unreturned, depth: 0, then }
    }

    /// The next state and its depth. After an error there are no more.
    #[inline]
    pub(crate) fn next<S, Sp: Moves<S>, V: Indexed<S, Sp::Forms>>(
        &mut self,
        store: &mut V,
        mut run: Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
    ) -> Result<Option<(S, usize)>, Cause> {
        loop {
            if let Some(at) = self.unreturned.next() {
                let state = store.states(at..at + 1, run.space.forms()).next();
                return Ok(state.map(|state| (state, self.depth)));
            }
            // If the user's code panics, the walk is left ended.
            match mem::replace(&mut self.then, Then::End) {
                Then::Expand => {
                    self.then = self.advance(store, &mut run).unwrap_or_else(Then::Fail)
                }
                Then::Fail(cause) => return Err(cause),
                Then::End => return Ok(None),
            }
        }
    }

    /// Expands one batch or begins the next layer, and returns what comes after that.
    fn advance<S, Sp: Moves<S>, V: Indexed<S, Sp::Forms>>(
        &mut self,
        store: &mut V,
        Run { space, crew, meter }: &mut Run<'_, '_, Sp, impl Crew<S, Sp, V>>,
    ) -> Result<Then, Cause> {
        if let Some(count) = crew.expand::<Forwards>(store, space, meter)? {
            let before = meter.statistics.visited;
            let counted = meter.count_visited(count);
            self.unreturned = before..meter.statistics.visited;
            self.layer_is_empty &= self.unreturned.is_empty();
            return counted.map(|()| Then::Expand);
        }
        if self.layer_is_empty {
            return Ok(Then::End);
        }
        meter.complete_layer();
        if self.depth == meter.limits.max_depth {
            return Ok(Then::End);
        }
        store.next_layer(meter)?;
        (self.depth, self.layer_is_empty) = (self.depth + 1, true);
        Ok(Then::Expand)
    }
}
