//! Dicts. Those of `grains`, `pillar` and `opts` are fetched and converted one key at a time.

use std::sync::{Arc, OnceLock};

use brine_data::{Dict, Value};
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{Key, Obj, Watcher, check_items, walk};
use crate::fault::Result;

pub type Entries = IndexMap<Key, Obj, foldhash::fast::RandomState>;

/// Gives data that holds the wanted key if there is one, or all the data for `None`.
pub type Fetch = Arc<dyn Fn(Option<&str>) -> Result<Dict> + Send + Sync>;

/// A dict within fetched data is converted key by key if it has more keys than this, as a table of users may.
const LARGE: usize = 32;

#[derive(Clone)]
enum Source {
    Unfetched(Fetch),
    Within(Part),
}

/// One dict within shared data, by the keys that lead to it.
#[derive(Clone)]
struct Part {
    whole: Dict,
    path: Vec<Value>,
}

impl Source {
    fn fetch(self, wanted: Option<&str>) -> Result<Part> {
        match self {
            Self::Unfetched(fetch) => Ok(Part { whole: fetch(wanted)?, path: Vec::new() }),
            Self::Within(part) => Ok(part),
        }
    }
}

impl Part {
    fn dict(&self) -> &Dict {
        self.path.iter().fold(&self.whole, |outer, key| outer.get(key).and_then(Value::as_dict).unwrap_or(outer))
    }
}

/// Whether a dict is large, or has a large one among its values at any depth.
fn is_worth_deferring(dict: &Dict) -> bool {
    dict.len() > LARGE || dict.values().filter_map(Value::as_dict).any(is_worth_deferring)
}

#[derive(Default)]
pub struct Map {
    entries: Mutex<Entries>,
    /// Where the keys that are not yet among the entries are.
    source: Mutex<Option<Source>>,
    /// See [`Dict::ordered`].
    ordered: Mutex<bool>,
    /// The keys whose lists in the source stand for tuples.
    tuples: &'static [&'static str],
    pub(super) watcher: OnceLock<Watcher>,
    /// Found by their keys, but not listed: `opts` holds `grains` so, since listing it would copy them all.
    links: OnceLock<Entries>,
}

impl Map {
    pub fn new(entries: Entries, ordered: bool) -> Arc<Self> {
        let mut map = Self::default();
        map.entries = entries.into();
        map.ordered = ordered.into();
        Arc::new(map)
    }

    pub fn lazy(fetch: Fetch, tuples: &'static [&'static str], watcher: Watcher) -> Arc<Self> {
        let mut map = Self::default();
        map.source = Some(Source::Unfetched(fetch)).into();
        map.tuples = tuples;
        map.watcher = watcher.into();
        Arc::new(map)
    }

    pub fn link(&self, maps: [(&str, &Arc<Self>); 2]) {
        let entry = |(name, map): (&str, &Arc<Self>)| (Key::from(&Value::from(name)), Obj::Map(map.clone()));
        self.links.get_or_init(|| maps.into_iter().map(entry).collect());
    }

    pub fn is_ordered(&self) -> bool {
        *self.ordered.lock()
    }

    pub fn get(&self, key: &Obj) -> Result<Option<Obj>> {
        let key = Key::new(key.clone())?;
        if let Some(found) = self.links.get().and_then(|links| links.get(&key)) {
            return Ok(Some(found.clone()));
        }
        if let Some(found) = self.entries.lock().get(&key) {
            return Ok(Some(found.clone()));
        }

        let Some(source) = self.source.lock().clone() else { return Ok(None) };
        // Only a key that is text can be fetched alone.
        let Some(name) = key.get().as_str() else { return self.read(|entries| entries.get(&key).cloned()) };
        let part = source.fetch(Some(name))?;
        let Some((name, value)) = part.dict().get_key_value(name) else { return Ok(None) };
        let found = self.convert_entry(&part, name, value);
        self.entries.lock().insert(key, found.clone());
        Ok(Some(found))
    }

    pub fn insert(&self, key: Obj, value: Obj) -> Result<()> {
        let key = Key::new(key)?;
        self.edit(|entries| {
            entries.insert(key, value);
        })
    }

    pub fn len(&self) -> Result<usize> {
        let source = self.source.lock().clone();
        match source {
            Some(source) => Ok(source.fetch(None)?.dict().len()),
            None => Ok(self.entries.lock().len()),
        }
    }

    pub fn keys(&self) -> Result<Vec<Obj>> {
        self.read(|entries| entries.keys().map(|key| key.get().clone()).collect())
    }

    /// A copy, so that no lock is held while the entries are used.
    pub fn pairs(&self) -> Result<Vec<(Obj, Obj)>> {
        self.read(|entries| entries.iter().map(|(key, value)| (key.get().clone(), value.clone())).collect())
    }

    pub fn copy(&self) -> Result<Arc<Self>> {
        Ok(Self::new(self.read(Entries::clone)?, self.is_ordered()))
    }

    /// Over the keys and values fetched so far. `measure` must not look at this dict.
    pub fn total(&self, measure: impl Fn(&Obj) -> usize) -> usize {
        self.entries.lock().iter().map(|(key, value)| measure(key.get()) + measure(value)).sum()
    }

    /// `change` must not look into the values, as one may be this dict.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Entries) -> T) -> Result<T> {
        self.fetch_all()?;
        if let Some(watcher) = self.watcher.get() {
            watcher.note_change();
        }
        let mut entries = self.entries.lock();
        let result = change(&mut entries);
        check_items(entries.len())?;
        Ok(result)
    }

    fn read<T>(&self, look: impl FnOnce(&Entries) -> T) -> Result<T> {
        self.fetch_all()?;
        Ok(look(&self.entries.lock()))
    }

    /// Puts all entries in the source's order. Those converted earlier are kept, as the template may hold them.
    fn fetch_all(&self) -> Result<()> {
        let Some(source) = self.source.lock().clone() else { return Ok(()) };
        let part = source.fetch(None)?;
        let all = part.dict();
        let mut entries = self.entries.lock();
        let mut converted = std::mem::take(&mut *entries);
        for (name, value) in all.iter() {
            let key = Key::from(name);
            let value = converted.swap_remove(&key).unwrap_or_else(|| self.convert_entry(&part, name, value));
            entries.insert(key, value);
        }
        *self.source.lock() = None;
        *self.ordered.lock() = all.ordered;
        Ok(())
    }

    fn convert_entry(&self, within: &Part, name: &Value, value: &Value) -> Obj {
        match value {
            Value::List(items) if name.as_str().is_some_and(|name| self.tuples.contains(&name)) => {
                super::Kind::Tuple.of(items)
            }
            Value::Dict(dict) if is_worth_deferring(dict) => {
                let mut part = within.clone();
                part.path.push(name.clone());
                let mut map = Self::default();
                map.source = Some(Source::Within(part)).into();
                map.ordered = dict.ordered.into();
                map.watcher = self.watcher.clone();
                Obj::Map(Arc::new(map))
            }
            _ => Obj::from_data(value, self.watcher.get()),
        }
    }
}

impl Drop for Map {
    fn drop(&mut self) {
        walk::release(self.entries.get_mut().drain(..).map(|(_, value)| value));
    }
}

impl Obj {
    pub fn dict<K: Into<Self>>(pairs: impl IntoIterator<Item = (K, Self)>) -> Result {
        let entries = pairs.into_iter().map(|(key, value)| Ok((Key::new(key.into())?, value)));
        Ok(Self::Map(Map::new(entries.collect::<Result<_>>()?, false)))
    }
}
