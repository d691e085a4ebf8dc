//! Finds functions and states by name.

use brine_data::{Dict, suggest};
use brine_wire::{Args, CallError, Contends, ErrorKind, Module, PythonKind, PythonSetup, Result, Signature};

use crate::{Controller, Host, Plan, Probe, functions, states};

pub type Function = brine_wire::Function<Host>;

/// A state function. The `#[state]` attribute builds it.
pub struct State {
    pub signature: Signature,
    pub plan: fn(&Probe, Args) -> Result<Plan>,
    /// Runs with the same arguments when a watched state changed and this one did not.
    pub on_watch: Option<&'static State>,
    pub foresee: Option<Foresee>,
}

/// Runs on the controller, with a state's arguments, and asks what the state will ask. It must not touch the machine.
pub type Foresee = fn(&Controller, &Dict) -> Result<()>;

/// Declares a file's `MODULE`. Several files may add to one Salt module.
///
/// `contends` names a variant of [`Contends`], where that is not `Files`.
macro_rules! module {
    ($kind:ident $name:literal $(contends $contends:ident)?: $($item:ty),+ $(,)?) => {
        pub const MODULE: brine_wire::Module<crate::$kind> = brine_wire::Module::new($name, &[$(<$item>::DEFINITION),+])
            $(.contending(brine_wire::Contends::$contends))?;
    };
}
pub(crate) use module;

fn function_modules() -> impl Iterator<Item = &'static Module<Function>> {
    functions::AREAS.iter().copied().flatten()
}

fn state_modules() -> impl Iterator<Item = &'static Module<State>> {
    states::AREAS.iter().copied().flatten()
}

pub fn function(name: &str) -> Option<&'static Function> {
    find(function_modules(), name, |function| &function.signature)
}

/// A function that is not the shim's own contends for nothing.
pub(crate) fn function_contends(name: &str) -> Contends {
    let holder = function_modules().find(|module| find([*module], name, |function| &function.signature).is_some());
    holder.map_or(Contends::Nothing, |module| module.contends)
}

pub(crate) fn state_contends(name: &str) -> Contends {
    let holder = state_modules().find(|module| find([*module], name, |state| &state.signature).is_some());
    holder.map_or(Contends::Nothing, |module| module.contends)
}

pub fn has_state_module(name: &str) -> bool {
    state_modules().any(|module| module.name == name)
}

pub fn state(module: &str, name: &str) -> Result<&'static State> {
    let mut items = state_modules().filter(|known| known.name == module).flat_map(|known| known.items);
    items
        .find(|item| item.signature.answers_to(name))
        .ok_or_else(|| unknown_state(&format!("{module}.{name}"), &PythonSetup::default()))
}

pub fn unknown_state(name: &str, python: &PythonSetup) -> CallError {
    let known = state_signatures().into_iter().map(|(name, _)| name).chain(python.claims(PythonKind::States));
    CallError::new(
        ErrorKind::UnknownFunction,
        format_args!("brine has no state '{name}'{}", suggest::hint(name, known)),
    )
}

/// Every function under each of its full names.
pub fn function_signatures() -> Vec<(String, &'static Signature)> {
    signatures(function_modules(), |function| &function.signature)
}

/// Every state under each of its full names.
pub fn state_signatures() -> Vec<(String, &'static Signature)> {
    signatures(state_modules(), |state| &state.signature)
}

pub fn find<T>(
    modules: impl IntoIterator<Item = &'static Module<T>>,
    name: &str,
    signature_of: fn(&'static T) -> &'static Signature,
) -> Option<&'static T> {
    let (module, name) = name.split_once('.')?;
    let mut items = modules.into_iter().filter(|known| known.name == module).flat_map(|known| known.items);
    items.find(|item| signature_of(item).answers_to(name))
}

pub fn signatures<T>(
    modules: impl IntoIterator<Item = &'static Module<T>>,
    signature_of: fn(&'static T) -> &'static Signature,
) -> Vec<(String, &'static Signature)> {
    let mut all = Vec::new();
    for module in modules {
        for signature in module.items.iter().map(signature_of) {
            let names = std::iter::once(&signature.name).chain(signature.aliases);
            all.extend(names.map(|name| (format!("{}.{name}", module.name), signature)));
        }
    }
    all
}
