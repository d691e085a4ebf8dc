//! What waits for what. States that share a requisite meet its targets at one junction, and not pair by pair.

use std::collections::HashMap;

use brine_wire::Requisite;
use brine_wire::RequisiteKind::{self, *};
use indexmap::IndexMap;

use super::{Errors, Low, requisites};

/// After a dependent of a stronger kind, weaker ones no longer pull a state forward. `prereq` is the strongest.
const BY_STRENGTH: [RequisiteKind; 9] =
    [Onfail, OnfailAny, OnfailAll, Require, RequireAny, Onchanges, OnchangesAny, Watch, WatchAny];

/// One turn of a state. The target of a `prereq` has two.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub state: usize,
    /// The dry run of a `prereq`'s target, which comes before the state that depends on it.
    pub is_dry_run: bool,
}

impl Step {
    fn real(state: usize) -> Self {
        Self { state, is_dry_run: false }
    }

    fn dry_run(state: usize) -> Self {
        Self { state, is_dry_run: true }
    }

    /// Its place in a table that has room for both steps of every state.
    pub fn node(self) -> usize {
        if self.is_dry_run { 2 * self.state + 1 } else { 2 * self.state }
    }
}

/// Each of its dependents waits for all of its members.
pub struct Junction {
    kind: RequisiteKind,
    pub members: Vec<Step>,
    /// In the order in which they were linked.
    pub dependents: Vec<Dependent>,
}

pub struct Dependent {
    pub step: Step,
    /// How many links the whole graph had before this one.
    link_number: usize,
    /// The lowest written `order` of this dependent and the junction's earlier ones.
    lowest_order: f64,
}

pub struct Graph {
    pub steps: Vec<Step>,
    pub junctions: Vec<Junction>,
    /// By node, the junctions of which it is a member.
    pub memberships: Vec<Vec<usize>>,
    /// By the number of a requisite, the junction that all states with that requisite share.
    junction_of_requisite: HashMap<usize, usize>,
    links: usize,
}

impl Graph {
    /// `written` is each state's `order`.
    pub fn new(states: &[Low], requisites: &[Requisite], sequence: &[usize], written: &[f64]) -> Self {
        let mut graph = Self {
            steps: Vec::new(),
            junctions: Vec::new(),
            memberships: vec![Vec::new(); 2 * states.len()],
            junction_of_requisite: HashMap::new(),
            links: 0,
        };
        for &state in sequence {
            graph.add_state(state, &states[state].chunk.requisites, requisites, written);
        }
        graph
    }

    /// `numbers` are those of the state's own among all `requisites`.
    fn add_state(&mut self, state: usize, numbers: &[usize], requisites: &[Requisite], written: &[f64]) {
        let mut steps = vec![Step::real(state)];
        if numbers.iter().any(|number| requisites[*number].kind == Prerequired) {
            steps.push(Step::dry_run(state));
        }
        self.steps.extend(&steps);

        for &number in numbers {
            let requisite = &requisites[number];
            // A listener runs at the end whatever the order, and the other side of a `prereq` is linked below.
            if matches!(requisite.kind, Listen | Prerequired) {
                continue;
            }
            let junction = self.junction_of(number, requisite);
            for step in &steps {
                self.link(junction, *step, written);
            }
            if requisite.kind == Prereq {
                let after_this_state = self.add_junction(Prerequired, vec![Step::real(state)]);
                for &target in &requisite.targets {
                    self.link(after_this_state, Step::real(target), written);
                }
            }
        }
    }

    fn junction_of(&mut self, number: usize, requisite: &Requisite) -> usize {
        if let Some(junction) = self.junction_of_requisite.get(&number) {
            return *junction;
        }
        let awaited_step = if requisite.kind == Prereq { Step::dry_run } else { Step::real };
        let junction = self.add_junction(requisite.kind, requisite.targets.iter().copied().map(awaited_step).collect());
        self.junction_of_requisite.insert(number, junction);
        junction
    }

