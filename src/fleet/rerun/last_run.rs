//! The hosts that the last `brine` command did not succeed on.

use std::collections::BTreeSet;
use std::path::Path;

use brine_wire::{Context, Result, fail};
use serde::{Deserialize, Serialize};

use super::standings::{Line, Standing, Work};
use crate::fleet::Status;
use crate::user_file;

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

    pub fn load(path: &Path) -> Result<Option<Self>> {
        if !path.exists() {
            return Ok(None);
        }
        let text = user_file::read(path)?;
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

    pub fn save(&self, path: &Path) -> Result<()> {
        user_file::replace(path, &yaml_serde::to_string(self).context(|| "cannot write the record")?)
    }

    /// It does not say whether a state run was dry, so each counts.
    pub fn into_standings(self) -> Vec<Line> {
        const RUN_STATES: [&str; 10] =
            ["apply", "highstate", "sls", "sls_id", "top", "single", "high", "low", "template", "template_str"];
        let runs_states = self.function.strip_prefix("state.").is_some_and(|name| RUN_STATES.contains(&name));
        let work = if runs_states { Work::States } else { Work::Call };
        let failed = self.failed.into_iter().chain(self.not_reached).map(|id| (id, Standing::Failed));
        let unreachable = self.unreachable.into_iter().map(|id| (id, Standing::Unreachable));
        let hosts = failed.chain(unreachable).map(|(id, standing)| Line::Host(work.clone(), id, standing));
        [Line::CommandEnded].into_iter().chain(hosts).collect()
    }
}
