//! Private temporary files, which go when they are dropped and so leave a host as it was, and brine's cache.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result};
use tempfile::{NamedTempFile, TempDir};

use super::expand_home;
use crate::Probe;

impl Probe {
    /// A file with mode 0600, in `folder` or else the system's temporary folder.
    pub fn scratch_file(&self, folder: Option<&Path>, suffix: &str) -> Result<NamedTempFile> {
        let folder = folder.map_or_else(std::env::temp_dir, Path::to_path_buf);
        let created = tempfile::Builder::new().prefix("brine-").suffix(suffix).tempfile_in(&folder);
        created.context(|| format!("cannot make a temporary file in {}", folder.display()))
    }

    /// A folder with mode 0700.
    pub fn scratch_folder(&self) -> Result<TempDir> {
        let created = tempfile::Builder::new().prefix("brine-").permissions(Permissions::from_mode(0o700)).tempdir();
        created.context(|| "cannot make a temporary folder")
    }

    /// A file with no name, for what may be large: `/tmp` is often held in memory.
    pub fn spool(&self) -> Result<File> {
        tempfile::tempfile_in("/var/tmp").or_else(|_| tempfile::tempfile()).context(|| "cannot make a temporary file")
    }
}

/// Where backups and cached files are kept. Create what is below it with mode 0700.
pub fn cache_folder() -> PathBuf {
    if rustix::process::geteuid().is_root() { "/var/cache/brine".into() } else { expand_home("~/.cache/brine") }
}
