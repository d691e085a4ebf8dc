//! Which SLS files react to which events.

use brine_data::{Dict, Value, glob, yaml};
use brine_wire::{Context, FromArg, Result};

use crate::config::Located;
use crate::user_file;

/// The events of a Salt master start with these.
const MASTER_TAGS: [&str; 8] = [
    "salt/auth",
    "salt/beacon/",
    "salt/cloud/",
    "salt/job/",
    "salt/key",
    "salt/minion/",
    "salt/presence/",
    "salt/run/",
];

pub struct Reactors(Vec<Reactor>);

struct Reactor {
    /// A glob of tags.
    pattern: String,
    files: Vec<String>,
}

impl Reactors {
    /// The setting is the list itself, or the path of a file that holds it.
    pub fn new(setting: &Located<Value>) -> Result<Self> {
        let listed = match &setting.value {
            Value::Str(path) => yaml::load(&user_file::read(path.as_ref())?).context(|| path)?,
            other => other.clone(),
        };
        let reactors =
            parse(listed).map_err(|_| setting.refuse("it must list tag patterns, each with its SLS files"))?;
        for Reactor { pattern, .. } in &reactors {
            if MASTER_TAGS.iter().any(|tag| pattern.starts_with(tag)) {
                tracing::warn!(
                    "the reactor on '{pattern}' waits for an event of a Salt master, which brine does not fire"
                );
            }
        }
        Ok(Self(reactors))
    }

    pub fn files_for(&self, tag: &str) -> Vec<&str> {
        let matching = self.0.iter().filter(|reactor| glob::matches(&reactor.pattern, tag));
        matching.flat_map(|reactor| &reactor.files).map(String::as_str).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn parse(listed: Value) -> Result<Vec<Reactor>, String> {
    let mut reactors = Vec::new();
    for (pattern, files) in Vec::<Dict>::from_arg(listed)?.into_iter().flatten() {
        reactors.push(Reactor { pattern: pattern.to_string(), files: Vec::from_arg(files)? });
    }
    Ok(reactors)
}
