//! The package managers, behind one trait.

mod apk;
mod apt;
mod apt_policy;
mod apt_security;
mod dnf;
mod dnf_security;
mod download;
mod pacman;
mod python;
mod rpm;
mod zypper;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use brine_data::Value;
use brine_wire::{CallError, PythonKind, Result};
use linkme::distributed_slice;

use super::Options;
use super::version::Comparison;
use crate::host::process::Command;
use crate::registry::{PROVIDED, Provided};
use crate::{Host, Probe};
use python::InPython;

#[distributed_slice(PROVIDED)]
static PKG: Provided = Provided { kind: PythonKind::Modules, module: "pkg", has_provider };
#[distributed_slice(PROVIDED)]
static PKGREPO: Provided = Provided { kind: PythonKind::States, module: "pkgrepo", has_provider };

/// The versions of each package; rpm keeps several kernels.
pub type Versions = BTreeMap<String, Vec<String>>;

#[derive(Default)]
pub struct Inventory {
    pub installed: Versions,
    /// Not installed, but with files left that a purge removes.
    pub residual: Versions,
    /// Those of `residual` whose install or removal was cut short.
    pub unfinished: BTreeSet<String>,
    /// For each virtual name, the installed packages that provide it, where the same query tells.
    pub providers: BTreeMap<String, Vec<String>>,
}

/// What the repositories have of one package.
#[derive(Clone, Default)]
pub struct Offer {
    pub versions: Vec<String>,
    /// What a plain install would choose, under the host's pins and priorities.
    pub candidate: Option<String>,
    /// The versions that a pin keeps out, unless they are asked for by number.
    pub barred: Vec<String>,
    /// The provider tells only of the candidate, and may have other versions.
    pub is_partial: bool,
}

/// An upgrade of only security updates, as the package manager has rehearsed it.
#[derive(Default)]
pub struct SecurityUpgrade {
    /// The words that ask the package manager for it.
    pub requests: Vec<String>,
    /// What each package would get, the dependencies included.
    pub versions: BTreeMap<String, String>,
}

/// Which way an install moves a package.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Install,
    Upgrade,
    Downgrade,
    Reinstall,
}

/// One package of an install.
pub struct Target {
    pub name: String,
    /// One of those on offer; `None` leaves the choice to the package manager.
    pub version: Option<String>,
    /// The path of the package file, where it comes from no repository.
    pub file: Option<String>,
    pub step: Step,
}

impl Target {
    /// As most package managers take it.
    fn spelled(&self) -> String {
        let pinned = self.version.as_ref().map(|version| format!("{}={version}", self.name));
        self.file.clone().or(pinned).unwrap_or_else(|| self.name.clone())
    }
}

pub trait Provider: Sync {
    fn traits(&self) -> &'static Traits;

    fn is_python(&self) -> bool {
        false
    }

    /// The name under which [`Self::inventory`] lists a package.
    fn normalize(&self, _probe: &Probe, name: &str) -> String {
        name.into()
    }

    fn without_architecture<'n>(&self, name: &'n str) -> &'n str {
        name
    }

    fn inventory(&self, probe: &Probe) -> Result<Inventory>;

    /// For each of these names that installed packages provide, those packages, unless the inventory has them.
    fn installed_providers(&self, _probe: &Probe, _names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
        Ok(BTreeMap::new())
    }

    /// The packages in the repositories that provide a virtual name.
    fn offered_providers(&self, _probe: &Probe, _name: &str, _options: &Options) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>>;

    /// The version that each package would get from [`Self::upgrade`].
    fn upgrades(&self, probe: &Probe, dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>>;

    /// Fetches the repositories' indexes, which are a cache, and so needs no [`Host`].
    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value>;

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()>;

    /// A version is given only where several are installed.
    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], purge: bool, options: &Options) -> Result<()>;

    /// With `dist_upgrade`, an upgrade may also add and remove packages.
    fn upgrade(&self, host: &Host, dist_upgrade: bool, options: &Options) -> Result<()>;

    /// The security updates of every installed package, or `only` of some.
    fn security_upgrade(
        &self,
        _probe: &Probe,
        _only: Option<&[String]>,
        _options: &Options,
    ) -> Result<SecurityUpgrade> {
        Err(self.lacks("single out security updates"))
    }

    /// Takes the `requests` of [`Self::security_upgrade`].
    fn apply_security_upgrade(&self, _host: &Host, _requests: &[String], _options: &Options) -> Result<()> {
        Err(self.lacks("single out security updates"))
    }

    /// Puts a package's file in the cache, and returns what Salt's `pkg.download` says of it.
    fn download(&self, _host: &Host, _name: &str, _options: &Options) -> Result<Value> {
        Err(self.lacks("download packages"))
    }

    /// The name and the version in a package file.
    fn describe_file(&self, probe: &Probe, path: &Path) -> Result<(String, String)>;

    fn owner(&self, probe: &Probe, path: &str) -> Result<Option<String>>;

    fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>>;

    fn holds(&self, _probe: &Probe) -> Result<BTreeSet<String>> {
        Ok(BTreeSet::new())
    }

    /// Only some package managers have holds.
    fn set_hold(&self, _host: &Host, _name: &str, _held: bool) -> Result<()> {
        Err(self.lacks("hold packages"))
    }

    /// The packages that were installed for others which are now gone.
    fn orphans(&self, _probe: &Probe) -> Result<Vec<String>> {
        Err(self.lacks("find unused packages"))
    }

    /// Salt's `pkg.info_installed` for one package.
    fn details(&self, _probe: &Probe, _name: &str) -> Result<brine_data::Dict> {
        Err(self.lacks("describe packages"))
    }

    fn lacks(&self, what: &str) -> CallError {
        CallError::unsupported(format_args!("brine cannot {what} with {}", self.traits().name))
    }
}

