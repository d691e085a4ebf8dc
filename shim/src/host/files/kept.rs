//! Tells the journal what is at a path before it changes.
//!
//! Each call of [`Host`] that changes a file does this by itself. A state that has a program change one says so first.

use std::path::{Path, PathBuf};

use brine_wire::Result;

use super::place::{Place, resolve_folders};
use super::scratch::ARCHIVE_HASHES;
use super::{Entry, Extent, beside, cache_folder, is_folder, parent, resolve, walk};
use crate::Host;
use crate::journal::reversal::Offer;
use crate::journal::{self, store};

impl Host {
    /// For what is at `path` itself. A folder's contents do not count.
    pub fn keep(&self, path: &Path, extent: Extent) -> Result<()> {
        match self.keeper_of(path) {
            Some((entry, real)) => entry.keep(&real, extent),
            None => Ok(()),
        }
    }

    /// For what is about to be replaced at `place`.
    pub(super) fn keep_at(&self, place: &Place) -> Result<()> {
        match (self.undoable_entry(), place.real()) {
            (Some(entry), Some(real)) if is_worth_keeping(real) => entry.keep(real, Extent::Whole),
            (_, Some(_)) => Ok(()),
            (_, None) => self.keep(place, Extent::Whole),
        }
    }

    /// For what is at `path` and all that is below it.
    pub fn keep_tree(&self, path: &Path, extent: Extent) -> Result<()> {
        let Some((entry, real)) = self.keeper_of(path) else { return Ok(()) };
        if !is_folder(&real) {
            return entry.keep(&real, extent);
        }
        let below = match walk(&real, None) {
            Ok(below) => below,
            Err(error) => return entry.lose(Some(&real), error.message),
        };
        let is_stored = |one: &&Entry| extent == Extent::Whole && one.found.is_file();
        if !entry.has_room_for(&real, below.len(), below.iter().filter(is_stored).map(|one| one.found.len()).sum())? {
            return Ok(());
        }
        // An undo goes backwards, and so makes each folder before its contents.
        for one in below.iter().rev().filter(|one| is_worth_keeping(&one.path)) {
            entry.keep(&one.path, extent)?;
        }
        entry.keep(&real, extent)
    }

    pub(super) fn keep_for_rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.keep_tree(from, Extent::Whole)?;
        let Some((entry, real)) = self.keeper_of(to) else { return Ok(()) };
        // The system refuses that, and the caller then clears the way, perhaps with a copy.
        let is_in_the_way = is_folder(to) && to.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let is_kept = self.keeper_of(from).map_or(Ok(true), |(_, source)| entry.note_move(&source, &real))?;
        if is_in_the_way || !is_kept {
            return Ok(());
        }
        entry.keep(&real, Extent::Whole)?;
        let arriving = if is_folder(from) { walk(from, None)? } else { Vec::new() };
        for relative in arriving.iter().filter_map(|one| one.path.strip_prefix(from).ok()) {
            entry.keep_absence(&real.join(relative))?;
        }
        Ok(())
    }

    /// For a change that is no file, before it is made.
    pub fn offer(&self, offer: Offer) -> Result<()> {
        self.undoable_entry().map_or(Ok(()), |entry| entry.offer(offer))
    }

    /// For a state that can usually be undone, before a change that cannot.
    pub fn cannot_undo(&self, reason: impl Into<String>) -> Result<()> {
        self.undoable_entry().map_or(Ok(()), |entry| entry.lose(None, reason.into()))
    }

    /// Nothing is kept of a state that cannot be undone: half an account or half a package is worse than none.
    fn undoable_entry(&self) -> Option<&journal::Entry> {
        self.witness()?.entry().filter(|entry| entry.is_undoable)
    }

    /// The entry that wants to know of `path`, and the path with no link among its folders.
    fn keeper_of(&self, path: &Path) -> Option<(&journal::Entry, PathBuf)> {
        let entry = self.undoable_entry()?;
        // Where this fails, so does the change.
        let real = resolve_folders(path).ok()?;
        is_worth_keeping(&real).then_some((entry, real))
    }
}

/// brine's own files are not, except those by which a later run knows which archive is unpacked.
fn is_worth_keeping(path: &Path) -> bool {
    static CACHE: std::sync::LazyLock<PathBuf> =
        std::sync::LazyLock::new(|| resolve(&cache_folder()).unwrap_or_else(|_| cache_folder()));
    if path.iter().any(|name| name.to_str().is_some_and(beside::is_temporary)) || path.starts_with(store::folder()) {
        return false;
    }
    !path.starts_with(&*CACHE) || parent(path) == CACHE.join(ARCHIVE_HASHES)
}
