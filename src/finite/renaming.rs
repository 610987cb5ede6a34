//! An exact canonical form under renaming, by individualisation and refinement, after McKay and Piperno,
//! "Practical graph isomorphism, II" (2014).
//!
//! The ids lie in an ordered partition, whose cells are split by a hash of where each id stands. If the ids of every
//! cell are *twins*, which any renaming among them leaves in place, their order settles the form. Otherwise each id
//! of a cell is singled out in turn, and the least form wins. No step looks at an id's name, so the form is exact
//! whatever the hash does.

use std::cmp::Ordering;
use std::ops::{ControlFlow, Range};

use smallvec::{SmallVec, smallvec};

use super::shape::{Kinds, Symmetric};

/// Something for each id. Few states have more ids than fit without the heap.
type Each<T> = SmallVec<[T; INLINE]>;

const INLINE: usize = 32;

#[inline(always)]
fn zeros<T: Copy + Default>(count: usize) -> Each<T> {
    if count <= INLINE {
        Each::from_buf_and_len([T::default(); INLINE], count)
    } else {
        smallvec![T::default(); count]
    }
}

#[inline]
pub(super) fn least<S: Symmetric>(state: &S) -> S {
    let kinds = &mut Kinds::default();
    S::declare_ids(kinds);
    let subject = &Subject::new(state, kinds);
    let mut partition = Partition::by_kind(kinds);
    if subject.refine(&mut partition).is_none() {
        return subject.renamed_in(&partition.order);
    }
    let mut tree =
        Tree { subject, singled_out: Vec::new(), leaves: Vec::new(), automorphisms: Vec::new() };
    _ = tree.search(partition);
    tree.leaves.pop().expect("a search reaches a leaf").form
}

/// The ids in order, in cells of those that nothing has yet told apart.
#[derive(Clone)]
struct Partition {
    order: Each<u16>,
    /// For each id, where its cell begins in `order`.
    colours: Each<u16>,
}

impl Partition {
    #[inline]
    fn by_kind(kinds: &Kinds) -> Self {
        let mut partition = Self { order: zeros(kinds.ids()), colours: zeros(kinds.ids()) };
        partition.order.iter_mut().zip(0..).for_each(|(slot, id)| *slot = id);
        kinds.ranges().for_each(|ids| partition.colours[ids.clone()].fill(ids.start as u16));
        partition
    }

    #[inline]
    fn cells(&self) -> impl Iterator<Item = &[u16]> {
        let colours = &self.colours[..];
        self.order.chunk_by(|&one, &other| colours[usize::from(one)] == colours[usize::from(other)])
    }

    /// Splits the cells by the ids' `sums`, which it overwrites. Returns whether any was split.
    #[inline]
    fn split(&mut self, sums: &mut [u64]) -> bool {
        let (order, colours) = (&mut self.order[..], &mut self.colours[..]);
        // A key is an id's colour, then half of its sum, and then the id, so that one sort of words does all.
        for (id, (key, &colour)) in sums.iter_mut().zip(&*colours).enumerate() {
            *key = u64::from(colour) << 48 | *key >> 32 << 16 | id as u64;
        }
        sums.sort_unstable();
        let (mut cell, mut first, mut has_split) = (u64::MAX, 0, false);
        for (at, (&key, slot)) in sums.iter().zip(order).enumerate() {
            first = if key >> 16 == cell { first } else { at as u16 };
            (cell, *slot) = (key >> 16, key as u16);
            has_split |= u64::from(first) != key >> 48;
            colours[usize::from(key as u16)] = first;
        }
        has_split
    }

    /// The same partition, in which `id` has a cell of its own before the rest of its `cell`.
    fn singling_out(&self, id: u16, cell: Range<usize>) -> Self {
        let mut finer = self.clone();
        for &other in self.order[cell].iter().filter(|&&other| other != id) {
            finer.colours[usize::from(other)] += 1;
        }
        finer
    }
}

/// The state that is being renamed.
struct Subject<'a, S> {
    state: &'a S,
    kinds: &'a Kinds,
    /// For each id, its number within its kind.
    own_names: Each<u8>,
}

impl<'a, S: Symmetric> Subject<'a, S> {
    #[inline]
    fn new(state: &'a S, kinds: &'a Kinds) -> Self {
        let mut own_names: Each<u8> = zeros(kinds.ids());
        for ids in kinds.ranges() {
            own_names[ids].iter_mut().enumerate().for_each(|(name, slot)| *slot = name as u8);
        }
        Self { state, kinds, own_names }
    }

