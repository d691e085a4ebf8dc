//! Roots, git remotes and their environments. This is the one place that resolves `salt://`.

mod gitfs;
mod listing;
mod mount;
mod sls;
mod snapshot;
mod url;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, dict, glob};
use brine_shim::host::files::name_from_text;
use brine_wire::{CallError, Context, Result};
use indexmap::IndexMap;
use parking_lot::Mutex;

pub use listing::Listing;
pub use mount::Mount;
pub use sls::{MAX_INCLUDE_DEPTH, Sls};
pub use snapshot::Kept;
pub use url::Url;

use crate::config::settings::Files;
use crate::config::{Config, remotes};
use crate::git::Repositories;
use crate::user_file;
use gitfs::Gitfs;
use snapshot::Snapshot;

/// The environment that stands for any other.
const ANY_ENV: &str = "__env__";

#[derive(Default)]
pub struct FileServer {
    /// `file_roots` or `pillar_roots`, for messages.
    setting: String,
    /// The first that has a file wins.
    backends: Vec<Backend>,
    /// The folders of `Backend::Roots`.
    envs: IndexMap<String, Vec<PathBuf>>,
    /// The same with their globs.
    written_roots: Dict,
    ignored_globs: Vec<String>,
    ignored_patterns: Vec<Regex>,
    follows_links: bool,
    /// Pillar and the controller's own settings, which no host may fetch even where a root holds them.
    private: Vec<PathBuf>,
    /// Unlike what else is private, these are not served even by a root that lies in them.
    own_folders: Vec<PathBuf>,
    snapshot: Snapshot,
    listings: Mutex<HashMap<(String, String), Arc<Listing>>>,
}

enum Backend {
    Roots,
    Gitfs(Gitfs),
}

/// One of the trees that are laid over each other to make an environment.
enum Layer {
    Folder(PathBuf),
    Git(Mount),
}

/// One of the project's two trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Roots {
    Files,
    Pillar,
}

impl FileServer {
    /// `private` is what it must not serve.
    pub fn new(settings: &Files, roots: Roots, private: &[PathBuf]) -> Result<Self> {
        let (setting, usual_root) = match roots {
            Roots::Files => (&settings.file_roots, "/srv/salt"),
            Roots::Pillar => (&settings.pillar_roots, "/srv/pillar"),
        };
        let written_roots = setting.value.clone().unwrap_or_else(|| dict! { "base" => usual_root });
        let mut envs = IndexMap::new();
        for (env, written) in &written_roots {
            let folders = folders_of(written)
                .map_err(|kind| setting.refuse(format_args!("each root of '{env}' must be a path, not {kind}")))?;
            envs.insert(env.to_string(), folders);
        }
        let patterns = &settings.file_ignore_regex;
        let compiled: Result<Vec<_>, _> = patterns.value.iter().map(|pattern| Regex::new(pattern)).collect();
        Ok(Self {
            setting: setting.key().into(),
            backends: vec![Backend::Roots],
            envs,
            written_roots,
            ignored_globs: settings.file_ignore_glob.clone(),
            ignored_patterns: compiled.map_err(|error| patterns.refuse(error))?,
            follows_links: settings.fileserver_followsymlinks && !settings.fileserver_ignoresymlinks,
            private: private.iter().filter_map(|path| user_file::real_path(path)).collect(),
            ..Self::default()
        })
    }

    /// Serves what `fileserver_backend` lists. If that holds `gitfs`, this fetches the remotes.
    pub fn with_backends(mut self, config: &Config, git: &Repositories) -> Result<Self> {
        self.private.extend(git.private_paths().iter().filter_map(|path| path.canonicalize().ok()));
        let own = [vec![git.cache().into()], config.history_folders(), config.mine_folders()].concat();
        self.own_folders = own.iter().filter_map(|folder| user_file::real_path(folder)).collect();

        let listed = &config.files.fileserver_backend;
        if let Some(name) = listed.value.iter().find(|name| *name != "roots" && !remotes::is_gitfs(name)) {
            return Err(listed.refuse(format_args!("brine lacks the backend {name}; it has roots and gitfs")));
        }
        let Some(position) = listed.value.iter().position(|name| remotes::is_gitfs(name)) else {
            let remotes = &config.git.gitfs_remotes;
            if listed.value.is_empty() && remotes.value.is_truthy() {
                tracing::warn!("{}", remotes.refuse("they are not served, as fileserver_backend does not list gitfs"));
            }
            return Ok(self);
        };
        if listed.value.iter().any(|name| name == "roots") {
            self.setting += " or gitfs_remotes";
        } else {
            self.backends.clear();
            self.setting = "gitfs_remotes".into();
        }
        self.backends.insert(position.min(self.backends.len()), Backend::Gitfs(Gitfs::open(config, git)?));
        Ok(self)
    }

    /// A tree of one environment. `setting` names it in messages.
    pub fn of_folders(setting: &str, env: &str, folders: Vec<PathBuf>) -> Self {
        let envs = IndexMap::from([(env.into(), folders)]);
        Self { setting: setting.into(), backends: vec![Backend::Roots], envs, follows_links: true, ..Self::default() }
    }

    /// Those of the roots come first, as in Salt.
    pub fn envs(&self) -> impl Iterator<Item = &str> {
        let of_git = self.gitfs().into_iter().flat_map(Gitfs::envs);
        self.envs_of_roots().chain(of_git.filter(|env| !self.envs_of_roots().any(|known| known == *env)))
    }

