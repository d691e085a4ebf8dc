//! Finds functions and states by name.

use brine_data::{Dict, suggest};
use brine_wire::{Args, CallError, Chunk, Contends, ErrorKind, Module, ModuleTraits, PythonKind, PythonSetup};
use brine_wire::{Question, Result, Signature};
use linkme::distributed_slice;

use crate::journal::reversal::Offer;
use crate::{Controller, Host, Plan, Probe};

pub type Function = brine_wire::Function<Host>;

/// A state function. The `#[state]` attribute builds it.
pub struct State {
    pub signature: Signature,
    pub plan: fn(&Probe, Args) -> Result<Plan>,
    /// Runs with the same arguments when a watched state changed and this one did not.
    pub on_watch: Option<&'static State>,
    pub prefetch: Option<Prefetch>,
    pub calls: Option<Calls>,
    /// What it does once an undo has restored something that it watches.
    pub after_undo: Option<fn(&Chunk) -> Option<Offer>>,
}

/// Runs on the controller before a run, and asks what the state will ask, so that the answers travel with the run.
///
/// It gets the state's arguments, and must not touch the machine.
pub type Prefetch = fn(&Controller, &Dict) -> Result<()>;

/// The functions that a state's arguments name, each with its own arguments as far as they are known.
pub type Calls = fn(&Chunk) -> Vec<(String, Args)>;

/// What each `module!` declares, which the linker gathers from all files.
#[distributed_slice]
pub(crate) static FUNCTION_MODULES: [Module<Function>];
#[distributed_slice]
pub(crate) static STATE_MODULES: [Module<State>];

/// The settings that states ask the controller for. A real run fetches them before its first change.
pub(crate) struct AskedAhead {
    /// The start of the names of those states' modules.
    pub modules: &'static str,
    pub questions: fn() -> Vec<Question>,
    /// A state asks even when it has nothing to do, so the answers travel with the run.
    pub is_always_asked: bool,
}

#[distributed_slice]
pub(crate) static ASKED_AHEAD: [AskedAhead];

pub(crate) fn questions_ahead(chunks: &[&Chunk]) -> Vec<Question> {
    asked_by(chunks).flat_map(|asked| (asked.questions)()).collect()
}

pub fn questions_always_asked(chunks: &[&Chunk]) -> Vec<Question> {
    asked_by(chunks).filter(|asked| asked.is_always_asked).flat_map(|asked| (asked.questions)()).collect()
}

fn asked_by(chunks: &[&Chunk]) -> impl Iterator<Item = &'static AskedAhead> {
    ASKED_AHEAD.iter().filter(|asked| chunks.iter().any(|chunk| chunk.module.starts_with(asked.modules)))
}

/// A module that needs a provider, such as a package manager that brine knows. On a host with none it is borrowed.
pub(crate) struct Provided {
    pub kind: PythonKind,
    pub module: &'static str,
    pub has_provider: fn(&Probe) -> bool,
}

#[distributed_slice]
pub(crate) static PROVIDED: [Provided];

pub fn takes_provider(module: &str) -> bool {
    PROVIDED.iter().any(|provided| provided.kind == PythonKind::Modules && provided.module == module)
}

pub(crate) fn is_unserved(probe: &Probe, kind: PythonKind, module: &str) -> bool {
    PROVIDED
        .iter()
        .any(|provided| provided.kind == kind && provided.module == module && !(provided.has_provider)(probe))
}

/// Registers a file's functions or states. Several files may add to one Salt module.
///
/// `contends` names a variant of [`Contends`], where that is not `Files`. Each word after a comma turns on that
/// field of [`ModuleTraits`], as in `module!(State "pip" contends Packages, installs_software: installed)`.
macro_rules! module {
    (Function $($rest:tt)+) => { module!(@register FUNCTION_MODULES Function $($rest)+); };
    (State $($rest:tt)+) => { module!(@register STATE_MODULES State $($rest)+); };
    (@register $list:ident $kind:ident $name:literal $(contends $contends:ident)? $(, $flag:ident)*:
        $($item:ty),+ $(,)?
    ) => {
        const _: () = {
            #[linkme::distributed_slice(crate::registry::$list)]
            static MODULE: brine_wire::Module<crate::$kind> = brine_wire::Module {
                name: $name,
                items: &[$(<$item>::DEFINITION),+],
                traits: brine_wire::ModuleTraits {
                    $(contends: brine_wire::Contends::$contends,)?
                    $($flag: true,)*
                    ..brine_wire::ModuleTraits::USUAL
                },
            };
        };
    };
}
pub(crate) use module;

