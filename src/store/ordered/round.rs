//! Expands the frontier on several threads, and finds the states that one thread would, in its order.
//!
//! A round cuts the next part of the frontier into chunks, and divides the keys into shards. Threads
//! take those as they come free, and only one thread at a time writes to any of them.
//!
//! 1. Each chunk gathers its neighbours, and drops those that the store has. No one changes the store.
//! 2. Each shard reads its keys from the chunks in order, and marks all but the first of equal states.
//!    Where most are new, the shards look them up instead, as they will write to the same buckets.
//! 3. The thread that made a chunk drops its repeats, and moves the rest to the end of the list.
//! 4. Each shard enters its new states in its part of the index.
//!
//! Between the steps the calling thread does a few additions for each chunk. The store has the same form
//! on any number of threads, so a thin layer goes back to one thread at no cost.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::batch::{Batch, Candidate, MOST_PARENTS, PARENT};
use super::chunk::Chunk;
use super::index::{Index, IndexFor};
use super::visited::Visited;
use crate::error::Stop;
use crate::limits::{Claim, Meter};
use crate::raw::{Segmented, Spare};
use crate::space::Moves;
use crate::store::directory::{Delivery, MOST_SHARDS, ShardedKeys};
use crate::store::hasher::ODD;
use crate::store::traits::OtherSide;
use crate::threads::{Executor, Pool, collect};

/// Cores differ in speed, so each thread has several tasks in a step.
const CHUNKS_PER_THREAD: usize = 4;

/// The bytes of a chunk's candidates, and the most that they own, as multiples of a batch's.
const BATCHES_PER_CHUNK: usize = 8;

pub(super) struct Round {
    /// The number of parents that the round has expanded.
    pub(super) parents: usize,
    /// Whether the round's last state is held by the other side.
    pub(super) has_met: bool,
}

type Other<'a, S, I> = Option<&'a OtherSide<'a, Visited<S, I>>>;
type Gather<'a, S, I> = dyn Fn(&mut Chunk<S>, &Visited<S, I>, Other<'_, S, I>, &mut Meter<'_>) -> Result<(), Stop>
    + Sync
    + 'a;

/// The next part of a frontier, with the threads and the user's code that will expand it.
struct Job<'a, S, I> {
    parents: Range<usize>,
    other: Other<'a, S, I>,
    /// The heap that the states of one batch may own.
    batch_heap: usize,
    pool: &'a Pool,
    gather: &'a Gather<'a, S, I>,
    heap_size: &'a (dyn Fn(&S) -> usize + Sync),
}

type Run<S, I> = fn(
    &mut Rounds<S, I>,
    &mut Visited<S, I>,
    &Job<'_, S, I>,
    &mut Meter<'_>,
) -> Result<Option<Round>, Stop>;

#[derive(Debug)]
pub(super) struct Rounds<S, I> {
    /// Set where states are known to be `Send + Sync`.
    run: Option<Run<S, I>>,
    buffers: Option<Box<RoundBuffers<S>>>,
    /// The number of parents that a chunk is given.
    parents: usize,
    /// After a round that came to nothing, the calling thread expands this many batches by itself.
    pause: usize,
}

impl<S, I> Default for Rounds<S, I> {
    #[inline]
    fn default() -> Self {
        Self { run: None, buffers: None, parents: 0, pause: 0 }
    }
}

impl<S: Clone + Eq, I: Index<S>> Rounds<S, I> {
    #[inline]
    pub(super) fn clear(&mut self) {
        *self = Self { run: self.run, ..Self::default() };
    }

    /// Expands some of `parents`, or returns `None` if the calling thread should expand the next batch.
    pub(super) fn run<M: Moves<State = S>>(
        &mut self,
        visited: &mut Visited<S, I>,
        parents: Range<usize>,
        batch_heap: usize,
        executor: &Executor<M>,
        other: Other<'_, S, I>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Round>, Stop>
    where
        I: IndexFor<S, M::Rules>,
    {
        let (Some(run), Some((pool, moves)), 0) = (self.run, executor.team(), self.pause) else {
            self.pause = self.pause.saturating_sub(1);
            return Ok(None);
        };
        let gather: &Gather<'_, S, I> =
            &|chunk, visited, other, meter| chunk.gather(moves.borrow(), visited, other, meter);
        let sizer = visited.sizer;
        let heap_size = &|state: &S| sizer.heap_of(state, moves.borrow().rules());
        run(self, visited, &Job { parents, other, batch_heap, pool, gather, heap_size }, meter)
    }
}

impl<S: Clone + Eq + Send + Sync, I: Index<S> + Sync> Rounds<S, I> {
    pub(super) fn allow(&mut self) {
        self.run = Some(Self::run_job);
    }

