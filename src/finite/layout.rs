//! How the parts of a value make its number and its word. The derives call this too.
//!
//! Numbers and words go into folders, so they are a format. Counts are constants, so once these functions are
//! inlined the compiler folds most of their arithmetic.

use super::numbers::Finite;
use crate::state::Word;

/// The count of a type that has at least this number of values.
pub(super) const TOO_MANY: u128 = u128::MAX;

/// The ranked store takes no more.
const MOST_RANK_BITS: u64 = 48;

/// The bits that the numbers below `count` take.
pub(super) const fn bits_for(count: u128) -> u64 {
    (u128::BITS - count.saturating_sub(1).leading_zeros()) as u64
}

/// The count and the bits of a type.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub count: u128,
    pub bits: u64,
}

impl Size {
    /// That of an enum with no variants.
    pub const EMPTY: Self = Self { count: 0, bits: 0 };
    /// That of a struct with no fields.
    pub const UNIT: Self = Self { count: 1, bits: 0 };

    pub const fn of<T: Finite>() -> Self {
        Self { count: T::COUNT, bits: T::BITS }
    }

    /// A type with too many values has no numbers, so it is given more bits than any number has.
    const fn new(count: u128, bits_if_too_many: u64) -> Self {
        let bits = match count {
            TOO_MANY if bits_if_too_many > 128 => bits_if_too_many,
            TOO_MANY => 129,
            _ => bits_for(count),
        };
        Self { count, bits }
    }

    /// With one more field.
    pub const fn times(self, field: Self) -> Self {
        Self::new(self.count.saturating_mul(field.count), self.bits.saturating_add(field.bits))
    }

    /// With one more variant.
    pub const fn plus(self, variant: Self) -> Self {
        let wider = if self.bits > variant.bits { self.bits } else { variant.bits };
        Self::new(self.count.saturating_add(variant.count), wider)
    }

    /// That of an array.
    pub(super) const fn power(self, length: usize) -> Self {
        let exponent = if length > 256 { 256 } else { length as u32 };
        Self::new(self.count.saturating_pow(exponent), self.bits.saturating_mul(length as u64))
    }

    /// For `derive(Ranked)`.
    pub const fn ranks(self) -> u64 {
        if self.bits > MOST_RANK_BITS {
            refuse(
                "this state takes ",
                self.bits,
                " bits, and `Ranked` has 48; derive `Packed`, or serde's traits for `encoded`",
            );
        }
        self.count as u64
    }
}

/// The number of the fields so far, and then of `field`.
#[inline(always)]
pub fn append<T: Finite>(number: u128, field: T) -> u128 {
    number.wrapping_mul(T::COUNT).wrapping_add(T::number_of(field))
}

/// Takes apart what [`append`] has put together, from the first field on.
#[derive(Debug)]
pub struct Digits {
    number: u128,
    /// The number of values of the fields that are left.
    count: u128,
}

impl Digits {
    #[inline(always)]
    pub fn new(number: u128, count: u128) -> Self {
        Self { number, count }
    }

    #[inline(always)]
    pub fn take<T: Finite>(&mut self) -> T {
        let (weight, _) = divide(self.count, T::COUNT, self.count);
        let (digit, rest) = divide(self.number, weight, self.count);
        *self = Self { number: rest, count: weight };
        T::from_number(digit)
    }
}

/// The quotient and the remainder, where neither number is above `most`. Narrow division is far quicker.
#[inline(always)]
pub(super) fn divide(number: u128, divisor: u128, most: u128) -> (u128, u128) {
    if most <= u32::MAX.into() {
        let (number, divisor) = (number as u32, divisor as u32);
        ((number / divisor).into(), (number % divisor).into())
    } else if most <= u64::MAX.into() {
        let (number, divisor) = (number as u64, divisor as u64);
        ((number / divisor).into(), (number % divisor).into())
    } else {
        (number / divisor, number % divisor)
    }
}

/// The bits of the narrowest word that holds a state of this number of `bits`.
pub const fn word_bits(bits: u64) -> usize {
    match bits {
        0..=32 => 32,
        33..=64 => 64,
        65..=128 => 128,
        _ => refuse(
            "this state takes ",
            bits,
            " bits, and `Packed` has 128; derive serde's traits instead, and use `encoded`",
        ),
    }
}

/// Names a word by its bits.
#[derive(Debug)]
pub struct Bits<const N: usize>;

pub trait HasWord {
    type Word: Word;
}

impl HasWord for Bits<32> {
    type Word = u32;
}

impl HasWord for Bits<64> {
    type Word = u64;
}

impl HasWord for Bits<128> {
    type Word = u128;
}

/// The fields of a word, from its lowest bits up. Each has a whole number of bits.
#[derive(Debug)]
pub struct Fields {
    pub word: u128,
    offset: u32,
}

impl Fields {
    #[inline(always)]
    pub fn new(word: u128) -> Self {
        Self { word, offset: 0 }
    }

    #[inline(always)]
    pub fn put<T: Finite>(&mut self, field: T) {
        self.word |= T::number_of(field).unbounded_shl(self.offset);
        self.offset += T::BITS as u32;
    }

    #[inline(always)]
    pub fn take<T: Finite>(&mut self) -> T {
        let number = self.word.unbounded_shr(self.offset) & low_bits(T::BITS);
        self.offset += T::BITS as u32;
        T::from_number(number)
    }
}

#[inline(always)]
pub(super) const fn low_bits(count: u64) -> u128 {
    !u128::MAX.unbounded_shl(count as u32)
}

/// Stops the compiler with a message that holds a number. A constant cannot call `format!`.
pub(super) const fn refuse(before: &str, number: u64, after: &str) -> ! {
    let mut buffer = [0; 256];
    let (head, rest) = buffer.split_at_mut(before.len());
    head.copy_from_slice(before.as_bytes());
    let digits = if number == 0 { 1 } else { number.ilog10() as usize + 1 };
    let mut at = 0;
    while at < digits {
        rest[at] = b'0' + (number / 10_u64.pow((digits - 1 - at) as u32) % 10) as u8;
        at += 1;
    }
    rest.split_at_mut(digits).1.split_at_mut(after.len()).0.copy_from_slice(after.as_bytes());
    match str::from_utf8(buffer.split_at(before.len() + digits + after.len()).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}
