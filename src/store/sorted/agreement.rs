//! Makes sure that the processes of a cluster have the same moves and the same goal test.
//!
//! Before a layer is expanded, each shows the others some of its states: all while the search is
//! small, and then a sample. Every process expands all of those, and they compare digests.

use std::slice;

use super::{Group, Pipeline, Workers, for_each_batch};
use crate::cluster::MESSAGE_BYTES;
use crate::error::Stop;
use crate::state::Word;
use crate::store::{Sample, Visitor};

/// Whole layers are compared up to this many states, whose words fill a message at most.
const WHOLE: u64 = (MESSAGE_BYTES / size_of::<u128>()) as u64;

impl<W: Word> Pipeline<W> {
    pub(crate) fn compare_rules<S>(
        &self,
        workers: &Workers<'_, W>,
        visitor: &mut Visitor<S>,
        unpack: &mut dyn FnMut(W) -> S,
    ) -> Result<(), Stop> {
        let is_due = self.layers > 0 && !self.home.has_next_layer();
        let Some(link) = self.peers.0.as_ref().filter(|_| is_due) else { return Ok(()) };
        let mut own = Vec::new();
        let show = &mut |word: W| {
            own.extend(word.into().to_le_bytes());
            Ok(())
        };
        if self.states <= WHOLE {
            for_each_batch(self.newest(), &self.sorter.plan, |it| {
                it.iter().copied().flatten().try_for_each(&mut *show)
            })?;
        } else {
            // `states` are those of all processes, so together they show about this many.
            let count =
                self.newest().states.isqrt().min(self.newest().states / 256).clamp(1, WHOLE / 4);
            self.sample(Sample { count, turn: self.layers }, show)?;
        }
        own.truncate(MESSAGE_BYTES);

        // A sum, since the order of the moves makes no difference to a layer.
        let mut digest = 0_u128;
        for (peer, words) in link.all_to_all(vec![own; link.count()])?.iter().enumerate() {
            for word in words.as_chunks().0.iter().map(|&it| W::narrow(u128::from_le_bytes(it))) {
                visitor.meter.poll()?;
                let add = &mut |next: W| {
                    digest = digest.wrapping_add(mix(mix(word.into()) ^ next.into()))
                };
                workers.kernel().neighbours(word, visitor.meter, add)?;
                // The peer has tested the whole of its part, and found no goal.
                if peer != link.index()
                    && visitor.test.is_some()
                    && visitor.pick(slice::from_ref(&unpack(word)))?.is_some()
                {
                    return Err(link.mismatch(peer, "rejects a state that this one takes for a goal; run the same program in both"));
                }
            }
        }
        match link.all_gather([digest])?.iter().position(|&it| it != [digest]) {
            Some(peer) => Err(link.mismatch(
                peer,
                "has other moves than this one; run the same program, with the same rules, in both",
            )),
            None => Ok(()),
        }
    }

    /// Fails unless this process takes `word`, which its owner has picked, for a goal too.
    pub(crate) fn confirm_goal<S>(
        &self,
        word: W,
        visitor: &mut Visitor<S>,
        unpack: &mut dyn FnMut(W) -> S,
    ) -> Result<(), Stop> {
        let Some(link) = &self.peers.0 else { return Ok(()) };
        match Group::of(word).owner(link.count()) {
            owner
                if owner == link.index()
                    || visitor.pick(slice::from_ref(&unpack(word)))?.is_some() =>
            {
                Ok(())
            }
            owner => Err(link.mismatch(
                owner,
                "has found a goal that this one rejects; run the same program in both",
            )),
        }
    }
}

/// A bijection that is the same on every machine, and in which each bit changes about half.
fn mix(word: u128) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    (0..2).fold(word, |word, _| (word ^ word >> 64).wrapping_add(1).wrapping_mul(ODD))
}
