//! What `least_renaming` needs to know of a type. The derive calls this too.
//!
//! Canonical forms go into folders, and they depend on these hashes. So no release may change those.

use std::any::TypeId;
use std::cmp::Ordering;
use std::ops::Range;

use smallvec::SmallVec;

use super::renaming;

/// A type in which [`Id`](super::Id)s can be renamed, as keys and as values.
///
/// Derive it, with the feature `derive`, for a state and for every type of yours within it.
#[diagnostic::on_unimplemented(
    message = "the ids in `{Self}` cannot be renamed",
    note = "for a type of yours, add `#[derive(Symmetric)]`, also if it holds no id",
    note = "in place of a collection, use `Set`, `Map` or `List` of `statewave::finite`"
)]
pub trait Symmetric: Sized {
    /// One of the renamings of `self`, and the same one for all of them. So it is an exact
    /// [`canonical`](crate::State::canonical) form under every renaming of ids.
    ///
    /// Which renaming it gives is the same in every build and release, and has nothing to do with `Ord`. Most states
    /// take one pass, and very symmetric ones take no factorial time.
    ///
    /// ```
    /// use statewave::finite::{Id, Set, Symmetric};
    ///
    /// let [a, b, c] = [0, 1, 2].map(|it| Id::<3>::new(it).unwrap());
    /// let graph = |edges: [_; 2]| Set::<_>::from_iter(edges).least_renaming();
    /// assert_eq!(graph([(a, b), (b, c)]), graph([(c, a), (a, b)]));
    /// assert_ne!(graph([(a, b), (b, c)]), graph([(a, b), (a, c)]));
    /// ```
    #[inline]
    #[must_use]
    fn least_renaming(self) -> Self {
        if Self::IDS.are_any() { renaming::least(&self) } else { self }
    }

    #[doc(hidden)]
    const IDS: Ids;

    /// Adds each type of id that a value can hold.
    #[doc(hidden)]
    fn declare_ids(kinds: &mut Kinds);

    /// The same value, in which each id has its new name.
    #[doc(hidden)]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self;

    /// A hash in which an id counts only by its colour, and the order of a set not at all.
    #[doc(hidden)]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64;

    /// Adds to the sum of each id in `value` a hash of where it stands. The value itself stands at `place`.
    #[doc(hidden)]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]);

    /// Any total order, so that a user's type needs no `Ord`.
    #[doc(hidden)]
    fn compare(one: &Self, other: &Self) -> Ordering;
}

/// What a type's values can have of ids.
#[derive(Clone, Copy, Debug)]
pub struct Ids {
    /// How many one value can hold, where 2 stands for more too.
    most: u8,
    /// Whether a member of a set, or an entry of a map, can hold two.
    pub(super) are_related: bool,
}

impl Ids {
    pub const NONE: Self = Self { most: 0, are_related: false };
    pub(super) const ONE: Self = Self { most: 1, are_related: false };

    /// With one more field.
    pub const fn and(self, field: Self) -> Self {
        let most = if self.most + field.most > 2 { 2 } else { self.most + field.most };
        Self { most, are_related: self.are_related || field.are_related }
    }

    /// With one more variant.
    pub const fn or(self, variant: Self) -> Self {
        let most = if self.most > variant.most { self.most } else { variant.most };
        Self { most, are_related: self.are_related || variant.are_related }
    }

    /// Those of a set of such values.
    pub(super) const fn in_set(self) -> Self {
        Self { are_related: self.most > 1, ..self.and(self) }
    }

    pub(super) const fn are_any(self) -> bool {
        self.most > 0
    }
}

/// The types of id in a state, in the order of their first fields. All their ids make one list, in which each
/// type has a range.
#[derive(Debug, Default)]
pub struct Kinds(SmallVec<[(TypeId, Range<usize>); 4]>);

impl Kinds {
    #[inline(always)]
    pub(super) fn add(&mut self, kind: TypeId, count: usize) {
        if self.0.iter().all(|it| it.0 != kind) {
            let first = self.ids();
            self.0.push((kind, first..first + count));
        }
    }

    /// The number of ids of all types.
    #[inline(always)]
    pub(super) fn ids(&self) -> usize {
        self.0.last().map_or(0, |it| it.1.end)
    }

    #[inline(always)]
    pub(super) fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(|it| it.1.clone())
    }

    #[inline(always)]
    pub(super) fn with<'a, T>(&'a self, values: &'a [T]) -> PerId<'a, T> {
        PerId { later_kinds: self.0.get(1..).unwrap_or_default(), values }
    }
}

/// A value for each id of a state.
#[derive(Clone, Copy, Debug)]
pub struct PerId<'a, T> {
    /// The first type's range begins at 0, so a state with only one compares no types.
    later_kinds: &'a [(TypeId, Range<usize>)],
    pub(super) values: &'a [T],
}

impl<T> PerId<'_, T> {
    /// Where the id of this `kind` and `number` is in the list of all.
    #[inline(always)]
    pub(super) fn place(&self, kind: TypeId, number: usize) -> usize {
        self.later_kinds.iter().find(|it| it.0 == kind).map_or(0, |it| it.1.start) + number
    }
}

/// A hash of two words, in their order. The constants are digits of π and of the golden ratio.
#[inline(always)]
pub fn mix(left: u64, right: u64) -> u64 {
    let product =
        u128::from(left ^ 0x243f_6a88_85a3_08d3) * u128::from(right ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}

/// Adds `outline` to the outline of a set, so that the order does not count.
#[inline(always)]
pub(super) fn add_member(sum: u64, outline: u64) -> u64 {
    sum.wrapping_add(mix(outline, 0))
}
