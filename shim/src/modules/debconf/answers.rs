//! Reads and writes debconf's database.

use std::collections::BTreeMap;
use std::path::Path;

use brine_data::Value;
use brine_wire::{CallError, Result};

use crate::host::kernel::fields;
use crate::host::process::Command;
use crate::host::{files, values};
use crate::{Host, text};

const FOLDER: &str = "/var/cache/debconf";
const TYPES: [&str; 10] =
    ["string", "boolean", "select", "multiselect", "password", "note", "text", "title", "error", "seen"];

pub struct Answer {
    /// The packages that ask the question.
    pub owners: Vec<String>,
    pub question: String,
    /// The name of the record that has the question's type and default.
    pub template: String,
    pub value: String,
}

/// The records of one of debconf's files, each a mapping of its fields.
pub fn records(file: &str) -> Result<Vec<BTreeMap<String, String>>> {
    let content = text::read_or_empty(&Path::new(FOLDER).join(file))?;
    let record = |text: &str| fields(text).map(|(key, value)| (key.into(), value.into())).collect();
    Ok(content.split("\n\n").map(record).collect())
}

/// Read from debconf's files, as its own tool for that is in a package that few hosts have.
pub fn answers() -> Result<Vec<Answer>> {
    let secrets = if files::is_root() { records("passwords.dat")? } else { Vec::new() };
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

/// A value as debconf writes it.
pub fn spelled(kind: &str, value: &Value) -> String {
    if kind == "boolean" {
        let is_true = match value {
            Value::Str(text) => !matches!(&*text.to_lowercase(), "" | "false" | "no"),
            other => other.is_truthy(),
        };
        return is_true.to_string();
    }
    if value.is_none() { String::new() } else { value.to_string() }
}