    /// Splits cells until all hold twins, or until none splits. In that case it returns the first that does not.
    #[inline]
    fn refine(&self, partition: &mut Partition) -> Option<Range<usize>> {
        loop {
            let mut sums: Each<u64> = zeros(self.own_names.len());
            S::credit(self.state, 0, self.kinds.with(&partition.colours), &mut sums);
            let has_split = partition.split(&mut sums);
            // Where nothing relates two ids, what a renaming does to one cell cannot make up for what it does to
            // another. So one rotation tests them all.
            if !S::IDS.are_related && self.is_kept_by_rotating(partition.cells()) {
                return None;
            }
            let cell = partition.cells().find(|cell| !self.are_twins(cell))?;
            if !has_split {
                let first = partition.colours[usize::from(cell[0])].into();
                return Some(first..first + cell.len());
            }
        }
    }

    /// One swap and one rotation make every order of a cell, so only those are tried.
    fn are_twins(&self, cell: &[u16]) -> bool {
        let is_kept_by = |ids: &[u16]| self.is_kept_by_rotating([ids].into_iter());
        cell.len() < 2 || is_kept_by(&cell[..2]) && (cell.len() < 3 || is_kept_by(cell))
    }

    /// Whether the state stays as it is when, in each of the `cycles`, every id gets the name of the one before.
    #[inline]
    fn is_kept_by_rotating<'c>(&self, cycles: impl Iterator<Item = &'c [u16]>) -> bool {
        let mut names = Each::from_slice(&self.own_names);
        let (names, own_names) = (&mut names[..], &self.own_names[..]);
        for ids in cycles {
            let mut before = ids[ids.len() - 1];
            for &id in ids {
                names[usize::from(id)] = own_names[usize::from(before)];
                before = id;
            }
        }
        S::compare(&S::renamed(self.state, self.kinds.with(names)), self.state).is_eq()
    }

    /// The state in which each id is named for its place in `order`.
    #[inline]
    fn renamed_in(&self, order: &[u16]) -> S {
        let mut names: Each<u8> = zeros(order.len());
        let names = &mut names[..];
        order
            .iter()
            .zip(&self.own_names[..])
            .for_each(|(&id, &name)| names[usize::from(id)] = name);
        S::renamed(self.state, self.kinds.with(names))
    }
}

/// A partition whose cells all hold twins.
struct Leaf<S> {
    form: S,
    order: Each<u16>,
    singled_out: Vec<u16>,
}

/// The search through the ways to single ids out.
struct Tree<'a, S> {
    subject: &'a Subject<'a, S>,
    /// The way from the root to the node that is being searched.
    singled_out: Vec<u16>,
    /// The first leaf, and then the one with the least form so far, if that is another.
    leaves: Vec<Leaf<S>>,
    /// Renamings that leave the state as it is. Two leaves with one form show such a one.
    automorphisms: Vec<Each<u16>>,
}

impl<S: Symmetric> Tree<'_, S> {
    /// Breaks with a depth if the whole branch that leaves the way there is an image of one that has been searched.
    fn search(&mut self, mut partition: Partition) -> ControlFlow<usize> {
        let Some(cell) = self.subject.refine(&mut partition) else {
            return self.reach_leaf(partition.order);
        };
        let mut tried = Each::new();
        for &id in &partition.order[cell.clone()] {
            if self.orbit_of(&tried).contains(&id) {
                continue;
            }
            tried.push(id);
            self.singled_out.push(id);
            let searched = self.search(partition.singling_out(id, cell.clone()));
            self.singled_out.pop();
            if searched.break_value().is_some_and(|depth| depth < self.singled_out.len()) {
                return searched;
            }
        }
        ControlFlow::Continue(())
    }

    fn reach_leaf(&mut self, order: Each<u16>) -> ControlFlow<usize> {
        let form = self.subject.renamed_in(&order);
        if let Some(same) = self.leaves.iter().find(|leaf| S::compare(&leaf.form, &form).is_eq()) {
            let mut images = order.clone();
            same.order.iter().zip(order).for_each(|(&id, image)| images[usize::from(id)] = image);
            self.automorphisms.push(images);
            let shared = same
                .singled_out
                .iter()
                .zip(&self.singled_out)
                .take_while(|(one, other)| one == other);
            return ControlFlow::Break(shared.count());
        }
        if self.leaves.last().is_none_or(|least| S::compare(&form, &least.form) == Ordering::Less) {
            self.leaves.truncate(1);
            self.leaves.push(Leaf { form, order, singled_out: self.singled_out.clone() });
        }
        ControlFlow::Continue(())
    }

    /// The images of `ids` under the known automorphisms that keep the way to this node.
    fn orbit_of(&self, ids: &[u16]) -> Each<u16> {
        let keeps_way =
            |images: &&Each<u16>| self.singled_out.iter().all(|&id| images[usize::from(id)] == id);
        let (mut orbit, mut closed) = (Each::from_slice(ids), 0);
        while let Some(&id) = orbit.get(closed) {
            for images in self.automorphisms.iter().filter(keeps_way) {
                if !orbit.contains(&images[usize::from(id)]) {
                    orbit.push(images[usize::from(id)]);
                }
            }
            closed += 1;
        }
        orbit
    }
}
