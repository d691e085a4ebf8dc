//! The answers that Debian packages are configured with.

use std::collections::BTreeMap;
use std::path::Path;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{Result, Varargs};

use crate::host::kernel::fields;
use crate::host::process::Command;
use crate::registry::module;
use crate::source::{self, Templating, Verification};
use crate::{Host, Probe, text};

module!(Function "debconf" contends Packages: get_selections, show, set, set_file, set_template);

const FOLDER: &str = "/var/cache/debconf";

pub struct Answer {
    pub owners: Vec<String>,
    pub question: String,
    template: String,
    pub value: String,
}

fn records(file: &str) -> Result<Vec<BTreeMap<String, String>>> {
    let content = text::read_or_empty(&Path::new(FOLDER).join(file))?;
    let record = |text: &str| fields(text).map(|(key, value)| (key.into(), value.into())).collect();
    Ok(content.split("\n\n").map(record).collect())
}

/// Read from debconf's files, as its own tool for that is in a package that few hosts have.
pub fn answers() -> Result<Vec<Answer>> {
    let secrets = if rustix::process::geteuid().is_root() { records("passwords.dat")? } else { Vec::new() };
    let answer = |mut record: BTreeMap<String, String>| {
        Some(Answer {
            owners: record.get("Owners")?.split(", ").map(String::from).collect(),
            question: record.remove("Name")?,
            template: record.remove("Template")?,
            value: record.remove("Value").unwrap_or_default(),
        })
    };
    Ok(records("config.dat")?.into_iter().chain(secrets).filter_map(answer).collect())
}

/// Takes lines of `PACKAGE QUESTION TYPE VALUE`, on the program's input since a value may be a password.
pub fn preseed(host: &Host, lines: impl Into<Vec<u8>>) -> Result<()> {
    host.run(&Command::new("debconf-set-selections").stdin(lines))?.checked().map(drop)
}

/// Map each package to its `[question, type, value]` lists. With `fetchempty` False, only those with a value.
#[function]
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
#[function]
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
    preseed(host, format!("{package} {question} {kind} {}\n", words.join(" "))).map(|()| true)
}

pub fn spelled(kind: &str, value: &Value) -> String {
    match value {
        Value::Str(text) if kind == "boolean" => (!matches!(&*text.to_lowercase(), "" | "false" | "no")).to_string(),
        _ if kind == "boolean" => value.is_truthy().to_string(),
        _ => value.to_string(),
    }
}

/// Load the answers in a file.
#[function(loose)]
fn set_file(host: &Host, path: String) -> Result<bool> {
    preseed(host, source::fetch(host, &path, None, &Verification::NONE)?.read(host.controller())?).map(|()| true)
}

/// Load the answers in a template.
#[function(loose)]
fn set_template(
    host: &Host,
    path: String,
    template: String,
    context: Option<Dict>,
    defaults: Option<Dict>,
) -> Result<bool> {
    let templating = Templating::new(Some(&template), defaults.as_ref(), context.as_ref());
    let content = source::fetch(host, &path, templating.as_ref(), &Verification::NONE)?;
    preseed(host, content.read(host.controller())?).map(|()| true)
}
