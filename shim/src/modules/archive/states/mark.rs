//! An empty file that lies in the destination for as long as an extraction is unfinished.
//!
//! tar writes in place, so after a full disk or a kill every member may be there, and one cut off.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_wire::{Digest, Result};

use crate::Host;
use crate::host::files::{self, Access, UNFINISHED};
use crate::modules::archive::Member;
use crate::source::{Sources, url};

/// The topmost paths that an extraction would make, from `root` down.
pub fn missing_paths(root: &Path, members: &[Member]) -> BTreeSet<PathBuf> {
    let is_missing = |path: &&Path| path.starts_with(root) && matches!(files::lstat(path), Ok(None));
    let topmost = |path: PathBuf| path.ancestors().take_while(is_missing).last().map(Path::to_path_buf);
    members.iter().filter_map(|member| topmost(root.join(member.path()))).collect()
}

#[derive(Clone)]
pub struct Mark {
    root: PathBuf,
    name: String,
}

impl Mark {
    /// Each source has its own, as several archives may share a destination.
    pub fn new(root: &Path, source: &Sources) -> Self {
        let urls: Vec<_> = source.candidates.iter().map(|(url, _)| url::public_part(url)).collect();
        // Without its credentials, a URL stays the same when they change.
        let digest = Digest::of(format!("{}\n{}", root.display(), urls.join("\n")).as_bytes()).to_string();
        Self { root: root.into(), name: format!("{UNFINISHED}{digest:.16}") }
    }

    /// The second is also for a destination that takes no new file, such as `/` on a read-only root.
    fn places(&self) -> [PathBuf; 2] {
        [self.root.join(&self.name), files::cache_folder().join(&self.name)]
    }

    /// When the extraction began, if it is unfinished.
    fn time(&self) -> Option<(i64, i64)> {
        let found = self.places().into_iter().find_map(|place| place.symlink_metadata().ok())?;
        Some((found.mtime(), found.mtime_nsec()))
    }

    pub fn is_set(&self) -> bool {
        self.time().is_some()
    }

    /// Sets it in the cache, where that can be written, for the time in which the destination is cleared and made.
    pub fn set_aside(&self, host: &Host) {
        let [_, spare] = self.places();
        let made = host.make_folders(files::parent(&spare), Access::mode(0o700));
        let _ = made.and_then(|()| host.write_file(&spare, "", Access::KEEP));
    }

    /// Moves it to the destination, so that it lasts exactly as long as the files do.
    pub fn set(&self, host: &Host) -> Result<()> {
        let [beside_files, spare] = self.places();
        let is_aside = spare.is_file();
        match host.stage(&beside_files).and_then(|empty| empty.commit(Access::KEEP)) {
            Ok(()) if is_aside => host.remove(&spare).map(drop),
            Err(_) if is_aside => Ok(()),
            done => done,
        }
    }

    pub fn clear(&self, host: &Host) -> Result<()> {
        for place in self.places() {
            if place.symlink_metadata().is_ok() {
                host.remove(&place)?;
            }
        }
        Ok(())
    }

    /// Removes the files that the unfinished extraction cut off, which an option such as `--skip-old-files` would keep.
    pub fn remove_cut_files(&self, host: &Host, members: &[Member]) -> Result<()> {
        let Some(start) = self.time() else { return Ok(()) };
        for member in members {
            let path = self.root.join(member.path());
            if let Some(found) = files::lstat(&path)?
                && let Some(size) = member.size
                && found.is_file()
                && found.len() < size
                && (found.ctime(), found.ctime_nsec()) >= start
            {
                host.remove(&path)?;
            }
        }
        Ok(())
    }
}
