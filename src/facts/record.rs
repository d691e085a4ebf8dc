//! What is known of one host, and the file that holds it.
//!
//! The file is the line `brine facts 1`, and then the record as one frame.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use brine_data::Dict;
use brine_wire::{Context, Digest, Question, Result, Returned, fail, frame};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::stretches::Stretches;

const HEADING: &str = "brine facts ";
const VERSION: &str = "1";
/// A call with the time in its arguments is a new one in every run, so the record must forget.
const ANSWER_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
const MOST_ANSWERS: usize = 5000;
/// Of the grains, and of the answer to one call.
const MOST_VERSIONS: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// The newest last. `state.diff` needs those of two versions of `_grains`.
    grains: Vec<HostGrains>,
    /// A call has one for each basis.
    answers: HashMap<Digest, Vec<Answered>>,
    #[serde(default)]
    pub stretches: Stretches,
}

#[derive(Serialize, Deserialize)]
struct HostGrains {
    /// Of the site's Python that added to them.
    python: Option<Digest>,
    known: Dict,
    /// Those that need a slow lookup, which no run has made.
    unknown: Vec<String>,
    /// Those of `known` that the roster and the settings gave.
    given: Dict,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Answered {
    pub answer: Result<Returned>,
    /// What the host asked the controller on the way, such as its pillar, with a digest of each reply.
    pub basis: Vec<(Question, Digest)>,
    /// In seconds since 1970.
    time: i64,
}

impl Answered {
    pub fn new(answer: Result<Returned>, basis: Vec<(Question, Digest)>) -> Self {
        Self { answer, basis, time: Timestamp::now().as_second() }
    }

    fn has_basis_of(&self, other: &Self) -> bool {
        self.basis.iter().map(|(_, reply)| reply).eq(other.basis.iter().map(|(_, reply)| reply))
    }
}

/// A host's grains as its shim has sent them.
pub struct Sent<'a> {
    pub known: Arc<Dict>,
    pub deferred: Arc<[String]>,
    /// By the roster and the settings.
    pub given: &'a Dict,
    pub python: Option<Digest>,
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
    pub fn set_grains(&mut self, sent: &Sent<'_>) {
        let earlier = self.grains.extract_if(.., |grains| grains.python == sent.python).last();
        let mut earlier = earlier.map(|grains| grains.known).unwrap_or_default();
        let (known, given) = (Dict::clone(&sent.known), sent.given.clone());
        let mut grains = HostGrains { python: sent.python, known, unknown: Vec::new(), given };
        for name in sent.deferred.iter() {
            match earlier.remove(name) {
                Some(value) => drop(grains.known.insert(name, value)),
                None => grains.unknown.push(name.clone()),
            }
        }
        add_version(&mut self.grains, grains);
    }

    /// `given` is what the roster and the settings say now.
    pub fn grains(&self, given: &Dict, python: Option<Digest>) -> Option<Grains> {
        let recorded = self.grains.iter().find(|grains| grains.python == python)?;
        let mut known = recorded.known.clone();
        let mut unknown = recorded.unknown.clone();
        // The host may have a grain of its own that the roster's hid.
        for name in recorded.given.keys().map(ToString::to_string).filter(|name| name != "id") {
            if !given.contains_key(name.as_str()) {
                known.remove(&name);
                unknown.push(name);
            }
        }
        known.extend(given.iter().filter(|(name, _)| *name != "id").collect::<Dict>());
        unknown.retain(|name| !known.contains_key(name.as_str()));
        Some(Grains { known: known.into(), unknown })
    }

    pub fn set_answer(&mut self, question: Digest, answered: Answered) {
        let versions = self.answers.entry(question).or_default();
        versions.retain(|other| !other.has_basis_of(&answered));
        add_version(versions, answered);
    }

    /// The newest first.
    pub fn answers(&self, question: &Digest) -> Vec<Answered> {
        self.answers.get(question).into_iter().flatten().rev().cloned().collect()
    }

    pub fn forget_old_answers(&mut self) {
        let mut times: Vec<i64> = self.answers.values().flatten().map(|answered| answered.time).collect();
        times.sort_unstable();
        let by_number = times.iter().rev().nth(MOST_ANSWERS).copied().unwrap_or_default();
        let by_age = Timestamp::now().as_second() - ANSWER_LIFE.as_secs();
        self.answers.retain(|_, versions| {
            versions.retain(|answered| answered.time >= by_number.max(by_age));
            !versions.is_empty()
        });
    }
}

fn add_version<T>(versions: &mut Vec<T>, newest: T) {
    versions.push(newest);
    versions.drain(..versions.len().saturating_sub(MOST_VERSIONS));
}
