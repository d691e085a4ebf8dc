//! A script in a folder of its own, for the PATH of commands. Both go when it is dropped, or when the shim dies.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result, fail};

use super::files::is_noexec;
use super::janitor::Sweeper;

/// Never `/tmp`: a daemon keeps the PATH that it was started with, and there any user could make the folder again.
/// The shim's own folder comes after these, as other users cannot enter it.
const PLACES: [&str; 2] = ["/run", "/var/cache"];
const FOR_ALL_TO_RUN: u32 = 0o755;
const WRITABLE_BY_OTHERS: u32 = 0o022;
/// As many shims can have one at a time.
const MOST_FOLDERS: u32 = 1000;

pub struct Launcher {
    folder: PathBuf,
    script: PathBuf,
    /// The folder, locked. One that is not locked was left by a crash, and is taken over.
    claim: File,
    sweeper: Option<Sweeper>,
}

impl Launcher {
    pub fn create(name: &str, text: &str) -> Result<Self> {
        let shim = std::env::current_exe().unwrap_or_default();
        let places = PLACES.iter().map(Path::new).chain(shim.parent());
        let Some((folder, claim)) = places.filter(|place| is_fit(place)).find_map(|place| claim_folder(place).ok())
        else {
            fail!("none of {} and the shim's folder can hold a program", PLACES.join(", "));
        };
        let launcher = Self { script: folder.join(name), sweeper: Sweeper::start(&folder).ok(), folder, claim };
        launcher.write(text).context(|| format!("cannot write {}", launcher.script.display()))?;
        Ok(launcher)
    }

    fn write(&self, text: &str) -> io::Result<()> {
        fs::write(&self.script, text)?;
        fs::set_permissions(&self.script, Permissions::from_mode(FOR_ALL_TO_RUN))?;
        fs::set_permissions(&self.folder, Permissions::from_mode(FOR_ALL_TO_RUN))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn exists(&self) -> bool {
        is_at(&self.claim, &self.folder) && self.script.is_file()
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        if is_at(&self.claim, &self.folder) {
            let _ = fs::remove_dir_all(&self.folder);
        }
        // The name is free now, and may soon be another shim's.
        if let Some(sweeper) = self.sweeper.take() {
            sweeper.call_off();
        }
    }
}

fn is_fit(place: &Path) -> bool {
    let is_ours = |found: fs::Metadata| {
        found.uid() == rustix::process::geteuid().as_raw() && found.mode() & WRITABLE_BY_OTHERS == 0
    };
    let fits_in_path = place.to_str().is_some_and(|place| !place.contains(':'));
    fits_in_path && place.metadata().is_ok_and(is_ours) && !is_noexec(place)
}

/// The lowest free number, so that a command which records its PATH gives the same text in each run.
fn claim_folder(place: &Path) -> io::Result<(PathBuf, File)> {
    for number in 0..MOST_FOLDERS {
        let folder = place.join(format!("brine-bin-{number}"));
        match DirBuilder::new().mode(0o700).create(&folder) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
        if let Ok(claim) = File::open(&folder)
            && claim.try_lock().is_ok()
            && is_at(&claim, &folder)
            && is_fit(&folder)
        {
            return Ok((folder, claim));
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// A state may remove the folder, and another shim then make one of that name.
fn is_at(claim: &File, folder: &Path) -> bool {
    let identity = |found: fs::Metadata| (found.dev(), found.ino());
    match (claim.metadata(), folder.symlink_metadata()) {
        (Ok(claimed), Ok(named)) => named.is_dir() && identity(claimed) == identity(named),
        _ => false,
    }
}
