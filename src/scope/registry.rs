//! Finds the controller's functions and runners by name. Their own files register them, with `module!`.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use brine_jinja::{Convention, Parameter};
use brine_shim::registry as shim;
use brine_wire::{Args, Chunk, Module, Signature, Traits};
use foldhash::fast::RandomState;
use linkme::distributed_slice;

use crate::Function;

#[distributed_slice]
pub static FUNCTIONS: [Module<Function>];
#[distributed_slice]
pub static RUNNERS: [Module<Function>];

/// Registers a file's functions, or its runners. Several files may add to one Salt module.
macro_rules! module {
    (Function $($rest:tt)+) => { module!(@register FUNCTIONS $($rest)+); };
    (Runner $($rest:tt)+) => { module!(@register RUNNERS $($rest)+); };
    (@register $list:ident $name:literal: $($item:ty),+ $(,)?) => {
        const _: () = {
            #[linkme::distributed_slice(crate::scope::registry::$list)]
            static MODULE: brine_wire::Module<crate::Function> =
                brine_wire::Module::new($name, &[$(<$item>::DEFINITION),+]);
        };
    };
}
pub(crate) use module;

pub fn runner(name: &str) -> Option<&'static Function> {
    shim::find(RUNNERS.iter(), name, |runner| &runner.signature)
}

pub fn runner_signatures() -> BTreeMap<String, &'static Signature> {
    shim::signatures(RUNNERS.iter(), |runner| &runner.signature).into_iter().collect()
}

/// One that the controller answers.
pub fn function(name: &str) -> Option<&'static Function> {
    // Templates make thousands of calls, and each asks several times.
    static BY_NAME: LazyLock<HashMap<String, &Function, RandomState>> =
        LazyLock::new(|| shim::by_name(FUNCTIONS.iter(), |function| &function.signature).collect());
    BY_NAME.get(name).copied()
}

/// What is declared of a function of the controller's or the shim's. Of any other, nothing is.
pub fn traits(name: &str) -> Traits {
    match function(name) {
        Some(own) => own.traits,
        None => shim::function(name).map_or(Traits::NONE, |function| function.traits),
    }
}

/// Whether a function's answer comes from the project or the mine, so that it can change while the host does not.
pub fn answers_from_project(name: &str) -> bool {
    traits(name).pure || name == "mine.get"
}

/// The functions that a state's arguments name, if it is a state that calls any.
pub fn calls_named_by(chunk: &Chunk) -> Option<Vec<(String, Args)>> {
    let calls = shim::state(&chunk.module, &chunk.function).ok()?.calls?;
    Some(calls(chunk))
}

/// The signature of a function of the controller's or the shim's.
pub fn signature(name: &str) -> Option<&'static Signature> {
    match function(name) {
        Some(own) => Some(&own.signature),
        None => shim::function(name).map(|function| &function.signature),
    }
}

/// How a function shares values with a template, going by its traits and its signature.
pub fn convention(name: &str) -> Convention {
    let Some(function) = function(name) else { return Convention::Plain };
    if let Some(lookup) = function.traits.looks_up {
        return Convention::Lookup(lookup);
    }
    if !function.traits.merges_in_place {
        return Convention::Plain;
    }
    let params = function.signature.params();
    let mut parameters = params.iter().enumerate().map(|(position, param)| Parameter { position, name: param.name });
    let (Some(target), Some(source)) = (parameters.next(), parameters.next()) else { return Convention::Plain };
    Convention::InPlace { target, source, switch: parameters.find(|parameter| parameter.name == "in_place") }
}

/// Of the functions that the controller answers.
pub fn names() -> Vec<String> {
    shim::signatures(FUNCTIONS.iter(), |function| &function.signature).into_iter().map(|(name, _)| name).collect()
}

/// Every function of the shim and the controller, under each of its names.
pub fn all_signatures() -> BTreeMap<String, &'static Signature> {
    let own = shim::signatures(FUNCTIONS.iter(), |function| &function.signature);
    shim::function_signatures().into_iter().chain(own).collect()
}
