//! Sends a compiled run to its host in one message, and collects the results.

mod collector;
mod guarded;
mod opaque;
pub mod parts;
mod rebooting;
mod reviewed;

use brine_shim::{engine, registry as shim};
use brine_wire::{
    CallError, Chunk, Concurrency, JournalSetup, Level, Mode, Result, Returned, StateRun, Token, Undo, fail,
};

use super::{Role, Scope, prefetch};
use crate::output;
use crate::profile::{self, Phase};
use collector::Collector;
pub use collector::STATE_FAILED;

impl Scope {
    /// It fills in what the scope knows: the mode, the nesting, the journal and the prefetched answers.
    pub fn run_states(&self, mut run: StateRun) -> Result<Returned> {
        run.mode = self.mode();
        run.is_nested = self.serves_host();
        run.journal = self.journal_setup()?;
        if !run.is_nested {
            self.readable.add_runnable(&run.chunks);
        }
        self.prefetch(&mut run, 0)?;
        if self.fleet.is_interrupted() {
            return Collector::new(self, Vec::new())?
                .conclude(Err(CallError::failed("interrupted before any state ran")));
        }
        if self.role == Role::Pillar {
            fail!("pillar cannot run states");
        }
        self.backend.prepare_run(self)?;
        guarded::warn_of_lasting_changes(self, &run);
        self.under_review(self.watch(&run), run, Self::perform)
    }

    fn perform(&self, mut run: StateRun) -> Result<Returned> {
        run.mode = self.mode();
        run.is_live = self.is_live();
        run.shows_new_files = self.is_test() && self.own_review().is_some_and(|review| !review.is_applying());
        let tags = engine::shown_tags(&run.chunks);
        let suspects = tags.iter().zip(&run.chunks).filter(|(_, chunk)| !self.misspelt_arguments(chunk).is_empty());
        let suspects: Vec<(String, Chunk)> = suspects.map(|(tag, chunk)| (tag.clone(), chunk.clone())).collect();
        let ids = run.chunks.iter().map(|chunk| chunk.id.clone());
        let mut collector = Collector::new(self, tags.into_iter().zip(ids).collect())?;
        let ended = profile::timed(Phase::States, "", || self.run_to_end(run, &mut collector));
        // Only now is it known what their templates include.
        for (tag, chunk) in suspects {
            collector.warn_of(&tag, self.misspelt_arguments(&chunk));
        }
        collector.conclude(ended)
    }

    /// Across any number of reboots.
    fn run_to_end(&self, mut run: StateRun, collector: &mut Collector) -> Result<()> {
        let may_reboot = run.mode == Mode::Apply && run.chunks.iter().any(reboots);
        loop {
            let again = may_reboot.then(|| run.clone());
            let guarded =
                run.journal.clone().filter(|setup| setup.is_required() && run.mode == Mode::Apply && !run.is_nested);
            let ended = self.backend.run(self, run, collector);
            if let Some(setup) = guarded
                && !guarded::see_through(self, &setup, &ended, collector)
            {
                return ended.map(drop);
            }
            ended?;

            let Some(mut checkpoint) = collector.take_checkpoint() else { return Ok(()) };
            let Some(next) = again.filter(|run| rebooting::is_step_forward(run, &checkpoint)) else {
                fail!("the host asked for a reboot that no state calls for");
            };
            rebooting::carry_across(self, &mut checkpoint).map_err(|error| match &next.journal {
                Some(setup) if setup.is_required() => {
                    let message = format!("{error}\nThe run is not undone; state.undo jid={} does that.", setup.jid);
                    error.with_message(message)
                }
                _ => error,
            })?;
            // Another run may have slipped in. Grains may have changed, and with them the templates.
            run = StateRun { concurrency: after_reboot(next.concurrency), ..next };
            self.backend.prepare_run(self)?;
            self.prefetch(&mut run, if checkpoint.progress.is_listener { 0 } else { checkpoint.progress.position })?;
            run.resume = Some(checkpoint);
        }
    }

    /// `state.undo`.
    pub fn undo(&self, jid: Option<String>, force: bool, concurrency: Concurrency) -> Result<Returned> {
        // A run with no journal would go unnoticed, and an older one be taken for the last.
        if !self.settings().journal {
            fail!("the setting `journal` is off, so the last run may not be in it");
        }
        let undo = |scope: &Self, jid| scope.perform_undo(Undo { jid, mode: scope.mode(), force, concurrency });
        self.under_review(Default::default(), jid, undo)
    }

    fn perform_undo(&self, undo: Undo) -> Result<Returned> {
        let mut collector = Collector::new(self, Vec::new())?;
        let ended = self.backend.undo(self, undo, &mut collector);
        // The last result is that of the whole undo, under the name of the run.
        let Some(undone) = collector.last_name() else { return ended.and_then(|()| fail!("the host gave no result")) };
        let elsewhere = self.fleet.undone_jid.get_or_init(|| undone.clone());
        if *elsewhere != undone && ended.is_ok() {
            let problem =
                format!("its last run is {undone}, and another host's is {elsewhere}; jid= undoes the same run on all");
            output::log(Level::Warning, self.id(), &problem);
        }
        collector.conclude(ended)
    }

    fn mode(&self) -> Mode {
        if self.is_test() { Mode::Test } else { Mode::Apply }
    }

    fn prefetch(&self, run: &mut StateRun, first: usize) -> Result<()> {
        if !self.runs_here() && !run.mock {
            run.prefetched = prefetch::answers(self, &run.chunks, first)?;
        }
        Ok(())
    }

    /// The controller keeps none of its own orchestrations.
    fn journal_setup(&self) -> Result<Option<JournalSetup>> {
        let settings = self.settings();
        let safety = &self.config().safety;
        // A run within another is guarded with that one, and one within a template is part of no run.
        let is_outermost = !self.serves_host();
        let setup = JournalSetup {
            jid: self.fleet.jid(),
            token: Token(fastrand::u64(..)),
            max_runs: settings.journal_runs.get(),
            max_bytes: settings.journal_size.saturating_mul(1 << 20),
            guard: safety.guard_time().filter(|_| is_outermost),
            undo_on_failure: safety.undo_on_failure && is_outermost,
        };
        if self.runs_here() {
            return Ok(None);
        }
        if !settings.journal && setup.is_required() {
            return Err(CallError::bad_argument(
                "--guard and --undo-on-failure need the journal, which the setting `journal` turns off",
            ));
        }
        Ok(settings.journal.then_some(setup))
    }
}

fn reboots(chunk: &Chunk) -> bool {
    shim::state_module(&chunk.module).any(|part| part.traits.reboots)
}

fn after_reboot(concurrency: Concurrency) -> Concurrency {
    if concurrency == Concurrency::Refuse { Concurrency::Queue } else { concurrency }
}
