//! The part of brine that runs on a managed host. It knows no SSH, Jinja or roster.

pub mod controller;
pub mod dispatch;
pub mod engine;
mod grains;
pub mod host;
mod journal;
mod launch;
mod modules;
mod plan;
pub mod python;
pub mod registry;
mod salt_call;
mod serve;
pub mod source;
pub mod text;

pub use controller::Controller;
pub use host::{Host, Machine, Probe};
pub use launch::main;
pub use plan::{Plan, Report};
pub use registry::{Function, State};

/// The version of Salt whose behaviour brine follows, and reports to trees that branch on it.
pub const SALT_VERSION: (u32, u32) = (3008, 4);
