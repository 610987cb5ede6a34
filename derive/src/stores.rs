//! `Packed` and `Ranked`, which hold under any rules that the type is a state of.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse_quote;

use crate::numbering::{self, finite_trait, layout};
use crate::shape::{Field, Shape};

fn implement(shape: &Shape<'_>, name: &TokenStream, items: &TokenStream) -> TokenStream {
    let mut generics = shape.generics_where_fields(finite_trait);
    generics.params.push(parse_quote!(__Rules: ?::core::marker::Sized));
    generics.make_where_clause().predicates.push(parse_quote!(Self: ::statewave::State<__Rules>));
    let (ty, (parameters, _, bounds)) = (shape.ty(), generics.split_for_impl());
    quote! {
        #[automatically_derived]
        impl #parameters ::statewave::#name<__Rules> for #ty #bounds { #items }
    }
}

pub(crate) fn packed(shape: &Shape<'_>) -> TokenStream {
    let layout = layout();
    let (bits, pack, unpack) = if shape.is_struct {
        field_by_field(shape)
    } else {
        let size = numbering::size(shape);
        (quote!(#size.bits), numbering::number(shape), numbering::value(shape))
    };
    let word_bits =
        quote_spanned!(shape.name.span()=> ::statewave::finite::layout::word_bits(#bits));
    // A type cannot depend on arithmetic with a generic parameter.
    let word = if shape.is_generic() {
        quote!(u128)
    } else {
        quote!(<#layout::Bits<{ #word_bits }> as #layout::HasWord>::Word)
    };
    let must_fit = shape.is_generic().then(|| quote!(const { #word_bits };));
    let items = quote! {
        type Word = #word;

        #[inline]
        fn pack(&self, _: &__Rules) -> Self::Word {
            #must_fit
            let __value = self;
            let __number: u128 = #pack;
            __number as Self::Word
        }

        #[inline]
        fn unpack(__word: Self::Word, _: &__Rules) -> Self {
            let __number: u128 = __word.into();
            #unpack
        }
    };
    implement(shape, &quote!(Packed), &items)
}

/// A struct's bits, its word, and its value. Each field has bits of its own, so unpacking needs no division.
fn field_by_field(shape: &Shape<'_>) -> (TokenStream, TokenStream, TokenStream) {
    let (layout, variant) = (layout(), &shape.variants[0]);
    let finite_types = shape.fields().map(|field| field.as_trait(finite_trait));
    let (types, bindings) =
        (shape.fields().map(|it| it.ty), shape.fields().map(|it| it.binding("field")));
    let (pattern, value) =
        (variant.pattern("field"), variant.with(|Field { ty, .. }| quote!(__fields.take::<#ty>())));
    let pack = quote!({
        let #pattern = *__value;
        let mut __fields = #layout::Fields::new(0);
        #(__fields.put::<#types>(#bindings);)*
        __fields.word
    });
    let unpack = quote!({
        let mut __fields = #layout::Fields::new(__number);
        #value
    });
    (quote!(0 #(+ #finite_types::BITS)*), pack, unpack)
}

pub(crate) fn ranked(shape: &Shape<'_>) -> TokenStream {
    let (size, number, value) =
        (numbering::size(shape), numbering::number(shape), numbering::value(shape));
    let ranks = quote_spanned!(shape.name.span()=> ::statewave::finite::layout::Size::ranks(#size));
    let items = quote! {
        #[inline]
        fn size(_: &__Rules) -> u64 {
            const { #ranks }
        }

        #[inline]
        fn rank(&self, _: &__Rules) -> u64 {
            let __value = self;
            let __number: u128 = #number;
            __number as u64
        }

        #[inline]
        fn unrank(__rank: u64, _: &__Rules) -> Self {
            let __number = u128::from(__rank);
            #value
        }
    };
    // A constant outside any generic item is worked out by `cargo check` too.
    let must_fit = (!shape.is_generic()).then(|| quote!(const _: u64 = #ranks;));
    let ranked = implement(shape, &quote!(Ranked), &items);
    quote!(#must_fit #ranked)
}
