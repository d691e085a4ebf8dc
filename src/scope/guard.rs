//! Holds what an operator asks for against the guard for dry runs, before it is called.

use brine_data::Dict;
use brine_shim::python::{declared_by, takes_any_keyword};
use brine_wire::{Args, PythonKind, Result, Returned, Signature, dry_run};

use super::{Scope, registry};

impl Scope {
    /// For a call from a command line, or from an orchestration step or a reaction that stands for one.
    pub fn call_for_operator(&self, name: &str, args: Args) -> Result<Returned> {
        self.check_works_offline(name)?;
        // What only looks things up can do no harm, and its targets may look like anything.
        let is_lookup = registry::function(name).is_some_and(|function| function.traits.pure);
        if !is_lookup || self.may_be_python(name) {
            self.guard(self.kind_of(name), name, registry::signature(name), &args)?;
        }
        self.call(name, args)
    }

    /// The record has answers that templates were given, which must not pass for something that was done just now.
    pub fn check_works_offline(&self, name: &str) -> Result<()> {
        let works = || registry::function(name).is_some_and(|function| function.traits.pure || function.traits.offline);
        if self.config().review.offline && !works() { Err(super::needs_host(name)) } else { Ok(()) }
    }

    /// For the arguments of a state that is given on a command line.
    pub fn guard_state(&self, module: &str, function: &str, args: &Dict) -> Result<()> {
        let name = format!("{module}.{function}");
        let args = Args::keywords(args.clone());
        match brine_shim::registry::state(module, function) {
            // It may hand on what it does not know, and what it hands on would be passed over.
            Ok(state) if state.signature.relays && !self.may_be_custom(PythonKind::States, &name) => {
                dry_run::refuse_lookalikes(&args, &|key| key == "test" || state.signature.declares(key))
            }
            found => self.guard(PythonKind::States, &name, found.ok().map(|state| &state.signature), &args),
        }
    }

    pub fn guard(&self, kind: PythonKind, name: &str, built_in: Option<&Signature>, args: &Args) -> Result<()> {
        // Nearly every call ends here, with no need to ask a host about its Python.
        if dry_run::refuse_lookalikes(args, &|_| false).is_ok() {
            return Ok(());
        }
        let checked = match (self.custom(kind, name)?, built_in) {
            (Some(described), _) => dry_run::refuse_lookalikes(args, &|key| custom_knows(&described, key)),
            (None, Some(signature)) => dry_run::refuse_lookalikes(args, &|key| signature.knows(key)),
            (None, None) => Ok(()),
        };
        checked.map_err(|error| error.within(name))
    }
}

/// Whether a custom function has a use for a keyword. One with `**kwargs` is trusted to heed `test`, and no other.
fn custom_knows(described: &Dict, key: &str) -> bool {
    declared_by(described).iter().any(|name| name == key) || (key == "test" && takes_any_keyword(described))
}
