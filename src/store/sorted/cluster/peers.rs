//! The pipeline's peers, at the other ends of a link.

use super::cipher::Digest;
use super::link::Link;
use crate::error::Stop;
use crate::limits::Meter;
use crate::state::Word;
use crate::store::sorted::blocks::Plan;
use crate::store::sorted::pipeline::{Inbox, Peers, Sorter, of_spills};
use crate::store::sorted::words::{Group, Known, Workers};

impl<W: Word> Peers<W> for Link {
    fn place(&self) -> (usize, usize) {
        (self.index(), self.count())
    }

    fn all_gather(&self, numbers: [u128; 2]) -> Result<Vec<[u128; 2]>, Stop> {
        self.all_gather(numbers)
    }

    fn agree_on_starts(
        &self,
        starts: &[Inbox<'_, W>],
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let (mut digest, mut count) = (Digest::new(), 0);
        for inbox in starts {
            count += inbox.merge(Known::NONE, plan, meter, &mut |groups| {
                for Group { key, members } in groups {
                    digest.add(&(*key).into().to_le_bytes()).add(&members.to_le_bytes());
                }
                Ok(())
            })?;
        }
        self.agree_on(&[format!("{count} starts or goals ({})", digest.fingerprint())])
    }

    fn exchange<'a>(
        &self,
        inboxes: Vec<Inbox<'a, W>>,
        sorter: &mut Sorter<W>,
        workers: &Workers<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Inbox<'a, W>>, Stop> {
        let shares = sorter.split(inboxes, (0..self.count(), self.count()), workers, meter)?;
        sorter.transfer(shares, self, meter).map(of_spills)
    }

    fn owns(&self, word: W) -> bool {
        Group::of(word).owner(self.count()) == self.index()
    }

    fn agree_on_commit(&self, stamp: [u64; 2]) -> Result<(), Stop> {
        self.barrier(&stamp.map(u64::to_le_bytes).concat())
    }
}
