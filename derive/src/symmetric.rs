//! `Symmetric`, field by field.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::shape::{Field, Shape, Variant};

fn symmetric_trait(span: Span) -> TokenStream {
    quote_spanned!(span=> ::statewave::finite::Symmetric)
}

/// A `match` on `__value`, with what `arm` gives for each variant and its index.
fn by_variant(shape: &Shape<'_>, arm: impl Fn(&Variant<'_>, u64) -> TokenStream) -> TokenStream {
    let patterns = shape.variants.iter().map(|variant| borrowing(variant, "field"));
    let arms = shape.variants.iter().zip(0..).map(|(variant, index)| arm(variant, index));
    quote!(match *__value { #(#patterns => #arms,)* })
}

fn borrowing(variant: &Variant<'_>, prefix: &str) -> TokenStream {
    variant.with(|field| {
        let binding = field.binding(prefix);
        quote!(ref #binding)
    })
}

/// A call of the trait's `method` on a field, with further `arguments`.
fn call(field: &Field<'_>, method: TokenStream, arguments: TokenStream) -> TokenStream {
    let (ty, binding) = (field.as_trait(symmetric_trait), field.binding("field"));
    quote!(#ty::#method(#binding, #arguments))
}

pub(crate) fn symmetric(shape: &Shape<'_>) -> TokenStream {
    let module = quote!(::statewave::finite::shape);
    let types = Vec::from_iter(shape.fields().map(|field| field.as_trait(symmetric_trait)));
    let ids = shape.variants.iter().map(|variant| {
        let types = variant.fields.iter().map(|field| field.as_trait(symmetric_trait));
        quote!(#module::Ids::NONE #(.and(#types::IDS))*)
    });
    let renamed = by_variant(shape, |variant, _| {
        variant.with(|field| call(field, quote!(renamed), quote!(__names)))
    });
    let outline = by_variant(shape, |variant, index| {
        let outlines =
            variant.fields.iter().map(|field| call(field, quote!(outline), quote!(__colours)));
        outlines.fold(quote!(#index), |so_far, outline| quote!(#module::mix(#so_far, #outline)))
    });
    let credit = by_variant(shape, |variant, index| {
        let calls = variant.fields.iter().map(|field| {
            let at = index << 32 | field.index as u64;
            call(field, quote!(credit), quote!(#module::mix(__place, #at), __colours, __sums))
        });
        quote!({ #(#calls;)* })
    });
    let index = by_variant(shape, |_, index| quote!(#index));
    let same_variants = shape.variants.iter().filter(|it| !it.fields.is_empty()).map(|variant| {
        let (one, other) = (variant.pattern("field"), variant.pattern("other"));
        let orders =
            variant.fields.iter().map(|field| call(field, quote!(compare), field.binding("other")));
        quote!((#one, #other) => ::core::cmp::Ordering::Equal #(.then_with(|| #orders))*,)
    });

    let generics = shape.generics_where_fields(symmetric_trait);
    let (ty, (parameters, _, bounds)) = (shape.ty(), generics.split_for_impl());
    quote! {
        #[automatically_derived]
        impl #parameters ::statewave::finite::Symmetric for #ty #bounds {
            const IDS: #module::Ids = #module::Ids::NONE #(.or(#ids))*;

            #[inline(always)]
            fn declare_ids(__kinds: &mut #module::Kinds) {
                #(#types::declare_ids(__kinds);)*
            }

            #[inline]
            fn renamed(__value: &Self, __names: #module::PerId<'_, u8>) -> Self {
                #renamed
            }

            #[inline]
            fn outline(__value: &Self, __colours: #module::PerId<'_, u16>) -> u64 {
                #outline
            }

            #[inline]
            fn credit(__value: &Self, __place: u64, __colours: #module::PerId<'_, u16>, __sums: &mut [u64]) {
                #credit
            }

            #[inline]
            fn compare(__one: &Self, __other: &Self) -> ::core::cmp::Ordering {
                let __index = |__value: &Self| -> u64 { #index };
                match (__one, __other) {
                    #(#same_variants)*
                    _ => ::core::cmp::Ord::cmp(&__index(__one), &__index(__other)),
                }
            }
        }
    }
}
