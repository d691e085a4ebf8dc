//! The site's own Python in the file roots: `_modules`, `_states`, `_grains` and `_utils`.

mod scan;

use std::collections::BTreeMap;
use std::fs;

use brine_data::{Dict, Value};
use brine_wire::{Context, Digest, PythonKind, PythonModule, PythonSetup, Result, frame};

use crate::config::Config;
use crate::config::settings::PerHost;
use crate::fileserver::{FileServer, Listing, Url};

pub struct Site {
    /// For the controller's own interpreter.
    pub setup: PythonSetup,
    /// Each file's bytes, by its path below the roots.
    pub sources: Dict,
}

impl Site {
    /// As in salt-ssh, a host gets the files of all environments. The configured one, or else `base`, wins.
    pub fn read(config: &Config, files: &FileServer, controller_functions: Vec<String>) -> Result<Self> {
        let preferred = config.per_host.saltenv.as_deref().unwrap_or("base");
        let mut found = Found::default();
        for kind in PythonKind::ALL {
            for env in [preferred].into_iter().chain(files.envs()) {
                found.add_folder(files, env, kind)?;
            }
        }
        let sources = Dict::from_iter(found.sources);
        let packed = frame::encode(&sources).context(|| "the file roots hold too much Python to send")?;
        let setup = PythonSetup {
            interpreter: None,
            timeout: config.running.python_timeout,
            modules: found.modules,
            sources: (!sources.is_empty()).then(|| Digest::of(&packed)),
            controller_functions,
            controller_cache: Some(config.cache_dir()),
        };
        Ok(Self { setup, sources })
    }

    /// A project with no Python sends a host nothing about it.
    pub fn setup_for_host(&self, settings: &PerHost) -> PythonSetup {
        if self.setup.modules.is_empty() {
            return PythonSetup::default();
        }
        let interpreter = settings.python3_bin.as_ref().filter(|name| name.is_truthy()).map(Value::to_string);
        PythonSetup { interpreter, controller_cache: None, ..self.setup.clone() }
    }
}

#[derive(Default)]
struct Found {
    modules: Vec<PythonModule>,
    sources: BTreeMap<String, Value>,
}

impl Found {
    /// A file that an earlier environment has is passed over.
    fn add_folder(&mut self, files: &FileServer, env: &str, kind: PythonKind) -> Result<()> {
        let folder = format!("_{}", kind.name());
        let listing = files.list(&Url::new(env, &folder)?)?;
        for (name, file) in &listing.files {
            let path = format!("{folder}/{name}");
            if is_litter(name) || self.sources.contains_key(&path) {
                continue;
            }
            let bytes = fs::read(file).context(|| format!("cannot read {}", file.display()))?;
            if let Some(stem) = module_name(&listing, name) {
                self.modules.push(scan::module(kind, &path, stem, &String::from_utf8_lossy(&bytes)));
            }
            self.sources.insert(path, Value::Bytes(bytes));
        }
        Ok(())
    }
}

/// What editors and Python itself leave beside the sources.
fn is_litter(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') || part == "__pycache__") || path.ends_with(".pyc")
}

/// A module is a `.py` file, or a folder with an `__init__.py`, that is not itself within such a folder.
fn module_name<'a>(listing: &Listing, path: &'a str) -> Option<&'a str> {
    let stem = path.strip_suffix("/__init__.py").or(path.strip_suffix(".py"))?;
    let mut parents = stem.match_indices('/').map(|(end, _)| &stem[..end]);
    let is_within_package = parents.any(|parent| listing.files.contains_key(&format!("{parent}/__init__.py")));
    stem.rsplit('/').next().filter(|name| !is_within_package && !name.starts_with('_') && !name.contains('.'))
}
