//! The hashed store on several threads.

use std::hash::Hash;

use rayon::prelude::*;

use super::batch::Lookup;
use super::{HashedStore, REBUILD_CHUNK};
use crate::error::Cause;
use crate::meter::Meter;
use crate::space::{Forms, Moves};
use crate::store::batch::next_parents;
use crate::store::hasher::Hashing;
use crate::store::index::Key;
use crate::store::parallel::{Piece, Pool, Shared};
use crate::store::{Visited, raw};

impl<S, H, F> Shared<S, F> for HashedStore<S, H>
where
    S: Clone + Eq + Hash + Send + Sync,
    H: Hashing + Sync,
    F: Forms<S> + Sync,
{
    fn expand_shared<M: Moves<S, Forms = F>>(
        &mut self,
        moves: impl Fn() -> M + Sync,
        pool: &Pool,
        meter: &mut Meter<'_>,
    ) -> Result<Option<u64>, Cause> {
        if !self.round.is_due(self.unexpanded.len(), pool, meter) {
            return self.expand(&mut moves(), meter);
        }
        if self.index.is_vacant() {
            self.rebuild_index_shared(pool, meter)?;
        }
        let lookup =
            Lookup { hashing: &self.hashing, states: &self.states, index: self.index.view() };
        let gather =
            |piece: &mut _, meter: &mut Meter<'_>| gather(&lookup, piece, &mut moves(), meter);
        let crew = (moves().forms(), pool);
        let Some(count) = self.round.expand(&mut self.unexpanded, crew, meter, gather)? else {
            return self.expand(&mut moves(), meter);
        };
        self.found_start = self.states.len();
        if self.found_start + count > self.capacity {
            self.reserve(self.found_start + count, meter)?;
            self.rebuild_index_shared(pool, meter)?;
        }

        let Self { states, index, parents, round, heap_bytes, .. } = self;
        let (pieces, buckets) = (round.pieces(), index.shared());
        *heap_bytes += pieces.iter().map(|piece| piece.heap).sum::<usize>();
        let firsts = pieces.iter().scan(states.len(), |first, piece| {
            Some(std::mem::replace(first, *first + piece.forms.len()))
        });
        let firsts: Vec<_> = firsts.collect();
        pool.run(|| {
            pieces.par_iter().zip(firsts).with_max_len(1).for_each(|(piece, first)| {
                buckets.add_all(piece.notes.iter().map(|note| Key::new(note.key)), first);
            });
            parents.append(pieces);
            raw::append(states, pieces.iter_mut().map(|piece| &mut piece.forms));
        })?;
        Ok(Some(count as u64))
    }
}

impl<S: Hash + Sync, H: Hashing + Sync> HashedStore<S, H> {
    fn rebuild_index_shared(&mut self, pool: &Pool, meter: &mut Meter<'_>) -> Result<(), Cause> {
        self.index.lay_out_shared(self.capacity, pool, meter)?;
        let (hashing, buckets, watch) = (&self.hashing, self.index.shared(), meter.fork(0));
        let chunks = self.states.par_chunks(REBUILD_CHUNK).enumerate();
        pool.run(|| {
            chunks.try_for_each(|(number, chunk)| {
                let keys = chunk.iter().map(|state| Key::new(hashing.hash(state)));
                Meter::poll(&watch).map(|()| buckets.add_all(keys, number * REBUILD_CHUNK))
            })
        })?
    }
}

fn gather<S: Eq + Hash, H: Hashing>(
    lookup: &Lookup<'_, S, H>,
    piece: &mut Piece<S>,
    moves: &mut impl Moves<S>,
    meter: &mut Meter<'_>,
) -> Result<(), Cause> {
    let (forms, mut unexpanded, mut batch) = (moves.forms(), piece.parents.clone(), Vec::new());
    while !unexpanded.is_empty() {
        let mut parents = next_parents(&unexpanded);
        let gathered = lookup.gather(&mut parents, &mut batch, moves, meter)?;
        let mut dropped = lookup.sift(&mut batch, forms);
        piece.reserve(batch.len(), meter)?;
        for candidate in batch.drain(..) {
            let key = candidate.key();
            if lookup.index.find(key, |at| lookup.states[at as usize] == candidate.form).is_some() {
                dropped = dropped.saturating_add(forms.heap_size(&candidate.form));
            } else {
                piece.push(candidate.form, key.hash(), unexpanded.start, candidate.parent);
            }
        }
        meter.release(dropped.min(gathered));
        piece.heap += gathered.saturating_sub(dropped);
        unexpanded.start = parents.start;
    }
    meter.free(&mut batch);
    Ok(())
}
