//! The frontier of a sweep, and how it is expanded: from a list while it is thin, or from a bitmap.

use std::mem;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::bitmap::{Drain, publish, subtract};
use super::bottom_up::{Scanners, scan};
use super::kernel::{BATCH, Marker, RankMoves, Workers, is_in_cache};
use super::seen::Seen;
use crate::error::Stop;
use crate::limits::{List, Meter};
use crate::raw::{atomic_words, lock};
use crate::store::rank_set::{LINE, WORD_BITS, fill, locate};

/// The words of a worker's window: half of a small first-level cache.
const WINDOW: usize = (16 << 10) / size_of::<usize>();

/// The number of parts for each worker. It is large, so that a worker that finishes early finds more.
const PARTS: usize = 64;

/// The most bytes that workers take for bitmaps of their own.
const MAX_COPIES: usize = 256 << 20;

#[derive(Debug, Default)]
pub(super) struct Frontier {
    pub(super) seen: Seen,
    /// The states are in one of these two, and the other is empty.
    pub(super) list: List<u64>,
    pub(super) bitmap: List<usize>,
    pub(super) len: u64,
    /// Whether most moves have led far from their parents.
    is_scattered: bool,
}

impl Frontier {
    /// Whether the frontier is wide, and has more ranks than are unknown. A scan then makes fewer moves even if it
    /// finds nothing.
    fn suits_scan(&self, meter: &Meter<'_>) -> bool {
        let unknown = self.seen.set.size - meter.counts.visited;
        !self.bitmap.is_empty() && self.len > unknown.max(meter.thresholds.shared_layer)
    }

