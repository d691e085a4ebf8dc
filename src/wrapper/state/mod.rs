//! What the `state` functions share: their options, and the way from names to high data.

mod apply;
mod diff;
mod lint;
mod show;
mod undo;

use brine_data::{Dict, Value, suggest};
use brine_macros::Params;
use brine_wire::{CallError, Concurrency, Kwargs, PythonKind, Result, Returned, dry_run, fail};

use crate::compile::{self, Errors, High, Matches};
use crate::matching;
use crate::pillar::NotRendered;
use crate::scope::Scope;

/// Salt's retcode for a tree that does not compile.
const NOT_COMPILED: i32 = 1;
/// Salt's keywords that mean nothing here.
const IGNORED: [&str; 10] = [
    "metadata",
    "extra_filerefs",
    "orchestration_jid",
    "cache_name",
    "sync_mods",
    "state_events",
    "force",
    "cache",
    "timeout",
    "terse",
];
const LACKING: [&str; 2] = ["pillar_enc", "localconfig"];

#[derive(Params)]
pub struct RunOptions {
    #[keyword]
    test: Option<bool>,
    saltenv: Option<String>,
    pillarenv: Option<String>,
    pillar: Option<Dict>,
    exclude: Option<Value>,
    queue: Option<bool>,
    #[default(false)]
    concurrent: bool,
    failhard: Option<bool>,
    #[default(false)]
    mock: bool,
    whitelist: Option<Value>,
    others: Kwargs,
}

/// Which states a call is about.
pub enum Subject {
    Named(Value),
    /// Those of the top file, or of another one.
    Top(Option<String>),
    Data(Dict),
}

impl Subject {
    fn of(mods: Option<Value>) -> Self {
        mods.map_or(Self::Top(None), Self::Named)
    }
}

impl RunOptions {
    /// The scope of the call.
    fn enter(&self, scope: &Scope) -> Result<Scope> {
        self.check_others(scope)?;
        let implied = if scope.config().pillar.pillarenv_from_saltenv { self.only_saltenv(scope) } else { None };
        let pillarenv = self.pillarenv.clone().or(implied);
        let scope = scope.in_saltenv(self.saltenv.as_ref().unwrap_or(&scope.saltenv));
        let test = if self.mock { Some(true) } else { self.test };
        // A dry run that the settings ask for must hold for the runs within it too.
        let test = test.or(scope.is_test().then_some(true));
        Ok(scope.with_test(test).with_pillar(pillarenv, self.pillar.clone()))
    }

    /// A misspelt setting is refused, as the run would otherwise be another than the one that was meant.
    fn check_others(&self, scope: &Scope) -> Result<()> {
        const KNOWN: [&str; 9] =
            ["test", "mock", "saltenv", "pillarenv", "pillar", "exclude", "whitelist", "queue", "failhard"];
        for (key, value) in &self.others.0 {
            let key = key.to_string();
            if LACKING.contains(&key.as_str()) && value.is_truthy() {
                return Err(CallError::unsupported(format_args!("brine does not support the argument '{key}'")));
            }
            if IGNORED.contains(&key.as_str()) || LACKING.contains(&key.as_str()) {
                continue;
            }
            let lower = key.to_lowercase();
            let nearest = KNOWN.into_iter().find(|name| *name == lower).or(suggest::closest(&lower, KNOWN));
            let Some(meant) = nearest.or(dry_run::is_word_for_it(&key).then_some("test")) else {
                tracing::warn!("{}: the argument '{key}' is unknown and has no effect", scope.id());
                continue;
            };
            return Err(CallError::bad_argument(format_args!("there is no argument '{key}'; did you mean '{meant}'?")));
        }
        Ok(())
    }

    fn only_saltenv(&self, scope: &Scope) -> Option<String> {
        self.saltenv.clone().or_else(|| scope.configured_saltenv())
    }

    fn concurrency(&self, scope: &Scope) -> Concurrency {
        if self.queue.unwrap_or(scope.settings().state_queue) {
            Concurrency::Queue
        } else if self.concurrent {
            Concurrency::Overlap
        } else {
            Concurrency::Refuse
        }
    }

    fn matches(&self, scope: &Scope, subject: &Subject) -> Result<Matches, Errors> {
        require_pillar(scope)?;
        if let Subject::Top(name) = subject {
            let matches = compile::top_matches(scope, name.as_deref(), self.only_saltenv(scope).as_deref())?;
            return Ok(self.whitelisted(matches)?);
        }
        if self.whitelist.is_some() {
            return Err(CallError::bad_argument("whitelist is only for a top file's states").into());
        }
        match subject {
            Subject::Named(mods) => Ok(Matches::from([(scope.saltenv.clone(), sls_names(mods)?)])),
            _ => Ok(Matches::new()),
        }
    }

    fn whitelisted(&self, mut matches: Matches) -> Result<Matches> {
        let Some(whitelist) = &self.whitelist else { return Ok(matches) };
        let wanted = sls_names(whitelist).map_err(|error| error.within("whitelist"))?;
        for names in matches.values_mut() {
            names.retain(|name| wanted.contains(name));
        }
        matches.retain(|_, names| !names.is_empty());
        if matches.is_empty() {
            fail!("the top file gives this host none of the SLS files in the whitelist: {}", wanted.join(", "));
        }
        Ok(matches)
    }

    /// The resolved high data.
    pub fn high(&self, scope: &Scope, subject: Subject) -> Result<High, Errors> {
        let matches = self.matches(scope, &subject)?;
        let mut high = match subject {
            Subject::Data(data) => High::from_data(data, &scope.saltenv)?,
            Subject::Named(_) | Subject::Top(_) => {
                if matches.is_empty() {
                    tracing::warn!("{}: no entry of the top file matches this host", scope.id());
                }
                let (high, errors) = scope.reading_ahead(|scope| High::gather(scope, &matches));
                errors.or(high)?
            }
        };
        match &self.exclude {
            Some(Value::Str(names)) => high.exclude(&Vec::from_iter(names.split(',').map(|name| name.trim().into()))),
            other => high.exclude(other.as_ref().map(Value::as_items).unwrap_or_default()),
        }
        let claims = scope.python().claims(PythonKind::States);
        high.custom_watchers = claims.filter_map(|name| Some(name.strip_suffix(".mod_watch")?.into())).collect();
        high.resolve()
    }
}

/// Pillar is compiled first even where no template reads it, so that its faults stop the run.
fn require_pillar(scope: &Scope) -> Result<(), Errors> {
    match scope.pillar_or_cause() {
        Ok(_) => Ok(()),
        Err(NotRendered(cause)) => {
            Err(Errors(vec![format!("{} with the following messages:", NotRendered::HEADING), cause.message]))
        }
    }
}

/// An empty name must not pass for a run that succeeded: it is usually a script's unset variable.
fn sls_names(mods: &Value) -> Result<Vec<String>> {
    // The added comma keeps a space within a name from splitting it.
    let names =
        if mods.as_str().is_some() { matching::names(&format!("{mods},").into()) } else { matching::names(mods) };
    if names.is_empty() { Err(CallError::bad_argument("the list of SLS names is empty")) } else { Ok(names) }
}

/// As in Salt, a tree that does not compile gives a list of messages.
fn or_errors(value: Result<impl Into<Returned>, Errors>) -> Returned {
    value.map_or_else(|Errors(errors)| Returned::with_retcode(errors, NOT_COMPILED), Into::into)
}
