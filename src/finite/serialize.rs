//! Serde's traits. A container is written as its words or its values' numbers, so what it holds needs none.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::{SerializeSeq, SerializeTuple};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::layout::TOO_MANY;
use super::words::Words;
use super::{Below, Finite, Id, List, Map, Set};

fn is_number_of<T: Finite>(number: u128) -> bool {
    number < T::COUNT || T::COUNT == TOO_MANY
}

fn not_a_value<T, E: Error>() -> E {
    E::custom(format_args!("this is no value of `{}`", std::any::type_name::<T>()))
}

/// A value, written as its number: a `u64`, or a `u128` for a type that needs one.
struct Numbered<T>(T);

impl<T: Finite> Numbered<T> {
    const IS_WIDE: bool = {
        assert!(T::BITS <= 128, "serde's traits need a `List`'s values to take at most 128 bits");
        T::BITS > 64
    };
}

impl<T: Finite> Serialize for Numbered<T> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let number = T::number_of(self.0);
        if Self::IS_WIDE {
            serializer.serialize_u128(number)
        } else {
            serializer.serialize_u64(number as u64)
        }
    }
}

impl<'de, T: Finite> Deserialize<'de> for Numbered<T> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = if Self::IS_WIDE {
            u128::deserialize(deserializer)?
        } else {
            u64::deserialize(deserializer)?.into()
        };
        is_number_of::<T>(number)
            .then(|| Self(T::from_number(number)))
            .ok_or_else(not_a_value::<T, _>)
    }
}

macro_rules! as_its_number {
    ([$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> Serialize for $type {
            #[inline]
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Numbered(*self).serialize(serializer)
            }
        }

        impl<'de, $($generics)*> Deserialize<'de> for $type {
            #[inline]
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Numbered::deserialize(deserializer).map(|it| it.0)
            }
        }
    };
}

as_its_number!([const N: usize] Below<N>);
as_its_number!([const N: usize, Kind: ?Sized] Id<N, Kind>);

/// Serde has arrays only up to a length of 32, so the words are a tuple.
impl<const N: usize> Serialize for Words<N> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut tuple = serializer.serialize_tuple(N)?;
        self.0.iter().try_for_each(|word| tuple.serialize_element(word))?;
        tuple.end()
    }
}

/// Reads a sequence into a `T`.
struct Filling<T>(PhantomData<T>);

impl<'de, const N: usize> Visitor<'de> for Filling<Words<N>> {
    type Value = Words<N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{N} words")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Words<N>, A::Error> {
        let mut words = Words::ZERO;
        for (at, word) in words.0.iter_mut().enumerate() {
            *word = sequence.next_element()?.ok_or_else(|| A::Error::invalid_length(at, &self))?;
        }
        Ok(words)
    }
}

/// The words of a container `T`, of which only the first `bits` may be in use.
#[inline]
fn read_words<'de, T, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
    bits: usize,
) -> Result<Words<N>, D::Error> {
    let words = deserializer.deserialize_tuple(N, Filling::<Words<N>>(PhantomData))?;
    let is_spare_clear =
        |(at, word): (usize, &u64)| word.unbounded_shr(bits.saturating_sub(64 * at) as u32) == 0;
    words.0.iter().enumerate().all(is_spare_clear).then_some(words).ok_or_else(not_a_value::<T, _>)
}

impl<T, const WORDS: usize> Serialize for Set<T, WORDS> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.words.serialize(serializer)
    }
}

impl<'de, T: Finite, const WORDS: usize> Deserialize<'de> for Set<T, WORDS> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_words::<Self, D, WORDS>(deserializer, T::COUNT as usize).map(Self::of_words)
    }
}

impl<K, V, const WORDS: usize> Serialize for Map<K, V, WORDS> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.words.serialize(serializer)
    }
}

impl<'de, K: Finite, V: Finite, const WORDS: usize> Deserialize<'de> for Map<K, V, WORDS> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let map = Self::of_words(read_words::<Self, D, WORDS>(
            deserializer,
            Self::KEYS * V::BITS as usize,
        )?);
        let is_valid = (0..Self::KEYS).all(|key| is_number_of::<V>(map.number_at(key)));
        is_valid.then_some(map).ok_or_else(not_a_value::<Self, _>)
    }
}

impl<T: Finite, const MOST: usize> Serialize for List<T, MOST> {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sequence = serializer.serialize_seq(Some(self.len()))?;
        self.iter().try_for_each(|value| sequence.serialize_element(&Numbered(value)))?;
        sequence.end()
    }
}

impl<'de, T: Finite, const MOST: usize> Visitor<'de> for Filling<List<T, MOST>> {
    type Value = List<T, MOST>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "up to {MOST} numbers")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let mut list = List::new();
        while let Some(Numbered(value)) = sequence.next_element()? {
            list.push(value).map_err(|_| A::Error::invalid_length(MOST + 1, &self))?;
        }
        Ok(list)
    }
}

impl<'de, T: Finite, const MOST: usize> Deserialize<'de> for List<T, MOST> {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Filling::<Self>(PhantomData))
    }
}
