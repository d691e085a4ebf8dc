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
    ("select", |call| select(call, Tested::Item, Keep::Passing)),
    ("reject", |call| select(call, Tested::Item, Keep::Failing)),
    ("selectattr", |call| select(call, Tested::Attribute, Keep::Passing)),
    ("rejectattr", |call| select(call, Tested::Attribute, Keep::Failing)),
    ("sort", sort),
    ("dictsort", dict_sort),
    ("groupby", group_by),
    ("sorted_ignorecase", |mut call| {
        Ok(sort_by_key(call.subject()?.items()?, false, |item| Ok(item.str()?.to_lowercase().into()))?.into())
    }),
    ("join", join),
    ("sum", sum),
    ("attr", attribute),
    ("method_call", method_call),
];

fn join(mut call: Call<'_, '_, '_>) -> Result {
    let [items, separator, attribute] = call.bind(["value", "d?", "attribute?"])?;
    let text = |item: &Obj| reach(call.state, item, &attribute)?.text();
    strings::join(&separator.or("").text()?, &items.items()?.iter().map(text).collect::<Result<Vec<_>>>()?)
}

fn sum(mut call: Call<'_, '_, '_>) -> Result {
    let [items, attribute, start] = call.bind(["iterable", "attribute?", "start?"])?;
    let mut sum = start.or(0);
    for item in items.items()? {
        sum = python::binary("+", &sum, &reach(call.state, &item, &attribute)?)?;
    }
    Ok(sum)
}

fn attribute(mut call: Call<'_, '_, '_>) -> Result {
    let [owner, name] = call.bind(["obj", "name"])?;
    let name = name.str()?;
    let kind = owner.kind();
    let found = runtime::method(call.state, &owner, name)?;
    Ok(found.unwrap_or_else(|| Obj::undefined(format!("{kind} has no attribute '{name}'"))))
}

fn method_call(mut call: Call<'_, '_, '_>) -> Result {
    let [owner, name] = call.take(["obj", "f_name"])?;
    match runtime::method(call.state, &owner, name.str()?)? {
        Some(method) => call.invoke(&method),
        None => Ok(Obj::None),
    }
}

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
    let mut value = item.clone();
    for key in &keys {
        value = runtime::item(state, &value, key, "".into())?;
        if !value.is_defined() && !default.is_none() {
            value = default.clone();
        }
    }
    Ok(value)
}

/// The value to sort or group by.
fn folded(value: Obj, case_sensitive: bool) -> Obj {
    match value.as_str() {
        Some(text) if !case_sensitive => text.to_lowercase().into(),
        _ => value,
    }
}

/// Jinja2 takes any false value for an empty list here.
fn items_if_any(value: &Obj) -> Result<Vec<Obj>> {
    if value.truth()? { value.items() } else { Ok(Vec::new()) }
}

fn map(mut call: Call<'_, '_, '_>) -> Result {
    let [items] = call.take(["value"])?;
    let items = items_if_any(&items)?;
    let mut mapped = Vec::new();
    if call.positional.is_empty() {
        let [attribute, default] = call.bind(["attribute", "default?"])?;
        for item in items {
            mapped.push(reach_or(call.state, &item, &attribute, &default)?);
        }
        return Ok(Kind::Generator.of(mapped));
    }

    let name = call.positional.remove(0);
    let run = call.run()?.clone();
    // `map('map', 'map', ...)` recurses once for each argument.
    if call.positional.len() > crate::limits::NESTING {
        fail!("there are too many arguments");
    }
    for item in items {
        run.step()?;
        let value = super::filter(name.str()?, call.again(item))?;
        mapped.push(run.charge(value)?);
    }
    Ok(Kind::Generator.of(mapped))
}

enum Tested {
    Item,
    Attribute,
}

enum Keep {
    Passing,
    Failing,
}

fn select(mut call: Call<'_, '_, '_>, tested: Tested, keep: Keep) -> Result {
    let [items] = call.take(["value"])?;
    let [attribute] = match tested {
        Tested::Item => [Obj::None],
        Tested::Attribute => call.take(["attribute"])?,
    };
    let [test] = call.take(["test?"])?;
    let mut kept = Vec::new();
    for item in items_if_any(&items)? {
        let value = reach(call.state, &item, &attribute)?;
        let passes = if test.is_given() { super::test(test.str()?, call.again(value))? } else { value.truth()? };
        let is_kept = match keep {
            Keep::Passing => passes,
            Keep::Failing => !passes,
        };
        if is_kept {
            kept.push(item);
        }
    }
    Ok(Kind::Generator.of(kept))
}

fn sort(mut call: Call<'_, '_, '_>) -> Result {
    let [items, reverse, case_sensitive, attribute] =
        call.bind(["value", "reverse?", "case_sensitive?", "attribute?"])?;
    let paths = match attribute.as_str() {
        Some(paths) => paths.split(',').map(Obj::from).collect(),
        None => vec![attribute.clone()],
    };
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
