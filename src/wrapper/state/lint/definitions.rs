//! Where each state and function of a tree comes from on this host, and what the site's own Python calls in turn.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;

use brine_data::{Dict, Value};
use brine_shim::python::Custom;
use brine_shim::registry as shim;
use brine_wire::{ErrorKind, Level, PythonKind, Result, Signature};
use indexmap::IndexSet;

use crate::output;
use crate::python::{Packages, calls_within};
use crate::scope::{Scope, registry};

#[derive(Clone)]
pub enum Definition {
    BuiltIn(&'static Signature),
    /// As Python describes it.
    InPython(Dict),
    /// It is borrowed, and its module declines the host as that is now. An earlier state may install what it needs.
    Unchecked,
    /// With the cause.
    Missing(String),
}

pub struct Definitions<'a> {
    scope: &'a Scope,
    known: HashMap<(PythonKind, String), Definition>,
    borrowed: BTreeSet<String>,
    /// What is missing for the site's Python.
    findings: IndexSet<String>,
    unknown: Vec<(PythonKind, String)>,
}

impl<'a> Definitions<'a> {
    pub fn new(scope: &'a Scope) -> Self {
        Self { scope, known: HashMap::new(), borrowed: BTreeSet::new(), findings: IndexSet::new(), unknown: Vec::new() }
    }

    pub fn of(&mut self, kind: PythonKind, name: &str) -> Result<Definition> {
        if let Some(known) = self.known.get(&(kind, name.into())) {
            return Ok(known.clone());
        }
        let definition = self.find(kind, name)?;
        self.known.insert((kind, name.into()), definition.clone());
        if let Definition::InPython(described) = &definition {
            self.follow(name, described)?;
        }
        Ok(definition)
    }

    /// Logs what is borrowed or could be, and gives the findings in the site's Python.
    pub fn conclude(self) -> IndexSet<String> {
        if !self.unknown.is_empty() {
            output::log(Level::Warning, self.scope.id(), &self.advice());
        }
        if !self.borrowed.is_empty() {
            let names = Vec::from_iter(self.borrowed).join(", ");
            output::log(Level::Warning, self.scope.id(), &format!("borrowed from python_packages: {names}"));
        }
        self.findings
    }

    fn find(&mut self, kind: PythonKind, name: &str) -> Result<Definition> {
        let reason = match self.scope.find_custom(kind, name) {
            Ok(Custom::Found(described)) => return Ok(Definition::InPython(described)),
            Ok(Custom::Absent(_)) if kind == PythonKind::Wrapper => return self.of(PythonKind::Modules, name),
            Ok(Custom::Absent(reason)) => reason,
            Err(error) if error.kind == ErrorKind::Failed => {
                return Ok(Definition::Missing(format!("{name}: {error}")));
            }
            // Only lint itself asks this of a state, so the record of a run does not have it.
            Err(error) if error.kind == ErrorKind::Unrecorded => {
                output::log(Level::Warning, self.scope.id(), &format!("{name} is not checked: {error}"));
                return Ok(Definition::Unchecked);
            }
            Err(error) => return Err(error),
        };
        if let Some(signature) = built_in(kind, name) {
            return Ok(Definition::BuiltIn(signature));
        }
        if reason.is_empty() {
            return Ok(Definition::Missing(self.unknown(kind, name)));
        }
        if self.scope.python().claimant(kind, name).is_some() {
            return Ok(Definition::Missing(format!("'{name}' is not available: {reason}")));
        }
        let warning = format!("{name} is borrowed, and does not load on this host as it is now: {reason}");
        output::log(Level::Warning, self.scope.id(), &warning);
        Ok(Definition::Unchecked)
    }

    /// A lent module is not read: it names much that it calls only on other systems.
    fn follow(&mut self, name: &str, described: &Dict) -> Result<()> {
        let sources = &self.scope.project().python.sources;
        let Some(Value::Bytes(source)) = described.get("path").and_then(|path| sources.get(path)) else {
            self.borrowed.insert(name.into());
            return Ok(());
        };
        let text = String::from_utf8_lossy(source);
        let label = described.get_str("origin").unwrap_or_default();
        for call in calls_within(&text, name.split_once('.').map_or(name, |(_, function)| function)) {
            // Salt's own utilities are imported by name, which only a call shows.
            if call.kind == PythonKind::Utils && self.scope.python().claimant(call.kind, call.name).is_none() {
                continue;
            }
            let is_wrapped = call.kind == PythonKind::Modules && described.get_str("kind") == Some("wrapper");
            let kind = if is_wrapped { self.scope.kind_of(call.name) } else { call.kind };
            if let Definition::Missing(cause) = self.of(kind, call.name)? {
                self.findings.insert(format!("{label}, line {}: {cause}", call.line));
            }
        }
        Ok(())
    }

    fn unknown(&mut self, kind: PythonKind, name: &str) -> String {
        if kind == PythonKind::Modules && self.scope.may_be_wrapped(name) {
            return format!("'{name}' is a wrapper, which only the command line and a state file's Jinja can call");
        }
        self.unknown.push((kind, name.into()));
        match kind {
            PythonKind::States => shim::unknown_state(name, self.scope.python()).message,
            _ => self.scope.unknown_function(name).message,
        }
    }

    /// How borrowing could help with what is unknown.
    fn advice(&self) -> String {
        if self.scope.python().borrows {
            return "python_packages does not have what is listed either; install the Salt extensions there".into();
        }
        let line = |folder: &dyn Display| format!("add `python_packages: [{folder}]` to the master config");
        if let Some((environment, packages)) = Packages::of_salt_ssh() {
            let is_lent = |(kind, name): &&(PythonKind, String)| matches!(packages.lender(*kind, name), Ok(Some(_)));
            let lent = Vec::from_iter(self.unknown.iter().filter(is_lent).map(|(_, name)| name.as_str()));
            if !lent.is_empty() {
                return format!("to borrow {} from Salt, {}", lent.join(", "), line(&environment.display()));
            }
        }
        format!("to borrow what Salt or an extension has of these, {}", line(&"THEIR_VIRTUALENV"))
    }
}

fn built_in(kind: PythonKind, name: &str) -> Option<&'static Signature> {
    if kind != PythonKind::States {
        return registry::signature(name);
    }
    let (module, function) = name.split_once('.')?;
    // `__states__` offers the watch function of any state that has one.
    let woken = || shim::state_module(module).flat_map(|part| part.items).find_map(|state| state.on_watch);
    let state = if function == "mod_watch" { woken() } else { shim::state(module, function).ok() };
    state.map(|state| &state.signature)
}
