//! The answers that Debian packages are configured with.

use std::collections::BTreeMap;
use std::path::Path;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{CallError, Result, Varargs};

use crate::host::kernel::fields;
use crate::host::process::Command;
use crate::host::values;
use crate::registry::module;
use crate::source::{self, Templating, Verification};
use crate::{Host, Probe, text};

module!(Function "debconf" contends Packages: get_selections, show, set, set_file, set_template);

const FOLDER: &str = "/var/cache/debconf";
const TYPES: [&str; 10] =
    ["string", "boolean", "select", "multiselect", "password", "note", "text", "title", "error", "seen"];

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
    let secrets = if crate::host::files::is_root() { records("passwords.dat")? } else { Vec::new() };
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
    let output = host.run(&Command::new("debconf-set-selections").stdin(lines))?;
    // It skips a line that it cannot read, quotes it, and may still succeed.
    let said = output.error_text();
    let skipped = said.lines().filter(|line| line.contains("parse error on line") || line.contains("skipping line"));
    let numbers: Vec<_> = skipped.filter_map(|line| line.split_once(" line ")?.1.split(':').next()).collect();
    if numbers.is_empty() {
        return output.checked().map(drop);
    }
    Err(CallError::failed(format_args!(
        "debconf cannot read line {}; a line is PACKAGE QUESTION TYPE VALUE",
        numbers.join(", ")
    )))
}

/// The line that gives one answer.
pub fn selection(package: &str, question: &str, kind: &str, value: &str) -> Result<String> {
    values::one_word("the package", package)?;
    values::one_word("the question", question)?;
    values::one_line(&format!("the value for '{question}'"), value.trim_end())?;
    if !TYPES.contains(&kind) {
        return Err(CallError::bad_argument(format_args!(
            "the type of '{question}' must be one of {}",
            TYPES.join(", ")
        )));
    }
    Ok(format!("{package} {question} {kind} {}\n", value.trim_end()))
}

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
    preseed(host, selection(&package, &question, &kind, &words.join(" "))?).map(|()| true)
}

pub fn spelled(kind: &str, value: &Value) -> String {
    match value {
        Value::Str(text) if kind == "boolean" => (!matches!(&*text.to_lowercase(), "" | "false" | "no")).to_string(),
        _ if kind == "boolean" => value.is_truthy().to_string(),
        Value::None => String::new(),
        _ => value.to_string(),
    }
}

/// Load the answers in a file.
#[function(loose)]
fn set_file(host: &Host, path: String, saltenv: Option<String>) -> Result<bool> {
    let host = &host.in_saltenv(saltenv.as_deref());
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
    saltenv: Option<String>,
) -> Result<bool> {
    let host = &host.in_saltenv(saltenv.as_deref());
    let templating = Templating::new(Some(&template), defaults.as_ref(), context.as_ref());
    let content = source::fetch(host, &path, templating.as_ref(), &Verification::NONE)?;
    preseed(host, content.read(host.controller())?).map(|()| true)
}
