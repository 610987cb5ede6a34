//! What the pipeline asks of the other processes of a search.
//!
//! Each process keeps the words of the pages that it owns. A layer's `states` are those of all
//! processes, so every decision that follows from them is the same in each.

use std::fmt::Debug;

use super::exchange::Inbox;
use super::sorter::Sorter;
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::Word;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::words::{Group, Workers};

/// The defaults are for a process that is [`Alone`].
pub(crate) trait Peers<W>: Debug + Send + Sync {
    /// The index of this process, and the number of all.
    fn place(&self) -> (usize, usize) {
        (0, 1)
    }

    /// Sends `numbers` to every process, and returns those of each.
    fn all_gather(&self, numbers: [u128; 2]) -> Result<Vec<[u128; 2]>, Stop> {
        Ok(vec![numbers])
    }

    /// Fails unless every process has the same starts.
    fn agree_on_starts(
        &self,
        _starts: &[Inbox<'_, W>],
        _plan: &Plan,
        _meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        Ok(())
    }

    /// Takes what this process has gathered, and returns what all have gathered of its own pages.
    fn exchange<'a>(
        &self,
        inboxes: Vec<Inbox<'a, W>>,
        _sorter: &mut Sorter<W>,
        _workers: &Workers<'_, W>,
        _meter: &mut Meter<'_>,
    ) -> Result<Vec<Inbox<'a, W>>, Stop> {
        Ok(inboxes)
    }

    fn owns(&self, _word: W) -> bool {
        true
    }

    /// Waits until every process is about to make the commit of this `stamp`, also past a limit.
    fn agree_on_commit(&self, _stamp: [u64; 2]) -> Result<(), Stop> {
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Alone;

impl<W> Peers<W> for Alone {}

impl<W: Word> dyn Peers<W> {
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

    /// Of the words that the processes have found, the first in the order of a layer.
    pub(crate) fn first(&self, word: Option<W>) -> Result<Option<W>, Stop> {
        let all = self.all_gather(word.map_or([0, 0], |it| [1, it.into()]))?;
        let words = all.into_iter().filter(|it| it[0] == 1).map(|it| W::narrow(it[1]));
        Ok(words.min_by_key(|&word| order(word)))
    }
}

pub(crate) fn order<W: Word>(word: W) -> (usize, W) {
    (Group::of(word).shard(), word)
}
