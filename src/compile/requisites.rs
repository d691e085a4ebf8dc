//! Finds the states that each requisite names.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use brine_data::{Value, glob, suggest};
use brine_wire::{Requisite, RequisiteKind};
use indexmap::IndexSet;

use super::{Errors, High, Low};

/// In the order in which Salt links them, which breaks ties in the run order.
const KINDS: [(&str, RequisiteKind); 11] = [
    ("require", RequisiteKind::Require),
    ("require_any", RequisiteKind::RequireAny),
    ("watch", RequisiteKind::Watch),
    ("watch_any", RequisiteKind::WatchAny),
    ("prereq", RequisiteKind::Prereq),
    ("onfail", RequisiteKind::Onfail),
    ("onfail_any", RequisiteKind::OnfailAny),
    ("onfail_all", RequisiteKind::OnfailAll),
    ("onchanges", RequisiteKind::Onchanges),
    ("onchanges_any", RequisiteKind::OnchangesAny),
    ("listen", RequisiteKind::Listen),
];

pub fn is_keyword(key: &str) -> bool {
    let plain = key.strip_suffix("_in").filter(|plain| !plain.contains('_')).unwrap_or(key);
    plain == "use" || KINDS.iter().any(|(name, _)| *name == plain)
}

pub fn keyword(kind: RequisiteKind) -> &'static str {
    KINDS.iter().find(|(_, known)| *known == kind).map_or("prereq_in", |(name, _)| name)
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
    let index = Index::new(states);
    let mut table = Table::default();
    // Each state's position, with one of its requisites.
    let mut links = IndexSet::new();
    for (position, low) in states.iter().enumerate() {
        for (key, kind) in KINDS.into_iter().chain([("listen_in", RequisiteKind::Listen)]) {
            for item in low.chunk.args.get(key).map(Value::as_items).unwrap_or_default() {
                let mut refuse = |word: &str, problem: String| {
                    let subject = format!("'{}' in SLS '{}'", low.chunk.id, low.chunk.sls);
                    errors.add(low.place.of_word(word), format_args!("{subject} has {key}: {problem}"));
                };
                let reference = match Reference::parse(item) {
                    Ok(Some(reference)) => reference,
                    Ok(None) => continue,
                    Err(problem) => {
                        refuse(key, problem);
                        continue;
                    }
                };
                let Some(named) = table.named(kind, &reference, || index.find(&reference, kind, high)) else {
                    refuse(
                        &reference.name,
                        format!("{reference}, which does not exist{}", index.hint(&reference, states)),
                    );
                    continue;
                };
                if key == "listen_in" {
                    for listener in table.all[named].targets.clone() {
                        links.insert((listener, table.single(kind, position)));
                    }
                } else if kind == RequisiteKind::Prereq {
                    for target in table.all[named].targets.clone() {
                        links.insert((position, table.single(kind, target)));
                        links.insert((target, table.single(RequisiteKind::Prerequired, position)));
                    }
                } else {
                    links.insert((position, named));
                }
            }
        }
    }
    errors.0.dedup();
    for (position, number) in links {
        if !table.all[number].targets.is_empty() {
            states[position].chunk.requisites.push(number);
        }
    }
    table.all
}

/// Holds each requisite once, so that the work grows with what is written and not with all the pairs that it means.
#[derive(Default)]
struct Table {
    all: Vec<Requisite>,
    by_reference: HashMap<(RequisiteKind, Reference), usize>,
    by_target: HashMap<(RequisiteKind, usize), usize>,
}

impl Table {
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

    fn single(&mut self, kind: RequisiteKind, target: usize) -> usize {
        *self.by_target.entry((kind, target)).or_insert_with(|| {
            self.all.push(Requisite { kind, targets: vec![target] });
            self.all.len() - 1
        })
    }
}

struct Index {
    /// By kind of reference and then by name. Sorted, so that a pattern is tried only on names that start like it.
    known: HashMap<String, BTreeMap<String, Vec<usize>>>,
}

impl Index {
    fn new(states: &[Low]) -> Self {
        let mut known: HashMap<String, BTreeMap<String, Vec<usize>>> = HashMap::new();
        for (position, Low { chunk, included_from, .. }) in states.iter().enumerate() {
            let mut add = |kind: &str, name: &str| {
                known.entry(kind.into()).or_default().entry(name.into()).or_default().push(position);
            };
            let name = chunk.name().to_string();
            for kind in [&chunk.module, "id"] {
                add(kind, &chunk.id);
                if name != chunk.id {
                    add(kind, &name);
                }
            }
            included_from.iter().chain([&chunk.sls]).for_each(|sls| add("sls", sls));
        }
        Self { known }
    }

    fn find(&self, reference: &Reference, kind: RequisiteKind, high: &High) -> Option<Vec<usize>> {
        let (Reference { name, .. }, is_sls) = (reference, reference.kind == "sls");
        let names = self.known.get(&reference.kind)?;
        if glob::is_pattern(name) {
            let start = name.split(['*', '?', '[']).next().unwrap_or_default();
            let alike = names.range(start.to_string()..).take_while(|(known, _)| known.starts_with(start));
            let matching: Vec<usize> =
                alike.filter(|(known, _)| glob::matches(name, known)).flat_map(|(_, found)| found).copied().collect();
            if !matching.is_empty() || is_sls {
                return Some(matching);
            }
        }
        match names.get(name) {
            Some(found) => Some(found.clone()),
            None if is_sls && high.includes.contains_key(name) && !high.excludes_sls(name) => {
                let found = through_includes(name, names, high);
                // With nothing to wait for, `onchanges` and its kin would let the state run every time.
                let only_waits = matches!(kind, RequisiteKind::Require | RequisiteKind::Watch | RequisiteKind::Listen);
                (only_waits || !found.is_empty()).then_some(found)
            }
            None => None,
        }
    }

    fn hint(&self, Reference { kind, name }: &Reference, states: &[Low]) -> String {
        let is_hidden = |name: &str, at: &usize| states[*at].chunk.args.flag("no_log") && states[*at].chunk.id != name;
        let may_show = |(name, found): &(&String, &Vec<usize>)| !found.iter().any(|at| is_hidden(name, at));
        let others = self.known.iter().filter(|(other, names)| *other != "id" && names.contains_key(name));
        match (others.map(|(other, _)| other).min(), self.known.get(kind)) {
            (Some(other), _) => format!("; did you mean '{other}: {name}'?"),
            (None, names) => {
                match suggest::closest(name, names.into_iter().flatten().filter(may_show).map(|it| it.0)) {
                    Some(close) => format!("; did you mean '{close}'?"),
                    None => "; include the SLS that declares it".into(),
                }
            }
        }
    }
}

/// For an SLS with no states of its own, whose includes some other file brought in first.
fn through_includes(sls: &str, states_of: &BTreeMap<String, Vec<usize>>, high: &High) -> Vec<usize> {
    let (mut pending, mut seen, mut found) = (vec![sls], HashSet::new(), Vec::new());
    while let Some(sls) = pending.pop() {
        if seen.insert(sls) {
            found.extend(states_of.get(sls).into_iter().flatten());
            pending.extend(high.includes.get(sls).into_iter().flatten().map(String::as_str));
        }
    }
    found
}
