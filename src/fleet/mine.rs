//! What the mine has found out so far. Each answer is fetched once a command, by `across::mine`.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::CallError;

use super::Target;
use crate::once::Once;

#[derive(Default)]
pub struct Mine {
    /// Each host's value of each function.
    pub values: Once<MineKey, Arc<Offer>>,
    /// Those of all hosts that a target names, which every host may ask for.
    pub gathered: Once<Gathering, Arc<Gathered>>,
    /// Each host's `mine_functions`, by its id.
    pub definitions: Once<String, Arc<Dict>>,
    /// Whether each host matches each target that a host has asked about.
    pub matches: Once<MineKey, bool>,
}

impl Mine {
    pub fn forget(&self) {
        self.values.forget(|_| true);
        self.definitions.forget(|_| true);
        self.matches.forget(|_| true);
        self.gathered.forget(|_| true);
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct MineKey {
    pub host: String,
    /// A function or a target.
    subject: String,
}

impl MineKey {
    pub fn new(host: &str, subject: &str) -> Self {
        Self { host: host.into(), subject: subject.into() }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub struct Gathering {
    pub target: String,
    pub name: String,
    pub strict: bool,
}

#[derive(Default)]
pub struct Gathered {
    /// By host.
    pub values: Dict,
    /// Those of them that not every host may read.
    pub restricted: Vec<(String, Arc<Offer>)>,
    /// The first host whose lack of a value fails the call, and why it has none.
    pub fault: Option<(String, CallError)>,
}

/// A value that a host offers to others.
pub struct Offer {
    pub value: Value,
    /// A reader must match each of these.
    pub allowed: Vec<Target>,
    /// Why the host could not answer, if this is its last value.
    pub stands_in_for: Option<CallError>,
}
