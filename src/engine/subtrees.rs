//! One pass of IDA* on several threads, with the answer of one.
//!
//! The calling thread searches down to a shallow depth, and lists the subtrees there in its own order. The
//! workers take those as they come free. Their findings are then read in that order, up to the first goal
//! or error, so even `max_states` ends the pass where it would on one thread.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::deepening::{Deepening, Findings};
use super::roots::Root;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::space::Moves;
use crate::store::{Hashing, Trail};
use crate::threads::Executor;

/// Subtrees differ widely in size, so each thread should get about `SUBTREES_A_THREAD` of them.
const SUBTREES_A_THREAD: usize = 64;

/// A part of a pass: what the calling thread has searched since the last subtree, and the next.
struct Part<S> {
    /// The path to the subtree's root.
    forms: List<S>,
    visited: u64,
    findings: Result<Findings<S>, Stop>,
}

/// Makes every part moot if its worker panics, since the pass then has no answer.
struct StopOthersOnPanic<'a>(&'a AtomicUsize);

impl Drop for StopOthersOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.store(0, Relaxed);
        }
    }
}

/// As [`Deepening::pass`].
pub(crate) fn share_pass<S, M, H, G, B>(
    executor: &Executor<M>,
    search: &Deepening<'_, M, H, G, B>,
    roots: &[Root<S>],
    bound: usize,
    meter: &mut Meter<'_>,
) -> Result<Findings<S>, Stop>
where
    S: Clone + Eq + Hash + Send + Sync,
    M: Moves<State = S>,
    H: Hashing + Sync,
    G: Fn(&S) -> bool + Sync,
    B: Fn(&S) -> usize + Sync,
{
    let Some((pool, moves)) = executor.team().filter(|(pool, _)| pool.threads() > 1) else {
        return search.pass(roots, bound, meter);
    };
    // Only a pass that proves to be long is worth waking threads for.
    meter.begin_pass(meter.thresholds.shared_layer);
    match search.pass(roots, bound, meter) {
        Err(Stop::StateLimit(_)) => {}
        findings => return findings,
    }
    // A tree may stay narrow for long, so the search for a wide layer has a budget.
    let trial = 2 * pool.threads() as u64 * meter.thresholds.shared_layer;
    let (mut budget, mut depth) = (trial + meter.counts.expanded / 16, 1);
    let mut parts = loop {
        let parts = cut(search, roots, bound, depth, meter)?;
        budget = budget.saturating_sub(meter.counts.visited + (parts.len() * depth) as u64);
        if budget == 0 || !(2..SUBTREES_A_THREAD * pool.threads()).contains(&parts.len()) {
            break parts;
        }
        depth += 1;
    };

    let Deepening { hashing, is_goal, lower_bound, sizer, .. } = *search;
    let count = parts.len();
    let spent = AtomicU64::new(0);
    // The parts from this one on are moot, since an earlier one has ended the pass.
    let first_moot = AtomicUsize::new(count);
    // When a part is taken, all that have ended lie before it.
    let tasks = parts[..count - 1].iter_mut().enumerate().map(|it| (it, spent.load(Relaxed)));
    let workers = 0..pool.threads().min(count - 1);
    pool.share(workers, tasks, meter, |_, tasks, meter| {
        let search = Deepening { moves: moves.borrow(), hashing, is_goal, lower_bound, sizer };
        let _guard = StopOthersOnPanic(&first_moot);
        for ((at, part), spent_before) in tasks {
            meter.begin_pass(meter.limits.max_states.saturating_sub(spent_before));
            let is_moot = |_| first_moot.load(Relaxed) <= at;
            part.findings = search_below(&search, &part.forms, bound, is_moot, meter);
            part.visited += meter.counts.visited;
            spent.fetch_add(part.visited, Relaxed);
            if !matches!(part.findings, Ok(Findings { path: None, .. })) || is_moot(0) {
                first_moot.fetch_min(at + 1, Relaxed);
                break;
            }
        }
        Ok(())
    })?;

    let mut all = Findings::NONE;
    meter.begin_pass(u64::MAX);
    for Part { visited, findings, .. } in parts.into_vec() {
        meter.count_visited(visited)?;
        let Findings { path, least_dropped, has_leaf } = findings?;
        all.path = path;
        all.least_dropped = all.least_dropped.min(least_dropped);
        all.has_leaf |= has_leaf;
        if all.path.is_some() {
            break;
        }
    }
    Ok(all)
}

/// Lists the subtrees at `depth`, and then a part without one, which has the findings above that depth.
fn cut<S: Clone + Eq + Hash, M: Moves<State = S>>(
    search: &Deepening<'_, M, impl Hashing, impl Fn(&S) -> bool, impl Fn(&S) -> usize>,
    roots: &[Root<S>],
    bound: usize,
    depth: usize,
    meter: &mut Meter<'_>,
) -> Result<List<Part<S>>, Stop> {
    meter.begin_pass(u64::MAX);
    let (mut trail, mut findings) = search.begin(roots, bound, meter)?;
    let (mut parts, mut counted) = (List::default(), 0);
    loop {
        let paused =
            search.descend::<false>(&mut trail, bound, &mut findings, |it| it == depth, meter);
        let visited = meter.counts.visited - std::mem::replace(&mut counted, meter.counts.visited);
        if paused != Ok(true) {
            parts.add(
                Part { forms: List::default(), visited, findings: paused.map(|_| findings) },
                meter,
            )?;
            return Ok(parts);
        }
        let forms = search.copy_path(&trail, meter)?;
        parts.add(Part { forms, visited, findings: Ok(Findings::NONE) }, meter)?;
    }
}

/// Searches the subtree at the end of `forms`, until that `is_moot`.
fn search_below<S: Clone + Eq + Hash, M: Moves<State = S>>(
    search: &Deepening<'_, M, impl Hashing, impl Fn(&S) -> bool, impl Fn(&S) -> usize>,
    forms: &[S],
    bound: usize,
    is_moot: impl Fn(usize) -> bool,
    meter: &mut Meter<'_>,
) -> Result<Findings<S>, Stop> {
    let (mut trail, mut findings) = (Trail::new(meter.ledger.empty()), Findings::NONE);
    if let Some((root, above)) = forms.split_last() {
        above.iter().try_for_each(|form| search.extend_path(form.clone(), &mut trail))?;
        search.put(root.clone(), above.len(), &mut trail)?;
    }
    search.descend::<false>(&mut trail, bound, &mut findings, is_moot, meter).map(|_| findings)
}
