//! All that a dry run used, and what it foresaw.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::{Dict, Value};
use brine_shim::engine::shown_tags;
use brine_wire::{Blob, StateRun};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::forecast::Forecast;
use super::mark::{Mark, Marks};
use crate::fileserver::Url;

/// It is that of one host, or of an orchestration with the hosts of all its steps.
#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    /// `None` for a file that was looked for in vain.
    pub files: BTreeMap<Url, Option<FileMark>>,
    /// The site's Python, by path.
    pub python: Marks,
    /// By the marks of their questions.
    pub answers: BTreeMap<Mark, Answered>,
    /// The calls of state files that may have changed a host.
    pub calls: BTreeSet<Mark>,
    /// Only those of an orchestration, by path.
    pub pillar_files: Marks,
    pub runs: Vec<SurveyedRun>,
}

impl Survey {
    pub fn has_drift(&self) -> bool {
        self.runs.iter().flat_map(|run| run.forecasts.values()).any(|forecast| forecast.is_drift)
    }

    pub fn is_opaque_for(&self, host: &str) -> bool {
        self.runs.iter().any(|run| run.host == host && run.is_opaque)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct FileMark {
    pub content: Mark,
    pub mode: u32,
}

impl From<Blob> for FileMark {
    fn from(blob: Blob) -> Self {
        Self { content: blob.digest.into(), mode: blob.mode }
    }
}

/// What the controller told a host, such as a rendered template.
#[derive(Serialize, Deserialize)]
pub struct Answered {
    /// For messages.
    pub subject: String,
    /// `None` where it failed.
    pub answer: Option<Mark>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct SurveyedRun {
    pub host: String,
    /// Those that bear on any run.
    pub settings: Marks,
    /// These two count where they have made a state or an answer another, and then name the cause.
    pub other_settings: Marks,
    pub pillar: Marks,
    /// The real run may read what the dry run did not, so all of pillar and of the file roots counts.
    pub is_opaque: bool,
    pub outline: Outline,
    /// By tag.
    pub forecasts: BTreeMap<String, Forecast>,
}

/// A run's states, without their values.
#[derive(Default, Serialize, Deserialize)]
pub struct Outline {
    /// By tag.
    pub states: IndexMap<String, OutlinedState>,
    /// Of the states' order and requisites.
    pub structure: Option<Mark>,
    /// A state gives a file the mode of its source. Otherwise that is no matter, and differs from checkout to checkout.
    pub keeps_modes: bool,
}

#[derive(Serialize, Deserialize)]
pub struct OutlinedState {
    pub id: String,
    pub arguments: Marks,
}

impl Outline {
    pub fn of(run: &StateRun) -> Self {
        let mut outline = Self::default();
        for (tag, chunk) in shown_tags(&run.chunks).into_iter().zip(&run.chunks) {
            let mut arguments = chunk.args.clone();
            // It shifts with every state that is added before this one, and `structure` has its effect.
            arguments.remove("order");
            outline.keeps_modes |= keeps_mode(&arguments);
            outline.states.insert(tag, OutlinedState { id: chunk.id.clone(), arguments: Marks::of_keys(&arguments) });
        }
        let links = Vec::from_iter(run.chunks.iter().map(|chunk| (chunk.tag(), &chunk.saltenv, &chunk.requisites)));
        outline.structure = Some(Mark::of(&(links, &run.requisites, run.failhard)));
        outline
    }
}

/// Whether a state gives its files the modes that they have in the roots.
pub fn keeps_mode(arguments: &Dict) -> bool {
    let is_keep = |mode: &Value| mode.as_str().is_some_and(|mode| mode.eq_ignore_ascii_case("keep"));
    ["mode", "file_mode"].into_iter().filter_map(|key| arguments.get(key)).any(is_keep)
}
