//! Replaces a file atomically: the new one is complete, owned and on disk before it takes the name.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use brine_wire::{CallError, Context, Result, fail};
use rustix::fs::OFlags;

use super::beside::Beside;
use super::place::Place;
use super::{Access, Mode, follow, lstat, parent, xattrs};
use crate::Host;
use crate::host::os;

/// The new version of a file. Dropping it leaves the old one as it was.
pub struct Staged {
    file: File,
    /// `None` where the folder takes no new file, so that the old one is written in place.
    temporary: Option<Beside>,
    path: PathBuf,
    /// The file whose owner, mode and extended attributes the new one inherits.
    old: Option<(PathBuf, Metadata)>,
    /// In seconds and nanoseconds, where it is not to be now.
    modified: Option<(i64, i64)>,
    /// It gets the SELinux label that the policy wants, even where the old file had another.
    relabels: bool,
    host: Host,
}

/// Whether it is a setting of the kernel, in `/proc` or `/sys`.
pub fn is_kernel_file(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real.starts_with("/proc") || real.starts_with("/sys"))
}

impl Host {
    /// Gives the file at `path`, or at the end of a link there, this content. What `access` leaves out is kept.
    pub fn write_file(&self, path: &Path, content: impl AsRef<[u8]>, access: Access) -> Result<()> {
        let mut staged = self.stage(&follow(path)?)?;
        staged.relabel_if_new();
        staged.write_all(content.as_ref()).context(|| format!("cannot write {}", path.display()))?;
        staged.commit(access)
    }

    /// Copies a file's content in constant memory. A link at `to` is replaced.
    pub fn copy_file(&self, from: &Path, to: &Path, access: Access) -> Result<()> {
        let mut staged = self.stage(to)?;
        staged.copy_from(from)?;
        staged.commit(access)
    }

    /// Starts a replacement of `path` itself; a link there is replaced. A missing folder gives a `Blocked` error.
    pub fn stage(&self, path: &Path) -> Result<Staged> {
        if lstat(path)?.is_some_and(|old| !old.is_file() && !old.is_symlink()) {
            fail!("cannot write {}: it is not a regular file", path.display());
        }
        // A link that root must not follow passes nothing on.
        let old = match follow(path) {
            Ok(real) => lstat(&real)?.filter(Metadata::is_file).map(|found| (real, found)),
            Err(_) => None,
        };

        let temporary = self.beside(path);
        match Place::of(&temporary.path)?.open(OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, 0o600) {
            Ok(file) => {
                // The lock only tells a sweep that the file is in use; some file systems have none.
                let _ = file.try_lock();
                Ok(Staged {
                    file,
                    temporary: Some(temporary),
                    path: path.into(),
                    old,
                    modified: None,
                    relabels: false,
                    host: self.clone(),
                })
            }
            // A writable file may be mounted into a read-only folder.
            Err(error) if old.is_some() && (error.kind() == ErrorKind::ReadOnlyFilesystem || is_kernel_file(path)) => {
                Ok(Staged {
                    file: self.spool()?,
                    temporary: None,
                    path: path.into(),
                    old,
                    modified: None,
                    relabels: false,
                    host: self.clone(),
                })
            }
            Err(_) if !parent(path).is_dir() => {
                Err(CallError::blocked(format_args!("the folder {} does not exist", parent(path).display())))
            }
            Err(error) => Err(error).context(|| format!("cannot write {}", path.display())),
        }
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Staged {
    /// Its owner and mode, before [`Self::commit`] gives it the wanted ones.
    pub fn metadata(&self) -> Result<Metadata> {
        self.file.metadata().context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn copy_from(&mut self, source: &Path) -> Result<()> {
        let copied = io::copy(&mut super::open_guarded(source)?, &mut self.file);
        copied.map(drop).context(|| format!("cannot copy {} to {}", source.display(), self.path.display()))
    }

    pub(super) fn set_modified(&mut self, time: (i64, i64)) {
        self.modified = Some(time);
    }

    pub fn relabel(&mut self) {
        self.relabels = true;
    }

    /// The kernel labels a new file by its temporary name, for which the policy has no rule.
    pub fn relabel_if_new(&mut self) {
        self.relabels = self.old.is_none() && super::labels::is_enabled();
    }

    /// Puts it in the place of the old file. What `access` leaves out is taken from that.
    pub fn commit(mut self, access: Access) -> Result<()> {
        let place = Place::of(&self.path)?;
        self.host.keep_at(&place)?;
        let written = match &self.temporary {
            Some(temporary) => {
                let temporary = Place::of(&temporary.path)?;
                match self.finish(access).and_then(|()| fs::rename(&*temporary, &*place)) {
                    Err(error) if matches!(error.kind(), ErrorKind::ResourceBusy | ErrorKind::CrossesDevices) => {
                        overwrite(&mut self.file, &place, access)
                    }
                    renamed => renamed,
                }
            }
            None if is_kernel_file(&self.path) => tell_kernel(&mut self.file, &place, access),
            None => overwrite(&mut self.file, &place, access),
        };
        written.context(|| format!("cannot write {}{}", self.path.display(), super::attributes::hint(&self.path)))?;
        if self.relabels {
            self.host.restore_labels(&[&self.path]);
        }
        Ok(())
    }

    /// The mode is set last, as a change of owner clears the set-id bits and an ACL brings a mode with it.
    fn finish(&self, wanted: Access) -> io::Result<()> {
        let access = self.old.as_ref().map_or(wanted, |(_, old)| wanted.over(old));
        Access { mode: None, ..access }.apply(&self.file)?;
        if let Some((old, _)) = &self.old {
            xattrs::inherit(old, &self.file)?;
        }
        Access::mode(access.mode.unwrap_or_else(Mode::for_new_file).0).apply(&self.file)?;
        if let Some(time) = self.modified {
            rustix::fs::futimens(&self.file, &super::restore::only_modified(time))?;
        }
        self.file.sync_all()
    }
}

/// A mount point cannot be renamed over. Space is claimed first, so that a full disk leaves the old content.
fn overwrite(new: &mut File, place: &Place, access: Access) -> io::Result<()> {
    let mut file = place.open(OFlags::WRONLY, 0)?;
    let size = new.metadata()?.len();
    if let Err(error) = os::reserve(&file, size)
        && matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
    {
        return Err(error);
    }
    access.apply(&file)?;
    new.rewind()?;
    io::copy(new, &mut file)?;
    file.set_len(size)?;
    file.sync_all()
}

/// The kernel takes a setting in one write, and has nothing to size or sync.
fn tell_kernel(new: &mut File, place: &Place, access: Access) -> io::Result<()> {
    let mut setting = Vec::new();
    new.rewind()?;
    new.read_to_end(&mut setting)?;
    let mut file = place.open(OFlags::WRONLY | OFlags::TRUNC, 0)?;
    access.apply(&file)?;
    file.write_all(&setting)
}
