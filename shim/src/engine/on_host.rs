//! The engine's executor on a host: it gives each state its view of the host, and sees to what is due afterwards.

use std::collections::HashMap;
use std::sync::Arc;

use brine_data::{Value, dict};
use brine_wire::{Args, Chunk, FromShim, Mode, Outcome, Result, StateResult};
use brine_wire::{Checkpoint, JID_FORMAT, Progress, StateRun, Verdict};
use jiff::Timestamp;
use parking_lot::Mutex;

use super::one_state::{execute, mock};
use super::witness::{Safeguards, Witness};
use super::{Executor, Phase, Turns, no_log};
use crate::journal::debts::Reaction;
use crate::python::states::WATCH;
use crate::python::{self, Custom};
use crate::{Host, dispatch, plan, registry};

pub(super) struct OnHost<'a> {
    host: &'a Host,
    /// That of the controller's request.
    id: u64,
    run: &'a Arc<StateRun>,
    safeguards: &'a Arc<Safeguards>,
    turns: Arc<Turns>,
    start: Timestamp,
    /// Those of the turns in progress, by position. A dry run has none.
    witnesses: Mutex<HashMap<usize, Arc<Witness>>>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    results: usize,
    changed: usize,
    failed: usize,
    /// See [`Checkpoint::remembered`].
    remembered: Vec<usize>,
}

impl<'a> OnHost<'a> {
    pub fn new(host: &'a Host, id: u64, run: &'a Arc<StateRun>, safeguards: &'a Arc<Safeguards>) -> Self {
        // The state that started a nested run may be holding one of the host's turns.
        let turns = if run.is_nested { Arc::default() } else { host.machine.turns.clone() };
        let mut tally = Tally::default();
        if let Some(Checkpoint { progress, remembered, .. }) = &run.resume {
            tally = Tally { results: progress.run_number, remembered: remembered.clone(), ..tally };
        }
        Self {
            host,
            id,
            run,
            safeguards,
            turns,
            start: Timestamp::now(),
            witnesses: Mutex::default(),
            tally: tally.into(),
        }
    }

    pub fn results_so_far(&self) -> usize {
        self.tally.lock().results
    }

    /// For the host's log. `None` if nothing has changed.
    pub fn describe_changes(&self) -> Option<String> {
        let Tally { results, changed, failed, .. } = *self.tally.lock();
        (changed > 0).then(|| format!("a state run ended with {changed} changed and {failed} failed of {results}"))
    }

    pub fn checkpoint(&self, progress: Progress) -> Checkpoint {
        Checkpoint {
            timeout: self.witness(progress.position).and_then(|witness| witness.reboot()).unwrap_or_default(),
            variables: self.host.machine.variables.lock().clone(),
            remembered: self.tally.lock().remembered.clone(),
            progress,
        }
    }

    fn witness(&self, position: usize) -> Option<Arc<Witness>> {
        self.witnesses.lock().get(&position).cloned()
    }
}

