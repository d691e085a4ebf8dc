//! The `pkg` states and functions, with apt, dnf, yum, zypper, pacman, apk or a provider in Python.
//!
//! [`Packages`] decides what is to be done, the same way on every system. A provider only speaks to its tool.

mod functions;
mod holds;
mod install;
mod memory;
mod names;
mod providers;
mod request;
mod security;
mod states;
pub mod version;

use std::collections::{BTreeMap, BTreeSet};

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result, fail};

use install::{Refresh, Wanted};
use names::Reach;
use providers::{Inventory, Offer, Provider, Versions};
pub use request::Options;
use request::{LACKING_FOR_UPGRADE, PackageList};

use crate::host::values::hide_credentials;
use crate::{Host, Probe};

/// The host's packages, as its package manager sees them.
pub struct Packages<'a> {
    probe: &'a Probe,
    pub provider: &'static dyn Provider,
}

impl<'a> Packages<'a> {
    pub fn of(probe: &'a Probe) -> Result<Self> {
        Ok(Self { probe, provider: providers::detect(probe)? })
    }

    /// How this package manager orders versions.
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
        for (name, _) in &mut list.entries {
            let normal = self.name(name)?;
            // A colon is never part of a name, so with apt there is nothing to keep.
            if options.normalize || name.contains(':') {
                *name = normal;
            }
        }
        Ok(list)
    }

    fn is_apt(&self) -> bool {
        self.provider.traits().name == "apt"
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
        let inventory = self.inventory()?;
        let offers = self.offers(names, options)?;

        let mut newer = BTreeMap::new();
        for name in names {
            let Some(candidate) = offers.get(name).and_then(|offer| offer.candidate.as_ref()) else { continue };
            let mut installed = inventory.installed.get(name).into_iter().flatten();
            if installed.all(|version| self.compare()(version, candidate).is_lt()) {
                newer.insert(name.clone(), candidate.clone());
            }
        }
        Ok(newer)
    }

    /// The version that each package would get from an upgrade of the system.
    pub fn upgrades(&self, dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        self.provider.upgrades(self.probe, dist_upgrade, options).map_err(hide_credentials)
    }

    /// As [`Self::upgrades`], for only these packages.
    pub fn upgrades_of(&self, list: PackageList, options: &Options) -> Result<BTreeMap<String, String>> {
        let names = self.resolved(self.normalized(list, options)?, Reach::Installed, options)?.names();
        let mut upgrades = self.upgrades(true, options)?;
        upgrades.retain(|name, _| names.contains(name));
        Ok(upgrades)
    }

    /// Fails unless each package has at least the version that was foreseen.
    pub fn check_arrival(&self, foreseen: &BTreeMap<String, String>, options: &Options) -> Result<()> {
        let inventory = self.inventory()?;
        let has_arrived = |name: &String, wanted: &String| {
            inventory.installed.get(name).into_iter().flatten().any(|version| self.compare()(version, wanted).is_ge())
        };
        let missing = foreseen.iter().filter(|(name, version)| !has_arrived(name, version));
        let failed: Vec<_> = missing.map(|(name, _)| name.as_str()).collect();
        if !failed.is_empty() && !options.only_downloads() {
            fail!("The following packages failed to update: {}", failed.join(", "));
        }
        Ok(())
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
        if targets.is_empty() {
            return Ok(());
        }
        let outcome = self.track(changes, || self.provider.remove(host, &targets.entries, purge, options));
        let after = self.inventory()?;

        if !purge {
            // A half-installed package never counted as installed, so `track` has not seen it go.
            for name in before.unfinished.difference(&after.unfinished) {
                let old = joined(&before.residual, name);
                changes.entry(name.into()).or_insert(change(&old, "").into());
            }
        } else if self.is_apt() && (outcome.is_ok() || !changes.is_empty()) {
            let removed = differences(&before.residual, &after.residual);
            *changes = dict! { "removed" => removed, "installed" => std::mem::take(changes) };
        }
        outcome
    }
}

impl Inventory {
    /// The installed versions with commas between; empty where there is none.
    pub fn version(&self, name: &str) -> String {
        joined(&self.installed, name)
    }
}

/// Salt's account of one package, in which empty text means that it is not installed.
pub fn change(old: &str, new: &str) -> Dict {
    dict! { "old" => old, "new" => new }
}

fn joined(list: &Versions, name: &str) -> String {
    list.get(name).map(|versions| versions.join(",")).unwrap_or_default()
}

/// A change for each package whose versions differ.
fn differences(old: &Versions, new: &Versions) -> Dict {
    let moved: BTreeSet<_> = old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect();
    moved.into_iter().map(|name| (name, change(&joined(old, name), &joined(new, name)))).collect()
}
