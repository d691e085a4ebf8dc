//! Temporary names beside a destination, for what is built there and then renamed into place.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::fs::OFlags;

use super::place::Place;
use super::{parent, tree};
use crate::Host;

/// Hidden, and matched by no `*.conf` or `run-parts` rule.
const PREFIX: &str = ".brine-";
const SUFFIX: &str = ".tmp";

/// Whatever has this name goes when it is dropped. Lock a file or folder there, or another run's sweep may take it.
pub(super) struct Beside {
    pub path: PathBuf,
}

impl Drop for Beside {
    fn drop(&mut self) {
        let _ = tree::remove(&self.path);
    }
}

#[derive(Default)]
struct SweptFolders(Mutex<HashSet<PathBuf>>);

impl Host {
    pub(super) fn beside(&self, path: &Path) -> Beside {
        self.sweep(parent(path));
        let name = format!("{PREFIX}{}-{:016x}{SUFFIX}", std::process::id(), fastrand::u64(..));
        Beside { path: parent(path).join(name) }
    }

    /// Removes, once a run, what a killed run left in a folder.
    pub(super) fn sweep(&self, folder: &Path) {
        let swept = self.memo::<SweptFolders>();
        let mut swept = swept.0.lock();
        if !swept.insert(folder.into()) {
            return;
        }
        let is_leftover = |name: &str| is_temporary(name) && !has_living_maker(name);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_name().to_str().is_some_and(is_leftover)) {
            let Ok(place) = Place::of(&entry.path()) else { return };
            // One that is locked is in use.
            if place.open(OFlags::RDONLY | OFlags::NONBLOCK, 0).is_ok_and(|left| left.try_lock().is_ok()) {
                let _ = tree::remove(&entry.path());
            }
        }
    }
}

pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

/// Whether the process whose id is in the name still runs. It may be about to lock the file.
fn has_living_maker(name: &str) -> bool {
    let maker = name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('-')?.0.parse::<u32>().ok());
    maker.is_some_and(|id| Path::new("/proc").join(id.to_string()).exists())
}