    fn run_job(
        &mut self,
        visited: &mut Visited<S, I>,
        job: &Job<'_, S, I>,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Round>, Stop> {
        let size = Size::for_store(visited.len(), job, meter);
        self.buffers.take_if(|buffers| !buffers.size.covers(&size));
        let buffers = match &mut self.buffers {
            Some(buffers) => buffers,
            none => none.insert(Box::new(RoundBuffers::new(size, job.pool, meter)?)),
        };
        buffers.catch_up(visited, job.pool, meter)?;

        let each = self.parents.clamp(1, MOST_PARENTS);
        let each = if self.parents == 0 { buffers.size.candidates.div_ceil(16) } else { each };
        // The last parents of a layer are spread over all the chunks that they are worth.
        let fair =
            job.parents.len().div_ceil(buffers.size.chunks).max(meter.thresholds.shared_task / 4);
        let given = each.min(fair);
        let count = buffers.gather(visited, job, given, meter)?;
        let chunks = &buffers.chunks[..count];
        let last = &chunks[count - 1];
        let round = Round { parents: last.parents.end - job.parents.start, has_met: last.has_met };
        // A chunk should come out half full, so that few are cut short, which wastes those after them.
        self.parents = match last.parents.len() < given && last.parents.end < job.parents.end {
            true => given.div_ceil(4),
            false => {
                let fullness = chunks.iter().map(Chunk::fullness).fold(0.0, f64::max);
                ((given as f64 / (2.0 * fullness)) as usize).clamp(1, 2 * each)
            }
        };
        if round.parents > 0 && buffers.mark_repeats(count, visited, job.pool, meter)? {
            return buffers.commit(count, visited, job, meter).map(|()| Some(round));
        }
        buffers.chunks.iter_mut().for_each(|chunk| chunk.batch.candidates.clear());
        self.pause = if given > 1 && round.parents == 0 { 1 } else { 4 * buffers.size.chunks };
        Ok(None)
    }
}

/// What a [`RoundBuffers`] has room for. It follows from the search so far and from the number of threads, so
/// it is the same on every run and under every limit.
#[derive(Clone, Copy, Debug)]
struct Size {
    /// The number of chunks, which is a power of two, and also the number of shards.
    chunks: usize,
    /// The candidates of each chunk, and the heap that they may own.
    candidates: usize,
    heap: usize,
}

impl Size {
    /// Past the least size, all the chunks together have room for half the store's `states` at most.
    fn for_store<S, I>(states: usize, job: &Job<'_, S, I>, meter: &Meter<'_>) -> Self {
        let all = (CHUNKS_PER_THREAD * job.pool.threads()).next_power_of_two().min(MOST_SHARDS);
        let worth = job.parents.len().div_ceil(meter.thresholds.shared_task);
        let chunks = worth.next_power_of_two().clamp(2, all);
        let most = meter.thresholds.chunk.min(BATCHES_PER_CHUNK * Batch::<S>::MOST);
        let candidates = (states / all / 4).next_power_of_two().clamp(most / 16, most).max(8);
        Self { chunks, candidates, heap: job.batch_heap * candidates.div_ceil(Batch::<S>::MOST) }
    }

    fn covers(&self, other: &Self) -> bool {
        self.chunks >= other.chunks
            && self.candidates >= other.candidates
            && self.heap >= other.heap
    }
}

/// The buffers of a round.
#[derive(Debug)]
struct RoundBuffers<S> {
    size: Size,
    chunks: Vec<Chunk<S>>,
    /// One for each chunk.
    key_lists: Vec<ShardedKeys>,
    /// One for each thread.
    readers: Vec<Reader>,
    /// Whether most candidates of the last round were new states.
    is_mostly_new: bool,
    _claim: Claim,
}

/// A candidate of a round: its key as [`ShardedKeys`] has numbered it, and the number of its chunk.
#[derive(Clone, Copy, Debug)]
struct KeyOfChunk {
    key: u64,
    chunk: usize,
}

/// The distinct candidates that a thread has read from one shard.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Reader {
    /// A sparse hash table of places in `distinct`, counted from 1.
    slots: Vec<u16>,
    distinct: Vec<KeyOfChunk>,
}

impl Reader {
    /// With four slots for each key, a new one seldom finds its slot taken, which is a branch that cannot be
    /// foreseen.
    fn slots_for(keys: usize) -> usize {
        (4 * keys).next_power_of_two()
    }
}

