//! From the packages that are wanted to one run of the package manager.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::Dict;
use brine_wire::{CallError, Result, fail};
use tempfile::TempPath;

use super::providers::{Step, Target};
use super::version::Requirement;
use super::{Offer, Options, Packages, change};
use crate::Host;
use crate::source::{self, Location, Verification, http};

#[derive(Clone)]
pub enum Wanted {
    /// Whatever the package manager chooses; for an installed package, an upgrade.
    Any,
    /// The newest version that meets the requirement, whose text is kept for messages.
    Version(Requirement, String),
    File {
        url: String,
        verify_ssl: bool,
    },
}

/// A package file on the host, fetched if need be.
pub struct PackageFile {
    pub name: String,
    pub version: String,
    path: PathBuf,
    _download: Option<TempPath>,
}

impl Wanted {
    pub fn version(text: Option<&str>, ignore_epoch: Option<bool>) -> Result<Self> {
        match text {
            None | Some("latest") => Ok(Self::Any),
            Some(text) => Ok(Self::Version(Requirement::new(text, ignore_epoch)?, text.into())),
        }
    }

    pub fn file(name: &str, url: Option<String>, verify_ssl: bool) -> Result<Self> {
        let missing =
            || CallError::bad_argument(format_args!("sources gives no file for '{name}'; write '- {name}: SOURCE'"));
        Ok(Self::File { url: url.ok_or_else(missing)?, verify_ssl })
    }
}

