//! A checksum of the names in a type: each enum's variants and each struct's fields, in their order.
//!
//! Postcard stores a variant as its number, so the same bytes mean another state once two variants have
//! changed places. No start need show those variants. So the type is asked to deserialise itself from
//! made-up values, again and again until every variant has had its turn, and serde is told the names.

use std::any::type_name;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::value::{Error, U32Deserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use twox_hash::XxHash64;

type Name = &'static str;
type Names = &'static [Name];

/// A recursive variant cannot be built until another variant is known to end the recursion, so the
/// variants have a second turn.
const ROUNDS: usize = 2;

pub(super) fn names_of<S: DeserializeOwned>() -> u64 {
    let mut tracer = Tracer::default();
    // A hand-written `Deserialize` may panic at a made-up value. The names so far then have to do.
    _ = catch_unwind(AssertUnwindSafe(|| tracer.trace::<S>()));
    let mut checksum = XxHash64::default();
    for (name, parts) in &tracer.names {
        for word in [name].into_iter().chain(*parts).chain([&"end"]) {
            checksum.write(word.as_bytes());
            checksum.write(b" ");
        }
    }
    checksum.finish()
}

/// Types are told apart by `type_name`, which never enters the checksum.
#[derive(Default)]
struct Tracer {
    /// Each enum, struct and struct variant, with its variants or fields.
    names: BTreeSet<(Name, Names)>,
    enums: BTreeMap<Name, Turns>,
    /// The enums, options and collections that are being built.
    enclosing: Vec<Name>,
    /// Goes up each time that an enum needs another pass.
    passes_wanted: u64,
}

#[derive(Clone, Copy, Default)]
struct Turns {
    /// The first variant that is not wholly traced.
    next: u32,
    /// The first variant that gave a value.
    buildable: Option<u32>,
}

impl Tracer {
    fn trace<S: DeserializeOwned>(&mut self) {
        for _ in 0..ROUNDS {
            self.enums.values_mut().for_each(|turns| turns.next = 0);
            loop {
                let before = self.passes_wanted;
                _ = S::deserialize(&mut *self);
                if self.passes_wanted == before {
                    break;
                }
            }
        }
    }

    /// Calls `build` for a `T`, and tells it whether that lies within another `T`.
    fn enter<T>(
        &mut self,
        build: impl FnOnce(&mut Self, bool) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let is_nested = self.enclosing.contains(&type_name::<T>());
        self.enclosing.push(type_name::<T>());
        let value = build(self, is_nested);
        self.enclosing.pop();
        value
    }

    fn parts(&mut self, count: usize) -> Parts<'_> {
        Parts { tracer: self, left: count }
    }
}

/// For values that have no parts. A number is 1, which the `NonZero` types take too.
macro_rules! leaves {
    ($($method:ident => $visit:ident($($value:expr)?)),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit($($value)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Tracer {
    type Error = Error;

    leaves! {
        deserialize_bool => visit_bool(false), deserialize_char => visit_char('1'),
        deserialize_i8 => visit_i8(1), deserialize_i16 => visit_i16(1),
        deserialize_i32 => visit_i32(1), deserialize_i64 => visit_i64(1),
        deserialize_u8 => visit_u8(1), deserialize_u16 => visit_u16(1),
        deserialize_u32 => visit_u32(1), deserialize_u64 => visit_u64(1),
        deserialize_i128 => visit_i128(1), deserialize_u128 => visit_u128(1),
        deserialize_f32 => visit_f32(1.0), deserialize_f64 => visit_f64(1.0),
        deserialize_str => visit_str("1"), deserialize_string => visit_str("1"),
        deserialize_bytes => visit_bytes(&[]), deserialize_byte_buf => visit_bytes(&[]),
        deserialize_unit => visit_unit(), deserialize_any => visit_unit(),
        deserialize_identifier => visit_unit(), deserialize_ignored_any => visit_unit()
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter(|tracer, is_nested| match is_nested {
            true => visitor.visit_none(),
            false => visitor.visit_some(tracer),
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter(|tracer, is_nested| visitor.visit_seq(tracer.parts(usize::from(!is_nested))))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.enter(|tracer, is_nested| visitor.visit_map(tracer.parts(usize::from(!is_nested))))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: Name,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.parts(len))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: Name,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_seq(self.parts(len))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.names.insert((name, fields));
        visitor.visit_seq(self.parts(fields.len()))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.names.insert((name, variants));
        self.enter(|tracer, is_nested| {
            let key = type_name::<V::Value>();
            let mut turns = tracer.enums.get(key).copied().unwrap_or_default();
            if is_nested || turns.next as usize == variants.len() {
                let index = turns.buildable.ok_or_else(|| Error::custom("no variant is known"))?;
                return visitor.visit_enum(Variant {
                    tracer,
                    name: variants[index as usize],
                    index,
                });
            }
            let (index, wanted_before) = (turns.next, tracer.passes_wanted);
            let value =
                visitor.visit_enum(Variant { tracer, name: variants[index as usize], index });
            if value.is_ok() {
                turns.buildable.get_or_insert(index);
            }
            // A variant keeps its turn until the enums within it have had all theirs.
            if tracer.passes_wanted == wanted_before {
                turns.next += 1;
            }
            // A failure has hidden whatever follows this enum.
            if (turns.next as usize) < variants.len() || value.is_err() {
                tracer.passes_wanted += 1;
            }
            tracer.enums.insert(key, turns);
            value
        })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The items of a sequence, the entries of a map, or the fields of a struct.
struct Parts<'a> {
    tracer: &'a mut Tracer,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.tracer).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        seed.deserialize(&mut *self.tracer)
    }
}

struct Variant<'a> {
    tracer: &'a mut Tracer,
    name: Name,
    index: u32,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<(T::Value, Self), Error> {
        Ok((seed.deserialize(U32Deserializer::new(self.index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<(), Error> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.tracer)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        self.tracer.deserialize_tuple(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Error> {
        self.tracer.deserialize_struct(self.name, fields, visitor)
    }
}

#[cfg(test)]
#[expect(dead_code, reason = "only the names of these types are read")]
mod tests {
    use std::collections::BTreeMap;
    use std::num::NonZero;

    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize)]
    struct Machine {
        speed: NonZero<u8>,
        program: Term,
        next: Option<Box<Machine>>,
        stock: BTreeMap<String, Vec<(u8, Metal)>>,
    }

    #[derive(Deserialize)]
    enum Term {
        Pair(Box<Term>, Box<Term>, Operator),
        Leaf { value: i32 },
    }

    #[derive(Deserialize)]
    enum Operator {
        Add,
        Turn(Side),
    }

    #[derive(Deserialize)]
    enum Side {
        Left,
        Right,
    }

    #[derive(Deserialize)]
    enum Metal {
        Gold,
        Tin,
    }

    #[test]
    fn names_are_found_behind_recursion_collections_and_late_variants() {
        let mut tracer = Tracer::default();
        tracer.trace::<Machine>();
        let found = Vec::from_iter(tracer.names.iter().map(|(name, _)| *name));
        assert_eq!(found, ["Leaf", "Machine", "Metal", "Operator", "Side", "Term"]);
    }

    /// Folders hold this checksum, so it must never change.
    #[test]
    fn the_checksum_is_that_of_the_documented_words() {
        let words = b"Operator Add Turn end Side Left Right end ";
        assert_eq!(names_of::<Option<Operator>>(), XxHash64::oneshot(0, words));
    }
}
