//! Makes sure that the processes of a cluster have the same query, moves and goal test.
//!
//! Before a layer is expanded, each shows the others some of its states: all while the search is
//! small, and then a sample. Every process expands all of those, and they compare digests.

use super::cipher::Digest;
use super::guard::MESSAGE_BYTES;
use super::link::Link;
use super::members::Cluster;
use crate::error::{ErrorKind, Stop};
use crate::limits::{Claim, Meter};
use crate::state::Word;
use crate::store::sorted::pipeline::Pipeline;
use crate::store::sorted::words::{Group, Workers, for_each_batch};
use crate::store::traits::Sample;

/// Whether the query takes the state of a word for a goal.
pub(crate) type IsGoal<'a, W> = dyn FnMut(W, &mut Meter<'_>) -> Result<bool, Stop> + 'a;

/// Whole layers are compared up to this many states, whose words fill a message at most.
const WHOLE: u64 = (MESSAGE_BYTES / size_of::<u128>()) as u64;

impl Link {
    /// Comes before the newest layer of `pipeline` is expanded.
    pub(crate) fn compare_rules<W: Word>(
        &self,
        pipeline: &Pipeline<W>,
        workers: &Workers<'_, W>,
        is_goal: &mut IsGoal<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if pipeline.layers == 0 || pipeline.home.has_next_layer() {
            return Ok(());
        }
        let mut own = Vec::new();
        let show = &mut |word: W| {
            own.extend(word.into().to_le_bytes());
            Ok(())
        };
        if pipeline.states <= WHOLE {
            for_each_batch(pipeline.newest(), &pipeline.sorter.plan, |it| {
                it.iter().copied().flatten().try_for_each(&mut *show)
            })?;
        } else {
            // `states` are those of all processes, so together they show about this many.
            let states = pipeline.newest().states;
            let count = states.isqrt().min(states / 256).clamp(1, WHOLE / 4);
            pipeline.sample(Sample { count, turn: pipeline.layers }, show)?;
        }
        own.truncate(MESSAGE_BYTES);

        // A sum, since the order of the moves makes no difference to a layer.
        let mut digest = 0_u128;
        for (peer, words) in self.all_to_all(vec![own; self.count()])?.iter().enumerate() {
            for word in words.as_chunks().0.iter().map(|&it| W::narrow(u128::from_le_bytes(it))) {
                meter.poll()?;
                let add = &mut |next: W| {
                    digest = digest.wrapping_add(mix(mix(word.into()) ^ next.into()))
                };
                workers.own.neighbours(word, meter, add)?;
                // The peer has tested the whole of its part, and found no goal.
                if peer != self.index() && is_goal(word, meter)? {
                    return Err(differs(
                        self,
                        peer,
                        "rejects a state that this one takes for a goal",
                    ));
                }
            }
        }
        match self.all_gather([digest])?.iter().position(|&it| it != [digest]) {
            Some(peer) => Err(differs(self, peer, "has other moves than this one")),
            None => Ok(()),
        }
    }

    /// Fails unless this process takes `word`, which its owner has picked, for a goal too.
    pub(crate) fn confirm_goal<W: Word>(
        &self,
        word: W,
        is_goal: &mut IsGoal<'_, W>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let owner = Group::of(word).owner(self.count());
        match owner == self.index() || is_goal(word, meter)? {
            true => Ok(()),
            false => Err(differs(self, owner, "has found a goal that this one rejects")),
        }
    }

    /// Makes sure that the processes have the same `query`, on the same kind of store, and claims the
    /// link's memory. `label` is that of a folder.
    pub(crate) fn agree_on_query<W>(
        &self,
        (query, is_frontier_only): (&str, bool),
        (cluster, label): (&Cluster, Option<&str>),
        meter: &Meter<'_>,
    ) -> Result<Claim, Stop> {
        let quoted = |label: &str| {
            let fingerprint = Digest::new().add(label.as_bytes()).fingerprint();
            format!("{:?} ({fingerprint})", format!("{label:.80}"))
        };
        self.agree_on(&[
            format!("the query `{query}`"),
            match meter.limits.max_depth {
                usize::MAX => "no `max_depth`".to_owned(),
                depth => format!("a `max_depth` of {depth}"),
            },
            format!("the cluster's label {}", quoted(&cluster.label)),
            label.map_or("`packed`".to_owned(), |it| {
                format!("`on_disk` with the label {}", quoted(it))
            }),
            format!("words of type `u{}`", 8 * size_of::<W>()),
            if is_frontier_only { "`frontier_only`" } else { "no `frontier_only`" }.to_owned(),
        ])?;
        meter.ledger.claim(self.bytes()).map_err(|_| {
            let (limit, needed) = (meter.limits.max_memory, self.bytes());
            let problem =
                format!("max_memory is {limit} bytes, and the connections alone need {needed}");
            Stop::failed(ErrorKind::MemoryLimit, None, problem)
        })
    }
}

fn differs(link: &Link, peer: usize, how: &str) -> Stop {
    link.mismatch(peer, &format!("{how}; run the same program, with the same rules, in both"))
}

/// A bijection that is the same on every machine, and in which each bit changes about half.
fn mix(word: u128) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    (0..2).fold(word, |word, _| (word ^ word >> 64).wrapping_add(1).wrapping_mul(ODD))
}
