//! A run, as its log tells it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use brine_wire::Outcome;
use indexmap::IndexMap;

use super::log::Placed;
use super::record::{Header, Label, Place, Record, Watcher};
use super::reversal::Offer;
use crate::host::files::{self, Extent, Snapshot};

#[derive(Default)]
pub struct History {
    /// `None` for a run that was killed as it began.
    pub header: Option<Header>,
    pub has_ended: bool,
    pub is_undone: bool,
    /// See [`Record::Stopped`].
    pub(super) stopped: Option<i64>,
    pub(super) moves: Vec<Move>,
    pub(super) turns: IndexMap<Place, Turn>,
    pub(super) watchers: HashMap<Place, Vec<Watcher>>,
    /// In the order in which they were taken.
    pub(super) steps: Vec<Step>,
    pub(super) paths: HashMap<PathBuf, PathHistory>,
    /// The steps that an undo has begun to reverse, and those that it has reversed.
    pub(super) begun: HashSet<Place>,
    pub(super) reversed: HashSet<Place>,
    /// The subjects of the reactions that have run since a file was last restored.
    pub(super) reacted: HashSet<String>,
    pub(super) reported: Option<Vec<(Label, Outcome)>>,
}

pub(super) struct Turn {
    pub state: Label,
    pub is_undoable: bool,
    pub watchers: Vec<Place>,
    /// Why some of its changes cannot be undone.
    pub losses: Vec<String>,
}

impl Turn {
    /// Its state is of a kind that an undo reverses, and the journal kept all that it replaced.
    pub fn can_be_undone(&self) -> bool {
        self.is_undoable && self.losses.is_empty()
    }
}

pub(super) struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
    pub is_kept: bool,
}

pub(super) struct Step {
    pub place: Place,
    pub turn: Place,
    pub change: Change,
}

pub(super) enum Change {
    /// With its index among the path's `befores`, unless an earlier step has all that is needed.
    File(PathBuf, Option<usize>),
    Offered(Offer),
}

#[derive(Default)]
pub(super) struct PathHistory {
    pub befores: Vec<Before>,
    /// `None` if the run was killed while it changed the path.
    pub after: Option<Snapshot>,
    pub is_disturbed: bool,
}

pub(super) struct Before {
    pub place: Place,
    pub extent: Extent,
    pub snapshot: Snapshot,
    /// Where its content lies in the log.
    pub offset: u64,
    pub length: u64,
}

impl History {
    pub fn of(records: Vec<Placed>) -> Self {
        let mut history = Self::default();
        for placed in records {
            history.add(placed);
        }
        history
    }

    fn add(&mut self, Placed { place, record, end }: Placed) {
        match record {
            Record::Began(header) => {
                self.header.get_or_insert(header);
                self.has_ended = false;
            }
            Record::Watchers(watchers) => {
                self.watchers.insert(place, watchers);
            }
            Record::Turn { state, is_undoable, watchers } => {
                self.turns.insert(place, Turn { state, is_undoable, watchers, losses: Vec::new() });
            }
            Record::Before { turn, path, extent, snapshot, length } => {
                self.add_file_step(place, turn, &path, Some(Before { place, extent, snapshot, offset: end, length }));
            }
            Record::Again { turn, path } => self.add_file_step(place, turn, &path, None),
            Record::After { path, snapshot } => {
                self.paths.entry(files::name_from_text(&path)).or_default().after = Some(snapshot);
            }
            Record::Offered { turn, offer } => self.steps.push(Step { place, turn, change: Change::Offered(offer) }),
            Record::Lost { turn, reason } => {
                if let Some(turn) = self.turns.get_mut(&turn) {
                    turn.losses.push(reason);
                }
            }
            Record::Quiet { turn } => {
                self.turns.shift_remove(&turn);
            }
            Record::Disturbed { path } => {
                self.paths.entry(files::name_from_text(&path)).or_default().is_disturbed = true
            }
            Record::Moved { from, to, is_kept } => {
                self.moves.push(Move { from: files::name_from_text(&from), to: files::name_from_text(&to), is_kept });
            }
            Record::Stopped(time) => self.stopped = Some(time),
            Record::Ended => self.has_ended = true,
            Record::Reversing(step) => {
                self.begun.insert(step);
                self.reacted.clear();
            }
            Record::Reversed(step) => {
                self.reversed.insert(step);
            }
            Record::Reacted(subject) => {
                self.reacted.insert(subject);
            }
            Record::Undone => self.is_undone = true,
            Record::Reported(results) => self.reported = Some(results),
        }
    }

    fn add_file_step(&mut self, place: Place, turn: Place, path: &str, before: Option<Before>) {
        let path = files::name_from_text(path);
        let known = self.paths.entry(path.clone()).or_default();
        known.after = None;
        let index = before.is_some().then_some(known.befores.len());
        known.befores.extend(before);
        self.steps.push(Step { place, turn, change: Change::File(path, index) });
    }

    pub(super) fn offers(&self) -> impl Iterator<Item = &Offer> {
        self.steps.iter().filter_map(|step| if let Change::Offered(offer) = &step.change { Some(offer) } else { None })
    }

    pub fn has_changes(&self) -> bool {
        !self.steps.is_empty() || self.turns.values().any(|turn| !turn.can_be_undone())
    }

    /// The IDs of the states that acted, of those that an undo can reverse or of the others.
    pub fn ids(&self, can_be_undone: bool) -> Vec<&str> {
        let is_meant = |turn: &&Turn| turn.can_be_undone() == can_be_undone;
        let ids: indexmap::IndexSet<_> =
            self.turns.values().filter(is_meant).map(|turn| turn.state.id.as_str()).collect();
        Vec::from_iter(ids)
    }
}
