//! Reactions that a change has earned and that have yet to run. Each is a file, whose name alone says what is owed.

#![allow(clippy::disallowed_methods, reason = "these files are brine's own, and no change to the host")]

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use brine_wire::{RequisiteKind, frame};
use serde::{Deserialize, Serialize};

use super::store;
use crate::host::lock::record::ProcessId;
use crate::host::{boot, kernel};

const VERSION: u32 = 1;
/// A state that has left the tree never pays its debt.
const MOST: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reaction {
    Watch,
    Onchanges,
    Listen,
}

impl Reaction {
    pub const ALL: [Self; 3] = [Self::Watch, Self::Onchanges, Self::Listen];

    pub fn of(kind: RequisiteKind) -> Option<Self> {
        match kind {
            RequisiteKind::Watch | RequisiteKind::WatchAny => Some(Self::Watch),
            RequisiteKind::Onchanges | RequisiteKind::OnchangesAny => Some(Self::Onchanges),
            RequisiteKind::Listen => Some(Self::Listen),
            _ => None,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Watch => "watch",
            Self::Onchanges => "onchanges",
            Self::Listen => "listen",
        }
    }

    /// The name of the debt, for the state with this [key](super::Label::key).
    pub fn debt_of(self, key: &str) -> String {
        format!("{key}.{}", self.word())
    }
}

/// What the file holds. After a power cut it may hold nothing, and counts all the same.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Debt {
    version: u32,
    pub jid: String,
    /// The IDs of the state that owes it, and of the one that changed.
    pub state: String,
    pub cause: String,
    /// The roster id and the shim of that run.
    host: String,
    shim: Option<ProcessId>,
    pub boot: String,
}

impl Debt {
    /// The part that all debts of a run share.
    pub fn of_run(jid: &str, host: &str) -> Self {
        let shim = ProcessId::of(std::process::id());
        Self { version: VERSION, jid: jid.into(), host: host.into(), shim, boot: boot::id(), ..Self::default() }
    }

    pub fn owed_by(&self, state: &str, cause: &str) -> Self {
        Self { state: state.into(), cause: cause.into(), ..self.clone() }
    }

    /// Runs under different roster ids may overlap, as does a nested run with its outer one. Each pays its own.
    pub fn is_in_other_hands(&self, host: &str, is_nested: bool) -> bool {
        let is_of_other_run = |shim: &ProcessId| self.host != host || (is_nested && shim.pid == std::process::id());
        self.shim.filter(is_of_other_run).is_some_and(ProcessId::is_alive)
    }
}

fn folder() -> PathBuf {
    store::folder().join(store::OWED)
}

/// Sorted.
pub fn names() -> Vec<String> {
    kernel::names_in(folder())
}

pub fn read(name: &str) -> Debt {
    let bytes = fs::read(folder().join(name)).unwrap_or_default();
    frame::read(&mut bytes.as_slice()).ok().flatten().unwrap_or_default()
}

/// One that is owed already stays as it is.
pub fn add(name: &str, debt: &Debt) -> io::Result<()> {
    match store::create(&folder().join(name)) {
        Ok(mut file) => {
            // On a full disk the name is enough.
            let _ = file.write_all(&frame::encode(debt).map_err(io::Error::other)?);
            Ok(())
        }
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

pub fn remove(name: &str) -> io::Result<()> {
    match fs::remove_file(folder().join(name)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

pub(super) fn prune() {
    if names().len() > MOST {
        for (_, path) in store::newest_first(&folder()).into_iter().skip(MOST) {
            let _ = fs::remove_file(path);
        }
    }
}
