//! The states, by area. Each area lists its modules.

pub mod basic;
pub mod files;
pub mod settings;
pub mod system;

pub const AREAS: &[&[brine_wire::Module<crate::State>]] =
    &[basic::MODULES, files::MODULES, settings::MODULES, system::MODULES];
