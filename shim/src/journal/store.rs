//! The journal's folder, which only its user can read, and which is made by the first change or the first plan.
//!
//! | | |
//! | --- | --- |
//! | `runs/NUMBER-TOKEN` | A run's [log](super::log). The numbers count up |
//! | `runs/NUMBER-unrecorded` | Empty. Runs that changed something here left no log |
//! | `guards/TOKEN.pending`, `.kept` or `.expired` | Empty. Renaming it decides the fate of a guarded run |
//! | `owed/` | The [debts](super::debts) |
//! | `results/LIFELINE` | The end of a run that its controller has missed |
//! | `plan-key` | The 32 bytes of the [key](super::plan_key) |

#![allow(clippy::disallowed_methods, reason = "these files are brine's own, and no change to the host")]

use std::fmt::Display;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use brine_wire::{Digest, Lifeline, Token};

use crate::host::network::names;
use crate::host::{accounts, files, kernel};

const RUNS: &str = "runs";
const UNRECORDED: &str = "unrecorded";
const GUARDS: &str = "guards";
pub(super) const OWED: &str = "owed";
const RESULTS: &str = "results";
/// No controller waits for its results longer than this.
const RESULTS_LIFE: Duration = Duration::from_secs(3600);
const MOST_RESULTS: usize = 4;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let own_home = || accounts::current_user().map(|user| PathBuf::from(user.home));
    let home = std::env::var_os("HOME").map(PathBuf::from);
    if files::is_root() && (home.is_none() || home == own_home()) {
        return "/var/lib/brine".into();
    }
    // Hosts may share a home.
    let machine = Some(kernel::read("/etc/machine-id")).filter(|id| !id.is_empty()).unwrap_or_else(names::hostname);
    let machine = format!("{:.16}", Digest::of(machine.as_bytes()).to_string());
    home.or_else(own_home).unwrap_or_default().join(".local/state/brine").join(machine)
});

pub fn folder() -> &'static Path {
    &FOLDER
}

/// Makes a file that does not exist yet, and the folders above it.
pub(super) fn create(path: &Path) -> io::Result<File> {
    if !files::parent(path).exists() {
        DirBuilder::new().recursive(true).mode(0o700).create(files::parent(path))?;
    }
    check_folder()?;
    OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(path)
}

/// Whoever could write to it could have root restore any file.
pub(super) fn check_folder() -> io::Result<()> {
    let found = folder().metadata()?;
    if found.uid() != rustix::process::geteuid().as_raw() || found.mode() & 0o022 != 0 {
        return Err(io::Error::other("another user owns the folder, or may write to it"));
    }
    Ok(())
}

/// The oldest first.
pub fn runs() -> Vec<PathBuf> {
    let runs = folder().join(RUNS);
    kernel::names_in(&runs).into_iter().map(|name| runs.join(name)).collect()
}

/// The two parts of its name.
fn name_of(run: &Path) -> Option<(&str, &str)> {
    run.file_name()?.to_str()?.split_once('-')
}

fn token_of(run: &Path) -> Option<Token> {
    u64::from_str_radix(name_of(run)?.1, 16).ok().map(Token)
}

pub(super) fn find_run(token: Token) -> Option<PathBuf> {
    runs().into_iter().find(|run| token_of(run) == Some(token))
}

pub(super) fn path_of_new_run(name: impl Display) -> PathBuf {
    let last = runs().iter().filter_map(|run| name_of(run)?.0.parse::<u64>().ok()).max();
    folder().join(RUNS).join(format!("{:010}-{name}", last.unwrap_or_default().saturating_add(1)))
}

/// Keeps an older run from passing for the last one. Where there is no older run, it writes nothing.
pub fn note_unrecorded_run() {
    if runs().last().is_some_and(|last| !is_unrecorded(last)) {
        let _ = create(&path_of_new_run(UNRECORDED));
    }
}

pub(super) fn is_unrecorded(run: &Path) -> bool {
    name_of(run).is_some_and(|(_, name)| name == UNRECORDED)
}

