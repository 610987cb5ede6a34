//! `Finite` and `Symmetric` for the language's own types.

use std::array;
use std::cmp::Ordering;

use super::below::Below;
use super::layout::{Digits, Size, append};
use super::numbers::Finite;
use super::shape::{Ids, Kinds, PerId, Symmetric, mix};

impl Finite for bool {
    const COUNT: u128 = 2;

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.into()
    }

    #[inline(always)]
    fn from_number(number: u128) -> Self {
        number != 0
    }
}

macro_rules! unsigned {
    ($($type:ty),*) => {$(
        impl Finite for $type {
            const COUNT: u128 = 1 << Self::BITS;

            #[inline(always)]
            fn number_of(value: Self) -> u128 {
                value.into()
            }

            #[inline(always)]
            fn from_number(number: u128) -> Self {
                number as Self
            }
        }
    )*};
}

unsigned!(u8, u16, u32, u64);

/// Implements `Symmetric` for a type that holds no id, and that `$word` turns into its outline.
macro_rules! without_ids {
    ($([$($generics:tt)*] $type:ty),* => |$value:ident| $word:expr) => {$(
        impl<$($generics)*> Symmetric for $type {
            const IDS: Ids = Ids::NONE;

            #[inline(always)]
            fn declare_ids(_: &mut Kinds) {}

            #[inline(always)]
            fn renamed(value: &Self, _: PerId<'_, u8>) -> Self {
                *value
            }

            #[inline(always)]
            fn outline($value: &Self, _: PerId<'_, u16>) -> u64 {
                $word
            }

            #[inline(always)]
            fn credit(_: &Self, _: u64, _: PerId<'_, u16>, _: &mut [u64]) {}

            #[inline(always)]
            fn compare(one: &Self, other: &Self) -> Ordering {
                one.cmp(other)
            }
        }
    )*};
}

without_ids!([] bool, [] char, [] u8, [] u16, [] u32 => |value| u64::from(*value));
without_ids!([] u64 => |value| *value);
without_ids!([] i8, [] i16, [] i32, [] i64, [] isize, [] usize => |value| *value as u64);
without_ids!([const N: usize] Below<N> => |value| value.get() as u64);
without_ids!([] () => |_unit| 0);

impl Finite for () {
    const COUNT: u128 = 1;

    #[inline(always)]
    fn number_of((): Self) -> u128 {
        0
    }

    #[inline(always)]
    fn from_number(_: u128) -> Self {}
}

impl<T: Finite> Finite for Option<T> {
    const COUNT: u128 = Size::UNIT.plus(Size::of::<T>()).count;
    const BITS: u64 = Size::UNIT.plus(Size::of::<T>()).bits;

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.map_or(0, |it| T::number_of(it) + 1)
    }

    #[inline(always)]
    fn from_number(number: u128) -> Self {
        number.checked_sub(1).map(T::from_number)
    }
}

impl<T: Symmetric> Symmetric for Option<T> {
    const IDS: Ids = T::IDS;

    #[inline(always)]
    fn declare_ids(kinds: &mut Kinds) {
        T::declare_ids(kinds);
    }

    #[inline(always)]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
        value.as_ref().map(|it| T::renamed(it, names))
    }

    #[inline(always)]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
        value.as_ref().map_or(0, |it| mix(1, T::outline(it, colours)))
    }

    #[inline(always)]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
        value.iter().for_each(|it| T::credit(it, place, colours, sums));
    }

    #[inline(always)]
    fn compare(one: &Self, other: &Self) -> Ordering {
        match (one, other) {
            (Some(one), Some(other)) => T::compare(one, other),
            _ => one.is_some().cmp(&other.is_some()),
        }
    }
}

impl<T: Finite, const N: usize> Finite for [T; N] {
    const COUNT: u128 = Size::of::<T>().power(N).count;
    const BITS: u64 = Size::of::<T>().power(N).bits;

    #[inline(always)]
    fn number_of(value: Self) -> u128 {
        value.into_iter().fold(0, append)
    }

    #[inline(always)]
    fn from_number(number: u128) -> Self {
        let mut digits = Digits::new(number, Self::COUNT);
        array::from_fn(|_| digits.take())
    }
}

impl<T: Symmetric, const N: usize> Symmetric for [T; N] {
    const IDS: Ids = T::IDS.and(T::IDS);

    #[inline(always)]
    fn declare_ids(kinds: &mut Kinds) {
        T::declare_ids(kinds);
    }

    #[inline]
    fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
        value.each_ref().map(|it| T::renamed(it, names))
    }

    #[inline]
    fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
        value.iter().fold(0, |outline, it| mix(outline, T::outline(it, colours)))
    }

    #[inline]
    fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
        value.iter().zip(0..).for_each(|(it, at)| T::credit(it, mix(place, at), colours, sums));
    }

    #[inline]
    fn compare(one: &Self, other: &Self) -> Ordering {
        let mut orders = one.iter().zip(other).map(|(one, other)| T::compare(one, other));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

macro_rules! tuple {
    ($($part:ident $at:tt),*) => {
        impl<$($part: Finite),*> Finite for ($($part,)*) {
            const COUNT: u128 = Size::UNIT$(.times(Size::of::<$part>()))*.count;
            const BITS: u64 = Size::UNIT$(.times(Size::of::<$part>()))*.bits;

            #[inline(always)]
            fn number_of(value: Self) -> u128 {
                let mut number = 0;
                $(number = append(number, value.$at);)*
                number
            }

            #[inline(always)]
            fn from_number(number: u128) -> Self {
                let mut digits = Digits::new(number, Self::COUNT);
                ($(digits.take::<$part>(),)*)
            }
        }

        impl<$($part: Symmetric),*> Symmetric for ($($part,)*) {
            const IDS: Ids = Ids::NONE$(.and($part::IDS))*;

            #[inline(always)]
            fn declare_ids(kinds: &mut Kinds) {
                $($part::declare_ids(kinds);)*
            }

            #[inline(always)]
            fn renamed(value: &Self, names: PerId<'_, u8>) -> Self {
                ($($part::renamed(&value.$at, names),)*)
            }

            #[inline(always)]
            fn outline(value: &Self, colours: PerId<'_, u16>) -> u64 {
                let mut outline = 0;
                $(outline = mix(outline, $part::outline(&value.$at, colours));)*
                outline
            }

            #[inline(always)]
            fn credit(value: &Self, place: u64, colours: PerId<'_, u16>, sums: &mut [u64]) {
                $($part::credit(&value.$at, mix(place, $at), colours, sums);)*
            }

            #[inline(always)]
            fn compare(one: &Self, other: &Self) -> Ordering {
                Ordering::Equal$(.then_with(|| $part::compare(&one.$at, &other.$at)))*
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
