//! The number of a value: its variant's first number, and then its fields as the digits of a mixed radix.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse_quote;

use crate::shape::{Field, Shape, Variant};

pub(crate) fn finite_trait(span: Span) -> TokenStream {
    quote_spanned!(span=> ::statewave::finite::Finite)
}

pub(crate) fn layout() -> TokenStream {
    quote!(::statewave::finite::layout)
}

/// A constant `Size`.
pub(crate) fn size(shape: &Shape<'_>) -> TokenStream {
    size_of_variants(&shape.variants)
}

fn size_of_variants(variants: &[Variant<'_>]) -> TokenStream {
    let (layout, sizes) = (layout(), variants.iter().map(size_of_variant));
    quote!(#layout::Size::EMPTY #(.plus(#sizes))*)
}

fn size_of_variant(variant: &Variant<'_>) -> TokenStream {
    let (layout, types) = (layout(), variant.fields.iter().map(|field| field.ty));
    quote!(#layout::Size::UNIT #(.times(#layout::Size::of::<#types>()))*)
}

/// A statement that binds `__ends` to an array: 0, and then the number that follows each variant's last.
fn ends(shape: &Shape<'_>) -> TokenStream {
    let counts = shape.variants.iter().map(size_of_variant);
    quote!(let __ends = const {
        let mut __end = 0_u128;
        [0, #({ __end = __end.saturating_add(#counts.count); __end }),*]
    };)
}

/// The number of `__value`, which is a reference.
pub(crate) fn number(shape: &Shape<'_>) -> TokenStream {
    let (layout, ends) = (layout(), ends(shape));
    let arms = shape.variants.iter().enumerate().map(|(at, variant)| {
        let digits = variant.fields.iter().fold(quote!(0), |number, field| {
            let (ty, binding) = (field.ty, field.binding("field"));
            quote!(#layout::append::<#ty>(#number, #binding))
        });
        let pattern = variant.pattern("field");
        quote!(#pattern => __ends[#at] + #digits,)
    });
    quote!({ #ends match *__value { #(#arms)* } })
}

/// The value of `__number`.
pub(crate) fn value(shape: &Shape<'_>) -> TokenStream {
    let (layout, ends) = (layout(), ends(shape));
    let mut branches = Vec::from_iter(shape.variants.iter().enumerate().map(|(at, variant)| {
        let value = variant.with(|Field { ty, .. }| quote!(__digits.take::<#ty>()));
        quote!({
            let mut __digits = #layout::Digits::new(__number - __ends[#at], __ends[#at + 1] - __ends[#at]);
            #value
        })
    }));
    let last =
        branches.pop().unwrap_or(quote!({ ::core::unreachable!("this type has no values") }));
    let places = 1..=branches.len();
    quote!({ #ends #(if __number < __ends[#places] #branches else)* #last })
}

pub(crate) fn finite(shape: &Shape<'_>) -> TokenStream {
    let mut generics = shape.generics_where_fields(finite_trait);
    if shape.is_generic() {
        generics.make_where_clause().predicates.push(parse_quote!(Self: ::core::marker::Copy));
    }
    let (parameters, _, bounds) = generics.split_for_impl();
    let (ty, size, number, value) = (shape.ty(), size(shape), number(shape), value(shape));
    quote! {
        #[automatically_derived]
        impl #parameters ::statewave::finite::Finite for #ty #bounds {
            const COUNT: u128 = #size.count;
            const BITS: u64 = #size.bits;

            #[inline]
            fn number_of(__value: Self) -> u128 {
                let __value = &__value;
                #number
            }

            #[inline]
            fn from_number(__number: u128) -> Self #value
        }
    }
}
