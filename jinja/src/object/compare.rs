//! Python's equality, order and hashing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use brine_data::Value;

use super::{Kind, Map, Obj, Seq, Walk};
use crate::fault::{Result, fail};

/// A value that cannot change, and so can be the key of a dict.
#[derive(Clone)]
pub struct Key(Obj);

impl Key {
    pub fn new(value: Obj) -> Result<Self> {
        if !value.is_hashable(&mut Walk::default())? {
            fail!("{} cannot be the key of a dict", value.kind());
        }
        Ok(Self(value))
    }

    pub fn get(&self) -> &Obj {
        &self.0
    }

    pub fn into_inner(self) -> Obj {
        self.0
    }
}

impl From<&Value> for Key {
    fn from(key: &Value) -> Self {
        Self(match key {
            Value::List(items) => Kind::Tuple.of(items.iter().map(|item| Self::from(item).0)),
            Value::Dict(_) => key.to_string().into(),
            scalar => scalar.into(),
        })
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0.equals(&other.0).unwrap_or(false)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.0 {
            Obj::Str(text) | Obj::Markup(text) => text.hash(state),
            Obj::Bytes(bytes) => bytes.hash(state),
            Obj::Seq(seq) => {
                for item in seq.items() {
                    Self(item).hash(state);
                }
            }
            other => other.as_float().map(|number| number as i128).hash(state),
        }
    }
}

impl Obj {
    pub fn is_hashable(&self, walk: &mut Walk) -> Result<bool> {
        match self.usable()? {
            Self::Seq(seq) if seq.kind.same_type(Kind::Tuple) => walk.descend(seq.len(), |walk| {
                for item in seq.items() {
                    if !item.is_hashable(walk)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }),
            other => Ok(!matches!(other, Self::Seq(_) | Self::Map(_))),
        }
    }

    /// Python's `is`, with equal strings and integers taken for the same.
    pub fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Str(a), Self::Str(b)) => a == b,
            (Self::Seq(a), Self::Seq(b)) => Arc::ptr_eq(a, b),
            (Self::Map(a), Self::Map(b)) => Arc::ptr_eq(a, b),
            (Self::Thing(a), Self::Thing(b)) => Arc::ptr_eq(a, b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }

    pub fn equals(&self, other: &Self) -> Result<bool> {
        equal(self, other, &mut Walk::default())
    }

    /// `None` where a number is NaN.
    pub fn order(&self, other: &Self) -> Result<Option<Ordering>> {
        order(self, other, &mut Walk::default())
    }

    pub fn position_in(&self, items: &[Self]) -> Result<Option<usize>> {
        for (position, item) in items.iter().enumerate() {
            if self.equals(item)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}

fn equal(a: &Obj, b: &Obj, walk: &mut Walk) -> Result<bool> {
    match (a.usable()?, b.usable()?) {
        (Obj::Str(a) | Obj::Markup(a), Obj::Str(b) | Obj::Markup(b)) => Ok(a == b),
        (a, b) if a.is_same(b) => Ok(true),
        (Obj::Int(_), Obj::Int(_)) => Ok(false),
        (Obj::Blank, Obj::Blank) => Ok(true),
        (Obj::Bytes(a), Obj::Bytes(b)) => Ok(a == b),
        (Obj::Seq(a), Obj::Seq(b)) if a.len() == b.len() => walk.descend(a.len(), |walk| equal_seqs(a, b, walk)),
        (Obj::Map(a), Obj::Map(b)) if a.len()? == b.len()? => walk.descend(a.len()?, |walk| equal_maps(a, b, walk)),
        _ => Ok(a.as_float().is_some_and(|a| Some(a) == b.as_float())),
    }
}

fn equal_seqs(a: &Seq, b: &Seq, walk: &mut Walk) -> Result<bool> {
    let unordered = |seq: &Seq| matches!(seq.kind, Kind::Set | Kind::View("keys" | "items"));
    let ours = a.items();
    let theirs = b.items();
    if unordered(a) && unordered(b) {
        for item in &ours {
            if !is_among(item, &theirs, walk)? {
                return Ok(false);
            }
        }
        return Ok(true);
    }

    if !a.kind.same_type(b.kind) {
        return Ok(false);
    }
    for (a, b) in ours.iter().zip(&theirs) {
        if !equal(a, b, walk)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_among(item: &Obj, others: &[Obj], walk: &mut Walk) -> Result<bool> {
    for other in others {
        if equal(item, other, walk)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn equal_maps(a: &Map, b: &Map, walk: &mut Walk) -> Result<bool> {
    for (key, ours) in a.pairs()? {
        let Some(theirs) = b.get(&key)? else { return Ok(false) };
        if !equal(&ours, &theirs, walk)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn order(a: &Obj, b: &Obj, walk: &mut Walk) -> Result<Option<Ordering>> {
    match (a.usable()?, b.usable()?) {
        (Obj::Int(a), Obj::Int(b)) => Ok(Some(a.cmp(b))),
        (Obj::Str(a) | Obj::Markup(a), Obj::Str(b) | Obj::Markup(b)) => Ok(Some(a.cmp(b))),
        (Obj::Bytes(a), Obj::Bytes(b)) => Ok(Some(a.cmp(b))),
        (Obj::Seq(ours), Obj::Seq(theirs)) if a.is_list_or_tuple() && ours.kind.same_type(theirs.kind) => {
            walk.descend(ours.len(), |walk| order_seqs(ours, theirs, walk))
        }
        _ => match a.as_float().zip(b.as_float()) {
            Some((a, b)) => Ok(a.partial_cmp(&b)),
            None => fail!("cannot compare {} with {}", a.kind(), b.kind()),
        },
    }
}

/// The first items that differ decide, and otherwise the lengths.
fn order_seqs(ours: &Seq, theirs: &Seq, walk: &mut Walk) -> Result<Option<Ordering>> {
    for (a, b) in ours.items().iter().zip(&theirs.items()) {
        if !equal(a, b, walk)? {
            return order(a, b, walk);
        }
    }
    Ok(Some(ours.len().cmp(&theirs.len())))
}

struct Keyed {
    key: Obj,
    item: Obj,
}

/// A stable sort.
pub fn sort_by_key(items: Vec<Obj>, reverse: bool, mut key: impl FnMut(&Obj) -> Result) -> Result<Vec<Obj>> {
    let keyed = items.into_iter().map(|item| Ok(Keyed { key: key(&item)?, item })).collect::<Result<Vec<_>>>()?;
    let overtakes = if reverse { Ordering::Greater } else { Ordering::Less };
    Ok(merge_sort(keyed, overtakes)?.into_iter().map(|keyed| keyed.item).collect())
}

/// The standard library's sort cannot stop at an error, and may panic where the order is not total.
fn merge_sort(mut left: Vec<Keyed>, overtakes: Ordering) -> Result<Vec<Keyed>> {
    if left.len() < 2 {
        return Ok(left);
    }
    let mut right = merge_sort(left.split_off(left.len() / 2), overtakes)?.into_iter().peekable();
    let mut merged = Vec::with_capacity(left.len() + right.len());
    for ours in merge_sort(left, overtakes)? {
        while let Some(theirs) = right.peek()
            && theirs.key.order(&ours.key)? == Some(overtakes)
        {
            merged.extend(right.next());
        }
        merged.push(ours);
    }
    merged.extend(right);
    Ok(merged)
}
