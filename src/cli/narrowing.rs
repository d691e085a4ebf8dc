//! `--rerun` and `--subset`, which leave only some of the targeted hosts.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use brine_wire::Result;

use super::say;
use crate::fleet::{Fleet, Owed, Remote, Selection};
use crate::{across, parallel};

pub fn narrowed(fleet: &Arc<Fleet>, select: impl FnOnce() -> Result<Selection>) -> Result<Selection> {
    let targets = &fleet.project.config.targets;
    // The record is read first, as choosing hosts may connect to them.
    let owed = targets.rerun.map(|which| fleet.reruns.hosts(which)).transpose()?;
    let mut selection = select()?;
    if let Some(owed) = owed {
        keep_owed(fleet, &mut selection, &owed);
    }
    if let Some(count) = targets.subset {
        selection.keep_some(count.get());
    }
    Ok(selection)
}

fn keep_owed(fleet: &Arc<Fleet>, selection: &mut Selection, owed: &BTreeMap<String, Owed>) {
    let targeted: HashSet<String> = selection.all().map(|remote| remote.id.clone()).collect();
    selection.undecided.retain(|(remote, _)| owed.contains_key(&remote.id));
    let candidates =
        Vec::from_iter(selection.hosts.drain(..).filter_map(|remote| Some((owed.get(&remote.id)?, remote))));
    let answers = parallel::map(&candidates, fleet.max_procs, |(owed, remote)| is_owed(fleet, remote, owed));
    for ((_, remote), answer) in candidates.into_iter().zip(answers) {
        match answer {
            Ok(true) => selection.hosts.push(remote),
            Ok(false) => {}
            Err(error) => {
                selection.undecided.push((remote, error.within("cannot tell whether the earlier run's target matches")))
            }
        }
    }

    if selection.len() == 0 {
        say("None of these hosts is left to run again.");
        let others = Vec::from_iter(owed.keys().filter(|id| !targeted.contains(*id)).map(String::as_str));
        if !others.is_empty() {
            say(&format!("Still failed, but outside the target or the roster: {}", others.join(", ")));
        }
    }
}

fn is_owed(fleet: &Arc<Fleet>, remote: &Arc<Remote>, owed: &Owed) -> Result<bool> {
    let Owed::IfItMatches(targets) = owed else { return Ok(true) };
    for target in targets {
        if across::matches_for_operator(fleet, remote, target)? {
            return Ok(true);
        }
        fleet.reruns.note_mismatch(&remote.id, target);
    }
    Ok(false)
}
