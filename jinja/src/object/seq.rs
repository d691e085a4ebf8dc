//! Lists, and Python's other sequences.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Obj, Watcher, check_items, walk};
use crate::fault::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    List,
    Tuple,
    /// A tuple from `groupby`, whose items have names.
    Group,
    /// It keeps the order of insertion, where Python's order is arbitrary.
    Set,
    /// Start, stop and step.
    Range([i64; 3]),
    /// `keys`, `values` or `items` of a dict.
    View(&'static str),
    /// The result of `map`, `select` and the like. It is true even when empty.
    Generator,
}

impl Kind {
    pub fn same_type(self, other: Self) -> bool {
        use Kind::{Group, Range, Tuple};
        self == other || matches!((self, other), (Tuple | Group, Tuple | Group) | (Range(_), Range(_)))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::List => "a list",
            Self::Tuple | Self::Group => "a tuple",
            Self::Set => "a set",
            Self::Range(_) => "a range",
            Self::View(_) => "a view of a dict (add |list)",
            Self::Generator => "a generator (add |list)",
        }
    }

    pub fn of(self, items: impl IntoIterator<Item = impl Into<Obj>>) -> Obj {
        Obj::Seq(Seq::new(self, items.into_iter().map(Into::into).collect()))
    }
}

pub struct Seq {
    pub kind: Kind,
    items: Mutex<Vec<Obj>>,
    pub(super) watcher: OnceLock<Watcher>,
}

impl Seq {
    pub fn new(kind: Kind, items: Vec<Obj>) -> Arc<Self> {
        Arc::new(Self { kind, items: items.into(), watcher: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.items.lock().len()
    }

    pub fn get(&self, position: usize) -> Option<Obj> {
        self.items.lock().get(position).cloned()
    }

    /// A copy, so that no lock is held while the items are used.
    pub fn items(&self) -> Vec<Obj> {
        self.items.lock().clone()
    }

    pub fn holds(&self, wanted: &Obj) -> Result<bool> {
        // Comparing with a scalar looks into no item, so it can be done under the lock.
        let found = if matches!(wanted, Obj::Seq(_) | Obj::Map(_)) {
            wanted.position_in(&self.items())
        } else {
            wanted.position_in(&self.items.lock())
        };
        found.map(|position| position.is_some())
    }

    /// `measure` must not look at this list.
    pub fn total(&self, measure: impl Fn(&Obj) -> usize) -> usize {
        self.items.lock().iter().map(measure).sum()
    }

    /// `change` must not look into the items, as one may be this list.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Vec<Obj>) -> T) -> Result<T> {
        if let Some(watcher) = self.watcher.get() {
            watcher.note_change();
        }
        let mut items = self.items.lock();
        let result = change(&mut items);
        check_items(items.len())?;
        Ok(result)
    }
}

impl Drop for Seq {
    fn drop(&mut self) {
        walk::release(self.items.get_mut().drain(..));
    }
}
