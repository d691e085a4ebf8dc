//! Low data: one state function with one name, and the ordered list of them that a run is made from.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{Chunk, Requisite, RequisiteKind};
use indexmap::{IndexMap, IndexSet};

use super::declaration::{Declaration, arguments};
use super::graph::Step;
use super::{Errors, High, order, requisites};
use crate::render::Place;

#[derive(Clone)]
pub struct Low {
    /// Its arguments still hold the requisites as written.
    pub chunk: Chunk,
    pub included_from: Vec<String>,
    pub place: Place,
    /// Its place in `names`, from 1; 0 without.
    pub name_number: u32,
}

impl Low {
    pub(super) fn drop_written_requisites(&mut self) {
        self.chunk.args.retain(|key, _| !key.as_str().is_some_and(requisites::is_keyword));
    }
}

pub struct Compiled {
    /// In the order of the high data, which requisites point into.
    pub states: Vec<Low>,
    requisites: Vec<Requisite>,
    steps: Vec<Step>,
}

/// States in run order, with the requisites that they point into.
pub struct Ordered {
    pub chunks: Vec<Chunk>,
    pub requisites: Vec<Requisite>,
}

impl High {
    /// Call it on resolved data.
    pub fn compile(self) -> Result<Compiled, Errors> {
        let mut errors = Errors::default();
        let linked = self.linked_states(&mut errors);
        let (mut states, requisites) = errors.or(linked)?;
        let declared: Vec<usize> = (0..states.len()).collect();
        let steps = order::sort(&mut states, &requisites, &declared)?;
        Ok(Compiled { states, requisites, steps })
    }

    /// For a module that cannot act on `watch`, Salt lists it as `require`.
    fn acts_on_watch(&self, module: &str) -> bool {
        let mut built_in = brine_shim::registry::state_module(module).flat_map(|part| part.items).peekable();
        // Only the host can tell for a module that is not built in.
        built_in.peek().is_none()
            || built_in.any(|state| state.on_watch.is_some())
            || self.custom_watchers.iter().any(|name| name == module)
    }

    pub(super) fn linked_states(&self, errors: &mut Errors) -> (Vec<Low>, Vec<Requisite>) {
        let mut by_tag = IndexMap::new();
        for (id, declaration) in &self.states {
            for (module, items) in &declaration.modules {
                match split(id, declaration, module, items, self.acts_on_watch(module)) {
                    Ok(states) => by_tag.extend(states.into_iter().map(|low| (low.chunk.tag(), low))),
                    Err(problem) => errors.add(declaration.place.of_word("names"), format_args!("'{id}': {problem}")),
                }
            }
        }
        let mut states: Vec<Low> = by_tag.into_values().collect();
        let requisites = requisites::link(&mut states, self, errors);
        (states, requisites)
    }
}

fn split(
    id: &str,
    declaration: &Declaration,
    module: &str,
    items: &[Value],
    watches: bool,
) -> Result<Vec<Low>, String> {
    let (mut args, mut names) = (dict! { "name" => id }, IndexSet::new());
    for (key, value) in arguments(items) {
        match key.as_str() {
            Some("names") => names.extend(value.as_items()),
            Some("name") if value.as_str().is_none() => drop(args.insert(key, id)),
            _ => drop(args.insert(key, value)),
        }
    }
    let low = |mut args: Dict, name_number| {
        if !watches {
            demote_watch(&mut args);
        }
        let mut overridden = |key, declared: &String| args.remove(key).map_or(declared.clone(), |own| own.to_string());
        let sls = overridden("__sls__", &declaration.sls);
        let saltenv = overridden("__env__", &declaration.saltenv);
        let chunk = Chunk {
            module: module.into(),
            function: items.iter().find_map(Value::as_str).unwrap_or_default().trim().into(),
            id: id.into(),
            sls,
            saltenv,
            args,
            requisites: Vec::new(),
        };
        Low { chunk, included_from: declaration.included_from.clone(), place: declaration.place.clone(), name_number }
    };
    if names.is_empty() {
        return Ok(vec![low(args, 0)]);
    }
    let named = |(entry, number): (&Value, u32)| {
        let (name, own) = entry.as_single_entry().unwrap_or((entry, &Value::None));
        if name.is_container() || own.as_items().iter().any(|item| item.as_dict().is_none()) {
            return Err("an item of names must be a name, or one name with a list of arguments".to_string());
        }
        let mut args = args.clone();
        args.insert("name", name);
        args.extend(arguments(own.as_items()).map(|(key, value)| (key.clone(), value.clone())));
        Ok(low(args, number))
    };
    names.into_iter().zip(1..).map(named).collect()
}

