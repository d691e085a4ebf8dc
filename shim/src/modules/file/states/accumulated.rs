//! `file.accumulated`: text that several states contribute to one file.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{Chunk, Context, RequisiteKind, Result, fail};
use parking_lot::Mutex;

use crate::host::files::UserPath;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "file", changes_nothing, leaves_memo: accumulated);

/// All that the states of this run have contributed so far.
#[derive(Default)]
pub struct Accumulators(Mutex<Vec<Accumulator>>);

struct Accumulator {
    file: PathBuf,
    name: Value,
    items: Vec<Value>,
    /// The ids of the states that depend on a contribution.
    readers: Vec<String>,
}

impl Accumulators {
    /// A template's `accumulator` variable.
    pub fn by_name(&self, file: &Path) -> Option<Dict> {
        let all = self.0.lock();
        let for_file = all.iter().filter(|accumulator| accumulator.file == file);
        let by_name: Dict = for_file.map(|accumulator| (&accumulator.name, accumulator.items.clone())).collect();
        (!by_name.is_empty()).then_some(by_name)
    }

    /// What was meant for the state `reader`, or else everything for the file.
    pub fn items_for(&self, file: &Path, reader: &str) -> Vec<Value> {
        let all = self.0.lock();
        let is_meant = |accumulator: &&Accumulator| accumulator.readers.iter().any(|id| id == reader);
        let mut chosen: Vec<_> = all.iter().filter(|accumulator| accumulator.file == file).collect();
        if chosen.iter().any(is_meant) {
            chosen.retain(is_meant);
        }
        chosen.into_iter().flat_map(|accumulator| accumulator.items.clone()).collect()
    }

    /// Adds the items that the accumulator does not hold yet.
    fn add(&self, file: PathBuf, name: Value, items: &[Value], readers: Vec<String>) {
        let mut all = self.0.lock();
        let position = match all.iter().position(|known| known.file == file && known.name == name) {
            Some(position) => position,
            None => {
                all.push(Accumulator { file, name, items: Vec::new(), readers: Vec::new() });
                all.len() - 1
            }
        };

        let accumulator = &mut all[position];
        accumulator.readers.extend(readers);
        for item in items {
            if !accumulator.items.contains(item) {
                accumulator.items.push(item.clone());
            }
        }
    }
}

/// Contribute text to the `file.managed` template or the `file.blockreplace` of `filename`.
///
/// That state must depend on this one, through `require_in` or `watch_in`.
#[state(loose)]
fn accumulated(probe: &Probe, name: Value, filename: UserPath, text: Value) -> Result<Plan> {
    if text.is_none() {
        fail!("No text supplied for accumulator");
    }
    let chunk = probe.chunk().context(|| "an accumulator needs a state run")?;
    let readers = readers_of(probe, chunk);
    if readers.is_empty() {
        fail!("Orphaned accumulator {name} in {}:{}; give it a require_in on the file's state", chunk.sls, chunk.id);
    }

    let comment = format!("Accumulator {name} for file {} was charged by text", filename.0.display());
    probe.memo::<Accumulators>().add(filename.0, name, text.as_items(), readers);
    Ok(Plan::settled(comment))
}

/// The ids of the file states that require or watch `contribution`.
fn readers_of(probe: &Probe, contribution: &Chunk) -> Vec<String> {
    let depends = |chunk: &&Chunk| {
        let kinds = [RequisiteKind::Require, RequisiteKind::Watch];
        probe.requisites_of(chunk, &kinds).any(|target| std::ptr::eq(target, contribution))
    };
    let file_states = probe.chunks().iter().filter(|chunk| chunk.module == "file");
    file_states.filter(depends).map(|chunk| chunk.id.clone()).collect()
}
