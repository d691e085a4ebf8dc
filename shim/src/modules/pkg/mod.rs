//! The host's packages, whichever program manages them.

mod functions;
mod install;
mod names;
mod providers;
mod request;
mod states;
pub mod version;

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_wire::{CallError, Result};
use parking_lot::Mutex;

pub use install::Wanted;
pub use names::Reach;
pub use providers::{Inventory, Offer, Provider, Versions};
pub use request::{LACKING_FOR_UPGRADE, Options, PackageList};

use crate::host::values::hide_credentials;
use crate::host::{Host, Probe, kernel};

pub struct Packages<'a> {
    probe: &'a Probe,
    pub provider: &'static dyn Provider,
}

/// What a run remembers, each with the stamp of what it was read from.
#[derive(Default)]
struct Memory {
    inventory: Mutex<Option<(Stamp, Arc<Inventory>)>>,
    holds: Mutex<Option<(Stamp, BTreeSet<String>)>>,
    refreshed: Mutex<Option<Vec<(PathBuf, Stamp)>>>,
    /// Package managers lock their database, so parallel states take turns.
    turn: Mutex<()>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stamp {
    File { inode: u64, size: u64, changed: (i64, i64) },
    CommandsRun(u64),
}

impl Stamp {
    fn of(path: impl AsRef<Path>) -> Option<Self> {
        let found = std::fs::metadata(path).ok()?;
        Some(Self::File { inode: found.ino(), size: found.size(), changed: (found.mtime(), found.mtime_nsec()) })
    }
}

impl<'a> Packages<'a> {
    pub fn of(probe: &'a Probe) -> Result<Self> {
        Ok(Self { probe, provider: providers::detect(probe)? })
    }

    pub fn compare(&self) -> version::Comparison {
        self.provider.traits().compare
    }

    /// The name as the inventory has it. One that a package manager would take for an option is refused.
    pub fn name(&self, name: &str) -> Result<String> {
        if name.is_empty() || name.starts_with('-') || name.ends_with('-') || name.contains(['\n', '\0']) {
            return Err(CallError::bad_argument(format_args!("'{name}' is not the name of a package")));
        }
        Ok(self.provider.normalize(self.probe, name))
    }

    pub fn normalized(&self, mut list: PackageList, options: &Options) -> Result<PackageList> {
        for (name, _) in &mut list.0 {
            let normal = self.name(name)?;
            // A colon is never part of a name, so with apt there is nothing to keep.
            if options.normalize || name.contains(':') {
                *name = normal;
            }
        }
        Ok(list)
    }

    /// Read once, and again only after something may have changed it.
    pub fn inventory(&self) -> Result<Arc<Inventory>> {
        self.remembered(&self.memory().inventory, || {
            let mut inventory = self.provider.inventory(self.probe)?;
            inventory.installed.values_mut().for_each(|versions| versions.sort_by(|a, b| self.compare()(a, b)));
            Ok(Arc::new(inventory))
        })
    }

    pub fn holds(&self) -> Result<BTreeSet<String>> {
        self.remembered(&self.memory().holds, || self.provider.holds(self.probe))
    }

    /// What the repositories have of these packages, newest first.
    pub fn offers(&self, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        if names.is_empty() {
            return Ok(BTreeMap::new());
        }
        let mut offers = self.provider.offers(self.probe, names, options).map_err(hide_credentials)?;
        for offer in offers.values_mut() {
            offer.versions.sort_by(|a, b| self.compare()(b, a));
            offer.versions.dedup();
        }
        Ok(offers)
    }

    /// For each package that is missing or has a newer candidate, that version.
    pub fn newer(&self, names: &[String], options: &Options) -> Result<BTreeMap<String, String>> {
        let (inventory, offers) = (self.inventory()?, self.offers(names, options)?);
        let newer = |name: &String| {
            let candidate = offers.get(name)?.candidate.clone()?;
            let mut installed = inventory.installed.get(name).into_iter().flatten();
            installed.all(|version| self.compare()(version, &candidate).is_lt()).then(|| (name.clone(), candidate))
        };
        Ok(names.iter().filter_map(newer).collect())
    }

