//! One of several interchangeable things.

use std::any::TypeId;
use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;

use super::numbers::Finite;
use super::shape::{Ids, Kinds, PerId, Symmetric};
use super::words::like_its_field;

/// One of `N` interchangeable things, such as processes or values. `N` is at most 256.
///
/// [`least_renaming`](Symmetric::least_renaming) renames the ids of each type among themselves. `Kind` is any
/// marker, which tells apart two kinds of the same number.
///
/// ```
/// use statewave::finite::{Finite, Id};
///
/// enum Servers {}
/// type Server = Id<3, Servers>;
/// assert_eq!(Vec::from_iter(Server::all().map(Server::get)), [0, 1, 2]);
/// ```
///
/// A model that is searched up to renaming may test ids only for equality. One that orders them, or uses their
/// numbers, does not have that symmetry, and a query that sees this fails.
pub struct Id<const N: usize, Kind: ?Sized = ()> {
    number: u8,
    kind: PhantomData<fn() -> Kind>,
}

impl<const N: usize, Kind: ?Sized> Id<N, Kind> {
    /// `None` unless `number` is below `N`.
    #[inline]
    #[must_use]
    pub const fn new(number: usize) -> Option<Self> {
        if (number as u128) < Self::COUNT {
            Some(Self { number: number as u8, kind: PhantomData })
        } else {
            None
        }
    }

    /// The id's number.
    #[inline]
    #[must_use]
    pub const fn get(self) -> usize {
        self.number as usize
    }
}

like_its_field!([const N: usize, Kind: ?Sized] Id<N, Kind>, number, |one, other| one.number.cmp(&other.number));

impl<const N: usize, Kind: ?Sized> Finite for Id<N, Kind> {
    const COUNT: u128 = {
        assert!(N <= 256, "the `N` of `Id` is at most 256");
        N as u128
    };

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.number.into()
    }

    #[inline(always)]
    fn from_number(number: u128) -> Self {
        Self { number: number as u8, kind: PhantomData }
    }
}

impl<const N: usize, Kind: ?Sized + 'static> Symmetric for Id<N, Kind> {
    const IDS: Ids = Ids::ONE;

    #[inline(always)]
    fn declare_ids(kinds: &mut Kinds) {
        kinds.add(TypeId::of::<Self>(), N);
    }

    #[inline(always)]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
        Self {
            number: names.values[names.place(TypeId::of::<Self>(), value.get())],
            kind: PhantomData,
        }
    }

    #[inline(always)]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
        colours.values[colours.place(TypeId::of::<Self>(), value.get())].into()
    }

    #[inline(always)]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
        let sum = &mut sums[colours.place(TypeId::of::<Self>(), value.get())];
        *sum = sum.wrapping_add(place);
    }

    #[inline(always)]
    fn compare(one: &Self, other: &Self) -> Ordering {
        one.cmp(other)
    }
}

impl<const N: usize, Kind: ?Sized> fmt::Debug for Id<N, Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.number, f)
    }
}

impl<const N: usize, Kind: ?Sized> fmt::Display for Id<N, Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.number, f)
    }
}
