//! `--guard` and `--undo-on-failure` on the controller: the warning before a run, and the new login after it.

use std::time::{Duration, Instant};

use brine_shim::registry;
use brine_wire::{CallError, Chunk, Fate, JournalSetup, Level, PythonKind, Result, StateRun};
use indexmap::IndexSet;

use super::Collector;
use crate::fleet::Remote;
use crate::output;
use crate::scope::Scope;
use crate::session::Retries;

const TIME_TO_RECOVER: Duration = Duration::from_secs(1);

pub fn warn_of_lasting_changes(scope: &Scope, run: &StateRun) {
    if !run.journal.as_ref().is_some_and(JournalSetup::is_required) {
        return;
    }
    let is_lasting = |chunk: &&Chunk| {
        let traits = registry::state_traits(&chunk.state());
        scope.may_be_custom(PythonKind::States, &chunk.state()) || !(traits.undoable || traits.changes_nothing)
    };
    let ids: IndexSet<_> =
        run.chunks.iter().filter(is_lasting).map(|chunk| format!("{} ({})", chunk.id, chunk.module)).collect();
    if !ids.is_empty() {
        let ids = Vec::from_iter(ids).join(", ");
        output::log(Level::Warning, scope.id(), &format!("an undo could not reverse what these states change: {ids}"));
    }
    if run.chunks.iter().any(super::reboots) {
        output::log(
            Level::Warning,
            scope.id(),
            "no guard outlives a reboot: a host that does not come back from it is not undone",
        );
    }
}

/// Confirms a run that the host guards, or reports what the host did instead. Says whether the run stays.
///
/// `ended` holds whether the host waits for a confirmation.
pub fn see_through(scope: &Scope, setup: &JournalSetup, ended: &Result<bool>, collector: &mut Collector) -> bool {
    let is_open = match ended {
        Ok(is_guarded) => *is_guarded,
        // A shim that answered has seen to `--undo-on-failure` itself.
        Err(error) => setup.guard.is_some() || error.is_out_of_touch(),
    };
    let Some(remote) = scope.remote().filter(|_| is_open) else { return true };

    let Found { fate, cause, lockout } = find_fate(scope, remote, setup);
    let (function, problem) = match (setup.guard, cause) {
        (Some(time), Some(cause)) => {
            ("guard", format!("brine could not get in again within {time:?} of the run: {cause}"))
        }
        (Some(time), None) => ("guard", format!("the host had no confirmation within {time:?} of the run")),
        (None, _) => ("undo_on_failure", "the run was cut off".into()),
    };
    let comment = match fate {
        Fate::Unguarded | Fate::Kept => return true,
        Fate::Undone(results) => {
            let mut comment = format!("The host undid the run by itself, as {problem}");
            if let Some(error) = lockout {
                comment += &format!("\nbrine still cannot get in: {error}");
            }
            collector.add_failure("the guard", function, comment);
            results.into_iter().for_each(|result| collector.add(result));
            return false;
        }
        Fate::Open if setup.guard.is_some() => {
            format!("{problem}\nThe host undoes the run by itself; brine could not see the result.")
        }
        Fate::Open => "If the run fails, the host undoes it by itself; brine could not see whether it did.".into(),
    };
    collector.add_failure("the guard", function, comment);
    false
}

struct Found {
    fate: Fate,
    /// Why the logins failed while there was time for one.
    cause: Option<CallError>,
    /// Why one fails even after the undo.
    lockout: Option<CallError>,
}

fn find_fate(scope: &Scope, remote: &Remote, setup: &JournalSetup) -> Found {
    let fleet = &scope.fleet;
    let guard = setup.guard.unwrap_or_default();
    let afterwards = remote.entry().map_or(Duration::ZERO, |entry| fleet.reconnect_time(&entry.endpoint));
    let began = Instant::now();
    let mut retries = Retries::within(guard + afterwards);
    let mut cause = None;
    loop {
        match remote.confirm(fleet, setup.token, retries.attempt_limit()) {
            Ok(Fate::Open) => {}
            Ok(fate) => return Found { fate, cause, lockout: None },
            Err(error) if cause.is_none() || began.elapsed() < guard => cause = Some(error),
            Err(_) => {}
        }
        // The undo may not let us in either, and the old connection may have lived through it all.
        if began.elapsed() > guard
            && let Ok(fate @ (Fate::Undone(_) | Fate::Kept | Fate::Unguarded)) = remote.fate(setup.token)
        {
            // A service that has just been restarted may need a moment.
            fleet.pause(TIME_TO_RECOVER);
            let lockout = remote.confirm(fleet, setup.token, retries.attempt_limit()).err();
            return Found { fate, cause, lockout };
        }
        match retries.pause().filter(|_| !fleet.is_interrupted()) {
            Some(pause) => fleet.pause(pause),
            None => return Found { fate: Fate::Open, cause, lockout: None },
        }
    }
}
