//! Sorts states as Salt does: requisites first, and of the states that are ready, the one whose `order` is lowest.
//! A state counts as early as one that directly depends on it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use brine_data::Value;
use brine_wire::Requisite;

use super::graph::{Graph, Step};
use super::{Errors, Low};

/// How far beyond the highest number `last` and the negative numbers lie.
const FAR: f64 = 1_000_000.0;

/// `sequence` is the order in which the states are considered. Each state's `order` becomes its final number.
pub fn sort(states: &mut [Low], requisites: &[Requisite], sequence: &[usize]) -> Result<Vec<Step>, Errors> {
    let (written, own) = numbers(states);
    let graph = Graph::new(states, requisites, sequence, &written);
    let rank = |step: Step| {
        let earliest = own[step.state].min(graph.earliest_dependent(step));
        let chunk = &states[step.state].chunk;
        let label = format!("{}{}{}", chunk.module, chunk.name(), chunk.function);
        Reverse((sortable(earliest), sortable(own[step.state]), label, chunk.tag(), step))
    };

    // By node, how many junctions it waits for; and by junction, how many of its members are still to come.
    let mut waiting = vec![0_usize; graph.memberships.len()];
    let mut unmet: Vec<usize> = graph.junctions.iter().map(|junction| junction.members.len()).collect();
    for dependent in graph.junctions.iter().flat_map(|junction| &junction.dependents) {
        waiting[dependent.step.node()] += 1;
    }
    let mut ready: BinaryHeap<_> =
        graph.steps.iter().filter(|step| waiting[step.node()] == 0).map(|it| rank(*it)).collect();
    let mut sorted = Vec::new();
    while let Some(Reverse((.., step))) = ready.pop() {
        sorted.push(step);
        for &number in &graph.memberships[step.node()] {
            unmet[number] -= 1;
            if unmet[number] > 0 {
                continue;
            }
            for dependent in &graph.junctions[number].dependents {
                waiting[dependent.step.node()] -= 1;
                if waiting[dependent.step.node()] == 0 {
                    ready.push(rank(dependent.step));
                }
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
