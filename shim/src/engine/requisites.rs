//! Decides from the outcomes of a state's requisites whether it runs.

use brine_data::dict;
use brine_wire::RequisiteKind::{self, *};
use brine_wire::{Chunk, Outcome, Requisite, Verdict};

use super::Summary;

pub enum Gate {
    /// With the positions of the watched states that changed.
    Open(Vec<usize>),
    /// What to report instead of running.
    Closed(Outcome),
}

pub fn weigh(requisites: &[(Requisite, Summary)], chunks: &[Chunk]) -> Gate {
    let of =
        |kinds: &'static [RequisiteKind]| requisites.iter().filter(|(requisite, _)| kinds.contains(&requisite.kind));
    let failed = |(_, summary): &&(Requisite, Summary)| summary.verdict == Verdict::Failed;
    let changed = |entry: &&(Requisite, Summary)| entry.1.has_effect && !failed(entry);
    // In test mode a pending state may yet fail.
    let may_fail = |(_, summary): &&(Requisite, Summary)| summary.verdict != Verdict::Succeeded;
    let none_is =
        |kinds, met: &dyn Fn(&&(Requisite, Summary)) -> bool| of(kinds).count() > 0 && !of(kinds).any(|one| met(&one));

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
    Gate::Open(of(&[Watch, WatchAny]).filter(changed).map(|(requisite, _)| requisite.target).collect())
}

fn names(blockers: &[&(Requisite, Summary)], chunks: &[Chunk]) -> String {
    let targets = blockers.iter().filter_map(|(requisite, _)| chunks.get(requisite.target));
    let names: std::collections::BTreeSet<_> = targets.map(|chunk| format!("{}.{}", chunk.sls, chunk.id)).collect();
    Vec::from_iter(names).join(", ")
}

fn not_run(verdict: Verdict, comment: &str) -> Gate {
    Gate::Closed(Outcome { extra: dict! { "__state_ran__" => false }, ..Outcome::new(verdict, comment) })
}
