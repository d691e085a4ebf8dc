//! What must happen around a state that changes the host. A state that changes nothing sets none of it in motion.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, OnceLock};
use std::time::Duration;

use brine_wire::{CallError, Chunk, Level, ModuleTraits, Outcome, Result, StateRun, Summary, Verdict, fail};
use parking_lot::Mutex;

use super::provisions;
use super::reactions::Reactions;
use crate::journal::debts::Reaction;
use crate::journal::{Entry, Journal, Label, Watcher, store};
use crate::{Host, Probe, registry};

/// The part that all states of a run share.
pub struct Safeguards {
    run: Arc<StateRun>,
    pub journal: Option<Arc<Journal>>,
    pub reactions: Reactions,
    provisions: OnceLock<Result<()>>,
    /// The places in the journal of the requisites that it knows, by their numbers.
    watchers: Mutex<HashMap<usize, Option<u64>>>,
    unrecorded: Once,
    /// Why the run must stop.
    pub refusal: OnceLock<CallError>,
}

impl Safeguards {
    pub fn new(probe: &Probe, run: &Arc<StateRun>, journal: Option<Arc<Journal>>) -> Arc<Self> {
        Arc::new(Self {
            run: run.clone(),
            journal,
            reactions: Reactions::load(probe, run),
            provisions: OnceLock::new(),
            watchers: Mutex::default(),
            unrecorded: Once::new(),
            refusal: OnceLock::new(),
        })
    }

    fn or_stop<T>(&self, done: Result<T>) -> Result<T> {
        done.inspect_err(|error| {
            let _ = self.refusal.set(CallError::failed(format_args!("the run was stopped: {error}")));
        })
    }

    /// Tells the journal, once, which states have each requisite that names the state at `position`.
    fn watchers_of(&self, probe: &Probe, journal: &Journal, position: usize) -> Result<Vec<u64>> {
        let mut known = self.watchers.lock();
        let mut places = Vec::new();
        for number in self.reactions.naming(probe, position) {
            if !known.contains_key(number) {
                let reacting = self.reactions.reacting(probe, *number).iter();
                let watchers =
                    reacting.map(|(position, reaction)| watcher(probe, &self.run.chunks[*position], *reaction));
                known.insert(*number, journal.add_watchers(watchers.collect())?);
            }
            places.extend(known.get(number).copied().flatten());
        }
        Ok(places)
    }
}

fn watcher(probe: &Probe, chunk: &Chunk, reaction: Reaction) -> Watcher {
    let is_woken = reaction != Reaction::Onchanges && !crate::python::states::is_claimed(probe, chunk, &chunk.function);
    let after_undo = registry::state(&chunk.module, &chunk.function).ok().and_then(|state| state.after_undo);
    let offer = after_undo.filter(|_| is_woken).and_then(|offer| offer(chunk));
    let state = Label::of(chunk, offer.is_some());
    Watcher { debt: reaction.debt_of(&state.key), state, offer }
}

/// Watches one turn of one state in a real run, through its retries and its watch function.
pub struct Witness {
    safeguards: Arc<Safeguards>,
    position: usize,
    is_listener: bool,
    /// Set when the state is about to act. It has those of a built-in state, and none for the site's own.
    traits: OnceLock<ModuleTraits>,
    entry: OnceLock<Option<Entry>>,
    has_missed_reaction: AtomicBool,
    reboot: OnceLock<Duration>,
}

impl Witness {
    pub fn new(safeguards: &Arc<Safeguards>, position: usize, is_listener: bool) -> Arc<Self> {
        Arc::new(Self {
            safeguards: safeguards.clone(),
            position,
            is_listener,
            traits: OnceLock::new(),
            entry: OnceLock::new(),
            has_missed_reaction: AtomicBool::new(false),
            reboot: OnceLock::new(),
        })
    }

    fn chunk(&self) -> &Chunk {
        &self.safeguards.run.chunks[self.position]
    }

    /// Before the steps of a plan.
    pub fn before_change(&self, host: &Host) -> Result<()> {
        let traits = self.prepare(host, || registry::state_traits(&self.chunk().state()))?;
        if traits.changes_nothing { Ok(()) } else { self.enter(host, traits.undoable) }
    }

    /// Only afterwards does a state of the site's Python tell whether it changed anything.
    pub fn before_python(&self, host: &Host) -> Result<()> {
        self.prepare(host, || ModuleTraits::USUAL)?;
        host.machine.flush();
        match &self.safeguards.journal {
            Some(journal) if journal.setup.is_required() => self.safeguards.or_stop(journal.open()),
            _ => Ok(()),
        }
    }

