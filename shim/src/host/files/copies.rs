//! Copies and moves whole trees. A name never holds part of one: it is built, and taken apart, under a temporary name.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_wire::{Context, Result};
use rustix::fs::{FileType, OFlags};

use super::beside::Beside;
use super::place::Place;
use super::{Access, Entry, lstat, walk, xattrs};
use crate::Host;
use crate::host::os;

/// Who owns a copy.
#[derive(Clone, Copy)]
pub enum Owners {
    Kept,
    /// `top` is for the folder itself. What either leaves out is as for a new file, but the mode is the original's.
    Given {
        top: Access,
        below: Access,
    },
}

impl Owners {
    fn access(self, original: &Entry) -> Access {
        match self {
            Self::Kept => Access::of(&original.found),
            Self::Given { top, .. } if original.depth == 0 => top.for_copy_of(&original.found),
            Self::Given { below, .. } => below.for_copy_of(&original.found),
        }
    }
}

impl Host {
    /// Moves anything, also to another file system. It replaces only what the system call would.
    pub fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        match self.try_rename(from, to)? {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                let (copy, _) = self.copy_beside(from, to, Owners::Kept)?;
                self.rename_in_one_step(&copy.path, to)?;
                self.discard(from)
            }
            moved => moved.context(|| moving(from, to)),
        }
    }

    /// Fails where the two are on different file systems.
    pub fn rename_in_one_step(&self, from: &Path, to: &Path) -> Result<()> {
        self.try_rename(from, to)?.context(|| moving(from, to))
    }

    /// Moves anything in place of anything, which stays until its successor is whole.
    pub fn rename_over(&self, from: &Path, to: &Path) -> Result<()> {
        match self.try_rename(from, to)? {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                self.copy_over(from, to, Owners::Kept)?;
                self.discard(from)
            }
            Err(error) if is_in_the_way(&error) => self.swap_in(from, to),
            moved => moved.context(|| moving(from, to)),
        }
    }

    /// Copies anything in place of anything, which stays until the copy is whole.
    ///
    /// Returns the owner that the copy had before it got the wanted one.
    pub fn copy_over(&self, from: &Path, to: &Path, owners: Owners) -> Result<Metadata> {
        let (copy, as_created) = self.copy_beside(from, to, owners)?;
        match self.try_rename(&copy.path, to)? {
            Err(error) if is_in_the_way(&error) => self.swap_in(&copy.path, to)?,
            moved => moved.context(|| format!("cannot write {}", to.display()))?,
        }
        Ok(as_created)
    }

    /// Copies a file, a link or a folder, with modes, times and ACLs, over whatever has the same names.
    pub fn copy_into(&self, from: &Path, to: &Path, owners: Owners) -> Result<()> {
        self.copy_entries(&with_contents(from)?, from, to, owners)
    }

    fn copy_beside(&self, from: &Path, to: &Path, owners: Owners) -> Result<(Beside, Metadata)> {
        // Listed first, as the copy may lie within the original.
        let entries = with_contents(from)?;
        let copy = self.beside(to);
        let as_created = self
            .build_copy(&entries, from, &copy.path, owners)
            .map_err(|error| error.within(format_args!("cannot make {}", to.display())))?;
        Ok((copy, as_created))
    }

    fn build_copy(&self, entries: &[Entry], from: &Path, copy: &Path, owners: Owners) -> Result<Metadata> {
        // The lock keeps another run's sweep away from the folder while it is filled.
        let mut lock = None;
        if entries.first().is_some_and(|top| top.found.is_dir()) {
            self.make_folders(copy, Access::mode(0o700))?;
            lock = Place::of(copy)?.open(OFlags::RDONLY, 0).ok();
            if let Some(folder) = &lock {
                let _ = folder.try_lock();
            }
        }

        let as_created = lstat(copy)?;
        self.copy_entries(entries, from, copy, owners)?;
        drop(lock);
        as_created.or(lstat(copy)?).context(|| "the copy has gone")
    }

    fn copy_entries(&self, entries: &[Entry], from: &Path, to: &Path, owners: Owners) -> Result<()> {
        let copy_of = |entry: &Entry| match entry.path.strip_prefix(from) {
            Ok(relative) if entry.depth > 0 => to.join(relative),
            _ => to.to_path_buf(),
        };
        for entry in entries {
            let original = &entry.path;
            let copy = copy_of(entry);
            match os::file_type(&entry.found) {
                FileType::Directory => self.make_folders(&copy, Access::mode(0o700))?,
                FileType::RegularFile => self.copy_file(original, &copy, owners.access(entry))?,
                FileType::Symlink => self.symlink(&fs::read_link(original).context(|| original.display())?, &copy)?,
                kind => self.make_node(&copy, kind, os::device_numbers(&entry.found))?,
            }
        }

        // A folder comes after its contents, since making those changed its times, and its own mode may lock us out.
        for entry in entries.iter().rev() {
            let copy = copy_of(entry);
            if !entry.found.is_symlink() {
                self.set_times(&copy, Some(entry.found.atime()), Some(entry.found.mtime()))?;
            }
            let access = owners.access(entry);
            self.set_access(&copy, access)?;
            // After the owner, whose change drops capabilities. An ACL brings the original's mode with it.
            if copy_xattrs(entry, &copy, owners)? {
                self.set_access(&copy, access)?;
            }
        }
        Ok(())
    }

    /// For where a folder is on either side, so that one rename will not do.
    fn swap_in(&self, new: &Path, path: &Path) -> Result<()> {
        let old = self.set_aside(path)?;
        if let Err(error) = self.rename_in_one_step(new, path) {
            if let Err(stuck) = self.rename_in_one_step(&old.path, path) {
                // Dropping it would remove the only copy of what was there.
                std::mem::forget(old);
                return Err(stuck.within(error));
            }
            return Err(error);
        }
        self.remove(&old.path)?;
        Ok(())
    }

    /// Removes it so that a kill leaves no part of it under its name, which a later run would take for the whole.
    fn discard(&self, path: &Path) -> Result<()> {
        let aside = self.set_aside(path)?;
        self.remove(&aside.path)?;
        Ok(())
    }

    /// The outer error is brine's own, and the inner one the system's.
    fn try_rename(&self, from: &Path, to: &Path) -> Result<io::Result<()>> {
        self.keep_for_rename(from, to)?;
        Ok(fs::rename(&*Place::of(from)?, &*Place::of(to)?))
    }

    fn set_aside(&self, path: &Path) -> Result<Beside> {
        let aside = self.beside(path);
        match self.try_rename(path, &aside.path)? {
            // overlayfs renames no folder of a lower layer.
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                self.remove(path)?;
            }
            moved => moved.context(|| format!("cannot remove {}", path.display()))?,
        }
        Ok(aside)
    }
}

