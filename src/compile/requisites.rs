//! Finds the states that each requisite names.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;

use brine_data::{Value, glob, suggest};
use brine_wire::{Requisite, RequisiteKind};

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

pub fn link(states: &mut [Low], high: &High, errors: &mut Errors) {
    let mut index = Index::new(states);
    let mut links = Vec::new();
    for (position, low) in states.iter().enumerate() {
        for (key, kind) in KINDS.into_iter().chain([("listen_in", RequisiteKind::Listen)]) {
            for item in low.chunk.args.get(key).map(Value::as_items).unwrap_or_default() {
                let found = match Reference::parse(item) {
                    Ok(None) => continue,
                    Ok(Some(reference)) => index.find(&reference, kind, high).ok_or_else(|| {
                        (reference.name.clone(), format!("{reference}, which does not exist{}", index.hint(&reference)))
                    }),
                    Err(problem) => Err((key.into(), problem)),
                };
                match found {
                    Ok(found) if key == "listen_in" => links.extend(found.iter().map(|other| (*other, kind, position))),
                    Ok(found) => links.extend(found.iter().map(|target| (position, kind, *target))),
                    Err((word, problem)) => errors.add(
                        low.place.of_word(&word),
                        format_args!("'{}' in SLS '{}' has {key}: {problem}", low.chunk.id, low.chunk.sls),
                    ),
                }
            }
        }
    }
    errors.0.dedup();
    let mut seen = HashSet::new();
    for (position, kind, target) in links.into_iter().filter(|link| seen.insert(*link)) {
        states[position].chunk.requisites.push(Requisite { kind, target });
        if kind == RequisiteKind::Prereq {
            states[target].chunk.requisites.push(Requisite { kind: RequisiteKind::Prerequired, target: position });
        }
    }
}

struct Index {
    /// By kind of reference and then by name. Sorted, so that a pattern is tried only on names that start like it.
    known: HashMap<String, BTreeMap<String, Vec<usize>>>,
    matched: HashMap<Reference, Vec<usize>>,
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
        Self { known, matched: HashMap::new() }
    }

    fn find(&mut self, reference: &Reference, kind: RequisiteKind, high: &High) -> Option<Vec<usize>> {
        let (Reference { name, .. }, is_sls) = (reference, reference.kind == "sls");
        let names = self.known.get(&reference.kind)?;
        if glob::is_pattern(name) {
            let matching = self.matched.entry(reference.clone()).or_insert_with(|| {
                let start = name.split(['*', '?', '[']).next().unwrap_or_default();
                let alike = names.range(start.to_string()..).take_while(|(known, _)| known.starts_with(start));
                alike.filter(|(known, _)| glob::matches(name, known)).flat_map(|(_, found)| found).copied().collect()
            });
            if !matching.is_empty() || is_sls {
                return Some(matching.clone());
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

    fn hint(&self, Reference { kind, name }: &Reference) -> String {
        let others = self.known.iter().filter(|(other, names)| *other != "id" && names.contains_key(name));
        match (others.map(|(other, _)| other).min(), self.known.get(kind)) {
            (Some(other), _) => format!("; did you mean '{other}: {name}'?"),
            (None, names) => match suggest::closest(name, names.into_iter().flat_map(BTreeMap::keys)) {
                Some(close) => format!("; did you mean '{close}'?"),
                None => "; include the SLS that declares it".into(),
            },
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
