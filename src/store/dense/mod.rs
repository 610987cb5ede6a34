//! The dense family: counts layers in three bits a rank, and notes their depths in `cells`.
//!
//! `seen` has a bit for each state so far. While layers are thin they are also listed, so a deep
//! space costs no more than it holds. A wide layer is not: its states are just marked in `seen`,
//! with no test, and a copy of `seen` from before the layer then tells which are new.

mod bitmap;
mod cells;
mod kernel;
mod seen;
mod tabulator;
mod wide;

use std::mem;
use std::sync::Mutex;

pub(crate) use self::cells::Cells;
use self::kernel::{Kernel, Marker, RankMoves};
use self::seen::Seen;
pub use self::tabulator::Tabulator;
#[cfg(feature = "parallel")]
use super::Shared;
use super::{Buffers, Layer, Layered, RoundTrip, Sample, Sampled, Visitor};
use crate::check::laws;
use crate::error::Stop;
use crate::meter::Meter;
use crate::space::{Forwards, Moves, Ranker};
#[cfg(feature = "parallel")]
use crate::threads::Pool;
use crate::threads::lock;

type Executor<'a> = crate::threads::Executor<'a, dyn RankMoves + 'a>;

#[derive(Debug, Default)]
pub struct Sweep {
    seen: Seen,
    /// The frontier is in one of these two, and the other is empty.
    list: Vec<u64>,
    bitmap: Vec<usize>,
    frontier_len: u64,
    /// Whether most moves have led far from their parents.
    is_scattered: bool,
}

impl Sweep {
    fn add_start(&mut self, rank: u64, size: u64, meter: &mut Meter<'_>) -> Result<u64, Stop> {
        self.seen.set.fit_to(size, meter)?;
        self.seen.insert(&[rank], meter).map(|()| mem::take(&mut self.seen.uncounted))
    }

    fn expand<S>(
        &mut self,
        executor: &Executor<'_>,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        let made = self.make_layer(executor, visitor.meter);
        visitor.count(mem::take(&mut self.seen.uncounted)).and(made).map(|()| Layer::Whole)
    }

    /// Expands the frontier, and makes the next layer the frontier.
    fn make_layer(&mut self, executor: &Executor<'_>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        if self.bitmap.is_empty() {
            self.expand_list(executor, meter)?;
        } else {
            self.expand_bitmap(executor, meter)?;
        }
        if self.seen.before.is_empty() {
            mem::swap(&mut self.list, &mut self.seen.newest);
            self.seen.newest.clear();
            self.frontier_len = self.list.len() as u64;
        } else {
            self.end_wide_layer(executor, meter)?;
        }
        self.seen.layer_len = 0;
        Ok(())
    }

    /// Threads make the moves side by side, and take turns to insert them. Few ranks are in a thin
    /// layer, so the turns are a small part of any sweep that has wide ones.
    fn expand_list(&mut self, executor: &Executor<'_>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let (workers, left) = (
            executor.workers_for(self.frontier_len, meter.limits.low_thresholds),
            meter.states_left(),
        );
        let insert = |seen: &mut Seen, ranks: &[u64], meter: &mut Meter<'_>| {
            seen.insert(ranks, meter)?;
            if seen.uncounted > left { Err(Stop::Interrupted) } else { Ok(()) }
        };
        let parts = self.list.chunks(meter.threshold(1 << 8, 1));
        if workers == 1 {
            let seen = &mut self.seen;
            let deliver = &mut |ranks: &[u64], meter: &mut Meter<'_>| insert(seen, ranks, meter);
            return Marker::far_only(deliver).expand(parts, executor.kernel(), meter);
        }
        let mut account = meter.fork();
        let shared = Mutex::new((&mut self.seen, &mut account));
        let expanded =
            executor.share(&mut vec![(); workers], parts, meter, |(), parts, kernel, meter| {
                let deliver = &mut |ranks: &[u64], _: &mut Meter<'_>| {
                    let (seen, account) = &mut *lock(&shared);
                    insert(seen, ranks, &mut **account)
                };
                Marker::far_only(deliver).expand(parts, kernel, meter)
            });
        meter.take_memory_from(&account);
        expanded
    }
}

impl Buffers for Sweep {
    fn clear(&mut self) {
        *self = Self::default();
    }
}

impl<S: Clone + Eq, R: Ranker<S>> Layered<S, R> for Sweep {
    const ROUND_TRIP: Option<RoundTrip<S, R>> = Some(laws::rank_round_trips);

    fn sample(&self, sample: Sample, rules: &R, visit: &mut Sampled<'_, S>) -> Result<(), Stop> {
        let listed = sample.places(self.list.len()).map(|at| self.list[at]);
        let marked = bitmap::sample(&self.bitmap, self.frontier_len, sample);
        listed.chain(marked).try_for_each(|rank| visit(&rules.unrank(rank)))
    }

    fn add_start(&mut self, form: S, rules: &R, visitor: &mut Visitor<S>) -> Result<bool, Stop> {
        let new = self.add_start(rules.rank(&form), rules.size(), visitor.meter)?;
        visitor.count(new).map(|()| new > 0)
    }

    fn expand(
        &mut self,
        _: &mut impl Moves<S>,
        rules: &R,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand(&Executor::Caller(&Kernel::<S, R, Forwards>::of(rules)), visitor)
    }
}

#[cfg(feature = "parallel")]
impl<S: Clone + Eq, R: Ranker<S> + Sync> Shared<S, R> for Sweep {
    fn expand_shared(
        &mut self,
        _: &mut (impl Moves<S> + Clone + Sync),
        rules: &R,
        pool: &Pool,
        visitor: &mut Visitor<S>,
    ) -> Result<Layer, Stop> {
        self.expand(&Executor::Pool(pool, &Kernel::<S, R, Forwards>::of(rules)), visitor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::meter::{Limits, Silent};
    use crate::{Ranked, State};

    const FAN: u64 = 1000;

    /// From the start to each of `FAN` states, and from the last of those on for ever.
    struct Broom;

    impl State<Broom> for u64 {
        fn neighbours(&self, _: &Broom, emit: impl FnMut(Self)) {
            (self + 1..=if *self == 0 { FAN } else { self + 1 }).for_each(emit);
        }
    }

    impl Ranked<Broom> for u64 {
        fn size(_: &Broom) -> u64 {
            100 * FAN
        }

        fn rank(&self, _: &Broom) -> u64 {
            *self
        }

        fn unrank(rank: u64, _: &Broom) -> Self {
            rank
        }
    }

    #[test]
    fn thin_layers_after_a_wide_one_make_no_pass_over_the_bitmaps() {
        let (meter, mut sweep): (&mut Meter<'_>, _) =
            (&mut Silent::new(Limits::NONE), Sweep::default());
        let kernel = Kernel::<u64, _, Forwards>::of(&&Broom);
        sweep.add_start(0, u64::size(&Broom), meter).unwrap();
        let layers = (0..5000).map(|_| {
            sweep.make_layer(&Executor::Caller(&kernel), meter).unwrap();
            (sweep.frontier_len, sweep.bitmap.len() + sweep.seen.before.len())
        });
        let passed: Vec<_> = layers.filter(|&(_, words)| words > 0).map(|(len, _)| len).collect();
        assert_eq!(passed, [FAN]);
    }
}
