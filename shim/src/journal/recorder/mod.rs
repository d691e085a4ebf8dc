//! Writes the log of one run, each record before the change that it describes.

mod entry;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use brine_wire::{CallError, FromShim, JournalSetup, Level, Result, StateResult};
use parking_lot::Mutex;

pub use entry::Entry;

use super::history::History;
use super::log::RunLog;
use super::record::{Header, Label, Place, Record, Watcher};
use super::store::{self, Guard};
use super::{debts, guard, undo};
use crate::host::files::{self, Extent, Snapshot, Stamp, Taken};
use crate::{Host, Machine};

/// With less free space than this, a disk has no room for a journal.
const LEAST_ROOM: u64 = 1 << 20;
/// A run's log takes no more than this part of the free space, which the states will need themselves.
const SHARE_OF_DISK: u64 = 3;
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

pub struct Journal {
    pub setup: JournalSetup,
    machine: Arc<Machine>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` until the first change. After a failure, nothing more is written.
    log: Option<Result<RunLog>>,
    /// The most that the log may hold, and whether the disk is the reason.
    budget: u64,
    is_short_of_room: bool,
    paths: HashMap<PathBuf, Tracked>,
    subjects: HashSet<String>,
    /// How many changes are known. With none, the log is removed.
    changes: usize,
}

struct Tracked {
    /// What was there first.
    first: Snapshot,
    /// The log has all that is needed to restore it.
    is_whole: bool,
    /// What the last state left there.
    last: Option<Snapshot>,
    stamp: Stamp,
}

impl Journal {
    pub fn new(setup: JournalSetup, machine: Arc<Machine>) -> Arc<Self> {
        Arc::new(Self { setup, machine, state: Mutex::default() })
    }

    /// Makes sure that there is a log, and a guard where one is wanted. It fails only if the run requires them.
    pub fn open(&self) -> Result<()> {
        self.write(&mut self.state.lock(), |_| Ok(())).map(drop)
    }

    /// Whether the run has a log from before a reboot.
    pub fn has_earlier_part(&self) -> bool {
        store::find_run(self.setup.token).is_some()
    }

    /// `None` where the run goes on with no journal.
    fn write<T>(&self, state: &mut State, work: impl FnOnce(&mut RunLog) -> io::Result<T>) -> Result<Option<T>> {
        if state.log.is_none() {
            let begun = self.begin(state).map_err(|error| self.give_up(error));
            if begun.is_err() && !self.setup.is_required() {
                store::note_unrecorded_run();
            }
            state.log = Some(begun);
        }
        if let Some(Ok(log)) = &mut state.log {
            match work(log) {
                Ok(done) => return Ok(Some(done)),
                Err(error) if self.setup.is_required() => return Err(self.give_up(error)),
                Err(error) => state.log = Some(Err(self.give_up(error))),
            }
        }
        match &state.log {
            Some(Err(error)) if self.setup.is_required() => Err(error.clone()),
            _ => Ok(None),
        }
    }

    fn append(&self, state: &mut State, record: &Record) -> Result<Option<Place>> {
        self.write(state, |log| log.append(record))
    }

    fn give_up(&self, cause: io::Error) -> CallError {
        let problem = format!("cannot keep the journal in {}: {cause}", store::folder().display());
        if self.setup.is_required() {
            return refusal(problem);
        }
        self.warn(format!("{problem}; the run goes on, and cannot be undone"));
        CallError::failed(problem)
    }

    fn warn(&self, message: String) {
        self.machine.notify(FromShim::Log { level: Level::Warning, message });
    }

    fn begin(&self, state: &mut State) -> io::Result<RunLog> {
        let JournalSetup { jid, token, guard, undo_on_failure, max_runs, max_bytes } = self.setup.clone();
        let mut log = match store::find_run(token) {
            Some(earlier) => {
                let (mut log, records) = RunLog::open(&earlier, LOCK_PATIENCE)?.ok_or(io::ErrorKind::ResourceBusy)?;
                log.drop_torn_end()?;
                state.carry_on(History::of(records));
                log
            }
            None => RunLog::create(store::path_of_new_run(token))?,
        };
        store::prune(max_runs.saturating_add(1), max_bytes);

        let id = self.machine.identity.id.clone();
        let header = Header { jid, token, id, time: jiff::Timestamp::now().as_second(), guard, undo_on_failure };
        let begun = log.free_space().and_then(|free| {
            if free < LEAST_ROOM {
                return Err(io::Error::other("its disk has less than 1 MB free"));
            }
            state.budget = max_bytes.min(free / SHARE_OF_DISK);
            state.is_short_of_room = state.budget < max_bytes;
            log.append(&Record::Began(header))?;
            if self.setup.is_required() { guard::start_watcher(token, &log.path) } else { Ok(()) }
        });
        if begun.is_err() && state.changes == 0 {
            let _ = store::remove_run(&log.path);
        }
        begun.map(|()| log)
    }

    pub fn add_watchers(&self, watchers: Vec<Watcher>) -> Result<Option<Place>> {
        self.append(&mut self.state.lock(), &Record::Watchers(watchers))
    }

    /// A state is about to act.
    pub fn enter(self: &Arc<Self>, state: Label, is_undoable: bool, watchers: Vec<Place>) -> Result<Option<Entry>> {
        let mut own = self.state.lock();
        let record = Record::Turn { state, is_undoable, watchers };
        // A state that can be undone writes what it is about to change before it does.
        let turn = self.write(&mut own, |log| if is_undoable { log.defer(&record) } else { log.append(&record) })?;
        own.changes += usize::from(!is_undoable);
        Ok(turn.map(|turn| Entry::new(self.clone(), turn, is_undoable)))
    }

    /// Notes what a state has left at a path. A change to another path may have put a link among its folders.
    fn note_after(&self, state: &mut State, path: &Path, may_lie_behind_link: bool) {
        let Some(tracked) = state.paths.get_mut(path) else { return };
        let take = if may_lie_behind_link { Snapshot::take_unless_behind_link } else { Snapshot::take };
        // With no record, an undo takes the path for one that has changed since.
        let Ok(Taken { snapshot, stamp, .. }) = take(path, tracked.is_whole) else { return };
        tracked.stamp = stamp;
        state.changes += usize::from(snapshot != tracked.first);
        tracked.last = Some(snapshot.clone());
        let _ = self.append(state, &Record::After { path: files::name_to_text(path), snapshot });
    }

    /// Notes what something else, such as a later command, has done to a path since a state left it.
    fn note_disturbance(&self, state: &mut State, path: &Path) {
        let Some(Tracked { last: Some(before), .. }) =
            state.paths.get(path).filter(|tracked| tracked.stamp != Stamp::at(path))
        else {
            return;
        };
        let before = before.clone();
        self.note_after(state, path, true);
        let now = state.paths.get(path).and_then(|tracked| tracked.last.as_ref());
        if now.is_some_and(|now| !now.may_have_content_of(&before)) {
            let _ = self.append(state, &Record::Disturbed { path: files::name_to_text(path) });
        }
    }

    /// Closes the log. With `undo`, it first reverses the run, and gives the results of that.
    pub fn finish(&self, host: &Host, undo: bool) -> Finished {
        let mut state = self.state.lock();
        for path in Vec::from_iter(state.paths.keys().cloned()) {
            self.note_disturbance(&mut state, &path);
        }
        let Some(Ok(mut log)) = state.log.take() else { return Finished::default() };
        state.log = Some(Err(CallError::failed("the run has ended")));
        if state.changes == 0 {
            let _ = store::remove_run(&log.path);
            return Finished::default();
        }
        drop(state);

        // Until the log says that the run has ended, the watcher would take over from a shim that is killed.
        let undone = if undo { undo::of_failed_run(host, &mut log) } else { Vec::new() };
        if let Err(error) = log.append(&Record::Ended).and_then(|_| log.sync()) {
            self.warn(format!("cannot complete the journal in {}: {error}", store::folder().display()));
        }
        let is_guarded = self.setup.guard.is_some();
        if self.setup.is_required() && !is_guarded {
            let _ = Guard::Kept.decide(self.setup.token);
        }
        store::prune(self.setup.max_runs, self.setup.max_bytes);
        debts::prune();
        Finished { undone, is_guarded }
    }
}

#[derive(Default)]
pub struct Finished {
    pub undone: Vec<StateResult>,
    /// The host waits for a confirmation.
    pub is_guarded: bool,
}

impl State {
    /// After a reboot.
    fn carry_on(&mut self, history: History) {
        self.changes = 1;
        self.subjects = history.offers().map(|offer| offer.subject.clone()).collect();
        for (path, known) in history.paths {
            let Some(first) = known.befores.first() else { continue };
            let is_whole = known.befores.iter().any(|before| before.extent == Extent::Whole);
            self.paths.insert(
                path,
                Tracked { first: first.snapshot.clone(), is_whole, last: known.after, stamp: Stamp::default() },
            );
        }
    }

    fn room(&self) -> u64 {
        match &self.log {
            Some(Ok(log)) => self.budget.saturating_sub(log.length()),
            _ => u64::MAX,
        }
    }
}

fn refusal(problem: impl Display) -> CallError {
    CallError::failed(format_args!(
        "{problem}; --guard and --undo-on-failure make no change that they could not take back"
    ))
}
