//! The `debconf` functions.

use std::collections::BTreeMap;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Result, Varargs};

use super::answers::{answers, preseed, records, selection, spelled};
use crate::registry::module;
use crate::source::{self, Templating, Verification};
use crate::{Host, Probe};

module!(Function "debconf" contends Packages: get_selections, show, set, set_file, set_template);

/// Map each package to its `[question, type, value]` lists. With `fetchempty` False, only those with a value.
#[function(reads_only)]
fn get_selections(_probe: &Probe, #[default(true)] fetchempty: bool) -> Result<BTreeMap<String, Vec<Value>>> {
    let templates = records("templates.dat")?;
    let templates: BTreeMap<_, _> = templates.iter().filter_map(|record| Some((record.get("Name")?, record))).collect();
    let mut selections = BTreeMap::<_, Vec<_>>::new();
    for answer in answers()? {
        let field =
            |key: &str| templates.get(&answer.template).and_then(|record| record.get(key)).map_or("", String::as_str);
        let value = if answer.value.is_empty() { field("Default") } else { &answer.value };
        if !matches!(field("Type"), "note" | "text" | "title") && (fetchempty || !value.is_empty()) {
            for owner in &answer.owners {
                selections.entry(owner.clone()).or_default().push(vec![&answer.question, field("Type"), value].into());
            }
        }
    }
    Ok(selections)
}

/// The `[question, type, value]` lists of one package.
#[function(reads_only)]
fn show(probe: &Probe, name: String) -> Result<Option<Vec<Value>>> {
    Ok(get_selections(probe, true)?.remove(&name))
}

/// Answer one question of a package.
#[function]
fn set(
    host: &Host,
    package: String,
    question: String,
    #[name("type")] kind: String,
    value: Value,
    extra: Varargs,
) -> Result<bool> {
    let words: Vec<_> = std::iter::once(&value).chain(&extra.0).map(|word| spelled(&kind, word)).collect();
    preseed(host, selection(&package, &question, &kind, &words.join(" "))?)?;
    Ok(true)
}

/// Load the answers in a file.
#[function(loose)]
fn set_file(host: &Host, path: String, saltenv: Option<String>) -> Result<bool> {
    let host = &host.in_saltenv(saltenv.as_deref());
    preseed(host, source::fetch(host, &path, None, &Verification::NONE)?.read(host.controller())?)?;
    Ok(true)
}

/// Load the answers in a template.
#[function(loose)]
fn set_template(
    host: &Host,
    path: String,
    template: String,
    context: Option<Dict>,
    defaults: Option<Dict>,
    saltenv: Option<String>,
) -> Result<bool> {
    let host = &host.in_saltenv(saltenv.as_deref());
    let templating = Templating::new(Some(&template), defaults.as_ref(), context.as_ref());
    let content = source::fetch(host, &path, templating.as_ref(), &Verification::NONE)?;
    preseed(host, content.read(host.controller())?)?;
    Ok(true)
}
