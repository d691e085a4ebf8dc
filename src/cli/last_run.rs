//! The record that `--rerun` reads. It holds ids and a function's name, but no arguments and no results.

use std::collections::BTreeSet;
use std::path::PathBuf;

use brine_wire::{Context, Digest, Result, fail};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::config::values::Rerun;
use crate::fleet::Status;
use crate::{roster, user_file};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct LastRun {
    version: u32,
    function: String,
    failed: BTreeSet<String>,
    unreachable: BTreeSet<String>,
    not_reached: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

impl LastRun {
    pub fn new(function: &str, statuses: &[(String, Status)]) -> Self {
        let with = |wanted| statuses.iter().filter(|(_, status)| *status == wanted).map(|(id, _)| id.clone()).collect();
        Self {
            version: VERSION,
            function: function.into(),
            failed: with(Status::Failed),
            unreachable: with(Status::Unreachable),
            not_reached: with(Status::NotReached),
        }
    }

    /// A rerun of some hosts does not forget the others.
    pub fn keeping(mut self, earlier: Self, statuses: &[(String, Status)]) -> Self {
        let ran: BTreeSet<_> = statuses.iter().map(|(id, _)| id).collect();
        let others = |ids: BTreeSet<String>| ids.into_iter().filter(|id| !ran.contains(id));
        self.failed.extend(others(earlier.failed));
        self.unreachable.extend(others(earlier.unreachable));
        self.not_reached.extend(others(earlier.not_reached));
        self
    }

    pub fn load(config: &Config) -> Result<Self> {
        let path = path(config)?;
        if !path.exists() {
            fail!("--rerun: there is no record of an earlier run with this roster");
        }
        let text = user_file::read(&path)?;
        let reading = || format!("cannot read {}", path.display());
        // Another version may have other fields, so the version is read alone first.
        match yaml_serde::from_str::<Header>(&text).context(reading)?.version {
            VERSION => yaml_serde::from_str(&text).context(reading),
            other => fail!(
                "{} has version {other} and this brine reads {VERSION}; use the brine that wrote it",
                path.display()
            ),
        }
    }

    pub fn save(&self, config: &Config) -> Result<()> {
        user_file::replace(&path(config)?, &yaml_serde::to_string(self).context(|| "cannot write the record")?)
    }

    pub fn hosts(self, which: Rerun) -> BTreeSet<String> {
        match which {
            Rerun::Failed => [self.failed, self.unreachable, self.not_reached].into_iter().flatten().collect(),
            Rerun::Unreachable => self.unreachable,
        }
    }
}

/// One for each user and roster.
fn path(config: &Config) -> Result<PathBuf> {
    let roster = std::path::absolute(config.roster_file()).context(|| "the roster's path")?;
    let key = format!("{} {}", roster::kind(config), roster.display());
    Ok(user_file::home().join(format!(".cache/brine/last-run-{:.16}.yaml", Digest::of(key.as_bytes()).to_string())))
}
