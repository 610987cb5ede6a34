//! A map with a few bits for each key.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;

use super::iter::Entries;
use super::layout::{Size, divide};
use super::numbers::Finite;
use super::shape::{Ids, Kinds, PerId, Symmetric, add_member, mix};
use super::words::{Words, like_its_field};

/// A value of `V` for every value of `K`. For keys that may have none, let `V` be an `Option`.
///
/// Each value takes a whole number of bits, up to 128. The map takes `WORDS` words of 64 bits, and does not compile
/// if it needs more.
///
/// ```
/// use statewave::finite::{Map, Set};
///
/// let mut heard = Map::<bool, Set<bool>>::filled(Set::new());
/// heard.update(true, |set| set.insert(false));
/// assert_eq!(format!("{heard:?}"), "{false: {}, true: {false}}");
/// ```
pub struct Map<K, V, const WORDS: usize = 1> {
    pub(super) words: Words<WORDS>,
    entries: PhantomData<fn() -> (K, V)>,
}

impl<K: Finite, V: Finite, const WORDS: usize> Map<K, V, WORDS> {
    /// Every use of the map goes through this, and so tests its size.
    pub(super) const KEYS: usize = {
        assert!(
            V::BITS <= 128,
            "a value of a `Map` takes at most 128 bits; split the map into several"
        );
        Words::<WORDS>::must_hold(K::COUNT.saturating_mul(V::BITS as u128));
        K::COUNT as usize
    };

    /// Whether every pattern of a value's bits is a value, so that the map's bits are its number.
    const IS_DENSE: bool = V::COUNT.is_power_of_two() || V::BITS == 128 && V::COUNT == u128::MAX;

    const SIZE: Size = Size::of::<V>().power(Self::KEYS);

    /// The map in which every key has this `value`.
    #[inline]
    #[must_use]
    pub fn filled(value: V) -> Self {
        let mut map = Self::of_words(Words::ZERO);
        (0..Self::KEYS).for_each(|key| map.flip(key, V::number_of(value)));
        map
    }

    #[inline(always)]
    pub(super) fn of_words(words: Words<WORDS>) -> Self {
        Self { words, entries: PhantomData }
    }

    /// The number of the value of the key that has this number.
    #[inline(always)]
    pub(super) fn number_at(&self, key: usize) -> u128 {
        self.words.read(key * V::BITS as usize, V::BITS)
    }

    /// Flips those bits of a key's value that are 1 in `number`. In a map of zeros, that sets it.
    #[inline(always)]
    fn flip(&mut self, key: usize, number: u128) {
        self.words.flip(key * V::BITS as usize, V::BITS, number);
    }

    /// The value of `key`.
    #[inline]
    #[must_use]
    pub fn get(&self, key: K) -> V {
        V::from_number(self.number_at(K::number_of(key) as usize))
    }

    /// Gives `key` this `value`.
    #[inline]
    pub fn set(&mut self, key: K, value: V) {
        let key = K::number_of(key) as usize;
        self.flip(key, self.number_at(key) ^ V::number_of(value));
    }

    /// Lets `change` alter the value of `key`, and returns what that returns.
    #[inline]
    pub fn update<R>(&mut self, key: K, change: impl FnOnce(&mut V) -> R) -> R {
        let mut value = self.get(key);
        let returned = change(&mut value);
        self.set(key, value);
        returned
    }

    /// Every key with its value, in the order of the keys' numbers. It goes through a copy, so the map may change
    /// meanwhile.
    #[inline]
    pub fn iter(&self) -> Entries<K, V, WORDS> {
        self.into_iter()
    }

    #[inline]
    fn numbers(&self) -> impl DoubleEndedIterator<Item = u128> {
        (0..Self::KEYS).map(|key| self.number_at(key))
    }
}

like_its_field!([K: Finite, V: Finite, const WORDS: usize] Map<K, V, WORDS>, words, |one, other| one.numbers().cmp(other.numbers()));

impl<K: Finite, V: Finite + Default, const WORDS: usize> Default for Map<K, V, WORDS> {
    #[inline]
    fn default() -> Self {
        // With this, the compiler's error for a map that is too small shows the user's call.
        _ = Self::KEYS;
        Self::filled(V::default())
    }
}

impl<K: Finite + fmt::Debug, V: Finite + fmt::Debug, const WORDS: usize> fmt::Debug
    for Map<K, V, WORDS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<K: Finite, V: Finite, const WORDS: usize> Finite for Map<K, V, WORDS> {
    const COUNT: u128 = Self::SIZE.count;
    const BITS: u64 = if Self::IS_DENSE { Self::KEYS as u64 * V::BITS } else { Self::SIZE.bits };

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        if Self::IS_DENSE {
            return value.words.read(0, Self::BITS.min(128));
        }
        value.numbers().rfold(0, |number, digit| number.wrapping_mul(V::COUNT).wrapping_add(digit))
    }

    #[inline(always)]
    fn from_number(mut number: u128) -> Self {
        if Self::IS_DENSE {
            return Self::of_words(Words::of_number(number));
        }
        let mut map = Self::of_words(Words::ZERO);
        for key in 0..Self::KEYS {
            let (rest, digit) = divide(number, V::COUNT, Self::COUNT);
            map.flip(key, digit);
            number = rest;
        }
        map
    }
}

impl<K: Finite + Symmetric, V: Finite + Symmetric, const WORDS: usize> Symmetric
    for Map<K, V, WORDS>
{
    const IDS: Ids = K::IDS.and(V::IDS).in_set();

    #[inline(always)]
    fn declare_ids(kinds: &mut Kinds) {
        <(K, V)>::declare_ids(kinds);
    }

    #[inline]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
        if !Self::IDS.are_any() {
            return *value;
        }
        let mut map = Self::of_words(Words::ZERO);
        for (key, mut number) in K::all().zip(value.numbers()) {
            if V::IDS.are_any() {
                number = V::number_of(V::renamed(&V::from_number(number), names));
            }
            map.flip(K::number_of(K::renamed(&key, names)) as usize, number);
        }
        map
    }

    #[inline]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
        if !Self::IDS.are_any() {
            return value.words.outline();
        }
        value.iter().map(|entry| Symmetric::outline(&entry, colours)).fold(0, add_member)
    }

    #[inline]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
        if !Self::IDS.are_any() {
            return;
        }
        for (key, number) in K::all().zip(value.numbers()) {
            let value = V::from_number(number);
            let outline =
                if V::IDS.are_any() { V::outline(&value, colours) } else { number as u64 };
            let place = mix(place ^ K::outline(&key, colours), outline);
            K::credit(&key, place, colours, sums);
            V::credit(&value, mix(place, 1), colours, sums);
        }
    }

    #[inline(always)]
    fn compare(one: &Self, other: &Self) -> Ordering {
        one.words.cmp(&other.words)
    }
}
