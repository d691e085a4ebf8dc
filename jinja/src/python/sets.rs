//! Sets, which Salt's `unique`, `union` and their kin make of tuples and strings.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::Table;
use super::containers::{edit, remove};
use crate::fault::{Result, fail};
use crate::object::{Key, Kind, Obj};
use crate::runtime::Call;

type Set = IndexSet<Key>;
type Combine = fn(&Set, &Set) -> Set;

pub const METHODS: Table = &[
    ("add", |mut call| {
        let [set, item] = call.bind(["self", "element"])?;
        change(Call::new(call.state, vec![set, vec![item].into()]), |a, b| a | b)
    }),
    ("remove", |call| remove(call, true)),
    ("discard", |call| remove(call, false)),
    ("pop", |mut call| {
        let set = call.subject()?;
        if set.truth()? { edit(&set, |items| items.remove(0)) } else { fail!("the set is empty") }
    }),
    ("clear", |mut call| edit(&call.subject()?, Vec::clear)),
    ("copy", |mut call| set_of(call.subject()?.items()?)),
    ("union", |call| combine(call, |a, b| a | b)),
    ("difference", |call| combine(call, |a, b| a - b)),
    ("intersection", |call| combine(call, |a, b| a & b)),
    ("symmetric_difference", |call| combine(call, |a, b| a ^ b)),
    ("update", |call| change(call, |a, b| a | b)),
    ("difference_update", |call| change(call, |a, b| a - b)),
    ("intersection_update", |call| change(call, |a, b| a & b)),
    ("symmetric_difference_update", |call| change(call, |a, b| a ^ b)),
    ("issubset", |call| relate(call, Set::is_subset)),
    ("issuperset", |call| relate(call, Set::is_superset)),
    ("isdisjoint", |call| relate(call, Set::is_disjoint)),
];

pub fn set_of(items: impl IntoIterator<Item = Obj>) -> Result {
    items.into_iter().map(Key::new).collect::<Result<Set>>().map(to_object)
}

pub fn members(value: &Obj) -> Result<Set> {
    value.items()?.into_iter().map(Key::new).collect()
}

pub fn to_object(set: Set) -> Obj {
    Kind::Set.of(set.into_iter().map(Key::into_inner))
}

/// Whether `-`, `<` and `>` treat the value as a set.
pub fn is_set(value: &Obj) -> bool {
    matches!(value, Obj::Seq(seq) if matches!(seq.kind, Kind::Set | Kind::View("keys" | "items")))
}

/// A subset is less. `None` where neither holds the other.
pub fn order(left: &Obj, right: &Obj) -> Result<Option<Ordering>> {
    let left = members(left)?;
    let right = members(right)?;
    Ok((left.is_subset(&right) || right.is_subset(&left)).then(|| left.len().cmp(&right.len())))
}

fn combine(mut call: Call<'_, '_, '_>, combine: Combine) -> Result {
    let [set] = call.take(["self"])?;
    let others = call.rest()?;
    let mut combined = members(&set)?;
    for other in &others {
        combined = combine(&combined, &members(other)?);
    }
    Ok(to_object(combined))
}

/// As `combine`, but in place.
fn change(call: Call<'_, '_, '_>, how: Combine) -> Result {
    let set = call.positional.first().into();
    let changed = combine(call, how)?.items()?;
    edit(&set, |items| *items = changed)
}

fn relate(mut call: Call<'_, '_, '_>, holds: fn(&Set, &Set) -> bool) -> Result {
    let [set, other] = call.bind(["self", "other"])?;
    Ok(holds(&members(&set)?, &members(&other)?).into())
}
