//! A state of brine's own may leave part of its work to another, as those of `x509` do with `file.managed`. Salt lists
//! such a part as a state, just after its owner.

use brine_data::Value;
use brine_wire::{Outcome, StateResult, Verdict};

const PARTS: &str = "sub_state_run";

/// `results` are in the order of the run.
pub fn listed_apart(results: Vec<StateResult>) -> Vec<StateResult> {
    let mut all = Vec::with_capacity(results.len());
    let mut added = 0;
    for mut result in results {
        result.run_number = result.run_number.saturating_add(added);
        let parts = parts_of(&result);
        added += parts.len();
        all.push(result);
        all.extend(parts);
    }
    all
}

/// For `state.single`, which answers with one state.
pub fn keep_within_owners(results: &mut Value) {
    let Some(results) = results.as_dict_mut() else { return };
    let parts = results.values().filter_map(|result| result.get(PARTS)).flat_map(Value::as_items);
    for tag in Vec::from_iter(parts.filter_map(tag_of)) {
        results.remove(&tag);
    }
}

fn parts_of(owner: &StateResult) -> Vec<StateResult> {
    let Some(parts) = owner.outcome.extra.get(PARTS) else { return Vec::new() };
    let words = Vec::from_iter(owner.tag.split("_|-"));
    let [module, .., function] = words[..] else { return Vec::new() };
    if brine_shim::registry::state(module, function).is_err() {
        return Vec::new();
    }
    let listed = |(position, part): (usize, &Value)| {
        let verdict = match part.get("result")? {
            Value::None => Verdict::Pending,
            result if result.is_truthy() => Verdict::Succeeded,
            _ => Verdict::Failed,
        };
        let changes = part.get("changes")?.as_dict()?.clone();
        Some(StateResult {
            tag: tag_of(part)?,
            outcome: Outcome { changes, ..Outcome::new(verdict, part.get("comment")?) },
            run_number: owner.run_number.saturating_add(position + 1),
            duration_ms: 0.0,
            ..owner.clone()
        })
    };
    parts.as_items().iter().enumerate().filter_map(listed).collect()
}

fn tag_of(part: &Value) -> Option<String> {
    let low = part.get("low")?;
    Some(format!("{}_|-{}_|-{}_|-{}", low.get("state")?, low.get("__id__")?, low.get("name")?, low.get("fun")?))
}
