//! A short list, kept in place.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::{error, fmt};

use super::layout::{Size, append, divide};
use super::numbers::Finite;
use super::shape::{Ids, Kinds, PerId, Symmetric};

/// Up to `MOST` values in order, such as a log or a channel.
///
/// ```
/// use statewave::finite::List;
///
/// let mut channel = List::<bool, 2>::new();
/// assert!(channel.push(true).is_ok() && channel.push(false).is_ok() && channel.push(true).is_err());
/// assert_eq!(channel.pop_front(), Some(true));
/// assert_eq!(format!("{channel:?}"), "[false]");
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct List<T, const MOST: usize> {
    /// No value follows a `None`.
    pub(super) slots: [Option<T>; MOST],
}

/// The error of [`List::push`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Full;

impl fmt::Display for Full {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the list is full; raise its `MOST`, or leave out the move")
    }
}

impl error::Error for Full {}

impl<T: Finite, const MOST: usize> List<T, MOST> {
    /// A list is empty, or a value and a shorter list.
    const SIZE: Size = {
        let (mut size, mut length) = (Size::UNIT, 0);
        while length < MOST {
            size = Size::UNIT.plus(size.times(Size::of::<T>()));
            length += 1;
        }
        size
    };

    /// The empty list.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self { slots: [None; MOST] }
    }

    /// Adds `value` at the end.
    ///
    /// # Errors
    ///
    /// If the list has `MOST` values. It then stays as it is.
    #[inline]
    pub fn push(&mut self, value: T) -> Result<(), Full> {
        *self.slots.iter_mut().find(|slot| slot.is_none()).ok_or(Full)? = Some(value);
        Ok(())
    }

    /// Takes out the first value, if there is one.
    #[inline]
    pub fn pop_front(&mut self) -> Option<T> {
        self.remove(0)
    }

    /// Takes out the value at this index, if there is one. The later ones move up.
    #[inline]
    pub fn remove(&mut self, at: usize) -> Option<T> {
        let value = self.get(at)?;
        self.slots.copy_within(at + 1.., at);
        self.slots[MOST - 1] = None;
        Some(value)
    }

    /// The value at this index, if there is one.
    #[inline]
    #[must_use]
    pub fn get(&self, at: usize) -> Option<T> {
        *self.slots.get(at)?
    }

    /// The values, from the first. It goes through a copy, so the list may change meanwhile.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = T> + Clone + use<T, MOST> {
        (*self).into_iter()
    }

    /// The number of values.
    #[inline]
    #[must_use]
    pub fn len(&self) -> usize {
        self.slots.iter().flatten().count()
    }

    /// Whether it has no value.
    #[inline]
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.get(0).is_none()
    }
}

impl<T: Finite, const MOST: usize> Default for List<T, MOST> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Finite + Hash, const MOST: usize> Hash for List<T, MOST> {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if Self::BITS <= 64 {
            hasher.write_u64(Self::number_of(*self) as u64)
        } else {
            self.slots.hash(hasher)
        }
    }
}

impl<T: Finite + fmt::Debug, const MOST: usize> fmt::Debug for List<T, MOST> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The values are the digits of a bijective numeral, the first the lowest. So no number is left unused.
impl<T: Finite, const MOST: usize> Finite for List<T, MOST> {
    const COUNT: u128 = Self::SIZE.count;
    const BITS: u64 = Self::SIZE.bits;

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.slots.iter().rfold(0, |rest, slot| slot.map_or(0, |it| append(rest, it) + 1))
    }

    #[inline(always)]
    fn from_number(mut number: u128) -> Self {
        let mut list = Self::new();
        for slot in &mut list.slots {
            let Some(digits) = number.checked_sub(1) else { break };
            let (rest, first) = divide(digits, T::COUNT, Self::COUNT);
            (number, *slot) = (rest, Some(T::from_number(first)));
        }
        list
    }
}

impl<T: Symmetric, const MOST: usize> Symmetric for List<T, MOST> {
    const IDS: Ids = T::IDS.and(T::IDS);

    #[inline(always)]
    fn declare_ids(kinds: &mut Kinds) {
        T::declare_ids(kinds);
    }

    #[inline]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
        Self { slots: Symmetric::renamed(&value.slots, names) }
    }

    #[inline]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
        Symmetric::outline(&value.slots, colours)
    }

    #[inline]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
        Symmetric::credit(&value.slots, place, colours, sums);
    }

    #[inline]
    fn compare(one: &Self, other: &Self) -> Ordering {
        Symmetric::compare(&one.slots, &other.slots)
    }
}
