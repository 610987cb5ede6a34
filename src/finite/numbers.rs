//! The numbering of a type's values.

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;

use super::layout::{TOO_MANY, bits_for, refuse};

/// A type whose values have the numbers from 0 to `COUNT - 1`.
///
/// Derive it, with the feature `derive`. The numbers of structs, enums, tuples and arrays are in the order that
/// `#[derive(Ord)]` would give their values.
///
/// ```
/// use statewave::finite::{Below, Finite};
///
/// type Cell = (bool, Option<Below<2>>);
/// assert_eq!(Cell::COUNT, 6);
/// assert_eq!(Cell::all().nth(3), Some((true, None)));
/// ```
#[diagnostic::on_unimplemented(
    message = "the values of `{Self}` have no numbers",
    note = "for a type of yours, add `#[derive(Clone, Copy, Finite)]`",
    note = "in place of a number or a collection, use `Below`, `Id`, `Set`, `Map` or `List` of `statewave::finite`"
)]
pub trait Finite: Copy {
    /// The number of values, or `u128::MAX` if there are at least that many. Whatever needs the numbers of a type
    /// that is too large does not compile.
    const COUNT: u128;

    /// The bits that a number takes. A type with too many values overrides this, for the sake of the message.
    #[doc(hidden)]
    const BITS: u64 = bits_for(Self::COUNT);

    /// The number of `value`.
    fn number_of(value: Self) -> u128;

    /// The value that has this number, which must be below [`COUNT`](Self::COUNT).
    fn from_number(number: u128) -> Self;

    /// Every value, in the order of their numbers.
    #[inline]
    fn all() -> All<Self> {
        const {
            if Self::COUNT == TOO_MANY || Self::COUNT > usize::MAX as u128 {
                refuse("`all` cannot go through the values of a type of ", Self::BITS, " bits");
            }
        }
        All { numbers: 0..Self::COUNT as usize, values: PhantomData }
    }
}

/// The iterator of [`Finite::all`].
#[derive(Clone, Debug)]
#[must_use]
pub struct All<T> {
    numbers: Range<usize>,
    values: PhantomData<fn() -> T>,
}

impl<T: Finite> Iterator for All<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        self.numbers.next().map(|number| T::from_number(number as u128))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.numbers.size_hint()
    }
}

impl<T: Finite> DoubleEndedIterator for All<T> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        self.numbers.next_back().map(|number| T::from_number(number as u128))
    }
}

impl<T: Finite> ExactSizeIterator for All<T> {}

impl<T: Finite> FusedIterator for All<T> {}
