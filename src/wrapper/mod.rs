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

use brine_shim::registry;
use brine_wire::{Module, Signature};

pub use state::runs_states;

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

pub fn names() -> Vec<String> {
    registry::signatures(MODULES, |function| &function.signature).into_iter().map(|(name, _)| name).collect()
}

/// Every function of the shim and the controller, under each of its names.
pub fn all_signatures() -> BTreeMap<String, &'static Signature> {
    let own = registry::signatures(MODULES, |function| &function.signature);
    registry::function_signatures().into_iter().chain(own).collect()
}
