//! What the pipeline does together with the other processes of a cluster.
//!
//! Each process keeps the words of the pages that it [owns](Group::owner). A layer's `states` are
//! those of all processes, so every decision that follows from them is the same in each.

use std::sync::Arc;

use super::exchange::{self, Inbox};
use super::{Group, Known, Pipeline, Sorter, Workers};
use crate::cluster::{Digest, Link};
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

/// Without a link, each method leaves its input as it is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Peers(pub(crate) Option<Arc<Link>>);

impl Peers {
    pub(super) fn count(&self) -> u64 {
        self.0.as_ref().map_or(1, |link| link.count() as u64)
    }

    /// The memory that the connections have claimed.
    #[cfg(feature = "disk")]
    pub(crate) fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |link| link.bytes())
    }

    /// What tells this process's folder from the others', at the end of its label.
    #[cfg(feature = "disk")]
    pub(crate) fn part(&self) -> Option<String> {
        self.0.as_ref().map(|link| format!(" (process {} of {})", link.index(), link.count()))
    }

    #[cfg(feature = "disk")]
    pub(super) fn owns<W: Word>(&self, word: W) -> bool {
        self.0.as_ref().is_none_or(|link| Group::of(word).owner(link.count()) == link.index())
    }

    /// Fails unless every process has the same starts.
    pub(super) fn agree_on_starts<W: Word>(
        &self,
        starts: &[Inbox<'_, W>],
        sorter: &Sorter<W>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let Some(link) = &self.0 else { return Ok(()) };
        let (mut digest, mut count) = (Digest::new(), 0);
        for inbox in starts {
            count += inbox.merge(Known::NONE, &sorter.plan, meter, &mut |groups| {
                for Group { key, members } in groups {
                    digest.add(&(*key).into().to_le_bytes()).add(&members.to_le_bytes());
                }
                Ok(())
            })?;
        }
        link.agree_on(&[format!("{count} starts or goals ({})", digest.fingerprint())])
    }

    /// Takes what this process has gathered, and returns what all have gathered of its own pages.
    pub(super) fn exchange<'a, W: Word>(
        &self,
        inboxes: Vec<Inbox<'a, W>>,
        sorter: &mut Sorter<W>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Inbox<'a, W>>, Stop> {
        let Some(link) = &self.0 else { return Ok(inboxes) };
        let shares = sorter.split(inboxes, (0..link.count(), link.count()), workers, meter)?;
        sorter.transfer(shares, link, meter).map(exchange::of_spills)
    }

    /// The sum of each process's `states`. It also counts what the others have `expanded` for them.
    pub(super) fn sum(
        &self,
        states: u64,
        expanded: u64,
        meter: &mut Meter<'_>,
    ) -> Result<u64, Stop> {
        let Some(link) = &self.0 else { return Ok(states) };
        let all = link.all_gather([states.into(), expanded.into()])?;
        let [states, by_all] = [0, 1].map(|at| all.iter().map(|it| it[at] as u64).sum());
        meter.statistics.expanded += by_all - expanded;
        Ok(states)
    }

    /// Of the words that the processes have found, the first in the order of a layer.
    pub(super) fn first<W: Word>(&self, word: Option<W>) -> Result<Option<W>, Stop> {
        let Some(link) = &self.0 else { return Ok(word) };
        let all = link.all_gather(word.map_or([0, 0], |it| [1, it.into()]))?;
        let words = all.into_iter().filter(|it| it[0] == 1).map(|it| W::narrow(it[1]));
        Ok(words.min_by_key(|&word| order(word)))
    }
}

impl<W: Word> Pipeline<W> {
    /// Takes a word of the newest layer that this process has picked, with the number of its states
    /// before that. Returns the same for the whole layer.
    pub(crate) fn first_picked(
        &self,
        picked: Option<(u64, W)>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<(u64, W)>, Stop> {
        if self.peers.0.is_none() {
            return Ok(picked);
        }
        let Some(first) = self.peers.first(picked.map(|it| it.1))? else { return Ok(None) };
        let mut before = 0;
        self.read(&mut |groups| {
            before +=
                groups.iter().copied().flatten().filter(|&it| order(it) < order(first)).count();
            meter.poll()
        })?;
        Ok(Some((self.peers.sum(before as u64, 0, meter)?, first)))
    }
}

fn order<W: Word>(word: W) -> (usize, W) {
    (Group::of(word).shard(), word)
}
