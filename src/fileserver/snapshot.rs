//! Reads each file of the roots once, so that the last host of a rollout gets what the first one got.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use brine_wire::{Blob, Context, Digest, Result, fail};
use parking_lot::RwLock;

use super::{FileServer, Url};
use crate::once::Once;

/// Beyond these, only a file's digest is kept, and a change to it fails the states that need it.
const LARGEST_KEPT: u64 = 4 << 20;
const MOST_KEPT: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct Snapshot {
    /// It is off for an orchestration, whose steps may write the files that later ones use.
    is_on: AtomicBool,
    found: RwLock<HashMap<Url, Option<PathBuf>>>,
    files: Once<(PathBuf, Option<Stamp>), Kept>,
    bytes_kept: AtomicU64,
}

/// Tells whether a file changed since it was hashed.
#[derive(PartialEq, Eq, Hash)]
struct Stamp {
    inode: u64,
    size: u64,
    /// In seconds and nanoseconds. Unlike the time of modification, no program can set it back.
    changed: (i64, i64),
}

#[derive(Clone)]
pub struct Kept {
    pub blob: Blob,
    pub bytes: Option<Arc<[u8]>>,
}

impl Snapshot {
    fn is_on(&self) -> bool {
        self.is_on.load(Ordering::Relaxed)
    }

    pub(super) fn find(&self, url: &Url, search: impl FnOnce() -> Result<Option<PathBuf>>) -> Result<Option<PathBuf>> {
        if let Some(found) = self.found.read().get(url) {
            return Ok(found.clone());
        }
        let found = search()?;
        if self.is_on() {
            self.found.write().insert(url.clone(), found.clone());
        }
        Ok(found)
    }

    fn read(&self, path: &Path) -> io::Result<Kept> {
        let found = path.metadata()?;
        let mode = found.mode() & 0o7777;
        let fits = self.is_on()
            && found.len() <= LARGEST_KEPT
            && self.bytes_kept.fetch_add(found.len(), Ordering::Relaxed) < MOST_KEPT;
        if !fits {
            let (digest, size) = File::open(path).and_then(Digest::of_reader)?;
            return Ok(Kept { blob: Blob { digest, size, mode }, bytes: None });
        }
        let bytes = fs::read(path)?;
        Ok(Kept {
            blob: Blob { digest: Digest::of(&bytes), size: bytes.len() as u64, mode },
            bytes: Some(bytes.into()),
        })
    }
}

impl FileServer {
    /// While it is on, a file stays as it was when it was first read.
    pub fn set_read_once(&self, is_on: bool) {
        self.snapshot.is_on.store(is_on, Ordering::Relaxed);
    }

    /// Each file is read again when it is next wanted.
    pub fn forget(&self) {
        self.snapshot.found.write().clear();
        self.snapshot.files.forget(|_| true);
        self.snapshot.bytes_kept.store(0, Ordering::Relaxed);
        self.listings.lock().clear();
    }

    /// Hashes a file once, however many hosts want it.
    pub fn kept(&self, path: &Path) -> Result<Kept> {
        let stamp = if self.snapshot.is_on() {
            None
        } else {
            let found = path.metadata().context(|| reading(path))?;
            Some(Stamp { inode: found.ino(), size: found.len(), changed: (found.ctime(), found.ctime_nsec()) })
        };
        self.snapshot.files.get((path.into(), stamp), || self.snapshot.read(path).context(|| reading(path)))
    }

    pub fn blob(&self, path: &Path) -> Result<Blob> {
        Ok(self.kept(path)?.blob)
    }

    pub fn bytes(&self, path: &Path) -> Result<Arc<[u8]>> {
        let kept = if self.snapshot.is_on() { Some(self.kept(path)?) } else { None };
        if let Some(bytes) = kept.as_ref().and_then(|kept| kept.bytes.clone()) {
            return Ok(bytes);
        }
        let bytes = fs::read(path).context(|| reading(path))?;
        if kept.is_some_and(|kept| kept.blob.digest != Digest::of(&bytes)) {
            fail!("{} has changed since this command first read it; run again", path.display());
        }
        Ok(bytes.into())
    }

    /// With its byte order mark, if it has one.
    pub fn whole_text(&self, path: &Path) -> Result<String> {
        io::read_to_string(&*self.bytes(path)?).context(|| reading(path))
    }

    pub fn text(&self, path: &Path) -> Result<String> {
        self.whole_text(path).map(crate::user_file::without_mark)
    }
}

fn reading(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
