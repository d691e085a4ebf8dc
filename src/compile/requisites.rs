//! Links each state to those that its requisites name.

use std::collections::HashMap;
use std::fmt;

use brine_data::Value;
use brine_wire::{Requisite, RequisiteKind};
use indexmap::IndexSet;

use super::index::Index;
use super::{Errors, High, Low};

/// The one `_in` requisite that is not turned round in the high data, as Salt does not list it there either.
const LISTEN_IN: &str = "listen_in";

pub fn is_keyword(key: &str) -> bool {
    // The `_any` and `_all` forms have no `_in`.
    let plain = key.strip_suffix("_in").filter(|plain| !plain.contains('_')).unwrap_or(key);
    plain == "use" || RequisiteKind::WRITTEN.iter().any(|(name, _)| *name == plain)
}

pub fn keyword(kind: RequisiteKind) -> &'static str {
    RequisiteKind::WRITTEN.iter().find(|(_, known)| *known == kind).map_or("prereq_in", |(name, _)| name)
}

/// `file: /etc/motd`, `sls: base`, or a bare ID, whose kind is `id`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reference {
    pub kind: String,
    pub name: String,
}

impl Reference {
    /// `None` for an item with no name, as Jinja may leave one.
    pub fn parse(item: &Value) -> Result<Option<Self>, String> {
        let (kind, name) = match (item, item.as_single_entry()) {
            (Value::Str(_), _) => ("id".into(), item),
            (_, Some((kind, name))) => (kind.to_string(), name),
            _ => return Err(format!("each item must be an ID or one 'module: ID' pair, not {}", item.kind())),
        };
        match (kind.split_once('.'), name) {
            (Some((module, _)), _) => Err(format!("'{kind}' must name only the module; did you mean '{module}'?")),
            (None, Value::Str(name)) => Ok(Some(Self { kind, name: name.clone() })),
            (None, Value::None) => Ok(None),
            (None, other) => {
                Err(format!("what follows '{kind}:' must be text, not {}; put it in quotes", other.kind()))
            }
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}: {})", self.kind, self.name)
    }
}

/// Returns every requisite of the run, which the states' own then point into.
pub fn link(states: &mut [Low], high: &High, errors: &mut Errors) -> Vec<Requisite> {
    let mut linker =
        Linker { states, high, index: Index::new(states), table: Table::default(), links: IndexSet::new() };
    for (position, low) in states.iter().enumerate() {
        for (key, kind) in RequisiteKind::WRITTEN.into_iter().chain([(LISTEN_IN, RequisiteKind::Listen)]) {
            for item in low.chunk.args.get(key).map(Value::as_items).unwrap_or_default() {
                if let Err(Fault { word, problem }) = linker.link_item(position, key, kind, item) {
                    let subject = format!("'{}' in SLS '{}'", low.chunk.id, low.chunk.sls);
                    errors.add(low.place.of_word(&word), format_args!("{subject} has {key}: {problem}"));
                }
            }
        }
    }
    // The states that one `names` gives all have the same faults.
    errors.0.dedup();

    let Linker { table, links, .. } = linker;
    for Link { state, requisite } in links {
        if !table.all[requisite].targets.is_empty() {
            states[state].chunk.requisites.push(requisite);
        }
    }
    table.all
}

struct Linker<'a> {
    states: &'a [Low],
    high: &'a High,
    index: Index,
    table: Table,
    links: IndexSet<Link>,
}

/// A state's position, with the number of one of its requisites.
#[derive(PartialEq, Eq, Hash)]
struct Link {
    state: usize,
    requisite: usize,
}

/// What is wrong with a requisite, and a word of the line that it stands on.
struct Fault {
    word: String,
    problem: String,
}

impl Linker<'_> {
    /// Links one item of what the state has under `key`.
    fn link_item(&mut self, state: usize, key: &str, kind: RequisiteKind, item: &Value) -> Result<(), Fault> {
        let parsed = Reference::parse(item).map_err(|problem| Fault { word: key.into(), problem })?;
        let Some(reference) = parsed else { return Ok(()) };
        let find = || self.index.find(&reference, kind, self.high);
        let Some(requisite) = self.table.named(kind, &reference, find) else {
            let problem = format!("{reference}, which does not exist{}", self.index.hint(&reference, self.states));
            return Err(Fault { word: reference.name, problem });
        };

        if key == LISTEN_IN {
            for listener in self.table.all[requisite].targets.clone() {
                self.link_pair(listener, kind, state);
            }
        } else if kind == RequisiteKind::Prereq {
            // Each side waits for a step of the other: this state for the target's dry run, and the target for it.
            for target in self.table.all[requisite].targets.clone() {
                self.link_pair(state, kind, target);
                self.link_pair(target, RequisiteKind::Prerequired, state);
            }
        } else {
            self.links.insert(Link { state, requisite });
        }
        Ok(())
    }

    fn link_pair(&mut self, state: usize, kind: RequisiteKind, target: usize) {
        self.links.insert(Link { state, requisite: self.table.single(kind, target) });
    }
}

/// Holds each requisite once, so that the work grows with what is written and not with all the pairs that it means.
#[derive(Default)]
struct Table {
    all: Vec<Requisite>,
    by_reference: HashMap<(RequisiteKind, Reference), usize>,
    by_target: HashMap<(RequisiteKind, usize), usize>,
}

impl Table {
    /// The number of the requisite on all that a reference names. `None` where `find` finds no such states.
    fn named(
        &mut self,
        kind: RequisiteKind,
        reference: &Reference,
        find: impl FnOnce() -> Option<Vec<usize>>,
    ) -> Option<usize> {
        let key = (kind, reference.clone());
        if let Some(number) = self.by_reference.get(&key) {
            return Some(*number);
        }
        let targets = Vec::from_iter(IndexSet::<usize>::from_iter(find()?));
        self.all.push(Requisite { kind, targets });
        Some(*self.by_reference.entry(key).or_insert(self.all.len() - 1))
    }

    /// The number of the requisite on one state.
    fn single(&mut self, kind: RequisiteKind, target: usize) -> usize {
        *self.by_target.entry((kind, target)).or_insert_with(|| {
            self.all.push(Requisite { kind, targets: vec![target] });
            self.all.len() - 1
        })
    }
}
