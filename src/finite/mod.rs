//! Types with few values, and containers that hold them as bits.
//!
//! A protocol that is written with `Vec`s and `BTreeSet`s spends its time cloning, hashing and dropping them. With
//! [`Set`], [`Map`] and [`List`] it reads much the same, and a state is a few words that own no heap. `docs/protocols.md`
//! takes one from its structs to a counterexample.
//!
//! | type | is |
//! | --- | --- |
//! | [`Below<N>`] | a number below `N` |
//! | [`Id<N, Kind>`] | one of `N` interchangeable things |
//! | [`Set<T>`], [`Map<K, V>`], [`List<T, MOST>`] | a container of [`Finite`] values, which is `Copy` |
//!
//! The feature `derive` adds four derives, for structs and enums, generic ones too:
//!
//! | derive | gives | every field must be |
//! | --- | --- | --- |
//! | `Finite` | a type that the containers can hold | `Finite` |
//! | `Packed` | [`Packed`](crate::Packed) under any rules, for a state of up to 128 bits | `Finite` |
//! | `Ranked` | [`Ranked`](crate::Ranked) under any rules, for a state of up to 48 bits | `Finite` |
//! | `Symmetric` | [`least_renaming`](Symmetric::least_renaming), a canonical form | `Symmetric` |
//!
//! With the feature `serde` or `encoded`, the types here have serde's traits, whatever they hold. A larger state
//! can so be `encoded`. `docs/disk-format.md` gives the layout of numbers, words and bytes.
//!
//! Sizes are tested as a program is compiled. In generic code and for a container, that happens under
//! `cargo build`, and not under `cargo check`.

mod below;
mod id;
mod iter;
#[doc(hidden)]
pub mod layout;
mod list;
mod map;
mod numbers;
mod renaming;
#[cfg(any(feature = "encoded", feature = "serde"))]
mod serialize;
mod set;
#[doc(hidden)]
pub mod shape;
mod standard;
mod words;

#[cfg(feature = "derive")]
pub use statewave_derive::{Finite, Symmetric};

pub use self::below::Below;
pub use self::id::Id;
pub use self::iter::{Entries, Members};
pub use self::list::{Full, List};
pub use self::map::Map;
pub use self::numbers::{All, Finite};
pub use self::set::Set;
pub use self::shape::Symmetric;
