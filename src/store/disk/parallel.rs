//! The disk store on several threads. Each takes whole shards, so the result is one thread's.

use std::sync::mpsc;

use super::DiskStore;
use super::crew::{Alone, Crew};
use super::shards::{Queue, Shards};
use crate::error::{Cause, Stop};
use crate::meter::Meter;
use crate::space::Moves;
use crate::state::Packed;
use crate::statistics::Statistics;
use crate::store::parallel::{Pool, Shared};

impl<'r, Rules, S> Shared<S, &'r Rules> for DiskStore<S, S::Word>
where
    Rules: ?Sized + Sync,
    S: Packed<Rules> + Sync,
{
    fn expand_shared<M: Moves<S, Forms = &'r Rules>>(
        &mut self,
        moves: impl Fn() -> M + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.expand_by(moves().forms(), &mut Team { pool, moves }, meter)
    }

    fn trace_shared(
        &mut self,
        form: &S,
        rules: &'r Rules,
        chain: &mut Vec<S>,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        self.trace_by(form, rules, chain, &mut Team { pool, moves: || rules }, meter)
    }
}

struct Team<'a, F> {
    pool: &'a Pool,
    moves: F,
}

impl<M, F: Fn() -> M + Sync> Crew for Team<'_, F> {
    type Moves = M;

    fn size_for(&self, work: u64) -> usize {
        self.pool.threads_for(work.try_into().unwrap_or(usize::MAX))
    }

    fn run<Hand: Send>(
        &mut self,
        shards: Shards,
        hands: &mut [Hand],
        meter: &mut Meter<'_>,
        job: impl Fn(&mut Hand, &Queue, &mut M, &mut Meter<'_>) -> Result<(), Stop> + Sync,
    ) -> Result<(), Stop> {
        if hands.len() == 1 {
            return Alone(&mut (self.moves)()).run(shards, hands, meter, job);
        }
        let (queue, moves, job) = (&Queue::of(shards), &self.moves, &job);
        let mut outcomes = vec![Ok(()); hands.len()];
        self.pool.start()?.in_place_scope(|scope| {
            let (sender, expansions) = mpsc::channel();
            for (hand, outcome) in hands.iter_mut().zip(&mut outcomes) {
                let (fork, sender) = (meter.fork(0), sender.clone());
                scope.spawn(move |_| {
                    let _closer = Closer(queue);
                    let mut sent = 0;
                    let mut fork = fork.reporting_to(|so_far: &Statistics| {
                        // The caller stops listening only if its progress callback panics.
                        let _ = sender.send(so_far.expanded - sent);
                        sent = so_far.expanded;
                    });
                    *outcome = job(hand, queue, &mut moves(), &mut fork);
                    Meter::report(&mut fork);
                });
            }
            drop(sender);
            // A layer may take hours, so progress is passed on as it comes.
            let _closer = Closer(queue);
            expansions.iter().for_each(|states| meter.count_expanded(states));
        });
        // A fault must not hide behind a limit, after which the files would be trusted.
        let stops = outcomes.into_iter().filter_map(Result::err);
        stops.min_by_key(|stop| matches!(stop, Stop::Cause(_))).map_or(Ok(()), Err)
    }
}

/// Spares the other workers the remaining shards when one fails or panics.
struct Closer<'a>(&'a Queue);

impl Drop for Closer<'_> {
    fn drop(&mut self) {
        self.0.close();
    }
}
