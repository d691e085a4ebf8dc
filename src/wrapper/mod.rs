//! The functions that the controller answers, one file for each Salt module.

mod config;
mod cp;
mod defaults;
mod event;
mod grains;
mod log;
mod lookup;
mod matching;
mod mine;
mod orchestration;
mod pillar;
mod publish;
pub(crate) mod saltutil;
mod sdb;
mod slsutil;
mod state;
mod sys;

use std::collections::BTreeMap;

use brine_jinja::{Convention, Parameter};
use brine_shim::registry;
use brine_wire::{Module, Signature, Traits};

use crate::Function;

const MODULES: &[Module<Function>] = &[
    config::MODULE,
    cp::MODULE,
    defaults::MODULE,
    event::MODULE,
    grains::MODULE,
    log::MODULE,
    matching::MODULE,
    mine::MODULE,
    orchestration::MODULE,
    pillar::MODULE,
    publish::MODULE,
    saltutil::MODULE,
    sdb::MODULE,
    slsutil::MODULE,
    state::apply::MODULE,
    state::lint::MODULE,
    state::show::MODULE,
    sys::MODULE,
];

/// Declares a file's `MODULE`.
macro_rules! module {
    ($name:literal: $($item:ty),+ $(,)?) => {
        pub const MODULE: brine_wire::Module<crate::Function> =
            brine_wire::Module::new($name, &[$(<$item>::DEFINITION),+]);
    };
}
pub(crate) use module;

pub fn function(name: &str) -> Option<&'static Function> {
    registry::find(MODULES, name, |function| &function.signature)
}

/// What is declared of a function of the controller's or the shim's. Of any other, nothing is.
pub fn traits(name: &str) -> Traits {
    match function(name) {
        Some(own) => own.traits,
        None => registry::function(name).map_or(Traits::NONE, |function| function.traits),
    }
}

/// The signature of a function of the controller's or the shim's.
pub fn signature(name: &str) -> Option<&'static Signature> {
    match function(name) {
        Some(own) => Some(&own.signature),
        None => registry::function(name).map(|function| &function.signature),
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

pub fn names() -> Vec<String> {
    registry::signatures(MODULES, |function| &function.signature).into_iter().map(|(name, _)| name).collect()
}

/// Every function of the shim and the controller, under each of its names.
pub fn all_signatures() -> BTreeMap<String, &'static Signature> {
    let own = registry::signatures(MODULES, |function| &function.signature);
    registry::function_signatures().into_iter().chain(own).collect()
}
