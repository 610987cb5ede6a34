//! Which move a cheapest path has paid for, where several make one step at different costs.
//!
//! Costs and names come from two methods, and only their order links them. So a path notes the move's place in
//! that order, with a hash of the order itself.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow::{Break, Continue};

use crate::error::Stop;
use crate::limits::Meter;
use crate::space::Moves;
use crate::state::Labelled;

#[derive(Clone, Debug)]
pub(super) struct PaidMove {
    /// The number of steps before this one in the path.
    pub(super) step: usize,
    /// The number of moves that the state emits before this one.
    index: usize,
    /// A hash of the states that all its moves lead to, in their order.
    order: u64,
}

impl PaidMove {
    #[cold]
    pub(super) fn new<S: Hash>(
        step: usize,
        index: usize,
        from: &S,
        moves: &impl Moves<State = S>,
        meter: &Meter<'_>,
    ) -> Result<Self, Stop> {
        let mut order = DefaultHasher::new();
        moves.each(from, |next| {
            next.hash(&mut order);
            meter.poll().map_or(Break(()), Continue)
        })?;
        meter.poll().map(|()| Self { step, index, order: order.finish() })
    }

    pub(super) fn name<S: Labelled<Rules>, Rules: ?Sized>(
        &self,
        from: &S,
        rules: &Rules,
    ) -> Result<S::Move, Stop> {
        let mut order = DefaultHasher::new();
        let mut found = None;
        let mut index = 0;
        from.moves(rules, |name, next| {
            next.hash(&mut order);
            if index == self.index {
                found = Some(name);
            }
            index += 1;
        });
        found.filter(|_| order.finish() == self.order).ok_or(Stop::NAMES_OUT_OF_ORDER)
    }
}