    /// For what is gathered from all environments: an old release must not bring back what has been removed since.
    pub fn envs_without_tags(&self) -> impl Iterator<Item = &str> {
        let is_tag = |env: &str| self.gitfs().is_some_and(|gitfs| gitfs.is_only_a_tag(env));
        self.envs().filter(move |env| self.envs.contains_key(*env) || !is_tag(env))
    }

    pub fn has_env(&self, env: &str) -> bool {
        let is_in_git = || self.layers(env).is_ok_and(|layers| !layers.is_empty());
        self.roots_have(env) || self.envs().any(|known| known == env) || is_in_git()
    }

    fn serves_roots(&self) -> bool {
        self.backends.iter().any(|backend| matches!(backend, Backend::Roots))
    }

    fn envs_of_roots(&self) -> impl Iterator<Item = &str> {
        self.envs.keys().map(String::as_str).filter(|env| *env != ANY_ENV && self.serves_roots())
    }

    fn roots_have(&self, env: &str) -> bool {
        self.serves_roots() && (self.envs.contains_key(env) || self.envs.contains_key(ANY_ENV))
    }

    fn gitfs(&self) -> Option<&Gitfs> {
        self.backends.iter().find_map(|backend| if let Backend::Gitfs(gitfs) = backend { Some(gitfs) } else { None })
    }

    fn layers(&self, env: &str) -> Result<Vec<Layer>> {
        let mut layers = Vec::new();
        for backend in &self.backends {
            match backend {
                Backend::Roots => layers.extend(self.roots(env).into_iter().map(Layer::Folder)),
                Backend::Gitfs(gitfs) => {
                    layers.extend(gitfs.mounts(env, self.roots_have(env))?.into_iter().map(Layer::Git));
                }
            }
        }
        Ok(layers)
    }

    pub fn all_roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.envs.values().flatten()
    }

    pub fn written_roots(&self) -> Dict {
        self.written_roots.clone()
    }

    /// The setting as templates see it in `opts`.
    pub fn describe(&self) -> Dict {
        self.envs.iter().map(|(env, roots)| (env, roots.iter().collect::<Value>())).collect()
    }

    fn roots(&self, env: &str) -> Vec<PathBuf> {
        // The name becomes a part of a path, and may come from a host.
        let is_name = !env.contains('/') && !matches!(env, "" | "." | "..");
        match (self.envs.get(env), self.envs.get(ANY_ENV)) {
            (Some(roots), _) => roots.clone(),
            (None, Some(roots)) if is_name => {
                roots.iter().map(|root| root.to_string_lossy().replace(ANY_ENV, env).into()).collect()
            }
            (None, _) => Vec::new(),
        }
    }

    /// The file in the first root that has it.
    pub fn find(&self, url: &Url) -> Result<Option<PathBuf>> {
        self.snapshot.find(url, || self.search(url))
    }

    fn search(&self, url: &Url) -> Result<Option<PathBuf>> {
        for layer in self.layers(&url.saltenv)? {
            let found = match layer {
                Layer::Folder(root) => self.find_below(&root, url)?,
                Layer::Git(mount) => mount.find(&url.path)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn find_below(&self, root: &Path, url: &Url) -> Result<Option<PathBuf>> {
        let path = root.join(name_from_text(&url.path));
        if !is_file(&path)? || self.is_ignored(&path, &url.path) || !self.may_follow(root, &path) {
            return Ok(None);
        }
        if self.is_private(root, &path) {
            return Err(never_served(&url.path));
        }
        Ok(Some(path))
    }

    fn is_ignored(&self, path: &Path, relative: &str) -> bool {
        [&*path.to_string_lossy(), relative].into_iter().any(|path| {
            self.ignored_globs.iter().any(|pattern| glob::matches(pattern, path))
                || self.ignored_patterns.iter().any(|pattern| pattern.search(path).is_ok_and(|found| found.is_some()))
        })
    }

    fn may_follow(&self, root: &Path, path: &Path) -> bool {
        let stays_inside = || Some(path.canonicalize().ok()?.starts_with(root.canonicalize().ok()?));
        self.follows_links || stays_inside().unwrap_or(false)
    }

    /// A root that itself lies in a private folder was put there to be served.
    fn is_private(&self, root: &Path, path: &Path) -> bool {
        let Ok(path) = path.canonicalize() else { return false };
        if self.own_folders.iter().any(|folder| path.starts_with(folder)) {
            return true;
        }
        let mut holders = self.private.iter().filter(|private| path.starts_with(private));
        holders.any(|private| !root.canonicalize().is_ok_and(|root| root.starts_with(private)))
    }
}

fn never_served(path: &str) -> CallError {
    let problem = "is pillar, a key or a setting of the controller, and those are never served";
    CallError::failed(format_args!("salt://{path} {problem}"))
}

/// The folders that one environment lists. The error is the kind of a value that is no path.
fn folders_of(written: &Value) -> Result<Vec<PathBuf>, &'static str> {
    let mut folders = Vec::new();
    for root in written.as_items().iter().filter(|root| root.is_truthy()) {
        let root = user_file::expand_home(root.as_str().ok_or(root.kind())?);
        // A folder may have a `*` or a `[` in its real name.
        if glob::is_pattern(&root.to_string_lossy()) && !root.exists() {
            folders.extend(user_file::glob(&root));
        } else {
            folders.push(root);
        }
    }
    Ok(folders)
}

/// A file that cannot be looked at is not taken for a missing one.
fn is_file(path: &Path) -> Result<bool> {
    match path.metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Err(error).context(|| path.display()),
        found => Ok(found.is_ok_and(|found| found.is_file())),
    }
}
