//! `file.accumulated`: text that several states contribute to one file.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{Chunk, Context, RequisiteKind, Result, fail};
use parking_lot::Mutex;

use crate::host::files::UserPath;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "file": accumulated);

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
        let own: Dict = all.iter().filter(|one| one.file == file).map(|one| (&one.name, one.items.clone())).collect();
        (!own.is_empty()).then_some(own)
    }

    /// What was meant for the state `reader`, or else everything for the file.
    pub fn items_for(&self, file: &Path, reader: &str) -> Vec<Value> {
        let all = self.0.lock();
        let is_meant = |one: &Accumulator| one.readers.iter().any(|id| id == reader);
        let own = || all.iter().filter(|one| one.file == file);
        let takes_all = !own().any(is_meant);
        own().filter(|one| takes_all || is_meant(one)).flat_map(|one| one.items.clone()).collect()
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
    let own = probe.chunk().context(|| "an accumulator needs a state run")?;
    let depends = |chunk: &&Chunk| {
        let kinds = [RequisiteKind::Require, RequisiteKind::Watch];
        probe.requisites_of(chunk, &kinds).any(|target| std::ptr::eq(target, own))
    };
    let readers = probe.chunks().iter().filter(|chunk| chunk.module == "file").filter(depends);
    let readers: Vec<_> = readers.map(|chunk| chunk.id.clone()).collect();
    if readers.is_empty() {
        fail!("Orphaned accumulator {name} in {}:{}; give it a require_in on the file's state", own.sls, own.id);
    }
    let comment = format!("Accumulator {name} for file {} was charged by text", filename.0.display());
    let memo = probe.memo::<Accumulators>();
    let mut all = memo.0.lock();
    let position = all.iter().position(|one| one.file == filename.0 && one.name == name).unwrap_or(all.len());
    if position == all.len() {
        all.push(Accumulator { file: filename.0, name, items: Vec::new(), readers: Vec::new() });
    }
    let accumulator = &mut all[position];
    accumulator.readers.extend(readers);
    for item in text.as_items() {
        if !accumulator.items.contains(item) {
            accumulator.items.push(item.clone());
        }
    }
    Ok(Plan::settled(comment))
}
