//! What brine has, from the signatures, and what Python adds.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::{Dict, Value, glob};
use brine_macros::function;
use brine_shim::registry;
use brine_wire::{ErrorKind, Level, PythonKind, PythonModule, Result, Signature, Varargs};

use crate::output;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "sys": doc, state_doc, argspec, state_argspec, list_functions, list_state_functions, list_modules,
    list_state_modules);

/// A function or state of brine's, or what Python says of one of the site's.
enum Entry {
    BuiltIn(&'static Signature),
    Custom(Value),
}

type Entries = BTreeMap<String, Entry>;

/// A pattern is a full name, a module or a glob. No pattern picks all.
fn picks(patterns: &[Value], name: &str) -> bool {
    let matches = |pattern: String| {
        glob::matches(&pattern, name) || name.split('.').next() == Some(pattern.trim_end_matches('.'))
    };
    patterns.is_empty() || patterns.iter().map(Value::to_string).any(matches)
}

/// Only the custom modules that a pattern can pick from are loaded.
fn picked(
    scope: &Scope,
    kind: PythonKind,
    built_in: Vec<(String, &'static Signature)>,
    patterns: &[Value],
) -> Result<Entries> {
    let python = scope.python();
    let mut claimed: Vec<_> = python.claims(kind).collect();
    // A pattern that names what brine has is no reason to borrow.
    let is_answered = |pattern: &Value| {
        !glob::is_pattern(&pattern.to_string())
            && built_in.iter().any(|(name, _)| picks(std::slice::from_ref(pattern), name))
    };
    if python.borrows && (patterns.is_empty() || !patterns.iter().all(is_answered)) {
        claimed.extend(scope.project().python.packages.lenders(kind)?.iter().flat_map(PythonModule::full_names));
    }
    let claimed = claimed.iter().filter(|name| picks(patterns, name));
    let open = python.of_kind(kind).filter(|file| file.open).flat_map(|file| file.names.iter().cloned());
    let wanted: BTreeSet<String> =
        claimed.filter_map(|name| Some(name.split_once('.')?.0.into())).chain(open).collect();
    let wanted = Vec::from_iter(wanted);
    let custom = match scope.all_custom(kind, wanted.clone()) {
        Err(error)
            if matches!(error.kind, ErrorKind::Disconnected | ErrorKind::Unrecorded) && scope.is_direct_call() =>
        {
            output::log(
                Level::Warning,
                scope.id(),
                &format!("Python is described as it loads on the controller: {error}"),
            );
            scope.for_controller().all_custom(kind, wanted)?
        }
        described => described?,
    };
    let custom = custom.into_iter().map(|(name, described)| (name.to_string(), Entry::Custom(described)));
    let built_in = built_in.into_iter().map(|(name, signature)| (name, Entry::BuiltIn(signature)));
    Ok(built_in.chain(custom).filter(|(name, _)| picks(patterns, name)).collect())
}

fn functions(scope: &Scope, patterns: &[Value]) -> Result<Entries> {
    picked(scope, PythonKind::Modules, crate::scope::registry::all_signatures().into_iter().collect(), patterns)
}

fn states(scope: &Scope, patterns: &[Value]) -> Result<Entries> {
    picked(scope, PythonKind::States, registry::state_signatures(), patterns)
}

fn docs(entries: Entries) -> Dict {
    let text = |name: &str, entry| match entry {
        Entry::BuiltIn(signature) => format!("{name}{signature}\n\n{}", signature.text()),
        Entry::Custom(described) => {
            format!("{name}{}\n\n{}", Value::from(described.get("signature")), Value::from(described.get("doc")))
        }
    };
    entries.into_iter().map(|(name, entry)| (name.clone(), text(&name, entry))).collect()
}

fn argspecs(entries: Entries) -> Dict {
    let argspec = |entry| match entry {
        Entry::BuiltIn(signature) => Value::from(signature.argspec()),
        Entry::Custom(described) => described.get("argspec").into(),
    };
    entries.into_iter().map(|(name, entry)| (name, argspec(entry))).collect()
}

fn modules(entries: Entries) -> BTreeSet<String> {
    entries.keys().filter_map(|name| Some(name.split_once('.')?.0.into())).collect()
}

/// Return the documentation of the named functions or modules.
#[function(for_hosts, pure, needs_no_host)]
fn doc(scope: &Scope, names: Varargs) -> Result<Dict> {
    Ok(docs(functions(scope, &names.0)?))
}

/// Return the documentation of the named states or state modules.
#[function(for_hosts, pure, needs_no_host)]
fn state_doc(scope: &Scope, names: Varargs) -> Result<Dict> {
    Ok(docs(states(scope, &names.0)?))
}

/// Return the arguments of the named functions.
#[function(for_hosts, pure, needs_no_host)]
fn argspec(scope: &Scope, module: Option<Value>) -> Result<Dict> {
    Ok(argspecs(functions(scope, module.as_slice())?))
}

/// Return the arguments of the named states.
#[function(for_hosts, pure, needs_no_host)]
fn state_argspec(scope: &Scope, module: Option<Value>) -> Result<Dict> {
    Ok(argspecs(states(scope, module.as_slice())?))
}

/// Return the names of the functions, of all modules or of those named.
#[function(for_hosts, pure, needs_no_host)]
fn list_functions(scope: &Scope, names: Varargs) -> Result<Value> {
    Ok(functions(scope, &names.0)?.into_keys().collect())
}

/// Return the names of the states, of all modules or of those named.
#[function(for_hosts, pure, needs_no_host)]
fn list_state_functions(scope: &Scope, names: Varargs) -> Result<Value> {
    Ok(states(scope, &names.0)?.into_keys().collect())
}

/// Return the names of the execution modules.
#[function(for_hosts, pure, needs_no_host)]
fn list_modules(scope: &Scope, names: Varargs) -> Result<BTreeSet<String>> {
    Ok(modules(functions(scope, &names.0)?))
}

/// Return the names of the state modules.
#[function(for_hosts, pure, needs_no_host)]
fn list_state_modules(scope: &Scope, names: Varargs) -> Result<BTreeSet<String>> {
    Ok(modules(states(scope, &names.0)?))
}
