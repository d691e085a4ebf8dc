//! Filters that search, compare, build and change nested data.

use std::sync::Arc;

use brine_data::yaml;

use super::numbers::to_number;
use crate::fault::{Result, fail, fault};
use crate::object::{Entries, Key, Kind, Map, Obj, Walk};
use crate::python::numbers::parse_int;
use crate::python::{Table, contains, position};
use crate::runtime::{self, Call};

pub const FILTERS: Table = &[
    ("traverse", traverse),
    ("set_dict_key_value", set_at_path),
    ("update_dict_key_value", |call| grow(call, "update")),
    ("append_dict_key_value", |call| grow(call, "append")),
    ("extend_dict_key_value", |call| grow(call, "extend")),
    ("compare_dicts", compare_dicts),
    ("compare_lists", compare_lists),
    ("to_entries", to_entries),
    ("from_entries", from_entries),
    ("mysql_to_dict", table_rows),
    ("json_encode_dict", encode),
    ("json_encode_list", encode),
    ("json_decode_dict", encode),
    ("json_decode_list", encode),
];

fn set_at_path(mut call: Call<'_, '_, '_>) -> Result {
    let place = Place::find(&mut call)?;
    place.parent.insert(place.key, place.value)?;
    Ok(place.root)
}

fn compare_lists(mut call: Call<'_, '_, '_>) -> Result {
    let [old, new] = call.bind(["old", "new"])?;
    let changes = [("new", missing_from(&old, &new)?), ("old", missing_from(&new, &old)?)];
    Obj::dict(changes.into_iter().filter(|(_, items)| !items.is_empty()).map(|(side, items)| (side, items.into())))
}

fn to_entries(mut call: Call<'_, '_, '_>) -> Result {
    let pairs = match call.subject()? {
        list if list.is_list() => (0..).map(Obj::Int).zip(list.items()?).collect(),
        dict => dict.map()?.pairs()?,
    };
    let entries = pairs.into_iter().map(|(key, value)| Obj::dict([("key", key), ("value", value)]));
    Ok(entries.collect::<Result<Vec<_>>>()?.into())
}

/// It gives the value itself, not a copy, and reads no more of `grains` than the path needs.
fn traverse(mut call: Call<'_, '_, '_>) -> Result {
    let [mut value, path, default, delimiter] = call.bind(["data", "key", "default?", "delimiter?"])?;
    let parts = match path.as_str() {
        Some(path) => split(path, &delimiter)?,
        None if path.as_int().is_some() => vec![path],
        None => path.items()?,
    };
    for part in parts {
        match step(&value, &part)? {
            Some(inner) => value = inner,
            None => return Ok(default.or(())),
        }
    }
    Ok(value)
}

fn split(path: &str, delimiter: &Obj) -> Result<Vec<Obj>> {
    Ok(brine_data::traverse::split(path, delimiter.optional_str()?.unwrap_or(":")).into_iter().map(Obj::from).collect())
}

/// In a list, a part is a key of a dict in the list, or else an index.
fn step(value: &Obj, part: &Obj) -> Result<Option<Obj>> {
    if let Obj::Map(map) = value {
        let typed = part.as_str().and_then(|text| yaml::plain_scalar(text).ok()).filter(|key| key.as_f64().is_some());
        return match (map.get(part)?, typed) {
            (None, Some(key)) => map.get(&(&key).into()),
            (found, _) => Ok(found),
        };
    }
    let Some(list) = value.usable()?.as_seq(Kind::List) else { return Ok(None) };
    let index = part.as_int().or_else(|| parse_int(part.as_str()?, 10));
    let key = index.map_or_else(|| part.clone(), Obj::Int);
    for item in list.items() {
        if let Obj::Map(map) = item
            && let Some(found) = map.get(&key)?
        {
            return Ok(Some(found));
        }
    }
    Ok(index.and_then(|index| list.get(position(index, list.len())?)))
}

/// Where a path such as `a:b:c` ends. Dicts are made on the way, in place of whatever else stands there.
struct Place {
    root: Obj,
    parent: Arc<Map>,
    key: Obj,
    value: Obj,
    ordered: bool,
}

impl Place {
    fn find(call: &mut Call<'_, '_, '_>) -> Result<Self> {
        let [root, path, value, delimiter, ordered] =
            call.bind(["in_dict", "keys", "value", "delimiter?", "ordered_dict?"])?;
        let mut parts = split(path.str()?, &delimiter)?;
        let mut parent = root.map()?.clone();
        let ordered = ordered.truth()?;
        let key = parts.pop().into();
        for part in parts {
            let held = parent.get(&part)?.and_then(|held| held.map().ok().cloned());
            let inner = held.unwrap_or_else(|| Map::new(Entries::default(), ordered));
            parent.insert(part, inner.clone().into())?;
            parent = inner;
        }
        Ok(Self { root, parent, key, value, ordered })
    }
}

