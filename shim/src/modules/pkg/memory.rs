//! What a run remembers of the package manager's answers, and when it must ask again.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::Result;
use parking_lot::Mutex;

use super::{Inventory, Options, Packages, differences};
use crate::host::kernel;
use crate::host::values::hide_credentials;

#[derive(Default)]
struct Memory {
    inventory: Remembered<Arc<Inventory>>,
    holds: Remembered<BTreeSet<String>>,
    /// The files that defined the repositories at the last refresh.
    refreshed: Mutex<Option<Vec<(PathBuf, Stamp)>>>,
    /// Package managers lock their database, so parallel states take turns.
    turn: Mutex<()>,
}

/// A provider in Python may call brine's own functions in its turn, so it has a memory and locks of its own.
#[derive(Default)]
struct OfPython(Arc<Memory>);

/// An answer, with the stamp of what it was read from.
type Remembered<T> = Mutex<Option<(Stamp, T)>>;

/// What was read still holds while its stamp is the same.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    File {
        inode: u64,
        size: u64,
        changed: (i64, i64),
    },
    /// Where there is no one file to watch, any command that the run has started may have changed the packages.
    CommandsRun(u64),
}

impl Stamp {
    fn of(path: impl AsRef<Path>) -> Option<Self> {
        let found = std::fs::metadata(path).ok()?;
        Some(Self::File { inode: found.ino(), size: found.size(), changed: (found.mtime(), found.mtime_nsec()) })
    }
}

impl Packages<'_> {
    /// Read once, and again only after something may have changed it.
    pub fn inventory(&self) -> Result<Arc<Inventory>> {
        self.remembered(&self.memory().inventory, || {
            let mut inventory = self.provider.inventory(self.probe)?;
            for versions in inventory.installed.values_mut() {
                versions.sort_by(|a, b| self.compare()(a, b));
            }
            Ok(Arc::new(inventory))
        })
    }

    /// The names of the held packages.
    pub fn holds(&self) -> Result<BTreeSet<String>> {
        self.remembered(&self.memory().holds, || self.provider.holds(self.probe))
    }

    /// Fetches the repositories' indexes, unless they are younger than `cache_valid_time`.
    pub fn refresh_now(&self, options: &Options) -> Result<Value> {
        let memory = self.memory();
        let _turn = memory.turn.lock();
        let indexes = self.provider.traits().indexes.and_then(|path| std::fs::metadata(path).ok());
        let age = indexes.and_then(|found| found.modified().ok()?.elapsed().ok());
        if age.is_some_and(|age| age.as_secs() < options.cache_valid_time) {
            return Ok(Dict::new().into());
        }

        let report = self.provider.refresh(self.probe, options).map_err(hide_credentials)?;
        *memory.refreshed.lock() = Some(self.repositories());
        Ok(report)
    }

    /// Refreshes once a run, and again after a repository has changed. Says whether it did.
    pub fn refresh(&self, options: &Options) -> Result<bool> {
        let is_due = *self.memory().refreshed.lock() != Some(self.repositories());
        if is_due {
            self.refresh_now(options)?;
        }
        Ok(is_due)
    }

    /// Does `work`, and adds each package that moved to `changes`, also where it fails half way.
    pub fn track(&self, changes: &mut Dict, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let memory = self.memory();
        let _turn = memory.turn.lock();
        let before = self.inventory()?;
        let outcome = work().map_err(hide_credentials);

        *memory.inventory.lock() = None;
        *memory.holds.lock() = None;
        changes.extend(differences(&before.installed, &self.inventory()?.installed));
        outcome
    }

    fn memory(&self) -> Arc<Memory> {
        if self.provider.is_python() { self.probe.memo::<OfPython>().0.clone() } else { self.probe.memo() }
    }

    fn remembered<T: Clone>(&self, slot: &Remembered<T>, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let database = self.provider.traits().database.and_then(Stamp::of);
        let now = database.unwrap_or(Stamp::CommandsRun(self.probe.commands_run()));
        let mut slot = slot.lock();
        if let Some((stamp, known)) = &*slot
            && *stamp == now
        {
            return Ok(known.clone());
        }
        let answer = read()?;
        *slot = Some((now, answer.clone()));
        Ok(answer)
    }

    /// Each file that defines repositories, with its stamp.
    fn repositories(&self) -> Vec<(PathBuf, Stamp)> {
        let mut files = Vec::new();
        for path in self.provider.traits().repositories.iter().map(Path::new) {
            if path.is_dir() {
                files.extend(kernel::names_in(path).iter().map(|name| path.join(name)));
            } else {
                files.push(path.to_owned());
            }
        }
        files.retain(|path| path.is_file());
        files.into_iter().filter_map(|path| Stamp::of(&path).map(|stamp| (path, stamp))).collect()
    }
}
