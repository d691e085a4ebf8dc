//! One parameter of a function, or one field of a `Params` struct.

use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, Ident, LitStr, Type};

use crate::Tokens;

pub struct Parameter {
    pub ident: Ident,
    /// What the user calls it.
    name: String,
    kind: Type,
    /// An expression for an optional function that makes the default.
    default: Tokens,
    flatten: bool,
    keyword: bool,
    not_null: bool,
}

impl Parameter {
    /// Takes its own attributes out of `attributes`.
    pub fn new(ident: Ident, kind: &Type, attributes: &mut Vec<Attribute>) -> syn::Result<Self> {
        let mut parameter = Self {
            name: ident.unraw().to_string().trim_start_matches('_').into(),
            ident,
            kind: kind.clone(),
            default: quote!(None),
            flatten: matches!(kind.to_token_stream().to_string().as_str(), "Varargs" | "Kwargs"),
            keyword: false,
            not_null: false,
        };
        for attribute in std::mem::take(attributes) {
            match attribute.path().to_token_stream().to_string().as_str() {
                "default" => {
                    let value: Expr = attribute.parse_args()?;
                    parameter.default = quote!(Some(|| ::brine_data::Value::from(#value)));
                }
                "name" => parameter.name = attribute.parse_args::<LitStr>()?.value(),
                "flatten" => parameter.flatten = true,
                "not_null" => parameter.not_null = true,
                "keyword" => parameter.keyword = true,
                _ => attributes.push(attribute),
            }
        }
        Ok(parameter)
    }

    /// A statement that adds it to `params`.
    pub fn describe(&self) -> Tokens {
        let Self { name, kind, default, .. } = self;
        if self.flatten {
            quote!(<#kind as ::brine_wire::Params>::describe(params);)
        } else {
            quote!(::brine_wire::Param::add::<#kind>(params, #name, #default);)
        }
    }

    /// An expression that takes it from `binder`.
    pub fn bind(&self) -> Tokens {
        let Self { name, kind, default, .. } = self;
        let take = if self.flatten {
            quote!(<#kind as ::brine_wire::Params>::bind(binder)?)
        } else if self.not_null {
            quote!(binder.refusing_null(#name)?.take_or::<#kind>(#name, #default)?)
        } else {
            quote!(binder.take_or::<#kind>(#name, #default)?)
        };
        if self.keyword { quote!({ binder.end_positional()?; #take }) } else { take }
    }
}
