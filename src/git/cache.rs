//! One remote's folder in the cache, which concurrent commands share.
//!
//! | | |
//! | --- | --- |
//! | `lock` | Held to fetch, to begin to use files, and to remove them |
//! | `repository/` | A bare repository. Its config names no remote |
//! | `refs` | The refs after the last fetch that succeeded. A fetch that breaks off changes nothing that is served |
//! | `timed-out` | Its time tells the commands that waited for the lock not to wait for the remote as well |
//! | `files/DIGEST/` | The files copied out while the refs had that digest. Each command shares the `lock` in it |

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use brine_wire::{CallError, Context, Digest, Result, fail};

use super::program::{self, GIT_DIR};
use super::{Remote, login};
use crate::user_file;

/// Another command's fetch times out by itself, so only one that is stopped or very slow holds the lock for longer.
const TIMEOUTS_TO_WAIT: u32 = 20;
const LOCK_POLL: Duration = Duration::from_millis(10);

/// A repository as one fetch left it.
pub struct Snapshot {
    pub folder: PathBuf,
    /// Lines of an object's id and a ref's full name.
    pub refs: String,
    /// Where its files are copied to.
    pub files: PathBuf,
    /// Keeps other commands from removing them.
    _in_use: File,
}

/// It holds pillar, so only its owner may enter it.
pub fn create(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// Fetches the remote, or else falls back to its last copy.
pub fn update(cache: &Path, remote: &Remote, timeout: Duration) -> Result<Snapshot> {
    let folder = cache.join(remote.folder_name());
    create(cache).and_then(|()| create(&folder)).context(|| format!("cannot create {}", folder.display()))?;
    let asked = SystemTime::now();
    let locked = Locked::wait_for(folder, timeout)?;

    let last = locked.last_refs()?;
    let refs = match (locked.fetch_unless_hung(remote, timeout, asked), &last) {
        (Ok(refs), _) => refs,
        (Err(error), Some(last)) => {
            tracing::warn!("{remote}: cannot fetch it, so its last copy{} is used: {error}", locked.last_time());
            last.clone()
        }
        (Err(error), None) => return Err(error.within("cannot fetch it, and there is no earlier copy")),
    };
    let has_changed = last.as_ref() != Some(&refs);
    let snapshot = locked.snapshot(refs)?;
    if let Err(error) = locked.tidy(&snapshot, has_changed) {
        tracing::warn!("{remote}: cannot tidy {}: {error}", locked.folder.display());
    }
    Ok(snapshot)
}

/// The right to change the folder.
struct Locked {
    folder: PathBuf,
    lock: File,
}

impl Locked {
    fn wait_for(folder: PathBuf, timeout: Duration) -> Result<Self> {
        let locking = || format!("cannot lock {}", folder.display());
        let lock = open_lock(&folder).context(locking)?;
        let (started, patience) = (Instant::now(), timeout.max(Duration::from_secs(1)) * TIMEOUTS_TO_WAIT);
        while !try_lock(&lock).context(locking)? {
            if started.elapsed() > patience {
                fail!("{}: another command has held it for {} seconds; end that one", locking(), patience.as_secs());
            }
            sleep(LOCK_POLL);
        }
        Ok(Self { folder, lock })
    }

    fn last_refs(&self) -> Result<Option<String>> {
        let path = self.folder.join("refs");
        if path.exists() && self.folder.join(GIT_DIR).exists() {
            user_file::read_whole(&path).map(Some)
        } else {
            Ok(None)
        }
    }

    fn last_time(&self) -> String {
        let time = self.folder.join("refs").metadata().and_then(|found| found.modified()).ok();
        let time = time.and_then(|time| jiff::Timestamp::try_from(time).ok());
        time.map(|time| time.strftime(", of %Y-%m-%d %H:%M UTC,").to_string()).unwrap_or_default()
    }

    fn fetch_unless_hung(&self, remote: &Remote, timeout: Duration, asked: SystemTime) -> Result<String> {
        let mark = self.folder.join("timed-out");
        let marked = mark.metadata().and_then(|found| found.modified());
        if marked.is_ok_and(|time| (asked..SystemTime::now()).contains(&time)) {
            fail!("{}", program::TIMED_OUT);
        }
        match self.fetch(remote, timeout) {
            Err(error) if error.kind == brine_wire::ErrorKind::TimedOut => {
                user_file::replace(&mark, "")?;
                fail!("{error}")
            }
            fetched => fetched,
        }
    }

    /// Returns the refs as they now are.
    fn fetch(&self, remote: &Remote, timeout: Duration) -> Result<String> {
        let repository = self.folder.join(GIT_DIR);
        if repository.exists() {
            remove_leftovers(&repository).context(|| format!("cannot tidy {}", repository.display()))?;
        } else {
            self.init(&repository)?;
        }
        tracing::info!("fetching {remote}");
        let mut git = program::with_operators_config(&self.folder);
        login::prepare(&mut git, remote, &self.folder)?;
        // git reports progress only on what it keeps as a pack. Its own upkeep could prune what a command still reads.
        git.args(["-c", "fetch.unpackLimit=1", "-c", "gc.auto=0", "-c", "maintenance.auto=false"]);
        git.args(["fetch", "--progress", "--force", "--prune", "--no-tags", "--update-shallow"]);
        git.args(["--no-recurse-submodules", "--no-write-fetch-head", "--", &remote.url]).args(&remote.refspecs);
        self.run(&mut git, Some(timeout)).map_err(|error| without_secrets(error, remote))?;

        let format = "--format=%(objectname) %(refname)";
        let refs = self.run(program::local(&self.folder).args(["for-each-ref", format]), None)?;
        user_file::replace(&self.folder.join("refs"), &refs)?;
        Ok(refs)
    }

    fn init(&self, repository: &Path) -> Result<()> {
        let staged = repository.with_extension("new");
        let creating = || format!("cannot create {}", repository.display());
        unless_missing(fs::remove_dir_all(&staged)).context(creating)?;
        unless_missing(fs::remove_file(self.folder.join("refs"))).context(creating)?;
        let mut git = program::local(&self.folder);
        git.env("GIT_DIR", &staged).args(["init", "--quiet", "--bare", "--template=", "--object-format=sha1"]);
        self.run(&mut git, None)?;
        fs::rename(staged, repository).context(creating)
    }

    /// git shares the lock, so that it stays held if git outlives a command that is killed.
    fn run(&self, git: &mut Command, timeout: Option<Duration>) -> Result<String> {
        program::run(git.stdin(self.lock.try_clone().context(|| program::CANNOT_RUN)?), timeout)
    }

    fn snapshot(&self, refs: String) -> Result<Snapshot> {
        let digest = Digest::of(refs.as_bytes()).to_string();
        let files = self.folder.join("files").join(format!("{digest:.12}"));
        let share = || {
            fs::create_dir_all(&files)?;
            let lock = open_lock(&files)?;
            lock.lock_shared().map(|()| lock)
        };
        let in_use = share().context(|| format!("cannot use {}", files.display()))?;
        Ok(Snapshot { folder: self.folder.clone(), refs, files, _in_use: in_use })
    }

    /// Removes the files of earlier snapshots that no command uses. With none left, old objects may go too.
    fn tidy(&self, current: &Snapshot, has_changed: bool) -> Result<()> {
        let mut is_any_in_use = false;
        for entry in fs::read_dir(self.folder.join("files")).map_err(CallError::from_cause)? {
            let files = entry.map_err(CallError::from_cause)?.path();
            if files == current.files || !files.is_dir() {
                continue;
            }
            if open_lock(&files).and_then(|lock| try_lock(&lock)).context(|| files.display())? {
                fs::remove_dir_all(&files).context(|| files.display())?;
            } else {
                is_any_in_use = true;
            }
        }
        if has_changed {
            let mut git = program::local(&self.folder);
            git.args(["-c", "gc.autoDetach=false"]);
            if is_any_in_use {
                git.args(["-c", "gc.pruneExpire=never"]);
            }
            self.run(git.args(["gc", "--auto", "--quiet"]), None)?;
        }
        Ok(())
    }
}

impl Drop for Locked {
    /// Closing the file would not release it while something that git started keeps its copy.
    fn drop(&mut self) {
        self.lock.unlock().ok();
    }
}

fn open_lock(folder: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(folder.join("lock"))
}

fn try_lock(lock: &File) -> io::Result<bool> {
    match lock.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// A git that is killed leaves its own locks, which would stop every later fetch, and parts of packs.
fn remove_leftovers(folder: &Path) -> io::Result<()> {
    let holds_packs = folder.ends_with(format!("{GIT_DIR}/objects/pack"));
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            remove_leftovers(&entry.path())?;
        } else if name.ends_with(".lock") || (holds_packs && (name.starts_with("tmp_") || name.ends_with(".keep"))) {
            unless_missing(fs::remove_file(entry.path()))?;
        }
    }
    Ok(())
}

fn unless_missing(removed: io::Result<()>) -> io::Result<()> {
    removed.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// A server's own message may repeat what it was sent.
fn without_secrets(error: CallError, remote: &Remote) -> CallError {
    let mut message = error.message.replace(&remote.url, &remote.to_string());
    for secret in remote.secrets().into_iter().filter(|secret| !secret.expose().is_empty()) {
        message = message.replace(secret.expose(), "<redacted>");
    }
    error.with_message(message)
}
