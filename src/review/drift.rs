//! Tells the states that change a host from those that only check or wait.

use std::collections::HashSet;

use brine_data::Value;
use brine_shim::engine::shown_tags;
use brine_shim::registry;
use brine_wire::RequisiteKind::{Onfail, OnfailAll, OnfailAny};
use brine_wire::{Chunk, StateRun};

use super::forecast::has_effect;

/// The states of a run whose results are no drift.
#[derive(Default)]
pub struct Checks {
    tags: HashSet<String>,
    /// Each state that reacts to the failure of a check, with that check.
    reactions: Vec<(String, String)>,
}

impl Checks {
    /// `only_reads` tells of a function whether it changes nothing.
    pub fn of(run: &StateRun, only_reads: impl Fn(&str) -> bool) -> Self {
        let tags = shown_tags(&run.chunks);
        let is_check: Vec<bool> = run.chunks.iter().map(|chunk| is_check(chunk, &only_reads)).collect();
        let mut checks = Self::default();
        for (position, chunk) in run.chunks.iter().enumerate() {
            if is_check[position] {
                checks.tags.insert(tags[position].clone());
            }
            let requisites = chunk.requisites.iter().map(|number| &run.requisites[*number]);
            let gates = requisites.filter(|one| matches!(one.kind, Onfail | OnfailAny | OnfailAll));
            let targets = gates.flat_map(|one| &one.targets).filter(|target| is_check[**target]);
            checks.reactions.extend(targets.map(|target| (tags[position].clone(), tags[*target].clone())));
        }
        checks
    }

    /// The tags of the results that are drift.
    pub fn drifting(&self, results: &Value) -> HashSet<String> {
        // A dry run does not make a check, so what would follow its failure is pending too, such as a rollback.
        let is_pending =
            |tag: &str| results.get(tag).and_then(|result| result.get("result")).is_some_and(Value::is_none);
        let waits_for_check =
            |tag: &str| self.reactions.iter().any(|(reaction, check)| reaction == tag && is_pending(check));
        let acting = results.as_dict().into_iter().flatten().filter(|(_, result)| has_effect(result));
        acting.map(|(tag, _)| tag.to_string()).filter(|tag| !self.tags.contains(tag) && !waits_for_check(tag)).collect()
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
