//! What waits for what. States that share a requisite meet its targets at one junction, and not pair by pair.

use std::collections::HashMap;

use brine_wire::Requisite;
use brine_wire::RequisiteKind::{self, *};
use indexmap::IndexMap;

use super::{Errors, Low, requisites};

/// After a dependent of a stronger kind, weaker ones no longer pull a state forward. `prereq` is the strongest.
const BY_STRENGTH: [RequisiteKind; 9] =
    [Onfail, OnfailAny, OnfailAll, Require, RequireAny, Onchanges, OnchangesAny, Watch, WatchAny];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub state: usize,
    /// The dry run of a `prereq`'s target, which comes before the state that depends on it.
    pub is_trial: bool,
}

impl Step {
    pub fn node(self) -> usize {
        2 * self.state + usize::from(self.is_trial)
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
    links: usize,
}

impl Graph {
    /// `written` is each state's `order`.
    pub fn new(states: &[Low], requisites: &[Requisite], sequence: &[usize], written: &[f64]) -> Self {
        let memberships = vec![Vec::new(); 2 * states.len()];
        let mut graph = Self { steps: Vec::new(), junctions: Vec::new(), memberships, links: 0 };
        let mut junction_of_requisite = HashMap::new();
        for &state in sequence {
            let numbers = &states[state].chunk.requisites;
            let real = Step { state, is_trial: false };
            let mut own = vec![real];
            if numbers.iter().any(|number| requisites[*number].kind == Prerequired) {
                own.push(Step { state, is_trial: true });
            }
            graph.steps.extend(&own);
            for &number in numbers {
                let Requisite { kind, targets } = &requisites[number];
                if matches!(kind, Listen | Prerequired) {
                    continue;
                }
                let junction = *junction_of_requisite.entry(number).or_insert_with(|| {
                    let members = targets.iter().map(|target| Step { state: *target, is_trial: *kind == Prereq });
                    graph.add_junction(*kind, members.collect())
                });
                own.iter().for_each(|step| graph.link(junction, *step, written));
                if *kind == Prereq {
                    let after_this = graph.add_junction(Prerequired, vec![real]);
                    for &state in targets {
                        graph.link(after_this, Step { state, is_trial: false }, written);
                    }
                }
            }
        }
        graph
    }

    fn add_junction(&mut self, kind: RequisiteKind, members: Vec<Step>) -> usize {
        let number = self.junctions.len();
        members.iter().for_each(|member| self.memberships[member.node()].push(number));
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
            let first = &mut first_link_by_strength[strength(junction.kind)];
            *first = junction.dependents.first().map_or(*first, |dependent| dependent.link_number.min(*first));
        }
        let pull = |junction: &Junction| {
            let stronger = &first_link_by_strength[strength(junction.kind) + 1..];
            let end = stronger.iter().copied().min().unwrap_or(usize::MAX);
            let counted = junction.dependents.partition_point(|dependent| dependent.link_number < end);
            junction.dependents[..counted].last().map(|dependent| dependent.lowest_order)
        };
        junctions().filter_map(pull).fold(f64::INFINITY, f64::min)
    }

    /// Each step that is still waiting waits for another such step, so following them comes round.
    pub fn describe_cycle(&self, states: &[Low], waiting: &[usize]) -> Errors {
        let is_stuck = |step: &Step| waiting[step.node()] > 0;
        let mut waits_for = vec![None; waiting.len()];
        for junction in &self.junctions {
            let Some(stuck) = junction.members.iter().copied().find(is_stuck) else { continue };
            for dependent in &junction.dependents {
                waits_for[dependent.step.node()] = Some((junction.kind, stuck));
            }
        }
        let mut path = IndexMap::new();
        let mut current = self.steps.iter().copied().find(is_stuck);
        while let Some(step) = current.filter(|step| !path.contains_key(&step.node())) {
            path.insert(step.node(), (step, waits_for[step.node()]));
            current = waits_for[step.node()].map(|(_, next)| next);
        }
        let start = current.and_then(|step| path.get_index_of(&step.node())).unwrap_or_default();
        let links = path.values().skip(start).filter_map(|(step, link)| {
            let (kind, next) = (*link)?;
            let Low { chunk, place, .. } = &states[step.state];
            let keyword = requisites::keyword(kind);
            let next = &states[next.state].chunk.id;
            Some(format!("\n  '{}' in SLS '{}' ({place}) has {keyword}: '{next}'", chunk.id, chunk.sls))
        });
        Errors(vec![format!("Recursive requisites were found; remove one of these:{}", String::from_iter(links))])
    }
}

fn strength(kind: RequisiteKind) -> usize {
    let kind = if kind == Prerequired { Require } else { kind };
    BY_STRENGTH.iter().position(|known| *known == kind).unwrap_or(BY_STRENGTH.len())
}
