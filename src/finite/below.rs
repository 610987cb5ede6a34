//! A bounded number.

use std::fmt;

use super::numbers::Finite;

/// A number from 0 to `N - 1`, such as a clock or a round. `N` is at most 2^32.
///
/// ```
/// use statewave::finite::Below;
///
/// let round = Below::<3>::new(1).unwrap();
/// assert_eq!(round.checked_add(1).map(Below::get), Some(2));
/// assert_eq!(round.checked_add(2), None);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Below<const N: usize>(u32);

impl<const N: usize> Below<N> {
    /// `None` unless `number` is below `N`.
    #[inline]
    #[must_use]
    pub const fn new(number: usize) -> Option<Self> {
        if (number as u128) < Self::COUNT { Some(Self(number as u32)) } else { None }
    }

    /// The number.
    #[inline]
    #[must_use]
    pub const fn get(self) -> usize {
        self.0 as usize
    }

    /// `None` unless the sum is below `N`.
    #[inline]
    #[must_use]
    pub fn checked_add(self, more: usize) -> Option<Self> {
        Self::new(self.get().checked_add(more)?)
    }

    /// `None` if the difference is negative.
    #[inline]
    #[must_use]
    pub fn checked_sub(self, less: usize) -> Option<Self> {
        Self::new(self.get().checked_sub(less)?)
    }
}

/// Zero.
impl<const N: usize> Default for Below<N> {
    #[inline]
    fn default() -> Self {
        const { Self::new(0).expect("no number is below 0") }
    }
}

impl<const N: usize> Finite for Below<N> {
    const COUNT: u128 = {
        assert!(N as u64 <= 1 << 32, "the `N` of `Below` is at most 2^32");
        N as u128
    };

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.0.into()
    }

    #[inline(always)]
    fn from_number(number: u128) -> Self {
        Self(number as u32)
    }
}

impl<const N: usize> fmt::Debug for Below<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl<const N: usize> fmt::Display for Below<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}
