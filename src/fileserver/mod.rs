//! Roots and their environments. This is the one place that resolves `salt://`.

mod listing;
mod url;

use std::collections::HashMap;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, dict, glob};
use brine_shim::host::files::name_from_text;
use brine_wire::{Blob, CallError, Context, Digest, Result};
use indexmap::IndexMap;
use parking_lot::Mutex;

pub use listing::Listing;
pub use url::Url;

use crate::config::Config;
use crate::once::Once;
use crate::user_file;

/// The environment that stands for any other.
const ANY_ENV: &str = "__env__";

pub struct FileServer {
    setting: &'static str,
    envs: IndexMap<String, Vec<PathBuf>>,
    ignored_globs: Vec<String>,
    ignored_patterns: Vec<Regex>,
    follows_links: bool,
    /// Pillar and the controller's own settings, which no host may fetch even where a root holds them.
    private: Vec<PathBuf>,
    blobs: Once<(PathBuf, Stamp), Blob>,
    listings: Mutex<HashMap<(String, String), Arc<Listing>>>,
}

/// Tells whether a file changed since this run hashed it.
type Stamp = (u64, u64, i64, i64);

/// An SLS file that exists.
pub struct Sls {
    pub name: String,
    pub url: Url,
    pub path: PathBuf,
}

impl FileServer {
    pub fn new(config: &Config, setting: &'static str, default: &str, private: Vec<PathBuf>) -> Result<Self> {
        let mut envs = IndexMap::new();
        for (env, roots) in config.get_or::<Dict>(setting, dict! { "base" => default })? {
            let mut folders = Vec::new();
            for root in roots.as_items().iter().filter(|root| root.is_truthy()) {
                let problem = || format!("each root of '{env}' must be a path, not {}", root.kind());
                let root = user_file::expand_home(root.as_str().ok_or_else(|| config.refuse(setting, problem()))?);
                let is_pattern = glob::is_pattern(&root.to_string_lossy()) && !root.exists();
                folders.extend(if is_pattern { user_file::glob(&root) } else { vec![root] });
            }
            envs.insert(env.to_string(), folders);
        }
        let patterns: Vec<String> = config.get("file_ignore_regex")?.unwrap_or_default();
        let patterns = patterns.iter().map(|pattern| Regex::new(pattern)).collect::<Result<_, _>>();
        Ok(Self {
            setting,
            envs,
            ignored_globs: config.get("file_ignore_glob")?.unwrap_or_default(),
            ignored_patterns: patterns.map_err(|error| config.refuse("file_ignore_regex", error))?,
            follows_links: config.flag_or_on("fileserver_followsymlinks") && !config.flag("fileserver_ignoresymlinks"),
            private: private.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            blobs: Once::default(),
            listings: Mutex::default(),
        })
    }

    pub fn envs(&self) -> impl Iterator<Item = &str> {
        self.envs.keys().map(String::as_str).filter(|env| *env != ANY_ENV)
    }

    pub fn has_env(&self, env: &str) -> bool {
        self.envs.contains_key(env) || self.envs.contains_key(ANY_ENV)
    }

    pub fn all_roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.envs.values().flatten()
    }

    /// The setting as templates see it in `opts`.
    pub fn describe(&self) -> Dict {
        self.envs.iter().map(|(env, roots)| (env, roots.iter().collect::<Value>())).collect()
    }

    fn roots(&self, env: &str) -> Vec<PathBuf> {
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
        for root in self.roots(&url.saltenv) {
            let path = root.join(name_from_text(&url.path));
            if !is_file(&path)? || self.is_ignored(&path, &url.path) || !self.may_follow(&root, &path) {
                continue;
            }
            if self.is_private(&root, &path) {
                let problem = "is pillar, a key or a setting of the controller, and those are never served";
                return Err(CallError::failed(format_args!("salt://{} {problem}", url.path)));
            }
            return Ok(Some(path));
        }
        Ok(None)
    }

    /// `a.b` is `a/b.sls`, or else `a/b/init.sls`.
    pub fn find_sls(&self, env: &str, name: &str) -> Result<Option<Sls>> {
        if name.starts_with('.') || name.contains("..") {
            return Ok(None);
        }
        let stem = name.replace('.', "/");
        for path in [format!("{stem}.sls"), format!("{stem}/init.sls")] {
            let url = Url::new(env, &path)?;
            if let Some(path) = self.find(&url)? {
                return Ok(Some(Sls { name: name.into(), url, path }));
            }
        }
        Ok(None)
    }

    /// The names that a pattern stands for. One that matches nothing stands for itself, so that it fails by name.
    pub fn expand_sls(&self, env: &str, pattern: &str) -> Result<Vec<String>> {
        let mut names = if glob::is_pattern(pattern) { self.sls_names(env)? } else { Vec::new() };
        names.retain(|name| glob::matches(pattern, name));
        Ok(if names.is_empty() { vec![pattern.into()] } else { names })
    }

    pub fn sls_names(&self, env: &str) -> Result<Vec<String>> {
        let listing = self.list(&Url::new(env, "")?)?;
        let stems = listing.files.keys().filter_map(|path| path.strip_suffix(".sls"));
        let mut names: Vec<_> = stems.map(|stem| stem.trim_end_matches("/init").replace('/', ".")).collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// Why there is no such SLS, and what to try.
    pub fn explain_missing_sls(&self, env: &str, name: &str) -> String {
        let setting = self.setting;
        if !self.has_env(env) {
            let hint = brine_data::suggest::hint(env, self.envs());
            return format!("No matching sls found for '{name}' in env '{env}', which is not in {setting}{hint}");
        }
        let known = self.sls_names(env).unwrap_or_default();
        let hint = match name.strip_suffix(".sls") {
            Some(stem) => format!("; did you mean '{stem}'?"),
            None => brine_data::suggest::hint(name, known),
        };
        let roots: Vec<_> = self.roots(env).iter().map(|root| root.display().to_string()).collect();
        format!("No matching sls found for '{name}' in env '{env}' ({setting}: {}){hint}", roots.join(", "))
    }

    /// Hashes a file once a run, however many hosts want it.
    pub fn blob(&self, path: &Path) -> Result<Blob> {
        let reading = || format!("cannot read {}", path.display());
        let found = path.metadata().context(reading)?;
        let stamp = (found.ino(), found.len(), found.ctime(), found.ctime_nsec());
        self.blobs.get((path.into(), stamp), || {
            let (digest, size) = File::open(path).and_then(Digest::of_reader).context(reading)?;
            Ok(Blob { digest, size, mode: found.mode() & 0o7777 })
        })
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
        let mut holders = self.private.iter().filter(|private| path.starts_with(private));
        holders.any(|private| !root.canonicalize().is_ok_and(|root| root.starts_with(private)))
    }
}

/// A file that cannot be looked at is not taken for a missing one.
fn is_file(path: &Path) -> Result<bool> {
    match path.metadata() {
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => Err(error).context(|| path.display()),
        found => Ok(found.is_ok_and(|found| found.is_file())),
    }
}
