//! The Python code that a project has at hand, as far as its text tells: the site's own, and what it may borrow.

mod distribution;
mod lenders;
mod packages;
mod scan;
mod site_files;
mod statements;
mod usage;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use brine_data::{Dict, Value};
use brine_wire::{Context, Digest, OnController, PythonKind, PythonSetup, Result, frame};

pub use packages::Packages;
pub use usage::calls_within;

use crate::config::Config;
use crate::config::settings::PerHost;
use crate::fileserver::FileServer;
use site_files::Found;

pub struct Site {
    /// For the controller's own interpreter.
    pub setup: PythonSetup,
    pub packages: Packages,
    /// Each file's bytes, by its path, such as `_modules/a.py`.
    pub sources: Dict,
    /// Those of them that hosts get.
    pub host_sources: Dict,
    host_digest: Option<Digest>,
    function_digest: OnceLock<Option<Digest>>,
}

impl Site {
    pub fn read(config: &Config, files: &FileServer, controller_functions: Vec<String>) -> Result<Self> {
        let packages = Packages::configured(&config.python.python_packages)?;
        let mut found = Found::new(config, files);
        found.add_kinds(&PythonKind::FOR_HOSTS)?;
        let host_sources = found.sources();
        found.add_kinds(&PythonKind::FOR_CONTROLLER)?;
        let sources = found.sources();

        let on_controller = OnController {
            cache: config.cache_dir(),
            working_directory: std::env::current_dir().unwrap_or_else(|_| "/".into()),
            package_folders: packages.folders().to_vec(),
        };
        let setup = PythonSetup {
            interpreter: packages.interpreter().map(|program| program.display().to_string()),
            timeout: config.running.python_timeout,
            modules: found.modules,
            sources: digest_of(&sources)?,
            controller_functions,
            borrows: !packages.folders().is_empty(),
            providers: Default::default(),
            state_aggregate: config.per_host.state_aggregate.clone(),
            on_controller: Some(on_controller.into()),
        };
        Ok(Self {
            setup,
            packages,
            sources,
            host_digest: digest_of(&host_sources)?,
            host_sources,
            function_digest: OnceLock::new(),
        })
    }

    /// Of all the site's code that a function or a grain may run on a host.
    pub fn function_digest(&self) -> Option<Digest> {
        let code = self.host_sources.iter().filter(|(path, _)| !path.to_string().starts_with("_states/"));
        *self.function_digest.get_or_init(|| digest_of(&code.collect()).ok().flatten())
    }

    /// That of the code which adds to the grains, if there is any.
    pub fn grains_digest(&self) -> Option<Digest> {
        self.setup.has_grains().then(|| self.function_digest()).flatten()
    }

    /// Whether the site's own file may, or with `borrows` a lent one. Where that cannot be told, one may.
    pub fn may_define(&self, kind: PythonKind, name: &str, borrows: bool) -> bool {
        self.setup.claimant(kind, name).is_some() || (borrows && !matches!(self.packages.lender(kind, name), Ok(None)))
    }

    /// A project with no Python sends a host nothing about it.
    pub fn setup_for_host(&self, settings: &PerHost) -> PythonSetup {
        let modules = self.setup.modules.iter().filter(|file| PythonKind::FOR_HOSTS.contains(&file.kind));
        let providers = settings.providers.iter().map(|(module, file)| (module.to_string(), file.to_string()));
        let setup = PythonSetup {
            interpreter: settings.python3_bin.as_ref().filter(|name| name.is_truthy()).map(Value::to_string),
            modules: modules.cloned().collect(),
            sources: self.host_digest,
            providers: providers.collect(),
            state_aggregate: settings.state_aggregate.clone(),
            on_controller: None,
            ..self.setup.clone()
        };
        if setup.is_in_use() { setup } else { PythonSetup { providers: setup.providers, ..PythonSetup::default() } }
    }
}

fn digest_of(sources: &Dict) -> Result<Option<Digest>> {
    let packed = frame::encode(sources).context(|| "the site has too much Python to send")?;
    Ok((!sources.is_empty()).then(|| Digest::of(&packed)))
}

/// The files below a folder, down to `depth`, by their paths from it. A folder that does not exist has none.
fn files_below(folder: &Path, depth: usize) -> Result<Vec<(String, PathBuf)>> {
    let walk = walkdir::WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_litter(&entry.file_name().to_string_lossy())) {
        let entry = match entry {
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() == std::io::ErrorKind::NotFound) => continue,
            entry => entry.context(|| format!("cannot list {}", folder.display()))?,
        };
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
            files.push((name, entry.into_path()));
        }
    }
    Ok(files)
}

/// What editors and Python itself leave beside the sources.
fn is_litter(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') || part == "__pycache__") || path.ends_with(".pyc")
}

/// A module is a `.py` file, or a folder with an `__init__.py`, that is not itself within such a folder.
fn module_name<'a>(files: &[(String, PathBuf)], path: &'a str) -> Option<&'a str> {
    let stem = path.strip_suffix("/__init__.py").or(path.strip_suffix(".py"))?;
    let is_package = |folder: &str| files.iter().any(|(name, _)| name.strip_suffix("/__init__.py") == Some(folder));
    let is_within_package = stem.match_indices('/').any(|(end, _)| is_package(&stem[..end]));
    stem.rsplit('/').next().filter(|name| !is_within_package && !name.starts_with('_') && !name.contains('.'))
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).context(|| format!("cannot read {}", path.display()))
}
