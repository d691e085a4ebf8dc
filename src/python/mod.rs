//! The site's own Python in the file roots: `_modules`, `_states`, `_grains` and `_utils`.

mod scan;

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Context, Digest, PythonKind, PythonSetup, Result, frame};

use crate::config::Config;
use crate::fileserver::{FileServer, Listing, Url};
use crate::wrapper;

/// In seconds. Well above a long package build, as it only has to end a hang.
const DEFAULT_TIMEOUT: u64 = 3600;

pub struct Site {
    /// For the controller's own interpreter.
    pub setup: PythonSetup,
    /// Each file's bytes, by its path below the roots.
    pub sources: Dict,
}

impl Site {
    /// As in salt-ssh, a host gets the files of all environments. The configured one, or else `base`, wins.
    pub fn read(config: &Config, files: &FileServer) -> Result<Self> {
        let preferred: String = config.get_or("saltenv", "base")?;
        let envs: Vec<&str> = [preferred.as_str()].into_iter().chain(files.envs()).collect();
        let (mut modules, mut sources) = (Vec::new(), BTreeMap::new());
        for kind in PythonKind::ALL {
            let folder = format!("_{}", kind.name());
            let listings = envs.iter().map(|env| files.list(&Url::new(env, &folder)?));
            for listing in listings.collect::<Result<Vec<Arc<Listing>>>>()? {
                for (name, file) in listing.files.iter().filter(|(name, _)| !is_litter(name)) {
                    let path = format!("{folder}/{name}");
                    if sources.contains_key(&path) {
                        continue;
                    }
                    let bytes = fs::read(file).context(|| format!("cannot read {}", file.display()))?;
                    let text = String::from_utf8_lossy(&bytes);
                    modules.extend(module_name(&listing, name).map(|stem| scan::module(kind, &path, stem, &text)));
                    sources.insert(path, Value::Bytes(bytes));
                }
            }
        }
        let sources = Dict::from_iter(sources);
        let packed = frame::encode(&sources).context(|| "the file roots hold too much Python to send")?;
        let setup = PythonSetup {
            interpreter: None,
            timeout: config.get_or("python_timeout", DEFAULT_TIMEOUT)?,
            modules,
            sources: (!sources.is_empty()).then(|| Digest::of(&packed)),
            controller_functions: wrapper::names(),
            controller_cache: Some(config.cache_dir()?),
        };
        Ok(Self { setup, sources })
    }

    /// For a host, whose `minion_opts` may name its interpreter.
    pub fn setup_for_host(&self, config: &Config, minion_opts: &Dict) -> PythonSetup {
        if self.setup.modules.is_empty() {
            return PythonSetup::default();
        }
        let interpreter = minion_opts.get("python3_bin").or(config.raw("python3_bin"));
        let interpreter = interpreter.filter(|name| name.is_truthy()).map(Value::to_string);
        PythonSetup { interpreter, controller_cache: None, ..self.setup.clone() }
    }
}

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