impl<S: Clone + Eq + Send + Sync> RoundBuffers<S> {
    fn new(size: Size, pool: &Pool, meter: &Meter<'_>) -> Result<Self, Stop> {
        let mut claim = meter.ledger.claim(size_of::<Self>())?;
        let threads = pool.threads().min(size.chunks);
        let mut chunks = Vec::new();
        let mut key_lists = Vec::new();
        let mut readers = Vec::new();
        claim.reserve(&mut chunks, size.chunks)?;
        claim.reserve(&mut key_lists, size.chunks)?;
        claim.reserve(&mut readers, threads)?;
        for _ in 0..size.chunks {
            chunks.push(Chunk::new(size.candidates, size.heap, &mut claim)?);
            key_lists.push(ShardedKeys::with_capacity(size.candidates, &mut claim)?);
        }
        readers.resize_with(threads, Reader::default);
        for Reader { slots, distinct } in &mut readers {
            // A shard gets as many keys as a chunk sends, unless the keys are far from even.
            claim.reserve(distinct, 2 * size.candidates)?;
            claim.reserve(slots, Reader::slots_for(distinct.capacity()))?;
        }
        Ok(Self { size, chunks, key_lists, readers, is_mostly_new: false, _claim: claim })
    }

    /// Step 1, with `each` parents to a chunk. Returns how many chunks follow on without a gap.
    fn gather<I: Index<S> + Sync>(
        &mut self,
        visited: &Visited<S, I>,
        job: &Job<'_, S, I>,
        each: usize,
        meter: &mut Meter<'_>,
    ) -> Result<usize, Stop> {
        let (&Job { other, gather, .. }, shards) = (job, self.size.chunks);
        let (count, end) = (job.parents.len().div_ceil(each).min(shards), job.parents.end);
        let tasks =
            self.chunks.iter_mut().zip(&mut self.key_lists).zip(job.parents.clone().step_by(each));
        let (makers, is_mostly_new) = (0..self.readers.len(), self.is_mostly_new);
        job.pool.deal(makers, tasks, meter, |&mut maker, ((chunk, key_list), first), meter| {
            (chunk.maker, chunk.parents) = (maker, first..end.min(first + each));
            (chunk.looks_up, chunk.drawn) = (!is_mostly_new, 0);
            gather(chunk, visited, other, meter)?;
            key_list.keys.clear();
            key_list.keys.extend(chunk.batch.candidates.iter().map(|it| it.key));
            key_list.sort(shards, I::spread);
            Ok(())
        })?;
        let is_last = |chunk: &Chunk<S>| chunk.has_met || chunk.parents.len() < each;
        let count = self.chunks[..count].iter().position(is_last).map_or(count, |at| at + 1);
        self.chunks[count..].iter_mut().for_each(|chunk| chunk.batch.candidates.clear());
        Ok(count)
    }

