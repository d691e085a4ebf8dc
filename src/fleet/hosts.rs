//! The hosts that the roster lists, those that it does not, and a choice among them.

use std::fmt;
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result};
use indexmap::IndexMap;

use super::{Fleet, Remote};
use crate::roster::{Listing, Roster};

#[derive(Clone)]
pub struct Target {
    /// Salt's `tgt_type`.
    pub kind: String,
    pub expression: Value,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.kind, self.expression)
    }
}

#[derive(Default)]
pub struct Selection {
    pub hosts: Vec<Arc<Remote>>,
    /// Hosts that could not be asked whether they match.
    pub undecided: Vec<(Arc<Remote>, CallError)>,
    /// The target that they were to be asked about.
    pub open_question: Option<Target>,
}

impl Selection {
    pub fn of(hosts: Vec<Arc<Remote>>) -> Self {
        Self { hosts, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.hosts.len() + self.undecided.len()
    }

    pub fn all(&self) -> impl Iterator<Item = &Remote> {
        self.hosts.iter().chain(self.undecided.iter().map(|(remote, _)| remote)).map(Arc::as_ref)
    }

    /// Keeps `count` hosts, picked at random.
    pub fn keep_some(&mut self, count: usize) {
        fastrand::shuffle(&mut self.hosts);
        self.hosts.truncate(count);
    }
}

/// The roster, with a host for each of its entries.
pub struct Listed {
    pub hosts: IndexMap<String, Arc<Remote>>,
    pub listings: IndexMap<String, Listing>,
    /// The ids in each of the roster's own groups.
    pub groups: Dict,
    /// How messages name the roster.
    pub source: String,
}

impl Fleet {
    /// The first caller's `load` reads the roster, and the others wait for it.
    pub fn listed(&self, load: impl FnOnce() -> Result<Roster>) -> Result<&Listed> {
        let listed = self.roster.get_or_init(|| {
            let Roster { hosts: listings, groups, source } = load()?;
            let config = Arc::new(self.project.config.clone());
            let remote = |(id, listing): (&String, _)| (id.clone(), Remote::listed(id, listing, config.clone()));
            let hosts = listings.iter().map(remote).collect();
            Ok(Listed { hosts, listings, groups, source })
        });
        listed.as_ref().map_err(CallError::clone)
    }

    pub fn position_in_roster(&self, id: &str) -> Option<usize> {
        self.roster.get()?.as_ref().ok()?.hosts.get_index_of(id)
    }

    pub fn has_roster(&self) -> bool {
        self.roster.get().is_some()
    }

    pub fn add_unlisted(&self, id: &str, listing: &Listing) -> Arc<Remote> {
        let remote = || Remote::listed(id, listing, Arc::new(self.project.config.clone()));
        self.unlisted.lock().entry(id.into()).or_insert_with(remote).clone()
    }
}