    /// Expands it, and puts the next layer in its place.
    pub(super) fn advance(
        &mut self,
        executor: &Workers<'_>,
        scanners: Option<&Scanners<'_>>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        if let Some(scanners) = scanners.filter(|_| self.suits_scan(meter)) {
            scan(&mut self.seen, &mut self.bitmap, scanners, meter)?;
        } else if self.bitmap.is_empty() {
            self.expand_list(executor, meter)?;
        } else {
            self.expand_bitmap(executor, meter)?;
        }
        if self.seen.before.is_empty() {
            mem::swap(&mut self.list, &mut self.seen.newest);
            self.seen.newest.clear();
            self.len = self.list.len() as u64;
        } else {
            self.end_wide_layer(executor, meter)?;
        }
        self.seen.layer_len = 0;
        Ok(())
    }

    /// Threads make the moves side by side, and take turns to insert them. Few ranks are in a thin
    /// layer, so the turns are a small part of any sweep that has wide ones.
    fn expand_list(&mut self, executor: &Workers<'_>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let (workers, left) = (executor.count_for(self.len, meter), meter.states_left());
        let insert = |seen: &mut Seen, ranks: &[u64], meter: &mut Meter<'_>| {
            seen.insert(ranks, meter)?;
            if seen.uncounted > left { Err(meter.state_limit()) } else { Ok(()) }
        };
        let parts = self.list.chunks(meter.thresholds.shared_task.div_ceil(2));
        if workers == 1 {
            let deliver =
                &mut |ranks: &[u64], meter: &mut Meter<'_>| insert(&mut self.seen, ranks, meter);
            return Marker::far_only(deliver).expand(parts, executor.own, meter);
        }
        let seen = Mutex::new(&mut self.seen);
        executor.share(&mut vec![(); workers], parts, meter, |(), parts, kernel, meter| {
            let deliver =
                &mut |ranks: &[u64], meter: &mut Meter<'_>| insert(&mut lock(&seen), ranks, meter);
            Marker::far_only(deliver).expand(parts, kernel, meter)
        })
    }

    /// An atomic write for each move would cost many moves. So where `seen` is in cache, one worker
    /// marks it directly, and any others mark copies. Otherwise each marks a window over the ranks that
    /// it is expanding, and tests the other neighbours first, which leaves about one atomic write for
    /// each new state.
    fn expand_bitmap(&mut self, executor: &Workers<'_>, meter: &mut Meter<'_>) -> Result<(), Stop> {
        let (size, left) = (self.seen.set.size, meter.states_left());
        // Marks are counted only when the layer ends, which is too late for a limit within reach.
        let must_count = meter.limits.max_states < size;
        let workers = executor.count_for(self.len, meter);
        let mut copies = if must_count { Vec::new() } else { self.copies(workers, meter) };
        let seen = atomic_words(&mut self.seen.set.bitmap);
        // The last word may have bits past the size, so its ranks are checked as far ones are.
        let whole = &seen[..if must_count { 0 } else { locate(size).0 }];
        let counted = Mutex::new(0);
        let deliver = |ranks: &[u64], meter: &mut Meter<'_>| {
            let new = insert_shared(ranks, seen, size)?;
            if !must_count {
                return Ok(());
            }
            let mut counted = lock(&counted);
            *counted += new;
            if *counted > left { Err(meter.state_limit()) } else { Ok(()) }
        };
        let is_direct = copies.len() + 1 == workers && is_in_cache(seen);
        let parts = if workers == 1 { 1 } else { workers * PARTS };
        let words = self.bitmap.len().div_ceil(parts).next_power_of_two().max(LINE);
        let parts = self.bitmap.chunks_mut(words).zip((0..).step_by(words));
        let mut own = copies.iter_mut();
        let mut items = Vec::from_iter((0..workers).map(|_| (own.next(), false)));
        let expanded =
            executor.share(&mut items, parts, meter, |item, mut parts, kernel, meter| {
                let ((copy, is_scattered), deliver) = (item, &mut { deliver });
                if !is_direct {
                    let window = &mut [0; WINDOW];
                    let marker = &mut Marker::new(&[], seen, deliver);
                    expand_through(atomic_words(window), &mut parts, whole, marker, kernel, meter)?;
                    *is_scattered = marker.is_scattered();
                    return Ok(());
                }
                let near = match copy {
                    Some(copy) => {
                        fill(copy, whole.len(), None, meter).map(|()| atomic_words(copy))?
                    }
                    None => whole,
                };
                let (marker, drain) = (&mut Marker::new(near, seen, deliver), &mut Drain::new());
                parts
                    .try_for_each(|(part, first)| expand(part, first, drain, marker, kernel, meter))
            });
        self.is_scattered |= items.iter().all(|&(_, is_scattered)| is_scattered);
        self.seen.note_new(*lock(&counted));
        expanded.and_then(|()| self.unite(&copies, executor, meter))
    }

    /// Adds what the workers have marked in their copies to `seen`.
    fn unite(
        &mut self,
        copies: &[List<usize>],
        executor: &Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let words = copies.first().map_or(0, |copy| copy.len());
        let parts = self.seen.set.bitmap[..words].chunks_mut(WINDOW).zip((0..).step_by(WINDOW));
        executor.share(&mut vec![(); copies.len() + 1], parts, meter, |(), parts, _, _| {
            for (part, first) in parts {
                for copy in copies {
                    part.iter_mut().zip(&copy[first..]).for_each(|(word, marks)| *word |= marks);
                }
            }
            Ok(())
        })
    }

    /// Where moves are scattered, workers that share a bitmap in cache would spend their time taking
    /// its lines from each other. So all but one get room for a copy, if the layer is worth a pass
    /// over each, and if there is memory to spare.
    fn copies(&self, workers: usize, meter: &mut Meter<'_>) -> Vec<List<usize>> {
        let (words, bytes) = (self.bitmap.len(), size_of_val(&self.bitmap[..]));
        let is_wanted = workers > 1
            && self.is_scattered
            && is_in_cache(&self.bitmap)
            && self.len >= (workers * words / 4) as u64
            && (workers - 1) * bytes <= meter.ledger.room().min(MAX_COPIES);
        let copy = |_| List::with_capacity(words, meter).ok();
        (0..if is_wanted { workers - 1 } else { 0 }).map_while(copy).collect()
    }

    /// Makes the layer the frontier: in the bitmap, or listed again if it is far from wide.
    fn end_wide_layer(
        &mut self,
        executor: &Workers<'_>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let len = self.seen.before.len();
        self.list = List::default();
        fill(&mut self.bitmap, len, None, meter)?;

        let workers = executor.count_for(self.len, meter).min(len.div_ceil(WINDOW));
        let words = len.div_ceil(workers * PARTS).next_multiple_of(WINDOW);
        let parts = self.seen.set.bitmap.chunks(words).zip(self.seen.before.chunks_mut(words));
        let total = Mutex::new(0);
        let parts = parts.zip(self.bitmap.chunks_mut(words));
        executor.share(&mut vec![(); workers], parts, meter, |(), mut parts, _, meter| {
            parts.try_for_each(|((seen, before), layer)| {
                let states = subtract(seen, before, layer);
                *lock(&total) += states;
                meter.poll()
            })
        })?;
        self.len = *lock(&total);
        self.seen.note_new(self.len - self.seen.layer_len);

        // Going back at a quarter keeps a space that hovers near the line from switching each layer.
        if self.len < self.seen.wide() / 4 {
            self.seen.before = List::default();
            self.list.reserve(self.len as usize, meter)?;
            let (mut drain, mut cursor) = (Drain::new(), 0);
            while let ranks @ [_, ..] = drain.take(&mut self.bitmap, &mut cursor, 0) {
                self.list.extend(ranks);
            }
            self.bitmap = List::default();
        }
        Ok(())
    }
}

