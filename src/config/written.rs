//! Settings as the user wrote them, before they have types, and where each was made.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::{Dict, Value, yaml};
use brine_wire::{CallError, FromArg, Result};

use super::schema::Group;
use crate::secrets::Stores;

#[derive(Clone, Default)]
pub struct Written {
    pub(super) values: Dict,
    origins: HashMap<String, Origin>,
    /// The files that were read.
    pub(super) files: Vec<PathBuf>,
    /// What is odd about those files, and stops nothing. It waits here until the log is set up.
    pub(super) warnings: Vec<String>,
    /// What its `sdb://` references lead to, once all the files are read.
    pub(super) stores: Option<Arc<Stores>>,
}

/// Where a setting was made.
#[derive(Clone)]
pub enum Origin {
    Flag(&'static str),
    /// A file and a line of the master config, or of the minion config.
    ConfigFile(String),
    /// A line of the Saltfile, in a section that Salt reads too.
    SaltSection(String),
    /// A line of the Saltfile, under `brine:`.
    OwnSection(String),
    /// Any other place, in words.
    Other(String),
}

/// A key and where it was set, for errors that name both.
#[derive(Clone)]
pub struct Location {
    pub key: String,
    pub(super) origin: Option<Origin>,
    pub(super) stores: Option<Arc<Stores>>,
}

impl Location {
    pub fn refuse(&self, problem: impl fmt::Display) -> CallError {
        CallError::bad_argument(problem).within(self)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            None => f.write_str(&self.key),
            Some(Origin::Flag(flag)) => f.write_str(flag),
            Some(
                Origin::ConfigFile(place)
                | Origin::SaltSection(place)
                | Origin::OwnSection(place)
                | Origin::Other(place),
            ) => write!(f, "{place}: {}", self.key),
        }
    }
}

impl Written {
    /// The top-level keys of a YAML file.
    pub(super) fn parse(path: &Path, text: &str) -> Result<Self> {
        let (values, lines) = parse_mapping(path, text)?;
        let mut origins = HashMap::new();
        for key in values.keys() {
            // A key that came through `<<` has no line of its own.
            let place = lines.get(key).map_or_else(|| path.display().to_string(), |line| place(path, *line));
            origins.insert(key.to_string(), Origin::ConfigFile(place));
        }
        Ok(Self { values, origins, files: vec![path.into()], ..Self::default() })
    }

    /// What a host's `minion_opts` set of one group.
    pub fn of_minion_opts(minion_opts: &Dict, group: &Group) -> Self {
        let mut written = Self::default();
        for setting in group.settings {
            if let Some(value) = minion_opts.get(setting.key).filter(|value| !value.is_none()) {
                written.set(setting.key, value, Origin::Other("minion_opts".into()));
            }
        }
        written
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>, origin: Origin) {
        self.values.insert(key, value);
        self.origins.insert(key.into(), origin);
    }

    /// `None` where it is not set, or is set to nothing.
    pub(super) fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key).filter(|value| !value.is_none())
    }

    pub(super) fn location(&self, key: &str) -> Location {
        Location { key: key.into(), origin: self.origins.get(key).cloned(), stores: self.stores.clone() }
    }

    /// Each key of `other` replaces this one's whole.
    pub(super) fn overlay(&mut self, other: Self) {
        self.values.extend(other.values);
        self.origins.extend(other.origins);
        self.files.extend(other.files);
        self.warnings.extend(other.warnings);
    }

    pub(super) fn only(&self, group: &Group) -> Self {
        let mut part = Self { stores: self.stores.clone(), ..Self::default() };
        for setting in group.settings {
            if let Some(value) = self.get(setting.key) {
                part.values.insert(setting.key, value);
            }
            if let Some(origin) = self.origins.get(setting.key) {
                part.origins.insert(setting.key.into(), origin.clone());
            }
        }
        part
    }
}

/// A file's mapping, and the line of each of its keys. An empty file is an empty mapping.
pub(super) fn parse_mapping(path: &Path, text: &str) -> Result<(Dict, HashMap<Value, usize>)> {
    let (data, lines) = yaml::load_with_lines(text)
        .map_err(|error| CallError::bad_argument(error.problem).within(place(path, error.line)))?;
    let values = Option::<Dict>::from_arg(data)
        .map_err(|expected| CallError::bad_argument(format_args!("{} must hold {expected}", path.display())))?;
    Ok((values.unwrap_or_default(), lines))
}

pub(super) fn place(path: &Path, line: usize) -> String {
    format!("{}, line {line}", path.display())
}