    /// The version that each package would get from an upgrade of the system.
    pub fn upgrades(&self, whole: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        self.provider.upgrades(self.probe, whole, options).map_err(hide_credentials)
    }

    /// As [`Self::upgrades`], for only these packages.
    pub fn upgrades_of(&self, list: PackageList, options: &Options) -> Result<BTreeMap<String, String>> {
        let names = self.resolved(self.normalized(list, options)?, Reach::Installed, options)?.names();
        let mut upgrades = self.upgrades(true, options)?;
        upgrades.retain(|name, _| names.contains(name));
        Ok(upgrades)
    }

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
        let done = work().map_err(hide_credentials);
        memory.inventory.lock().take();
        memory.holds.lock().take();
        changes.extend(differences(&before.installed, &self.inventory()?.installed));
        done
    }

    /// Salt's `changes` for a hold that is set or released.
    pub fn hold_change(&self, held: bool) -> Dict {
        let free = if self.provider.traits().name == "apt" { "install" } else { "" };
        if held { change(free, "hold") } else { change("hold", free) }
    }

    pub fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        self.track(&mut Dict::new(), || self.provider.set_hold(host, name, held))?;
        match self.holds()?.contains(name) == held {
            true => Ok(()),
            false => Err(CallError::failed(format_args!("the hold on {name} did not change"))),
        }
    }

    /// Removes packages. A purge on apt reports what was installed apart from what had only left files.
    pub fn remove(
        &self,
        host: &Host,
        targets: &PackageList,
        purge: bool,
        options: &Options,
        changes: &mut Dict,
    ) -> Result<()> {
        let before = self.inventory()?;
        let done = match targets.0.is_empty() {
            true => return Ok(()),
            false => self.track(changes, || self.provider.remove(host, &targets.0, purge, options)),
        };
        let after = self.inventory()?;
        for name in before.unfinished.difference(&after.unfinished).filter(|_| !purge) {
            let old = joined(&before.residual, name);
            changes.entry(name.into()).or_insert(change(&old, "").into());
        }
        if purge && self.provider.traits().name == "apt" && (done.is_ok() || !changes.is_empty()) {
            let removed = differences(&before.residual, &after.residual);
            *changes = dict! { "removed" => removed, "installed" => std::mem::take(changes) };
        }
        done
    }

    fn memory(&self) -> Arc<Memory> {
        self.probe.memo()
    }

    fn remembered<T: Clone>(&self, slot: &Mutex<Option<(Stamp, T)>>, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let database = self.provider.traits().database.and_then(Stamp::of);
        let now = database.unwrap_or(Stamp::CommandsRun(self.probe.commands_run()));
        let mut slot = slot.lock();
        match &*slot {
            Some((stamp, known)) if *stamp == now => Ok(known.clone()),
            _ => Ok(slot.insert((now, read()?)).1.clone()),
        }
    }

    fn repositories(&self) -> Vec<(PathBuf, Stamp)> {
        let files = |path: &Path| match path.is_dir() {
            true => kernel::names_in(path).iter().map(|name| path.join(name)).collect(),
            false => vec![path.to_owned()],
        };
        let all = self.provider.traits().repositories.iter().map(Path::new).flat_map(files);
        all.filter(|path| path.is_file()).filter_map(|path| Stamp::of(&path).map(|stamp| (path, stamp))).collect()
    }
}

impl Inventory {
    /// The installed versions with commas between; empty where there is none.
    pub fn version(&self, name: &str) -> String {
        joined(&self.installed, name)
    }
}

pub fn change(old: &str, new: &str) -> Dict {
    dict! { "old" => old, "new" => new }
}

fn joined(list: &Versions, name: &str) -> String {
    list.get(name).map(|versions| versions.join(",")).unwrap_or_default()
}

fn differences(old: &Versions, new: &Versions) -> Dict {
    let moved: BTreeSet<_> = old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect();
    moved.into_iter().map(|name| (name, change(&joined(old, name), &joined(new, name)))).collect()
}
