//! Digests of what a run uses. A short secret could be guessed from its mark, so marks are stored only sealed.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::{Dict, Value};
use brine_wire::{Digest, frame};
use serde::{Deserialize, Serialize};

/// How far into pillar a difference is traced.
const DEPTH: usize = 4;

/// The first half of a SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark(#[serde(with = "serde_bytes")] [u8; 16]);

impl Mark {
    /// What is too large for a frame could not reach a host either.
    pub fn of(value: &impl Serialize) -> Self {
        Digest::of(&frame::encode(value).unwrap_or_default()).into()
    }
}

impl From<Digest> for Mark {
    fn from(digest: Digest) -> Self {
        Self(digest.0.first_chunk().copied().unwrap_or_default())
    }
}

/// By name.
#[derive(Default, Serialize, Deserialize)]
pub struct Marks(BTreeMap<String, Mark>);

impl Marks {
    pub fn of_keys(dict: &Dict) -> Self {
        Self(dict.iter().map(|(key, value)| (key.to_string(), Mark::of(value))).collect())
    }

    /// Under names such as `db:password`.
    pub fn of_leaves(dict: &Dict) -> Self {
        let mut marks = Self::default();
        marks.add_leaves("", dict, 1);
        marks
    }

    fn add_leaves(&mut self, prefix: &str, dict: &Dict, depth: usize) {
        for (key, value) in dict {
            // Otherwise the key `a:b` would hide the `b` within `a`.
            let name = format!("{prefix}{}", key.to_string().replace(':', "\\:"));
            match value {
                Value::Dict(inner) if depth < DEPTH && !inner.is_empty() => {
                    self.add_leaves(&format!("{name}:"), inner, depth + 1);
                }
                leaf => drop(self.0.insert(name, Mark::of(leaf))),
            }
        }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.0.iter().all(|(name, mark)| other.0.get(name) == Some(mark))
    }

    /// The names that only one has, or that have another mark.
    pub fn differing<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        let names = self.0.keys().chain(other.0.keys());
        names.filter(|name| self.0.get(*name) != other.0.get(*name)).map(String::as_str).collect()
    }
}
