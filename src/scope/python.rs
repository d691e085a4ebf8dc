//! Python functions and states, the site's own or borrowed, as a scope reaches them where its functions run.

use brine_data::Dict;
use brine_shim::python::Custom;
use brine_shim::registry as shim;
use brine_wire::{ErrorKind, Level, PythonKind, PythonModule, PythonSetup, Result};

use super::{Scope, registry};
use crate::output;

impl Scope {
    pub fn python(&self) -> &PythonSetup {
        &self.project().python.setup
    }

    /// The first file that may define a function: the site's own, or else one that lends what brine lacks.
    pub fn claimant(&self, kind: PythonKind, name: &str) -> Result<Option<PythonModule>> {
        match self.python().claimant(kind, name) {
            Some(file) => Ok(Some(file.clone())),
            None if self.python().borrows && !is_built_in(kind, name) => {
                self.project().python.packages.lender(kind, name)
            }
            None => Ok(None),
        }
    }

    /// Whether a call must go to Python, to learn at least that the function is not there, or why that is unknown.
    pub fn may_be_custom(&self, kind: PythonKind, name: &str) -> bool {
        !matches!(self.claimant(kind, name), Ok(None))
    }

    /// The `signature`, `doc`, `argspec` and `origin` of a function in Python. It fails if its file does not load.
    pub fn find_custom(&self, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        if !self.may_be_custom(kind, name) {
            return Ok(Custom::Absent(String::new()));
        }
        self.refuse_if_prefetching("loading a custom module")?;
        if PythonKind::FOR_HOSTS.contains(&kind) {
            self.executor().find_python(self, kind, name)
        } else {
            self.find_plugin(kind, name)
        }
    }

    /// The same, for a caller to whom a file that does not load is one that is not there.
    pub fn custom(&self, kind: PythonKind, name: &str) -> Result<Option<Dict>> {
        match self.find_custom(kind, name) {
            Ok(Custom::Found(described)) => Ok(Some(described)),
            Ok(Custom::Absent(_)) => Ok(None),
            Err(error) if error.kind == ErrorKind::Failed && !self.limits.is_prefetching => {
                output::log(Level::Warning, self.id(), &format!("going on without {name}: {error}"));
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Each function of these modules that loads, described in the same way.
    pub fn all_custom(&self, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        if modules.is_empty() {
            return Ok(Dict::new());
        }
        self.refuse_if_prefetching("loading a custom module")?;
        self.executor().describe_python(self, kind, modules)
    }
}

fn is_built_in(kind: PythonKind, name: &str) -> bool {
    match kind {
        PythonKind::Modules | PythonKind::Wrapper => registry::signature(name).is_some(),
        PythonKind::States => name.split_once('.').is_some_and(|(module, function)| shim::has_state(module, function)),
        PythonKind::Runners => registry::runner(name).is_some(),
        // Their callers look among brine's own themselves.
        _ => false,
    }
}
