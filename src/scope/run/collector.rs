//! Gathers the results of a run, and makes sure that half a run cannot pass for a whole one.

use std::collections::HashSet;
use std::time::Duration;

use brine_data::Dict;
use brine_wire::{Answer, CallError, Checkpoint, ErrorKind, Outcome, Question, Result, Returned, StateResult, Verdict};
use indexmap::IndexSet;

use super::{parts, rebooting};
use crate::profile::{self, Phase};
use crate::scope::host_access::Answerer;
use crate::scope::{Misspelt, Scope};
use crate::session::Listener;

/// Salt's retcodes.
const REFUSED: i32 = 1;
pub const STATE_FAILED: i32 = 2;

pub struct Collector {
    answerer: Answerer,
    /// The tag and the ID of each state of the run.
    expected: Vec<(String, String)>,
    results: Vec<StateResult>,
    /// The ID of the state that has started and not finished.
    running: Option<String>,
    /// Why the run cannot go on after a reboot.
    bar_to_reboot: Result<()>,
    checkpoint: Option<Checkpoint>,
    /// The host has stopped for a reboot, and so has run no later state.
    is_paused: bool,
}

impl Collector {
    pub fn new(scope: &Scope, expected: Vec<(String, String)>) -> Result<Self> {
        Ok(Self {
            answerer: Answerer::for_host(scope)?,
            expected,
            results: Vec::new(),
            running: None,
            bar_to_reboot: rebooting::check_possible(scope),
            checkpoint: None,
            is_paused: false,
        })
    }

    pub fn take_checkpoint(&mut self) -> Option<Checkpoint> {
        self.checkpoint.take()
    }

    pub fn last_name(&self) -> Option<String> {
        self.results.last().map(|result| result.name.to_string())
    }

    /// Adds a result that is no state's of the run, after all so far.
    pub fn add(&mut self, result: StateResult) {
        let run_number = self.results.iter().map(|result| result.run_number.saturating_add(1)).max();
        self.results.push(StateResult { run_number: run_number.unwrap_or_default(), ..result });
    }

    /// A failed entry, so that a script that reads only the states' results sees it too.
    pub fn add_failure(&mut self, id: &str, function: &str, comment: String) {
        self.add(StateResult {
            tag: format!("state_|-{id}_|-{id}_|-{function}"),
            id: id.into(),
            name: id.into(),
            sls: String::new(),
            outcome: Outcome::new(Verdict::Failed, comment),
            run_number: 0,
            start_time: String::new(),
            duration_ms: 0.0,
        });
    }

    /// The state may have said so itself.
    pub fn warn_of(&mut self, tag: &str, misspelt: Vec<Misspelt>) {
        let Some(result) = self.results.iter_mut().find(|result| result.tag == tag) else { return };
        let warnings = &mut result.outcome.warnings;
        for Misspelt { key, problem } in misspelt {
            warnings.retain(|warning| !warning.starts_with(&format!("the argument '{key}' is ")));
            warnings.push(problem);
        }
    }

    /// What the function returns, given how the run `ended`.
    pub fn conclude(mut self, mut ended: Result<()>) -> Result<Returned> {
        // Only a failure can end a run early.
        let missing = self.missing().count();
        if ended.is_ok() && !self.has_failure() && missing > 0 {
            ended = Err(CallError::new(
                ErrorKind::Disconnected,
                format_args!("the host gave no result for {missing} states"),
            ));
        }
        if let Err(error) = ended {
            let explained = format!("{error}{}", self.on_missing_results(&error));
            if !self.results.is_empty() || self.running.is_some() {
                self.add_failure("the rest of the run", "incomplete", explained);
            } else if error.is_out_of_touch() {
                return Err(error.with_message(explained));
            } else {
                // As Salt reports a run that another one is in the way of.
                return Ok(Returned::with_retcode(vec![error.message], REFUSED));
            }
        }
        let retcode = if self.has_failure() { STATE_FAILED } else { 0 };
        self.results.sort_by_key(|result| result.run_number);
        let results = parts::listed_apart(self.results);
        let by_tag: Dict = results.into_iter().map(|result| (result.tag.clone(), result.into_dict())).collect();
        let returned = Returned::with_retcode(by_tag, retcode);
        let scope = &self.answerer.scope;
        if !scope.is_test() && scope.remote().is_some() {
            scope.fleet.history.add_changes(scope.id(), &returned.value);
        }
        Ok(returned)
    }

    fn has_failure(&self) -> bool {
        self.results.iter().any(|result| result.outcome.verdict == Verdict::Failed)
    }

    /// The ID of each state that has no result.
    fn missing(&self) -> impl Iterator<Item = &str> {
        let reported: HashSet<_> = self.results.iter().map(|result| &result.tag).collect();
        self.expected.iter().filter(move |(tag, _)| !reported.contains(tag)).map(|(_, id)| id.as_str())
    }

    fn on_missing_results(&self, error: &CallError) -> String {
        let mut text = String::new();
        if let Some(id) = &self.running {
            text += &format!("\nThe state '{id}' had started, and its result is not known.");
        }
        let others: IndexSet<_> = self.missing().filter(|id| Some(*id) != self.running.as_deref()).collect();
        if error.is_out_of_touch() && !others.is_empty() {
            let words = match error.kind {
                _ if self.is_paused => "These states did not run",
                ErrorKind::TimedOut => "These states gave no result",
                _ => "The results of these states are unknown",
            };
            text += &format!("\n{words}: {}", Vec::from_iter(others).join(", "));
        }
        text
    }
}

impl Listener for Collector {
    fn answer(&mut self, question: Question) -> Result<Answer> {
        match question {
            Question::MayReboot => self.bar_to_reboot.clone().map(|()| Answer::Done),
            question => {
                let (answer, is_surprise) = self.answerer.reply_under_review(question);
                let scope = &self.answerer.scope;
                if let (true, Some(review), Some(id)) = (is_surprise, &scope.review, &self.running) {
                    review.note_surprise(scope.id(), id);
                }
                answer
            }
        }
    }

    fn started(&mut self, state: String) {
        let scope = &self.answerer.scope;
        scope.fleet.progress.host_is_at(scope.id(), &state);
        self.running = Some(state);
        self.is_paused = false;
    }

    fn finished(&mut self, result: StateResult) {
        profile::note(
            Phase::OneState,
            &result.id,
            Duration::try_from_secs_f64(result.duration_ms / 1000.0).unwrap_or_default(),
        );
        self.running.take_if(|running| *running == result.id);
        self.results.push(result);
    }

    fn paused(&mut self, checkpoint: Checkpoint) {
        self.checkpoint = Some(checkpoint);
        self.is_paused = true;
    }
}