/// The plain facts about a package manager.
pub struct Traits {
    pub name: &'static str,
    pub compare: Comparison,
    pub file_suffix: &'static str,
    /// A file that is replaced whenever the installed packages change, if there is one.
    pub database: Option<&'static str>,
    /// The files and folders that define the repositories.
    pub repositories: &'static [&'static str],
    /// What is renewed by a refresh, for `cache_valid_time`.
    pub indexes: Option<&'static str>,
}

struct Known {
    /// The `os_family` that uses it.
    family: &'static str,
    programs: &'static [&'static str],
    provider: &'static dyn Provider,
    /// The same, for a site that overrides some of its functions.
    overridden: InPython,
}

const fn known(family: &'static str, programs: &'static [&'static str], provider: &'static dyn Provider) -> Known {
    Known { family, programs, provider, overridden: InPython(Some(provider)) }
}

static KNOWN: [Known; 5] = [
    known("Debian", &["apt-get"], &apt::Apt),
    known("Suse", &["zypper"], &zypper::Zypper),
    known("RedHat", &dnf::PROGRAMS, &dnf::Dnf),
    known("Arch", &["pacman"], &pacman::Pacman),
    known("Alpine", &["apk"], &apk::Apk),
];

pub fn detect(probe: &Probe) -> Result<&'static dyn Provider> {
    match (native(probe), python::is_wanted(probe)?) {
        (Some(known), false) => Ok(known.provider),
        (Some(known), true) => Ok(&known.overridden),
        (None, true) => Ok(&InPython(None)),
        (None, false) => Err(CallError::unsupported(format_args!(
            "this {} host has none of apt, dnf, yum, zypper, pacman and apk, and no pkg module in Python serves it",
            probe.grain("os_family")
        ))),
    }
}

/// Goes by the `os_family` grain, and for any other family by the programs that are there.
fn native(probe: &Probe) -> Option<&'static Known> {
    let family = probe.grain("os_family");
    let is_installed = |known: &&Known| known.programs.iter().any(|name| probe.which(name).is_some());
    KNOWN.iter().find(|known| known.family == family).or_else(|| KNOWN.iter().find(is_installed))
}

fn has_provider(probe: &Probe) -> bool {
    native(probe).is_some()
}

/// A package manager's program, with the variables that `env` gives it.
fn tool(program: &str, options: &Options) -> Command {
    let mut command = Command::new(program).shown_if_live();
    for (name, value) in options.env.iter().flatten() {
        command = command.env(name.to_string(), value.to_string());
    }
    command
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn grouped(pairs: impl IntoIterator<Item = (String, String)>) -> BTreeMap<String, Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (key, item) in pairs {
        groups.entry(key).or_default().push(item);
    }
    groups
}

/// From names and versions, with the newest of each as its candidate.
fn offered(pairs: impl IntoIterator<Item = (String, String)>, compare: Comparison) -> BTreeMap<String, Offer> {
    let offer = |versions: Vec<String>| {
        let candidate = versions.iter().max_by(|a, b| compare(a, b)).cloned();
        Offer { versions, candidate, ..Offer::default() }
    };
    grouped(pairs).into_iter().map(|(name, versions)| (name, offer(versions))).collect()
}
