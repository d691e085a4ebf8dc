//! The linked and sorted states that a run is made from.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{Chunk, Requisite, RequisiteKind};
use indexmap::IndexSet;

use super::graph::Step;
use super::{Errors, High, Low, low, order, requisites};

pub struct Compiled {
    /// In the order of the high data, which requisites point into.
    states: Vec<Low>,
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
        let mut states = low::split_all(&self, &mut errors);
        let linked = requisites::link(&mut states, &self, &mut errors);
        let requisites = errors.or(linked)?;
        let as_declared: Vec<usize> = (0..states.len()).collect();
        let steps = order::sort(&mut states, &requisites, &as_declared)?;
        Ok(Compiled { states, requisites, steps })
    }

    /// Every state that can be made out, and every fault, for `state.lint`.
    pub fn survey(mut self) -> (Vec<Low>, Errors) {
        let mut errors = Errors::default();
        self.rewrite(&mut errors);
        let mut states = low::split_all(&self, &mut errors);
        let requisites = requisites::link(&mut states, &self, &mut errors);
        let as_declared: Vec<usize> = (0..states.len()).collect();
        if let Err(Errors(cycle)) = order::sort(&mut states, &requisites, &as_declared) {
            errors.0.extend(cycle);
        }
        for state in &mut states {
            state.drop_written_requisites();
        }
        (states, errors)
    }
}

impl Compiled {
    /// What `state.show_lowstate` returns. As in Salt, the target of a `prereq` is also listed where it is tried.
    pub fn into_list(self) -> Value {
        self.steps.iter().map(|step| describe(&self.states[step.state])).collect()
    }

    /// As [`High::survey`] gives them.
    pub fn surveyed(&self) -> Vec<Low> {
        let mut states = self.states.clone();
        states.iter_mut().for_each(Low::drop_written_requisites);
        states
    }

    /// Each state once, in order, with its requisites as written.
    pub fn into_written(self) -> Vec<Chunk> {
        let order: IndexSet<usize> = self.steps.iter().filter(|step| !step.is_dry_run).map(|step| step.state).collect();
        let mut states: Vec<_> = self.states.into_iter().map(Some).collect();
        let mut chunks: Vec<_> = order.iter().filter_map(|position| Some(states[*position].take()?.chunk)).collect();
        chunks.iter_mut().for_each(|chunk| chunk.args.set_ordered(false));
        chunks
    }

    /// The states in run order. With `only`, those that it picks and what they depend on.
    pub fn into_run(mut self, only: Option<&dyn Fn(&Chunk) -> bool>) -> Result<Ordered, Errors> {
        // salt-ssh sorts the sorted list again on the host, which breaks some ties differently.
        let listed: IndexSet<usize> = self.steps.iter().map(|step| step.state).collect();
        let steps = order::sort(&mut self.states, &self.requisites, &Vec::from_iter(listed))?;

        let is_wanted = match only {
            Some(picks) => self.with_dependencies(picks),
            None => vec![true; self.states.len()],
        };
        let real_steps = steps.iter().filter(|step| !step.is_dry_run && is_wanted[step.state]);
        let order: IndexSet<usize> = real_steps.map(|step| step.state).collect();

        // From here on, a position is one in the run.
        for requisite in &mut self.requisites {
            requisite.targets = requisite.targets.iter().filter_map(|old| order.get_index_of(old)).collect();
        }
        let mut states: Vec<_> = self.states.into_iter().map(Some).collect();
        let chunks = order.iter().filter_map(|position| states[*position].take()).map(into_chunk).collect();
        Ok(Ordered { chunks, requisites: self.requisites })
    }

    /// For each state, whether `picks` picks it, or picks one that depends on it.
    fn with_dependencies(&self, picks: &dyn Fn(&Chunk) -> bool) -> Vec<bool> {
        let mut is_wanted = vec![false; self.states.len()];
        let mut followed = HashSet::new();
        let mut pending: Vec<_> = (0..self.states.len()).filter(|state| picks(&self.states[*state].chunk)).collect();
        while let Some(state) = pending.pop() {
            is_wanted[state] = true;
            for &number in &self.states[state].chunk.requisites {
                let requisite = &self.requisites[number];
                // A listener does not wait for what it listens to.
                if requisite.kind != RequisiteKind::Listen && followed.insert(number) {
                    pending.extend(&requisite.targets);
                }
            }
        }
        is_wanted
    }
}

fn describe(low: &Low) -> Dict {
    let chunk = &low.chunk;
    let mut described = dict! { "state" => &chunk.module, "__sls__" => &chunk.sls, "__env__" => &chunk.saltenv };
    if !low.included_from.is_empty() {
        described.insert("__sls_included_from__", low.included_from.clone());
    }
    described.insert("__id__", &chunk.id);
    described.extend(chunk.args.clone());
    // An argument may be called `state` or `fun` too, and must not take their place.
    described.extend(dict! { "state" => &chunk.module, "fun" => &chunk.function });
    described
}

fn into_chunk(mut low: Low) -> Chunk {
    low.drop_written_requisites();
    // In salt-ssh they reach the host as plain dicts, whose keys YAML output sorts.
    low.chunk.args.set_ordered(false);
    low.chunk
}
