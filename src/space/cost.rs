//! What a move costs, and what a path does.
//!
//! A plain move costs the zero-sized [`Unit`]. Any other cost has a zero, a checked sum, and an unsigned key in the
//! same order, which for a float is its bits.

use std::fmt::Debug;

use crate::error::Stop;
use crate::limits::CostLimit;

/// The cost of a move or a path: any primitive integer of up to 64 bits, `f32` or `f64`.
///
/// | | as the cost of a move | as a bound |
/// | --- | --- | --- |
/// | below 0 | an error | counts as 0 |
/// | NaN | an error | an error |
/// | infinity | no move | a dead end |
/// | the greatest integer | a cost like any other | a dead end |
///
/// A sum never wraps: see [`CostOverflow`](crate::ErrorKind::CostOverflow). Floats are added from the start of a
/// path on, and a bound may be too high by what that rounding can explain. Under such a bound, the cost that is
/// found may be above the least by as much.
///
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a cost",
    note = "a cost is a primitive integer of up to 64 bits, `f32` or `f64`, with no wrapper"
)]
pub trait Cost: Amount {}

/// What the engines need of a [`Cost`].
///
/// Stores and queues hold only an amount's [`key`](Self::key), so they are compiled once for each [`Width`].
pub trait Amount: Copy + PartialOrd + Debug + Send + Sync + 'static {
    type Key: Width;

    const ZERO: Self;

    /// The most that a path can cost.
    const GREATEST: Self;

    /// The lower bound of a state from which no goal can be reached.
    const DEAD_END: Self;

    /// `None` if `other` is not [valid](Self::confirm_valid), or the sum is above `GREATEST`.
    fn plus(self, other: Self) -> Option<Self>;

    /// Fails if this is negative or NaN.
    #[inline]
    fn confirm_valid(self) -> Result<(), Stop> {
        match self.partial_cmp(&Self::ZERO) {
            None => Err(Stop::COST_IS_NAN),
            Some(order) if order.is_lt() => Err(Stop::COST_IS_NEGATIVE),
            Some(_) => Ok(()),
        }
    }

    #[inline(always)]
    fn at_least_zero(self) -> Self {
        if self < Self::ZERO { Self::ZERO } else { self }
    }

    /// A number that is in the same order as a sum.
    fn key(self) -> Self::Key;

    fn from_key(key: Self::Key) -> Self;

    fn to_limit(self) -> CostLimit;

    /// The greatest amount within a valid `limit`. `None` if the limit is above `GREATEST`.
    fn from_limit(limit: CostLimit) -> Option<Self>;

    /// The greatest depth that is less than the amount, if there is one.
    fn depth_below(self) -> Option<usize>;

    /// The greatest depth that is at most the amount.
    fn to_depth(self) -> usize;

    /// Whether this is above `other` by more than the rounding along a path of this many `moves` can explain.
    fn exceeds(self, other: Self, moves: usize) -> bool;

    /// Whether two costs of one move differ by more than rounding.
    fn differs_from(self, other: Self) -> bool {
        self.exceeds(other, 0) || other.exceeds(self, 0)
    }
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

macro_rules! widths {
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
    )*};
}

widths!(u32 => Narrow, u64 => Wide);

/// What a space says of one move's cost: a number, or nothing at all in the case of [`Unit`].
pub trait MoveCost: Copy {
    /// The cost of a path of such moves.
    type Sum: Amount;
    /// What a closure returns for one move to a state of type `S`.
    type Move<S>;

    /// No move costs less.
    const LEAST: Self::Sum;
    /// Whether every move costs `LEAST`.
    const IS_UNIFORM: bool;

    fn split<S>(item: Self::Move<S>) -> (S, Self);

    fn amount(self) -> Self::Sum;

    /// False for an infinite cost, which stands for no move.
    #[inline(always)]
    fn is_move(self) -> bool {
        Self::Sum::GREATEST == Self::Sum::DEAD_END || self.amount() != Self::Sum::DEAD_END
    }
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

impl<C: Amount> MoveCost for C {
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
