//! The attributes that turn a Rust signature into a brine function or state.
//!
//! ```text
//! /// Return the hex digest of a file.
//! #[function(ignores(chunk_size))]
//! fn get_hash(probe: &Probe, path: PathBuf, #[default("sha256")] form: HashKind) -> Result<String> { .. }
//! ```
//!
//! A first parameter that is a reference is the context. The others are Salt's arguments, in Salt's order, and
//! convert through `FromArg`. An `Option` or a `Vec` may be left out. The doc comment is the user's documentation.
//!
//! | On a parameter or field | |
//! | --- | --- |
//! | `#[default(EXPR)]` | The value when it is left out |
//! | `#[not_null]` | None is refused, where it would otherwise stand for the default |
//! | `#[flatten]` | A `#[derive(Params)]` struct; `Varargs` and `Kwargs` need no mark |
//! | `#[keyword]` | This and later parameters cannot be given by position |
//! | `#[name("type")]` | Salt's name, where Rust cannot use it |
//!
//! | Option of the attribute | |
//! | --- | --- |
//! | `name = "true"`, `aliases(a, b)` | What the user calls it |
//! | `lacks(a, b = true)` | Salt's arguments that fail unless they are off, or for `= true`, on |
//! | `lacks = CONSTANT` | The same, from a shared list of each name with its default |
//! | `ignores(a, b)` | Salt's arguments that have no meaning in brine |
//! | `loose` | Salt takes `**kwargs`: an unknown argument warns instead of failing |
//! | `relays` | Its `Kwargs` are only data, or go to a call that checks them, so `test=True` is not refused |
//! | `pure` | Functions only: no effect and no host, so it runs on the controller too |
//! | `on_watch = STATE` | States only: what runs, with the same arguments, when a watched state changed |
//! | `foresee = FN` | States only: asks the controller what the state will ask, so the answers travel with the run |
//!
//! Each attribute also declares a type with the function's name, whose `DEFINITION` goes into a `module!` list.
//! Its type is `crate::Function` or `crate::State`.

mod options;
mod params;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, FnArg, ItemFn, Pat, Type, parse_macro_input};

use options::Options;
use params::Parameter;

#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    define(options, item, |options, signature, call| {
        let pure = options.pure;
        let call = quote!(|context, args| #call.map(::brine_wire::Returned::from));
        quote!(crate::Function = crate::Function { signature: #signature, pure: #pure, call: #call })
    })
}

#[proc_macro_attribute]
pub fn state(options: TokenStream, item: TokenStream) -> TokenStream {
    define(options, item, |options, signature, call| {
        let on_watch = options.on_watch.as_ref().map_or(quote!(None), |state| quote!(Some(&#state::DEFINITION)));
        let foresee = options.foresee.as_ref().map_or(quote!(None), |function| quote!(Some(#function)));
        quote!(crate::State = crate::State {
            signature: #signature, plan: |context, args| #call, on_watch: #on_watch, foresee: #foresee,
        })
    })
}

#[proc_macro_derive(Params, attributes(default, flatten, keyword, name, not_null))]
pub fn derive_params(item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as DeriveInput);
    params_impl(item).unwrap_or_else(syn::Error::into_compile_error).into()
}

type Tokens = proc_macro2::TokenStream;

fn params_impl(item: DeriveInput) -> syn::Result<Tokens> {
    let name = &item.ident;
    let Data::Struct(mut data) = item.data else { return Err(syn::Error::new_spanned(name, "expected a struct")) };
    let mut parameters = Vec::new();
    for field in &mut data.fields {
        let ident = field.ident.clone().ok_or_else(|| syn::Error::new_spanned(name, "expected named fields"))?;
        parameters.push(Parameter::new(ident, &field.ty, &mut field.attrs)?);
    }
    let (describe, bind) = (parameters.iter().map(Parameter::describe), parameters.iter().map(Parameter::bind));
    let fields = parameters.iter().map(|parameter| &parameter.ident);
    Ok(quote! {
        impl ::brine_wire::Params for #name {
            fn describe(params: &mut Vec<::brine_wire::Param>) { #(#describe)* }
            fn bind(binder: &mut ::brine_wire::Binder) -> ::brine_wire::Result<Self> { Ok(Self { #(#fields: #bind),* }) }
        }
    })
}

fn define(options: TokenStream, item: TokenStream, constant: fn(&Options, Tokens, Tokens) -> Tokens) -> TokenStream {
    let mut parsed = Options::default();
    let parser = syn::meta::parser(|meta| parsed.parse(&meta));
    parse_macro_input!(options with parser);
    let mut function = parse_macro_input!(item as ItemFn);
    let (takes_context, parameters) = match read_parameters(&mut function) {
        Ok(read) => read,
        Err(error) => return error.into_compile_error().into(),
    };
    let (name, visibility) = (&function.sig.ident, &function.vis);
    let context = takes_context.then(|| quote!(context,));
    let (bind, positions) = (parameters.iter().map(Parameter::bind), (0..parameters.len()).map(syn::Index::from));
    let call = quote!({
        let binder = &mut ::brine_wire::Binder::new(args);
        let bound = (#(#bind,)*);
        binder.end_positional()?;
        #name(#context #(bound.#positions),*)
    });
    let constant = constant(&parsed, parsed.signature(&function, &parameters), call);
    quote! {
        #[allow(clippy::too_many_arguments)]
        #function
        #[allow(non_camel_case_types)]
        #visibility struct #name {}
        impl #name {
            pub const DEFINITION: #constant;
        }
    }
    .into()
}

fn read_parameters(function: &mut ItemFn) -> syn::Result<(bool, Vec<Parameter>)> {
    let (mut takes_context, mut parameters) = (false, Vec::new());
    for (position, input) in function.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(input) = input else { return Err(syn::Error::new_spanned(input, "expected no self")) };
        match (&*input.ty, &*input.pat) {
            (Type::Reference(_), _) if position == 0 => takes_context = true,
            (kind, Pat::Ident(name)) => parameters.push(Parameter::new(name.ident.clone(), kind, &mut input.attrs)?),
            (_, pattern) => return Err(syn::Error::new_spanned(pattern, "expected a plain name")),
        }
    }
    Ok((takes_context, parameters))
}
