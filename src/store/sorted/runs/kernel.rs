//! Where the pipeline calls the user's code. The rest of it knows only records.

use std::borrow::{Borrow, BorrowMut};
use std::fmt::Debug;
use std::ops::ControlFlow::{self, Break, Continue};

use super::partitions::{Context, Partitions};
use super::records::{Known, Records};
use super::run::Segment;
use crate::error::Stop;
use crate::limits::{Call, Meter};
use crate::space::Moves;
use crate::store::sorted::blocks::Plan;
use crate::store::traits::RoundTrip;

/// A form of record, with the way in which a worker gathers it.
pub trait RecordFormat: Records {
    type Gatherer: From<Partitions<Self>> + BorrowMut<Partitions<Self>> + Debug + Send + Sync;
    /// What tests, during one query, that states and codes stand for each other.
    type Witness: Debug + Send + Sync;

    fn witness(plan: &Plan) -> Self::Witness;

    /// A checksum of the starts' type, where their codes do not tell it.
    fn shape(_: &Self::Witness) -> Option<u64> {
        None
    }

    /// A checksum of the names in that type, also of those that no start shows.
    fn names(_: &Self::Witness) -> Option<u64> {
        None
    }

    fn add(
        partitions: &mut Partitions<Self>,
        batch: &[Self::Item],
        context: &Context<'_, '_, Self>,
    ) -> Result<(), Stop>;

    /// Leaves all that was gathered in sorted buffers and spills.
    fn close(gatherer: &mut Self::Gatherer, context: &Context<'_, '_, Self>) -> Result<(), Stop>;
}

/// What the workers that expand one frontier share.
#[derive(Debug)]
pub struct Gathering<'a, F: RecordFormat> {
    pub(crate) known: Known<'a, F>,
    pub(crate) plan: &'a Plan,
    pub(crate) witness: &'a F::Witness,
    /// The states of the frontier, and of all the layers so far.
    pub(crate) frontier: u64,
    pub(crate) visited: u64,
}

/// A form that can stand for states of type `S`, under the rules `R`.
pub trait Codec<S, R>: RecordFormat {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = None;

    fn encode(form: &S, rules: &R) -> Result<Self::Key, Stop>;

    fn decode(code: &Self::Code, rules: &R) -> Result<S, Stop>;

    fn witness_start(_: &Self::Witness, _form: &S, _: &Self::Code) -> Result<(), Stop> {
        Ok(())
    }

    /// Shows `visit` the neighbours of one state, and the `witness` too, if there is one.
    fn expand(
        moves: &impl Moves<State = S, Rules = R>,
        code: &Self::Code,
        witness: Option<&Self::Witness>,
        meter: &Meter<'_>,
        visit: impl FnMut(&Self::Code),
    ) -> Result<(), Stop>;

    /// Adds the neighbours of each state of `segment` to `gatherer`.
    fn gather(
        moves: &impl Moves<State = S, Rules = R>,
        segment: &Segment<Self>,
        gatherer: &mut Self::Gatherer,
        gathering: &Gathering<'_, Self>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;
}

/// Each takes whole shards, so the result is one thread's.
pub(crate) type Workers<'a, F> = crate::threads::Workers<'a, dyn Kernel<F> + 'a>;

/// The loops of a [`Codec`] over some moves, with their type erased.
pub(crate) trait Kernel<F: RecordFormat> {
    fn gather(
        &self,
        segment: &Segment<F>,
        gatherer: &mut F::Gatherer,
        gathering: &Gathering<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop>;

    fn neighbours(
        &self,
        code: &F::Code,
        witness: Option<&F::Witness>,
        meter: &Meter<'_>,
        visit: &mut dyn FnMut(&F::Code),
    ) -> Result<(), Stop>;

    /// The first state of `segment` that has a move to `child`.
    fn find_parent(
        &self,
        segment: &Segment<F>,
        child: &F::Code,
        plan: &Plan,
        meter: &mut Meter<'_>,
    ) -> Result<Option<F::Key>, Stop>;
}

impl<F: Codec<M::State, M::Rules>, M: Moves> Kernel<F> for M {
    fn gather(
        &self,
        segment: &Segment<F>,
        gatherer: &mut F::Gatherer,
        gathering: &Gathering<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        F::gather(self, segment, gatherer, gathering, meter)
    }

    fn neighbours(
        &self,
        code: &F::Code,
        witness: Option<&F::Witness>,
        meter: &Meter<'_>,
        visit: &mut dyn FnMut(&F::Code),
    ) -> Result<(), Stop> {
        F::expand(self, code, witness, meter, visit)
    }

    fn find_parent(
        &self,
        segment: &Segment<F>,
        child: &F::Code,
        plan: &Plan,
        meter: &mut Meter<'_>,
    ) -> Result<Option<F::Key>, Stop> {
        F::find(segment, plan, |batch| {
            for code in F::codes(batch) {
                meter.poll_before(Call::Expansion)?;
                meter.note_expanded(1);
                let mut is_parent = false;
                F::expand(self, code.borrow(), None, meter, |next| is_parent |= next == child)?;
                if is_parent {
                    return Ok(Some(code.borrow().to_owned()));
                }
            }
            Ok(None)
        })
    }
}

/// Checks the limits now and then within one state's neighbours, and keeps what has ended them.
pub(crate) struct Polling {
    until_poll: u32,
    stop: Option<Box<Stop>>,
}

impl Polling {
    /// The neighbours between two checks of the timeout and the cancel flag.
    const EVERY: u32 = 1 << 12;
    pub(crate) const NEW: Self = Self { until_poll: Self::EVERY, stop: None };

    /// Comes before each neighbour.
    #[inline(always)]
    pub(crate) fn next(&mut self, meter: &Meter<'_>) -> ControlFlow<()> {
        if self.until_poll == 0 {
            if has_stopped(&mut self.stop, meter) {
                return Break(());
            }
            self.until_poll = Self::EVERY;
        }
        self.until_poll -= 1;
        Continue(())
    }

    #[cold]
    pub(crate) fn fail(&mut self, stop: Stop) {
        (self.until_poll, self.stop) = (0, Some(Box::new(stop)));
    }

    #[inline(always)]
    pub(crate) fn outcome(self) -> Result<(), Stop> {
        self.stop.map_or(Ok(()), |stop| Err(*stop))
    }
}

#[cold]
fn has_stopped(stop: &mut Option<Box<Stop>>, meter: &Meter<'_>) -> bool {
    if stop.is_none() {
        *stop = meter.poll().err().map(Box::new);
    }
    stop.is_some()
}
