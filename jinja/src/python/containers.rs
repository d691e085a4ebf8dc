//! The methods of lists, tuples, dicts and sets.

use std::sync::Arc;

use super::{Table, position};
use crate::fault::{Result, fail, fault};
use crate::object::{Key, Kind, Map, Obj, Seq, sort_by_key};
use crate::runtime::Call;

pub const SEQUENCE: Table = &[
    ("index", index),
    ("count", |mut call| {
        let [items, wanted] = call.bind(["self", "value"])?;
        items.items()?.iter().try_fold(0, |count, item| Ok(count + i128::from(item.equals(&wanted)?))).map(Obj::Int)
    }),
];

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
    ("insert", |mut call| {
        let [list, index, item] = call.bind(["self", "index", "object"])?;
        let (index, length) = (index.int()?, list.len()?);
        edit(&list, |items| items.insert(position(index, length).unwrap_or(if index < 0 { 0 } else { length }), item))
    }),
    ("pop", |mut call| {
        let [list, index] = call.bind(["self", "index?"])?;
        let found = position(index.or(-1).int()?, list.len()?).ok_or_else(|| fault("the list has no such item"))?;
        edit(&list, |items| items.remove(found))
    }),
    ("remove", |call| remove(call, true)),
    ("reverse", |mut call| edit(&call.subject()?, |items| items.reverse())),
    ("clear", |mut call| edit(&call.subject()?, Vec::clear)),
    ("copy", |mut call| Ok(call.subject()?.items()?.into())),
    ("sort", |mut call| {
        let [list, key, reverse] = call.bind(["self", "key?", "reverse?"])?;
        let key = |item: &Obj| match key.is_none() {
            true => Ok(item.clone()),
            false => Call::new(call.state, vec![item.clone()]).invoke(&key),
        };
        let sorted = sort_by_key(list.items()?, reverse.truth()?, key)?;
        edit(&list, |items| *items = sorted)
    }),
];

pub const DICT: Table = &[
    ("get", |mut call| {
        let [dict, key, default] = call.bind(["self", "key", "default?"])?;
        Ok(dict.map()?.get(&key)?.unwrap_or(default))
    }),
    ("items", |mut call| Ok(Kind::View("items").of(call.subject()?.map()?.pairs()?))),
    ("keys", |mut call| Ok(Kind::View("keys").of(call.subject()?.items()?))),
    ("values", |mut call| Ok(Kind::View("values").of(call.subject()?.map()?.pairs()?.into_iter().map(|pair| pair.1)))),
    ("update", |mut call| {
        let [dict] = call.take(["self"])?;
        update(dict.map()?, call).map(Obj::from)
    }),
    ("setdefault", |mut call| {
        let [dict, key, default] = call.bind(["self", "key", "default?"])?;
        let default = default.or(());
        dict.map()?.get(&key)?.map_or_else(|| dict.map()?.insert(key, default.clone()).map(|()| default), Ok)
    }),
    ("pop", |mut call| {
        let [dict, key, default] = call.bind(["self", "key", "default?"])?;
        let key = Key::new(key)?;
        match dict.map()?.edit(|entries| entries.shift_remove(&key))? {
            None if !default.is_given() => fail!("the dict has no key {}", key.get().repr()?),
            found => Ok(found.unwrap_or(default)),
        }
    }),
    ("popitem", |mut call| {
        let [dict, last] = call.bind(["self", "last?"])?;
        let last = last.or(true).truth()?;
        let entry = dict.map()?.edit(|entries| if last { entries.pop() } else { entries.shift_remove_index(0) })?;
        entry.map(|(key, value)| (key.into_inner(), value).into()).ok_or_else(|| fault("the dict is empty"))
    }),
    ("copy", |mut call| Ok(call.subject()?.map()?.copy()?.into())),
    ("clear", |mut call| call.subject()?.map()?.edit(|entries| entries.clear()).map(Obj::from)),
    ("fromkeys", |mut call| {
        let [_, keys, value] = call.bind(["self", "iterable", "value?"])?;
        Obj::dict(keys.items()?.into_iter().zip(std::iter::repeat(value.or(()))))
    }),
];

pub const ORDERED_DICT: Table = &[("move_to_end", |mut call| {
    let [dict, key, last] = call.bind(["self", "key", "last?"])?;
    let (key, end) = (Key::new(key)?, if last.or(true).truth()? { dict.len()?.saturating_sub(1) } else { 0 });
    match dict.map()?.edit(|entries| entries.get_index_of(&key).map(|from| entries.move_index(from, end)))? {
        Some(()) => Ok(Obj::None),
        None => fail!("the dict has no key {}", key.get().repr()?),
    }
})];

pub fn edit<T: Into<Obj>>(list: &Obj, change: impl FnOnce(&mut Vec<Obj>) -> T) -> Result {
    let seq: &Arc<Seq> = if let Obj::Seq(seq) = list { seq } else { return Err(list.mismatch("a list")) };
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
        Some(found) => edit(&list, |items| drop(items.remove(found))),
        None if required => fail!("the value is not in the list"),
        None => Ok(Obj::None),
    }
}

/// Adds a dict or a list of pairs, and then the keyword arguments.
pub fn update(dict: &Map, mut call: Call<'_, '_, '_>) -> Result<()> {
    let pairs = match call.positional.as_slice() {
        [] => Vec::new(),
        [Obj::Map(other)] => other.pairs()?,
        [pairs] if pairs.is_iterable() => pairs.items()?.iter().map(pair).collect::<Result<_>>()?,
        [other] => return Err(other.mismatch("a dict")),
        _ => fail!("there are too many arguments"),
    };
    let keywords = call.keywords.drain(..).map(|(name, value)| (name.into(), value));
    pairs.into_iter().chain(keywords).try_for_each(|(key, value)| dict.insert(key, value))
}

fn pair(entry: &Obj) -> Result<(Obj, Obj)> {
    let pair = <[Obj; 2]>::try_from(entry.items()?).map_err(|_| fault("expected a dict or a list of pairs"))?;
    Ok(pair.into())
}