    /// Step 2. Returns false if a shard has more states than a reader can hold.
    fn mark_repeats<I: Index<S> + Sync>(
        &mut self,
        count: usize,
        Visited { index, states, .. }: &Visited<S, I>,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stop> {
        let (chunks, key_lists) = (&self.chunks[..count], &self.key_lists[..count]);
        let fits = AtomicBool::new(true);
        let form_of = |KeyOfChunk { key, chunk }| {
            &chunks[chunk].batch.candidates[usize::from(key as u16)].form
        };
        let (readers, is_mostly_new) = (self.readers.iter_mut().take(count), self.is_mostly_new);
        pool.deal(readers, 0..self.size.chunks, meter, |reader, shard, _| {
            let Reader { slots, distinct } = &mut **reader;
            let total: usize =
                key_lists.iter().map(|key_list| key_list.of_shard(shard).len()).sum();
            distinct.clear();
            slots.clear();
            slots.resize(Reader::slots_for((2 * total).min(distinct.capacity())), 0);
            let (mask, slots) = (slots.len() - 1, &mut slots[..]);
            for (chunk, key_list) in key_lists.iter().enumerate() {
                if is_mostly_new {
                    index.prefetch_all(key_list.of_shard(shard), states);
                }
                key_list.mark_repeats(shard, |key| {
                    if is_mostly_new
                        && index.contains(key, form_of(KeyOfChunk { key, chunk }), states)
                    {
                        return true;
                    }
                    let mut at = ((key >> u16::BITS).wrapping_mul(ODD) >> 40) as usize & mask;
                    while let Some(&earlier) = distinct.get(usize::from(slots[at]).wrapping_sub(1))
                    {
                        // Keys are at hand, and states lie in the caches of other cores.
                        if earlier.key ^ key <= PARENT
                            && form_of(earlier) == form_of(KeyOfChunk { key, chunk })
                        {
                            return true;
                        }
                        at = (at + 1) & mask;
                    }
                    if distinct.len() == distinct.capacity() {
                        fits.store(false, Relaxed);
                    } else {
                        distinct.push(KeyOfChunk { key, chunk });
                        slots[at] = distinct.len() as u16;
                    }
                    false
                });
            }
            Ok(())
        })?;
        Ok(fits.into_inner())
    }

    /// Steps 3 and 4.
    fn commit<I: Index<S> + Sync>(
        &mut self,
        count: usize,
        visited: &mut Visited<S, I>,
        job: &Job<'_, S, I>,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let (&Job { pool, heap_size, .. }, known) = (job, visited.len());
        let end = self.key_lists[..count].iter_mut().fold(known, |first, key_list| {
            key_list.first = first;
            first + key_list.new_states()
        });
        let drawn: usize = self.chunks[..count].iter().map(|chunk| chunk.drawn).sum();
        self.is_mostly_new = 2 * (end - known) > drawn;
        let capacity = visited.states.capacity();
        visited.make_room(end - known, meter)?;
        // A round fills a small part of a huge page, so all threads would wait for each page in turn.
        let pages = visited.states.pages_past(capacity);
        pool.deal(0..pool.threads(), pages, meter, |_, page, _| {
            page.touch();
            Ok(())
        })?;
        let must_catch_up = visited.index.first_forgotten(&visited.states).is_some();
        visited.parents.begin(job.parents.start.saturating_sub(1));
        let low_bytes = &mut visited.parents.low_bytes;
        self.append(count, low_bytes, pool, meter, |chunk, key_list, low_bytes| {
            chunk.keep_new(key_list.number(), heap_size);
            chunk.write_parents(key_list.first, low_bytes);
        })?;
        for (list, shift) in visited.index.lists() {
            self.append(count, list, pool, meter, |chunk, _, list| {
                list.fill(chunk.batch.candidates.iter().map(|it| (it.key >> shift) as u32));
            })?;
        }
        self.append(count, &mut visited.states, pool, meter, |chunk, _, states| {
            states.fill(chunk.batch.candidates.drain(..).map(|Candidate { form, .. }| form));
        })?;
        let chunks = &self.chunks[..count];
        chunks.iter().for_each(|chunk| visited.parents.block_starts.extend(&chunk.block_starts));
        let heap = chunks.iter().map(|chunk| chunk.batch.heap).fold(0, usize::saturating_add);
        match must_catch_up {
            true => self.catch_up(visited, pool, meter)?,
            false => visited.index.receive(
                &Delivery { key_lists: &self.key_lists[..count], pool },
                &visited.states,
                meter,
            )?,
        }
        if I::KEEPS_STATES {
            visited.add_heap(heap)?;
        }
        Ok(())
    }

    /// Has the maker of each of `count` chunks `write` an item to `list` for each of its new states.
    fn append<T: Send>(
        &mut self,
        count: usize,
        list: &mut Segmented<T>,
        pool: &Pool,
        meter: &mut Meter<'_>,
        write: impl Fn(&mut Chunk<S>, &mut ShardedKeys, &mut Spare<'_, T>) + Sync,
    ) -> Result<(), Stop> {
        let (chunks, key_lists) = (&mut self.chunks[..count], &mut self.key_lists[..count]);
        list.extend_in_parts(key_lists.iter().map(ShardedKeys::new_states).sum(), |mut spare| {
            let parts = chunks
                .iter_mut()
                .zip(key_lists)
                .map(|(chunk, key_list)| (spare.split_off(key_list.new_states()), chunk, key_list));
            let mut parts = collect(parts)?;
            parts.sort_unstable_by_key(|(_, chunk, _)| chunk.maker);
            let by_maker =
                Vec::from_iter(parts.chunk_by_mut(|one, other| one.1.maker == other.1.maker));
            pool.each(by_maker.into_iter(), meter, |parts, _| {
                parts.iter_mut().for_each(|(spare, chunk, key_list)| write(chunk, key_list, spare));
                Ok(())
            })
        })
    }

    /// Enters the states that the index has forgotten, by shards as if they were new.
    fn catch_up<I: Index<S> + Sync>(
        &mut self,
        visited: &mut Visited<S, I>,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<(), Stop> {
        let Size { chunks: shards, candidates: each, .. } = self.size;
        while let Some(first) = visited.index.first_forgotten(&visited.states) {
            meter.poll()?;
            let (shared, len) = (&*visited, visited.len());
            let key_lists = &mut self.key_lists[..(len - first).div_ceil(each).min(shards)];
            let tasks = key_lists.iter_mut().zip((first..len).step_by(each));
            pool.deal(0..pool.threads(), tasks, meter, |_, (key_list, first), _| {
                key_list.keys.clear();
                shared.index.list_keys(
                    &shared.states,
                    first..len.min(first + each),
                    &mut key_list.keys,
                );
                key_list.sort(shards, I::spread);
                key_list.first = first;
                Ok(())
            })?;
            visited.index.receive(&Delivery { key_lists, pool }, &visited.states, meter)?;
        }
        Ok(())
    }
}
