//! Lists, makes and removes folders and links.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result, fail};
use rustix::fs::{AtFlags, CWD, FileType, OFlags, Timespec, Timestamps};

use super::place::Place;
use super::{Access, Extent, follow, if_present, lstat};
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
    let lists = |depth: usize| max_depth.is_none_or(|most| depth <= most);
    let mut all = Vec::new();
    let mut waiting = if lists(1) { children_last_first(root, 1)? } else { Vec::new() };
    while let Some(entry) = waiting.pop() {
        if entry.found.is_dir() && lists(entry.depth + 1) {
            waiting.extend(children_last_first(&entry.path, entry.depth + 1)?);
        }
        all.push(entry);
    }
    Ok(all)
}

/// In the order for a stack. An entry that goes while it is listed is left out.
fn children_last_first(folder: &Path, depth: usize) -> Result<Vec<Entry>> {
    let failure = || format!("cannot list {}", folder.display());
    let mut children = Vec::new();
    for entry in fs::read_dir(folder).context(failure)? {
        let entry = entry.context(failure)?;
        let path = entry.path();
        // This asks within the open folder, so the kernel does not walk the whole path again.
        if let Some(found) = if_present(entry.metadata(), &path)? {
            children.push(Entry { path, found, depth });
        }
    }
    // Within one folder bytes give the order of paths, at a fraction of the cost.
    children.sort_unstable_by(|a, b| b.path.as_os_str().cmp(a.path.as_os_str()));
    Ok(children)
}

pub(super) fn remove(path: &Path) -> Result<bool> {
    let Some(found) = lstat(path)? else { return Ok(false) };
    if path.file_name().is_none() {
        fail!("refusing to remove {}, which is the root folder or ends in '..'", path.display());
    }
    let place = Place::of(path)?;
    let removed = if found.is_dir() { fs::remove_dir_all(&*place) } else { fs::remove_file(&*place) };
    removed.context(|| format!("cannot remove {}", path.display()))?;
    Ok(true)
}

impl Host {
    /// Makes a folder and any missing above it, each with `access`. Those that exist are left alone.
    pub fn make_folders(&self, path: &Path, access: Access) -> Result<()> {
        let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            self.keep(folder, Extent::Whole)?;
            // A folder with a mode of its own stays private until it has its owner.
            let mode = access.mode.map_or(0o777, |mode| mode.0 & 0o700);
            match fs::DirBuilder::new().mode(mode).create(&*Place::of(folder)?) {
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
        if path.file_name().is_some() && lstat(path)?.is_some() {
            self.keep_tree(path, Extent::Whole)?;
        }
        remove(path)
    }

    pub fn remove_empty_folder(&self, path: &Path) -> Result<()> {
        self.keep(path, Extent::Whole)?;
        fs::remove_dir(&*Place::of(path)?).context(|| format!("cannot remove {}", path.display()))
    }

    /// Makes `path` a link to `target`, in one step where it replaces a file or another link.
    pub fn symlink(&self, target: &Path, path: &Path) -> Result<()> {
        self.replace_with(path, |name| std::os::unix::fs::symlink(target, name))
    }

    pub fn hard_link(&self, target: &Path, path: &Path) -> Result<()> {
        let target = Place::of(target)?;
        self.replace_with(path, |name| fs::hard_link(&*target, name))
    }

    /// Has `make` create a link at `path`, or where that is taken, beside it to be renamed over it.
    fn replace_with(&self, path: &Path, make: impl Fn(&Path) -> io::Result<()>) -> Result<()> {
        let place = Place::of(path)?;
        self.keep_at(&place)?;
        let made = match make(&place) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let temporary = self.beside(path);
                let new = Place::of(&temporary.path)?;
                make(&new).and_then(|()| fs::rename(&*new, &*place))
            }
            made => made,
        };
        made.context(|| format!("cannot make the link {}", path.display()))
    }

    /// A device or a named pipe, with mode 0600.
    pub fn make_node(&self, path: &Path, kind: FileType, device: (u32, u32)) -> Result<()> {
        self.keep(path, Extent::Whole)?;
        os::make_node(&Place::of(path)?, kind, 0o600, device).context(|| format!("cannot make {}", path.display()))
    }

    /// In seconds since 1970; `None` is now.
    pub fn set_times(&self, path: &Path, accessed: Option<i64>, modified: Option<i64>) -> Result<()> {
        let time = |seconds: Option<i64>| Timespec {
            tv_sec: seconds.unwrap_or(0),
            tv_nsec: if seconds.is_some() { 0 } else { rustix::fs::UTIME_NOW },
        };
        let times = Timestamps { last_access: time(accessed), last_modification: time(modified) };
        let real = follow(path)?;
        self.keep(&real, Extent::Times)?;
        rustix::fs::utimensat(CWD, &*Place::of(&real)?, &times, AtFlags::SYMLINK_NOFOLLOW)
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
        let real = follow(path)?;
        self.keep(&real, Extent::Whole)?;
        let opened = Place::of(&real)?.open(OFlags::WRONLY | OFlags::CREATE, 0o666);
        opened.context(|| format!("cannot write {}", path.display()))
    }
}
