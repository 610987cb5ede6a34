//! Makes sure that the processes of a cluster have the same query, moves and goal test.
//!
//! Before a layer is expanded, each shows the others some of its states: all while the search is
//! small, and then a sample. Every process expands all of those, and they compare digests.

use std::borrow::Borrow;

use super::cipher::Digest;
use super::guard::MESSAGE_BYTES;
use super::link::Link;
use super::members::Cluster;
use crate::error::{ErrorKind, Stop};
use crate::limits::{Claim, Meter};
use crate::store::sorted::pipeline::Pipeline;
use crate::store::sorted::runs::{RecordFormat, Records, Workers, for_each_batch, name_of_format};
use crate::store::traits::Sample;

/// Whether the query takes the state of a code for a goal.
pub(crate) type IsGoal<'a, F> =
    dyn FnMut(&<F as Records>::Code, &mut Meter<'_>) -> Result<bool, Stop> + 'a;

/// Whole layers are compared up to this many states, as far as they fit in about one message.
const WHOLE: u64 = 1 << 14;

impl Link {
    /// Comes before the newest layer of `pipeline` is expanded.
    pub(crate) fn compare_rules<F: RecordFormat>(
        &self,
        pipeline: &Pipeline<F>,
        workers: &Workers<'_, F>,
        is_goal: &mut IsGoal<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if pipeline.layers == 0 || pipeline.home.has_next_layer() {
            return Ok(());
        }
        let mut own = Vec::new();
        let show = &mut |code: &F::Code| {
            if own.len() < MESSAGE_BYTES {
                F::put_code(code, &mut own);
            }
            Ok(())
        };
        if pipeline.states <= WHOLE {
            for_each_batch(pipeline.newest(), &pipeline.sorter.plan, |it| {
                F::codes(it).try_for_each(|code| show(code.borrow()))
            })?;
        } else {
            // `states` are those of all processes, so together they show about this many.
            let states = pipeline.newest().states;
            let count = states.isqrt().min(states / 256).clamp(1, WHOLE / 4);
            pipeline.sample(Sample { count, turn: pipeline.layers }, show)?;
        }

        let mut digest = 0_u128;
        for (peer, codes) in self.broadcast(&own)?.iter().enumerate() {
            let codes = &mut &codes[..];
            while !codes.is_empty() {
                meter.poll()?;
                let key = F::take_code(codes).ok_or_else(|| self.out_of_step(peer))?;
                let code = F::code(&key);
                let moves = || digest_moves(code, &pipeline.sorter.witness, workers, meter);
                let of_moves = moves()?;
                // A closure that gives each state only once would have none left for the search.
                if pipeline.layers == 1 && moves()? != of_moves {
                    return Err(Stop::MOVES_DIFFER);
                }
                digest = digest.wrapping_add(of_moves);
                // The peer has tested the whole of its part, and found no goal.
                if peer != self.index() && is_goal(code, meter)? {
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

    /// Fails unless this process takes `code`, which its owner has picked, for a goal too.
    pub(crate) fn confirm_goal<F: RecordFormat>(
        &self,
        code: &F::Code,
        is_goal: &mut IsGoal<'_, F>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let owner = F::owner(code, self.count());
        match owner == self.index() || is_goal(code, meter)? {
            true => Ok(()),
            false => Err(differs(self, owner, "has found a goal that this one rejects")),
        }
    }

    /// Makes sure that the processes have the same `query`, on the same kind of store, and claims the
    /// link's memory. `label` is that of a folder.
    pub(crate) fn agree_on_query<F: RecordFormat>(
        &self,
        query: &str,
        is_frontier_only: bool,
        cluster: &Cluster,
        label: Option<&str>,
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
            label.map_or(
                if F::WORD_BYTES == 0 { "`encoded`" } else { "`packed`" }.to_owned(),
                |it| format!("`on_disk` with the label {}", quoted(it)),
            ),
            name_of_format(F::WORD_BYTES),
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

/// A sum, since the order of the moves makes no difference to a layer.
fn digest_moves<F: RecordFormat>(
    code: &F::Code,
    witness: &F::Witness,
    workers: &Workers<'_, F>,
    meter: &Meter<'_>,
) -> Result<u128, Stop> {
    let (parent, mut sum) = (mix(F::fingerprint(code)), 0_u128);
    let add = &mut |next: &F::Code| sum = sum.wrapping_add(mix(parent ^ F::fingerprint(next)));
    workers.own.neighbours(code, Some(witness), meter, add).map(|()| sum)
}

fn differs(link: &Link, peer: usize, how: &str) -> Stop {
    link.mismatch(peer, &format!("{how}; run the same program, with the same rules, in both"))
}

/// A bijection that is the same on every machine, and in which each bit changes about half.
fn mix(word: u128) -> u128 {
    const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    (0..2).fold(word, |word, _| (word ^ word >> 64).wrapping_add(1).wrapping_mul(ODD))
}
