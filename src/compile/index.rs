//! Finds the states that a requisite names, by ID, name or SLS.

use std::collections::{BTreeMap, HashMap, HashSet};

use brine_data::{Value, glob, suggest};
use brine_wire::RequisiteKind;

use super::requisites::Reference;
use super::{High, Low};

/// The positions of states, by name. Sorted, so that a pattern is tried only on the names that start like it.
type ByName = BTreeMap<String, Vec<usize>>;

pub struct Index {
    /// By the kind of reference: a state module, `id` or `sls`.
    by_kind: HashMap<String, ByName>,
}

impl Index {
    pub fn new(states: &[Low]) -> Self {
        let mut index = Self { by_kind: HashMap::new() };
        let circular = named_from_within(states);
        for (position, Low { chunk, included_from, .. }) in states.iter().enumerate() {
            let name = chunk.name().to_string();
            for kind in [&chunk.module, "id"] {
                index.add(kind, &chunk.id, position);
                if name != chunk.id {
                    index.add(kind, &name, position);
                }
            }
            // An SLS stands for the states that it includes too.
            for sls in included_from.iter().filter(|sls| !circular.contains(sls)).chain([&chunk.sls]) {
                index.add("sls", sls, position);
            }
        }
        index
    }

    fn add(&mut self, kind: &str, name: &str, position: usize) {
        self.by_kind.entry(kind.into()).or_default().entry(name.into()).or_default().push(position);
    }

    /// `None` where what it names does not exist. An SLS may exist and have no states.
    pub fn find(&self, reference: &Reference, kind: RequisiteKind, high: &High) -> Option<Vec<usize>> {
        let name = &reference.name;
        let is_sls = reference.kind == "sls";
        let names = self.by_kind.get(&reference.kind)?;
        // A name that matches nothing as a glob may still be meant literally, as a command with a `[` is.
        if glob::is_pattern(name) {
            let found = matching(names, name);
            if !found.is_empty() || is_sls {
                return Some(found);
            }
        }
        if let Some(found) = names.get(name) {
            return Some(found.clone());
        }
        if !is_sls || !high.includes.contains_key(name) || high.excludes_sls(name) {
            return None;
        }
        let found = through_includes(name, names, high);
        // With nothing to wait for, `onchanges` and its kin would let the state run every time.
        let only_waits = matches!(kind, RequisiteKind::Require | RequisiteKind::Watch | RequisiteKind::Listen);
        if found.is_empty() && !only_waits { None } else { Some(found) }
    }

    /// What may have been meant by a reference to nothing, to end its error with.
    pub fn hint(&self, reference: &Reference, states: &[Low]) -> String {
        let name = &reference.name;
        let other_kinds = self.by_kind.iter().filter(|(kind, names)| *kind != "id" && names.contains_key(name));
        if let Some(kind) = other_kinds.map(|(kind, _)| kind).min() {
            return format!("; did you mean '{kind}: {name}'?");
        }
        let known = self.by_kind.get(&reference.kind).into_iter().flatten();
        let showable = known.filter(|(name, found)| !found.iter().any(|state| hides(&states[*state], name)));
        match suggest::closest(name, showable.map(|(name, _)| name)) {
            Some(close) => format!("; did you mean '{close}'?"),
            None => "; include the SLS that declares it".into(),
        }
    }
}

/// Each SLS that a state which it included waits for. It stands only for the states written in it, since that state
/// would otherwise wait for itself.
fn named_from_within(states: &[Low]) -> HashSet<&String> {
    let mut found = HashSet::new();
    for low in states.iter().filter(|low| !low.included_from.is_empty()) {
        let waits = RequisiteKind::WRITTEN.into_iter().filter(|(_, kind)| *kind != RequisiteKind::Listen);
        let items = waits.filter_map(|(key, _)| low.chunk.args.get(key)).flat_map(Value::as_items);
        for name in items.filter_map(|item| item.get("sls")?.as_str()) {
            found.extend(low.included_from.iter().find(|sls| *sls == name));
        }
    }
    found
}

/// `no_log` hides a state's name, but not its ID.
fn hides(state: &Low, name: &str) -> bool {
    state.chunk.args.flag("no_log") && state.chunk.id != name
}

fn matching(names: &ByName, pattern: &str) -> Vec<usize> {
    let start = pattern.split(['*', '?', '[']).next().unwrap_or_default();
    let alike = names.range(start.to_string()..).take_while(|(name, _)| name.starts_with(start));
    alike.filter(|(name, _)| glob::matches(pattern, name)).flat_map(|(_, found)| found).copied().collect()
}

/// For an SLS with no states of its own, whose includes some other file brought in first.
fn through_includes(sls: &str, states_by_sls: &ByName, high: &High) -> Vec<usize> {
    let mut pending = vec![sls];
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    while let Some(sls) = pending.pop() {
        if seen.insert(sls) {
            found.extend(states_by_sls.get(sls).into_iter().flatten());
            pending.extend(high.includes.get(sls).into_iter().flatten().map(String::as_str));
        }
    }
    found
}
