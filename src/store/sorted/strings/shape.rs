//! A checksum of what a value tells serde about its type, which postcard's bytes leave out: the names of
//! its structs, fields and variants, and the types of its numbers.

use std::hash::Hasher;

use postcard::Error;
use serde::{Serialize, Serializer, ser};
use twox_hash::XxHash64;

pub(super) fn shape_of(value: &impl Serialize) -> u64 {
    let mut shape = Shape(XxHash64::default());
    // The same value has been encoded already, so an error would have been reported.
    _ = value.serialize(&mut shape);
    shape.0.finish()
}

struct Shape(XxHash64);

impl Shape {
    fn note(&mut self, words: &[&str]) -> Result<&mut Self, Error> {
        for word in words {
            self.0.write(word.as_bytes());
            self.0.write(b" ");
        }
        Ok(self)
    }
}

/// For values that have no parts.
macro_rules! leaves {
    ($($method:ident($($type:ty)?) $word:literal),*) => {$(
        fn $method(self $(, _: $type)?) -> Result<(), Error> {
            self.note(&[$word]).map(drop)
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Shape {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    leaves! {
        serialize_bool(bool) "bool", serialize_char(char) "char", serialize_str(&str) "str",
        serialize_i8(i8) "i8", serialize_i16(i16) "i16", serialize_i32(i32) "i32",
        serialize_i64(i64) "i64", serialize_i128(i128) "i128", serialize_f32(f32) "f32",
        serialize_u8(u8) "u8", serialize_u16(u16) "u16", serialize_u32(u32) "u32",
        serialize_u64(u64) "u64", serialize_u128(u128) "u128", serialize_f64(f64) "f64",
        serialize_bytes(&[u8]) "bytes", serialize_none() "none", serialize_unit() "unit"
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self.note(&["some"])?)
    }

    fn serialize_unit_struct(self, name: Name) -> Result<(), Error> {
        self.note(&[name]).map(drop)
    }

    fn serialize_unit_variant(self, name: Name, _: u32, variant: Name) -> Result<(), Error> {
        self.note(&[name, variant]).map(drop)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.note(&[name])?)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self.note(&[name, variant])?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Error> {
        self.note(&["seq"])
    }

    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.note(&["tuple"])
    }

    fn serialize_tuple_struct(self, name: Name, _: usize) -> Result<Self, Error> {
        self.note(&[name])
    }

    fn serialize_tuple_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self, Error> {
        self.note(&[name, variant])
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        self.note(&["map"])
    }

    fn serialize_struct(self, name: Name, _: usize) -> Result<Self, Error> {
        self.note(&[name])
    }

    fn serialize_struct_variant(
        self,
        name: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Self, Error> {
        self.note(&[name, variant])
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// For the parts of a value, each of which may have a name.
macro_rules! parts {
    ($($trait:ident { $($method:ident($($name:ident)?)),* })*) => {$(
        impl ser::$trait for &mut Shape {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? part: &T) -> Result<(), Error> {
                part.serialize(self.note(&[$($name)?])?)
            })*

            fn end(self) -> Result<(), Error> {
                self.note(&["end"]).map(drop)
            }
        }
    )*};
}

parts! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(name) }
    SerializeStructVariant { serialize_field(name) }
}
