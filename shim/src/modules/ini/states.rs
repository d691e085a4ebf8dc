//! The `ini` states.

use std::collections::HashSet;

use brine_data::{Dict, Value, merge};
use brine_macros::state;
use brine_wire::{Result, fail};

use super::{Dialect, Ini};
use crate::host::files::{self, UserPath};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Plan, Report};

module!(State "ini", undoable: options_present, options_absent, sections_present, sections_absent);

/// `edit` returns Salt's changes, which test mode shows only in its comment.
fn plan(name: UserPath, dialect: Dialect, edit: impl FnOnce(&mut Ini) -> Result<Dict>) -> Result<Plan> {
    let mut ini = Ini::open(&name.0, dialect)?;
    let changes = edit(&mut ini)?;
    if changes.is_empty() {
        return Ok(Plan::settled("No anomaly detected"));
    }
    let forecast: Vec<_> = changes.iter().map(|(name, change)| format!("{name} would change: {change}")).collect();
    let plan =
        step(remark(forecast.join("\n")), Report::new("Changes take effect", changes), move |host| ini.save(host));
    Ok(if files::parent(&name.0).is_dir() { plan } else { plan.blocked("Parent directory not present") })
}

/// Set options, given by section. With `strict`, remove every other option and section.
#[state]
fn options_present(
    name: UserPath,
    sections: Option<Dict>,
    #[default(false)] strict: bool,
    #[flatten] dialect: Dialect,
) -> Result<Plan> {
    let wanted = sections.unwrap_or_default();
    if strict && let Some((empty, _)) = wanted.iter().find(|(_, value)| value.is_none()) {
        fail!("'{empty}' is empty, and strict would remove what it should hold; give it a value, or leave it out");
    }
    plan(name, dialect, |ini| {
        let mut changes = if strict && !wanted.is_empty() { ini.retain(&wanted)? } else { Dict::new() };
        merge::update(&mut changes, ini.update(&wanted)?, false);
        Ok(changes)
    })
}

/// Remove options, listed by section. A name with no list is an option outside any section.
#[state]
fn options_absent(name: UserPath, sections: Option<Dict>, #[flatten] dialect: Dialect) -> Result<Plan> {
    plan(name, dialect, |ini| {
        let mut changes = Dict::new();
        for (name, keys) in sections.into_iter().flatten() {
            let text = name.to_string();
            if !ini.has_section(&text) && keys.as_list().is_none() {
                changes.extend(ini.remove_options("", |key| key == text));
                continue;
            }
            let keys: HashSet<_> = match &keys {
                Value::Dict(keys) => keys.keys().map(Value::to_string).collect(),
                keys => keys.as_items().iter().map(Value::to_string).collect(),
            };
            let removed = ini.remove_options(&text, |key| keys.contains(key));
            if !removed.is_empty() {
                changes.insert(name, removed);
            }
        }
        Ok(changes)
    })
}

/// Add the sections that the file lacks.
#[state]
fn sections_present(name: UserPath, sections: Vec<String>, #[flatten] dialect: Dialect) -> Result<Plan> {
    plan(name, dialect, |ini| ini.update(&sections.into_iter().map(|name| (name, Dict::new())).collect()))
}

/// Remove sections with their options.
#[state]
fn sections_absent(name: UserPath, sections: Vec<String>, #[flatten] dialect: Dialect) -> Result<Plan> {
    let unwanted: HashSet<_> = sections.iter().map(|name| name.trim()).collect();
    plan(name, dialect, |ini| Ok(ini.remove_sections(|name| unwanted.contains(name))))
}
