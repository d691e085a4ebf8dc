//! Keeps two state runs for the same roster id and user off a host at one time.
//!
//! It is an `flock`, which the kernel drops with its process, so a dead run never blocks.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use brine_wire::{Concurrency, Context, Digest, Result, fail};
use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};

use super::Machine;

const QUEUE_POLL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct RunLock(Mutex<Option<Held>>);

struct Held {
    _file: File,
    path: PathBuf,
}

impl Drop for Held {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Releases the lock when the outermost run ends.
pub struct Turn<'a>(Option<&'a RunLock>);

impl Turn<'_> {
    pub fn is_nested(&self) -> bool {
        self.0.is_none()
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.inspect(|lock| lock.release());
    }
}

impl RunLock {
    pub fn release(&self) {
        self.0.lock().take();
    }
}

/// A run within a run of this process shares its lock.
pub fn acquire(machine: &Machine, concurrency: Concurrency) -> Result<Turn<'_>> {
    let (lock, id) = (&machine.run_lock, &machine.identity.id);
    if concurrency == Concurrency::Overlap || lock.0.lock().is_some() {
        return Ok(Turn(None));
    }
    let path = lock_path(id).context(|| "cannot find the shim's folder")?;
    while !machine.is_interrupted() {
        if let Some(held) = try_lock(&path).context(|| format!("cannot lock {}", path.display()))? {
            *lock.0.lock() = Some(held);
            return Ok(Turn(Some(lock)));
        }
        if concurrency == Concurrency::Refuse {
            fail!("another state run for '{id}' is in progress on this host; add queue=True to wait for it");
        }
        std::thread::sleep(QUEUE_POLL);
    }
    fail!("interrupted before any state ran")
}

/// Beside the shim's folder, since a run with `--wipe` has a folder to itself. Where that place is closed to us,
/// or another user has put a file there, the folder itself must do.
fn lock_path(id: &str) -> io::Result<PathBuf> {
    let (shim, user) = (std::env::current_exe()?, rustix::process::geteuid().as_raw());
    let name = format!("brine-{user}-{:.16}.lock", Digest::of(id.as_bytes()).to_string());
    let beside = shim.parent().unwrap_or(&shim).with_file_name(&name);
    Ok(if open(&beside).is_ok() { beside } else { shim.with_file_name(name) })
}

fn open(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::CREATE | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR)?);
    let is_ours = file.metadata()?.uid() == rustix::process::geteuid().as_raw();
    if is_ours { Ok(file) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn try_lock(path: &Path) -> io::Result<Option<Held>> {
    loop {
        let file = open(path)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            other => other?,
        }
        // The last holder removes the file, and a lock on a removed file guards nothing.
        if file.metadata()?.nlink() > 0 {
            return Ok(Some(Held { _file: file, path: path.into() }));
        }
    }
}
