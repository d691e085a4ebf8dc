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
    ("random", |call| pick(call, |length| fastrand::usize(..length))),
    ("items", |mut call| Ok(Kind::Generator.of(call.subject()?.map()?.pairs()?))),
    ("reverse", |mut call| match call.subject()? {
        Obj::Str(text) | Obj::Markup(text) => Ok(text.chars().rev().collect::<String>().into()),
        items if items.as_seq(Kind::Generator).is_some() => Ok(Kind::List.of(items.items()?.into_iter().rev())),
        items => Ok(Kind::Generator.of(items.items()?.into_iter().rev())),
    }),
    ("batch", batch),
    ("slice", columns),
    ("min", |call| extreme(call, Ordering::Less)),
    ("max", |call| extreme(call, Ordering::Greater)),
    ("avg", average),
    ("unique", |mut call| call.subject().and_then(|items| distinct(items.items()?, is_frozen(&items)))),
    ("union", |call| combine(call, [true, true, true])),
    ("intersect", |call| combine(call, [false, true, false])),
    ("difference", |call| combine(call, [true, false, false])),
    ("symmetric_difference", |call| combine(call, [true, false, true])),
    ("is_list", |call| is(call, Obj::is_list)),
    ("is_iter", |call| is(call, is_collection)),
    ("sequence", |mut call| match call.subject()? {
        value if value.is_list_or_tuple() || value.as_seq(Kind::Set).is_some() || value.map().is_ok() => Ok(value),
        value => Ok(vec![value].into()),
    }),
    ("flatten", |mut call| {
        let [items, levels, keep_nulls] = call.bind(["data", "levels?", "preserve_nulls?"])?;
        let (mut flat, levels) = (Vec::new(), levels.optional_int()?.unwrap_or(i128::MAX));
        flatten(&items, levels, keep_nulls.truth()?, &mut flat, &mut Walk::default()).map(|()| flat.into())
    }),
    ("exactly_one_true", |mut call| Ok((count_true(&call.subject()?)? == 1).into())),
    ("exactly_n_true", |mut call| {
        let [items, amount] = call.bind(["iterable", "amount?"])?;
        Ok((count_true(&items)? == amount.or(1).size()?).into())
    }),
    ("substring_in_list", |mut call| {
        let [part, texts] = call.bind(["string_to_search_for", "list_to_search"])?;
        texts.items()?.iter().try_fold(false, |found, text| Ok(found || contains(text, &part)?)).map(Obj::Bool)
    }),
];

/// `choose` gives a position for a length that is not 0.
fn pick(mut call: Call<'_, '_, '_>, choose: fn(usize) -> usize) -> Result {
    let items = call.subject()?.to_seq()?;
    let chosen = Some(items.len()).filter(|length| *length > 0).and_then(|length| items.get(choose(length)));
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
    let (mut items, count) = (items.items()?.into_iter(), count.size()?);
    check_items(count)?;
    let height = items.len().checked_div(count).ok_or_else(|| fault("the number of slices must be above 0"))?;
    let taller = items.len() % count;
    Ok(Kind::Generator.of((0..count).map(|column| {
        let padding = Some(fill.clone()).filter(|fill| column >= taller && !fill.is_none());
        Kind::List.of(items.by_ref().take(height + usize::from(column < taller)).chain(padding))
    })))
}

/// Salt's `min` and `max` take no arguments, unlike Jinja2's.
fn extreme(mut call: Call<'_, '_, '_>, better: Ordering) -> Result {
    let mut items = call.subject()?.items()?.into_iter();
    let first = items.next().ok_or_else(|| fault("the list is empty"))?;
    items.try_fold(first, |best, item| Ok(if item.order(&best)? == Some(better) { item } else { best }))
}

fn average(mut call: Call<'_, '_, '_>) -> Result {
    let value = call.subject()?;
    if let Some(number) = python::numbers::to_float(&value) {
        return Ok(number.into());
    }
    let sum = value.items()?.iter().try_fold(Obj::Int(0), |sum, item| python::binary("+", &sum, item))?;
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
        items.iter().try_for_each(|item| bag.insert(item).map(drop)).map(|()| bag)
    }

    fn holds(&self, item: &Obj) -> Result<bool> {
        match Key::new(item.usable()?.clone()) {
            Ok(key) => Ok(self.hashed.contains(&key)),
            Err(_) => Ok(item.position_in(&self.others)?.is_some()),
        }
    }

    /// Whether the item is new.
    fn insert(&mut self, item: &Obj) -> Result<bool> {
        let new = !self.holds(item)?;
        match Key::new(item.clone()) {
            Ok(key) => drop(self.hashed.insert(key)),
            Err(_) => self.others.extend(new.then(|| item.clone())),
        }
        Ok(new)
    }
}

fn distinct(items: Vec<Obj>, as_set: bool) -> Result {
    if as_set {
        return set_of(items);
    }
    let (mut seen, mut kept) = (Bag::default(), Vec::new());
    for item in items {
        kept.extend(seen.insert(&item)?.then_some(item));
    }
    Ok(kept.into())
}

/// Keeps the items that only the first has, that both have, and that only the second has, as told.
fn combine(mut call: Call<'_, '_, '_>, [only_first, both, only_second]: [bool; 3]) -> Result {
    let [first, second] = call.bind(["lst1", "lst2"])?;
    let as_set = is_frozen(&first) && is_frozen(&second);
    if only_second && !as_set && !(first.is_list() && second.is_list()) {
        fail!("cannot combine {} and {}", first.kind(), second.kind());
    }
    let (ours, theirs, mut kept) = (first.items()?, second.items()?, Vec::new());
    let (our_bag, their_bag) = (Bag::of(&ours)?, Bag::of(&theirs)?);
    for item in ours {
        let shared =
            if second.as_str().is_some() && !as_set { contains(&second, &item)? } else { their_bag.holds(&item)? };
        kept.extend(if shared { both } else { only_first }.then_some(item));
    }
    for item in theirs {
        kept.extend((only_second && !our_bag.holds(&item)?).then_some(item));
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
    items.items()?.iter().try_fold(0, |count, item| Ok(count + usize::from(item.truth()?)))
}
