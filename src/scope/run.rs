//! Sends a compiled run to its host in one message, and collects the results.

use std::collections::HashSet;

use brine_data::Dict;
use brine_shim::engine;
use brine_wire::{Answer, CallError, ErrorKind, Mode, Outcome, Question, Result, Returned};
use brine_wire::{StateResult, StateRun, Verdict, fail};

use super::host_access::Answerer;
use super::{Role, Scope, prefetch};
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
            run.prefetched = prefetch::answers(self, &run.chunks)?;
        }

        let mut collector = Collector { answerer: Answerer::for_host(self)?, results: Vec::new(), running: None };
        if self.fleet.is_interrupted() {
            return collector.conclude(Err(CallError::failed("interrupted before any state ran")), &tags);
        }
        if self.role == Role::Pillar {
            fail!("pillar cannot run states");
        }
        self.backend.prepare_run(self)?;
        let ended = self.backend.run(self, run, &mut collector);
        collector.conclude(ended, &tags)
    }
}

struct Collector {
    answerer: Answerer,
    results: Vec<StateResult>,
    /// The ID of the state that has started and not finished.
    running: Option<String>,
}

impl Collector {
    /// What the function returns, given how the run `ended` and the `tags` of all its states.
    fn conclude(mut self, mut ended: Result<()>, tags: &[String]) -> Result<Returned> {
        if ended.is_ok() && !self.has_failure() {
            ended = check_complete(tags, &self.results);
        }
        if let Err(error) = ended {
            let has_begun = !self.results.is_empty() || self.running.is_some();
            if has_begun {
                self.results.push(cut_short(error, self.running.take(), &self.results));
            } else if error.kind == ErrorKind::Disconnected {
                return Err(error);
            } else {
                // As Salt reports a run that another one is in the way of.
                return Ok(Returned::with_retcode(vec![error.message], REFUSED));
            }
        }
        let retcode = if self.has_failure() { STATE_FAILED } else { 0 };
        self.results.sort_by_key(|result| result.run_number);
        let by_tag: Dict = self.results.into_iter().map(|result| (result.tag.clone(), result.into_dict())).collect();
        Ok(Returned::with_retcode(by_tag, retcode))
    }

    fn has_failure(&self) -> bool {
        self.results.iter().any(|result| result.outcome.verdict == Verdict::Failed)
    }
}

impl Listener for Collector {
    fn answer(&mut self, question: Question) -> Result<Answer> {
        self.answerer.reply_to(question)
    }

    fn started(&mut self, state: String) {
        let scope = &self.answerer.scope;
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
    let reported: HashSet<_> = results.iter().map(|result| &result.tag).collect();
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
