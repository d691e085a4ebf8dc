//! The controller: everything that brine does on the operator's machine.
//!
//! The programs are the supported interface. `docs/architecture.md` is the map of this crate, and
//! `tests/architecture.rs` holds its modules in their layers.

mod across;
mod cli;
mod compile;
mod config;
mod facts;
mod fileserver;
mod fleet;
mod git;
mod history;
mod mask;
mod matching;
mod once;
mod output;
mod parallel;
mod pillar;
mod postgres;
mod profile;
mod project;
mod python;
mod render;
mod review;
mod roster;
mod runner;
mod scope;
mod secret;
mod secrets;
mod session;
mod top;
#[doc(hidden)]
pub mod transport;
mod user_file;
mod wrapper;

pub use cli::main;

/// A function that the controller answers. The `#[function]` attribute builds it.
type Function = brine_wire::Function<scope::Scope>;
