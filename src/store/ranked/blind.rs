//! Expands a wide layer from one bitmap into another, marking each neighbour without testing it.

use std::sync::atomic::Ordering::Relaxed;

use super::bitmap::{Bitmap, Drain, WORD_BITS, Word, locate};
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::Moves;
use crate::state::Ranked;

/// A part of this many words stays in the nearer caches.
pub(super) const PART_WORDS: usize = 1 << 14;

/// The same run of words in the frontier and in the next layer, which no one else writes.
pub(super) struct Part<'a> {
    pub(super) first_word: usize,
    pub(super) frontier: &'a mut [Word],
    pub(super) next: &'a [Word],
}

impl Part<'_> {
    /// Empties the frontier. Neighbours within the part are marked at once, and the rest are posted.
    #[inline(never)]
    pub(super) fn expand<'r, Rules: ?Sized + 'r, S: Ranked<Rules>>(
        self,
        mut outbox: Outbox<'_>,
        moves: &mut impl Moves<S, Forms = &'r Rules>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Cause> {
        let Self { first_word, frontier, next } = self;
        let (rules, watched) = (moves.forms(), meter.is_watched());
        let first = first_word as u64 * WORD_BITS;
        let own = (next.len() as u64 * WORD_BITS).min(outbox.size.saturating_sub(first));
        let (mut drain, mut cursor) = (Drain::new(), 0);
        while cursor < frontier.len() {
            let parents = drain.take(frontier, &mut cursor, first);
            for &parent in parents {
                if watched {
                    meter.poll_expansion()?;
                }
                moves.neighbours(
                    &S::unrank(parent, rules),
                    #[inline(always)]
                    |neighbour| {
                        let offset = neighbour.canonical(rules).rank(rules).wrapping_sub(first);
                        let (word, bit) = locate(offset);
                        match next.get(word) {
                            Some(word) if offset < own => {
                                word.store(word.load(Relaxed) | bit, Relaxed)
                            }
                            _ => outbox.post(offset.wrapping_add(first)),
                        }
                    },
                );
            }
            outbox.outcome?;
            meter.count_expanded(parents.len() as u64);
        }
        outbox.deliver();
        Ok(())
    }
}

/// Holds distant ranks back until their prefetches have landed.
pub(super) struct Outbox<'a> {
    to: &'a Bitmap,
    /// Whether other threads write there too.
    is_shared: bool,
    size: u64,
    waiting: [u64; 64],
    count: usize,
    outcome: Result<(), Cause>,
}

impl<'a> Outbox<'a> {
    pub(super) fn new(to: &'a Bitmap, is_shared: bool, size: u64) -> Self {
        Self { to, is_shared, size, waiting: [0; _], count: 0, outcome: Ok(()) }
    }

    /// Kept out of line, so that it takes no registers from the loop that marks.
    #[cold]
    #[inline(never)]
    fn post(&mut self, rank: u64) {
        if rank >= self.size {
            self.outcome = Err(Cause::RankOutOfRange { rank, size: self.size });
            return;
        }
        self.to.prefetch(rank);
        self.waiting[self.count] = rank;
        self.count += 1;
        if self.count == self.waiting.len() {
            self.deliver();
        }
    }

    fn deliver(&mut self) {
        for &rank in &self.waiting[..std::mem::take(&mut self.count)] {
            if !self.is_shared {
                self.to.insert_as_owner(rank);
            } else if !self.to.contains(rank) {
                self.to.insert_shared(rank);
            }
        }
    }
}
