//! `use`, `use_in`, and the requisites that end in `_in`, which a state gives to others.

use brine_data::{Value, dict, glob};
use indexmap::IndexMap;

use super::declaration::{arguments, has_argument};
use super::finder::Finder;
use super::requisites::{self, Reference};
use super::{Errors, High, extend};

/// `listen_in` is not among them: it is linked as it stands.
const REVERSED: [&str; 7] = ["require_in", "watch_in", "onchanges_in", "onfail_in", "prereq_in", "use_in", "use"];

/// One state of the high data.
#[derive(Clone)]
struct State {
    /// Of its declaration.
    position: usize,
    module: String,
    /// The ID or the name by which it was reached.
    reached_by: String,
}

/// An argument that a state is to get.
struct Addition {
    receiver: State,
    item: Value,
}

pub fn apply_all(high: &mut High, errors: &mut Errors) {
    for Addition { receiver, item } in all_additions(high, errors) {
        extend::add_item(high.states[receiver.position].modules.entry(receiver.module).or_default(), item);
    }
}

/// They are all found before any is made, so that what `use` brings is not passed on by a further `use`.
fn all_additions(high: &High, errors: &mut Errors) -> Vec<Addition> {
    let search = Search { high, finder: Finder::new(high) };
    // Kept apart by how the receiver was written, as Salt lists them in that order.
    let mut by_receiver: IndexMap<String, Vec<Addition>> = IndexMap::new();
    for (position, (id, declaration)) in high.states.iter().enumerate() {
        for (module, items) in &declaration.modules {
            for (key, references) in arguments(items) {
                let Some(key) = key.as_str().filter(|key| REVERSED.contains(key)) else { continue };
                let writer = State { position, module: module.clone(), reached_by: id.clone() };
                for target in search.targets(&writer, key, references, errors) {
                    let (receiver, items) = what_is_given(high, &writer, key, &target);
                    let additions = items.into_iter().map(|item| Addition { receiver: receiver.clone(), item });
                    by_receiver.entry(receiver.reached_by.clone()).or_default().extend(additions);
                }
            }
        }
    }
    by_receiver.into_values().flatten().collect()
}

/// Which of the two states gets which arguments, where `writer` has `target` under `key`.
fn what_is_given<'a>(high: &High, writer: &'a State, key: &str, target: &'a State) -> (&'a State, Vec<Value>) {
    match key {
        "use" => (writer, lent_arguments(high, target, writer)),
        "use_in" => (target, lent_arguments(high, writer, target)),
        _ => {
            let reference = dict! { &writer.module => &writer.reached_by };
            (target, vec![dict! { key.trim_end_matches("_in") => vec![reference] }.into()])
        }
    }
}

/// The arguments of `lender` that `borrower` does not set, apart from its name and requisites.
fn lent_arguments(high: &High, lender: &State, borrower: &State) -> Vec<Value> {
    let is_lent = |key: &str| {
        !matches!(key, "name" | "names") && !requisites::is_keyword(key) && !has_argument(items_of(high, borrower), key)
    };
    let has_lent_key = |item: &&Value| item.as_single_entry().and_then(|(key, _)| key.as_str()).is_some_and(is_lent);
    items_of(high, lender).iter().filter(has_lent_key).cloned().collect()
}

fn items_of<'a>(high: &'a High, state: &State) -> &'a [Value] {
    high.states[state.position].modules.get(&state.module).map(Vec::as_slice).unwrap_or_default()
}

struct Search<'a> {
    high: &'a High,
    finder: Finder,
}

impl Search<'_> {
    /// The states that `writer` names under `key`.
    fn targets(&self, writer: &State, key: &str, references: &Value, errors: &mut Errors) -> Vec<State> {
        let is_use = key.starts_with("use");
        let mut targets = Vec::new();
        let mut repeated = Vec::new();
        for reference in references_in(references, is_use) {
            let found = self.find(&reference);
            if found.is_empty() {
                self.report_missing(writer, key, &reference, errors);
            }
            // Salt's listing repeats each earlier item of a list for every later one, except in these cases.
            if reference.kind == "sls" || references.as_dict().is_some() || is_use {
                repeated.clear();
            }
            repeated.extend(found);
            targets.extend_from_slice(&repeated);
        }
        targets
    }

    fn find(&self, reference: &Reference) -> Vec<State> {
        let name = &reference.name;
        let module = match reference.kind.as_str() {
            "sls" => return self.states_of_sls(name),
            "id" => self.finder.module_of(self.high, name),
            module => Some(module.into()),
        };
        let Some(module) = module else { return Vec::new() };
        let positions = self.finder.find(self.high, &module, name);
        positions
            .into_iter()
            .map(|position| State { position, module: module.clone(), reached_by: name.clone() })
            .collect()
    }

    fn states_of_sls(&self, pattern: &str) -> Vec<State> {
        let mut states = Vec::new();
        for (position, (id, declaration)) in self.high.states.iter().enumerate() {
            if glob::matches(pattern, &declaration.sls) {
                let modules = declaration.modules.keys().cloned();
                states.extend(modules.map(|module| State { position, module, reached_by: id.clone() }));
            }
        }
        states
    }

    fn report_missing(&self, writer: &State, key: &str, missing: &Reference, errors: &mut Errors) {
        let is_sls_without_states = missing.kind == "sls" && self.high.includes.contains_key(&missing.name);
        if is_sls_without_states {
            return;
        }
        let declaration = &self.high.states[writer.position];
        let place = declaration.place.of_word(&missing.name);
        let subject = format!("'{}' in SLS '{}'", writer.reached_by, declaration.sls);
        let problem = format!("{subject} has {key}: {missing}, which does not exist{}", self.high.hint(&missing.name));
        // Salt passes over these in silence, and trees count on that.
        if matches!(missing.kind.as_str(), "sls" | "id") || key.starts_with("use") {
            tracing::warn!("{place}: {problem}");
        } else {
            errors.add(place, problem);
        }
    }
}

/// A bad item is left out: `Declaration::verify` has reported it, or Salt passes over it.
fn references_in(value: &Value, is_use: bool) -> Vec<Reference> {
    let items = match value {
        Value::Dict(pairs) => pairs.iter().map(|(kind, name)| dict! { kind => name }.into()).collect(),
        Value::List(items) => items.clone(),
        single if is_use => single.as_items().to_vec(),
        _ => Vec::new(),
    };
    items.iter().filter_map(|item| Reference::parse(item).ok().flatten()).collect()
}
