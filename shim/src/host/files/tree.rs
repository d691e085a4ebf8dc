//! Makes, moves and removes folders and links.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result, fail};
use rustix::fs::{AtFlags, CWD, FileType, Timespec, Timestamps};

use super::staged::{PREFIX, SUFFIX};
use super::{Access, lstat, parent};
use crate::Host;
use crate::host::os;

pub struct Entry {
    pub path: PathBuf,
    /// Of the entry itself, where it is a link.
    pub found: Metadata,
    /// 1 for a child of the root.
    pub depth: usize,
}

/// Everything below `root`, sorted, with each folder before its contents. It enters no link.
pub fn walk(root: &Path, max_depth: Option<usize>) -> Result<Vec<Entry>> {
    let children = |folder: &Path, depth: usize| -> Result<Vec<Entry>> {
        if max_depth.is_some_and(|most| depth > most) {
            return Ok(Vec::new());
        }
        let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.context(|| format!("cannot list {}", folder.display()))?;
        paths.sort_by(|a, b| b.cmp(a));
        let entry = |path: PathBuf| Ok(lstat(&path)?.map(|found| Entry { path, found, depth }));
        paths.into_iter().filter_map(|path| entry(path).transpose()).collect()
    };
    let (mut all, mut waiting) = (Vec::new(), children(root, 1)?);
    while let Some(entry) = waiting.pop() {
        if entry.found.is_dir() {
            waiting.extend(children(&entry.path, entry.depth + 1)?);
        }
        all.push(entry);
    }
    Ok(all)
}

impl Host {
    /// Makes a folder and any missing above it, each with `access`. Those that exist are left alone.
    pub fn make_folders(&self, path: &Path, access: Access) -> Result<()> {
        let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            match fs::DirBuilder::new().mode(access.mode.map_or(0o777, |mode| mode.0 & 0o700)).create(folder) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists && folder.is_dir() => continue,
                made => made.context(|| format!("cannot make the folder {}", folder.display()))?,
            }
            if access != Access::KEEP {
                self.set_access(folder, access)?;
            }
        }
        Ok(())
    }

    /// Removes a file, a link, or a folder with its contents, and says whether there was one.
    pub fn remove(&self, path: &Path) -> Result<bool> {
        let Some(found) = lstat(path)? else { return Ok(false) };
        if found.is_dir() && fs::canonicalize(path).is_ok_and(|real| real.parent().is_none()) {
            fail!("refusing to remove {}, which is the root folder", path.display());
        }
        let removed = if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        removed.map(|()| true).context(|| format!("cannot remove {}", path.display()))
    }

    pub fn remove_empty_folder(&self, path: &Path) -> Result<()> {
        fs::remove_dir(path).context(|| format!("cannot remove {}", path.display()))
    }

    /// Makes `path` a link to `target`, in one step where it replaces a file or another link.
    pub fn symlink(&self, target: &Path, path: &Path) -> Result<()> {
        replace_with(path, |name| std::os::unix::fs::symlink(target, name))
    }

    pub fn hard_link(&self, target: &Path, path: &Path) -> Result<()> {
        replace_with(path, |name| fs::hard_link(target, name))
    }

    /// Moves anything, also to another file system.
    pub fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        match fs::rename(from, to) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                self.copy_tree(from, to, true)?;
                self.remove(from).map(drop)
            }
            moved => moved.context(|| format!("cannot move {} to {}", from.display(), to.display())),
        }
    }

    /// Copies a file, a link or a folder, with modes and times, over whatever has the same names.
    pub fn copy_tree(&self, from: &Path, to: &Path, keep_owners: bool) -> Result<()> {
        let found = lstat(from)?.context(|| format!("{} does not exist", from.display()))?;
        let below = if found.is_dir() { walk(from, None)? } else { Vec::new() };
        let mut copies = vec![(from, to.to_path_buf(), &found)];
        copies.extend(below.iter().filter_map(|entry| {
            Some((entry.path.as_path(), to.join(entry.path.strip_prefix(from).ok()?), &entry.found))
        }));
        let access = |found| if keep_owners { Access::of(found) } else { Access::mode(super::Mode::of(found).0) };
        for (from, to, found) in &copies {
            match os::file_type(found) {
                FileType::Directory => self.make_folders(to, Access::mode(0o700))?,
                FileType::RegularFile => self.copy_file(from, to, access(found))?,
                FileType::Symlink => self.symlink(&fs::read_link(from).context(|| from.display())?, to)?,
                kind => self.make_node(to, kind, os::device_numbers(found))?,
            }
        }
        for (_, to, found) in copies.iter().rev() {
            self.set_access(to, access(found))?;
            if !found.is_symlink() {
                self.set_times(to, Some(found.atime()), Some(found.mtime()))?;
            }
        }
        Ok(())
    }

    /// A device or a named pipe, with mode 0600.
    pub fn make_node(&self, path: &Path, kind: FileType, device: (u32, u32)) -> Result<()> {
        os::make_node(path, kind, 0o600, device).context(|| format!("cannot make {}", path.display()))
    }

    /// In seconds since 1970; `None` is now.
    pub fn set_times(&self, path: &Path, accessed: Option<i64>, modified: Option<i64>) -> Result<()> {
        let time = |seconds: Option<i64>| Timespec {
            tv_sec: seconds.unwrap_or(0),
            tv_nsec: if seconds.is_some() { 0 } else { rustix::fs::UTIME_NOW },
        };
        let times = Timestamps { last_access: time(accessed), last_modification: time(modified) };
        rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())
            .context(|| format!("cannot set the times of {}", path.display()))
    }

    /// Makes an empty file where nothing is, and sets the times.
    pub fn touch(&self, path: &Path, accessed: Option<i64>, modified: Option<i64>) -> Result<()> {
        if !path.exists() {
            self.open_in_place(path)?;
        }
        self.set_times(path, accessed, modified)
    }

    /// Opens a file to change it in place, and makes it if need be: for offsets, and for files of the kernel.
    pub fn open_in_place(&self, path: &Path) -> Result<fs::File> {
        let opened = fs::OpenOptions::new().write(true).create(true).truncate(false).open(path);
        opened.context(|| format!("cannot write {}", path.display()))
    }
}

fn replace_with(path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
    let made = match make(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let beside = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(parent(path), make);
            beside.and_then(|beside| beside.persist(path).map_err(|refused| refused.error))
        }
        made => made,
    };
    made.context(|| format!("cannot make the link {}", path.display()))
}
