//! Sends a compiled run to its host in one message, and collects the results.

use std::sync::{Arc, mpsc};

use brine_data::Dict;
use brine_shim::{Controller, Host, engine, registry};
use brine_wire::{Answer, CallError, Chunk, Concurrency, Digest, ErrorKind, Mode, Outcome, Question};
use brine_wire::{Request, Result, Returned, StateResult, StateRun, Verdict, fail};
use parking_lot::Mutex;

use super::questions::InPlace;
use super::{Answerer, Role, Scope};
use crate::session::Listener;

/// Salt's retcodes.
const REFUSED: i32 = 1;
const STATE_FAILED: i32 = 2;

impl Scope {
    /// It fills in what the scope knows: the mode, the nesting and the prefetched answers.
    pub fn run_states(&self, mut run: StateRun) -> Result<Returned> {
        let tags = engine::shown_tags(&run.chunks);
        run.mode = if self.is_test() { Mode::Test } else { Mode::Apply };
        run.is_nested = self.serves_host();
        if !self.runs_here() && !run.mock {
            run.prefetched = self.prefetch(&run.chunks)?;
        }
        let mut collector = Collector { answerer: Answerer::new(self)?, results: Vec::new(), running: None };
        let ended = match &self.remote {
            _ if self.fleet.is_interrupted() => Err(CallError::failed("interrupted before any state ran")),
            _ if self.role == Role::Pillar => fail!("pillar cannot run states"),
            Some(remote) => {
                let session = remote.session(&self.fleet)?;
                self.collect_custom_grains(&session)?;
                session.request(Request::Run(run), &mut collector).map(drop)
            }
            None => self.run_here(run, &mut collector.results),
        };

        let Collector { mut results, running, .. } = collector;
        let has_failure =
            |results: &[StateResult]| results.iter().any(|result| result.outcome.verdict == Verdict::Failed);
        let ended = ended.and_then(|()| if has_failure(&results) { Ok(()) } else { check_complete(&tags, &results) });
        match ended {
            Ok(()) => {}
            Err(error) if !results.is_empty() || running.is_some() => results.push(cut_short(error, running, &results)),
            Err(error) if error.kind == ErrorKind::Disconnected => return Err(error),
            Err(error) => return Ok(Returned::with_retcode(vec![error.message], REFUSED)),
        }
        let retcode = if has_failure(&results) { STATE_FAILED } else { 0 };
        results.sort_by_key(|result| result.run_number);
        let results = results.into_iter().map(|result| (result.tag.clone(), result.into_dict()));
        Ok(Returned::with_retcode(results.collect::<Dict>(), retcode))
    }

    /// An orchestration: the shim's engine and states, on the controller.
    fn run_here(&self, run: StateRun, results: &mut Vec<StateResult>) -> Result<()> {
        let (sender, finished) = mpsc::channel();
        let machine = self.fleet.new_local_machine(move |result| drop(sender.send(result)));
        let host = Host::new(machine.clone(), self.as_controller());
        // Orchestrations may overlap; each host has its own lock.
        let run = StateRun { concurrency: Concurrency::Overlap, ..run };
        let ended = self.fleet.interruptible(move || machine.interrupt(), || engine::run_on_host(&host, 0, run));
        results.extend(finished.try_iter());
        ended
    }

    /// Answers ahead what the states will ask, so that round trips do not grow with their number.
    /// What fails here, or needs the host, is asked again when its state runs.
    fn prefetch(&self, chunks: &[Chunk]) -> Result<Vec<(Digest, Result<Answer>)>> {
        let answerer = Answerer::new(&Self { on_trial: true, ..self.clone() })?;
        let line = Arc::new(InPlace { answerer, kept: Some(Mutex::default()) });
        let controller = Controller::new(line.clone(), &self.saltenv);
        for chunk in chunks {
            if let Some(prefetch) =
                registry::state(&chunk.module, &chunk.function).ok().and_then(|state| state.prefetch)
            {
                prefetch(&controller.in_saltenv(chunk.source_saltenv()), &chunk.args).ok();
            }
        }
        let kept = line.kept.iter().flat_map(|kept| std::mem::take(&mut *kept.lock()));
        Ok(kept.map(|(key, answer)| (key, Ok(answer))).collect())
    }
}

struct Collector {
    answerer: Answerer,
    results: Vec<StateResult>,
    running: Option<String>,
}

impl Listener for Collector {
    fn answer(&mut self, question: Question) -> Result<Answer> {
        self.answerer.reply_to(question)
    }

    fn started(&mut self, state: String) {
        let Answerer(scope) = &self.answerer;
        scope.fleet.progress.host_is_at(scope.id(), &state);
        self.running = Some(state);
    }

    fn finished(&mut self, result: StateResult) {
        self.running.take_if(|running| *running == result.id);
        self.results.push(result);
    }
}

/// Only a failure can end a run early.
fn check_complete(tags: &[String], results: &[StateResult]) -> Result<()> {
    let reported: std::collections::HashSet<_> = results.iter().map(|result| &result.tag).collect();
    match tags.iter().filter(|tag| !reported.contains(tag)).count() {
        0 => Ok(()),
        missing => {
            Err(CallError::new(ErrorKind::Disconnected, format_args!("the host gave no result for {missing} states")))
        }
    }
}

/// A failed entry, so that a script that reads only the states' results cannot take half a run for a whole one.
fn cut_short(error: CallError, running: Option<String>, results: &[StateResult]) -> StateResult {
    const ID: &str = "the rest of the run";
    let unknown = running.map(|id| format!("\nThe state '{id}' had started, and its result is not known."));
    StateResult {
        tag: format!("state_|-{ID}_|-{ID}_|-incomplete"),
        id: ID.into(),
        name: ID.into(),
        sls: String::new(),
        outcome: Outcome::new(Verdict::Failed, error.message + &unknown.unwrap_or_default()),
        run_number: results.iter().map(|result| result.run_number.saturating_add(1)).max().unwrap_or_default(),
        start_time: String::new(),
        duration_ms: 0.0,
    }
}