/// Empties `frontier`, which begins at the word `first`, and marks its neighbours.
fn expand(
    frontier: &mut [usize],
    first: usize,
    drain: &mut Drain,
    marker: &mut Marker<'_>,
    kernel: &dyn RankMoves,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    let mut cursor = 0;
    while let parents @ [_, ..] = drain.take(frontier, &mut cursor, first as u64 * WORD_BITS) {
        marker.expand([parents], kernel, meter)?;
    }
    Ok(())
}

/// As [`expand`], through a window of zeros that follows the parents. Only ranks within `seen` may be
/// marked without a check.
fn expand_through<'a>(
    window: &'a [AtomicUsize],
    parts: &mut dyn Iterator<Item = (&mut [usize], usize)>,
    seen: &[AtomicUsize],
    marker: &mut Marker<'a>,
    kernel: &dyn RankMoves,
    meter: &mut Meter<'_>,
) -> Result<(), Stop> {
    let (len, mut base, mut drain) = (window.len(), None, Drain::new());
    let leave = |base: Option<usize>| {
        base.inspect(|&base| publish(window, seen.get(base..).unwrap_or(&[])))
    };
    for (frontier, first) in
        parts.flat_map(|(part, first)| part.chunks_mut(len).zip((first..).step_by(len)))
    {
        let start = first / len * len;
        if base != Some(start) {
            leave(base.replace(start));
            marker.aim(&window[..seen.len().saturating_sub(start).min(len)], start);
        }
        expand(frontier, first, &mut drain, marker, kernel, meter)?;
    }
    leave(base);
    Ok(())
}

/// Sets the bits of `ranks`, and counts those that were not set. Whether one is new is as good as
/// random, so the test does not branch.
fn insert_shared(ranks: &[u64], seen: &[AtomicUsize], size: u64) -> Result<u64, Stop> {
    let (mut unseen, mut count) = ([0; BATCH], 0);
    for &rank in ranks {
        if rank >= size {
            return Err(Stop::RankOutOfRange { rank, size });
        }
        let (word, bit) = locate(rank);
        unseen[count % BATCH] = rank;
        count += usize::from(seen[word].load(Relaxed) & bit == 0);
    }
    let is_new = |(word, bit): (usize, usize)| seen[word].fetch_or(bit, Relaxed) & bit == 0;
    Ok(unseen[..count].iter().filter(|&&rank| is_new(locate(rank))).count() as u64)
}
