//! The derives of statewave. Use them through its feature `derive`, and see its module `finite`.

mod numbering;
mod shape;
mod stores;
mod symmetric;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use self::shape::Shape;

fn derive(input: TokenStream, write: fn(&Shape<'_>) -> proc_macro2::TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    Shape::of(&input).map_or_else(syn::Error::into_compile_error, |shape| write(&shape)).into()
}

/// Numbers the values of a `Copy` struct or enum whose fields are all `Finite`, in the order that `derive(Ord)` gives.
#[proc_macro_derive(Finite)]
pub fn finite(input: TokenStream) -> TokenStream {
    derive(input, numbering::finite)
}

/// Packs a state whose fields are all `Finite` into a word, under any rules. It must take at most 128 bits.
///
/// A struct's first field has the lowest bits, so put first what most moves change. The word is the narrowest that
/// fits, or `u128` for a generic type.
#[proc_macro_derive(Packed)]
pub fn packed(input: TokenStream) -> TokenStream {
    derive(input, stores::packed)
}

/// Ranks a state whose fields are all `Finite` by its number, under any rules. It must take at most 48 bits.
#[proc_macro_derive(Ranked)]
pub fn ranked(input: TokenStream) -> TokenStream {
    derive(input, stores::ranked)
}

/// Gives `least_renaming` to a struct or enum whose fields are all `Symmetric`.
#[proc_macro_derive(Symmetric)]
pub fn symmetric(input: TokenStream) -> TokenStream {
    derive(input, symmetric::symmetric)
}
