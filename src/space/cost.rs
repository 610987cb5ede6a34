//! What a move costs, and what a path does.

use std::fmt::Debug;

/// The cost of a path, or a lower bound on one. It is never negative.
///
/// Stores and queues hold only a cost's [`key`](Self::key), so they are compiled once for each [`Width`].
pub trait Cost: Copy + PartialOrd + Debug {
    type Key: Width;

    const ZERO: Self;

    /// The lower bound of a state from which no goal can be reached.
    const DEAD_END: Self;

    /// `None` if the sum is too large for the type.
    fn checked_add(self, other: Self) -> Option<Self>;

    /// A number that is in the same order as the cost.
    fn key(self) -> Self::Key;

    fn from_key(key: Self::Key) -> Self;

    /// The greatest cost that is at most `depth`.
    fn from_depth(depth: usize) -> Self;

    /// The greatest depth that is less than the cost, if there is one.
    fn depth_below(self) -> Option<usize>;

    /// The greatest depth that is at most the cost.
    fn to_depth(self) -> usize;

    /// Whether this estimate is above `cost` by more than rounding can explain.
    fn overestimates(self, cost: Self) -> bool;
}

/// The unsigned integer that holds the key of a [`Cost`].
pub trait Width: Copy + Ord + Debug + Into<u64> {
    /// Takes back a key that was widened to a `u64`.
    fn narrow(key: u64) -> Self;

    /// Hides the width of `value`, so that one field can hold either kind.
    fn erase<F: ForWidth>(value: F::Of<Self>) -> AnyWidth<F>;

    /// The value that was erased, if it has this width.
    fn recover<F: ForWidth>(any: AnyWidth<F>) -> Option<F::Of<Self>>;
}

/// Names a type for each [`Width`].
pub trait ForWidth {
    type Of<W: Width>;
}

#[allow(missing_debug_implementations, reason = "no user can name it")]
pub enum AnyWidth<F: ForWidth> {
    Narrow(F::Of<u32>),
    Wide(F::Of<u64>),
}

macro_rules! unsigned_costs {
    ($($integer:ty => $variant:ident),*) => {$(
        impl Width for $integer {
            #[inline(always)]
            fn narrow(key: u64) -> Self {
                key as Self
            }

            #[inline]
            fn erase<F: ForWidth>(value: F::Of<Self>) -> AnyWidth<F> {
                AnyWidth::$variant(value)
            }

            #[inline]
            fn recover<F: ForWidth>(any: AnyWidth<F>) -> Option<F::Of<Self>> {
                match any {
                    AnyWidth::$variant(value) => Some(value),
                    _ => None,
                }
            }
        }

        impl Cost for $integer {
            type Key = Self;

            const ZERO: Self = 0;
            const DEAD_END: Self = Self::MAX;

            #[inline(always)]
            fn checked_add(self, other: Self) -> Option<Self> {
                self.checked_add(other)
            }

            #[inline(always)]
            fn key(self) -> Self {
                self
            }

            #[inline(always)]
            fn from_key(key: Self) -> Self {
                key
            }

            #[inline]
            fn from_depth(depth: usize) -> Self {
                depth.try_into().unwrap_or(Self::MAX)
            }

            #[inline]
            fn depth_below(self) -> Option<usize> {
                self.checked_sub(1).map(Cost::to_depth)
            }

            #[inline]
            fn to_depth(self) -> usize {
                self.try_into().unwrap_or(usize::MAX)
            }

            #[inline]
            fn overestimates(self, cost: Self) -> bool {
                self > cost
            }
        }
    )*};
}

unsigned_costs!(u32 => Narrow, u64 => Wide);

/// What a space says of one move's cost: a number, or nothing at all in the case of [`Unit`].
pub trait MoveCost: Copy {
    /// The cost of a path of such moves.
    type Sum: Cost;
    /// What a closure returns for one move to a state of type `S`.
    type Move<S>;

    /// No move costs less.
    const LEAST: Self::Sum;
    /// Whether every move costs `LEAST`.
    const IS_UNIFORM: bool;

    fn split<S>(item: Self::Move<S>) -> (S, Self);

    fn amount(self) -> Self::Sum;
}

/// The cost of a plain move, which is 1 and takes no room.
#[derive(Clone, Copy, Debug)]
pub struct Unit;

impl MoveCost for Unit {
    /// A store numbers its states with a `u32`, so none of its paths has more moves than that holds.
    type Sum = u32;
    type Move<S> = S;

    const LEAST: u32 = 1;
    const IS_UNIFORM: bool = true;

    #[inline(always)]
    fn split<S>(state: S) -> (S, Self) {
        (state, Self)
    }

    #[inline(always)]
    fn amount(self) -> u32 {
        1
    }
}

impl<C: Cost> MoveCost for C {
    type Sum = C;
    type Move<S> = (S, C);

    const LEAST: C = C::ZERO;
    const IS_UNIFORM: bool = false;

    #[inline(always)]
    fn split<S>(pair: (S, C)) -> (S, C) {
        pair
    }

    #[inline(always)]
    fn amount(self) -> C {
        self
    }
}
