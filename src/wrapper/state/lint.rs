//! Finds what brine lacks in a host's tree, before the first run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use brine_data::regex::Regex;
use brine_data::{Value, suggest};
use brine_macros::function;
use brine_shim::engine::{is_option, state_arguments};
use brine_shim::registry;
use brine_wire::{Args, PythonKind, Result, Returned, Signature};
use indexmap::IndexSet;

use super::{Settings, Subject};
use crate::compile::{High, Low};
use crate::fileserver::Url;
use crate::scope::Scope;
use crate::user_file;
use crate::wrapper::{self, module};

module!("state": lint);

/// `salt['a.b']` and `salt.a.b(`, also with Python's `__salt__`.
const CALL: &str = r#"\b(?:salt|__salt__)(?:\[\s*['"](\w+\.\w+)['"]\s*\]|\.(\w+\.\w+)\()"#;
/// In a module, `salt.a.b(` is an import's.
const PYTHON_CALL: &str = r#"\b__salt__\[\s*['"](\w+\.\w+)['"]\s*\]"#;

const COMMON: [&str; 9] =
    ["require", "require_in", "watch", "watch_in", "onchanges", "onchanges_in", "unless", "onlyif", "creates"];

/// List, with file and line, each state, function and argument of this host's tree that brine lacks.
///
/// It compiles the named SLS files, or the highstate, as a dry run would, and runs no state.
#[function(for_hosts)]
fn lint(scope: &Scope, mods: Option<Value>, #[flatten] settings: Settings) -> Result<Returned> {
    let scope = &settings.enter(scope)?.with_test(Some(true));
    let mut lint = Lint { scope, findings: IndexSet::new(), templates: BTreeSet::new() };
    let (high, errors) = match settings.matches(scope, &Subject::of(mods)) {
        Ok(matches) => High::gather(scope, &matches),
        Err(error) => (High::default(), error.into()),
    };
    lint.findings.extend(errors.0);
    lint.templates.extend(high.files.iter().cloned());
    let (states, errors) = high.survey();
    lint.findings.extend(errors.0);
    states.iter().try_for_each(|low| lint.check_state(low))?;
    let (call, python_call) = (Regex::new(CALL)?, Regex::new(PYTHON_CALL)?);
    for path in scope.project().renderers.jinja.imported().union(&std::mem::take(&mut lint.templates)) {
        lint.check_calls(&path.display(), &user_file::read(path).unwrap_or_default(), &call)?;
    }
    for (path, source) in &scope.project().python.sources {
        if let Value::Bytes(source) = source {
            lint.check_calls(&format_args!("salt://{path}"), &String::from_utf8_lossy(source), &python_call)?;
        }
    }
    let retcode = i32::from(!lint.findings.is_empty());
    Ok(Returned::with_retcode(lint.findings.into_iter().collect::<Value>(), retcode))
}

/// Where any keyword is taken, as for a template's variables, one that nearly is an argument is suspect.
fn misspelling(key: &str, signature: &Signature) -> Vec<String> {
    let is_known = signature.declares(key) || signature.ignores.contains(&key) || signature.is_lacking(key);
    let names = signature.params().into_iter().map(|param| param.name).chain(COMMON);
    let meant = suggest::closest(key, names).filter(|_| !is_known && key.len() > 4);
    Vec::from_iter(
        meant.map(|meant| format!("the argument '{key}' is unknown and has no effect; did you mean '{meant}'?")),
    )
}

struct Lint<'a> {
    scope: &'a Scope,
    findings: IndexSet<String>,
    templates: BTreeSet<PathBuf>,
}

