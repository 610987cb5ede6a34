//! A user's type as the derives see it: a list of variants, of which a struct has one.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Generics, Ident, Member, Type, parse_quote_spanned};

pub(crate) struct Shape<'a> {
    pub(crate) name: &'a Ident,
    pub(crate) generics: &'a Generics,
    pub(crate) is_struct: bool,
    pub(crate) variants: Vec<Variant<'a>>,
}

pub(crate) struct Variant<'a> {
    /// `Self`, or `Self::Name`.
    path: TokenStream,
    pub(crate) fields: Vec<Field<'a>>,
}

pub(crate) struct Field<'a> {
    member: Member,
    pub(crate) index: usize,
    pub(crate) ty: &'a Type,
}

impl<'a> Shape<'a> {
    pub(crate) fn of(input: &'a DeriveInput) -> Result<Self, Error> {
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::new(quote!(Self), &data.fields)],
            Data::Enum(data) => {
                let variant = |syn::Variant { ident, fields, .. }: &'a _| {
                    Variant::new(quote!(Self::#ident), fields)
                };
                data.variants.iter().map(variant).collect()
            }
            Data::Union(data) => {
                return Err(Error::new(data.union_token.span, "a state is a struct or an enum"));
            }
        };
        let is_struct = matches!(input.data, Data::Struct(_));
        Ok(Self { name: &input.ident, generics: &input.generics, is_struct, variants })
    }

    pub(crate) fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// The type's generics, where every field has the trait `bound`. Its parameters need none, since one may be
    /// only the kind of an id.
    pub(crate) fn generics_where_fields(&self, bound: fn(Span) -> TokenStream) -> Generics {
        let mut generics = self.generics.clone();
        for Field { ty, .. } in self.fields().filter(|_| self.is_generic()) {
            let bound = bound(ty.span());
            generics
                .make_where_clause()
                .predicates
                .push(parse_quote_spanned!(ty.span()=> #ty: #bound));
        }
        generics
    }

    /// The type, with its parameters.
    pub(crate) fn ty(&self) -> TokenStream {
        let (name, (_, parameters, _)) = (self.name, self.generics.split_for_impl());
        quote!(#name #parameters)
    }
}

impl<'a> Variant<'a> {
    fn new(path: TokenStream, fields: &'a Fields) -> Self {
        let members = fields.members().zip(fields).enumerate();
        Self {
            path,
            fields: members
                .map(|(index, (member, field))| Field { member, index, ty: &field.ty })
                .collect(),
        }
    }

    /// The variant with what `part` gives for each field, as an expression or a pattern.
    pub(crate) fn with(&self, part: impl Fn(&Field<'a>) -> TokenStream) -> TokenStream {
        let (path, members, parts) =
            (&self.path, self.fields.iter().map(|it| &it.member), self.fields.iter().map(part));
        quote!(#path { #(#members: #parts),* })
    }

    /// A pattern that binds each field to its [`Field::binding`].
    pub(crate) fn pattern(&self, prefix: &str) -> TokenStream {
        self.with(|field| field.binding(prefix))
    }
}

impl Field<'_> {
    pub(crate) fn binding(&self, prefix: &str) -> TokenStream {
        let name = format_ident!("__{prefix}{}", self.index);
        quote!(#name)
    }

    /// The field's type as the trait `bound`. If it lacks that, the error points at the field.
    pub(crate) fn as_trait(&self, bound: fn(Span) -> TokenStream) -> TokenStream {
        let (ty, bound) = (self.ty, bound(self.ty.span()));
        quote_spanned!(ty.span()=> <#ty as #bound>)
    }
}
