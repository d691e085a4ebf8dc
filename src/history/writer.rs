//! The thread that writes one command's entries, so that no host waits for the database.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use brine_data::{Value, json};
use brine_wire::{CallError, Result};
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use tokio::runtime::Handle;

use super::database::{self, Backend, Database};
use super::entry::Entry;
use super::job::Job;
use super::{pruning, spool};
use crate::config::Config;
use crate::git::{Commit, WorkingTree};

/// How long a command that has ended waits for a database that takes nothing.
const PATIENCE: Duration = Duration::from_millis(750);
/// The same for git.
const PATIENCE_WITH_GIT: Duration = Duration::from_millis(150);

pub struct Writer {
    pub run: i64,
    shared: Arc<Shared>,
}

struct Shared {
    run: i64,
    config: Config,
    job: Job,
    state: Mutex<State>,
    has_changed: Condvar,
}

#[derive(Default)]
struct State {
    /// An entry stays here until it is written.
    waiting: VecDeque<Arc<Entry>>,
    ended: Option<Timestamp>,
    commit: Option<Commit>,
    is_asking_git: bool,
    /// The bytes of the run's results so far.
    size: u64,
    /// Grows with each write.
    progress: usize,
    /// Set once the thread has no more to do for this command.
    outcome: Option<Result<()>>,
}

impl Writer {
    pub fn start(config: &Config, runtime: &Handle, mut job: Job) -> Self {
        job.withhold_arguments();
        let run = fastrand::i64(1..);
        let shared =
            Arc::new(Shared { run, config: config.clone(), job, state: Mutex::default(), has_changed: Condvar::new() });
        if let Some(tree) = WorkingTree::of_first(&shared.job.folders) {
            let own = shared.clone();
            let mut state = shared.state.lock();
            state.is_asking_git = std::thread::Builder::new().spawn(move || own.ask_git(&tree)).is_ok();
        }
        let (own, runtime) = (shared.clone(), runtime.clone());
        let work = move || {
            let opened = Backend::of(&own.config).open(&own.config, &runtime);
            own.conclude(opened.as_ref().map_err(CallError::clone).and_then(|database| own.serve(&**database)));
        };
        if let Err(error) = std::thread::Builder::new().spawn(work) {
            shared.conclude(Err(CallError::from_cause(error)));
        }
        Self { run, shared }
    }

    pub fn add(&self, entry: Entry) {
        self.shared.state.lock().waiting.push_back(entry.into());
        self.shared.has_changed.notify_all();
    }

    /// One run must not push all others out of the history.
    pub fn take_room(&self, entry: &Entry) -> bool {
        let Entry::Result { packed, .. } = entry else { return true };
        let limit = self.shared.config.history.size_limit().unwrap_or(0);
        let mut state = self.shared.state.lock();
        let size = state.size + packed.len() as u64;
        let has_room = limit == 0 || size <= limit / 2;
        if has_room {
            state.size = size;
        }
        has_room
    }

    pub fn end(&self, time: Timestamp) {
        let mut state = self.shared.state.lock();
        self.shared.has_changed.wait_while_for(&mut state, |state| state.is_asking_git, PATIENCE_WITH_GIT);
        state.ended = Some(time);
        self.shared.has_changed.notify_all();
    }

    /// After [`Self::end`]. It warns of what is not written.
    pub fn wait(&self) {
        let Shared { state, has_changed, config, .. } = &*self.shared;
        let mut state = state.lock();
        while state.outcome.is_none() {
            let before = state.progress;
            let is_stuck = |state: &mut State| state.outcome.is_none() && state.progress == before;
            if has_changed.wait_while_for(&mut state, is_stuck, PATIENCE).timed_out() {
                break;
            }
        }
        let problem = match &state.outcome {
            Some(Ok(())) => return,
            Some(Err(error)) => error.message.clone(),
            None => "its database is locked, or does not answer".into(),
        };
        let (waiting, ended) = (state.waiting.clone(), state.ended);
        drop(state);

        let job = self.shared.job_entry(ended);
        let entries: Vec<&Entry> = [&job].into_iter().chain(waiting.iter().map(Arc::as_ref)).collect();
        let kept = Backend::of(config).spool(config).and_then(|folder| spool::keep(&folder, self.run, &entries));
        let fate = match kept {
            Ok(()) => "this run is kept for a later command to add".into(),
            Err(error) if error.message == problem => "this run is not recorded".into(),
            Err(error) => format!("this run is not recorded: {error}"),
        };
        tracing::warn!("the history cannot be written: {problem}; {fate}");
    }
}

impl Shared {
    fn serve(&self, database: &dyn Database) -> Result<()> {
        database.tidy()?;
        database::write(database, &[&self.job_entry(None)])?;
        self.note_progress(0);

        let mut late = spool::files(&Backend::of(&self.config).spool(&self.config).unwrap_or_default());
        let mut may_prune = true;
        loop {
            // Upkeep takes turns with the entries, and gets at least one.
            if let Some(path) = late.pop() {
                spool::deliver(&path, database)?;
            }
            may_prune = may_prune && self.prune(database);

            let mut state = self.state.lock();
            if late.is_empty() && !may_prune {
                self.has_changed.wait_while(&mut state, |state| state.waiting.is_empty() && state.ended.is_none());
            }
            let (entries, ended) = (state.waiting.clone(), state.ended);
            drop(state);
            let end = ended.map(|time| self.job_entry(Some(time)));
            database::write(database, &Vec::from_iter(entries.iter().map(Arc::as_ref).chain(&end)))?;
            self.note_progress(entries.len());
            if end.is_some() {
                return Ok(());
            }
        }
    }

    /// The job is written again with each answer, as the command may be killed.
    fn ask_git(&self, tree: &WorkingTree) {
        let note = |commit| {
            self.state.lock().commit = Some(commit);
            let job = self.job_entry(None);
            self.state.lock().waiting.push_back(job.into());
            self.has_changed.notify_all();
        };
        if let Some(hash) = tree.hash() {
            note(Commit { hash: hash.clone(), is_edited: None });
            if self.job.runs_states {
                note(Commit { hash, is_edited: tree.is_edited() });
            }
        }
        self.state.lock().is_asking_git = false;
        self.has_changed.notify_all();
    }

    /// A role may be allowed to add to the history, and not to remove from it.
    fn prune(&self, database: &dyn Database) -> bool {
        pruning::step(database, &self.config.history, self.run).unwrap_or_else(|error| {
            tracing::warn!("the history cannot be pruned: {error}");
            false
        })
    }

    fn job_entry(&self, ended: Option<Timestamp>) -> Entry {
        let commit = self.state.lock().commit.clone();
        Entry::Job {
            run: self.run,
            jid: self.job.jid.clone(),
            started: self.job.started.as_microsecond(),
            ended: ended.map(Timestamp::as_microsecond),
            about: self.job.about(commit.as_ref()),
            hosts: json::dump(&Value::from_iter(&self.job.hosts), &json::Style::default()),
        }
    }

    fn note_progress(&self, written: usize) {
        let mut state = self.state.lock();
        state.waiting.drain(..written);
        state.progress += 1;
        self.has_changed.notify_all();
    }

    fn conclude(&self, outcome: Result<()>) {
        self.state.lock().outcome = Some(outcome);
        self.has_changed.notify_all();
    }
}
