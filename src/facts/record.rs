//! What is known of one host, and the file that holds it.
//!
//! The file is the line `brine facts 1`, and then the record as one frame.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use brine_data::Dict;
use brine_wire::{Context, Digest, Result, Returned, fail, frame};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const HEADING: &str = "brine facts ";
const VERSION: &str = "1";
/// A call with the time in its arguments is a new one in every run, so the record must forget.
const ANSWER_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
const MOST_ANSWERS: usize = 5000;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    grains: Option<HostGrains>,
    answers: HashMap<Digest, Answered>,
}

#[derive(Serialize, Deserialize)]
struct HostGrains {
    known: Dict,
    /// Those that need a slow lookup, which no run has made.
    unknown: Vec<String>,
    /// Those of `known` that the roster and the settings gave.
    given: Dict,
}

#[derive(Serialize, Deserialize)]
struct Answered {
    answer: Result<Returned>,
    /// In seconds since 1970.
    time: i64,
}

/// A host's grains under today's roster.
pub struct Grains {
    pub known: Arc<Dict>,
    pub unknown: Vec<String>,
}

impl Record {
    pub fn read(path: &Path) -> Result<Self> {
        let reading = || format!("cannot read {}", path.display());
        let bytes = fs::read(path).context(reading)?;
        let mut parts = bytes.splitn(2, |byte| *byte == b'\n');
        let heading = String::from_utf8_lossy(parts.next().unwrap_or_default());
        match heading.strip_prefix(HEADING) {
            Some(VERSION) => frame::read(&mut parts.next().unwrap_or_default()).context(reading)?.context(reading),
            Some(other) => fail!("{} has version {other} and this brine reads {VERSION}", path.display()),
            None => fail!("{} is no record of a host", path.display()),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let body = frame::encode(self).context(|| "the record is too large")?;
        Ok([format!("{HEADING}{VERSION}\n").into_bytes(), body].concat())
    }

    /// A slow grain that this run has not looked up keeps its earlier value.
    pub fn set_grains(&mut self, known: &Dict, deferred: &[String], given: &Dict) {
        let mut earlier = self.grains.take().map(|grains| grains.known).unwrap_or_default();
        let mut grains = HostGrains { known: known.clone(), unknown: Vec::new(), given: given.clone() };
        for name in deferred {
            match earlier.remove(name) {
                Some(value) => drop(grains.known.insert(name, value)),
                None => grains.unknown.push(name.clone()),
            }
        }
        self.grains = Some(grains);
    }

    /// `given` is what the roster and the settings say now.
    pub fn grains(&self, given: &Dict) -> Option<Grains> {
        let recorded = self.grains.as_ref()?;
        let mut known = recorded.known.clone();
        known.retain(|name, _| name == "id" || !recorded.given.contains_key(name) || given.contains_key(name));
        known.extend(given.iter().filter(|(name, _)| *name != "id").collect::<Dict>());
        let unknown = recorded.unknown.iter().filter(|name| !known.contains_key(name.as_str())).cloned().collect();
        Some(Grains { known: known.into(), unknown })
    }

    pub fn set_answer(&mut self, question: Digest, answer: Result<Returned>) {
        self.answers.insert(question, Answered { answer, time: Timestamp::now().as_second() });
    }

    pub fn answer(&self, question: &Digest) -> Option<Result<Returned>> {
        self.answers.get(question).map(|answered| answered.answer.clone())
    }

    pub fn forget_old_answers(&mut self) {
        let mut times: Vec<i64> = self.answers.values().map(|answered| answered.time).collect();
        times.sort_unstable();
        let by_number = times.iter().rev().nth(MOST_ANSWERS).copied().unwrap_or_default();
        let by_age = Timestamp::now().as_second() - ANSWER_LIFE.as_secs();
        self.answers.retain(|_, answered| answered.time >= by_number.max(by_age));
    }
}
