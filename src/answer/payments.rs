//! Replays a path of least cost over the moves that were paid for.

use std::hash::Hash;

use super::paid::PaidMove;
use super::path::Path;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::{Cost, CostOf, Moves, Priced, cheapest_move};

/// Notes the moves of a path as it is replayed, step by step.
#[derive(Default)]
pub(crate) struct Payments {
    paid_moves: List<PaidMove>,
    steps: usize,
}

impl Payments {
    /// For a step that only one move makes.
    #[inline(always)]
    pub(crate) fn skip(&mut self) {
        self.steps += 1;
    }

    /// Takes the cheapest move from `from` to a state behind `form`. Returns that state, and the cost.
    #[inline]
    pub(crate) fn pay<S: Hash, M: Moves<State = S>>(
        &mut self,
        moves: &M,
        from: &S,
        form: &S,
        meter: &Meter<'_>,
    ) -> Result<(S, CostOf<M>), Stop> {
        let real = cheapest_move(moves, from, form, meter).map_err(|stop| match stop {
            stop if M::IS_CLOSURE && stop == Stop::NO_SUCH_MOVE => Stop::MOVES_DIFFER,
            stop => stop,
        })?;
        if real.has_rival {
            self.paid_moves
                .add(PaidMove::new(self.steps, real.index, from, moves, meter)?, meter)?;
        }
        self.steps += 1;
        Ok((real.to, real.cost))
    }

    #[inline]
    pub(crate) fn attach_to<S>(self, path: Path<S>) -> Path<S> {
        path.paid_for(Some(self.paid_moves.into_vec()))
    }
}

/// Gives the real neighbour of a state that lies behind a form.
type Step<'a, S> = dyn FnMut(&S, &S) -> Result<S, Stop> + 'a;

/// The path that `replay` makes over the cheapest moves that the `rules` have, for an answer whose query is over.
pub(super) fn replay_cheapest<S: Clone + Hash, C: Cost>(
    rules: &impl Priced<S, C>,
    meter: &Meter<'_>,
    replay: impl FnOnce(&mut Step<'_, S>) -> Result<Path<S>, Stop>,
) -> Result<Path<S>, Stop> {
    let Some(moves) = rules.priced_moves() else {
        return replay(&mut |_, form| Ok(form.clone())).map(|path| path.paid_for(None));
    };
    let mut payments = Payments::default();
    let path = replay(&mut |from, form| Ok(payments.pay(&moves, from, form, meter)?.0))?;
    Ok(payments.attach_to(path))
}
