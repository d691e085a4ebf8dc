//! How a state offers to undo a change that is no file, such as a service that it starts.
//!
//! Before the change it calls [`Host::offer`](crate::Host::offer). An undo hands the offer's details to the
//! [`Reversal`] that it names, which plans as a state does, and so has a dry run and can be repeated.

use std::path::Path;

use brine_data::Dict;
use brine_wire::{Context, Result};
use linkme::distributed_slice;
use serde::{Deserialize, Serialize};

use crate::{Plan, Probe};

/// Its name and the details that it reads are stored on hosts, and so must keep their meaning.
pub struct Reversal {
    pub name: &'static str,
    pub plan: fn(&Probe, &Dict) -> Result<Plan>,
    /// It is also due, with no details and no offer, once a path that passes this has been restored.
    pub follows: Option<fn(&Path) -> bool>,
}

#[distributed_slice]
pub static REVERSALS: [Reversal];

#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    reversal: String,
    /// What it is about. Of a run's offers for one subject only the first counts, as it knows how things were.
    pub subject: String,
    pub timing: Timing,
    details: Dict,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    /// Among the files, newest change first.
    InOrder,
    /// After all files and reactions, for what needs the files to be right.
    Last,
}

impl Reversal {
    pub fn offer(&self, subject: String, timing: Timing, details: Dict) -> Offer {
        Offer { reversal: self.name.into(), subject, timing, details }
    }
}

impl Offer {
    pub(super) fn plan(&self, probe: &Probe) -> Result<Plan> {
        let reversal = REVERSALS.iter().find(|reversal| reversal.name == self.reversal);
        let reversal = reversal.context(|| format!("this brine lacks the reversal '{}'", self.reversal))?;
        (reversal.plan)(probe, &self.details)
    }
}
