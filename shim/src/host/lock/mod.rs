//! Keeps two state runs for the same roster id and user off a host at one time.
//!
//! It is an `flock`, which the kernel drops with its process, so a dead run never blocks. A command can outlive a
//! shim that was killed, so the file also lists the run's commands, and the next run waits for those.

pub(crate) mod record;

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use brine_wire::{Concurrency, Digest, Result, fail};
use jiff::Timestamp;
use parking_lot::Mutex;
use rustix::fs::{Mode, OFlags};

use super::{Machine, Probe};
use record::Record;

const QUEUE_POLL: Duration = Duration::from_millis(50);
/// How long a run that was not told to queue waits for what an abandoned one is still doing.
const PATIENCE: Duration = Duration::from_secs(10);
/// For a host whose shim lies on a file system that is read-only, or has no locks.
const OTHER_FOLDERS: [&str; 4] = ["/run/lock", "/var/tmp", "/tmp", "/dev/shm"];

/// The lock, while this process holds it.
#[derive(Default)]
pub struct RunLock {
    held: Mutex<Option<Held>>,
    /// The controller may be gone before the run has its lock.
    is_abandoned: AtomicBool,
}

struct Held {
    file: File,
    path: PathBuf,
}

impl Drop for Held {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Releases the lock when the outermost run ends. That of a nested or an overlapping run holds nothing.
pub struct Guard<'a>(Option<&'a RunLock>);

impl Guard<'_> {
    pub fn is_nested(&self) -> bool {
        self.0.is_none()
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        if let Some(lock) = self.0 {
            lock.held.lock().take();
        }
    }
}

impl RunLock {
    pub fn note_command(&self, pid: u32) {
        self.note(|| record::command_line(pid));
    }

    pub fn set_abandoned(&self, is_abandoned: bool) {
        self.is_abandoned.store(is_abandoned, Ordering::SeqCst);
        self.note(|| if is_abandoned { record::ABANDONED } else { record::ATTACHED }.into());
    }

    /// Whether another run waits for this one, which has lost its controller.
    pub fn is_wanted(&self) -> bool {
        self.held.lock().as_ref().is_some_and(|held| Record::read(&held.file).is_wanted)
    }

    /// A full disk must not stop the run that would clear it, so a line may be lost.
    fn note(&self, line: impl FnOnce() -> String) {
        if let Some(held) = self.held.lock().as_mut() {
            let _ = held.file.write_all(line().as_bytes());
        }
    }
}

/// A run within a run of this process shares its lock.
pub fn acquire(machine: &Machine, concurrency: Concurrency) -> Result<Guard<'_>> {
    let lock = &machine.run_lock;
    let id = &machine.identity.id;
    if concurrency == Concurrency::Overlap {
        return Ok(Guard(None));
    }
    let began = Instant::now();
    while !machine.is_interrupted() {
        let mut ours = lock.held.lock();
        if ours.is_some() {
            return Ok(Guard(None));
        }
        let other = match try_each_place(id)? {
            Attempt::Held(held) => {
                *ours = Some(held);
                drop(ours);
                lock.note(|| record::opening(machine.operator()));
                if lock.is_abandoned.load(Ordering::SeqCst) {
                    lock.note(|| record::ABANDONED.into());
                }
                return Ok(Guard(Some(lock)));
            }
            Attempt::Busy(other) => other,
        };
        drop(ours);

        let is_ending = other.is_abandoned || other.shim.is_none();
        if concurrency == Concurrency::Refuse && (!is_ending || began.elapsed() > PATIENCE) {
            let command = other.command.map(|id| format!(", with a command as process {}", id.pid)).unwrap_or_default();
            let holder = match &*other.operator {
                "" => String::new(),
                operator => format!(" ({operator}, since {:.0})", other.since),
            };
            fail!(
                "another state run for '{id}' is in progress on this host{command}{holder}; add queue=True to wait for it"
            );
        }
        std::thread::sleep(QUEUE_POLL);
    }
    fail!("interrupted before any state ran")
}

impl Probe {
    /// A process of another state run on this host, and when that run began. It takes no lock.
    pub fn other_run(&self) -> Option<(u32, Timestamp)> {
        places(&self.machine.identity.id).iter().find_map(|path| {
            let record = Record::read(&open(path, OFlags::RDONLY).ok()?);
            let pid = record.shim.or(record.command)?.pid;
            (pid != std::process::id()).then_some((pid, record.since))
        })
    }
}

/// The first is beside the shim's folder, since a run with `--wipe` has a folder to itself.
fn places(id: &str) -> Vec<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let name = format!("brine-{user}-{:.16}.lock", Digest::of(id.as_bytes()).to_string());
    let shim = std::env::current_exe().unwrap_or_default();
    let near_shim = [2, 1].into_iter().filter_map(|levels| shim.ancestors().nth(levels));
    near_shim.chain(OTHER_FOLDERS.map(Path::new)).map(|folder| folder.join(&name)).collect()
}

enum Attempt {
    Held(Held),
    Busy(Record),
}

/// A place is passed over if it is closed to us, or another user has put a file there.
fn try_each_place(id: &str) -> Result<Attempt> {
    let mut failures = Vec::new();
    for path in places(id) {
        match try_lock(&path) {
            Ok(attempt) => return Ok(attempt),
            Err(error) => failures.push(format!("{}: {error}", path.display())),
        }
    }
    fail!("no folder can hold the run's lock; add concurrent=True to run without one\n{}", failures.join("\n"))
}

fn open(path: &Path, access: OFlags) -> io::Result<File> {
    let flags = access | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::RUSR | Mode::WUSR)?);
    let found = file.metadata()?;
    let is_ours = found.is_file() && found.nlink() <= 1 && found.uid() == rustix::process::geteuid().as_raw();
    if is_ours { Ok(file) } else { Err(io::ErrorKind::PermissionDenied.into()) }
}

fn try_lock(path: &Path) -> io::Result<Attempt> {
    loop {
        // NFS gives an exclusive lock only on a file that is open for writing.
        let file = open(path, OFlags::RDWR | OFlags::CREATE | OFlags::APPEND)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                let other = Record::read(&file);
                if other.is_abandoned && !other.is_wanted {
                    let _ = (&file).write_all(record::WANTED.as_bytes());
                }
                return Ok(Attempt::Busy(other));
            }
            other => other?,
        }
        // The last holder removes the file, and a lock on a removed file guards nothing.
        let locked = file.metadata()?.ino();
        if !path.symlink_metadata().is_ok_and(|named| named.ino() == locked) {
            continue;
        }
        let left = Record::read(&file);
        if left.command.is_some() {
            return Ok(Attempt::Busy(left));
        }
        file.set_len(0)?;
        return Ok(Attempt::Held(Held { file, path: path.into() }));
    }
}
