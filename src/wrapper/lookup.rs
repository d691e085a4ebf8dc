//! What `grains`, `pillar` and `match` share: picking a map's entry by a value.

use brine_data::{Dict, Value, glob, merge};
use brine_macros::Params;
use brine_wire::{Result, fail};

#[derive(Params)]
pub struct Fallbacks {
    merge: Option<Value>,
    #[default("default")]
    default: Value,
    base: Option<Value>,
}

/// The entry whose key matches `value`, or one of its items; laid over `base`, with `merge` over it.
pub fn filter_by(entries: &Dict, value: Option<&Value>, fallbacks: Fallbacks) -> Result<Value> {
    let candidates = value.map_or(&[][..], |value| value.as_list().unwrap_or(std::slice::from_ref(value)));
    let entry_for = |candidate: &Value| {
        let (_, entry) = entries.iter().find(|(key, _)| glob::matches(&key.to_string(), &candidate.to_string()))?;
        Some(entry).filter(|entry| !entry.is_none())
    };
    let mut picked =
        candidates.iter().find_map(entry_for).or(entries.get(&fallbacks.default)).cloned().unwrap_or_default();
    if let Some(base) = fallbacks.base.and_then(|base| entries.get(&base)) {
        picked = match (base.clone(), picked) {
            (base, Value::None) => base,
            (base @ Value::Dict(_), picked) => overlay(base, Some(picked), false)?,
            (_, picked) => picked,
        };
    }
    overlay(picked, fallbacks.merge.filter(Value::is_truthy), false)
}

pub fn overlay(mut under: Value, over: Option<Value>, merge_lists: bool) -> Result<Value> {
    match (&under, over) {
        (_, None) => {}
        (Value::Dict(_) | Value::None, Some(over @ Value::Dict(_))) => {
            merge::update_value(&mut under, over, merge_lists)
        }
        (_, Some(over)) => fail!("cannot merge {} into {}; both must be mappings", over.kind(), under.kind()),
    }
    Ok(under)
}
