//! `x.name` and `x[key]`. The first prefers a method and the second an item, and each falls back on the other.

use std::sync::Arc;

use minijinja::State;

use super::{Builtin, Call, Run, Thing, loops, salt};
use crate::fault::{Result, fault};
use crate::object::{Kind, Missing, Obj, Walk};
use crate::python;

pub fn attribute(state: &mut State<'_, '_>, owner: &Obj, name: &Obj, label: Arc<str>) -> Result {
    let found = match method(state, owner.usable()?, name.str()?)? {
        None => entry(owner, name)?,
        found => found,
    };
    found.map_or_else(|| missing(state, owner, name, label), Ok)
}

pub fn item(state: &mut State<'_, '_>, owner: &Obj, key: &Obj, label: Arc<str>) -> Result {
    let found = match (entry(owner.usable()?, key.usable()?)?, key.as_str()) {
        (None, Some(name)) => method(state, owner, name)?,
        (found, _) => found,
    };
    found.map_or_else(|| missing(state, owner, key, label), Ok)
}

/// A member that is not there is undefined. One of an owner that is itself undefined is an error at once.
fn missing(state: &State<'_, '_>, owner: &Obj, key: &Obj, label: Arc<str>) -> Result {
    let missing = Missing::Member { owner: owner.clone(), label, key: key.clone() };
    if owner.is_defined() { Ok(Run::of(state)?.tolerate(missing.into())) } else { Err(missing.fault()) }
}

fn entry(owner: &Obj, key: &Obj) -> Result<Option<Obj>> {
    let position = || python::position(key.as_int()?, owner.len().ok()?);
    Ok(match owner {
        Obj::Map(map) if key.is_hashable(&mut Walk::default())? => map.get(key)?,
        Obj::Seq(seq) if matches!(seq.kind, Kind::Set | Kind::View(_) | Kind::Generator) => None,
        Obj::Seq(seq) => position().and_then(|position| seq.get(position)),
        Obj::Str(text) | Obj::Markup(text) => position().and_then(|index| text.chars().nth(index)).map(Obj::from),
        Obj::Bytes(bytes) => position().and_then(|index| bytes.get(index)).map(|byte| Obj::Int((*byte).into())),
        _ => None,
    })
}

/// What Python would find as an attribute: a method, or a field of something that is not data.
pub fn method(state: &mut State<'_, '_>, owner: &Obj, name: &str) -> Result<Option<Obj>> {
    let bound = |table: &[(&'static str, Builtin)]| {
        let (name, method) = table.iter().find(|(known, _)| *known == name)?;
        Some(Thing::Method(owner.clone(), name, *method).into())
    };
    let Some(thing) = owner.as_thing() else {
        return Ok(match (owner, name) {
            (Obj::Seq(group), "grouper") if group.kind == Kind::Group => group.get(0),
            (Obj::Seq(group), "list") if group.kind == Kind::Group => group.get(1),
            _ => python::methods(owner).iter().find_map(|table| bound(table)),
        });
    };
    match thing {
        Thing::Module(module) => Ok(Some(module.get(name))),
        Thing::Namespace(map) => map.get(&name.into()),
        Thing::Macro(definition) => Ok(definition.field(name)),
        Thing::Loop(turns) => Ok(turns.field(state, name)?.or_else(|| bound(loops::METHODS))),
        Thing::Cycler(items, position) if name == "current" => Ok(items.get(*position.lock())),
        Thing::Cycler(..) => Ok(bound(CYCLER_METHODS)),
        Thing::Salt(path) if path.is_empty() && name == "get" => Ok(bound(salt::METHODS)),
        Thing::Salt(path) => Ok(Some(Run::of(state)?.host.member(path, name))),
        _ => Ok(None),
    }
}

const CYCLER_METHODS: &[(&str, Builtin)] = &[
    ("next", |call| turn_cycler(call, |position| position + 1)),
    ("reset", |call| turn_cycler(call, |_| 0).map(|_| Obj::None)),
];

fn turn_cycler(mut call: Call<'_, '_, '_>, next: fn(usize) -> usize) -> Result {
    let cycler = call.subject()?;
    let Some(Thing::Cycler(items, position)) = cycler.as_thing() else { return Err(fault("expected a cycler")) };
    let mut position = position.lock();
    let current = items.get(*position);
    *position = next(*position) % items.len().max(1);
    Ok(current.into())
}
