//! Sorts states as Salt does: requisites first, and of the states that are ready, the one whose `order` is lowest.
//! A state counts as early as one that directly depends on it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use brine_data::Value;
use brine_wire::RequisiteKind::{self, *};

use super::{Errors, Low, requisites};

/// How far beyond the highest number `last` and the negative numbers lie.
const FAR: f64 = 1_000_000.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step {
    pub state: usize,
    /// The dry run of a `prereq`'s target, which comes before the state that depends on it.
    pub is_trial: bool,
}

impl Step {
    fn node(self) -> usize {
        2 * self.state + usize::from(self.is_trial)
    }
}

/// `sequence` is the order in which the states are considered. Each state's `order` becomes its final number.
pub fn sort(states: &mut [Low], sequence: &[usize]) -> Result<Vec<Step>, Errors> {
    let graph = Graph::new(states, sequence);
    let (written, own) = numbers(states);
    let rank = |step: Step| {
        let (mut earliest, mut strongest) = (own[step.state], 0);
        for (dependent, kind) in &graph.dependents[step.node()] {
            if strength(*kind) >= strongest {
                (earliest, strongest) = (earliest.min(written[dependent.state]), strength(*kind));
            }
        }
        let chunk = &states[step.state].chunk;
        let label = format!("{}{}{}", chunk.module, chunk.name(), chunk.function);
        Reverse((sortable(earliest), sortable(own[step.state]), label, chunk.tag(), step))
    };

    let mut waiting = vec![0_usize; graph.dependents.len()];
    graph.dependents.iter().flatten().for_each(|(dependent, _)| waiting[dependent.node()] += 1);
    let mut ready: BinaryHeap<_> =
        graph.steps.iter().filter(|step| waiting[step.node()] == 0).map(|it| rank(*it)).collect();
    let mut sorted = Vec::new();
    while let Some(Reverse((.., step))) = ready.pop() {
        sorted.push(step);
        for (dependent, _) in &graph.dependents[step.node()] {
            waiting[dependent.node()] -= 1;
            if waiting[dependent.node()] == 0 {
                ready.push(rank(*dependent));
            }
        }
    }
    if sorted.len() < graph.steps.len() {
        return Err(graph.describe_cycle(states, &waiting));
    }
    for (low, number) in states.iter_mut().zip(own) {
        low.name_number = 0;
        low.chunk.args.insert("order", if number.fract() == 0.0 { Value::Int(number as i128) } else { number.into() });
    }
    Ok(sorted)
}

/// Each state's `order` as written, and as it counts for the state itself.
fn numbers(states: &[Low]) -> (Vec<f64>, Vec<f64>) {
    let whole = states.iter().filter_map(|low| low.chunk.args.get("order")?.as_i64());
    let unordered =
        whole.fold(1, |limit: i64, order| if order >= limit { order.saturating_add(100) } else { limit }) as f64;
    let number = |low: &Low| {
        let written = match low.chunk.args.get("order").unwrap_or(&Value::None) {
            order if order == "first" => 0.0,
            order if order == "last" => unordered + FAR,
            order => order.as_f64().unwrap_or(unordered),
        };
        let own = written + f64::from(low.name_number) / 10_000.0;
        (written, if own < 0.0 { own + unordered + FAR } else { own })
    };
    states.iter().map(number).unzip()
}

/// Finer than the share of one name.
fn sortable(order: f64) -> i128 {
    (order * 1e9).round() as i128
}

/// After a dependent of a stronger kind, weaker ones no longer pull a state forward.
fn strength(kind: RequisiteKind) -> usize {
    let ascending = [Onfail, OnfailAny, OnfailAll, Require, RequireAny, Onchanges, OnchangesAny, Watch, WatchAny];
    let kind = if kind == Prerequired { Require } else { kind };
    ascending.iter().position(|known| *known == kind).unwrap_or(ascending.len())
}

struct Graph {
    steps: Vec<Step>,
    /// By node, the steps that wait for it.
    dependents: Vec<Vec<(Step, RequisiteKind)>>,
}

impl Graph {
    fn new(states: &[Low], sequence: &[usize]) -> Self {
        let mut graph = Self { steps: Vec::new(), dependents: vec![Vec::new(); 2 * states.len()] };
        for &state in sequence {
            let (real, requisites) = (Step { state, is_trial: false }, &states[state].chunk.requisites);
            let is_tried = requisites.iter().any(|requisite| requisite.kind == Prerequired);
            let own = &[real, Step { state, is_trial: true }][..=usize::from(is_tried)];
            graph.steps.extend(own);
            for requisite in requisites.iter().filter(|requisite| !matches!(requisite.kind, Listen | Prerequired)) {
                let needed = Step { state: requisite.target, is_trial: requisite.kind == Prereq };
                graph.dependents[needed.node()].extend(own.iter().map(|step| (*step, requisite.kind)));
                if needed.is_trial {
                    graph.dependents[real.node()].push((Step { is_trial: false, ..needed }, Prerequired));
                }
            }
        }
        graph
    }

    /// Each step that is still waiting waits for another such step, so following them comes round.
    fn describe_cycle(&self, states: &[Low], waiting: &[usize]) -> Errors {
        let stuck = || self.steps.iter().copied().filter(|step| waiting[step.node()] > 0);
        let mut waits_for = vec![None; waiting.len()];
        for step in stuck() {
            self.dependents[step.node()].iter().for_each(|(other, kind)| waits_for[other.node()] = Some((*kind, step)));
        }
        let mut path = indexmap::IndexMap::new();
        let mut current = stuck().next();
        while let Some(step) = current.filter(|step| !path.contains_key(&step.node())) {
            path.insert(step.node(), (step, waits_for[step.node()]));
            current = waits_for[step.node()].map(|(_, next)| next);
        }
        let start = current.and_then(|step| path.get_index_of(&step.node())).unwrap_or_default();
        let links = path.values().skip(start).filter_map(|(step, link)| {
            let (low, (kind, next)) = (&states[step.state], (*link)?);
            let (keyword, next) = (requisites::keyword(kind), &states[next.state].chunk.id);
            Some(format!("\n  '{}' in SLS '{}' ({}) has {keyword}: '{next}'", low.chunk.id, low.chunk.sls, low.place))
        });
        Errors(vec![format!("Recursive requisites were found; remove one of these:{}", String::from_iter(links))])
    }
}
