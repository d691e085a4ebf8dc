//! From the packages that are wanted to one run of the package manager.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::Dict;
use brine_wire::{CallError, Result, fail};
use tempfile::TempPath;

use super::providers::{Step, Target};
use super::version::Requirement;
use super::{Inventory, Offer, Options, Packages, change};
use crate::Host;
use crate::source::url::redact;
use crate::source::{self, Location, Verification};

type Offers = BTreeMap<String, Offer>;

/// What is asked for of one package.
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

/// Whether the repositories' indexes are fetched before an install.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refresh {
    Never,
    /// Once a run, and again after a repository has changed.
    IfDue,
    /// Also where the indexes lack something that is wanted.
    IfDueOrLacking,
}

impl Refresh {
    /// From the argument `refresh`.
    pub fn of(argument: Option<bool>) -> Self {
        match argument {
            Some(false) => Self::Never,
            None => Self::IfDue,
            Some(true) => Self::IfDueOrLacking,
        }
    }
}

/// A package file on the host, fetched if need be.
pub struct PackageFile {
    pub name: String,
    pub version: String,
    path: PathBuf,
    /// Deletes the fetched copy when this is dropped.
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
        let (name, version) = described.map_err(|error| error.within(redact(url)))?;
        Ok(PackageFile { name, version, path, _download: download })
    }

    /// The version that the repositories would give.
    pub fn choice(&self, wanted: &Wanted, offer: Option<&Offer>) -> Option<String> {
        let offer = offer?;
        match wanted {
            Wanted::Any => offer.candidate.clone(),
            // The host's pins and priorities decide among the versions that fit.
            Wanted::Version(requirement, text) => {
                let is_allowed = |version: &&String| requirement.is_literal() || !offer.barred.contains(version);
                let mut preferred = offer.candidate.iter().chain(offer.versions.iter().filter(is_allowed));
                let fitting = preferred.find(|version| requirement.accepts(version, self.compare())).cloned();
                let may_have_it = offer.is_partial && requirement.is_exact();
                fitting.or_else(|| may_have_it.then(|| text.trim_start_matches('=').trim().into()))
            }
            Wanted::File { .. } => None,
        }
    }

    /// Installs, upgrades or downgrades all that is wanted in one transaction, and adds what moved to `changes`.
    pub fn install(
        &self,
        host: &Host,
        wanted: &[(String, Wanted)],
        refresh: Refresh,
        reinstall: bool,
        options: &Options,
        changes: &mut Dict,
    ) -> Result<()> {
        if wanted.is_empty() {
            return Ok(());
        }
        let (offers, has_refreshed) = self.look_up(wanted, refresh, options)?;
        let mut options = options.clone();
        // Arch does not support new packages on an old system.
        options.sysupgrade.get_or_insert(has_refreshed);

        let mut files = Vec::new();
        let mut targets = Vec::new();
        for (name, wanted) in wanted {
            targets.push(self.target(name, wanted, &offers, reinstall, &mut files)?);
        }
        // Only apt has an option for it.
        if options.only_upgrade && !self.is_apt() {
            targets.retain(|target| target.step != Step::Install);
            if targets.is_empty() {
                return Ok(());
            }
        }

        self.install_past_holds(host, &targets, &options, changes)?;

        let inventory = self.inventory()?;
        if !options.only_downloads() {
            check_versions_of_files(&inventory, &files)?;
        }
        // A reinstall moves no version, and is a change all the same.
        for target in targets.iter().filter(|target| target.step == Step::Reinstall) {
            let version = inventory.version(&target.name);
            changes.entry((&target.name).into()).or_insert(change(&version, &version).into());
        }
        Ok(())
    }

    /// What the repositories have of the packages whose version must be chosen here, and whether it refreshed.
    fn look_up(&self, wanted: &[(String, Wanted)], refresh: Refresh, options: &Options) -> Result<(Offers, bool)> {
        let has_refreshed = refresh != Refresh::Never && self.refresh(options)?;
        let may_refresh_again = refresh == Refresh::IfDueOrLacking && !has_refreshed;

        let is_looked_up = |wanted: &Wanted| match wanted {
            Wanted::Any => may_refresh_again,
            Wanted::Version(..) => true,
            Wanted::File { .. } => false,
        };
        let looked_up: Vec<_> = wanted.iter().filter(|(_, wanted)| is_looked_up(wanted)).collect();
        let names: Vec<_> = looked_up.iter().map(|(name, _)| name.clone()).collect();
        let offers = self.offers(&names, options)?;

        // A repository may have gained the package during this run.
        if may_refresh_again && looked_up.iter().any(|(name, wanted)| self.choice(wanted, offers.get(name)).is_none()) {
            self.refresh_now(options)?;
            return Ok((self.offers(&names, options)?, true));
        }
        Ok((offers, has_refreshed))
    }

    /// Releases the holds on the targets for the install, and sets them again even where it fails.
    fn install_past_holds(&self, host: &Host, targets: &[Target], options: &Options, changes: &mut Dict) -> Result<()> {
        let holds = self.holds()?;
        let held: Vec<_> = targets.iter().map(|target| &target.name).filter(|name| holds.contains(*name)).collect();
        if let Some(name) = held.first()
            && !options.update_holds
            && !self.is_apt()
        {
            fail!("{name} is held; set update_holds to True to change it all the same");
        }

        let set_holds = |is_held: bool| held.iter().try_for_each(|name| self.provider.set_hold(host, name, is_held));
        self.track(changes, || {
            let installed = set_holds(false).and_then(|()| self.provider.install(host, targets, options));
            let restored = set_holds(true);
            installed.and(restored)
        })
    }

    /// What to ask the package manager for. A file is added to `files`, which keeps it until the install is over.
    fn target(
        &self,
        name: &str,
        wanted: &Wanted,
        offers: &Offers,
        reinstall: bool,
        files: &mut Vec<PackageFile>,
    ) -> Result<Target> {
        let (name, version, file) = match wanted {
            Wanted::Any => (name.to_owned(), None, None),
            Wanted::Version(_, text) => {
                let name = self.offered_name(name, offers);
                let version = self.required_choice(name, wanted, text, offers.get(name))?;
                (name.to_owned(), Some(version), None)
            }
            Wanted::File { url, verify_ssl } => {
                let file = self.fetch(url, *verify_ssl)?;
                if file.name != name && self.provider.without_architecture(&file.name) != name {
                    fail!("{} holds the package {}, not {name}", redact(url), file.name);
                }
                let path = file.path.to_string_lossy().into_owned();
                let found = (file.name.clone(), Some(file.version.clone()), Some(path));
                files.push(file);
                found
            }
        };
        let step = self.step(&name, version.as_deref(), reinstall)?;
        Ok(Target { name, version, file, step })
    }

    /// The name itself, unless the repositories have the package only for a foreign architecture.
    fn offered_name<'n>(&self, name: &'n str, offers: &'n Offers) -> &'n str {
        if offers.get(name).is_some_and(|offer| !offer.versions.is_empty()) {
            return name;
        }
        self.foreign(name, offers.keys()).map_or(name, String::as_str)
    }

    /// As [`Self::choice`], with an error that says what there is in place of `text`.
    fn required_choice(&self, name: &str, wanted: &Wanted, text: &str, offer: Option<&Offer>) -> Result<String> {
        if let Some(version) = self.choice(wanted, offer) {
            return Ok(version);
        }
        match offer {
            Some(offer) if !offer.versions.is_empty() => {
                fail!("no version of {name} matches '{text}'; there is {}", offer.versions.join(", "))
            }
            _ => fail!("no repository has the package {name}"),
        }
    }

    /// Which way the package moves. Without a version, the package manager chooses the newest.
    fn step(&self, name: &str, version: Option<&str>, reinstall: bool) -> Result<Step> {
        let inventory = self.inventory()?;
        let Some(installed) = inventory.installed.get(name).and_then(|versions| versions.last()) else {
            return Ok(Step::Install);
        };
        Ok(match version.map(|version| self.compare()(version, installed)) {
            None | Some(Ordering::Equal) if reinstall => Step::Reinstall,
            Some(Ordering::Less) => Step::Downgrade,
            _ => Step::Upgrade,
        })
    }
}

/// A package manager may keep another version in place of a file's, and still succeed.
fn check_versions_of_files(inventory: &Inventory, files: &[PackageFile]) -> Result<()> {
    for file in files {
        let installed = inventory.installed.get(&file.name);
        if installed.is_some_and(|versions| !versions.contains(&file.version)) {
            fail!("{} is at version {}, not the file's {}", file.name, inventory.version(&file.name), file.version);
        }
    }
    Ok(())
}
