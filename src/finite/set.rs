//! A set with a bit for each value of its type.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::{BitAnd, BitOr, Sub};
use std::{array, fmt, mem};

use super::iter::Members;
use super::layout::Size;
use super::numbers::Finite;
use super::shape::{Ids, Kinds, PerId, Symmetric, add_member, mix};
use super::words::{Words, like_its_field};

/// A set of values of `T`, with a bit for each. It takes `WORDS` words of 64 bits, and does not compile if `T` has
/// more values than that. `|`, `&` and `-` give the union, the intersection and the difference.
///
/// ```
/// use statewave::finite::Set;
///
/// let mut seen = Set::<(bool, bool)>::new();
/// assert!(seen.insert((true, false)) && !seen.insert((true, false)));
/// assert_eq!(format!("{seen:?}"), "{(true, false)}");
/// ```
pub struct Set<T, const WORDS: usize = 1> {
    pub(super) words: Words<WORDS>,
    members: PhantomData<fn() -> T>,
}

impl<T: Finite, const WORDS: usize> Set<T, WORDS> {
    /// Every set is made from this, which tests its size. The compiler's error shows the call of a function that
    /// names it, so the public ways to make a set each do.
    const EMPTY: Self = {
        Words::<WORDS>::must_hold(T::COUNT);
        Self { words: Words::ZERO, members: PhantomData }
    };

    /// The empty set.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self::EMPTY
    }

    #[inline(always)]
    pub(super) const fn of_words(words: Words<WORDS>) -> Self {
        Self { words, ..Self::EMPTY }
    }

    #[inline(always)]
    fn combined(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self::of_words(Words(array::from_fn(|at| combine(self.words.0[at], other.words.0[at]))))
    }

    /// Whether `value` is in the set.
    #[inline]
    #[must_use]
    pub fn contains(&self, value: T) -> bool {
        self.words.read(T::number_of(value) as usize, 1) == 1
    }

    /// Adds `value`, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, value: T) -> bool {
        let (word, bit) = self.words.bit(T::number_of(value) as usize);
        mem::replace(word, *word | bit) & bit == 0
    }

    /// Takes `value` out, and returns whether it was there.
    #[inline]
    pub fn remove(&mut self, value: T) -> bool {
        let (word, bit) = self.words.bit(T::number_of(value) as usize);
        mem::replace(word, *word & !bit) & bit != 0
    }

    /// The members, in the order of their numbers. It goes through a copy, so the set may change meanwhile.
    #[inline]
    pub fn iter(&self) -> Members<T, WORDS> {
        self.into_iter()
    }

    /// The number of members.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.words.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether it has no member.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.words == Words::ZERO
    }
}

like_its_field!([T, const WORDS: usize] Set<T, WORDS>, words, |one, other| one.words.ones().cmp(other.words.ones()));

impl<T: Finite, const WORDS: usize> Default for Set<T, WORDS> {
    #[inline]
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<T: Finite, const WORDS: usize> Extend<T> for Set<T, WORDS> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, values: I) {
        values.into_iter().for_each(|value| _ = self.insert(value));
    }
}

impl<T: Finite, const WORDS: usize> FromIterator<T> for Set<T, WORDS> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut set = Self::EMPTY;
        set.extend(values);
        set
    }
}

impl<T: Finite, const WORDS: usize, const N: usize> From<[T; N]> for Set<T, WORDS> {
    #[inline]
    fn from(values: [T; N]) -> Self {
        let mut set = Self::EMPTY;
        set.extend(values);
        set
    }
}

impl<T: Finite, const WORDS: usize> BitOr for Set<T, WORDS> {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.combined(other, |ours, theirs| ours | theirs)
    }
}

impl<T: Finite, const WORDS: usize> BitAnd for Set<T, WORDS> {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.combined(other, |ours, theirs| ours & theirs)
    }
}

impl<T: Finite, const WORDS: usize> Sub for Set<T, WORDS> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.combined(other, |ours, theirs| ours & !theirs)
    }
}

impl<T: Finite + fmt::Debug, const WORDS: usize> fmt::Debug for Set<T, WORDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl<T: Finite, const WORDS: usize> Finite for Set<T, WORDS> {
    const COUNT: u128 = Size::of::<bool>().power(Self::BITS as usize).count;
    const BITS: u64 = {
        Words::<WORDS>::must_hold(T::COUNT);
        T::COUNT as u64
    };

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.words.read(0, Self::BITS.min(128))
    }

    #[inline(always)]
    fn from_number(number: u128) -> Self {
        Self::of_words(Words::of_number(number))
    }
}

impl<T: Finite + Symmetric, const WORDS: usize> Symmetric for Set<T, WORDS> {
    const IDS: Ids = T::IDS.in_set();

    #[inline(always)]
    fn declare_ids(kinds: &mut Kinds) {
        T::declare_ids(kinds);
    }

    #[inline]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
        if T::IDS.are_any() {
            value.iter().map(|it| T::renamed(&it, names)).collect()
        } else {
            *value
        }
    }

    #[inline]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
        if !T::IDS.are_any() {
            return value.words.outline();
        }
        value.iter().map(|it| T::outline(&it, colours)).fold(0, add_member)
    }

    #[inline]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
        if T::IDS.are_any() {
            value
                .iter()
                .for_each(|it| T::credit(&it, mix(place, T::outline(&it, colours)), colours, sums));
        }
    }

    #[inline(always)]
    fn compare(one: &Self, other: &Self) -> Ordering {
        one.words.cmp(&other.words)
    }
}