/// Forgets the oldest runs beyond these limits, and results that nobody came for.
pub(super) fn prune(max_runs: usize, max_bytes: u64) {
    let mut bytes = 0;
    for (newer, run) in runs().iter().rev().enumerate() {
        bytes += run.metadata().map_or(0, |found| found.len());
        if newer > 0 && (newer >= max_runs || bytes > max_bytes) && !is_in_use(run) {
            let _ = remove_run(run);
        }
    }
    prune_results();
}

fn is_in_use(run: &Path) -> bool {
    is_locked(run) || token_of(run).is_some_and(is_watched)
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock)))
}

pub(super) fn remove_run(run: &Path) -> io::Result<()> {
    if let Some(token) = token_of(run) {
        remove_guard(token);
    }
    fs::remove_file(run)
}

/// For `--wipe`. A run that is in progress or under guard stays, and so does the key of plans.
pub fn wipe() -> io::Result<()> {
    let failed = |error: io::Error| io::Error::other(format!("cannot remove {}: {error}", folder().display()));
    for run in runs().iter().filter(|run| !is_in_use(run)) {
        remove_run(run).map_err(failed)?;
    }
    for part in [OWED, RESULTS].map(|part| folder().join(part)).iter().filter(|part| part.exists()) {
        fs::remove_dir_all(part).map_err(failed)?;
    }
    for part in [RUNS, GUARDS] {
        let _ = fs::remove_dir(folder().join(part));
    }
    // The folders above it go too, if they are empty and of the journal's making.
    let is_own =
        |above: &&Path| *above == folder() || ["brine", "state", ".local"].iter().any(|name| above.ends_with(name));
    for empty in folder().ancestors().take_while(is_own) {
        if fs::remove_dir(empty).is_err() {
            break;
        }
    }
    Ok(())
}

/// Where a guarded run stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Pending,
    Kept,
    Expired,
}

impl Guard {
    const ALL: [Self; 3] = [Self::Pending, Self::Kept, Self::Expired];

    fn path(self, run: Token) -> PathBuf {
        let word = match self {
            Self::Pending => "pending",
            Self::Kept => "kept",
            Self::Expired => "expired",
        };
        folder().join(GUARDS).join(format!("{run}.{word}"))
    }

    pub fn of(run: Token) -> Option<Self> {
        Self::ALL.into_iter().find(|guard| guard.path(run).exists())
    }

    /// The file is locked for as long as a process has it open.
    pub fn arm(run: Token) -> io::Result<File> {
        remove_guard(run);
        let file = create(&Self::Pending.path(run))?;
        file.lock()?;
        Ok(file)
    }

    /// Only one of those who try succeeds. It needs no room on the disk.
    pub fn decide(self, run: Token) -> io::Result<()> {
        fs::rename(Self::Pending.path(run), self.path(run))
    }
}

/// Whether a process waits to undo the run.
pub(super) fn is_watched(run: Token) -> bool {
    is_locked(&Guard::Pending.path(run))
}

fn remove_guard(run: Token) {
    for guard in Guard::ALL {
        let _ = fs::remove_file(guard.path(run));
    }
}

pub fn leave_results(lifeline: Lifeline, bytes: &[u8]) -> io::Result<()> {
    let path = folder().join(RESULTS).join(lifeline.to_string());
    let written = create(&path)?.write_all(bytes);
    if written.is_err() {
        let _ = fs::remove_file(path);
    }
    prune_results();
    written
}

pub fn take_results(lifeline: Lifeline) -> io::Result<Vec<u8>> {
    let path = folder().join(RESULTS).join(lifeline.to_string());
    let bytes = fs::read(&path)?;
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        _ => Ok(bytes),
    }
}

fn prune_results() {
    for (newer, (age, path)) in newest_first(&folder().join(RESULTS)).into_iter().enumerate() {
        if newer >= MOST_RESULTS || age > RESULTS_LIFE {
            let _ = fs::remove_file(path);
        }
    }
}

/// Each file of a folder, with its age.
pub(super) fn newest_first(folder: &Path) -> Vec<(Duration, PathBuf)> {
    let age = |path: &Path| path.metadata().ok()?.modified().ok()?.elapsed().ok();
    let paths = kernel::names_in(folder).into_iter().map(|name| folder.join(name));
    let mut aged: Vec<_> = paths.map(|path| (age(&path).unwrap_or_default(), path)).collect();
    aged.sort();
    aged
}
