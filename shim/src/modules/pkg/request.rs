//! The arguments that say which packages are meant, and how to treat them.

use brine_data::{Dict, Value};
use brine_macros::Params;
use brine_wire::{Args, Binder, CallError, FromArg, Params as _, Result};

/// `pkgs` or `sources`: names, each alone or with its version or its source.
#[derive(Clone, Default)]
pub struct PackageList {
    pub entries: Vec<(String, Option<String>)>,
}

impl FromArg for PackageList {
    fn from_arg(value: Value) -> Result<Self, String> {
        let expected = || "a list of names, or of 'name: value' pairs".to_owned();
        let mut list = Self::default();
        for item in value.as_items() {
            let pairs: Vec<_> = match item.as_dict() {
                Some(pairs) => pairs.iter().collect(),
                None => vec![(item, &Value::None)],
            };
            for (name, detail) in pairs {
                let name = String::from_arg(name.clone()).map_err(|_| expected())?;
                list.add(name, Option::from_arg(detail.clone()).map_err(|_| expected())?);
            }
        }
        Ok(list)
    }
}

impl PackageList {
    /// `pkgs` where it is given, and otherwise `name` at `version`.
    pub fn or_named(pkgs: Option<Self>, name: String, version: Option<String>) -> Self {
        pkgs.unwrap_or_else(|| {
            let mut list = Self::default();
            list.add(name, version);
            list
        })
    }

    /// As [`Self::or_named`], for a function: its `name` may hold several, with commas between.
    pub fn of_call(pkgs: Option<Self>, name: Option<String>, version: Option<String>) -> Result<Self> {
        if let Some(pkgs) = pkgs {
            return Ok(pkgs);
        }
        let names = name.ok_or_else(|| CallError::bad_argument("give a package's name, or pkgs"))?;
        let version = version.filter(|version| is_set(version));
        Ok(Self { entries: names.split(',').map(|name| (name.trim().into(), version.clone())).collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        self.entries.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Also reads `name=version`. Of two entries with one name, the later stays.
    fn add(&mut self, name: String, detail: Option<String>) {
        let (name, detail) = match name.split_once('=') {
            Some((name, version)) if detail.is_none() => (name.into(), Some(version.into())),
            _ => (name, detail.filter(|detail| is_set(detail))),
        };
        self.entries.retain(|(known, _)| *known != name);
        self.entries.push((name, detail));
    }
}

/// Trees write False for no version and no repository.
fn is_set(text: &str) -> bool {
    !matches!(text, "" | "False")
}

/// Each package manager uses those that it knows.
#[derive(Clone, Params)]
pub struct Options {
    pub fromrepo: Option<String>,
    repo: Option<String>,
    #[default(false)]
    pub skip_verify: bool,
    #[default(0)]
    pub cache_valid_time: u64,
    pub install_recommends: Option<bool>,
    #[default(false)]
    pub no_recommends: bool,
    #[default(false)]
    pub only_upgrade: bool,
    #[default(false)]
    pub force_yes: bool,
    #[default(false)]
    pub force_conf_new: bool,
    #[default(false)]
    pub allow_downgrades: bool,
    #[default(false)]
    pub update_holds: bool,
    #[default(false)]
    downloadonly: bool,
    #[default(false)]
    download_only: bool,
    pub enablerepo: Vec<String>,
    pub disablerepo: Vec<String>,
    pub disableexcludes: Option<String>,
    pub exclude: Vec<String>,
    pub setopt: Vec<String>,
    pub sysupgrade: Option<bool>,
    pub env: Vec<Dict>,
    /// False keeps what looks like an architecture at the end of a name.
    #[default(true)]
    pub normalize: bool,
}

impl Options {
    /// With every default.
    pub fn plain() -> Result<Self> {
        Self::bind(&mut Binder::new(Args::default()))
    }

    pub fn repository(&self) -> Option<&str> {
        self.fromrepo.as_deref().or(self.repo.as_deref()).filter(|name| is_set(name))
    }

    pub fn only_downloads(&self) -> bool {
        self.downloadonly || self.download_only
    }

    pub fn recommends(&self) -> Option<bool> {
        if self.no_recommends { Some(false) } else { self.install_recommends }
    }
}

/// Salt's arguments for an upgrade that brine refuses, each with whether it is on by default. Most are dnf's options.
pub const LACKING_FOR_UPGRADE: &[(&str, bool)] = &[
    ("root", false),
    ("diff_attr", false),
    ("branch", false),
    ("dryrun", false),
    ("novendorchange", false),
    ("minimal", false),
    ("obsoletes", true),
    ("bugfix", false),
    ("enhancement", false),
    ("advisory", false),
    ("advisories", false),
    ("cve", false),
    ("cves", false),
    ("bz", false),
    ("sec_severity", false),
    ("secseverity", false),
    ("nobest", false),
    ("allowerasing", false),
    ("skip_broken", false),
    ("assumeno", false),
    ("best", false),
    ("bzs", false),
    ("cacheonly", false),
    ("destdir", false),
    ("disableplugin", false),
    ("downloaddir", false),
    ("enableplugin", false),
    ("installroot", false),
    ("newpackage", false),
    ("nodocs", false),
    ("nogpgcheck", false),
    ("noplugins", false),
    ("releasever", false),
];
