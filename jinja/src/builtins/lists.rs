//! Filters on whole lists.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::tests::is;
use crate::fault::{Result, fail, fault};
use crate::object::{Key, Kind, Obj, Walk, check_items};
use crate::python::{self, Table, contains, set_of};
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("list", |mut call| Ok(call.subject()?.items()?.into())),
    ("length", |mut call| Ok(call.subject()?.len()?.into())),
    ("count", |mut call| Ok(call.subject()?.len()?.into())),
    ("first", |call| pick(call, |_| 0)),
    ("last", |call| pick(call, |length| length - 1)),
    ("random", |call| {
        let mut dice = call.dice()?;
        pick(call, |length| dice.usize(..length))
    }),
    ("items", |mut call| Ok(Kind::Generator.of(call.subject()?.map()?.pairs()?))),
    ("reverse", reverse),
    ("batch", batch),
    ("slice", columns),
    ("min", |call| extreme(call, Ordering::Less)),
    ("max", |call| extreme(call, Ordering::Greater)),
    ("avg", average),
    ("unique", |mut call| {
        let items = call.subject()?;
        distinct(items.items()?, is_frozen(&items))
    }),
    ("union", |call| combine(call, Keep { only_first: true, shared: true, only_second: true })),
    ("intersect", |call| combine(call, Keep { only_first: false, shared: true, only_second: false })),
    ("difference", |call| combine(call, Keep { only_first: true, shared: false, only_second: false })),
    ("symmetric_difference", |call| combine(call, Keep { only_first: true, shared: false, only_second: true })),
    ("is_list", |call| is(call, Obj::is_list)),
    ("is_iter", |call| is(call, is_collection)),
    ("sequence", |mut call| match call.subject()? {
        value if value.is_list_or_tuple() || value.as_seq(Kind::Set).is_some() || value.map().is_ok() => Ok(value),
        value => Ok(vec![value].into()),
    }),
    ("flatten", flattened),
    ("exactly_one_true", |mut call| Ok((count_true(&call.subject()?)? == 1).into())),
    ("exactly_n_true", |mut call| {
        let [items, amount] = call.bind(["iterable", "amount?"])?;
        Ok((count_true(&items)? == amount.or(1).size()?).into())
    }),
    ("substring_in_list", substring_in_list),
];

fn reverse(mut call: Call<'_, '_, '_>) -> Result {
    match call.subject()? {
        Obj::Str(text) | Obj::Markup(text) => Ok(text.chars().rev().collect::<String>().into()),
        items if items.as_seq(Kind::Generator).is_some() => Ok(Kind::List.of(items.items()?.into_iter().rev())),
        items => Ok(Kind::Generator.of(items.items()?.into_iter().rev())),
    }
}

fn flattened(mut call: Call<'_, '_, '_>) -> Result {
    let [items, levels, keep_nulls] = call.bind(["data", "levels?", "preserve_nulls?"])?;
    let mut flat = Vec::new();
    let levels = levels.optional_int()?.unwrap_or(i128::MAX);
    flatten(&items, levels, keep_nulls.truth()?, &mut flat, &mut Walk::default())?;
    Ok(flat.into())
}