impl Executor for OnHost<'_> {
    fn execute(&self, position: usize, phase: Phase<'_>, mode: Mode) -> Outcome {
        let triggers = if let Phase::Watch(triggers) = phase { triggers } else { &[] };
        let witness = self.witness(position).filter(|_| mode == Mode::Apply);
        let host = self.host.for_turn(self.run, &self.turns, position, triggers).with_witness(witness);
        let chunk = &self.run.chunks[position];
        // A state that is retried waits for the host to change, so each attempt looks afresh.
        let _change = chunk.args.get("retry").map(|_| host.machine.findings.begin_change());
        let work = || if self.run.mock { mock(&host, chunk) } else { execute(&host, chunk, phase, mode) };
        dispatch::contained(work).unwrap_or_else(|error| plan::settle(error.into(), mode, &host))
    }

    fn has_watch_function(&self, position: usize) -> bool {
        let chunk = &self.run.chunks[position];
        // A module that does not load is woken too, so that it fails by name.
        let custom = python::states::find(self.host, chunk, WATCH);
        !matches!(custom, Ok(Custom::Absent(_)))
            || registry::state(&chunk.module, &chunk.function).is_ok_and(|state| state.on_watch.is_some())
    }

    fn owed(&self, position: usize, reaction: Reaction) -> Option<String> {
        self.safeguards.reactions.owed(position, reaction)
    }

    fn started(&self, position: usize, is_listener: bool, id: &str) {
        if self.run.mode == Mode::Apply {
            self.witnesses.lock().insert(position, Witness::new(self.safeguards, position, is_listener));
        }
        self.host.machine.notify(FromShim::Started { run: self.id, id: id.into() });
    }

    fn wants_reboot(&self, position: usize) -> bool {
        self.witness(position).is_some_and(|witness| witness.reboot().is_some())
    }

    fn finished(&self, position: usize, mut result: StateResult) {
        let chunk = &self.run.chunks[position];
        let witness = self.witnesses.lock().remove(&position);
        if let Some(witness) = witness {
            witness.conclude(self.host, &result.outcome);
        }
        python::states::note_result(self.host, chunk, &result);
        if chunk.args.flag("no_log") {
            no_log::conceal(&mut result, chunk, position);
        }
        if let Err(error) = self.follow_up(chunk, &result) {
            result.outcome.verdict = Verdict::Failed;
            result.outcome.comment += &format!("\n{error}");
        }
        self.count(position, &result.outcome);
        self.host.machine.notify(FromShim::Finished { run: self.id, result });
    }

    fn is_interrupted(&self) -> bool {
        self.host.machine.is_interrupted() || self.safeguards.refusal.get().is_some()
    }
}

impl OnHost<'_> {
    fn count(&self, position: usize, outcome: &Outcome) {
        let mut tally = self.tally.lock();
        tally.results += 1;
        tally.changed += usize::from(!outcome.changes.is_empty());
        if outcome.verdict == Verdict::Failed {
            tally.failed += 1;
            self.safeguards.reactions.note_failure(position);
        } else if !outcome.extra.flag("skip_watch")
            && outcome.extra.get("__state_ran__").is_none()
            && registry::leaves_memo(&self.run.chunks[position])
        {
            tally.remembered.push(position);
        }
    }

    /// What a state's options ask for once it has run.
    fn follow_up(&self, chunk: &Chunk, result: &StateResult) -> Result<()> {
        // New software may be what a custom module was waiting for.
        let may_install = chunk.args.flag("reload_modules")
            || registry::state_module(&chunk.module).any(|part| part.traits.installs_software);
        if chunk.args.flag("force_reload_modules") || (may_install && result.outcome.has_effect()) {
            self.host.machine.python.reload_modules();
        }
        if chunk.args.flag("reload_grains") {
            self.host.reload_grains();
        }
        if chunk.args.flag("reload_pillar") {
            self.host.call("saltutil.refresh_pillar", Args::default())?;
            self.host.controller().forget_prefetched();
        }
        if let Some(event) = chunk.args.get("fire_event")
            && event.is_truthy()
            && self.run.mode == Mode::Apply
        {
            self.fire_event(event, result)?;
        }
        Ok(())
    }

    /// `event` is the end of the tag, or True for the state's name.
    fn fire_event(&self, event: &Value, result: &StateResult) -> Result<()> {
        let subject = event.as_str().map_or_else(|| result.name.to_string(), String::from);
        let jid = match self.host.controller().recall("config.items")?.get("jid") {
            Some(jid) => jid.to_string(),
            None => self.start.strftime(JID_FORMAT).to_string(),
        };
        let tag = format!("salt/state_result/{jid}/{}/{subject}", self.host.machine.identity.id);
        let data = dict! { "ret" => result.clone().into_dict() };
        self.host.call("event.send", Args::positional([Value::from(tag), data.into()]))?;
        Ok(())
    }
}
