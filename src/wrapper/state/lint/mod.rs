//! Finds what is wrong in a host's tree, or what brine lacks for it, before a run.

mod definitions;
mod sources;

use std::collections::BTreeSet;
use std::path::PathBuf;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, suggest};
use brine_macros::function;
use brine_shim::engine::{is_option, state_arguments};
use brine_shim::python::{declared_by, takes_any_keyword};
use brine_shim::registry;
use brine_wire::{Args, Chunk, Level, PythonKind, Result, Returned, STATE_KEYWORDS, Signature};
use indexmap::IndexSet;

use super::{RunOptions, Subject};
use crate::compile::{High, Low};
use crate::scope::registry::{calls_named_by, module};
use crate::scope::{Misspelt, Scope};
use crate::{output, render};
use definitions::{Definition, Definitions};
use sources::{Fault, Prospects};

module!(Function "state": lint);

/// `salt['a.b']` and `salt.a.b(`, also with Python's `__salt__`.
const CALL: &str = r#"\b(?:salt|__salt__)(?:\[\s*['"](\w+\.\w+)['"]\s*\]|\.(\w+\.\w+)\()"#;

/// List, with file and line, each fault of this host's tree, and each state, function and argument that brine lacks.
///
/// It compiles the named SLS files, or the highstate, and renders their templates as a dry run would. It runs no state.
/// What is borrowed is logged.
#[function(for_hosts, offline)]
fn lint(scope: &Scope, mods: Option<Value>, #[flatten] options: RunOptions) -> Result<Returned> {
    let scope = &options.enter(scope)?.with_test(Some(true));
    let (high, errors) = match options.matches(scope, &Subject::of(mods)) {
        Ok(matches) => scope.reading_ahead(|scope| High::gather(scope, &matches)),
        Err(errors) => (High::default(), errors),
    };
    let mut all = IndexSet::<_>::from_iter(errors.0);
    let sls_files = high.files.clone();
    let (states, errors) = high.survey();
    all.extend(errors.0);
    all.extend(findings(scope, &states, sls_files)?);
    let retcode = i32::from(!all.is_empty());
    Ok(Returned::with_retcode(all.into_iter().collect::<Value>(), retcode))
}

/// Those in states that have been compiled from `sls_files`.
pub fn findings(scope: &Scope, states: &[Low], sls_files: Vec<PathBuf>) -> Result<IndexSet<String>> {
    let mut lint = Lint {
        scope,
        definitions: Definitions::new(scope),
        prospects: Prospects::of(states),
        findings: IndexSet::new(),
        templates: BTreeSet::new(),
    };
    for state in states {
        lint.check_state(state)?;
    }
    lint.check_templates(sls_files)?;
    lint.findings.extend(lint.definitions.conclude());
    Ok(lint.findings)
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
    calls.extend(calls_named_by(chunk).unwrap_or_default());
    calls
}

struct Lint<'a> {
    scope: &'a Scope,
    definitions: Definitions<'a>,
    prospects: Prospects,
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
        let definition = self.definitions.of(PythonKind::States, &chunk.state())?;
        let is_built_in = matches!(definition, Definition::BuiltIn(_));
        let earlier_findings = self.findings.len();
        match definition {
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
        // A fault in its arguments would only show again.
        let is_sound = self.findings.len() == earlier_findings;
        self.check_sources(low, is_built_in && is_sound);
        // Only now is it known what its template includes.
        for Misspelt { key, problem } in self.scope.misspelt_arguments(chunk) {
            self.report(low, &key, format_args!("{}: {problem}", chunk.state()));
        }
        Ok(())
    }

    fn check_sources(&mut self, low: &Low, is_built_in: bool) {
        for Fault { word, problem, is_doubtful } in
            sources::faults(self.scope, &low.chunk, is_built_in, &self.prospects)
        {
            if is_doubtful {
                let doubt = format!("'{}' will fail unless an earlier state mends this: {problem}", low.chunk.id);
                output::log(Level::Warning, self.scope.id(), &doubt);
            } else {
                self.report(low, &word, problem);
            }
        }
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
        let declared = declared_by(described);
        if takes_any_keyword(described) {
            let keys = low.chunk.args.keys().filter_map(Value::as_str);
            for Misspelt { key, problem } in keys.filter_map(|key| Misspelt::among(key, &declared)) {
                self.report(low, &key, format_args!("{}: {problem}", low.chunk.state()));
            }
            return;
        }
        for key in low.chunk.args.keys().map(Value::to_string).filter(|key| !is_option(key) && !declared.contains(key))
        {
            let hint = suggest::hint(&key, declared.iter().map(String::as_str).chain(STATE_KEYWORDS));
            self.report(low, &key, format_args!("{}: there is no argument '{key}'{hint}", low.chunk.state()));
        }
    }

    /// One at a time, so that the first fault does not hide the rest.
    fn check_arguments(&mut self, low: &Low, name: &str, signature: &Signature, args: Args) {
        for (key, value) in args.keywords {
            let key = key.to_string();
            let problems = match signature.check_beside(&Args::default().with(&key, value), &STATE_KEYWORDS) {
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
        // Another state may mean anything by it, as a database does.
        let has_engine = ["file", "cmd", "cron"].contains(&low.chunk.module.as_str());
        if (!has_engine || self.scope.may_be_custom(PythonKind::States, &low.chunk.state())) && engine != "jinja" {
            return;
        }
        if let Err(error) = render::check_engine(&engine.to_string(), self.scope.python().borrows) {
            return self.report(low, "template", error);
        }
        self.templates.extend(self.scope.sources_of(&low.chunk));
    }

    /// Reads the text of templates, so that branches which this host does not take are checked too.
    fn check_templates(&mut self, sls_files: Vec<PathBuf>) -> Result<()> {
        let call = Regex::new(CALL)?;
        let mut of_states = self.scope.project().renderers.jinja.imported();
        of_states.extend(sls_files);
        for path in of_states.union(&std::mem::take(&mut self.templates)) {
            let text = self.scope.project().files.text(path).unwrap_or_default();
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
