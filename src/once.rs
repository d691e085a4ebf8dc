//! Results that many hosts' threads may want at the same time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use brine_wire::Result;
use parking_lot::Mutex;

type Slot<T> = Arc<OnceLock<Result<T>>>;

/// The first to ask for a key computes its result, and the others wait for that key alone.
pub struct Once<K, T>(Mutex<HashMap<K, Slot<T>>>);

impl<K, T> Default for Once<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T: Clone> Once<K, T> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let slot = self.0.lock().entry(key).or_default().clone();
        slot.get_or_init(compute).clone()
    }

    pub fn is_ready(&self, key: &K) -> bool {
        self.0.lock().get(key).is_some_and(|slot| slot.get().is_some())
    }

    pub fn set(&self, key: K, value: T) {
        self.0.lock().insert(key, Arc::new(Ok(value).into()));
    }

    pub fn forget(&self, is_stale: impl Fn(&K) -> bool) {
        self.0.lock().retain(|key, _| !is_stale(key));
    }
}
