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
//! | `pure`, `reads_only`, `for_hosts`, .. | Functions only: any field of `brine_wire::Traits` |
//! | `on_watch = STATE` | States only: what runs, with the same arguments, when a watched state changed |
//! | `prefetch = FN` | States only: asks the controller what the state will ask, so the answers travel with the run |
//! | `calls = FN` | States only: lists the functions that the state's arguments name, for `state.lint` |
//! | `after_undo = FN` | States only: what the state does once an undo has restored something that it watches |
//!
//! Each attribute also declares a type with the function's name, whose `DEFINITION` goes into a `module!` list.
//! Its type is `crate::Function` or `crate::State`.

mod options;
mod params;

use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, FnArg, ItemFn, Pat, Path, Type, parse_macro_input};

use options::Options;
use params::Parameter;

#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    define(options, item, function_constant)
}

#[proc_macro_attribute]
pub fn state(options: TokenStream, item: TokenStream) -> TokenStream {
    define(options, item, state_constant)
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
    let describe = parameters.iter().map(Parameter::describe);
    let bind = parameters.iter().map(Parameter::bind);
    let fields = parameters.iter().map(|parameter| &parameter.ident);
    Ok(quote! {
        impl ::brine_wire::Params for #name {
            fn describe(params: &mut Vec<::brine_wire::Param>) { #(#describe)* }
            fn bind(binder: &mut ::brine_wire::Binder) -> ::brine_wire::Result<Self> { Ok(Self { #(#fields: #bind),* }) }
        }
    })
}

/// An annotated function, taken apart.
struct Definition {
    options: Options,
    /// What its first parameter refers to, if that is a reference.
    context: Option<Type>,
    /// An expression of type `Signature`.
    signature: Tokens,
    /// An expression that binds `args` and calls the function, with `context` if it takes one.
    call: Tokens,
}

/// The type and the value of a function's `DEFINITION`.
fn function_constant(definition: &Definition) -> syn::Result<Tokens> {
    let Definition { options, context, signature, call } = definition;
    let for_states = [&options.on_watch, &options.prefetch, &options.calls, &options.after_undo];
    if let Some(option) = for_states.into_iter().flatten().next() {
        return Err(syn::Error::new_spanned(option, "only a state has this option"));
    }
    let may_write = matches!(context, Some(Type::Path(context)) if context.path.is_ident("Host"));
    if may_write && let Some((word, _)) = options.traits.iter().find(|(word, _)| word == "reads_only") {
        return Err(syn::Error::new_spanned(word, "a function that only reads takes a &Probe, and not a &Host"));
    }
    let traits = options.traits.iter().map(|(field, value)| quote!(#field: #value));
    Ok(quote!(crate::Function = crate::Function {
        signature: #signature,
        traits: ::brine_wire::Traits { #(#traits,)* ..::brine_wire::Traits::NONE },
        call: |context, args| #call.map(::brine_wire::Returned::from),
    }))
}

/// The type and the value of a state's `DEFINITION`.
fn state_constant(definition: &Definition) -> syn::Result<Tokens> {
    let Definition { options, signature, call, .. } = definition;
    if let Some((word, _)) = options.traits.first() {
        return Err(syn::Error::new_spanned(word, "a state has no such option"));
    }
    let optional = |function: &Option<Path>| match function {
        Some(function) => quote!(Some(#function)),
        None => quote!(None),
    };
    let on_watch = match &options.on_watch {
        Some(state) => quote!(Some(&#state::DEFINITION)),
        None => quote!(None),
    };
    let prefetch = optional(&options.prefetch);
    let calls = optional(&options.calls);
    let after_undo = optional(&options.after_undo);
    Ok(quote!(crate::State = crate::State {
        signature: #signature,
        plan: |context, args| #call,
        on_watch: #on_watch,
        prefetch: #prefetch,
        calls: #calls,
        after_undo: #after_undo,
    }))
}

/// Writes the `DEFINITION`, which is all that differs between a function and a state.
type Constant = fn(&Definition) -> syn::Result<Tokens>;

fn define(options: TokenStream, item: TokenStream, constant: Constant) -> TokenStream {
    let mut parsed = Options::default();
    let parser = syn::meta::parser(|meta| parsed.parse(&meta));
    parse_macro_input!(options with parser);
    let function = parse_macro_input!(item as ItemFn);
    expand(parsed, function, constant).unwrap_or_else(syn::Error::into_compile_error).into()
}

fn expand(options: Options, mut function: ItemFn, constant: Constant) -> syn::Result<Tokens> {
    let (context, parameters) = read_parameters(&mut function)?;
    let name = &function.sig.ident;
    let visibility = &function.vis;
    let context_argument = context.is_some().then(|| quote!(context,));
    let bind = parameters.iter().map(Parameter::bind);
    let positions = (0..parameters.len()).map(syn::Index::from);
    let call = quote!({
        let binder = &mut ::brine_wire::Binder::new(args);
        let bound = (#(#bind,)*);
        binder.end_positional()?;
        #name(#context_argument #(bound.#positions),*)
    });
    let signature = options.signature(&function, &parameters);
    let constant = constant(&Definition { options, context, signature, call })?;
    Ok(quote! {
        #[allow(clippy::too_many_arguments)]
        #function
        #[allow(non_camel_case_types)]
        #visibility struct #name {}
        impl #name {
            pub const DEFINITION: #constant;
        }
    })
}

/// The type of the context, if the function takes one, and its other parameters. It removes their attributes, which
/// the compiler would not know.
fn read_parameters(function: &mut ItemFn) -> syn::Result<(Option<Type>, Vec<Parameter>)> {
    let mut context = None;
    let mut parameters = Vec::new();
    for (position, input) in function.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(input) = input else { return Err(syn::Error::new_spanned(input, "expected no self")) };
        match (&*input.ty, &*input.pat) {
            (Type::Reference(reference), _) if position == 0 => context = Some((*reference.elem).clone()),
            (kind, Pat::Ident(name)) => parameters.push(Parameter::new(name.ident.clone(), kind, &mut input.attrs)?),
            (_, pattern) => return Err(syn::Error::new_spanned(pattern, "expected a plain name")),
        }
    }
    Ok((context, parameters))
}
