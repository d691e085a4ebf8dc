//! The methods of lists, tuples, dicts and sets.

use super::{Table, position};
use crate::fault::{Result, fail, fault};
use crate::object::{Key, Kind, Map, Obj, sort_by_key};
use crate::runtime::Call;

pub const SEQUENCE: Table = &[("index", index), ("count", count)];

pub const LIST: Table = &[
    ("append", |mut call| {
        let [list, item] = call.bind(["self", "object"])?;
        edit(&list, |items| items.push(item))
    }),
    ("extend", |mut call| {
        let [list, more] = call.bind(["self", "iterable"])?;
        let more = more.items()?;
        edit(&list, |items| items.extend(more))
    }),
    ("insert", insert),
    ("pop", pop_item),
    ("remove", |call| remove(call, true)),
    ("reverse", |mut call| edit(&call.subject()?, |items| items.reverse())),
    ("clear", |mut call| edit(&call.subject()?, Vec::clear)),
    ("copy", |mut call| Ok(call.subject()?.items()?.into())),
    ("sort", sort),
];

pub const DICT: Table = &[
    ("get", |mut call| {
        let [dict, key, default] = call.bind(["self", "key", "default?"])?;
        Ok(dict.map()?.get(&key)?.unwrap_or(default))
    }),
    ("items", |mut call| Ok(Kind::View("items").of(call.subject()?.map()?.pairs()?))),
    ("keys", |mut call| Ok(Kind::View("keys").of(call.subject()?.items()?))),
    ("values", values),
    ("update", |mut call| {
        let [dict] = call.take(["self"])?;
        update(dict.map()?, call).map(Obj::from)
    }),
    ("setdefault", set_default),
    ("pop", pop_key),
    ("popitem", pop_entry),
    ("copy", |mut call| Ok(call.subject()?.map()?.copy()?.into())),
    ("clear", |mut call| call.subject()?.map()?.edit(|entries| entries.clear()).map(Obj::from)),
    ("fromkeys", |mut call| {
        let [_, keys, value] = call.bind(["self", "iterable", "value?"])?;
        Obj::dict(keys.items()?.into_iter().zip(std::iter::repeat(value.or(()))))
    }),
];

pub const ORDERED_DICT: Table = &[("move_to_end", move_to_end)];

fn count(mut call: Call<'_, '_, '_>) -> Result {
    let [items, wanted] = call.bind(["self", "value"])?;
    let mut count = 0;
    for item in items.items()? {
        if item.equals(&wanted)? {
            count += 1;
        }
    }
    Ok(Obj::Int(count))
}

fn insert(mut call: Call<'_, '_, '_>) -> Result {
    let [list, index, item] = call.bind(["self", "index", "object"])?;
    let index = index.int()?;
    let length = list.len()?;
    // An index beyond either end stands for that end.
    let nearest_end = if index < 0 { 0 } else { length };
    edit(&list, |items| items.insert(position(index, length).unwrap_or(nearest_end), item))
}

fn pop_item(mut call: Call<'_, '_, '_>) -> Result {
    let [list, index] = call.bind(["self", "index?"])?;
    let found = position(index.or(-1).int()?, list.len()?).ok_or_else(|| fault("the list has no such item"))?;
    edit(&list, |items| items.remove(found))
}

fn sort(mut call: Call<'_, '_, '_>) -> Result {
    let [list, key, reverse] = call.bind(["self", "key?", "reverse?"])?;
    let key_of = |item: &Obj| {
        if key.is_none() { Ok(item.clone()) } else { Call::new(call.state, vec![item.clone()]).invoke(&key) }
    };
    let sorted = sort_by_key(list.items()?, reverse.truth()?, key_of)?;
    edit(&list, |items| *items = sorted)
}

fn values(mut call: Call<'_, '_, '_>) -> Result {
    let pairs = call.subject()?.map()?.pairs()?;
    Ok(Kind::View("values").of(pairs.into_iter().map(|(_, value)| value)))
}

