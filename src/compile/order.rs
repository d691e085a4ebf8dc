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
/// The states with no `order` come this long after one that has a number.
const GAP: i64 = 100;
/// Each of a state's `names` comes later than the one before it by one part in so many.
const NAMES_PER_ORDER: f64 = 10_000.0;

/// Decides among the steps that are ready. The fields count in this order, and the lowest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// Its own number, or that of a dependent if that is lower.
    earliest: i128,
    own_number: i128,
    /// Salt breaks a tie by the module, the name and the function, written together.
    label: String,
    tag: String,
    step: Step,
}

/// `sequence` is the order in which the states are considered. Each state's `order` becomes its final number.
pub fn sort(states: &mut [Low], requisites: &[Requisite], sequence: &[usize]) -> Result<Vec<Step>, Errors> {
    let unordered = number_of_unordered(states);
    let written: Vec<f64> = states.iter().map(|low| written_number(low, unordered)).collect();
    let numbers: Vec<f64> =
        states.iter().zip(&written).map(|(low, number)| own_number(low, *number, unordered)).collect();

    let graph = Graph::new(states, requisites, sequence, &written);
    let rank = |step: Step| {
        let chunk = &states[step.state].chunk;
        Rank {
            earliest: sortable(numbers[step.state].min(graph.earliest_dependent(step))),
            own_number: sortable(numbers[step.state]),
            label: format!("{}{}{}", chunk.module, chunk.name(), chunk.function),
            tag: chunk.tag(),
            step,
        }
    };
    let sorted = by_dependence(&graph, rank).map_err(|waiting| graph.describe_cycle(states, &waiting))?;

    for (low, number) in states.iter_mut().zip(numbers) {
        // The number now holds the name's share, which a second sort must not add again.
        low.name_number = 0;
        low.chunk.args.insert("order", if number.fract() == 0.0 { Value::Int(number as i128) } else { number.into() });
    }
    Ok(sorted)
}

/// Kahn's sort. Where there is a cycle, the error says for each node how many junctions it still waits for.
fn by_dependence(graph: &Graph, rank: impl Fn(Step) -> Rank) -> Result<Vec<Step>, Vec<usize>> {
    let mut waiting = vec![0_usize; graph.memberships.len()];
    for dependent in graph.junctions.iter().flat_map(|junction| &junction.dependents) {
        waiting[dependent.step.node()] += 1;
    }
    let mut members_to_come: Vec<usize> = graph.junctions.iter().map(|junction| junction.members.len()).collect();

    let free = graph.steps.iter().filter(|step| waiting[step.node()] == 0);
    let mut ready: BinaryHeap<_> = free.map(|step| Reverse(rank(*step))).collect();
    let mut sorted = Vec::new();
    while let Some(Reverse(Rank { step, .. })) = ready.pop() {
        sorted.push(step);
        for &junction in &graph.memberships[step.node()] {
            members_to_come[junction] -= 1;
            if members_to_come[junction] > 0 {
                continue;
            }
            for dependent in &graph.junctions[junction].dependents {
                waiting[dependent.step.node()] -= 1;
                if waiting[dependent.step.node()] == 0 {
                    ready.push(Reverse(rank(dependent.step)));
                }
            }
        }
    }
    if sorted.len() < graph.steps.len() { Err(waiting) } else { Ok(sorted) }
}

/// A number beyond all that are written. It moves only when one reaches it, which shows in `state.show_lowstate`.
fn number_of_unordered(states: &[Low]) -> f64 {
    let mut beyond = 1;
    for order in states.iter().filter_map(|low| low.chunk.args.get("order")?.as_i64()) {
        if order >= beyond {
            beyond = order.saturating_add(GAP);
        }
    }
    beyond as f64
}

/// The state's `order`, with its words turned into numbers. This is how it pulls on its requisites.
fn written_number(low: &Low, unordered: f64) -> f64 {
    match low.chunk.args.get("order") {
        Some(order) if order == "first" => 0.0,
        Some(order) if order == "last" => unordered + FAR,
        order => order.and_then(Value::as_f64).unwrap_or(unordered),
    }
}

/// How its `order` counts for the state itself. A negative one counts back from `last`.
fn own_number(low: &Low, written: f64, unordered: f64) -> f64 {
    let number = written + f64::from(low.name_number) / NAMES_PER_ORDER;
    if number < 0.0 { number + unordered + FAR } else { number }
}

/// Finer than the share of one name.
fn sortable(order: f64) -> i128 {
    (order * 1e9).round() as i128
}
