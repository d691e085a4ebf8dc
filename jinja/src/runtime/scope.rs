//! The variables that a file has from outside.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use minijinja::State;
use minijinja::value::Object;

use super::{Run, Thing};
use crate::builtins;
use crate::fault::Result;
use crate::object::{Missing, Obj};
use crate::rewrite::VARIABLE_PREFIX;

pub type Variables = HashMap<Arc<str>, Obj, foldhash::fast::RandomState>;

/// The importer's variables. Behind them stand those of the render, and then the global functions.
#[derive(Default)]
pub struct Scope {
    inherited: Variables,
    /// The file's own top-level variables, once it has run.
    pub(super) exported: OnceLock<Variables>,
}

impl fmt::Debug for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.inherited.keys()).finish()
    }
}

impl Object for Scope {}

impl Scope {
    pub(super) fn new(inherited: Variables) -> Self {
        Self { inherited, exported: OnceLock::new() }
    }

    /// All that is visible at this point of the running file.
    pub(super) fn shared(&self, state: &State<'_, '_>) -> Self {
        let mut inherited = self.inherited.clone();
        inherited.extend(local_variables(state));
        Self::new(inherited)
    }

    pub(super) fn lookup(&self, name: Arc<str>, run: &Run) -> Result {
        if let Some(value) = self.inherited.get(&name) {
            return Ok(value.clone());
        }
        if let Some(value) = run.variables.map()?.get(&name.clone().into())? {
            return Ok(value);
        }
        if let Some(value) = run.host.variable(&name) {
            return Ok(value);
        }
        if let Some((name, function)) = builtins::global(&name) {
            return Ok(Thing::Function(name, function).into());
        }
        Ok(run.tolerate(Missing::Variable(name).into()))
    }

    /// The data of the render, for `show_full_context`.
    pub fn full_context(run: &Run) -> Result {
        let host = ["grains", "opts", "pillar"].map(|name| (name.into(), run.host.variable(name).into()));
        Obj::dict::<Obj>(host.into_iter().chain(run.variables.map()?.pairs()?))
    }
}

/// What the running file has set, by the names that the user wrote.
pub fn local_variables(state: &State<'_, '_>) -> Variables {
    let mut variables = Variables::default();
    for name in state.known_variables() {
        if let Some(written) = name.strip_prefix(VARIABLE_PREFIX)
            && let Some(value) = state.lookup(&name)
            && !value.is_undefined()
        {
            variables.insert(written.into(), Obj::from(&value));
        }
    }
    variables
}
