//! `use`, `use_in`, and the requisites that end in `_in`, which a state gives to others.

use brine_data::{Value, dict, glob};
use indexmap::IndexMap;

use super::declaration::{arguments, has_argument};
use super::extend::{self, Finder};
use super::requisites::{self, Reference};
use super::{Errors, High};

/// `listen_in` is not among them: it is linked as it stands.
const REVERSED: [&str; 7] = ["require_in", "watch_in", "onchanges_in", "onfail_in", "prereq_in", "use_in", "use"];

/// A declaration's position, and one of its modules.
type State = (usize, String);

pub fn apply_all(high: &mut High, errors: &mut Errors) {
    let finder = Finder::new(high);
    // Kept apart by how the target was written, as Salt lists them in that order.
    let mut additions: IndexMap<String, Vec<(State, Value)>> = IndexMap::new();
    for (position, (id, declaration)) in high.states.iter().enumerate() {
        for (module, items) in &declaration.modules {
            let own = (position, module.clone());
            let wanted = arguments(items).filter_map(|(key, value)| Some((key.as_str()?, value)));
            for (key, references) in wanted.filter(|(key, _)| REVERSED.contains(key)) {
                let (mut targets, mut earlier) = (Vec::new(), Vec::new());
                for reference in references_in(references, key.starts_with("use")) {
                    let found = resolve(high, &finder, &reference);
                    if found.is_empty() {
                        report_missing(high, (id, position), key, &reference, errors);
                    }
                    // Salt's listing repeats each earlier item of a list for every later one.
                    if reference.kind == "sls" || references.as_dict().is_some() || key.starts_with("use") {
                        earlier.clear();
                    }
                    earlier.extend(found);
                    targets.extend_from_slice(&earlier);
                }
                for (written, target) in targets {
                    let (written, receiver, items) = match key {
                        "use" => (id.clone(), own.clone(), borrowed(high, &target, &own)),
                        "use_in" => (written, target.clone(), borrowed(high, &own, &target)),
                        _ => {
                            let requisite = dict! { key.trim_end_matches("_in") => vec![dict! { module => id }] };
                            (written, target, vec![requisite.into()])
                        }
                    };
                    additions
                        .entry(written)
                        .or_default()
                        .extend(items.into_iter().map(|item| (receiver.clone(), item)));
                }
            }
        }
    }
    for ((position, module), item) in additions.into_values().flatten() {
        extend::merge(high.states[position].modules.entry(module).or_default(), vec![item]);
    }
}

fn references_in(value: &Value, is_use: bool) -> Vec<Reference> {
    let items = match value {
        Value::Dict(dict) => dict.iter().map(|entry| Value::Dict([entry].into_iter().collect())).collect(),
        Value::List(items) => items.clone(),
        _ if is_use => value.as_items().to_vec(),
        _ => Vec::new(),
    };
    items.iter().filter_map(|item| Reference::parse(item).ok().flatten()).collect()
}

/// Each state, with the name that it was reached by.
fn resolve(high: &High, finder: &Finder, Reference { kind, name }: &Reference) -> Vec<(String, State)> {
    if kind == "sls" {
        let declared =
            high.states.iter().enumerate().filter(|(_, (_, declaration))| glob::matches(name, &declaration.sls));
        let states = declared.flat_map(|(position, (id, declaration))| {
            declaration.modules.keys().map(move |module| (id.clone(), (position, module.clone())))
        });
        return states.collect();
    }
    let Some(module) = (if kind == "id" { finder.module_of(high, name) } else { Some(kind.clone()) }) else {
        return Vec::new();
    };
    finder.find(high, &module, name).into_iter().map(|position| (name.clone(), (position, module.clone()))).collect()
}

/// Salt passes over some of these in silence, and trees count on that; they get a warning.
fn report_missing(high: &High, (id, position): (&str, usize), key: &str, missing: &Reference, errors: &mut Errors) {
    let declaration = &high.states[position];
    let (place, hint) = (declaration.place.of_word(&missing.name), extend::hint(high, &missing.name));
    let problem = format!("'{id}' in SLS '{}' has {key}: {missing}, which does not exist{hint}", declaration.sls);
    match missing.kind.as_str() {
        "sls" if high.includes.contains_key(&missing.name) => {}
        "sls" | "id" => tracing::warn!("{place}: {problem}"),
        _ if key.starts_with("use") => tracing::warn!("{place}: {problem}"),
        _ => errors.add(place, problem),
    }
}

/// The arguments of `from` that `to` does not set, apart from its name and requisites.
fn borrowed(high: &High, from: &State, to: &State) -> Vec<Value> {
    let items = |(position, module): &State| high.states[*position].modules.get(module).map_or(&[][..], Vec::as_slice);
    let is_lent = |item: &&Value| {
        let key = item.as_single_entry().and_then(|(key, _)| key.as_str());
        key.is_some_and(|key| {
            !matches!(key, "name" | "names") && !requisites::is_keyword(key) && !has_argument(items(to), key)
        })
    };
    items(from).iter().filter(is_lent).cloned().collect()
}
