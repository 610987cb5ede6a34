//! What the pipeline asks of the other processes of a search.
//!
//! Each process keeps the states that it owns. A layer's `states` are those of all
//! processes, so every decision that follows from them is the same in each.

use std::fmt::Debug;

use super::exchange::Inbox;
use super::sorter::Sorter;
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::runs::{RecordFormat, Workers};

/// The defaults are for a process that is [`Alone`].
pub(crate) trait Peers<F: RecordFormat>: Debug + Send + Sync {
    /// The index of this process, and the number of all.
    fn place(&self) -> (usize, usize) {
        (0, 1)
    }

    /// Sends `numbers` to every process, and returns those of each.
    fn all_gather(&self, numbers: [u128; 2]) -> Result<Vec<[u128; 2]>, Stop> {
        Ok(vec![numbers])
    }

    /// Sends a `code` or none to every process, and returns those that they have sent.
    fn all_codes(&self, code: Option<F::Key>) -> Result<Vec<F::Key>, Stop> {
        Ok(Vec::from_iter(code))
    }

    /// Fails unless every process has the same starts.
    fn agree_on_starts(
        &self,
        _starts: &[Inbox<'_, F>],
        _sorter: &Sorter<F>,
        _meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        Ok(())
    }

    /// Takes what this process has gathered, and returns what all have gathered of its own states.
    fn exchange<'a>(
        &self,
        inboxes: Vec<Inbox<'a, F>>,
        _sorter: &mut Sorter<F>,
        _workers: &Workers<'_, F>,
        _meter: &mut Meter<'_>,
    ) -> Result<Vec<Inbox<'a, F>>, Stop> {
        Ok(inboxes)
    }

    fn owns(&self, _code: &F::Code) -> bool {
        true
    }

    /// Waits until every process is about to make the commit of this `stamp`, also past a limit.
    fn agree_on_commit(&self, _stamp: [u64; 2]) -> Result<(), Stop> {
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Alone;

impl<F: RecordFormat> Peers<F> for Alone {}

impl<F: RecordFormat> dyn Peers<F> {
    pub(crate) fn is_alone(&self) -> bool {
        self.place().1 == 1
    }

    /// The sum of each process's `states`. It also counts what the others have `expanded` for them.
    pub(crate) fn sum(
        &self,
        states: u64,
        expanded: u64,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        let all = self.all_gather([states.into(), expanded.into()])?;
        let [states, by_all] = [0, 1].map(|at| all.iter().map(|it| it[at] as u64).sum());
        meter.counts.expanded += by_all - expanded;
        Ok(states)
    }

    /// Of the codes that the processes have found, the first in the order of a layer.
    pub(crate) fn first(&self, code: Option<F::Key>) -> Result<Option<F::Key>, Stop> {
        Ok(self
            .all_codes(code)?
            .into_iter()
            .min_by(|a, b| order::<F>(F::code(a)).cmp(&order::<F>(F::code(b)))))
    }
}

pub(crate) fn order<F: RecordFormat>(code: &F::Code) -> (usize, &F::Code) {
    (F::shard(code), code)
}