fn demote_watch(args: &mut Dict) {
    for (watch, require) in [("watch", "require"), ("watch_any", "require_any")] {
        if let Some(watched) = args.remove(watch) {
            let all = [args.get(require).map(Value::as_items).unwrap_or_default(), watched.as_items()].concat();
            args.insert(require, all);
        }
    }
}

impl Compiled {
    /// What `state.show_lowstate` returns. As in Salt, the target of a `prereq` is also listed where it is tried.
    pub fn into_list(self) -> Value {
        let describe = |Low { chunk, included_from, .. }: &Low| {
            let mut dict = dict! { "state" => &chunk.module, "__sls__" => &chunk.sls, "__env__" => &chunk.saltenv };
            if !included_from.is_empty() {
                dict.insert("__sls_included_from__", included_from.clone());
            }
            dict.insert("__id__", &chunk.id);
            dict.extend(chunk.args.clone());
            dict.extend(dict! { "state" => &chunk.module, "fun" => &chunk.function });
            dict
        };
        self.steps.iter().map(|step| describe(&self.states[step.state])).collect()
    }

    /// The states in run order. With `only`, those that it picks and what they depend on.
    pub fn into_run(mut self, only: Option<&dyn Fn(&Chunk) -> bool>) -> Result<Ordered, Errors> {
        // salt-ssh sorts the sorted list again on the host, which breaks some ties differently.
        let listed: IndexSet<usize> = self.steps.iter().map(|step| step.state).collect();
        let steps = order::sort(&mut self.states, &self.requisites, &Vec::from_iter(listed))?;
        let wanted = only.map(|only| self.with_dependencies(only));
        let is_wanted = |step: &&Step| !step.is_trial && wanted.as_ref().is_none_or(|wanted| wanted[step.state]);
        let order: IndexSet<usize> = steps.iter().filter(is_wanted).map(|step| step.state).collect();

        let mut states: Vec<_> = self.states.into_iter().map(Some).collect();
        let into_chunk = |mut low: Low| {
            low.drop_written_requisites();
            low.chunk.args.set_ordered(false);
            low.chunk
        };
        let chunks = order.iter().filter_map(|position| states[*position].take()).map(into_chunk).collect();
        for requisite in &mut self.requisites {
            requisite.targets = requisite.targets.iter().filter_map(|old| order.get_index_of(old)).collect();
        }
        Ok(Ordered { chunks, requisites: self.requisites })
    }

    fn with_dependencies(&self, picks: &dyn Fn(&Chunk) -> bool) -> Vec<bool> {
        let mut wanted = vec![false; self.states.len()];
        let mut followed = HashSet::new();
        let mut pending: Vec<_> = (0..self.states.len()).filter(|at| picks(&self.states[*at].chunk)).collect();
        while let Some(position) = pending.pop() {
            wanted[position] = true;
            for &number in &self.states[position].chunk.requisites {
                let requisite = &self.requisites[number];
                if requisite.kind != RequisiteKind::Listen && followed.insert(number) {
                    pending.extend(&requisite.targets);
                }
            }
        }
        wanted
    }
}
