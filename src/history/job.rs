//! What is known of a command when it begins: who, where, which commit, and its words without their secrets.

use std::path::PathBuf;
use std::sync::LazyLock;

use brine_data::{Dict, Value, dict, json};
use brine_shim::host::accounts;
use brine_wire::{Args, MASK, spelt_word};
use jiff::Timestamp;

use crate::git::Commit;
use crate::mask::{self, Masker};
use crate::user_file::machine_name;

/// The values of these arguments are not kept, nor of those with one of the next in their name.
const WITHHELD: [&str; 4] = ["pillar", "env", "stdin", "contents"];
const SECRET_WORDS: [&str; 6] = ["passw", "passphrase", "_pass", "secret", "token", "private_key"];

/// As in Salt, it is `sudo_alice` where alice has used sudo.
static USER: LazyLock<String> = LazyLock::new(|| {
    let variable = |name| std::env::var(name).ok().filter(|name| !name.is_empty());
    let account = || accounts::current_user().map(|user| user.name).or_else(|| variable("USER"));
    let name = variable("SUDO_USER").map(|name| format!("sudo_{name}")).or_else(account);
    name.unwrap_or_else(|| rustix::process::geteuid().as_raw().to_string())
});

pub struct Job {
    pub jid: String,
    pub started: Timestamp,
    pub function: String,
    /// As they were typed.
    pub words: Vec<String>,
    /// The names of the function's parameters, in order.
    pub parameters: Vec<&'static str>,
    pub target: Value,
    pub target_kind: String,
    pub hosts: Vec<String>,
    /// The file roots, and then the folder of the settings. The first that is in a repository gives the commit.
    pub folders: Vec<PathBuf>,
    /// It reads the trees, so that it matters whether they are as committed.
    pub runs_states: bool,
}

/// `user@machine`, on one line.
pub fn operator() -> String {
    format!("{}@{}", *USER, machine_name()).replace(char::is_control, " ")
}

impl Job {
    /// From now on no entry has the values of its secret arguments.
    pub(super) fn withhold_arguments(&mut self) {
        // A state with `no_log` hides its name, which may be any of the words but the first.
        let is_unlogged = self.words.iter().any(|word| word.contains("no_log"));
        let mut parameters = self.parameters.iter();
        for (position, word) in self.words.iter_mut().enumerate() {
            let is_positional = Args::from_words([&word]).keywords.is_empty();
            let is_stored = |name: &str| name == "value" && self.function.ends_with("sdb.set");
            let is_secret = is_positional && parameters.next().is_some_and(|name| is_withheld(name) || is_stored(name));
            let plain = without_secrets(word);
            if is_secret || (is_unlogged && (position > 0 || word.contains("no_log"))) {
                if is_positional {
                    mask::withhold_from_history(&word.as_str().into());
                }
                *word = MASK.into();
            } else if let Some(plain) = plain {
                *word = plain;
            }
        }
    }

    /// With Salt's keys, as JSON.
    pub(super) fn about(&self, commit: Option<&Commit>) -> String {
        let masker = Masker::for_history();
        let words: Vec<String> = self.words.iter().map(|word| masker.text(word).into()).collect();
        let mut about = dict! {
            "Function" => &self.function,
            "Arguments" => words.clone(),
            "Target" => &self.target,
            "Target-type" => &self.target_kind,
            "User" => &*USER,
            "Controller" => machine_name(),
            "Project" => self.folders.last(),
        };
        if let Some(metadata) = Args::from_words(&words).keywords.remove("metadata") {
            about.insert("Metadata", metadata);
        }
        if let Some(Commit { hash, is_edited }) = commit {
            let ending = match is_edited {
                Some(true) => "-dirty",
                None if self.runs_states => "-unchecked",
                _ => "",
            };
            about.insert("Commit", format!("{hash}{ending}"));
        }
        json::dump(&about.into(), &json::Style::default())
    }
}

/// `None` for a word that has none. A value may hold further arguments, as that of a job for the queue does.
fn without_secrets(word: &str) -> Option<String> {
    let Args { positional, keywords } = Args::from_words([word]);
    let written = positional.into_iter().next().unwrap_or_else(|| keywords.clone().into());
    let mut value = written.clone();
    withhold_within(&mut value);
    if value == written {
        return None;
    }
    Some(match value.as_single_entry().filter(|_| !keywords.is_empty()) {
        Some((key, value)) => format!("{key}={}", spelt_word(value)),
        None => spelt_word(&value),
    })
}

fn is_withheld(name: &str) -> bool {
    let name = name.to_lowercase();
    WITHHELD.contains(&name.as_str()) || SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// For the call of a step or a reaction, whose results are a part of the command's.
pub fn withhold_keywords(keywords: &Dict) {
    withhold_within(&mut keywords.clone().into());
}

fn withhold_within(value: &mut Value) {
    match value {
        Value::Dict(dict) => {
            for (key, value) in dict.iter_mut() {
                if is_withheld(&key.to_string()) {
                    mask::withhold_from_history(value);
                    *value = only_keys(value);
                } else {
                    withhold_within(value);
                }
            }
        }
        Value::List(items) => items.iter_mut().for_each(withhold_within),
        Value::Str(word) if word.contains('=') && !Args::from_words([&word]).keywords.is_empty() => {
            if let Some(plain) = without_secrets(word) {
                *word = plain;
            }
        }
        _ => {}
    }
}

/// Only those at the top, as deeper ones may themselves be data.
fn only_keys(value: &Value) -> Value {
    match value {
        Value::Dict(dict) => dict.keys().map(|key| (key, MASK)).collect::<Dict>().into(),
        _ => MASK.into(),
    }
}

/// For a runner's value, which may list the jobs of a queue.
pub fn withhold_pillar_within(value: &Value) {
    match value {
        Value::Dict(dict) => {
            dict.get("pillar").into_iter().for_each(mask::withhold_from_history);
            dict.values().for_each(withhold_pillar_within);
        }
        Value::List(items) => items.iter().for_each(withhold_pillar_within),
        _ => {}
    }
}
