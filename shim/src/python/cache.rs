//! Folders of Python code, each named after its hash.

#![allow(clippy::disallowed_methods, reason = "brine's own cache is written in test mode too")]

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use brine_data::{Dict, Value};
use brine_wire::{Context, Digest, Result};

use crate::Host;
use crate::host::kernel;

const PREFIX: &str = "python-";
const HASH_LENGTH: usize = 24;
/// As long as an unused shim is kept.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Cache(PathBuf);

impl Cache {
    /// On a host it is the shim's own folder, and so goes with that under `--wipe`.
    pub fn of(host: &Host) -> Result<Self> {
        Ok(Self(match &host.python().on_controller {
            Some(controller) => std::path::absolute(&controller.cache).context(|| controller.cache.display())?,
            None => std::env::current_exe().context(|| "cannot find the shim's folder")?.with_file_name(""),
        }))
    }

    /// `files` gives each file's bytes by its path. It is called only where no earlier run left the folder.
    pub fn folder(&self, label: &str, digest: &Digest, files: impl FnOnce() -> Result<Dict>) -> Result<PathBuf> {
        let folder = self.0.join(format!("{PREFIX}{label}{:.HASH_LENGTH$}", digest.to_string()));
        if folder.is_dir() {
            // Its time tells `remove_unused` that it is in use.
            let _ = File::open(&folder).and_then(|folder| folder.set_modified(SystemTime::now()));
            return Ok(folder);
        }
        // Another run may have stored the same folder meanwhile.
        if let Err(error) = self.store(&folder, &files()?)
            && !folder.is_dir()
        {
            return Err(error).context(|| format!("cannot store Python's sources in {}", self.0.display()));
        }
        self.remove_unused();
        Ok(folder)
    }

    /// Those of the folders that it holds.
    pub fn labels(&self) -> Vec<String> {
        let label =
            |name: &str| name.get(..name.len().checked_sub(HASH_LENGTH)?)?.strip_prefix(PREFIX).map(String::from);
        kernel::names_in(&self.0).iter().filter_map(|name| label(name)).collect()
    }

    /// The folder appears whole or not at all. Of two runs that race, one fails to rename its own.
    fn store(&self, folder: &Path, files: &Dict) -> io::Result<()> {
        let make = |folder: &Path| DirBuilder::new().recursive(true).mode(0o700).create(folder);
        make(&self.0)?;
        let outer = tempfile::Builder::new().prefix(PREFIX).tempdir_in(&self.0)?;
        let staged = outer.path().join("new");
        for (path, content) in files {
            let (Some(path), Value::Bytes(bytes)) = (path.as_str(), content) else { continue };
            let path = staged.join(path);
            make(path.parent().unwrap_or(&staged))?;
            fs::write(path, bytes)?;
        }
        fs::rename(staged, folder)
    }

    fn remove_unused(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && age.is_some_and(|age| age > KEPT_FOR) {
                fs::remove_dir_all(entry.path()).ok();
            }
        }
    }
}
