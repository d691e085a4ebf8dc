//! The steps of one undo.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_data::Dict;
use brine_wire::{CallError, Mode, Verdict};
use indexmap::IndexMap;

use super::report::Report;
use super::survey::{self, Finding};
use crate::host::files::{self, Extent, Restored};
use crate::journal::debts::{self, Debt};
use crate::journal::history::{Before, Change, History, PathHistory, Step, Turn};
use crate::journal::log::RunLog;
use crate::journal::record::{Label, Record, Watcher};
use crate::journal::reversal::{Offer, REVERSALS, Timing};
use crate::journal::store;
use crate::{Host, Plan, plan};

/// A run that was killed made its last change no later than this after its last record.
const SECONDS_TO_CHANGE: i64 = 2;

pub struct Walk<'a> {
    host: &'a Host,
    log: &'a mut RunLog,
    history: &'a History,
    mode: Mode,
    force: bool,
    findings: HashMap<&'a Path, Finding>,
    /// The subjects of the reactions that this undo has carried out.
    reacted: HashSet<String>,
    saved: HashSet<&'a Path>,
    report: Report,
}

impl<'a> Walk<'a> {
    pub fn new(host: &'a Host, log: &'a mut RunLog, history: &'a History, mode: Mode, force: bool) -> Self {
        let jid = history.header.as_ref().map_or("", |header| &header.jid);
        Self {
            host,
            log,
            history,
            mode,
            force,
            findings: HashMap::new(),
            reacted: HashSet::new(),
            saved: HashSet::new(),
            report: Report::new(jid, mode),
        }
    }

    pub fn reverse(mut self) -> Report {
        let history = self.history;
        if history.is_undone {
            return self.report.of_undone_run();
        }
        if self.log.is_damaged {
            let problem =
                format!("the journal's {} is damaged, so only the start of its run is known", self.log.path.display());
            if !self.force {
                return Report::of_failure(CallError::failed(format_args!("{problem}; force=True undoes that part")));
            }
            self.report.warn(&problem);
        }
        let last_record = self.log.path.metadata().map_or(0, |found| found.mtime());
        let stopped = history.stopped.unwrap_or(last_record + SECONDS_TO_CHANGE);
        self.findings = survey::findings(history, stopped, self.force);
        if self.mode == Mode::Apply {
            let _ = self.log.drop_torn_end();
        }
        // The undo's own marks move the time of the log.
        if !history.has_ended && history.stopped.is_none() {
            self.mark(Record::Stopped(stopped));
        }
        for turn in history.turns.values().rev() {
            self.report.begin(turn, self.force);
        }

        let stirred = self.stirred_watchers();
        self.owe(&stirred);
        for step in history.steps.iter().rev() {
            self.reverse_step(step);
        }
        self.follow_paths();
        for watcher in stirred.values() {
            self.react(watcher);
        }
        for step in &history.steps {
            if let (Change::Offered(offer), Some(turn)) = (&step.change, history.turns.get(&step.turn))
                && offer.timing == Timing::Last
            {
                self.take_offer(&turn.state, offer);
            }
        }

        if !self.report.has_failure() {
            self.forgive(&stirred);
            self.mark(Record::Undone);
        }
        self.report
    }

    /// An undo must work on a full disk too. Without its marks it only cannot be resumed as well.
    fn mark(&mut self, record: Record) {
        if self.mode == Mode::Apply {
            let _ = self.log.append(&record);
        }
    }

    fn finding(&self, path: &Path) -> Finding {
        self.findings.get(path).cloned().unwrap_or(Finding::Unchanged)
    }

    fn is_put_back(&self, path: &Path) -> bool {
        matches!(self.finding(path), Finding::Due | Finding::Restored)
    }

    fn reverse_step(&mut self, step: &'a Step) {
        let Some(turn) = self.history.turns.get(&step.turn) else { return };
        if self.history.reversed.contains(&step.place) {
            return;
        }
        match &step.change {
            Change::File(path, index) => self.reverse_file(&turn.state, path, *index),
            Change::Offered(offer) if offer.timing == Timing::InOrder => {
                if self.take_offer(&turn.state, offer) {
                    self.mark(Record::Reversed(step.place));
                }
            }
            Change::Offered(_) => {}
        }
    }

