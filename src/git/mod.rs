//! Git repositories as sources of files, through the `git` program.
//!
//! Nothing of a remote is checked out. A file is copied from git's objects when it is first wanted, so no filter, attribute or
//! link can change what is served, and a ref that nobody reads costs nothing.

mod cache;
mod checkout;
mod commit;
mod login;
mod objects;
mod program;
mod remote;
mod repository;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use brine_data::Value;
use brine_wire::Result;

pub use checkout::{Checkout, top_of};
pub use commit::{Commit, WorkingTree};
pub use remote::Remote;
pub use repository::{RefType, Repository};
pub use tree::{Folder, Node};

use crate::config::Config;
use crate::once::Once;
use crate::parallel;

/// The number changes with the layout, so that two versions of brine can share a `cachedir`.
const CACHE_FOLDER: &str = "git-v1";
const FETCHES_AT_ONCE: usize = 16;

/// The project's repositories. Each is fetched at most once, and stays as it then was.
pub struct Repositories {
    cache: PathBuf,
    timeout: Duration,
    all: Vec<Remote>,
    /// Each remote of the git pillar, with its `root`.
    pillar: Vec<(Remote, String)>,
    fetched_all: std::sync::Once,
    fetched: Once<Remote, Arc<Repository>>,
}

impl Repositories {
    /// Fetches nothing. A fault in a remote's settings is left to whoever uses that remote.
    pub fn new(config: &Config) -> Result<Self> {
        let timeout = &config.git.git_timeout;
        if timeout.value.0.is_zero() {
            return Err(timeout.refuse("it must be more than 0"));
        }
        let mut pillar = Vec::new();
        for written in git_pillars(config).flat_map(|list| config.git_pillar_remotes(list)).flatten() {
            if let (Ok(remote), Ok(root)) = (Remote::new(&written), folder_path(&written.options.root.value)) {
                pillar.push((remote, root));
            }
        }
        let mut all: Vec<_> = config.gitfs_remotes().unwrap_or_default().iter().flat_map(Remote::new).collect();
        all.extend(pillar.iter().map(|(remote, _)| remote.clone()));

        let cache = config.cache_dir().join(CACHE_FOLDER);
        let cache = std::path::absolute(&cache).unwrap_or(cache);
        if !all.is_empty() {
            // Only a folder that exists can be kept from hosts. If this fails, so does each fetch, and says why.
            cache::create(&cache).ok();
        }
        let (fetched_all, fetched) = (std::sync::Once::new(), Once::default());
        Ok(Self { cache, timeout: timeout.value.0, all, pillar, fetched_all, fetched })
    }

    /// The first call fetches all of the project's remotes together.
    pub fn get(&self, remote: &Remote) -> Result<Arc<Repository>> {
        self.fetched_all.call_once(|| drop(parallel::map(&self.all, FETCHES_AT_ONCE, |remote| self.fetch(remote))));
        self.fetch(remote)
    }

    fn fetch(&self, remote: &Remote) -> Result<Arc<Repository>> {
        self.fetched.get(remote.clone(), || {
            let snapshot = cache::update(&self.cache, remote, self.timeout).map_err(|error| error.within(remote))?;
            Ok(Arc::new(Repository::new(remote.to_string(), snapshot)))
        })
    }

    pub fn cache(&self) -> &Path {
        &self.cache
    }

    /// What no host may read: the cache, the keys, and the pillar's repositories where they lie on this machine.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let mut paths = vec![self.cache.clone()];
        paths.extend(self.all.iter().filter_map(|remote| remote.key().map(PathBuf::from)));
        for (remote, root) in &self.pillar {
            // A file root may be that very repository's work tree.
            paths
                .extend(remote.local_path().iter().flat_map(|path| [path.join(root), path.join(".git"), path.clone()]));
        }
        paths
    }

    /// The folders of this repository that the git pillar reads.
    pub fn pillar_roots_in(&self, remote: &Remote) -> Vec<String> {
        let same = self.pillar.iter().filter(|(other, _)| other.is_same_repository(remote));
        same.map(|(_, root)| root.clone()).collect()
    }
}

fn git_pillars(config: &Config) -> impl Iterator<Item = &Value> {
    let is_excluded = config.pillar.exclude_ext_pillar.iter().any(|name| name == "git");
    config.pillar.ext_pillar.value.iter().filter(move |_| !is_excluded).filter_map(|source| source.get("git"))
}

/// A `root` or a `mountpoint` with no `salt://` and no idle slash or dot.
pub fn folder_path(written: &str) -> Result<String> {
    let path = written.strip_prefix("salt://").unwrap_or(written);
    let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.contains(&"..") {
        brine_wire::fail!("the folder '{written}' must not hold '..'");
    }
    Ok(parts.join("/"))
}
