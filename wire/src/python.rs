//! What both sides know of a site's own Python without running it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Digest;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PythonSetup {
    /// `python3_bin`.
    pub interpreter: Option<String>,
    /// `python_timeout`, in seconds; 0 is no limit.
    pub timeout: u64,
    /// Of two that define a function, the earlier wins.
    pub modules: Vec<PythonModule>,
    /// Names the sources, which [`crate::Question::Python`] fetches.
    pub sources: Option<Digest>,
    /// What the controller answers, so that `'a.b' in __salt__` costs no round trip.
    pub controller_functions: Vec<String>,
    /// On the controller, where the sources are kept. A host keeps them beside its shim.
    pub controller_cache: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PythonKind {
    Modules,
    States,
    Grains,
    Utils,
}

/// What a file may define, going by its text. Only loading it tells what it does define.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PythonModule {
    pub kind: PythonKind,
    /// Below the file roots.
    pub path: String,
    /// The file's own name, and then its virtual ones.
    pub names: Vec<String>,
    pub functions: BTreeSet<String>,
    /// It makes up functions as it loads, so it may define any.
    pub open: bool,
}

impl PythonModule {
    fn may_define(&self, module: &str, function: &str) -> bool {
        self.names.iter().any(|name| name == module) && (self.open || self.functions.contains(function))
    }

    /// Each `module.function`, under each of the file's names.
    fn full_names(&self) -> impl Iterator<Item = String> {
        self.names.iter().flat_map(|module| self.functions.iter().map(move |function| format!("{module}.{function}")))
    }
}

impl PythonKind {
    pub const ALL: [Self; 4] = [Self::Modules, Self::States, Self::Grains, Self::Utils];

    /// Its folder in the file roots, without the underscore.
    pub fn name(self) -> &'static str {
        match self {
            Self::Modules => "modules",
            Self::States => "states",
            Self::Grains => "grains",
            Self::Utils => "utils",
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

    /// The first file that may define `module.function`. Without one, a call never needs Python.
    pub fn claimant(&self, kind: PythonKind, name: &str) -> Option<&PythonModule> {
        let (module, function) = name.split_once('.')?;
        self.of_kind(kind).find(|file| file.may_define(module, function))
    }

    /// The full names that the files may define.
    pub fn claims(&self, kind: PythonKind) -> impl Iterator<Item = String> {
        self.of_kind(kind).flat_map(PythonModule::full_names)
    }
}
