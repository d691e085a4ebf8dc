//! The copies that `backup: minion` keeps, in brine's cache.

use std::fs;
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result};
use jiff::civil::DateTime;

use super::{Access, cache_folder, parent, stat, suffixed};
use crate::Host;

/// Its name within the cache.
pub(super) const FOLDER: &str = "file_backup";
const STAMP: &str = "_%a_%b_%d_%H:%M:%S_%6f_%Y";

pub struct Backup {
    pub path: PathBuf,
    pub time: DateTime,
}

/// The path of a file's backups, without the time that ends each one's name.
fn stem(path: &Path) -> PathBuf {
    cache_folder().join(FOLDER).join(super::normalize(path).strip_prefix("/").unwrap_or(path))
}

/// The newest first.
pub fn backups_of(path: &Path) -> Vec<Backup> {
    let stem = stem(path);
    let backup = |path: PathBuf| {
        let name = super::name_to_text(&path);
        let stamp = name.strip_prefix(&super::name_to_text(&stem))?;
        let time = DateTime::strptime(STAMP, stamp).ok()?;
        Some(Backup { path, time })
    };
    let entries = fs::read_dir(parent(&stem)).into_iter().flatten().flatten();
    let mut backups: Vec<_> = entries.filter_map(|entry| backup(entry.path())).collect();
    backups.sort_by_key(|backup| std::cmp::Reverse(backup.time));
    backups
}

impl Host {
    pub fn back_up(&self, path: &Path) -> Result<()> {
        let copy = suffixed(&stem(path), &jiff::Zoned::now().strftime(STAMP).to_string());
        self.make_folders(parent(&copy), Access::mode(0o700))?;
        self.copy_with_access(path, &copy)
    }

    /// Copies a file with its owner and mode. Only root can give a file away, so other users keep the copy.
    pub fn copy_with_access(&self, from: &Path, to: &Path) -> Result<()> {
        let original = stat(from)?.context(|| format!("{} does not exist", from.display()))?;
        let access = if super::is_root() { Access::of(&original) } else { Access::KEEP.for_copy_of(&original) };
        self.copy_file(from, to, access)
    }
}
