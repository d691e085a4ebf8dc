//! A host of the roster under `--offline`. It answers what it has answered before, and nothing else.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_shim::python::Custom;
use brine_wire::{Args, CallError, Digest, Level, PythonKind, Result, Returned, StateRun, Undo, frame};

use super::Backend;
use crate::facts::never_recorded;
use crate::fleet::Remote;
use crate::output;
use crate::scope::Scope;
use crate::session::Listener;

const TO_RECORD: &str = "state.lint without --offline records it";

/// A question whose answer the record keeps.
pub enum Asked<'a> {
    Call(&'a str, &'a Args),
    Describe(PythonKind, &'a [String]),
    Find(PythonKind, &'a str),
}

impl Asked<'_> {
    /// What a file of the site's Python has answered says nothing of another version of that file.
    pub fn key(&self, scope: &Scope) -> Option<Digest> {
        let source_of = |kind, name| {
            let file = scope.python().claimant(kind, name)?;
            scope.project().python.sources.get(file.path.as_str())
        };
        let encoded = match *self {
            Self::Call(name, args) => {
                frame::encode(&("call", name, args, &scope.saltenv, source_of(PythonKind::Modules, name)))
            }
            Self::Describe(kind, modules) => frame::encode(&("describe", kind, modules, scope.python().sources)),
            Self::Find(kind, name) => frame::encode(&("find", kind, name, source_of(kind, name))),
        };
        encoded.ok().map(|bytes| Digest::of(&bytes))
    }

    /// Without the arguments, which may be secrets.
    fn subject(&self) -> String {
        match self {
            Self::Call(name, _) => format!("the answer to this call of {name}"),
            Self::Describe(..) => "what Python defines".into(),
            Self::Find(_, name) => format!("whether Python defines {name}"),
        }
    }
}

pub struct Recorded(pub Arc<Remote>);

impl Recorded {
    fn answer(&self, scope: &Scope, asked: &Asked<'_>) -> Result<Returned> {
        let id = &self.0.id;
        let known = asked.key(scope).map(|key| scope.fleet.facts.answer(id, &key)).transpose()?.flatten();
        known.unwrap_or_else(|| Err(never_recorded(id, &asked.subject(), TO_RECORD)))
    }
}

impl Backend for Recorded {
    fn remote(&self) -> Option<&Arc<Remote>> {
        Some(&self.0)
    }

    fn connect(&self, scope: &Scope) -> Result<()> {
        self.0.entry()?;
        scope.fleet.facts.require_record(&self.0.id)
    }

    fn grains(&self, scope: &Scope, wanted: Option<&str>) -> Result<Arc<Dict>> {
        let id = &self.0.id;
        let advice = "grains.items without --offline records every grain";
        let grains = scope.fleet.facts.grains(id, &self.0.entry()?.identity.grains)?;
        let grains = grains.ok_or_else(|| never_recorded(id, "the list of grains", advice))?;
        let Some(name) = grains.unknown.iter().find(|name| wanted.is_none_or(|wanted| wanted == *name)) else {
            return Ok(grains.known.clone());
        };
        // An operator who lists the grains can be told what is missing. A template would go on without it.
        if wanted.is_none() && scope.is_direct_call() {
            let names = grains.unknown.join(", ");
            output::log(Level::Warning, id, &format!("these grains are left out, as no run has read them: {names}"));
            return Ok(grains.known.clone());
        }
        Err(never_recorded(id, &format!("the grain '{name}'"), advice))
    }

    fn call(&self, scope: &Scope, function: &str, args: Args) -> Result<Returned> {
        if !scope.may_have_function(function) {
            return Err(scope.unknown_function(function));
        }
        self.answer(scope, &Asked::Call(function, &args))
    }

    fn describe_python(&self, scope: &Scope, kind: PythonKind, modules: Vec<String>) -> Result<Dict> {
        match self.answer(scope, &Asked::Describe(kind, &modules))?.value {
            Value::Dict(functions) => Ok(functions),
            _ => Ok(Dict::new()),
        }
    }

    fn find_python(&self, scope: &Scope, kind: PythonKind, name: &str) -> Result<Custom<Dict>> {
        Ok(Custom::of_reply(self.answer(scope, &Asked::Find(kind, name))?.value))
    }

    fn plan_key(&self, _: &Scope, _: bool) -> Result<Option<Vec<u8>>> {
        Err(needs_host("a plan"))
    }

    fn prepare_run(&self, _: &Scope) -> Result<()> {
        Err(needs_host("a state run"))
    }

    fn run(&self, _: &Scope, _: StateRun, _: &mut dyn Listener) -> Result<bool> {
        Err(needs_host("a state run"))
    }

    fn undo(&self, _: &Scope, _: Undo, _: &mut dyn Listener) -> Result<()> {
        Err(needs_host("an undo"))
    }
}

pub fn needs_host(what: &str) -> CallError {
    let advice = "it serves state.lint, state.diff, state.show_*, pillar, grains and the mine";
    CallError::bad_argument(format_args!("{what} does not work with --offline; {advice}"))
}
