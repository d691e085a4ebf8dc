//! What both sides know of Python code without running it: the site's own, and what `python_packages` lends.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use brine_data::Value;
use serde::{Deserialize, Serialize};

use crate::Digest;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PythonSetup {
    /// `python3_bin`.
    pub interpreter: Option<String>,
    /// `python_timeout`, in seconds; 0 is no limit.
    pub timeout: u64,
    /// The site's own. Of two that define a function, the earlier wins.
    pub modules: Vec<PythonModule>,
    /// Names the sources, which [`crate::Question::Python`] fetches.
    pub sources: Option<Digest>,
    /// What the controller answers, so that `'a.b' in __salt__` costs no round trip.
    pub controller_functions: Vec<String>,
    /// `python_packages` is set.
    pub borrows: bool,
    /// `providers`: for a module such as `pkg`, the name of the Python file that stands for it.
    pub providers: BTreeMap<String, String>,
    /// The setting of that name.
    pub state_aggregate: Value,
    /// `None` on a host.
    pub on_controller: Option<Box<OnController>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OnController {
    /// Where the sources are kept. A host keeps them beside its shim.
    pub cache: PathBuf,
    /// Each host's code begins there, wherever the last has gone.
    pub working_directory: PathBuf,
    /// The folders of `python_packages`, whose packages are imported where they lie.
    pub package_folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PythonKind {
    Modules,
    States,
    Grains,
    Utils,
    Pillar,
    Renderers,
    Roster,
    Runners,
    Sdb,
    Tops,
    Wrapper,
}

/// What a file may define, going by its text. Only loading it tells what it does define.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PythonModule {
    pub kind: PythonKind,
    /// Among the site's sources, or below a folder of `python_packages`.
    pub path: String,
    /// How messages name it.
    pub label: String,
    /// The file's own name, and then its virtual ones.
    pub names: Vec<String>,
    pub functions: BTreeSet<String>,
    /// It makes up functions as it loads, so it may define any.
    pub open: bool,
}

/// What one `import` statement can name in `python_packages`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PythonPackage {
    /// Of its files, which [`crate::Question::PackageFiles`] fetches. `None` if it cannot work without compiled code.
    pub digest: Option<Digest>,
    /// A host's own copy is better, if it has one.
    pub yields_to_host: bool,
    /// The oldest Python that it runs on, such as `[3, 9]`. Empty if it does not say.
    pub oldest_python: Vec<u32>,
}

impl PythonModule {
    /// `name` is `module.function`.
    pub fn may_define(&self, name: &str) -> bool {
        let Some((module, function)) = name.split_once('.') else { return false };
        self.names.iter().any(|known| known == module) && self.may_have(function)
    }

    pub fn may_have(&self, function: &str) -> bool {
        self.open || self.functions.contains(function)
    }

    /// Each `module.function`, under each of the file's names.
    pub fn full_names(&self) -> impl Iterator<Item = String> {
        self.names.iter().flat_map(|module| self.functions.iter().map(move |function| format!("{module}.{function}")))
    }
}

impl PythonKind {
    /// No file of another kind is sent to a host.
    pub const FOR_HOSTS: [Self; 4] = [Self::Modules, Self::States, Self::Grains, Self::Utils];
    pub const FOR_CONTROLLER: [Self; 7] =
        [Self::Pillar, Self::Renderers, Self::Roster, Self::Runners, Self::Sdb, Self::Tops, Self::Wrapper];

    /// Its folder in the file roots, without the underscore.
    pub fn name(self) -> &'static str {
        match self {
            Self::Modules => "modules",
            Self::States => "states",
            Self::Grains => "grains",
            Self::Utils => "utils",
            Self::Pillar => "pillar",
            Self::Renderers => "renderers",
            Self::Roster => "roster",
            Self::Runners => "runners",
            Self::Sdb => "sdb",
            Self::Tops => "tops",
            Self::Wrapper => "wrapper",
        }
    }
}

impl PythonSetup {
    pub fn of_kind(&self, kind: PythonKind) -> impl Iterator<Item = &PythonModule> {
        self.modules.iter().filter(move |module| module.kind == kind)
    }

    pub fn has_grains(&self) -> bool {
        self.of_kind(PythonKind::Grains).next().is_some()
    }

    /// Whether any call could need Python.
    pub fn is_in_use(&self) -> bool {
        self.borrows || !self.modules.is_empty()
    }

    /// The first of the site's files that may define `module.function`.
    pub fn claimant(&self, kind: PythonKind, name: &str) -> Option<&PythonModule> {
        self.of_kind(kind).find(|file| file.may_define(name))
    }

    /// The full names that the site's files may define.
    pub fn claims(&self, kind: PythonKind) -> impl Iterator<Item = String> {
        self.of_kind(kind).flat_map(PythonModule::full_names)
    }
}
