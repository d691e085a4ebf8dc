//! git's settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{Context, Result, fail};

use super::{Git, Login};
use crate::{Host, Probe};

/// The configuration of one repository, or the user's own.
pub struct Config {
    git: Git,
    /// `--global` or `--local`.
    file_option: &'static str,
}

/// The arguments that say whose configuration is meant.
#[derive(Params)]
pub struct Scope {
    #[default(false)]
    pub global: bool,
    #[flatten]
    login: Login,
}

impl Scope {
    pub fn open(self, probe: &Probe, repository: Option<PathBuf>) -> Result<Config> {
        let folder = if self.global { Some("/".into()) } else { repository };
        let folder = folder.context(|| "name the repository, or set global to True")?;
        let file_option = if self.global { "--global" } else { "--local" };
        Ok(Config { git: self.login.open(probe, &folder)?, file_option })
    }
}

impl Config {
    pub fn values(&self, probe: &Probe, key: &str) -> Result<Option<Vec<String>>> {
        let listed = self.git.ask(probe, &["config", self.file_option, "--null", "--get-all", "--", key])?;
        Ok(listed.map(|listed| listed.split_terminator('\0').map(String::from).collect()))
    }

    /// The values of each key that the regular expression `key` matches.
    pub fn matching(&self, probe: &Probe, key: &str, value: Option<&str>) -> Result<BTreeMap<String, Vec<String>>> {
        let args = [&["config", self.file_option, "--null", "--get-regexp", "--", key], value.as_slice()].concat();
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for entry in self.git.ask(probe, &args)?.unwrap_or_default().split_terminator('\0') {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, ""));
            all.entry(key.into()).or_default().push(value.into());
        }
        Ok(all)
    }

    pub fn set(&self, host: &Host, key: &str, values: &[String], add: bool) -> Result<()> {
        self.git.refuse_planted_links(host, &self.git.folder)?;
        for (position, value) in values.iter().enumerate() {
            let verb = if position == 0 && !add { "--replace-all" } else { "--add" };
            self.git.run(host, &["config", self.file_option, verb, "--", key, value])?;
        }
        Ok(())
    }

    pub fn unset(&self, host: &Host, key: &str, value: Option<&str>, all: bool) -> Result<()> {
        self.git.refuse_planted_links(host, &self.git.folder)?;
        let args = ["config", self.file_option, if all { "--unset-all" } else { "--unset" }, "--", key];
        self.git.run(host, &[&args, value.as_slice()].concat()).map(drop)
    }
}

/// `value`, or the several of `multivar`, which may be text with commas.
pub fn config_values(value: Option<String>, multivar: Option<Value>) -> Result<Vec<String>> {
    match (value, multivar) {
        (Some(value), None) => Ok(vec![value]),
        (None, Some(Value::Str(text))) => Ok(text.split(',').map(String::from).collect()),
        (None, Some(list)) if list.is_truthy() => Ok(list.as_items().iter().map(ToString::to_string).collect()),
        _ => fail!("Exactly one of 'value' and 'multivar' is needed"),
    }
}