    fn prepare(&self, host: &Host, traits: impl FnOnce() -> ModuleTraits) -> Result<ModuleTraits> {
        let safeguards = &self.safeguards;
        if let Some(traits) = self.traits.get() {
            return Ok(*traits);
        }
        let traits = traits();
        if !traits.changes_nothing {
            let gather = || provisions::gather(&host.with_witness(None), &safeguards.run, self.position);
            safeguards.or_stop(safeguards.provisions.get_or_init(gather).clone())?;
        }
        if self.earns_reactions() {
            safeguards.reactions.claim(host, self.position);
        }
        Ok(*self.traits.get_or_init(|| traits))
    }

    /// Nothing reacts to a listener.
    fn earns_reactions(&self) -> bool {
        self.safeguards.journal.is_some() && !self.is_listener
    }

    fn enter(&self, probe: &Probe, is_undoable: bool) -> Result<()> {
        let safeguards = &self.safeguards;
        let Some(journal) = &safeguards.journal else {
            safeguards.unrecorded.call_once(store::note_unrecorded_run);
            return Ok(());
        };
        if self.entry.get().is_some() {
            return Ok(());
        }
        let watchers = safeguards.watchers_of(probe, journal, self.position);
        let entry =
            watchers.and_then(|watchers| journal.enter(Label::of(self.chunk(), is_undoable), is_undoable, watchers));
        let _ = self.entry.set(safeguards.or_stop(entry)?);
        Ok(())
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.entry.get()?.as_ref()
    }

    pub fn note_missed_reaction(&self) {
        self.has_missed_reaction.store(true, Ordering::Relaxed);
    }

    /// A host must not boot into changes that are to be undone.
    pub fn check_may_reboot(&self) -> Result<()> {
        let Safeguards { journal, reactions, .. } = &*self.safeguards;
        if journal.as_ref().is_some_and(|journal| journal.setup.undo_on_failure) && reactions.has_failure() {
            fail!("The host was not rebooted, as a state has failed and the run is to be undone");
        }
        Ok(())
    }

    pub fn ask_for_reboot(&self, timeout: Duration) {
        let _ = self.reboot.set(timeout);
    }

    /// How long the host may take to come back, if the state wants it rebooted.
    pub fn reboot(&self) -> Option<Duration> {
        self.reboot.get().copied()
    }

    /// The turn is over.
    pub fn conclude(&self, probe: &Probe, outcome: &Outcome) {
        let has_failed = outcome.verdict == Verdict::Failed;
        if let Some(traits) = self.traits.get() {
            // A state of the site's Python has no entry so far.
            if !traits.changes_nothing && (has_failed || outcome.has_effect()) {
                let _ = self.enter(probe, false);
            }
            let is_quiet = !has_failed && !outcome.has_effect() && self.chunk().args.flag("stateful");
            if let Some(entry) = self.entry() {
                entry.close(is_quiet);
            }
            // The next run finds a file in place that a failed state wrote, and would wake nothing for it.
            let has_written = self.entry().is_some_and(Entry::has_touched_files);
            let has_earned = if has_failed { has_written } else { Summary::from(outcome).has_effect };
            if self.earns_reactions() && !has_earned {
                self.safeguards.reactions.take_back(probe, self.position);
            }
        }
        self.settle_own_reactions(probe, outcome);
    }

    fn settle_own_reactions(&self, probe: &Probe, outcome: &Outcome) {
        let reactions = &self.safeguards.reactions;
        // A failure with no changes, such as a command that could not be started, has not reacted at all.
        let is_unfinished = !outcome.has_effect()
            || self.traits.get().is_some_and(|traits| traits.retries_reactions)
            || probe.machine.time_limit.check().is_err();
        if outcome.verdict == Verdict::Failed && is_unfinished {
            return;
        }
        let has_run = outcome.extra.get("__state_ran__").is_none();
        let own: &[_] = if self.is_listener { &[Reaction::Listen] } else { &[Reaction::Watch, Reaction::Onchanges] };
        for reaction in own {
            let due = (self.position, *reaction);
            if *reaction != Reaction::Watch || !self.has_missed_reaction.load(Ordering::Relaxed) {
                reactions.settle(probe, due, has_run);
            } else if reactions.is_due(due) {
                let id = &self.chunk().id;
                probe.log(
                    Level::Warning,
                    format!("'{id}' made another change in place of its watch, which the next run carries out"),
                );
            }
        }
    }
}