pub fn function(name: &str) -> Option<&'static Function> {
    find(FUNCTION_MODULES.iter(), name, |function| &function.signature)
}

/// What the `module!` that lists a function declares.
fn traits_around_function(name: &str) -> Option<ModuleTraits> {
    let lists_it = |module: &&'static Module<Function>| find([*module], name, |function| &function.signature).is_some();
    FUNCTION_MODULES.iter().find(lists_it).map(|module| module.traits)
}

/// A function that is not the shim's own contends for nothing.
pub(crate) fn function_contends(name: &str) -> Contends {
    traits_around_function(name).map_or(Contends::Nothing, |traits| traits.contends)
}

pub(crate) fn needs_grains(function: &str) -> bool {
    traits_around_function(function).is_some_and(|traits| traits.needs_grains)
}

fn traits_around_state(name: &str) -> Option<ModuleTraits> {
    let holder = STATE_MODULES.iter().find(|module| find([*module], name, |state| &state.signature).is_some());
    holder.map(|module| module.traits)
}

pub(crate) fn state_contends(name: &str) -> Contends {
    traits_around_state(name).map_or(Contends::Nothing, |traits| traits.contends)
}

/// Of a state that brine lacks, nothing is declared.
pub fn state_traits(name: &str) -> ModuleTraits {
    traits_around_state(name).unwrap_or(ModuleTraits::USUAL)
}

pub(crate) fn leaves_memo(chunk: &Chunk) -> bool {
    let lists_it = |part: &Module<State>| part.items.iter().any(|state| state.signature.answers_to(&chunk.function));
    STATE_MODULES.iter().any(|part| part.traits.leaves_memo && part.name == chunk.module && lists_it(part))
}

/// Each `module!` that adds states to the module of this name. There is none if brine lacks the module.
pub fn state_module(name: &str) -> impl Iterator<Item = &'static Module<State>> {
    STATE_MODULES.iter().filter(move |part| part.name == name)
}

pub fn has_state(module: &str, name: &str) -> bool {
    state_module(module).flat_map(|known| known.items).any(|item| item.signature.answers_to(name))
}

pub fn state(module: &str, name: &str) -> Result<&'static State> {
    let mut items = state_module(module).flat_map(|known| known.items);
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
    signatures(FUNCTION_MODULES.iter(), |function| &function.signature)
}

/// Every state under each of its full names.
pub fn state_signatures() -> Vec<(String, &'static Signature)> {
    signatures(STATE_MODULES.iter(), |state| &state.signature)
}

/// The item that answers to a full name, such as `file.managed`.
pub fn find<T>(
    modules: impl IntoIterator<Item = &'static Module<T>>,
    name: &str,
    signature_of: fn(&'static T) -> &'static Signature,
) -> Option<&'static T> {
    let (module, name) = name.split_once('.')?;
    let mut items = modules.into_iter().filter(|known| known.name == module).flat_map(|known| known.items);
    items.find(|item| signature_of(item).answers_to(name))
}

/// Each item under each of its full names.
pub fn by_name<T>(
    modules: impl IntoIterator<Item = &'static Module<T>>,
    signature_of: fn(&'static T) -> &'static Signature,
) -> impl Iterator<Item = (String, &'static T)> {
    let mut all = Vec::new();
    for module in modules {
        for item in module.items {
            let Signature { name, aliases, .. } = signature_of(item);
            all.extend(std::iter::once(name).chain(*aliases).map(|name| (format!("{}.{name}", module.name), item)));
        }
    }
    all.into_iter()
}

pub fn signatures<T>(
    modules: impl IntoIterator<Item = &'static Module<T>>,
    signature_of: fn(&'static T) -> &'static Signature,
) -> Vec<(String, &'static Signature)> {
    let mut all: Vec<_> = by_name(modules, signature_of).map(|(name, item)| (name, signature_of(item))).collect();
    // The linker chooses the order of the modules.
    all.sort_by(|(first, _), (second, _)| first.cmp(second));
    all
}
