//! A case file, as `tests/parity/README.md` describes it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use brine_data::{json, yaml};
use serde::Deserialize;
use serde_json::Value;

pub type Files = BTreeMap<String, String>;

#[derive(Deserialize)]
pub struct Case {
    #[serde(skip)]
    pub path: PathBuf,
    #[serde(default)]
    pub anywhere: bool,
    /// Paths of the host, beside the usual ones, that stand in the case's own folder.
    #[serde(default)]
    pub moved: Vec<String>,
    #[serde(default)]
    pub files: Files,
    pub steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Step {
    pub anywhere: Option<bool>,
    pub files: Files,
    pub run: Option<String>,
    /// Only `tests/projects` has this one.
    pub runner: Option<String>,
    pub shell: Option<String>,
    pub host: Option<String>,
    pub text: bool,
    pub comments: bool,
    pub ignore: Vec<String>,
    #[serde(deserialize_with = "even_null")]
    pub expect: Option<Value>,
    pub contains: Option<Vec<String>>,
    pub lacks: Option<Vec<String>>,
    pub exit: Option<Value>,
}

fn even_null<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(from).map(Some)
}

impl Step {
    /// Whether it states its own result, and has no recording.
    pub fn is_stated(&self) -> bool {
        self.expect.is_some() || self.contains.is_some() || self.lacks.is_some() || self.exit.is_some()
    }
}

#[derive(Deserialize)]
pub struct Recording {
    pub exit: Value,
    pub out: Value,
    /// Those that brine words as Salt does, by host and tag.
    #[serde(default)]
    pub comments: BTreeMap<String, Value>,
}

impl Case {
    pub fn all_below(folder: &str) -> Vec<Self> {
        let mut cases = Vec::new();
        let mut pending = vec![Path::new(crate::CHECKOUT).join(folder)];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|extension| extension == "yaml") {
                let case = Self::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
                cases.push(Self { path, ..case });
            }
        }
        cases
    }

    /// With brine's YAML, which reads `yes` and long numbers as the lab's player does.
    fn read(path: &Path) -> Result<Self, Box<dyn std::error::Error>> {
        let data = yaml::load(&fs::read_to_string(path)?)?;
        Ok(serde_json::from_str(&json::dump(&data, &json::Style::default()))?)
    }

    /// By the position of the step.
    pub fn recordings(&self) -> Vec<Option<Recording>> {
        fs::read(self.path.with_extension("json"))
            .map(|json| serde_json::from_slice(&json).unwrap())
            .unwrap_or_default()
    }
}
