//! The `cmd_yaml` and `cmd_json` pillars: what a command on the controller prints.

use std::process::{Command, Stdio};

use brine_data::{Dict, Value, json, words, yaml};
use brine_wire::{Context, Result, fail};

#[derive(Clone, Copy)]
pub enum Language {
    Yaml,
    Json,
}

/// In `line`, `%s` stands for the host's id.
pub fn load(language: Language, line: &str, id: &str) -> Result<Dict> {
    // As in Salt, only `cmd_yaml` has a shell.
    let words: Vec<String> = match language {
        Language::Yaml => vec!["/bin/sh".into(), "-c".into(), line.replace("%s", &shell_words::quote(id))],
        Language::Json => words::split(line).context(|| line)?.iter().map(|word| word.replace("%s", id)).collect(),
    };
    let text = output_of(&words)?;
    let data = match language {
        Language::Yaml => yaml::load(&text).context(|| "its output is not YAML")?,
        Language::Json => json::load(&text).context(|| "its output is not JSON")?,
    };
    match data {
        Value::Dict(data) => Ok(data),
        Value::None => Ok(Dict::new()),
        other => fail!("the command must print a mapping, not {}", other.kind()),
    }
}

fn output_of(words: &[String]) -> Result<String> {
    let (program, arguments) = words.split_first().context(|| "the command is empty")?;
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().context(|| program)?;
    if !output.status.success() {
        fail!("the command ended with {}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
    }
    String::from_utf8(output.stdout).context(|| "its output")
}
