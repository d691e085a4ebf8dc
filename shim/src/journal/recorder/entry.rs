//! What one state tells the journal during its turn.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_wire::Result;
use indexmap::IndexSet;
use parking_lot::Mutex;

use super::{Journal, State, Tracked, refusal};
use crate::host::files::{self, Extent, Snapshot, Stamp, Taken};
use crate::journal::record::{Place, Record};
use crate::journal::reversal::Offer;

/// About what the records of one path take.
const BYTES_FOR_A_PATH: u64 = 300;

pub struct Entry {
    journal: Arc<Journal>,
    turn: Place,
    pub is_undoable: bool,
    touched: Mutex<Touched>,
}

#[derive(Default)]
struct Touched {
    paths: IndexSet<PathBuf>,
    /// The paths that are not kept, with all that is below them.
    lost: Vec<PathBuf>,
    /// The log is full, so no further path of this state is kept.
    has_overflowed: bool,
}

impl Entry {
    pub(super) fn new(journal: Arc<Journal>, turn: Place, is_undoable: bool) -> Self {
        Self { journal, turn, is_undoable, touched: Mutex::default() }
    }

    /// Records what is at `path`, which has no link among its folders.
    pub fn keep(&self, path: &Path, extent: Extent) -> Result<()> {
        self.keep_as(path, extent, |with_content| Snapshot::take(path, with_content))
    }

    /// For a path below a folder that is about to come into being.
    pub fn keep_absence(&self, path: &Path) -> Result<()> {
        self.keep_as(path, Extent::Whole, |_| Ok(Taken::absent()))
    }

    fn keep_as(&self, path: &Path, extent: Extent, take: impl FnOnce(bool) -> io::Result<Taken>) -> Result<()> {
        let Self { journal, turn, .. } = self;
        let mut touched = self.touched.lock();
        let mut state = journal.state.lock();
        if touched.has_overflowed || touched.lost.iter().any(|lost| path.starts_with(lost)) {
            return Ok(());
        }
        if state.room() < BYTES_FOR_A_PATH {
            self.lose_to_limit(&mut state, format_args!("the changes from {} on are", path.display()))?;
            touched.has_overflowed = true;
            return Ok(());
        }

        if !touched.paths.contains(path) {
            journal.note_disturbance(&mut state, path);
        }
        // Only the first version of a file is ever restored. Folders and absences order the steps of an undo.
        let is_covered = state.paths.get(path).is_some_and(|tracked| tracked.is_whole)
            && path.symlink_metadata().is_ok_and(|found| found.is_file());
        if is_covered {
            if touched.paths.insert(path.into()) {
                journal.append(&mut state, &Record::Again { turn: *turn, path: files::name_to_text(path) })?;
            }
            return Ok(());
        }

        let taken = match take(extent == Extent::Whole) {
            Err(error) => Err(format!("cannot read {}: {error}", path.display())),
            Ok(taken) if taken.length > state.room() => Err(too_large(&state, format_args!("{} is", path.display()))),
            Ok(taken) if extent == Extent::Whole && !taken.snapshot.could_be_remade() => {
                Err(format!("{} is another user's, so only root could put it back", path.display()))
            }
            Ok(taken) => Ok(taken),
        };
        let Taken { snapshot, mut content, length, .. } = match taken {
            Ok(taken) => taken,
            Err(reason) => {
                self.lose_or_refuse(&mut state, reason)?;
                touched.lost.push(path.into());
                return Ok(());
            }
        };
        let text = files::name_to_text(path);
        let record = Record::Before { turn: *turn, path: text, extent, snapshot: snapshot.clone(), length };
        journal.write(&mut state, |log| {
            log.append_with(&record, &mut content, length)?;
            // With no digest, nothing else would show that a power cut has spoilt it.
            if length > 0 && !snapshot.has_digest() { log.sync() } else { Ok(()) }
        })?;
        let tracked = state.paths.entry(path.into()).or_insert(Tracked {
            first: snapshot,
            is_whole: false,
            last: None,
            stamp: Stamp::default(),
        });
        tracked.is_whole |= extent == Extent::Whole;
        touched.paths.insert(path.into());
        Ok(())
    }

    /// Whether a tree of so many paths and bytes fits. One that does not is named, and no part of it is kept.
    pub fn has_room_for(&self, root: &Path, paths: usize, bytes: u64) -> Result<bool> {
        let mut touched = self.touched.lock();
        let mut state = self.journal.state.lock();
        if bytes.saturating_add(paths as u64 * BYTES_FOR_A_PATH) <= state.room() {
            return Ok(true);
        }
        self.lose_to_limit(&mut state, format_args!("{} is", root.display()))?;
        touched.lost.push(root.into());
        Ok(false)
    }

    fn lose_to_limit(&self, state: &mut State, subject: impl Display) -> Result<()> {
        let reason = too_large(state, subject);
        self.lose_or_refuse(state, reason)
    }

    fn lose_or_refuse(&self, state: &mut State, reason: String) -> Result<()> {
        if self.journal.setup.is_required() {
            return Err(refusal(reason));
        }
        self.journal.warn(format!("{reason}; the change cannot be undone"));
        state.changes += 1;
        self.journal.append(state, &Record::Lost { turn: self.turn, reason }).map(drop)
    }

    /// What is at `from` is about to move to `to`, and has been kept as far as it could be. Says whether it is whole.
    pub fn note_move(&self, from: &Path, to: &Path) -> Result<bool> {
        let touched = self.touched.lock();
        let is_kept = !touched.has_overflowed
            && !touched.lost.iter().any(|lost| lost.starts_with(from) || from.starts_with(lost));
        let record = Record::Moved { from: files::name_to_text(from), to: files::name_to_text(to), is_kept };
        self.journal.append(&mut self.journal.state.lock(), &record)?;
        Ok(is_kept)
    }

    /// For a change that the state knows it cannot describe, at `path` if it is to a file.
    pub fn lose(&self, path: Option<&Path>, reason: String) -> Result<()> {
        self.touched.lock().lost.extend(path.map(Path::to_path_buf));
        self.lose_or_refuse(&mut self.journal.state.lock(), reason)
    }

    pub fn offer(&self, offer: Offer) -> Result<()> {
        let mut state = self.journal.state.lock();
        state.changes += 1;
        if state.subjects.insert(offer.subject.clone()) {
            self.journal.append(&mut state, &Record::Offered { turn: self.turn, offer })?;
        }
        Ok(())
    }

    pub fn has_touched_files(&self) -> bool {
        !self.touched.lock().paths.is_empty()
    }

    /// The state's turn is over.
    pub fn close(&self, is_quiet: bool) {
        let touched = self.touched.lock();
        let mut state = self.journal.state.lock();
        for path in &touched.paths {
            self.journal.note_after(&mut state, path, touched.paths.len() > 1);
        }
        if is_quiet && !self.is_undoable {
            state.changes -= 1;
            let _ = self.journal.append(&mut state, &Record::Quiet { turn: self.turn });
        }
    }
}

/// `subject` ends in its verb.
fn too_large(state: &State, subject: impl Display) -> String {
    let limit = if state.is_short_of_room { "the free space of its disk" } else { "journal_size" };
    format!("{subject} too large for the journal, which is limited by {limit}")
}