impl Packages<'_> {
    pub fn fetch(&self, url: &str, verify_ssl: bool) -> Result<PackageFile> {
        let (path, download) = match Location::of(url)? {
            Location::Host(path) if path.is_absolute() && path.is_file() => (path, None),
            Location::Host(_) => return Err(CallError::blocked(format_args!("{url} does not exist on this host"))),
            _ => {
                let content = source::fetch(self.probe, url, None, &Verification { verify_ssl, ..Verification::NONE })?;
                let copy = content.to_scratch(self.probe, None, self.provider.traits().file_suffix)?;
                (copy.to_path_buf(), Some(copy))
            }
        };
        let described = self.provider.describe_file(self.probe, &path);
        let (name, version) = described.map_err(|error| error.within(http::redact(url)))?;
        Ok(PackageFile { name, version, path, _download: download })
    }

    /// The version that the repositories would give.
    pub fn choice(&self, wanted: &Wanted, offer: Option<&Offer>) -> Option<String> {
        let offer = offer?;
        match wanted {
            Wanted::Any => offer.candidate.clone(),
            // The host's pins and priorities decide among the versions that fit.
            Wanted::Version(requirement, _) => {
                let allowed = offer.versions.iter().filter(|it| requirement.is_literal() || !offer.barred.contains(it));
                offer.candidate.iter().chain(allowed).find(|it| requirement.accepts(it, self.compare())).cloned()
            }
            Wanted::File { .. } => None,
        }
    }

    /// With `refresh` unset or true, the indexes are first refreshed if that is due.
    pub fn install(
        &self,
        host: &Host,
        wanted: &[(String, Wanted)],
        (refresh, reinstall): (Option<bool>, bool),
        options: &Options,
        changes: &mut Dict,
    ) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let mut options = options.clone();
        let named: Vec<_> = wanted.iter().filter(|(_, wanted)| !matches!(wanted, Wanted::File { .. })).collect();
        let mut refreshed = refresh != Some(false) && self.refresh(&options)?;
        let insists = refresh == Some(true) && !refreshed;
        let looked_up = named.iter().filter(|(_, wanted)| insists || matches!(wanted, Wanted::Version(..)));
        let names: Vec<_> = looked_up.map(|(name, _)| name.clone()).collect();
        let mut offers = self.offers(&names, &options)?;
        // A repository may have gained the package during this run.
        if insists && named.iter().any(|(name, wanted)| self.choice(wanted, offers.get(name)).is_none()) {
            self.refresh_now(&options)?;
            (offers, refreshed) = (self.offers(&names, &options)?, true);
        }
        // Arch does not support new packages on an old system.
        options.sysupgrade.get_or_insert(refreshed);

        let mut files = Vec::new();
        let targets = wanted.iter().map(|(name, wanted)| self.target(name, wanted, &offers, reinstall, &mut files));
        let mut targets = targets.collect::<Result<Vec<_>>>()?;
        // Only apt has an option for it.
        if options.only_upgrade && self.provider.traits().name != "apt" {
            targets.retain(|target| target.step != Step::Install);
            if targets.is_empty() {
                return Ok(());
            }
        }
        let held = self.holds()?;
        let held: Vec<_> = targets.iter().map(|target| &target.name).filter(|name| held.contains(*name)).collect();
        if let Some(name) = held.first().filter(|_| !options.update_holds && self.provider.traits().name != "apt") {
            fail!("{name} is held; set update_holds to True to change it all the same");
        }
        self.track(changes, || {
            let released = held.iter().try_for_each(|name| self.provider.set_hold(host, name, false));
            let installed = released.and_then(|()| self.provider.install(host, &targets, &options));
            installed.and(held.iter().try_for_each(|name| self.provider.set_hold(host, name, true)))
        })?;
        let inventory = self.inventory()?;
        // A package manager may keep another version in place of a file's, and still succeed.
        for file in files.iter().filter(|_| !options.only_downloads()) {
            let installed = inventory.installed.get(&file.name);
            if installed.is_some_and(|versions| !versions.contains(&file.version)) {
                fail!("{} is at version {}, not the file's {}", file.name, inventory.version(&file.name), file.version);
            }
        }
        for target in targets.iter().filter(|target| target.step == Step::Reinstall) {
            let version = inventory.version(&target.name);
            changes.entry((&target.name).into()).or_insert(change(&version, &version).into());
        }
        Ok(())
    }

    fn target(
        &self,
        name: &str,
        wanted: &Wanted,
        offers: &BTreeMap<String, Offer>,
        reinstall: bool,
        files: &mut Vec<PackageFile>,
    ) -> Result<Target> {
        let has_own = offers.get(name).is_some_and(|offer| !offer.versions.is_empty());
        let mut name = name.to_owned();
        if let (Wanted::Version(..), false) = (wanted, has_own) {
            name = self.foreign(&name, offers.keys()).cloned().unwrap_or(name);
        }
        let (version, file) = match wanted {
            Wanted::Any => (None, None),
            Wanted::Version(_, text) => match (self.choice(wanted, offers.get(&name)), offers.get(&name)) {
                (Some(version), _) => (Some(version), None),
                (_, Some(offer)) if !offer.versions.is_empty() => {
                    fail!("no version of {name} matches '{text}'; there is {}", offer.versions.join(", "))
                }
                _ => fail!("no repository has the package {name}"),
            },
            Wanted::File { url, verify_ssl } => {
                let file = self.fetch(url, *verify_ssl)?;
                if file.name != name && self.provider.without_architecture(&file.name) != name {
                    fail!("{} holds the package {}, not {name}", http::redact(url), file.name);
                }
                let found = (Some(file.version.clone()), Some(file.path.to_string_lossy().into_owned()));
                name.clone_from(&file.name);
                files.push(file);
                found
            }
        };
        let inventory = self.inventory()?;
        let installed = inventory.installed.get(&name).and_then(|versions| versions.last());
        let step = match installed.map(|old| version.as_ref().map(|new| self.compare()(new, old))) {
            None => Step::Install,
            Some(None | Some(Ordering::Equal)) if reinstall => Step::Reinstall,
            Some(Some(Ordering::Less)) => Step::Downgrade,
            Some(_) => Step::Upgrade,
        };
        Ok(Target { name, version, file, step })
    }
}
