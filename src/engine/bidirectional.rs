//! Bidirectional search: a wave from each end, until they touch.

use std::hash::Hash;

use super::audit::{Extent, Reversal, reach};
use super::frame::{Ends, Frame, Query};
use super::goal::NoGoal;
use super::wave::{Layer, Wave};
use crate::answer::{Outcome, Path};
use crate::error::Stop;
use crate::limits::Meter;
use crate::space::{Moves, Retrace, RulesOf, first_move};
use crate::store::{OtherSide, StopAt, Trace};
use crate::threads::Executor;

pub(crate) fn bidirectional<S, R, V>(
    query: Query<'_, S>,
    goals: Ends<'_, S>,
    [from_starts, from_goals]: &mut [V; 2],
    forwards: &Executor<impl Moves<State = S, Rules = R>>,
    backwards: &Executor<impl Moves<State = S, Rules = R>>,
    meter: &mut Meter<'_>,
) -> Result<Outcome<S>, Stop>
where
    S: Clone + Eq + Hash,
    R: RulesOf<S>,
    V: Trace<S, R>,
{
    let [no_goal, no_start] = &mut [NoGoal, NoGoal];
    let forward = &mut Side {
        frame: Frame::new(&forwards.moves, no_goal as _, query.sizer)
            .for_store(from_starts)
            .relying_on(Reversal::Forwards(&backwards.moves)),
        wave: Wave::new(from_starts, forwards),
    };
    let backward = &mut Side {
        frame: Frame::new(&backwards.moves, no_start as _, query.sizer)
            .for_store(from_goals)
            .relying_on(Reversal::Backwards(&forwards.moves))
            .without_paths(),
        wave: Wave::new(from_goals, backwards),
    };

    let mut layer =
        forward.wave.begin(&mut forward.frame, query.starts, &mut StopAt::Nothing, meter)?;
    if let Layer::Whole { .. } = layer {
        let other = OtherSide { store: &*forward.wave.store, is_last_layer: false };
        layer =
            backward.wave.begin(&mut backward.frame, goals, &mut StopAt::Meeting(other), meter)?;
    }
    let outcome = loop {
        let depth = match layer {
            Layer::Met(meeting) => break Outcome::Found(join(forward, backward, &meeting, meter)?),
            Layer::Empty => break Outcome::Unreachable,
            Layer::Whole { .. } => forward.wave.depth() + backward.wave.depth(),
        };
        meter.complete(depth);
        if depth == meter.limits.max_depth {
            break Outcome::BeyondDepth;
        }
        // A whole layer at a time: taking turns state by state can meet on a longer path first.
        // The side that has visited fewer goes: by frontier, an endless ray would never give way.
        let is_last_layer = depth + 1 == meter.limits.max_depth;
        layer = if forward.wave.progress.visited <= backward.wave.progress.visited {
            forward.advance(OtherSide { store: backward.wave.store, is_last_layer }, meter)?
        } else {
            backward.advance(OtherSide { store: forward.wave.store, is_last_layer }, meter)?
        };
    };
    audit(forward, backward, &outcome, meter).map(|()| outcome)
}

struct Side<'a, V, M: Moves> {
    wave: Wave<'a, V, M>,
    frame: Frame<'a, M::State, M::Rules>,
}

impl<S: Clone + Eq + Hash, V: Trace<S, M::Rules>, M: Moves<State = S>> Side<'_, V, M> {
    /// Fills the next layer, up to the first state that the `other` side holds.
    #[inline]
    fn advance(
        &mut self,
        other: OtherSide<'_, V>,
        meter: &mut Meter<'_>,
    ) -> Result<Layer<S>, Stop> {
        // A closure that remembers what it has returned would give the audit the moves that the search needs.
        // So closures are audited only once the search is over.
        if !M::IS_CLOSURE {
            self.wave.audit_layer(&mut self.frame, None, meter)?;
        }
        self.wave.advance(&mut StopAt::Meeting(other), meter)
    }

    fn do_moves_repeat(&self) -> bool {
        self.frame.do_moves_repeat(self.wave.progress.layers > 1)
    }

    /// Examines a sample of the last whole layer, in place of the samples of all the layers.
    fn audit_last_layer(&mut self, meter: &Meter<'_>) -> Result<(), Stop> {
        // The layer at `max_depth` is never expanded.
        if !(1..=meter.limits.max_depth).contains(&self.wave.progress.layers) {
            return Ok(());
        }
        self.frame.audit.defer_samples(self.wave.work());
        self.wave.audit_layer(&mut self.frame, None, meter)
    }
}

/// The path through the state at which the sides have met.
fn join<S: Clone + Eq + Hash, M: Moves<State = S, Rules: Retrace<S>>, V: Trace<S, M::Rules>>(
    forward: &mut Side<'_, V, M>,
    backward: &mut Side<'_, V, impl Moves<State = S, Rules = M::Rules>>,
    meeting: &S,
    meter: &mut Meter<'_>,
) -> Result<Path<S>, Stop> {
    meter.counts.depth = forward.wave.progress.layers + backward.wave.progress.layers - 1;
    let to_start = forward.wave.chain_from(meeting, &forward.frame, meter)?;
    let to_goal = backward.wave.chain_from(meeting, &backward.frame, meter)?;
    let moves = &forward.wave.executor.moves;
    let first_half = forward.frame.path_to(
        to_start,
        |from, form| moves.rules().retrace(from, form, meter),
        meter,
    )?;
    // The second half came from `predecessors`, so each of its steps has to be found among the real neighbours.
    let step = |from: &S, form: &S| first_move(moves, from, form, meter);
    let second_half = to_goal.into_path_from(first_half.end().clone(), step, meter)?;
    first_half.followed_by(second_half, meter)
}

fn audit<S: Clone + Eq + Hash, M: Moves<State = S>, V: Trace<S, M::Rules>>(
    forward: &mut Side<'_, V, M>,
    backward: &mut Side<'_, V, impl Moves<State = S, Rules = M::Rules>>,
    outcome: &Outcome<S>,
    meter: &Meter<'_>,
) -> Result<(), Stop> {
    // Without a start or a goal, or with a start that is a goal, the answer rests on no move.
    if backward.wave.progress.layers == 0 {
        return Ok(());
    } else if M::IS_CLOSURE {
        if !(forward.do_moves_repeat() && backward.do_moves_repeat()) {
            return Ok(());
        }
        forward.audit_last_layer(meter)?;
        backward.audit_last_layer(meter)?;
    }
    // A missing predecessor shows only from the state before it, which may lie beyond what either side has seen.
    let mut extent = Extent::of(outcome);
    extent.horizon =
        extent.horizon.min(reach(forward.wave.progress.layers + backward.wave.progress.layers));
    forward.wave.audit_answer(&mut forward.frame, extent, meter)?;
    match extent.is_proof {
        true => backward.wave.audit_answer(&mut backward.frame, extent, meter),
        false => Ok(()),
    }
}