/// Returns whether the original has any.
fn copy_xattrs(original: &Entry, copy: &Path, owners: Owners) -> Result<bool> {
    let failure = || format!("cannot copy the extended attributes of {}", original.path.display());
    let is_plain = original.found.is_file() || original.found.is_dir();
    if !is_plain || !xattrs::has_any(&original.path).context(failure)? {
        return Ok(false);
    }
    let file = Place::of(copy)?.open(OFlags::RDONLY | OFlags::NONBLOCK, 0).context(failure)?;
    xattrs::copy(&original.path, &file, matches!(owners, Owners::Kept)).context(failure)?;
    Ok(true)
}

fn moving(from: &Path, to: &Path) -> String {
    format!("cannot move {} to {}", from.display(), to.display())
}

fn is_in_the_way(error: &io::Error) -> bool {
    use ErrorKind::{AlreadyExists, DirectoryNotEmpty, IsADirectory, NotADirectory};
    matches!(error.kind(), AlreadyExists | DirectoryNotEmpty | IsADirectory | NotADirectory)
}

/// What is at `path`, and then everything below it.
fn with_contents(path: &Path) -> Result<Vec<Entry>> {
    let found = lstat(path)?.context(|| format!("{} does not exist", path.display()))?;
    let below = if found.is_dir() { walk(path, None)? } else { Vec::new() };
    Ok([Entry { path: path.into(), found, depth: 0 }].into_iter().chain(below).collect())
}
