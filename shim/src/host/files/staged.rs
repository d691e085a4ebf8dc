//! Replaces a file atomically: the new one is complete, owned and on disk before it takes the name.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use brine_wire::{CallError, Context, Result, fail};
use parking_lot::Mutex;
use rustix::fs::{OFlags, XattrFlags};
use tempfile::NamedTempFile;

use super::{Access, Mode, follow, parent, stat};
use crate::Host;
use crate::host::os;

/// Hidden, and matched by no `*.conf` or `run-parts` rule.
pub(super) const PREFIX: &str = ".brine-";
pub(super) const SUFFIX: &str = ".tmp";
const ACL: &[u8] = b"system.posix_acl_access";
/// These vouch for the old content.
const NOT_INHERITED: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];

/// The new version of a file. Dropping it leaves the old one as it was.
pub struct Staged {
    temporary: NamedTempFile,
    path: PathBuf,
    old: Option<Metadata>,
}

#[derive(Default)]
struct SweptFolders(Mutex<HashSet<PathBuf>>);

impl Host {
    /// Gives the file at `path`, or at the end of a link there, this content. What `access` leaves out is kept.
    pub fn write_file(&self, path: &Path, content: impl AsRef<[u8]>, access: Access) -> Result<()> {
        let mut staged = self.stage(&follow(path)?)?;
        staged.write_all(content.as_ref()).context(|| format!("cannot write {}", path.display()))?;
        staged.commit(access)
    }

    /// Copies a file's content in constant memory. A link at `to` is replaced.
    pub fn copy_file(&self, from: &Path, to: &Path, access: Access) -> Result<()> {
        let mut staged = self.stage(to)?;
        io::copy(&mut super::open(from)?, staged.temporary.as_file_mut())
            .context(|| format!("cannot copy {} to {}", from.display(), to.display()))?;
        staged.commit(access)
    }

    /// Starts a replacement of `path` itself; a link there is replaced. A missing folder gives a `Blocked` error.
    pub fn stage(&self, path: &Path) -> Result<Staged> {
        let (folder, old) = (parent(path), stat(path)?);
        if old.as_ref().is_some_and(|old| !old.is_file()) && !path.is_symlink() {
            fail!("cannot write {}: it is not a regular file", path.display());
        }
        self.sweep(folder);
        let create = |folder: &Path| tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).tempfile_in(folder);
        let temporary = match create(folder) {
            // A writable file may be mounted into a read-only folder.
            Err(error) if error.kind() == ErrorKind::ReadOnlyFilesystem && old.is_some() => {
                create(&std::env::temp_dir())
            }
            Err(_) if !folder.is_dir() => {
                return Err(CallError::blocked(format_args!("the folder {} does not exist", folder.display())));
            }
            created => created,
        };
        let temporary = temporary.context(|| format!("cannot write {}", path.display()))?;
        // The lock only tells a sweep that the file is in use; some file systems have none.
        let _ = temporary.as_file().try_lock();
        Ok(Staged { temporary, path: path.into(), old: old.filter(Metadata::is_file) })
    }

    /// Removes, once a run, the temporary files that a killed run left in a folder.
    fn sweep(&self, folder: &Path) {
        let swept = self.memo::<SweptFolders>();
        let mut swept = swept.0.lock();
        if !swept.insert(folder.into()) {
            return;
        }
        let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_str().is_some_and(is_ours)) {
            let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
            let opened = rustix::fs::open(entry.path(), flags, rustix::fs::Mode::empty());
            if opened.is_ok_and(|file| File::from(file).try_lock().is_ok()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

impl Write for Staged {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Staged {
    /// The owner and mode that it was born with.
    pub fn metadata(&self) -> Result<Metadata> {
        self.temporary.as_file().metadata().context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn commit(self, access: Access) -> Result<()> {
        let path = self.path.clone();
        self.put_in_place(access).context(|| format!("cannot write {}", path.display()))
    }

    fn put_in_place(self, wanted: Access) -> io::Result<()> {
        let file = self.temporary.as_file();
        let access = wanted.or(self.old.as_ref().map(Access::of).unwrap_or_default());
        Access { mode: None, ..access }.apply(file)?;
        if self.old.is_some() {
            copy_extended_attributes(&self.path, file)?;
        }
        Access::mode(access.mode.unwrap_or_else(Mode::for_new_file).0).apply(file)?;
        file.sync_all()?;
        match self.temporary.persist(&self.path) {
            Ok(_) => Ok(()),
            Err(mut refused) if matches!(refused.error.kind(), ErrorKind::ResourceBusy | ErrorKind::CrossesDevices) => {
                overwrite(refused.file.as_file_mut(), &self.path, wanted)
            }
            Err(refused) => Err(refused.error),
        }
    }
}

/// A mount point cannot be renamed over. Space is claimed first, so that a full disk leaves the old content.
fn overwrite(new: &mut File, path: &Path, access: Access) -> io::Result<()> {
    let (mut file, size) = (fs::OpenOptions::new().write(true).open(path)?, new.metadata()?.len());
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

fn copy_extended_attributes(from: &Path, to: &File) -> io::Result<()> {
    const MOST: usize = 1 << 16;
    let mut names = vec![0; MOST];
    let length = match rustix::fs::listxattr(from, &mut names[..]) {
        Err(rustix::io::Errno::NOTSUP) => return Ok(()),
        listed => listed?,
    };
    // The folder's default ACL must not open up a file that had none.
    let _ = rustix::fs::fremovexattr(to, ACL);
    let names = names[..length].split(|byte| *byte == 0);
    for name in names.filter(|name| !name.is_empty() && !NOT_INHERITED.contains(name)) {
        let (mut value, mut present) = (vec![0; MOST], vec![0; MOST]);
        let length = rustix::fs::getxattr(from, name, &mut value[..])?;
        if rustix::fs::fgetxattr(to, name, &mut present[..]) != Ok(length) || present != value {
            rustix::fs::fsetxattr(to, name, &value[..length], XattrFlags::empty())?;
        }
    }
    Ok(())
}
