//! Gathers the site's own Python, from the file roots and from the folders that settings name.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_wire::{PythonKind, PythonModule, Result};

use super::{files_below, is_litter, module_name, read_file, scan};
use crate::config::Config;
use crate::fileserver::{FileServer, Url};

pub struct Found<'a> {
    config: &'a Config,
    files: &'a FileServer,
    pub modules: Vec<PythonModule>,
    sources: BTreeMap<String, Value>,
}

impl<'a> Found<'a> {
    pub fn new(config: &'a Config, files: &'a FileServer) -> Self {
        Self { config, files, modules: Vec::new(), sources: BTreeMap::new() }
    }

    pub fn sources(&self) -> Dict {
        Dict::from_iter(self.sources.clone())
    }

    pub fn add_kinds(&mut self, kinds: &[PythonKind]) -> Result<()> {
        for kind in kinds {
            self.add_listed_folders(*kind)?;
            self.add_roots(*kind)?;
            // Salt copies the roots' files to this folder, so what is there may be older than they are.
            if let Some(folder) = &self.config.python.extension_modules {
                self.add_subfolder(*kind, "extension_modules", &self.config.below_root_dir(folder), kind.name())?;
            }
        }
        Ok(())
    }

    fn add_listed_folders(&mut self, kind: PythonKind) -> Result<()> {
        let settings = &self.config.python;
        for folder in &settings.module_dirs {
            self.add_subfolder(kind, "module_dirs", folder, kind.name())?;
            self.add_subfolder(kind, "module_dirs", folder, &format!("_{}", kind.name()))?;
        }
        let (setting, folders) = match kind {
            PythonKind::Modules => ("module_dirs", &settings.module_dirs),
            PythonKind::States => ("states_dirs", &settings.states_dirs),
            PythonKind::Grains => ("grains_dirs", &settings.grains_dirs),
            PythonKind::Utils => ("utils_dirs", &settings.utils_dirs),
            PythonKind::Pillar => ("pillar_dirs", &settings.pillar_dirs),
            PythonKind::Renderers => ("render_dirs", &settings.render_dirs),
            PythonKind::Roster => ("roster_dirs", &settings.roster_dirs),
            PythonKind::Runners => ("runner_dirs", &settings.runner_dirs),
            PythonKind::Sdb => ("sdb_dirs", &settings.sdb_dirs),
            PythonKind::Tops => ("top_dirs", &settings.top_dirs),
            PythonKind::Wrapper => ("wrapper_dirs", &settings.wrapper_dirs),
        };
        // The folders within one of `module_dirs` hold the other kinds, which must not reach a host.
        let depth = if kind == PythonKind::Modules { 1 } else { usize::MAX };
        for folder in folders {
            self.add(kind, &format!("{setting}:"), &sources_in(folder, depth)?)?;
        }
        Ok(())
    }

    /// As in salt-ssh, hosts get the files of all environments, but for git's tags. The configured one, or else `base`, wins.
    fn add_roots(&mut self, kind: PythonKind) -> Result<()> {
        let folder = format!("_{}", kind.name());
        let preferred = self.config.per_host.saltenv.as_deref().unwrap_or("base");
        // What runs on the controller has the operator's rights, which a pushed branch must not get.
        let counts = |env: &&str| PythonKind::FOR_HOSTS.contains(&kind) || *env == "base";
        for env in [preferred].into_iter().chain(self.files.envs_without_tags().filter(counts)) {
            let listing = self.files.list(&Url::new(env, &folder)?)?;
            self.add(kind, &format!("salt://{folder}/"), &Vec::from_iter(listing.files.clone()))?;
        }
        Ok(())
    }

    fn add_subfolder(&mut self, kind: PythonKind, setting: &str, folder: &Path, name: &str) -> Result<()> {
        self.add(kind, &format!("{setting}:{name}/"), &sources_in(&folder.join(name), usize::MAX)?)
    }

    /// A file that an earlier place has is passed over. Messages put `place` before a file's name.
    fn add(&mut self, kind: PythonKind, place: &str, files: &[(String, PathBuf)]) -> Result<()> {
        for (name, file) in files {
            let path = format!("_{}/{name}", kind.name());
            // `_pillar` and the like may hold secrets beside the code, or be folders of states.
            let is_wanted = PythonKind::FOR_HOSTS.contains(&kind) || name.ends_with(".py");
            if !is_wanted || is_litter(name) || self.sources.contains_key(&path) {
                continue;
            }
            let bytes = read_file(file)?;
            if let Some(stem) = module_name(files, name) {
                let text = String::from_utf8_lossy(&bytes);
                self.modules.push(scan::module(kind, &path, format!("{place}{name}"), stem, &text));
            }
            self.sources.insert(path, Value::Bytes(bytes));
        }
        Ok(())
    }
}

/// Unlike the roots, these folders were not put there for hosts to read. So only code is taken from them.
fn sources_in(folder: &Path, depth: usize) -> Result<Vec<(String, PathBuf)>> {
    let mut files = files_below(folder, depth)?;
    files.retain(|(name, _)| name.ends_with(".py"));
    Ok(files)
}
