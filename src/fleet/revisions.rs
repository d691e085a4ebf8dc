//! The same hosts under the trees of a git revision, for `state.diff`.

use std::collections::HashMap;
use std::sync::Arc;

use brine_wire::Result;
use parking_lot::Mutex;

use super::Fleet;
use crate::facts::mine::LastAnswers;
use crate::git::Checkout;

#[derive(Default)]
pub struct Revisions(Mutex<HashMap<String, Result<Arc<Revision>>>>);

pub struct Revision {
    pub fleet: Arc<Fleet>,
    pub checkout: Checkout,
}

impl Revisions {
    /// This also removes the checkouts.
    pub(super) fn close(&self) {
        for revision in self.0.lock().drain().filter_map(|(_, revision)| revision.ok()) {
            revision.fleet.close();
        }
    }
}

impl Fleet {
    /// It has connections of its own, since the revision may have other Python for the hosts.
    pub fn at_revision(&self, name: &str) -> Result<Arc<Revision>> {
        let open = || {
            let (config, checkout) = self.project.at_revision(name)?;
            let fleet = self.reopened(config, self.project.git.clone())?;
            fleet.project.read_once();
            // What hosts give the mine under another revision must not stand in for them later.
            let last_answers = LastAnswers::new(&fleet.project.config, false);
            let fleet = Self { connector: self.connector.clone(), facts: self.facts.clone(), last_answers, ..fleet };
            Ok(Arc::new(Revision { fleet: fleet.into(), checkout }))
        };
        self.revisions.0.lock().entry(name.into()).or_insert_with(open).clone()
    }
}
