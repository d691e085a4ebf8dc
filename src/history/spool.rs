//! Entries that their database did not take in time. Each command leaves at most one file, which a later one delivers.
//!
//! A file is the line `brine history 1`, and then a frame for each entry.

use std::fs;
use std::path::{Path, PathBuf};

use brine_wire::{Context, Result, frame};
use jiff::Timestamp;

use super::database::{self, Database, VERSION};
use super::entry::Entry;
use crate::user_file;

const EXTENSION: &str = "entries";
/// Beyond either, the oldest files go.
const MOST_FILES: usize = 1000;
const MOST_BYTES: u64 = 256 << 20;

fn heading() -> Vec<u8> {
    format!("brine history {VERSION}\n").into()
}

pub fn keep(folder: &Path, run: i64, entries: &[&Entry]) -> Result<()> {
    let mut bytes = heading();
    for entry in entries {
        bytes.extend(frame::encode(entry).context(|| "an entry is too large")?);
    }
    let mut room = MOST_BYTES;
    for (number, path) in files(folder).into_iter().rev().enumerate() {
        room = room.saturating_sub(path.metadata().map_or(0, |found| found.len()));
        if room == 0 || number >= MOST_FILES {
            fs::remove_file(path).ok();
        }
    }
    user_file::replace(&folder.join(format!("{}-{run:x}.{EXTENSION}", Timestamp::now().as_microsecond())), bytes)
}

/// The oldest first.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|ending| ending == EXTENSION)).collect();
    paths.sort();
    paths
}

/// Another command may be delivering the same file, which does no harm. One of another version stays.
pub fn deliver(path: &Path, database: &dyn Database) -> Result<()> {
    let bytes = fs::read(path).unwrap_or_default();
    let Some(mut frames) = bytes.strip_prefix(&heading()[..]) else { return Ok(()) };
    let entries: Vec<Entry> = std::iter::from_fn(|| frame::read(&mut frames).ok()?).collect();
    database::write(database, &Vec::from_iter(&entries))?;
    fs::remove_file(path).ok();
    Ok(())
}
