//! Root's guard against a user's links. Every change to a file finds its place here.
//!
//! A user who can write to a folder can put a link in it, and so aim root at any file. Root therefore follows a user's
//! link only to what is that user's, or where no user can have put it.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use brine_wire::{CallError, Context, Result, fail};
use rustix::fs::{CWD, OFlags};

use super::parent;
use crate::host::os;

/// The kernel's own limit.
const MOST_LINKS: u32 = 40;

const WRITABLE_BY_GROUP_OR_OTHERS: u32 = 0o022;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// The path with every link resolved, whether or not anything is there. It fails on a link that root must not follow.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).context(|| format!("cannot use the path '{}'", path.display()))?;
    Walk { links_followed: 0 }.descend(PathBuf::new(), &absolute)
}

/// Like [`resolve`], but a link at the path itself stays.
pub(super) fn resolve_folders(path: &Path) -> Result<PathBuf> {
    match path.file_name() {
        Some(name) => Ok(resolve(parent(path))?.join(name)),
        None => resolve(path),
    }
}

/// Where a link at `path` leads, as [`resolve`] finds it. Any other path is returned as it is.
pub fn follow(path: &Path) -> Result<PathBuf> {
    if path.is_symlink() { resolve(path) } else { Ok(path.into()) }
}

struct Walk {
    links_followed: u32,
}

impl Walk {
    /// Follows `path` from the folder `real`, whose own path holds no link.
    fn descend(&mut self, mut real: PathBuf, path: &Path) -> Result<PathBuf> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir if !is_in_proc(&real) => {
                    real.pop();
                }
                _ => real = self.through_link(real.join(part))?,
            }
        }
        Ok(real)
    }

    fn through_link(&mut self, path: PathBuf) -> Result<PathBuf> {
        let link = match fs::symlink_metadata(&path) {
            Ok(found) if found.is_symlink() && !is_in_proc(&path) => found,
            _ => return Ok(path),
        };
        self.links_followed += 1;
        if self.links_followed > MOST_LINKS {
            fail!("{} is a loop of symbolic links", path.display());
        }

        // The target must be that of the link whose owner was read.
        let target = fs::read_link(&path).context(|| format!("cannot read {}", path.display()))?;
        if !fs::symlink_metadata(&path).is_ok_and(|again| again.ino() == link.ino()) {
            fail!("the link {} changed while it was read; run again", path.display());
        }

        let end = self.descend(parent(&path).into(), &target)?;
        if is_root() && !is_trusted(&path, link.uid(), &end) {
            fail!(
                "{} is a user's link to something that is not theirs; remove it, or give the link to root",
                path.display()
            );
        }
        Ok(end)
    }
}

/// Whether root follows a link of this owner. `link` is in a real folder, and `end` is a real path.
pub(super) fn is_trusted(link: &Path, owner: u32, end: &Path) -> bool {
    // A user could as well replace a file in a folder of theirs.
    let is_theirs = || owner_of(end) == Some(owner) || (!end.is_dir() && owner_of(parent(end)) == Some(owner));
    // No user can have put it where only root can write.
    let is_roots_work = || matches!(open_if_exposed(parent(link)), Ok(None));
    owner == 0 || is_theirs() || is_roots_work()
}

/// What does not exist yet belongs to the owner of the folder that it would be made in.
fn owner_of(real: &Path) -> Option<u32> {
    if is_in_proc(real) {
        return None;
    }
    real.ancestors().find_map(|path| fs::symlink_metadata(path).ok()).map(|found| found.uid())
}

/// Links there, such as a container's `/proc/PID/root`, do not lead where their text says. Only the kernel makes them.
fn is_in_proc(real: &Path) -> bool {
    real.starts_with("/proc")
}

/// A path to hand to a system call that does not follow its last part.
///
/// Where a user could swap a folder on the way for a link after the check, the path goes through the open folder.
pub(super) struct Place {
    path: PathBuf,
    /// Held open for as long as `path` goes through it, with the path that `path` stands for.
    folder: Option<(File, PathBuf)>,
}

impl Deref for Place {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}

impl Place {
    /// A missing folder gives a `Blocked` error.
    pub fn of(path: &Path) -> Result<Self> {
        if !is_root() || is_out_of_users_reach(path) {
            return Ok(Self::plain(path.into()));
        }
        let real = resolve_folders(path)?;
        if is_in_proc(&real) {
            return Ok(Self::plain(real));
        }
        let Some(name) = real.file_name() else { return Ok(Self::plain(real)) };

        match open_if_exposed(parent(&real)) {
            Ok(Some(folder)) if Path::new("/proc/self/fd").is_dir() => {
                let path = Path::new("/proc/self/fd").join(folder.as_raw_fd().to_string()).join(name);
                Ok(Self { path, folder: Some((folder, real)) })
            }
            Ok(_) => Ok(Self::plain(real)),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(CallError::blocked(format_args!("the folder {} does not exist", parent(path).display())))
            }
            Err(error) => Err(error).context(|| format!("cannot enter {}", parent(path).display())),
        }
    }

    fn plain(path: PathBuf) -> Self {
        Self { path, folder: None }
    }

    /// With no link among its folders. Only root's places have that worked out.
    pub fn real(&self) -> Option<&Path> {
        is_root().then(|| self.folder.as_ref().map_or(&*self.path, |(_, real)| real))
    }

    /// It follows no link, unless that is the kernel's. A new file has `mode`, less the umask.
    pub fn open(&self, flags: OFlags, mode: u32) -> io::Result<File> {
        let is_kernels_link = self.folder.is_none() && is_in_proc(&self.path);
        let links = if is_kernels_link { OFlags::empty() } else { OFlags::NOFOLLOW };
        Ok(rustix::fs::open(&self.path, flags | links | OFlags::CLOEXEC, os::mode(mode))?.into())
    }
}

/// The usual case: every folder on the way is a real one that only root can write to. They are looked at from the top,
/// so no user can have swapped one meanwhile.
fn is_out_of_users_reach(path: &Path) -> bool {
    let is_simple = |name: &[u8]| !matches!(name, b"" | b"." | b"..");
    let Some(below_root) = path.as_os_str().as_bytes().strip_prefix(b"/") else { return false };
    let is_roots_folder = |folder: &&Path| fs::symlink_metadata(folder).is_ok_and(|it| it.is_dir() && !is_exposed(&it));
    let folders: Vec<&Path> = parent(path).ancestors().collect();
    below_root.split(|byte| *byte == b'/').all(is_simple) && folders.iter().rev().skip(1).all(is_roots_folder)
}

fn is_exposed(folder: &Metadata) -> bool {
    folder.uid() != 0 || folder.mode() & WRITABLE_BY_GROUP_OR_OTHERS != 0
}

/// Opens a folder through no link. `None` where only root can write to it and to those above it.
fn open_if_exposed(real: &Path) -> io::Result<Option<File>> {
    let flags = os::HANDLE_ONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut folder = File::from(rustix::fs::openat(CWD, "/", flags, os::mode(0))?);
    let mut is_any_exposed = false;
    for name in real.iter().skip(1) {
        folder = rustix::fs::openat(&folder, name, flags, os::mode(0))?.into();
        is_any_exposed |= is_exposed(&folder.metadata()?);
    }
    Ok(is_any_exposed.then_some(folder))
}