fn substring_in_list(mut call: Call<'_, '_, '_>) -> Result {
    let [part, texts] = call.bind(["string_to_search_for", "list_to_search"])?;
    for text in texts.items()? {
        if contains(&text, &part)? {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// `choose` gives a position for a length that is not 0.
fn pick(mut call: Call<'_, '_, '_>, choose: impl FnOnce(usize) -> usize) -> Result {
    let items = call.subject()?.to_seq()?;
    let chosen = match items.len() {
        0 => None,
        length => items.get(choose(length)),
    };
    Ok(chosen.unwrap_or_else(|| Obj::undefined("an empty list has no item to take")))
}

fn batch(mut call: Call<'_, '_, '_>) -> Result {
    let [items, size, fill] = call.bind(["value", "linecount", "fill_with?"])?;
    let size = size.size()?.max(1);
    check_items(size)?;
    let row = |row: &[Obj]| {
        let padding = if fill.is_none() { 0 } else { size - row.len() };
        Kind::List.of(row.iter().chain(std::iter::repeat_n(&fill, padding)))
    };
    Ok(Kind::Generator.of(items.items()?.chunks(size).map(row)))
}

fn columns(mut call: Call<'_, '_, '_>) -> Result {
    let [items, count, fill] = call.bind(["value", "slices", "fill_with?"])?;
    let mut items = items.items()?.into_iter();
    let count = count.size()?;
    check_items(count)?;
    let height = items.len().checked_div(count).ok_or_else(|| fault("the number of slices must be above 0"))?;
    // The items that are left over go to the first columns, one each.
    let taller = items.len() % count;
    let mut columns = Vec::new();
    for number in 0..count {
        let is_taller = number < taller;
        let length = if is_taller { height + 1 } else { height };
        let mut column: Vec<_> = items.by_ref().take(length).collect();
        if !is_taller && !fill.is_none() {
            column.push(fill.clone());
        }
        columns.push(column);
    }
    Ok(Kind::Generator.of(columns))
}

/// Salt's `min` and `max` take no arguments, unlike Jinja2's.
fn extreme(mut call: Call<'_, '_, '_>, better: Ordering) -> Result {
    let mut items = call.subject()?.items()?.into_iter();
    let mut best = items.next().ok_or_else(|| fault("the list is empty"))?;
    for item in items {
        if item.order(&best)? == Some(better) {
            best = item;
        }
    }
    Ok(best)
}

fn average(mut call: Call<'_, '_, '_>) -> Result {
    let value = call.subject()?;
    if let Some(number) = python::numbers::to_float(&value) {
        return Ok(number.into());
    }
    let mut sum = Obj::Int(0);
    for item in value.items()? {
        sum = python::binary("+", &sum, &item)?;
    }
    python::binary("/", &sum, &value.len()?.into())
}

/// Salt's set filters give a set for what Python can hash, and a list otherwise.
fn is_frozen(value: &Obj) -> bool {
    match value {
        Obj::Seq(seq) => !matches!(seq.kind, Kind::List | Kind::Set | Kind::View("keys" | "items")),
        other => !matches!(other, Obj::Map(_)),
    }
}

/// Items, of which those that can be hashed are found without a search.
#[derive(Default)]
struct Bag {
    hashed: HashSet<Key>,
    others: Vec<Obj>,
}

impl Bag {
    fn of(items: &[Obj]) -> Result<Self> {
        let mut bag = Self::default();
        for item in items {
            bag.insert(item)?;
        }
        Ok(bag)
    }

    fn holds(&self, item: &Obj) -> Result<bool> {
        match Key::new(item.usable()?.clone()) {
            Ok(key) => Ok(self.hashed.contains(&key)),
            Err(_) => Ok(item.position_in(&self.others)?.is_some()),
        }
    }

    /// Whether the item is new.
    fn insert(&mut self, item: &Obj) -> Result<bool> {
        if self.holds(item)? {
            return Ok(false);
        }
        match Key::new(item.clone()) {
            Ok(key) => {
                self.hashed.insert(key);
            }
            Err(_) => self.others.push(item.clone()),
        }
        Ok(true)
    }
}

fn distinct(items: Vec<Obj>, as_set: bool) -> Result {
    if as_set {
        return set_of(items);
    }
    let mut seen = Bag::default();
    let mut kept = Vec::new();
    for item in items {
        if seen.insert(&item)? {
            kept.push(item);
        }
    }
    Ok(kept.into())
}

/// Which items of two lists are kept.
struct Keep {
    only_first: bool,
    shared: bool,
    only_second: bool,
}

fn combine(mut call: Call<'_, '_, '_>, keep: Keep) -> Result {
    let [first, second] = call.bind(["lst1", "lst2"])?;
    let as_set = is_frozen(&first) && is_frozen(&second);
    if keep.only_second && !as_set && !(first.is_list() && second.is_list()) {
        fail!("cannot combine {} and {}", first.kind(), second.kind());
    }
    let ours = first.items()?;
    let theirs = second.items()?;
    let our_bag = Bag::of(&ours)?;
    let their_bag = Bag::of(&theirs)?;

    let mut kept = Vec::new();
    for item in ours {
        // Python's `in` looks for a part of a string, and not only for one character.
        let is_shared =
            if second.as_str().is_some() && !as_set { contains(&second, &item)? } else { their_bag.holds(&item)? };
        let is_kept = if is_shared { keep.shared } else { keep.only_first };
        if is_kept {
            kept.push(item);
        }
    }
    for item in theirs {
        if keep.only_second && !our_bag.holds(&item)? {
            kept.push(item);
        }
    }
    distinct(kept, as_set)
}

fn is_collection(value: &Obj) -> bool {
    value.is_iterable() && value.as_str().is_none()
}

fn flatten(items: &Obj, levels: i128, keep_nulls: bool, flat: &mut Vec<Obj>, walk: &mut Walk) -> Result<()> {
    walk.descend(items.len()?, |walk| {
        for item in items.items()? {
            if levels > 0 && is_collection(&item) {
                flatten(&item, levels - 1, keep_nulls, flat, walk)?;
            } else if keep_nulls || !(item.is_none() || matches!(item.as_str(), Some("None" | "null"))) {
                flat.push(item);
            }
        }
        Ok(())
    })
}

fn count_true(items: &Obj) -> Result<usize> {
    let mut count = 0;
    for item in items.items()? {
        if item.truth()? {
            count += 1;
        }
    }
    Ok(count)
}
