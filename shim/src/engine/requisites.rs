//! Decides from the outcomes of a state's requisites whether it runs.

use std::collections::BTreeSet;

use brine_data::dict;
use brine_wire::RequisiteKind::{self, *};
use brine_wire::{Chunk, Outcome, Summary, Verdict};
use indexmap::IndexSet;

use crate::journal::debts::Reaction;

/// Whether a state's requisites let it run.
pub enum Gate {
    Open(Cause),
    /// What to report instead of running.
    Closed(Outcome),
}

/// What a state reacts to.
pub struct Cause {
    /// The positions of the watched states that changed.
    pub triggers: Vec<usize>,
    /// Each tells of a change in an earlier run, where this run has none to react to.
    pub owed_watch: Option<String>,
    pub owed_onchanges: Option<String>,
}

impl Cause {
    pub fn wakes(&self) -> bool {
        !self.triggers.is_empty() || self.owed_watch.is_some()
    }

    /// A reaction that nothing in this run accounts for says why it came.
    pub fn explain(&self, outcome: &mut Outcome) {
        let is_held_back = outcome.extra.flag("skip_watch");
        for reason in self.owed_onchanges.iter().chain(&self.owed_watch).filter(|_| !is_held_back) {
            outcome.comment = format!("{}\n{reason}", outcome.comment).trim_start().into();
        }
    }
}

/// A state that a requisite names, and what came of it.
#[derive(Clone, Copy)]
pub struct Target {
    pub position: usize,
    pub summary: Summary,
}

/// One target of one of a state's requisites.
pub struct Known {
    pub kind: RequisiteKind,
    pub target: Target,
}

impl Target {
    fn has_failed(&self) -> bool {
        self.summary.verdict == Verdict::Failed
    }

    fn has_changed(&self) -> bool {
        self.summary.has_effect && !self.has_failed()
    }

    /// In test mode a pending state may yet fail.
    fn may_fail(&self) -> bool {
        self.summary.verdict != Verdict::Succeeded
    }
}

/// Thins a requisite's targets out to those that [`weigh`] needs, since a whole SLS file can be one requisite.
///
/// Each failure and each watched change stays, because they are listed. Of the rest, one for each summary is enough.
pub fn deciding(kind: RequisiteKind, targets: impl Iterator<Item = Target>) -> Vec<Target> {
    let mut kept = Vec::new();
    let mut seen = Vec::new();
    for target in targets {
        let is_listed = target.has_failed() || (target.summary.has_effect && matches!(kind, Watch | WatchAny));
        if is_listed {
            kept.push(target);
        } else if !seen.contains(&target.summary) {
            seen.push(target.summary);
            kept.push(target);
        }
    }
    kept
}

/// The first reason not to run decides the comment, and a failed requisite comes before all others.
pub fn weigh(known: &[Known], chunks: &[Chunk], owed: impl Fn(Reaction) -> Option<String>) -> Gate {
    let blockers = blockers(known);
    if !blockers.is_empty() {
        return not_run(Verdict::Failed, &format!("One or more requisite failed: {}", names(&blockers, chunks)));
    }

    if is_unmet(known, &[Prereq], Target::has_changed) {
        return not_run(Verdict::Succeeded, "No changes detected");
    }
    if is_unmet(known, &[Onfail], Target::may_fail)
        || is_unmet(known, &[OnfailAny], Target::may_fail)
        || !targets_of(known, &[OnfailAll]).all(Target::may_fail)
    {
        return not_run(Verdict::Succeeded, "State was not run because onfail req did not change");
    }
    let lacks_change = is_unmet(known, &[Onchanges, OnchangesAny], Target::has_changed);
    let owed_onchanges = if lacks_change { owed(Reaction::Onchanges) } else { None };
    if lacks_change && owed_onchanges.is_none() {
        return not_run(Verdict::Succeeded, "State was not run because none of the onchanges reqs changed");
    }

    let changed = targets_of(known, &[Watch, WatchAny]).filter(|target| target.has_changed());
    let triggers: IndexSet<usize> = changed.map(|target| target.position).collect();
    let owed_watch = if triggers.is_empty() { owed(Reaction::Watch) } else { None };
    Gate::Open(Cause { triggers: triggers.into_iter().collect(), owed_watch, owed_onchanges })
}

/// The targets whose failure fails the state. Those of an `_any` requisite do so only if all of them failed.
fn blockers(known: &[Known]) -> Vec<&Target> {
    let needed = targets_of(known, &[Require, Watch, Prereq, Prerequired]);
    let mut blockers: Vec<_> = needed.filter(|target| target.has_failed()).collect();
    for alternatives in [&[RequireAny], &[WatchAny]] {
        if targets_of(known, alternatives).all(Target::has_failed) {
            blockers.extend(targets_of(known, alternatives));
        }
    }
    blockers
}

fn targets_of<'a>(known: &'a [Known], kinds: &'static [RequisiteKind]) -> impl Iterator<Item = &'a Target> {
    known.iter().filter(|entry| kinds.contains(&entry.kind)).map(|entry| &entry.target)
}

/// Whether the state has targets of these kinds, and none of them passes `test`.
fn is_unmet(known: &[Known], kinds: &'static [RequisiteKind], test: fn(&Target) -> bool) -> bool {
    targets_of(known, kinds).next().is_some() && !targets_of(known, kinds).any(test)
}

fn names(blockers: &[&Target], chunks: &[Chunk]) -> String {
    let states = blockers.iter().filter_map(|target| chunks.get(target.position));
    let names: BTreeSet<_> = states.map(|chunk| format!("{}.{}", chunk.sls, chunk.id)).collect();
    Vec::from_iter(names).join(", ")
}

pub fn not_run(verdict: Verdict, comment: &str) -> Gate {
    Gate::Closed(Outcome { extra: dict! { "__state_ran__" => false }, ..Outcome::new(verdict, comment) })
}
