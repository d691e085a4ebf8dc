//! The closing summary of a command on several hosts, for a terminal.

use std::collections::HashMap;

use brine_data::Value;

use super::highstate::State;
use super::text::{Colour, Lines, terminal_width, wrap};
use crate::mask;

/// A longer list of hosts ends in a count.
const MOST_HOSTS: usize = 40;
const MOST_STATES: usize = 5;
/// How the comment of a state starts that did not run, as another had failed.
const FOLLOWS_A_FAILURE: &str = "One or more requisite failed";

/// What the state runs of a fleet have come to.
#[derive(Default)]
pub struct Glance {
    changed: Vec<String>,
    would_change: Vec<String>,
    /// The hosts on which each state has failed.
    failures: HashMap<String, Vec<String>>,
}

impl Glance {
    /// `is_dry` is for a state that reports changes in a dry run as if it had made them.
    pub fn add(&mut self, id: &str, results: &Value, is_dry: bool) {
        let states = results.as_dict().into_iter().flatten().filter(|(_, data)| data.get("__run_num__").is_some());
        let states: Vec<_> = states.map(|(tag, data)| State::new(tag, data)).collect();
        if states.iter().any(|state| state.result().is_none() || (is_dry && state.has_changes())) {
            self.would_change.push(id.into());
        } else if states.iter().any(State::has_changes) {
            self.changed.push(id.into());
        }
        for state in states.iter().filter(|state| state.result() == Some(false)) {
            if state.field("comment").as_str().is_some_and(|comment| comment.starts_with(FOLLOWS_A_FAILURE)) {
                continue;
            }
            let (state_id, _, function) = state.names();
            let hosts = self.failures.entry(format!("{state_id} ({function})")).or_default();
            // One ID may have several names.
            if hosts.last().is_none_or(|last| last != id) {
                hosts.push(id.into());
            }
        }
    }

    pub fn describe(&self, failed: &[&str], unreachable: &[&str], colour: bool) -> String {
        let mut lines = Lines::new(colour);
        add_hosts(&mut lines, Colour::Cyan, "Changed", &self.changed);
        add_hosts(&mut lines, Colour::Yellow, "Would change", &self.would_change);
        add_hosts(&mut lines, Colour::Red, "Failed", failed);
        add_hosts(&mut lines, Colour::Red, "Unreachable", unreachable);

        let mut failures = Vec::from_iter(&self.failures);
        failures.sort_by_key(|(state, hosts)| (std::cmp::Reverse(hosts.len()), *state));
        if !failures.is_empty() {
            lines.add(0, Colour::Red, "The states that failed most:");
        }
        for (state, hosts) in failures.iter().take(MOST_STATES) {
            let place = if let [only] = &hosts[..] { only.clone() } else { format!("{} hosts", hosts.len()) };
            add_wrapped(&mut lines, Colour::Red, 2, &format!("{}, on {place}", mask::text(state)));
        }
        if failures.len() > MOST_STATES {
            lines.add(2, Colour::Red, &format!("and {} more", failures.len() - MOST_STATES));
        }
        lines.text
    }
}

fn add_hosts(lines: &mut Lines, colour: Colour, label: &str, ids: &[impl AsRef<str>]) {
    let mut ids: Vec<&str> = ids.iter().map(AsRef::as_ref).collect();
    if ids.is_empty() {
        return;
    }
    ids.sort_unstable();
    let rest = ids.split_off(ids.len().min(MOST_HOSTS));
    let ending = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    add_wrapped(lines, colour, 0, &format!("{label}: {}{ending}", ids.join(", ")));
}

fn add_wrapped(lines: &mut Lines, colour: Colour, indent: usize, text: &str) {
    const HANGING: usize = 2;
    for (number, line) in wrap(text, terminal_width().saturating_sub(indent + HANGING + 1)).iter().enumerate() {
        lines.add(if number == 0 { indent } else { indent + HANGING }, colour, line);
    }
}
