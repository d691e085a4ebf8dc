//! What each host last gave the mine, which stands in while that host cannot answer.
//!
//! A file is the line `brine mine 1`, and then one frame.

use std::fs;
use std::sync::Once;
use std::time::{Duration, SystemTime};

use brine_data::Value;
use brine_wire::{Digest, frame};

use super::folders::Folders;
use crate::config::Config;

const HEADING: &[u8] = b"brine mine 1\n";

/// Each has a file of its own, whose time is that of the answer, so commands cannot lose each other's.
pub struct LastAnswers {
    /// Empty where none is kept or used.
    folders: Folders,
    max_age: Duration,
    may_write: bool,
    warning: Once,
}

/// A host and a question. Its address counts, since a new machine may take over an id.
pub struct Asked(String);

impl Asked {
    pub fn new(id: &str, address: &str, question: &str) -> Self {
        Self(format!("{:.32}", Digest::of(format!("{id}\0{address}\0{question}").as_bytes()).to_string()))
    }
}

impl LastAnswers {
    /// It touches no file.
    pub fn new(config: &Config, may_write: bool) -> Self {
        let max_age = config.hosts.mine_max_age.0;
        let is_off = max_age.is_zero() || config.review.offline;
        Self {
            folders: if is_off { Folders::default() } else { Folders(config.mine_folders()) },
            max_age,
            may_write,
            warning: Once::new(),
        }
    }

    pub fn keep(&self, asked: &Asked, answer: &Value) {
        if !self.may_write {
            return;
        }
        let Ok(body) = frame::encode(answer) else { return self.forget(asked) };
        let bytes = [HEADING, &body].concat();
        // Most answers are as before, and then only their time is new.
        if let Some((_, path)) = self.folders.newest(&asked.0)
            && fs::read(&path).is_ok_and(|old| old == bytes)
            && fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now())).is_ok()
        {
            return;
        }
        if let Err(error) = self.folders.write(&asked.0, &bytes) {
            self.warning.call_once(|| tracing::warn!("the mine will not outlast an outage: {error}; set cachedir"));
        }
    }

    pub fn forget(&self, asked: &Asked) {
        for folder in self.folders.0.iter().filter(|_| self.may_write) {
            fs::remove_file(folder.join(&asked.0)).ok();
        }
    }

    /// With its age, unless it is too old.
    pub fn recall(&self, asked: &Asked) -> Option<(Value, Duration)> {
        let (time, path) = self.folders.newest(&asked.0)?;
        let age = Some(time.elapsed().unwrap_or_default()).filter(|age| *age <= self.max_age)?;
        let bytes = fs::read(path).ok()?;
        Some((frame::read(&mut bytes.strip_prefix(HEADING)?).ok()??, age))
    }
}
