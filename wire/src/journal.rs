//! What the controller says and hears of the journal that a host keeps of its runs.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Concurrency, Mode, StateResult};

/// Random. It names one run or one conversation, and is fit for the name of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token(pub u64);

impl std::fmt::Display for Token {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JournalSetup {
    /// That of the command, and so the same on all of its hosts.
    pub jid: String,
    pub token: Token,
    pub max_runs: usize,
    pub max_bytes: u64,
    /// How long after the run the host waits for [`crate::Request::Confirm`], before it undoes the run.
    pub guard: Option<Duration>,
    pub undo_on_failure: bool,
}

impl JournalSetup {
    /// Whether the operator counts on an undo, so that nothing may change without the journal.
    pub fn is_required(&self) -> bool {
        self.guard.is_some() || self.undo_on_failure
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Undo {
    /// `None` is the last run that changed something.
    pub jid: Option<String>,
    pub mode: Mode,
    /// Files that have changed since the run are restored too.
    pub force: bool,
    pub concurrency: Concurrency,
}

/// What has become of a run that the host would undo by itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fate {
    /// The run changed nothing, or never arrived.
    Unguarded,
    /// The run or its undo is in progress, or the host still waits.
    Open,
    Kept,
    Undone(Vec<StateResult>),
}
