//! One run on this host, from its lock to the end of its journal.

use std::sync::Arc;

use brine_wire::{Checkpoint, FromShim, Mode, Result, StateRun};

use super::on_host::OnHost;
use super::one_state::plan_out_of_turn;
use super::witness::Safeguards;
use crate::Host;
use crate::host::{lock, unattended};
use crate::journal::Journal;

/// Streams each result to the controller under the request's `id`. Says whether the host now waits for a confirmation.
pub fn run_on_host(host: &Host, id: u64, mut run: StateRun) -> Result<bool> {
    let machine = &host.machine;
    if run.journal.is_some() {
        machine.note_journal_kept();
    }
    let run_lock = lock::acquire(machine, run.concurrency)?;
    if !run_lock.is_nested() {
        machine.forget_memos();
    }
    unattended::silence_apt(host);
    host.controller().accept(std::mem::take(&mut run.prefetched));
    let run = Arc::new(run);

    let shared = machine.journal.lock().upgrade().filter(|_| run.is_nested);
    let own = if shared.is_none() { new_journal(host, &run) } else { None };
    if let Some(checkpoint) = &run.resume {
        recall(host, &run, checkpoint);
        // An undo must reach back beyond the reboot, even if nothing more changes.
        if let Some(journal) = own.as_ref().filter(|journal| journal.has_earlier_part()) {
            journal.open()?;
        }
    }

    let safeguards = Safeguards::new(host, &run, shared.or(own.clone()).filter(|_| run.mode == Mode::Apply));
    let executor = OnHost::new(host, id, &run, &safeguards);
    let ended = super::run(&run, &executor);
    machine.findings.forget();
    let ended = machine.time_limit.check().and(safeguards.refusal.get().cloned().map_or(ended, Err));
    let checkpoint = ended.clone().ok().flatten().map(|progress| executor.checkpoint(progress));

    let mut changes = executor.describe_changes().filter(|_| run.mode == Mode::Apply && !run.is_nested);
    let mut is_guarded = false;
    if let Some(journal) = own {
        let has_failed = safeguards.reactions.has_failure() || machine.time_limit.check().is_err();
        let undoes = journal.setup.undo_on_failure && has_failed && checkpoint.is_none();
        if undoes {
            machine.time_limit.lift();
            changes = changes.map(|changes| changes + ", and is undone");
        }
        let finished = journal.finish(host, undoes);
        for mut result in finished.undone {
            // After every state and every listener.
            result.run_number += executor.results_so_far();
            machine.notify(FromShim::Finished { run: id, result });
        }
        is_guarded = finished.is_guarded;
    }
    if let Some(changes) = changes {
        machine.write_to_syslog(&changes);
    }
    machine.set_rebooting(checkpoint.is_some());
    if let Some(checkpoint) = checkpoint {
        machine.notify(FromShim::Paused { run: id, checkpoint: checkpoint.into() });
    }
    ended.map(|_| is_guarded)
}

fn new_journal(host: &Host, run: &StateRun) -> Option<Arc<Journal>> {
    let journal = Journal::new(run.journal.clone().filter(|_| run.mode == Mode::Apply)?, host.machine.clone());
    *host.machine.journal.lock() = Arc::downgrade(&journal);
    Some(journal)
}

/// Gives this shim what the one before the reboot had in its memory.
fn recall(host: &Host, run: &Arc<StateRun>, checkpoint: &Checkpoint) {
    host.machine.variables.lock().extend(checkpoint.variables.clone());
    for position in checkpoint.remembered.iter().filter(|position| **position < run.chunks.len()) {
        // It succeeded before, with the same arguments.
        let _ = plan_out_of_turn(host, run, *position);
    }
}
