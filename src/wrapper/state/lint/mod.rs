//! Finds what brine lacks in a host's tree, before the first run.

mod definitions;

use std::collections::BTreeSet;
use std::path::PathBuf;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, suggest};
use brine_macros::function;
use brine_shim::engine::{is_option, state_arguments};
use brine_shim::python::{declared_by, takes_any_keyword};
use brine_shim::registry;
use brine_wire::{Args, Chunk, PythonKind, Result, Returned, Signature};
use indexmap::IndexSet;

use super::{RunOptions, Subject};
use crate::compile::{High, Low};
use crate::fileserver::Url;
use crate::render;
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::user_file;
use definitions::{Definition, Definitions};

module!(Function "state": lint);

/// `salt['a.b']` and `salt.a.b(`, also with Python's `__salt__`.
const CALL: &str = r#"\b(?:salt|__salt__)(?:\[\s*['"](\w+\.\w+)['"]\s*\]|\.(\w+\.\w+)\()"#;

/// The keywords that any state takes, and that are most often misspelt.
const COMMON: [&str; 9] =
    ["require", "require_in", "watch", "watch_in", "onchanges", "onchanges_in", "unless", "onlyif", "creates"];

/// List, with file and line, each state, function and argument of this host's tree that brine lacks.
///
/// It compiles the named SLS files, or the highstate, as a dry run would, and runs no state. What is borrowed is logged.
#[function(for_hosts)]
fn lint(scope: &Scope, mods: Option<Value>, #[flatten] options: RunOptions) -> Result<Returned> {
    let scope = &options.enter(scope)?.with_test(Some(true));
    let mut lint =
        Lint { scope, definitions: Definitions::new(scope), findings: IndexSet::new(), templates: BTreeSet::new() };
    let (high, errors) = match options.matches(scope, &Subject::of(mods)) {
        Ok(matches) => High::gather(scope, &matches),
        Err(errors) => (High::default(), errors),
    };
    lint.findings.extend(errors.0);
    let sls_files = high.files.clone();
    let (states, errors) = high.survey();
    lint.findings.extend(errors.0);
    for state in &states {
        lint.check_state(state)?;
    }
    lint.check_templates(sls_files)?;
    lint.findings.extend(lint.definitions.conclude());
    let retcode = i32::from(!lint.findings.is_empty());
    Ok(Returned::with_retcode(lint.findings.into_iter().collect::<Value>(), retcode))
}

/// Where any keyword is taken, as for a template's variables, one that nearly is an argument is suspect.
fn misspelling(key: &str, signature: &Signature) -> Option<String> {
    let is_known = signature.declares(key) || signature.ignores.contains(&key) || signature.is_lacking(key);
    // A short key is close to too many. `module.run` takes `m_name` for its function's `name`.
    if is_known || key.len() <= 4 || (signature.relays && key.starts_with("m_")) {
        return None;
    }
    let names = signature.params().into_iter().map(|param| param.name).chain(COMMON);
    let meant = suggest::closest(key, names)?;
    Some(format!("the argument '{key}' is unknown and has no effect; did you mean '{meant}'?"))
}

/// The functions that a state's `unless`, `onlyif` and slots call, and those that the state itself does.
fn calls_of(chunk: &Chunk) -> Vec<(String, Args)> {
    let conditions = ["unless", "onlyif"].into_iter().filter_map(|key| chunk.args.get(key)).flat_map(Value::as_items);
    let mut calls: Vec<_> =
        conditions.filter_map(|call| Some((call.get("fun")?.to_string(), Args::default()))).collect();
    let slots = chunk
        .args
        .values()
        .flat_map(Value::as_items)
        .filter_map(|value| value.as_str()?.strip_prefix("__slot__:salt:"));
    calls.extend(slots.filter_map(|slot| Some((slot.split_once('(')?.0.trim().into(), Args::default()))));
    if let Ok(state) = registry::state(&chunk.module, &chunk.function)
        && let Some(named_calls) = state.calls
    {
        calls.extend(named_calls(chunk));
    }
    calls
}

struct Lint<'a> {
    scope: &'a Scope,
    definitions: Definitions<'a>,
    findings: IndexSet<String>,
    /// Those of managed files.
    templates: BTreeSet<PathBuf>,
}

