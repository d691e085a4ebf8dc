//! A reboot in the middle of a run. The shim does not outlive it, so the controller carries the run across.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Outcome, Summary};

/// One life of a host's kernel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Boot {
    /// Empty where the host does not tell.
    pub id: String,
    pub uptime: Duration,
}

/// A run that has stopped for a reboot, with all that it needs to go on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    pub progress: Progress,
    /// How long the host may take to come back.
    pub timeout: Duration,
    /// What states have changed in the environment of commands; `None` unsets.
    pub variables: BTreeMap<String, Option<String>>,
    /// The positions of the states that left something in the shim's memory, and must do so again.
    pub remembered: Vec<usize>,
}

/// How far the engine has come.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// By position.
    pub summaries: Vec<Option<Summary>>,
    /// The position of the state that reboots, and whether it does so as a listener.
    pub position: usize,
    pub is_listener: bool,
    pub run_number: usize,
    /// That state's, which is reported once the controller has added how the reboot went.
    pub outcome: Outcome,
    /// A state has failed under `failhard`.
    pub is_stopped: bool,
}
