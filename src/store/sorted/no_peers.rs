//! Takes the place of `peers` without the feature `cluster`, where a process is always alone.

use super::exchange::Inbox;
use super::{Pipeline, Sorter, Workers};
use crate::error::Stop;
use crate::meter::Meter;
use crate::state::Word;

#[derive(Clone, Debug, Default)]
pub(crate) struct Peers(());

impl Peers {
    pub(super) fn count(&self) -> u64 {
        1
    }

    #[cfg(feature = "disk")]
    pub(crate) fn bytes(&self) -> usize {
        0
    }

    #[cfg(feature = "disk")]
    pub(crate) fn part(&self) -> Option<String> {
        None
    }

    #[cfg(feature = "disk")]
    pub(super) fn owns<W>(&self, _: W) -> bool {
        true
    }

    pub(super) fn agree_on_starts<W>(
        &self,
        _: &[Inbox<'_, W>],
        _: &Sorter<W>,
        _: &Meter<'_>,
    ) -> Result<(), Stop> {
        Ok(())
    }

    pub(super) fn exchange<'a, W: Word>(
        &self,
        inboxes: Vec<Inbox<'a, W>>,
        _: &mut Sorter<W>,
        _: &Workers<'_, W>,
        _: &mut Meter<'_>,
    ) -> Result<Vec<Inbox<'a, W>>, Stop> {
        Ok(inboxes)
    }

    pub(super) fn sum(&self, states: u64, _: u64, _: &mut Meter<'_>) -> Result<u64, Stop> {
        Ok(states)
    }

    pub(super) fn first<W>(&self, word: Option<W>) -> Result<Option<W>, Stop> {
        Ok(word)
    }
}

impl<W> Pipeline<W> {
    pub(crate) fn first_picked(
        &self,
        picked: Option<(u64, W)>,
        _: &mut Meter<'_>,
    ) -> Result<Option<(u64, W)>, Stop> {
        Ok(picked)
    }
}