impl Lint<'_> {
    fn report(&mut self, low: &Low, word: &str, problem: impl std::fmt::Display) {
        self.findings.insert(format!("{}: '{}': {problem}", low.place.of_word(word), low.chunk.id));
    }

    fn check_state(&mut self, low: &Low) -> Result<()> {
        let chunk = &low.chunk;
        match (self.scope.custom(PythonKind::States, &chunk.state())?, registry::state(&chunk.module, &chunk.function))
        {
            (Some(described), _) => self.check_custom_arguments(low, described.get("argspec").unwrap_or(&Value::None)),
            (None, Ok(state)) => {
                let args = state_arguments(&chunk.args, &state.signature);
                self.check_arguments(low, &chunk.state(), &state.signature, args);
            }
            (None, Err(_)) => {
                self.report(low, &chunk.function, registry::unknown_state(&chunk.state(), self.scope.python()))
            }
        }
        let conditions =
            ["unless", "onlyif"].into_iter().filter_map(|key| chunk.args.get(key)).flat_map(Value::as_items);
        let mut calls: Vec<_> =
            conditions.filter_map(|call| Some((call.get("fun")?.to_string(), Args::default()))).collect();
        if let Some(named_calls) = registry::state(&chunk.module, &chunk.function).ok().and_then(|state| state.calls) {
            calls.extend(named_calls(chunk));
        }
        for (function, args) in calls {
            let own = wrapper::function(&function).map(|function| &function.signature);
            match own.or(registry::function(&function).map(|function| &function.signature)) {
                _ if self.scope.custom(PythonKind::Modules, &function)?.is_some() => {}
                Some(signature) => self.check_arguments(low, &function, signature, args),
                None => self.report(low, &function, self.scope.unknown_function(&function)),
            }
        }
        self.check_template(low);
        Ok(())
    }

    fn check_custom_arguments(&mut self, low: &Low, argspec: &Value) {
        if argspec.get("kwargs").is_some_and(Value::is_truthy) {
            return;
        }
        let declared = Vec::from_iter(argspec.get("args").into_iter().flat_map(Value::as_items).map(Value::to_string));
        for key in low.chunk.args.keys().map(Value::to_string).filter(|key| !is_option(key) && !declared.contains(key))
        {
            let hint = suggest::hint(&key, &declared);
            self.report(low, &key, format_args!("{}: there is no argument '{key}'{hint}", low.chunk.state()));
        }
    }

    /// One at a time, so that the first fault does not hide the rest.
    fn check_arguments(&mut self, low: &Low, name: &str, signature: &Signature, args: Args) {
        for (key, value) in args.keywords {
            let checked = signature.check(&Args::default().with(&key.to_string(), value));
            let checked = checked
                .map(|warnings| if warnings.is_empty() { misspelling(&key.to_string(), signature) } else { warnings });
            for problem in checked.unwrap_or_else(|error| vec![error.message]) {
                self.report(low, &key.to_string(), format_args!("{name}: {problem}"));
            }
        }
    }

    fn check_template(&mut self, low: &Low) {
        let Some(engine) = low.chunk.args.get("template").filter(|engine| engine.is_truthy()) else { return };
        if engine != "jinja" {
            return self.report(low, "template", format_args!("brine lacks the template engine '{engine}'"));
        }
        let (files, sources) = (&self.scope.project().files, low.chunk.args.get("source").map(Value::as_items));
        for url in
            sources.unwrap_or_default().iter().filter_map(|url| Url::parse(url.as_str()?, &low.chunk.saltenv).ok())
        {
            self.templates.extend(files.find(&url).ok().flatten());
            self.templates.extend(files.list(&url).iter().flat_map(|listing| listing.files.values().cloned()));
        }
    }

    /// Reads the text, so that branches which this host does not take are checked too.
    fn check_calls(&mut self, file: &dyn std::fmt::Display, text: &str, pattern: &Regex) -> Result<()> {
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| line.contains("salt")) {
            for name in pattern.find_all(line)?.iter().filter_map(|call| Some(call.get(1).or(call.get(2))?.as_str())) {
                if !self.scope.has_function(name)? {
                    self.findings.insert(format!("{file}, line {number}: {}", self.scope.unknown_function(name)));
                }
            }
        }
        Ok(())
    }
}
