//! Filters that pick, order or gather items by an attribute or a test.

use minijinja::State;

use crate::fault::{Result, fail};
use crate::object::{Kind, Obj, sort_by_key};
use crate::python::{self, Table, strings};
use crate::runtime::{self, Call};

pub const FILTERS: Table = &[
    ("default", default),
    ("d", default),
    ("map", map),
    ("select", |call| select(call, false, true)),
    ("reject", |call| select(call, false, false)),
    ("selectattr", |call| select(call, true, true)),
    ("rejectattr", |call| select(call, true, false)),
    ("sort", sort),
    ("dictsort", dict_sort),
    ("groupby", group_by),
    ("sorted_ignorecase", |mut call| {
        Ok(sort_by_key(call.subject()?.items()?, false, |item| Ok(item.str()?.to_lowercase().into()))?.into())
    }),
    ("join", |mut call| {
        let [items, separator, attribute] = call.bind(["value", "d?", "attribute?"])?;
        let text = |item: &Obj| reach(call.state, item, &attribute)?.text();
        strings::join(&separator.or("").text()?, &items.items()?.iter().map(text).collect::<Result<Vec<_>>>()?)
    }),
    ("sum", |mut call| {
        let [items, attribute, start] = call.bind(["iterable", "attribute?", "start?"])?;
        let add = |sum, item: &Obj| python::binary("+", &sum, &reach(call.state, item, &attribute)?);
        items.items()?.iter().try_fold(start.or(0), add)
    }),
    ("attr", |mut call| {
        let [owner, name] = call.bind(["obj", "name"])?;
        let (name, kind) = (name.str()?, owner.kind());
        let found = runtime::method(call.state, &owner, name)?;
        Ok(found.unwrap_or_else(|| Obj::undefined(format!("{kind} has no attribute '{name}'"))))
    }),
    ("method_call", |mut call| {
        let [owner, name] = call.take(["obj", "f_name"])?;
        runtime::method(call.state, &owner, name.str()?)?.map_or(Ok(Obj::None), |method| call.invoke(&method))
    }),
];

fn default(mut call: Call<'_, '_, '_>) -> Result {
    let [value, default, if_false] = call.bind(["value", "default_value?", "boolean?"])?;
    Ok(if value.is_defined() && (!if_false.truth()? || value.truth()?) { value } else { default.or("") })
}

/// Follows a path such as `address.lines.0`. With no path, it gives the item.
fn reach(state: &mut State<'_, '_>, item: &Obj, path: &Obj) -> Result {
    reach_or(state, item, path, &Obj::None)
}

fn reach_or(state: &mut State<'_, '_>, item: &Obj, path: &Obj, default: &Obj) -> Result {
    let key = |part: &str| part.parse::<usize>().map_or_else(|_| part.into(), Obj::from);
    let keys = match path.as_str() {
        Some(path) => path.split('.').map(key).collect(),
        None if path.is_none() => Vec::new(),
        None => vec![path.clone()],
    };
    keys.iter().try_fold(item.clone(), |owner, key| {
        let found = runtime::item(state, &owner, key, "".into())?;
        Ok(if found.is_defined() || default.is_none() { found } else { default.clone() })
    })
}

fn folded(value: Obj, case_sensitive: bool) -> Obj {
    value.as_str().filter(|_| !case_sensitive).map_or_else(|| value.clone(), |text| text.to_lowercase().into())
}

/// Jinja2 takes any false value for an empty list here.
fn items_if_any(value: &Obj) -> Result<Vec<Obj>> {
    if value.truth()? { value.items() } else { Ok(Vec::new()) }
}

fn map(mut call: Call<'_, '_, '_>) -> Result {
    let [items] = call.take(["value"])?;
    let items = items_if_any(&items)?.into_iter();
    let mapped: Result<Vec<_>> = if call.positional.is_empty() {
        let [attribute, default] = call.bind(["attribute", "default?"])?;
        items.map(|item| reach_or(call.state, &item, &attribute, &default)).collect()
    } else {
        let (name, run) = (call.positional.remove(0), call.run()?.clone());
        // `map('map', 'map', ...)` recurses once for each argument.
        if call.positional.len() > crate::limits::NESTING {
            fail!("there are too many arguments");
        }
        items.map(|item| run.step().and_then(|()| run.charge(super::filter(name.str()?, call.again(item))?))).collect()
    };
    Ok(Kind::Generator.of(mapped?))
}

fn select(mut call: Call<'_, '_, '_>, by_attribute: bool, wanted: bool) -> Result {
    let [items] = call.take(["value"])?;
    let [attribute] = if by_attribute { call.take(["attribute"])? } else { [Obj::None] };
    let [test] = call.take(["test?"])?;
    let mut kept = Vec::new();
    for item in items_if_any(&items)? {
        let value = reach(call.state, &item, &attribute)?;
        let passes = if test.is_given() { super::test(test.str()?, call.again(value))? } else { value.truth()? };
        kept.extend((passes == wanted).then_some(item));
    }
    Ok(Kind::Generator.of(kept))
}

fn sort(mut call: Call<'_, '_, '_>) -> Result {
    let [items, reverse, case_sensitive, attribute] =
        call.bind(["value", "reverse?", "case_sensitive?", "attribute?"])?;
    let paths =
        attribute.as_str().map_or_else(|| vec![attribute.clone()], |all| all.split(',').map(Obj::from).collect());
    let case_sensitive = case_sensitive.truth()?;
    let key = |item: &Obj| {
        let parts = paths.iter().map(|path| Ok(folded(reach(call.state, item, path)?, case_sensitive)));
        parts.collect::<Result<Vec<_>>>().map(Obj::from)
    };
    Ok(sort_by_key(items.items()?, reverse.truth()?, key)?.into())
}

fn dict_sort(mut call: Call<'_, '_, '_>) -> Result {
    let [dict, case_sensitive, by, reverse] = call.bind(["value", "case_sensitive?", "by?", "reverse?"])?;
    let position = match by.or("key").str()? {
        "key" => Obj::Int(0),
        "value" => Obj::Int(1),
        _ => fail!("'by' must be key or value"),
    };
    let pairs = dict.map()?.pairs()?.into_iter().map(Obj::from).collect();
    let key = |pair: &Obj| Ok(folded(reach(call.state, pair, &position)?, case_sensitive.truth()?));
    Ok(sort_by_key(pairs, reverse.truth()?, key)?.into())
}

fn group_by(mut call: Call<'_, '_, '_>) -> Result {
    let [items, attribute, default, case_sensitive] =
        call.bind(["value", "attribute", "default?", "case_sensitive?"])?;
    let case_sensitive = case_sensitive.truth()?;
    let mut label = |item: &Obj| reach_or(call.state, item, &attribute, &default);
    let mut groups: Vec<(Obj, Vec<Obj>)> = Vec::new();
    for item in sort_by_key(items.items()?, false, |item| Ok(folded(label(item)?, case_sensitive)))? {
        let label = label(&item)?;
        match groups.last_mut() {
            Some((last, members))
                if folded(last.clone(), case_sensitive).equals(&folded(label.clone(), case_sensitive))? =>
            {
                members.push(item);
            }
            _ => groups.push((label, vec![item])),
        }
    }
    Ok(Kind::List.of(groups.into_iter().map(|(label, members)| Kind::Group.of([label, members.into()]))))
}
