//! The site's own Python, as a scope reaches it: on its host, or on the controller for what runs here.

use brine_data::{Dict, Value};
use brine_shim::python::{self, Dispatcher};
use brine_wire::{Args, PythonKind, PythonSetup, Result, Returned};

use super::Scope;
use super::backend::ThisMachine;
use crate::render::Source;

impl Scope {
    pub fn python(&self) -> &PythonSetup {
        &self.project().python.setup
    }

    /// Whether a call must go to Python, to learn at least that the function is not there.
    pub fn may_be_custom(&self, kind: PythonKind, name: &str) -> bool {
        self.python().claimant(kind, name).is_some()
    }

    /// The `signature`, `doc` and `argspec` of a custom function, if it loads.
    pub fn custom(&self, kind: PythonKind, name: &str) -> Result<Option<Value>> {
        match name.split_once('.') {
            Some((module, _)) if self.may_be_custom(kind, name) => {
                Ok(self.all_custom(kind, vec![module.into()])?.remove(name))
            }
            _ => Ok(None),
        }
    }

    /// The same for every custom function of these modules.
    pub fn all_custom(&self, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        if modules.is_empty() {
            return Ok(Dict::new());
        }
        self.refuse_if_prefetching("loading a custom module")?;
        self.executor().describe_python(self, kind, modules)
    }

    /// Runs a `#!py` file in the controller's interpreter.
    pub(super) fn render_python(&self, source: &Source, variables: Dict) -> Result<Value> {
        self.refuse_if_prefetching("the py renderer")?;
        let scope = self.deeper()?.in_saltenv(&source.saltenv);
        let host = ThisMachine::host(&scope);
        python::render(&host, &scope, &source.label, &source.text, source.holds_secrets, variables)
    }
}

impl Dispatcher for Scope {
    fn call(&self, function: &str, args: Args) -> Result<Returned> {
        self.call_from_template(function, args)
    }

    fn has_function(&self, function: &str) -> Result<bool> {
        Scope::has_function(self, function)
    }
}
