//! The `no_log` option, which keeps a state's name, comment and changes out of its result.

use brine_data::Value;
use brine_wire::{Chunk, MASK, StateResult};

/// The key of each state's result.
pub fn shown_tags(chunks: &[Chunk]) -> Vec<String> {
    let shown = |(position, chunk): (usize, &Chunk)| {
        if chunk.hides_name() { with_masked_name(&chunk.tag(), chunk, position) } else { chunk.tag() }
    };
    chunks.iter().enumerate().map(shown).collect()
}

/// Masks the result of the `no_log` state at `position`, before it leaves the host.
pub fn conceal(result: &mut StateResult, chunk: &Chunk, position: usize) {
    let outcome = &mut result.outcome;
    outcome.comment = MASK.into();
    for change in outcome.changes.values_mut() {
        *change = MASK.into();
    }
    if !chunk.hides_name() {
        return;
    }

    // Some states list their changes under their name.
    let name = chunk.name().to_string();
    let masked = |key: Value| if key.to_string().contains(&name) { MASK.into() } else { key };
    let changes = std::mem::take(&mut outcome.changes);
    outcome.changes = changes.into_iter().map(|(key, change)| (masked(key), change)).collect();
    for warning in &mut outcome.warnings {
        *warning = warning.replace(&name, MASK);
    }
    result.name = MASK.into();
    result.tag = with_masked_name(&result.tag, chunk, position);
}

/// The position keeps apart the states of one ID that has several `names`.
fn with_masked_name(tag: &str, chunk: &Chunk, position: usize) -> String {
    tag.replacen(&format!("_|-{}_|-", chunk.name()), &format!("_|-{MASK} {}_|-", position + 1), 1)
}
