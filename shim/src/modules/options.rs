//! A module's options in the config and the pillar, such as `mysql.*`, asked for once a run.

use std::collections::BTreeMap;

use brine_data::Value;
use brine_wire::{Args, Question, Result};
use parking_lot::Mutex;

use crate::Probe;

const FUNCTION: &str = "config.option";

#[derive(Default)]
struct Answers(Mutex<BTreeMap<&'static str, Result<Value>>>);

fn arguments(pattern: &str) -> Args {
    Args::positional([pattern]).with("wildcard", true)
}

/// For a module to have its options travel with the run.
pub fn question(pattern: &str) -> Question {
    Question::Call { function: FUNCTION.into(), args: arguments(pattern) }
}

/// A mapping of the options whose names match.
pub fn matching(probe: &Probe, pattern: &'static str) -> Result<Value> {
    let ask = || Ok(probe.controller().call(FUNCTION, arguments(pattern))?.value);
    probe.memo::<Answers>().0.lock().entry(pattern).or_insert_with(ask).clone()
}