fn set_default(mut call: Call<'_, '_, '_>) -> Result {
    let [dict, key, default] = call.bind(["self", "key", "default?"])?;
    let dict = dict.map()?;
    if let Some(found) = dict.get(&key)? {
        return Ok(found);
    }
    let default = default.or(());
    dict.insert(key, default.clone())?;
    Ok(default)
}

fn pop_key(mut call: Call<'_, '_, '_>) -> Result {
    let [dict, key, default] = call.bind(["self", "key", "default?"])?;
    let key = Key::new(key)?;
    match dict.map()?.edit(|entries| entries.shift_remove(&key))? {
        None if !default.is_given() => fail!("the dict has no key {}", key.get().repr()?),
        found => Ok(found.unwrap_or(default)),
    }
}

fn pop_entry(mut call: Call<'_, '_, '_>) -> Result {
    let [dict, last] = call.bind(["self", "last?"])?;
    let last = last.or(true).truth()?;
    let entry = dict.map()?.edit(|entries| if last { entries.pop() } else { entries.shift_remove_index(0) })?;
    entry.map(|(key, value)| (key.into_inner(), value).into()).ok_or_else(|| fault("the dict is empty"))
}

fn move_to_end(mut call: Call<'_, '_, '_>) -> Result {
    let [dict, key, last] = call.bind(["self", "key", "last?"])?;
    let key = Key::new(key)?;
    let end = if last.or(true).truth()? { dict.len()?.saturating_sub(1) } else { 0 };
    let was_found = dict.map()?.edit(|entries| {
        let Some(position) = entries.get_index_of(&key) else { return false };
        entries.move_index(position, end);
        true
    })?;
    if !was_found {
        fail!("the dict has no key {}", key.get().repr()?);
    }
    Ok(Obj::None)
}

pub fn edit<T: Into<Obj>>(list: &Obj, change: impl FnOnce(&mut Vec<Obj>) -> T) -> Result {
    let Obj::Seq(seq) = list else { return Err(list.mismatch("a list")) };
    seq.edit(change).map(Into::into)
}

fn index(mut call: Call<'_, '_, '_>) -> Result {
    let [items, wanted, start, stop] = call.bind(["self", "value", "start?", "stop?"])?;
    let skipped = super::slice(&items, [Obj::None, start.clone().or(0), Obj::None])?.len()?;
    let found = wanted.position_in(&super::slice(&items, [start, stop, Obj::None])?.items()?)?;
    found.map(|found| (skipped + found).into()).ok_or_else(|| fault("the value is not in the list"))
}

pub fn remove(mut call: Call<'_, '_, '_>, required: bool) -> Result {
    let [list, unwanted] = call.bind(["self", "value"])?;
    match unwanted.position_in(&list.items()?)? {
        Some(found) => edit(&list, |items| {
            items.remove(found);
        }),
        None if required => fail!("the value is not in the list"),
        None => Ok(Obj::None),
    }
}

/// Adds a dict or a list of pairs, and then the keyword arguments.
pub fn update(dict: &Map, call: Call<'_, '_, '_>) -> Result<()> {
    let pairs = match call.positional.as_slice() {
        [] => Vec::new(),
        [Obj::Map(other)] => other.pairs()?,
        [pairs] if pairs.is_iterable() => pairs.items()?.iter().map(pair).collect::<Result<_>>()?,
        [other] => return Err(other.mismatch("a dict")),
        _ => fail!("there are too many arguments"),
    };
    for (key, value) in pairs {
        dict.insert(key, value)?;
    }
    for (name, value) in call.keywords {
        dict.insert(name.into(), value)?;
    }
    Ok(())
}

fn pair(entry: &Obj) -> Result<(Obj, Obj)> {
    let pair = <[Obj; 2]>::try_from(entry.items()?).map_err(|_| fault("expected a dict or a list of pairs"))?;
    Ok(pair.into())
}
