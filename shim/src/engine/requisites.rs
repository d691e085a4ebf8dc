//! Decides from the outcomes of a state's requisites whether it runs.

use brine_data::dict;
use brine_wire::RequisiteKind::{self, *};
use brine_wire::{Chunk, Outcome, Verdict};
use indexmap::IndexSet;

use super::Summary;

pub enum Gate {
    /// With the positions of the watched states that changed.
    Open(Vec<usize>),
    /// What to report instead of running.
    Closed(Outcome),
}

/// A kind of requisite, the position of one of its targets, and what came of that.
type Known = (RequisiteKind, usize, Summary);

/// Those of a requisite's outcomes that [`weigh`] needs: each that it would name, and one of each other sort.
pub fn telling(kind: RequisiteKind, outcomes: impl Iterator<Item = (usize, Summary)>) -> Vec<(usize, Summary)> {
    let mut kept = Vec::new();
    let mut sorts = Vec::new();
    for (target, summary) in outcomes {
        let is_named = summary.verdict == Verdict::Failed || (summary.has_effect && matches!(kind, Watch | WatchAny));
        if is_named {
            kept.push((target, summary));
        } else if !sorts.contains(&summary) {
            sorts.push(summary);
            kept.push((target, summary));
        }
    }
    kept
}

pub fn weigh(requisites: &[Known], chunks: &[Chunk]) -> Gate {
    let of = |kinds: &'static [RequisiteKind]| requisites.iter().filter(|(kind, ..)| kinds.contains(kind));
    let failed = |(.., summary): &&Known| summary.verdict == Verdict::Failed;
    let changed = |(.., summary): &&Known| summary.has_effect && summary.verdict != Verdict::Failed;
    // In test mode a pending state may yet fail.
    let may_fail = |(.., summary): &&Known| summary.verdict != Verdict::Succeeded;
    let none_is = |kinds, met: &dyn Fn(&&Known) -> bool| of(kinds).count() > 0 && !of(kinds).any(|one| met(&one));

    let mut blockers: Vec<_> = of(&[Require, Watch, Prereq, Prerequired]).filter(failed).collect();
    for alternatives in [&[RequireAny], &[WatchAny]] {
        if none_is(alternatives, &|one| !failed(one)) {
            blockers.extend(of(alternatives));
        }
    }
    if !blockers.is_empty() {
        return not_run(Verdict::Failed, &format!("One or more requisite failed: {}", names(&blockers, chunks)));
    }
    if none_is(&[Prereq], &changed) {
        return not_run(Verdict::Succeeded, "No changes detected");
    }
    if none_is(&[Onfail], &may_fail) || none_is(&[OnfailAny], &may_fail) || of(&[OnfailAll]).any(|one| !may_fail(&one))
    {
        return not_run(Verdict::Succeeded, "State was not run because onfail req did not change");
    }
    if none_is(&[Onchanges, OnchangesAny], &changed) {
        return not_run(Verdict::Succeeded, "State was not run because none of the onchanges reqs changed");
    }
    let triggers: IndexSet<usize> = of(&[Watch, WatchAny]).filter(changed).map(|(_, target, _)| *target).collect();
    Gate::Open(triggers.into_iter().collect())
}

fn names(blockers: &[&Known], chunks: &[Chunk]) -> String {
    let targets = blockers.iter().filter_map(|(_, target, _)| chunks.get(*target));
    let names: std::collections::BTreeSet<_> = targets.map(|chunk| format!("{}.{}", chunk.sls, chunk.id)).collect();
    Vec::from_iter(names).join(", ")
}

pub fn not_run(verdict: Verdict, comment: &str) -> Gate {
    Gate::Closed(Outcome { extra: dict! { "__state_ran__" => false }, ..Outcome::new(verdict, comment) })
}
