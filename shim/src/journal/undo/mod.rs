//! Reverses a run from its log: files and offers, newest first, and then the reactions to what was restored.
//!
//! Each step is marked in the log, so an undo that is killed or fails goes on from there when it is run again.

mod report;
mod survey;
mod walk;

use std::path::{Path, PathBuf};
use std::time::Duration;

use brine_wire::{Context, FromShim, Mode, Outcome, Result, StateResult, Undo, fail};

pub(super) use report::results;

use super::history::History;
use super::log::RunLog;
use super::record::Label;
use super::store;
use crate::Host;
use crate::host::lock;
use report::Report;
use walk::Walk;

/// A run holds its log for a moment after it has given up the host's lock, and so does its watcher.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// `state.undo`. It streams its results to the controller under the request's `id`.
pub fn undo(host: &Host, id: u64, undo: &Undo) -> Result<()> {
    host.machine.note_journal_kept();
    let _lock = lock::acquire(&host.machine, undo.concurrency)?;
    host.machine.forget_memos();

    let mut lines = Vec::new();
    for path in choose(undo.jid.as_deref())? {
        let opened = match undo.mode {
            Mode::Test => RunLog::peek(&path).map(Some),
            Mode::Apply => RunLog::open(&path, LOCK_PATIENCE),
        };
        let Some((mut log, records)) = opened.context(|| unreadable(&path))? else {
            fail!("the run to undo is still in progress; try again when it has ended");
        };
        let history = History::of(records);
        let is_cut_off = !history.has_ended;
        let mut report = Walk::new(host, &mut log, &history, undo.mode, undo.force).reverse();
        if is_cut_off {
            report.warn("that run was cut off, or its journal is incomplete; only what the journal holds is undone");
        }
        lines.extend(report.into_lines());
    }
    if undo.mode == Mode::Apply {
        host.machine.write_to_syslog("undid a state run");
    }
    for result in results(lines) {
        host.machine.notify(FromShim::Finished { run: id, result });
    }
    Ok(())
}

/// The logs to reverse, newest first. One command may have made several runs on a host.
fn choose(jid: Option<&str>) -> Result<Vec<PathBuf>> {
    let mut chosen = Vec::new();
    for path in store::runs().into_iter().rev() {
        if jid.is_none() && store::is_unrecorded(&path) {
            fail!(
                "the last run that changed something here kept no journal; state.journal lists earlier runs, which jid= undoes"
            );
        }
        let (log, records) = RunLog::peek(&path).context(|| unreadable(&path))?;
        let history = History::of(records);
        if !history.has_changes() && !log.is_damaged {
            continue;
        }
        match jid {
            None => return Ok(vec![path]),
            Some(jid) if history.header.is_some_and(|header| header.jid == jid) => chosen.push(path),
            Some(_) => {}
        }
    }
    match jid {
        None => fail!("the journal of this host, in {}, holds no run to undo", store::folder().display()),
        Some(jid) if chosen.is_empty() => {
            fail!("the journal of this host holds no run {jid}; state.journal lists them")
        }
        Some(_) => Ok(chosen),
    }
}

fn unreadable(path: &Path) -> String {
    format!("cannot read the journal's {}", path.display())
}

/// For `--undo-on-failure`, by the run itself.
pub(super) fn of_failed_run(host: &Host, log: &mut RunLog) -> Vec<StateResult> {
    let report = match RunLog::peek(&log.path).context(|| unreadable(&log.path)) {
        Ok((_, records)) => Walk::new(host, log, &History::of(records), Mode::Apply, false).reverse(),
        Err(error) => Report::of_failure(error),
    };
    results(report.into_lines())
}

/// For the guard's watcher.
pub(super) fn unattended(host: &Host, log: &mut RunLog, history: History) -> Vec<(Label, Outcome)> {
    Walk::new(host, log, &history, Mode::Apply, false).reverse().into_lines()
}