    fn reverse_file(&mut self, state: &Label, path: &'a Path, index: Option<usize>) {
        let Some(known) = self.history.paths.get(path) else { return };
        let is_due = match self.finding(path) {
            Finding::Barred(reason) => return self.report.fail(state, reason),
            Finding::Left(reason) => return self.report.leave(state, reason),
            Finding::Restored => return,
            finding => finding == Finding::Due,
        };
        let before = index.and_then(|index| known.befores.get(index));
        // A folder that came and went may be needed for what was in it, and a file that was written again as it was
        // gets back its time. Neither is a change to report.
        let is_tidied = |before: &&Before| before.extent == Extent::Whole && (index == Some(0) || was_folder(known));
        let is_needed = is_due || before.filter(is_tidied).is_some();

        if let Some(before) = before.filter(|_| is_needed && self.mode == Mode::Apply) {
            if is_due {
                self.mark(Record::Reversing(before.place));
            }
            let restored = self.save_foreign_content(state, path, known).and_then(|()| {
                let mut content = self.log.content(before.offset, before.length);
                self.host.restore(path, &before.snapshot, before.extent, &mut content)
            });
            match restored {
                Ok(Restored::Yes) if is_due => self.mark(Record::Reversed(before.place)),
                Ok(Restored::Yes) => {}
                Ok(Restored::FolderInUse) => return self.leave_folder(state, path),
                Err(error) => {
                    self.findings.insert(path, Finding::Barred(error.message.clone()));
                    return self.report.fail(state, error.message);
                }
            }
        } else if before.is_some_and(|before| is_due && !before.snapshot.is_folder()) && self.stays_in_use(path) {
            return self.leave_folder(state, path);
        }
        if is_due {
            let is_removed = known.befores.first().is_some_and(|first| first.snapshot.is_absent());
            self.report.restored(state, path, is_removed);
        }
    }

    /// What a command wrote into a managed file is in no journal, and may be the only copy of something.
    fn save_foreign_content(&mut self, state: &Label, path: &'a Path, known: &PathHistory) -> brine_wire::Result<()> {
        let is_replaced = known.befores.iter().any(|before| before.extent == Extent::Whole);
        let is_file = || path.symlink_metadata().is_ok_and(|found| found.is_file());
        if known.is_disturbed
            && is_replaced
            && self.finding(path) == Finding::Due
            && is_file()
            && self.saved.insert(path)
        {
            self.host.back_up(path)?;
            let path = path.display();
            self.report.warn_about(
                state,
                format!("Something else wrote to {path} during the run; file.list_backups has that version"),
            );
        }
        Ok(())
    }

    /// For a dry run: whether a folder holds something that the undo would not take out of it.
    fn stays_in_use(&self, folder: &Path) -> bool {
        let mut entries = folder.read_dir().into_iter().flatten().flatten();
        files::is_folder(folder) && entries.any(|entry| self.finding(&entry.path()) != Finding::Due)
    }

    /// Not even `force` removes what the journal does not know.
    fn leave_folder(&mut self, state: &Label, path: &'a Path) {
        let reason = format!("{} holds something that no undo removes, and stays", path.display());
        if self.force {
            self.report.leave(state, reason);
        } else {
            self.report.fail(state, format!("{reason}; empty it, or accept that with force=True"));
        }
        self.findings.insert(path, Finding::Unchanged);
    }

    /// Says whether it succeeded.
    fn take_offer(&mut self, state: &Label, offer: &Offer) -> bool {
        let outcome = plan::settle(offer.plan(self.host).unwrap_or_else(Plan::from), self.mode, self.host);
        let has_succeeded = outcome.verdict != Verdict::Failed;
        self.report.add(state, outcome);
        has_succeeded
    }

    /// The reversals that restored paths call for by themselves.
    fn follow_paths(&mut self) {
        for reversal in REVERSALS {
            let Some(follows) = reversal.follows else { continue };
            let is_cause =
                |step: &&Step| matches!(&step.change, Change::File(path, _) if follows(path) && self.is_put_back(path));
            if let Some(turn) =
                self.history.steps.iter().find(is_cause).and_then(|step| self.history.turns.get(&step.turn))
            {
                self.take_offer(&turn.state, &reversal.offer(String::new(), Timing::Last, Dict::new()));
            }
        }
    }