impl Lint<'_> {
    fn report(&mut self, low: &Low, word: &str, problem: impl std::fmt::Display) {
        self.findings.insert(format!("{}: '{}': {problem}", low.place.of_word(word), low.chunk.id));
    }

    fn check_state(&mut self, low: &Low) -> Result<()> {
        let chunk = &low.chunk;
        match self.definitions.of(PythonKind::States, &chunk.state())? {
            Definition::BuiltIn(signature) => {
                self.check_arguments(low, &chunk.state(), signature, state_arguments(&chunk.args, signature));
                self.check_provider(low)?;
            }
            Definition::InPython(described) => self.check_custom_arguments(low, &described),
            Definition::Unchecked => {}
            Definition::Missing(cause) => self.report(low, &chunk.function, cause),
        }
        for (function, args) in calls_of(chunk) {
            self.check_call(low, &function, args)?;
        }
        self.check_template(low);
        Ok(())
    }

    /// A built-in state may leave its work to the site's functions of the same module.
    fn check_provider(&mut self, low: &Low) -> Result<()> {
        let module = low.chunk.module.as_str();
        if !registry::takes_provider(module) {
            return Ok(());
        }
        let is_override = |name: &String| name.split('.').next() == Some(module) && registry::function(name).is_some();
        for function in self.scope.python().claims(PythonKind::Modules).filter(is_override) {
            if let Definition::Missing(cause) = self.definitions.of(PythonKind::Modules, &function)? {
                self.report(low, &low.chunk.function, cause);
                break;
            }
        }
        Ok(())
    }

    fn check_call(&mut self, low: &Low, function: &str, args: Args) -> Result<()> {
        match self.definitions.of(PythonKind::Modules, function)? {
            Definition::BuiltIn(signature) => self.check_arguments(low, function, signature, args),
            Definition::InPython(_) | Definition::Unchecked => {}
            Definition::Missing(cause) => self.report(low, function, cause),
        }
        Ok(())
    }

    fn check_custom_arguments(&mut self, low: &Low, described: &Dict) {
        if takes_any_keyword(described) {
            return;
        }
        let declared = declared_by(described);
        for key in low.chunk.args.keys().map(Value::to_string).filter(|key| !is_option(key) && !declared.contains(key))
        {
            let hint = suggest::hint(&key, &declared);
            self.report(low, &key, format_args!("{}: there is no argument '{key}'{hint}", low.chunk.state()));
        }
    }

    /// One at a time, so that the first fault does not hide the rest.
    fn check_arguments(&mut self, low: &Low, name: &str, signature: &Signature, args: Args) {
        for (key, value) in args.keywords {
            let key = key.to_string();
            let problems = match signature.check(&Args::default().with(&key, value)) {
                Ok(warnings) if warnings.is_empty() => Vec::from_iter(misspelling(&key, signature)),
                Ok(warnings) => warnings,
                Err(error) => vec![error.message],
            };
            for problem in problems {
                self.report(low, &key, format_args!("{name}: {problem}"));
            }
        }
    }

    fn check_template(&mut self, low: &Low) {
        let Some(engine) = low.chunk.args.get("template").filter(|engine| engine.is_truthy()) else { return };
        // A state in Python may mean anything by it.
        if self.scope.may_be_custom(PythonKind::States, &low.chunk.state()) && engine != "jinja" {
            return;
        }
        if let Err(error) = render::check_engine(&engine.to_string(), self.scope.python().borrows) {
            return self.report(low, "template", error);
        }
        let files = &self.scope.project().files;
        let sources = low.chunk.args.get("source").map(Value::as_items).unwrap_or_default();
        // A source may be one template, or a folder of them.
        for url in sources.iter().filter_map(|url| Url::parse(url.as_str()?, &low.chunk.saltenv).ok()) {
            self.templates.extend(files.find(&url).ok().flatten());
            self.templates.extend(files.list(&url).iter().flat_map(|listing| listing.files.values().cloned()));
        }
    }

    /// Reads the text of templates, so that branches which this host does not take are checked too.
    fn check_templates(&mut self, sls_files: Vec<PathBuf>) -> Result<()> {
        let call = Regex::new(CALL)?;
        let mut of_states = self.scope.project().renderers.jinja.imported();
        of_states.extend(sls_files);
        for path in of_states.union(&std::mem::take(&mut self.templates)) {
            let text = user_file::read(path).unwrap_or_default();
            for (line, number) in text.lines().zip(1..).filter(|(line, _)| line.contains("salt")) {
                for name in call.find_all(line)?.iter().filter_map(|call| Some(call.get(1).or(call.get(2))?.as_str())) {
                    // A managed file's template reaches no wrapper.
                    let kind = if of_states.contains(path) { self.scope.kind_of(name) } else { PythonKind::Modules };
                    if let Definition::Missing(cause) = self.definitions.of(kind, name)? {
                        self.findings.insert(format!("{}, line {number}: {cause}", path.display()));
                    }
                }
            }
        }
        Ok(())
    }
}
