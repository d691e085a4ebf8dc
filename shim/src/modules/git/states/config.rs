//! `git.config_set` and `git.config_unset`.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::modules::git::{Scope, config_values};
use crate::plan::shapes::step;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "git": config_set, config_unset);

/// Give the key `name` a `value`, or the several of `multivar`, in `repo` or with `global` for the user.
#[state]
fn config_set(
    probe: &Probe,
    name: String,
    value: Option<String>,
    multivar: Option<Value>,
    repo: Option<PathBuf>,
    #[flatten] scope: Scope,
) -> Result<Plan> {
    let subject = format!("{}'{name}'", if scope.global { "Global key " } else { "" });
    let new = config_values(value, multivar)?;
    let config = scope.open(probe, repo)?;
    let old = config.values(probe, &name)?;
    let shown = format!("'{}'", new.join("', '"));
    if old.as_ref() == Some(&new) {
        return Ok(Plan::settled(format!("{subject} is already set to {shown}")));
    }

    let verb = if old.is_some() { "set to" } else { "added as" };
    let change = dict! { "old" => old, "new" => new.clone() };
    let forecast = Report::new(format!("{subject} would be {verb} {shown}"), change.clone());
    let done = Report::new(format!("{subject} was {verb} {shown}"), dict! { &name => change });
    Ok(step(forecast, done, move |host| config.set(host, &name, &new, false)))
}

/// Unset the keys that the regular expression `name` matches. A key with several matching values needs `all`.
#[state]
fn config_unset(
    probe: &Probe,
    name: String,
    value_regex: Option<String>,
    repo: Option<PathBuf>,
    #[default(false)] all: bool,
    #[flatten] scope: Scope,
) -> Result<Plan> {
    let config = scope.open(probe, repo)?;
    let pattern = format!("^{}$", name.trim_start_matches('^').trim_end_matches('$'));
    let found = config.matching(probe, &pattern, value_regex.as_deref())?;
    if found.is_empty() {
        return Ok(Plan::settled("No matching keys are set"));
    }
    if let Some((key, _)) = found.iter().find(|(_, values)| values.len() > 1 && !all) {
        fail!("{key} has several matching values; set 'all' to True to remove them");
    }

    let changes: Dict = found.clone().into_iter().collect();
    let forecast = Report::new(format!("{} key(s) would have value(s) unset", found.len()), changes.clone());
    Ok(step(forecast, Report::new("Value(s) successfully unset", changes), move |host| {
        for key in found.keys() {
            config.unset(host, key, value_regex.as_deref(), all)?;
        }
        Ok(())
    }))
}
