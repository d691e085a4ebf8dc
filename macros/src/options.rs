//! The options of `#[function(..)]` and `#[state(..)]`.

use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::{Expr, Ident, ItemFn, LitBool, LitStr, Path};

use crate::Tokens;
use crate::params::Parameter;

#[derive(Default)]
pub struct Options {
    name: Option<String>,
    aliases: Vec<Listed>,
    /// An expression for the list.
    lacks: Option<Tokens>,
    ignores: Vec<Listed>,
    loose: bool,
    relays: bool,
    /// Fields of `Traits`, each with its value.
    pub traits: Vec<(Ident, Tokens)>,
    pub on_watch: Option<Path>,
    pub prefetch: Option<Path>,
    pub calls: Option<Path>,
    pub after_undo: Option<Path>,
}

/// One name in an option's list.
struct Listed {
    name: String,
    /// It is followed by `= true`.
    is_on: bool,
}

impl Options {
    pub fn parse(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        match meta.path.to_token_stream().to_string().as_str() {
            "name" => self.name = Some(meta.value()?.parse::<LitStr>()?.value()),
            "aliases" => self.aliases = names(meta)?,
            "lacks" => self.lacks = Some(lacking(meta)?),
            "ignores" => self.ignores = names(meta)?,
            "loose" => self.loose = true,
            "relays" => self.relays = true,
            "on_watch" => self.on_watch = Some(meta.value()?.parse()?),
            "prefetch" => self.prefetch = Some(meta.value()?.parse()?),
            "calls" => self.calls = Some(meta.value()?.parse()?),
            "after_undo" => self.after_undo = Some(meta.value()?.parse()?),
            _ => self.traits.push(function_trait(meta)?),
        }
        Ok(())
    }

    pub fn signature(&self, function: &ItemFn, parameters: &[Parameter]) -> Tokens {
        let name = self.name.clone().unwrap_or_else(|| function.sig.ident.unraw().to_string());
        let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
        let doc = docs.filter_map(|attribute| attribute.meta.require_name_value().ok()).map(|doc| &doc.value);
        let aliases = self.aliases.iter().map(|listed| &listed.name);
        let ignores = self.ignores.iter().map(|listed| &listed.name);
        let lacks = self.lacks.clone().unwrap_or(quote!(&[]));
        let describe = parameters.iter().map(Parameter::describe);
        let Self { loose, relays, .. } = self;
        quote!(::brine_wire::Signature {
            name: #name,
            aliases: &[#(#aliases),*],
            doc: ::brine_wire::Signature::doc_if_kept(concat!(#(#doc, "\n"),*)),
            describe: |params| { #(#describe)* },
            lacks: #lacks,
            ignores: &[#(#ignores),*],
            loose: #loose,
            relays: #relays,
        })
    }
}

/// `word` or `word = VALUE`. The compiler refuses a word that is no field of `Traits`.
fn function_trait(meta: &ParseNestedMeta) -> syn::Result<(Ident, Tokens)> {
    let field = meta.path.require_ident()?.clone();
    if !meta.input.peek(syn::Token![=]) {
        return Ok((field, quote!(true)));
    }
    let value: Expr = meta.value()?.parse()?;
    Ok((field, quote!(Some(#value))))
}

/// A list of names, or `= CONSTANT` for one that several signatures share.
fn lacking(meta: &ParseNestedMeta) -> syn::Result<Tokens> {
    if meta.input.peek(syn::Token![=]) {
        return Ok(meta.value()?.parse::<Path>()?.into_token_stream());
    }
    let pairs = names(meta)?.into_iter().map(|Listed { name, is_on }| quote!((#name, #is_on)));
    Ok(quote!(&[#(#pairs),*]))
}

/// `(a, b = true)`.
fn names(meta: &ParseNestedMeta) -> syn::Result<Vec<Listed>> {
    let mut names = Vec::new();
    meta.parse_nested_meta(|item| {
        let is_on = item.input.peek(syn::Token![=]) && item.value()?.parse::<LitBool>()?.value;
        names.push(Listed { name: item.path.require_ident()?.unraw().to_string(), is_on });
        Ok(())
    })?;
    Ok(names)
}
