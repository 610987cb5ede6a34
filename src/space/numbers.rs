//! The primitive numbers as costs.

use super::cost::{Amount, Cost};
use crate::limits::CostLimit;

macro_rules! integers {
    ($($integer:ty => $key:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Cost for $integer {}

        impl Amount for $integer {
            type Key = $key;

            const ZERO: Self = 0;
            const GREATEST: Self = Self::MAX;
            const DEAD_END: Self = Self::MAX;

            #[inline(always)]
            fn plus(self, other: Self) -> Option<Self> {
                self.checked_add(other).filter(|_| other >= Self::ZERO)
            }

            #[inline(always)]
            fn key(self) -> $key {
                self as $key
            }

            #[inline(always)]
            fn from_key(key: $key) -> Self {
                key as Self
            }

            fn to_limit(self) -> CostLimit {
                u64::try_from(self).map_or(CostLimit::Real(self as f64), CostLimit::Whole)
            }

            #[inline]
            fn from_limit(limit: CostLimit) -> Option<Self> {
                match limit {
                    CostLimit::Whole(limit) => limit.try_into().ok(),
                    CostLimit::Real(limit) => (limit as u128).try_into().ok(),
                }
            }

            #[inline]
            fn depth_below(self) -> Option<usize> {
                (self > 0).then(|| (self - 1).to_depth())
            }

            #[inline]
            fn to_depth(self) -> usize {
                self.at_least_zero().try_into().unwrap_or(usize::MAX)
            }

            #[inline]
            fn exceeds(self, other: Self, _: usize) -> bool {
                self > other
            }
        }
    )*};
}

integers!(u8 => u32, u16 => u32, u32 => u32, u64 => u64, usize => u64);
integers!(i8 => u32, i16 => u32, i32 => u32, i64 => u64, isize => u64);

/// Working out a move's cost or a bound may round this many times, apart from the sums.
const FURTHER_ROUNDINGS: usize = 16;

macro_rules! floats {
    ($($float:ty => $key:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Cost for $float {}

        impl Amount for $float {
            type Key = $key;

            const ZERO: Self = 0.0;
            const GREATEST: Self = Self::MAX;
            const DEAD_END: Self = Self::INFINITY;

            #[inline(always)]
            fn plus(self, other: Self) -> Option<Self> {
                Some(self + other).filter(|&sum| other >= 0.0 && sum <= Self::MAX)
            }

            /// The bits of floats that have no sign are in their order. A sum from 0 is never `-0.0`.
            #[inline(always)]
            fn key(self) -> $key {
                self.to_bits()
            }

            #[inline(always)]
            fn from_key(key: $key) -> Self {
                Self::from_bits(key)
            }

            fn to_limit(self) -> CostLimit {
                CostLimit::Real(self.into())
            }

            fn from_limit(limit: CostLimit) -> Option<Self> {
                let limit = match limit {
                    CostLimit::Whole(limit) => limit as f64,
                    CostLimit::Real(limit) => limit,
                };
                let nearest = limit as Self;
                let within = if f64::from(nearest) > limit { nearest.next_down() } else { nearest };
                (limit <= Self::MAX.into()).then_some(within)
            }

            #[inline]
            fn depth_below(self) -> Option<usize> {
                // The layer may be too high by rounding, and a goal as much cheaper.
                let depth = (self * (1.0 - Self::EPSILON.sqrt())) as usize;
                (self > 0.0).then_some(depth)
            }

            #[inline]
            fn to_depth(self) -> usize {
                self as usize
            }

            #[inline]
            fn exceeds(self, other: Self, moves: usize) -> bool {
                self - other > other * (moves.saturating_add(FURTHER_ROUNDINGS) as Self * Self::EPSILON)
            }
        }
    )*};
}

floats!(f32 => u32, f64 => u64);
