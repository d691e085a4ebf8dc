//! Remembers the `sdb://` references and age messages that a host has put in its grains.
//!
//! Pillar often repeats a grain, so such text can turn up where it looks like the operator's. By then the host may
//! have taken it out of its grains again.

use std::collections::HashSet;
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Result, fail};
use parking_lot::Mutex;

/// As [`squeezed`] writes them.
const MARKERS: [&str; 2] = ["sdb://", "-----beginage"];
const MAX_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Planted(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    /// Grains seldom change, and are searched only when they have.
    last: Option<Arc<Dict>>,
    texts: HashSet<String>,
}

impl Planted {
    /// The grains `of_roster` are the operator's.
    pub fn note(&self, grains: &Arc<Dict>, of_roster: &Dict) -> Result<()> {
        let mut seen = self.0.lock();
        if seen.last.as_ref().is_some_and(|last| Arc::ptr_eq(last, grains)) {
            return Ok(());
        }
        let own = grains.iter().filter(|(name, value)| of_roster.get(*name) != Some(value));
        let texts = own.flat_map(|(_, value)| texts_in(value)).map(|text| squeezed(&text));
        let marked: Vec<_> = texts.filter(|text| MARKERS.iter().any(|marker| text.contains(marker))).collect();
        if seen.texts.iter().chain(&marked).map(String::len).sum::<usize>() > MAX_BYTES {
            fail!("its grains hold more than the limit of {MAX_BYTES} bytes of sdb:// references and age messages");
        }
        seen.texts.extend(marked);
        seen.last = Some(grains.clone());
        Ok(())
    }

    pub fn holds(&self, text: &str) -> bool {
        let text = squeezed(text);
        self.0.lock().texts.iter().any(|planted| planted.contains(&text))
    }
}

/// The keys and the values at any depth.
pub fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::Str(text) => vec![text.clone()],
        Value::Bytes(bytes) => vec![String::from_utf8_lossy(bytes).into()],
        Value::Dict(dict) => dict.iter().flat_map(|(key, value)| [key, value]).flat_map(texts_in).collect(),
        other => other.as_list().unwrap_or_default().iter().flat_map(texts_in).collect(),
    }
}

/// Without what a template or YAML commonly changes on the way.
fn squeezed(text: &str) -> String {
    text.replace("\\n", "").to_lowercase().split_whitespace().collect()
}
