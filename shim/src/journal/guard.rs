//! `--guard` and `--undo-on-failure` on the host: a process of its own, which outlives the shim and needs no
//! controller, waits for the end of the run and then for a confirmation.

#![allow(clippy::disallowed_methods, reason = "it starts brine's own watcher")]

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_wire::{CallError, Concurrency, Context, ErrorKind, Fate, Identity, Question, Result, Token};

use super::history::History;
use super::log::RunLog;
use super::record::Record;
use super::store::{self, Guard};
use super::undo;
use crate::controller::{Ask, Awaited};
use crate::host::{janitor, lock};
use crate::{Controller, Host, Machine};

/// Makes the shim a watcher. The path of the run's log follows.
pub const WATCH: &str = "--guard";
const POLL: Duration = Duration::from_millis(50);
/// The watcher holds the log for a moment when the run ends.
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

pub(super) fn start_watcher(run: Token, log: &Path) -> io::Result<()> {
    // Under `--wipe` the program's own file may be gone before it is needed.
    let mut watcher = Command::new("/proc/self/exe");
    watcher.arg0("brine-guard").arg(WATCH).arg(log);
    // As its input, it keeps the lock that shows that it lives.
    let mut child = janitor::detach(watcher.stdin(Guard::arm(run)?))?;
    std::thread::Builder::new().spawn(move || child.wait()).map(drop)
}

/// The watcher's whole life.
pub fn watch(path: &Path) -> io::Result<()> {
    // The run holds its log until it ends, or is killed.
    let Some((_, records)) = RunLog::open(path, Duration::MAX)? else { return Ok(()) };
    let history = History::of(records);
    let Some(header) = &history.header else { return Ok(()) };
    let time = if has_failed_by_dying(&history) { Duration::ZERO } else { header.guard.unwrap_or_default() };
    let ended = Instant::now();
    while ended.elapsed() < time {
        if Guard::of(header.token) != Some(Guard::Pending) {
            return Ok(());
        }
        std::thread::sleep(POLL);
    }

    let Some((mut log, records)) = RunLog::open(path, Duration::MAX)? else { return Ok(()) };
    if Guard::Expired.decide(header.token).is_err() {
        return Ok(());
    }
    let operator = format!("the guard of jid {}", header.jid);
    let machine = Machine::new(Identity { id: header.id.clone(), operator, ..Identity::default() }, Arc::new(drop));
    // It waits a while for a command of a shim that was killed, but no other run may keep the host locked out.
    let _lock = lock::acquire(&machine, Concurrency::Refuse);
    let host = Host::new(machine.clone(), Controller::new(Arc::new(Alone), "base"));
    let mut history = History::of(records);
    if !history.has_ended && history.stopped.is_none() {
        let now = jiff::Timestamp::now().as_second();
        history.stopped = Some(now);
        let _ = log.drop_torn_end().and_then(|()| log.append(&Record::Stopped(now)));
    }
    let results = undo::unattended(&host, &mut log, history);
    machine.write_to_syslog("undid a state run");
    log.append(&Record::Reported(results))?;
    log.sync()
}

fn has_failed_by_dying(history: &History) -> bool {
    !history.has_ended && history.header.as_ref().is_some_and(|header| header.undo_on_failure)
}

/// With `keep`, the run stays unless it is too late for that.
pub fn confirm(run: Token, keep: bool) -> Result<Fate> {
    let Some(path) = store::find_run(run) else { return Ok(Fate::Unguarded) };
    let opened = RunLog::open(&path, LOCK_PATIENCE).context(|| format!("cannot read {}", path.display()))?;
    // The lock keeps the watcher from deciding meanwhile.
    let Some((_locked, records)) = opened else { return Ok(Fate::Open) };
    let history = History::of(records);
    Ok(match Guard::of(run) {
        None => Fate::Unguarded,
        Some(Guard::Kept) => Fate::Kept,
        Some(Guard::Expired) => Fate::Undone(undo::results(history.reported.unwrap_or_default())),
        Some(Guard::Pending) if !keep || (has_failed_by_dying(&history) && store::is_watched(run)) => Fate::Open,
        Some(Guard::Pending) => {
            Guard::Kept.decide(run).context(|| format!("cannot write to {}", store::folder().display()))?;
            Fate::Kept
        }
    })
}

/// The line of a process that has no controller.
struct Alone;

impl Ask for Alone {
    fn ask(&self, _question: Question) -> Awaited {
        Box::new(|| Err(CallError::new(ErrorKind::Disconnected, "the guard has no controller to ask")))
    }
}
