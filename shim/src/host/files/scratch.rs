//! Private temporary files, which go when they are dropped and so leave a host as it was, and brine's cache.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result};
use tempfile::{NamedTempFile, TempDir, TempPath};

use super::{backups, expand_home};
use crate::Probe;
use crate::host::{accounts, janitor};

impl Probe {
    /// A file with mode 0600, in `folder` or else the system's temporary folder.
    pub fn scratch_file(&self, folder: Option<&Path>, suffix: &str) -> Result<NamedTempFile> {
        let folder = folder.map_or_else(std::env::temp_dir, Path::to_path_buf);
        let created = tempfile::Builder::new().prefix("brine-").suffix(suffix).tempfile_in(&folder);
        let file = created.context(|| format!("cannot make a temporary file in {}", folder.display()))?;
        janitor::remove_at_exit(file.path());
        Ok(file)
    }

    /// Gives a scratch file to the account that will use it: `user`, or else the state's `runas`.
    pub fn hand_over(&self, scratch: &TempPath, user: Option<&str>) -> Result<()> {
        let Some(user) = user.or(self.runas()).and_then(accounts::user) else { return Ok(()) };
        std::os::unix::fs::lchown(scratch, Some(user.uid), None)
            .context(|| format!("cannot hand {} to {}", scratch.display(), user.name))
    }

    pub fn set_scratch_mode(&self, scratch: &TempPath, mode: u32) -> Result<()> {
        fs::set_permissions(scratch, Permissions::from_mode(mode))
            .context(|| format!("cannot set the mode of {}", scratch.display()))
    }

    /// A folder with mode 0700.
    pub fn scratch_folder(&self) -> Result<TempDir> {
        let created = tempfile::Builder::new().prefix("brine-").permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = created.context(|| "cannot make a temporary folder")?;
        janitor::remove_at_exit(folder.path());
        Ok(folder)
    }

    /// A file with no name, for what may be large: `/tmp` is often held in memory.
    pub fn spool(&self) -> Result<File> {
        tempfile::tempfile_in("/var/tmp").or_else(|_| tempfile::tempfile()).context(|| "cannot make a temporary file")
    }
}

/// The bytes that are free on the disk of an open file.
pub fn free_space(file: &File) -> io::Result<u64> {
    let disk = rustix::fs::fstatvfs(file)?;
    // A file system in memory with no limit says that it has no blocks at all.
    Ok(if disk.f_blocks == 0 { u64::MAX } else { disk.f_bavail.saturating_mul(disk.f_frsize) })
}

/// Whether the folder's file system lets no program run.
pub fn is_noexec(folder: &Path) -> bool {
    /// `ST_NOEXEC`, which only Linux names.
    const NOEXEC: u64 = 8;
    rustix::fs::statvfs(folder).is_ok_and(|mount| mount.f_flag.bits() & NOEXEC != 0)
}

/// Where backups and cached files are kept. Create what is below it with mode 0700.
pub fn cache_folder() -> PathBuf {
    if super::is_root() { "/var/cache/brine".into() } else { expand_home("~/.cache/brine") }
}

/// The cache's folder for the hashes of the archives that were unpacked.
pub const ARCHIVE_HASHES: &str = "archive_hash";
/// Starts the name of an unfinished extraction's mark, with the version of the format.
pub const UNFINISHED: &str = ".brine-unfinished-1-";

pub fn is_unfinished_mark(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(UNFINISHED.as_bytes()))
}

/// For `--wipe`. Backups are the user's own data, and stay. So do hashes and marks, without which a later run would
/// take an old or partial extraction for the right one.
pub fn wipe_cache() -> io::Result<()> {
    let folder = cache_folder();
    for entry in fs::read_dir(&folder).into_iter().flatten() {
        let entry = entry?;
        let name = entry.file_name();
        if name == backups::FOLDER || name == ARCHIVE_HASHES || name.to_string_lossy().starts_with(UNFINISHED) {
            continue;
        }
        let path = entry.path();
        let removed = if entry.file_type()?.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
        removed.map_err(|error| io::Error::other(format!("cannot remove {}: {error}", path.display())))?;
    }
    let _ = fs::remove_dir(folder);
    Ok(())
}
