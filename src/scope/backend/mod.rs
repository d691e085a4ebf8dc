//! Where a scope's host is. Every answer that a scope needs of a host comes through this one trait.

mod over_ssh;
mod read_ahead;
mod recorded;
mod this_machine;

use std::sync::Arc;

use brine_data::Dict;
use brine_shim::python::Custom;
use brine_wire::{Args, PythonKind, Result, Returned, StateRun, Undo, Upload, fail};

pub use over_ssh::OverSsh;
pub use read_ahead::ReadAhead;
pub use recorded::{Recorded, needs_host};
pub use this_machine::ThisMachine;

use super::Scope;
use crate::fleet::Remote;
use crate::session::Listener;

/// Each method takes the scope that answers what the host asks back meanwhile.
pub trait Backend: Send + Sync {
    /// The roster's host that it stands for; `None` for the controller.
    fn remote(&self) -> Option<&Arc<Remote>>;

    /// Fails if the host cannot answer at all.
    fn connect(&self, scope: &Scope) -> Result<()>;

    /// Has the host start on its grains, which are sure to be needed.
    fn expect_grains(&self, _: &Scope) -> Result<()> {
        Ok(())
    }

    /// Grains that hold `wanted` if the host has it. `None` asks for all.
    fn grains(&self, scope: &Scope, wanted: Option<&str>) -> Result<Arc<Dict>>;

    /// A function of the shim's, or of the site's Python.
    fn call(&self, scope: &Scope, function: &str, args: Args) -> Result<Returned>;

    /// The `signature`, `doc` and `argspec` of each custom function of these modules that loads.
    fn describe_python(&self, scope: &Scope, kind: PythonKind, modules: Vec<String>) -> Result<Dict>;

    /// The same for one function, with its `origin`. It fails if its file does not load.
    fn find_python(&self, scope: &Scope, kind: PythonKind, name: &str) -> Result<Custom<Dict>>;

    /// The key that seals the host's part of a plan. `None` if it has none, and none is to be made.
    fn plan_key(&self, scope: &Scope, may_make: bool) -> Result<Option<Vec<u8>>>;

    /// What must be done before a state can run. Its failure is the host's, and not the run's.
    fn prepare_run(&self, scope: &Scope) -> Result<()>;

    /// The listener gets each state's result. Says whether the host now waits for a confirmation of the run.
    fn run(&self, scope: &Scope, run: StateRun, listener: &mut dyn Listener) -> Result<bool>;

    fn undo(&self, scope: &Scope, undo: Undo, listener: &mut dyn Listener) -> Result<()>;

    fn upload(&self, _: &Scope, _: Upload) -> Result<Returned> {
        fail!("only a host that brine is connected to can be sent a file")
    }
}