/// Calls a method of the container at a path, which is made if it is not there.
fn grow(mut call: Call<'_, '_, '_>, method: &str) -> Result {
    let Place { root, parent, key, value, ordered } = Place::find(&mut call)?;
    let empty = || if method == "update" { Map::new(Entries::default(), ordered).into() } else { Vec::new().into() };
    let held = parent.get(&key)?.filter(|held| !held.is_none()).unwrap_or_else(empty);
    let Some(bound) = runtime::method(call.state, &held, method)? else {
        fail!("the path leads to {}, which has no '{method}'", held.kind());
    };
    Call::new(call.state, vec![value]).invoke(&bound)?;
    parent.insert(key, held)?;
    Ok(root)
}

/// Those of `items` that `known` lacks.
fn missing_from(known: &Obj, items: &Obj) -> Result<Vec<Obj>> {
    let mut missing = Vec::new();
    for item in items.items()? {
        if !contains(known, &item)? {
            missing.push(item);
        }
    }
    Ok(missing)
}

fn compare_dicts(mut call: Call<'_, '_, '_>) -> Result {
    let [old, new] = call.bind(["old", "new"])?;
    let mut changes = Vec::new();
    for key in old.items()?.into_iter().chain(missing_from(&old, &new)?) {
        let change = match (old.map()?.get(&key)?, new.map()?.get(&key)?) {
            (Some(old), Some(new)) if old.equals(&new)? => continue,
            (Some(old), None) => [("new", "".into()), ("old", old)],
            (old, new) => [("old", old.unwrap_or("".into())), ("new", new.into())],
        };
        changes.push((key, Obj::dict(change)?));
    }
    Obj::dict(changes)
}

fn from_entries(mut call: Call<'_, '_, '_>) -> Result {
    let mut pairs = Vec::new();
    for entry in call.subject()?.items()? {
        let fields = entry.map()?.pairs()?;
        let mut key = field(&fields, "key");
        if !key.truth()? {
            key = field(&fields, "name");
        }
        if key.truth()? {
            pairs.push((key, field(&fields, "value")));
        }
    }
    Obj::dict(pairs)
}

/// The last field of this name in any case, or None.
fn field(fields: &[(Obj, Obj)], name: &str) -> Obj {
    let found = fields.iter().rfind(|(key, _)| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(name)));
    found.map(|(_, value)| value).into()
}

/// The rows of a table that the `mysql` client has drawn, by one of its columns.
fn table_rows(mut call: Call<'_, '_, '_>) -> Result {
    let [lines, column] = call.bind(["data", "key"])?;
    let lines = lines.items()?;
    let lines = lines.iter().map(Obj::str).collect::<Result<Vec<_>>>()?;
    let mut rows = lines.into_iter().filter_map(cells);
    let names = rows.next().unwrap_or_default();

    let mut keyed = Vec::new();
    for cells in rows {
        let values = cells.iter().map(to_number).collect::<Result<Vec<_>>>()?;
        let row = Obj::dict(names.iter().zip(values))?;
        let key = row.map()?.get(&column)?.ok_or_else(|| fault("the table has no such column"))?;
        keyed.push((key, row));
    }
    Obj::dict(keyed)
}

/// `None` for a line that is no row, such as a border.
fn cells(line: &str) -> Option<Vec<Obj>> {
    let (row, _) = line.strip_prefix('|')?.rsplit_once('|')?;
    Some(row.split('|').map(|cell| Obj::from(cell.trim())).collect())
}

fn encode(mut call: Call<'_, '_, '_>) -> Result {
    strings_to_bytes(&call.subject()?, &mut Walk::default())
}

fn strings_to_bytes(value: &Obj, walk: &mut Walk) -> Result {
    match value {
        Obj::Str(text) | Obj::Markup(text) => {
            walk.copy(text.len())?;
            Ok(Obj::Bytes(text.as_bytes().into()))
        }
        Obj::Seq(seq) => walk.descend(seq.len(), |walk| {
            Ok(seq.items().iter().map(|item| strings_to_bytes(item, walk)).collect::<Result<Vec<_>>>()?.into())
        }),
        Obj::Map(map) => walk.descend(map.len()?, |walk| {
            let entry = |(key, value)| Ok((Key::new(strings_to_bytes(&key, walk)?)?, strings_to_bytes(&value, walk)?));
            Ok(Map::new(map.pairs()?.into_iter().map(entry).collect::<Result<_>>()?, false).into())
        }),
        other => Ok(other.clone()),
    }
}
