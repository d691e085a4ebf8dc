//! A mapping that keeps insertion order and takes any scalar as a key.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::Value;

type Entries = IndexMap<Value, Value, foldhash::fast::RandomState>;

/// Derefs to an [`IndexMap`], so `get` takes a `&str` or a `&Value`. Clones share their entries until one is changed.
#[derive(Clone, Default)]
pub struct Dict {
    entries: Arc<Entries>,
    /// Salt writes YAML with the keys of a plain dict sorted, and those of an ordered one (SLS data) as they stand.
    pub ordered: bool,
}

/// Builds a [`Dict`]: `dict! { "name" => name, "size" => 3 }`.
#[macro_export]
macro_rules! dict {
    ($($key:expr => $value:expr),* $(,)?) => {
        <$crate::Dict as FromIterator<($crate::Value, $crate::Value)>>::from_iter([
            $(($crate::Value::from($key), $crate::Value::from($value))),*
        ])
    };
}

impl Dict {
    pub fn new() -> Self {
        Self::default()
    }

    /// An existing key keeps its place.
    pub fn insert(&mut self, key: impl Into<Value>, value: impl Into<Value>) -> Option<Value> {
        self.deref_mut().insert(key.into(), value.into())
    }

    /// The other keys keep their order.
    pub fn remove(&mut self, key: &str) -> Option<Value> {
        let position = self.get_index_of(key)?;
        self.shift_remove_index(position).map(|(_, value)| value)
    }

    pub fn get_str(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn get_dict(&self, key: &str) -> Option<&Dict> {
        self.get(key)?.as_dict()
    }

    /// Whether the key is there with a truthy value.
    pub fn flag(&self, key: &str) -> bool {
        self.get(key).is_some_and(Value::is_truthy)
    }

    pub fn sorted(&self) -> Vec<(&Value, &Value)> {
        let mut entries: Vec<_> = self.iter().collect();
        entries.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        entries
    }

    /// Marks this dict and every dict within it.
    pub fn set_ordered(&mut self, ordered: bool) {
        self.ordered = ordered;
        // Entries that are right already stay shared.
        if !self.values().all(|value| value.is_marked(ordered)) {
            self.values_mut().for_each(|value| value.set_ordered(ordered));
        }
    }

    /// See [`Value::is_identical`].
    pub fn is_identical(&self, other: &Self) -> bool {
        let is_same = |((key, value), (other_key, other_value)): ((&Value, &Value), (&Value, &Value))| {
            key.is_identical(other_key) && value.is_identical(other_value)
        };
        let is_shared = Arc::ptr_eq(&self.entries, &other.entries);
        self.ordered == other.ordered && (is_shared || self.len() == other.len() && self.iter().zip(other).all(is_same))
    }

    /// See [`Value::size`].
    pub fn size(&self) -> usize {
        size_of::<Entries>() + self.iter().map(|(key, value)| key.size() + value.size()).sum::<usize>()
    }
}

impl Deref for Dict {
    type Target = Entries;

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl DerefMut for Dict {
    fn deref_mut(&mut self) -> &mut Self::Target {
        Arc::make_mut(&mut self.entries)
    }
}

impl PartialEq for Dict {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for Dict {}

impl<K: Into<Value>, V: Into<Value>> FromIterator<(K, V)> for Dict {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value.into())).collect();
        Self { entries: Arc::new(entries), ordered: false }
    }
}

impl IntoIterator for Dict {
    type Item = (Value, Value);
    type IntoIter = indexmap::map::IntoIter<Value, Value>;

    fn into_iter(self) -> Self::IntoIter {
        Arc::unwrap_or_clone(self.entries).into_iter()
    }
}

impl<'a> IntoIterator for &'a Dict {
    type Item = (&'a Value, &'a Value);
    type IntoIter = indexmap::map::Iter<'a, Value, Value>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.iter()
    }
}
