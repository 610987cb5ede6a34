//! The pipeline's peers, at the other ends of a link.

use super::cipher::Digest;
use super::link::Link;
use crate::error::Stop;
use crate::limits::Meter;
use crate::store::sorted::pipeline::{Inbox, Peers, Sorter, of_spills};
use crate::store::sorted::runs::{RecordFormat, Workers};

impl<F: RecordFormat> Peers<F> for Link {
    fn place(&self) -> (usize, usize) {
        (self.index(), self.count())
    }

    fn all_gather(&self, numbers: [u128; 2]) -> Result<Vec<[u128; 2]>, Stop> {
        self.all_gather(numbers)
    }

    fn all_codes(&self, code: Option<F::Key>) -> Result<Vec<F::Key>, Stop> {
        let mut own = Vec::new();
        code.iter().for_each(|code| F::put_code(F::code(code), &mut own));
        let all = self.broadcast(&own)?.into_iter().enumerate().filter(|(_, it)| !it.is_empty());
        all.map(|(peer, it)| F::take_code(&mut &*it).ok_or_else(|| self.out_of_step(peer)))
            .collect()
    }

    fn agree_on_starts(
        &self,
        starts: &[Inbox<'_, F>],
        sorter: &Sorter<F>,
        meter: &Meter<'_>,
    ) -> Result<(), Stop> {
        let mut digest = Digest::new();
        let count = sorter.digest(starts, meter, &mut |bytes| _ = digest.add(bytes))?;
        F::names(&sorter.witness)
            .into_iter()
            .for_each(|names| _ = digest.add(&names.to_le_bytes()));
        self.agree_on(&[format!("{count} starts or goals ({})", digest.fingerprint())])
    }

    fn exchange<'a>(
        &self,
        inboxes: Vec<Inbox<'a, F>>,
        sorter: &mut Sorter<F>,
        workers: &Workers<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<Inbox<'a, F>>, Stop> {
        let shares = sorter.split(inboxes, 0..self.count(), self.count(), workers, meter)?;
        sorter.transfer(shares, self, meter).map(of_spills)
    }

    fn owns(&self, code: &F::Code) -> bool {
        F::owner(code, self.count()) == self.index()
    }

    fn agree_on_commit(&self, stamp: [u64; 2]) -> Result<(), Stop> {
        self.barrier(&stamp.map(u64::to_le_bytes).concat())
    }
}