    fn watchers_of(&self, turn: &'a Turn, seen: &mut HashSet<u64>) -> Vec<&'a Watcher> {
        let unseen = turn.watchers.iter().filter(|place| seen.insert(**place));
        unseen.filter_map(|place| self.history.watchers.get(place)).flatten().collect()
    }

    /// Those that watch what is restored, or one of themselves, by their debts' names and in the order of the run.
    fn stirred_watchers(&self) -> IndexMap<&'a str, &'a Watcher> {
        let is_restored = |step: &&Step| matches!(&step.change, Change::File(path, _) if self.is_put_back(path));
        let restored: HashSet<_> = self.history.steps.iter().filter(is_restored).map(|step| step.turn).collect();
        let mut stirred = IndexMap::new();
        let mut reacting = HashSet::new();
        let mut seen = HashSet::new();
        for (place, turn) in &self.history.turns {
            if restored.contains(place) || reacting.contains(&turn.state.key) {
                for watcher in self.watchers_of(turn, &mut seen) {
                    stirred.insert(watcher.debt.as_str(), watcher);
                    reacting.extend(watcher.offer.as_ref().map(|_| &watcher.state.key));
                }
            }
        }
        stirred
    }

    /// An undo earns reactions as a run does, and must not lose them either. Those that it cannot carry out itself,
    /// such as commands, are left to the next run.
    fn owe(&mut self, stirred: &IndexMap<&str, &Watcher>) {
        let Some(header) = &self.history.header else { return };
        let of_run = Debt::of_run(&header.jid, &self.host.machine.identity.id);
        let acted = self.acted();
        for watcher in
            stirred.values().filter(|watcher| watcher.offer.is_some() || acted.contains(watcher.state.key.as_str()))
        {
            if self.mode == Mode::Apply {
                let _ = debts::add(&watcher.debt, &of_run.owed_by(&watcher.state.id, "state.undo"));
            }
            if watcher.offer.is_none() {
                self.report.remark(
                    &watcher.state,
                    "It reacted to what is restored, so the next run that holds it has it react again",
                );
            }
        }
    }

    /// The keys of the states that acted in the run, and stay as they are.
    fn acted(&self) -> HashSet<&'a str> {
        self.history.turns.values().filter(|turn| !turn.is_undoable).map(|turn| turn.state.key.as_str()).collect()
    }

    fn react(&mut self, watcher: &Watcher) {
        let Some(offer) = &watcher.offer else { return };
        // What the undo itself has stopped is not restarted.
        let is_overruled =
            self.history.offers().any(|other| other.subject == offer.subject && other.timing == Timing::InOrder);
        let has_new_cause = self.findings.values().any(|finding| *finding == Finding::Due);
        let has_reacted =
            (self.history.reacted.contains(&offer.subject) && !has_new_cause) || self.reacted.contains(&offer.subject);
        if !is_overruled && !has_reacted {
            if !self.take_offer(&watcher.state, offer) {
                return;
            }
            self.reacted.insert(offer.subject.clone());
            self.mark(Record::Reacted(offer.subject.clone()));
        }
        if self.mode == Mode::Apply {
            let _ = debts::remove(&watcher.debt);
        }
    }

    /// A reaction that never ran is no longer owed once all that earned it is undone.
    fn forgive(&self, stirred: &IndexMap<&str, &Watcher>) {
        let Some(header) = self.history.header.as_ref().filter(|_| self.mode == Mode::Apply) else { return };
        // A later run may have earned the same.
        if store::runs().last() != Some(&self.log.path) {
            return;
        }
        let mut seen = HashSet::new();
        let lasting = self.history.turns.values().filter(|turn| !turn.can_be_undone());
        let still_earned: HashSet<_> =
            lasting.flat_map(|turn| self.watchers_of(turn, &mut seen)).map(|watcher| watcher.debt.as_str()).collect();
        let acted = self.acted();
        let never_ran =
            stirred.iter().filter(|(_, watcher)| !acted.contains(watcher.state.key.as_str())).map(|(debt, _)| debt);
        for debt in never_ran.filter(|debt| !still_earned.contains(*debt) && debts::read(debt).jid == header.jid) {
            let _ = debts::remove(debt);
        }
    }
}

fn was_folder(known: &PathHistory) -> bool {
    known.befores.iter().any(|before| before.snapshot.is_folder())
}