    fn add_junction(&mut self, kind: RequisiteKind, members: Vec<Step>) -> usize {
        let number = self.junctions.len();
        for member in &members {
            self.memberships[member.node()].push(number);
        }
        self.junctions.push(Junction { kind, members, dependents: Vec::new() });
        number
    }

    fn link(&mut self, junction: usize, step: Step, written: &[f64]) {
        let dependents = &mut self.junctions[junction].dependents;
        let so_far = dependents.last().map_or(f64::INFINITY, |last| last.lowest_order);
        dependents.push(Dependent { step, link_number: self.links, lowest_order: so_far.min(written[step.state]) });
        self.links += 1;
    }

    /// The lowest `order` among the dependents that pull a step forward: those linked before any of a stronger kind.
    pub fn earliest_dependent(&self, step: Step) -> f64 {
        let junctions = || self.memberships[step.node()].iter().map(|number| &self.junctions[*number]);

        let mut first_link_by_strength = [usize::MAX; BY_STRENGTH.len() + 1];
        for junction in junctions() {
            if let Some(dependent) = junction.dependents.first() {
                let first_link = &mut first_link_by_strength[strength(junction.kind)];
                *first_link = dependent.link_number.min(*first_link);
            }
        }

        let mut earliest = f64::INFINITY;
        for junction in junctions() {
            let stronger = &first_link_by_strength[strength(junction.kind) + 1..];
            let first_stronger_link = stronger.iter().copied().min().unwrap_or(usize::MAX);
            let counted = junction.dependents.partition_point(|dependent| dependent.link_number < first_stronger_link);
            if let Some(last_counted) = junction.dependents[..counted].last() {
                earliest = earliest.min(last_counted.lowest_order);
            }
        }
        earliest
    }

    /// `waiting` says for each node how many junctions it still waits for.
    pub fn describe_cycle(&self, states: &[Low], waiting: &[usize]) -> Errors {
        let mut message = String::from("Recursive requisites were found; remove one of these:");
        for Wait { step, kind, awaited } in self.cycle(waiting) {
            let Low { chunk, place, .. } = &states[step.state];
            let keyword = requisites::keyword(kind);
            let awaited = &states[awaited.state].chunk.id;
            message += &format!("\n  '{}' in SLS '{}' ({place}) has {keyword}: '{awaited}'", chunk.id, chunk.sls);
        }
        Errors(vec![message])
    }

    /// Each step that is stuck waits for another such step, so following them comes round.
    fn cycle(&self, waiting: &[usize]) -> Vec<Wait> {
        let is_stuck = |step: &Step| waiting[step.node()] > 0;
        let mut wait_by_node = vec![None; waiting.len()];
        for junction in &self.junctions {
            let Some(awaited) = junction.members.iter().copied().find(is_stuck) else { continue };
            for &Dependent { step, .. } in &junction.dependents {
                wait_by_node[step.node()] = Some(Wait { step, kind: junction.kind, awaited });
            }
        }

        let mut path = IndexMap::new();
        let mut next = self.steps.iter().copied().find(is_stuck);
        while let Some(wait) = next.and_then(|step| wait_by_node[step.node()]) {
            // What led here is stuck too, but is no part of the cycle.
            if let Some(start) = path.get_index_of(&wait.step.node()) {
                return path.into_values().skip(start).collect();
            }
            path.insert(wait.step.node(), wait);
            next = Some(wait.awaited);
        }
        path.into_values().collect()
    }
}

/// One link of a cycle.
#[derive(Clone, Copy)]
struct Wait {
    step: Step,
    kind: RequisiteKind,
    awaited: Step,
}

fn strength(kind: RequisiteKind) -> usize {
    let kind = if kind == Prerequired { Require } else { kind };
    BY_STRENGTH.iter().position(|known| *known == kind).unwrap_or(BY_STRENGTH.len())
}
