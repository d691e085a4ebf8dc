//! Tells the states that change a host from those that only check or wait.

use std::collections::HashSet;

use brine_data::Value;
use brine_shim::engine::shown_tags;
use brine_shim::registry;
use brine_wire::RequisiteKind::{self, Onchanges, OnchangesAny, Onfail, OnfailAll, OnfailAny};
use brine_wire::{Chunk, StateRun};

use super::forecast::has_effect;

/// The states of a run whose results are no drift.
#[derive(Default)]
pub struct Checks {
    tags: HashSet<String>,
    /// Each state that runs only after a failure or a change, in the order of the run.
    gated: Vec<Gated>,
}

struct Gated {
    tag: String,
    /// The tags of the states whose failure lets it run, and of those whose change does.
    after_failure: Vec<String>,
    after_change: Vec<String>,
}

impl Checks {
    /// `only_reads` tells of a function whether it changes nothing.
    pub fn of(run: &StateRun, only_reads: impl Fn(&str) -> bool) -> Self {
        let tags = shown_tags(&run.chunks);
        let mut checks = Self::default();
        for (tag, chunk) in tags.iter().zip(&run.chunks) {
            if is_check(chunk, &only_reads) {
                checks.tags.insert(tag.clone());
            }
            let targets = |kinds: &[RequisiteKind]| {
                let requisites = chunk.requisites.iter().map(|number| &run.requisites[*number]);
                let targets = requisites.filter(|one| kinds.contains(&one.kind)).flat_map(|one| &one.targets);
                Vec::from_iter(targets.map(|target| tags[*target].clone()))
            };
            let (after_failure, after_change) =
                (targets(&[Onfail, OnfailAny, OnfailAll]), targets(&[Onchanges, OnchangesAny]));
            if !after_failure.is_empty() || !after_change.is_empty() {
                checks.gated.push(Gated { tag: tag.clone(), after_failure, after_change });
            }
        }
        checks
    }

    /// The tags of the results that are drift.
    pub fn drifting(&self, results: &Value) -> HashSet<String> {
        let is_pending =
            |tag: &str| results.get(tag).and_then(|result| result.get("result")).is_some_and(Value::is_none);
        // A dry run does not make a check, so what would follow its failure is pending too, such as a rollback.
        let mut idle: HashSet<&str> = HashSet::new();
        for Gated { tag, after_failure, after_change } in &self.gated {
            let is_idle = |tag: &String| idle.contains(tag.as_str());
            let may_fail = |tag: &String| is_idle(tag) || (self.tags.contains(tag) && is_pending(tag));
            let never_changes = |tag: &String| {
                is_idle(tag) || (may_fail(tag) && (tag.starts_with("http_") || tag.starts_with("loop_")))
            };
            let mut changing = after_change.iter().filter(|tag| results.get(tag).is_some_and(has_effect)).peekable();
            let waits_in_vain = changing.peek().is_some() && changing.all(never_changes);
            if is_pending(tag) && (after_failure.iter().any(may_fail) || waits_in_vain) {
                idle.insert(tag);
            }
        }
        let acting = results.as_dict().into_iter().flatten().filter(|(_, result)| has_effect(result));
        acting
            .map(|(tag, _)| tag.to_string())
            .filter(|tag| !self.tags.contains(tag) && !idle.contains(tag.as_str()))
            .collect()
    }
}

fn is_check(chunk: &Chunk, only_reads: impl Fn(&str) -> bool) -> bool {
    let name = chunk.state();
    let calls = registry::state(&chunk.module, &chunk.function).ok().and_then(|state| state.calls);
    if let Some(calls) = calls.map(|calls| calls(chunk)) {
        return !calls.is_empty() && calls.iter().all(|(function, _)| only_reads(function));
    }
    if name == "salt.function" {
        return only_reads(&chunk.name().to_string());
    }
    // Such a request is made for its effect, as on a load balancer.
    let method = chunk.args.get_str("method").filter(|_| chunk.module == "http");
    let sends = method.is_some_and(|method| !["GET", "HEAD"].contains(&method.to_uppercase().as_str()));
    registry::state_traits(&name).never_drifts && !sends
}
