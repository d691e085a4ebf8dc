//! Runs chunks in order: requisites, retries, parallel states and listeners.
//!
//! It is generic over what runs a chunk, so that it serves hosts and orchestrations alike.

mod conditions;
mod on_host;
mod options;
mod requisites;
mod retry;
mod slots;

use std::sync::OnceLock;
use std::thread;
use std::time::Instant;

use brine_data::Value;
use brine_wire::{Chunk, Mode, Outcome, RequisiteKind, Result, StateResult, Verdict, fail};

pub use on_host::run_on_host;
pub use options::{GUARD_SETTINGS, is_option, state_arguments};
use requisites::Gate;

/// Which of a state's two functions runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase<'a> {
    Main,
    /// The main one, where the watch function follows unless it changes something.
    BeforeWatch,
    /// With the positions of the watched states that changed.
    Watch(&'a [usize]),
}

pub trait Executor: Sync {
    fn execute(&self, position: usize, phase: Phase<'_>, mode: Mode) -> Outcome;
    /// Where a state has no watch function, `watch` is only `require`.
    fn has_watch_function(&self, position: usize) -> bool;
    fn started(&self, chunk: &Chunk);
    /// `chunk` is the state as declared, also for its listener.
    fn finished(&self, chunk: &Chunk, result: StateResult);
    fn is_interrupted(&self) -> bool;
}

/// Reports each result to the executor. It fails only when interrupted.
pub fn run(chunks: &[Chunk], mode: Mode, failhard: bool, executor: &impl Executor) -> Result<()> {
    let slots = || chunks.iter().map(|_| OnceLock::new()).collect();
    let run = Run { chunks, mode, failhard, executor, outcomes: slots(), previews: slots(), stopped: OnceLock::new() };
    let started = run.all_in_order();
    let listeners_done = run.listeners(started);
    if (started < chunks.len() && run.stopped.get().is_none()) || !listeners_done {
        fail!("the run was interrupted after {started} of {} states", chunks.len());
    }
    Ok(())
}

fn leaves_watch_due(own: &Outcome) -> bool {
    own.verdict == Verdict::Succeeded && !own.has_effect() && !own.extra.flag("skip_watch")
}

struct Run<'a, E> {
    chunks: &'a [Chunk],
    mode: Mode,
    failhard: bool,
    executor: &'a E,
    outcomes: Vec<OnceLock<Summary>>,
    /// What the targets of a `prereq` would do.
    previews: Vec<OnceLock<Summary>>,
    /// Set by a failure under `failhard`.
    stopped: OnceLock<()>,
}

/// What requisites need to know of an outcome.
#[derive(Clone, Copy)]
struct Summary {
    verdict: Verdict,
    has_effect: bool,
}

impl From<&Outcome> for Summary {
    fn from(outcome: &Outcome) -> Self {
        Self { verdict: outcome.verdict, has_effect: outcome.has_effect() && !outcome.extra.flag("skip_req") }
    }
}

impl<E: Executor> Run<'_, E> {
    /// Returns how many states it started.
    fn all_in_order(&self) -> usize {
        thread::scope(|scope| {
            let mut started = 0;
            for (position, chunk) in self.chunks.iter().enumerate() {
                if self.stopped.get().is_some() || self.executor.is_interrupted() {
                    break;
                }
                if self.outcomes[position].get().is_some() {
                    continue;
                }
                started = self.fail_prereq_targets(position, started);
                let turn = move || self.take_turn(position, started, self.gate(position, position));
                if !(chunk.args.flag("parallel") && thread::Builder::new().spawn_scoped(scope, turn).is_ok()) {
                    turn();
                }
                started += 1;
            }
            started
        })
    }

    /// As in Salt, a `prereq`'s target whose own requisites failed is reported before the state that waits for it.
    fn fail_prereq_targets(&self, position: usize, mut started: usize) -> usize {
        let prereqs = self.chunks[position].requisites.iter().filter(|it| it.kind == RequisiteKind::Prereq);
        for target in prereqs.map(|it| it.target).filter(|target| *target > position) {
            if self.outcomes[target].get().is_none()
                && let Gate::Closed(outcome) = self.gate(target, position)
                && outcome.verdict == Verdict::Failed
            {
                self.take_turn(target, started, Gate::Closed(outcome));
                started += 1;
            }
        }
        started
    }

    fn take_turn(&self, position: usize, run_number: usize, gate: Gate) {
        let chunk = &self.chunks[position];
        let summary = self.report(chunk, chunk, run_number, || match gate {
            Gate::Closed(outcome) => outcome,
            Gate::Open(triggers) => self.act(position, &triggers, self.mode),
        });
        let _ = self.outcomes[position].set(summary);
    }

    /// Weighs a state's requisites during the turn of `now`. Later states have no outcome yet, and do not count.
    fn gate(&self, position: usize, now: usize) -> Gate {
        let known = self.chunks[position].requisites.iter().filter_map(|requisite| {
            let summary = match requisite.kind {
                RequisiteKind::Listen => None,
                RequisiteKind::Prereq => Some(self.preview(requisite.target, now)),
                _ => self.outcomes[..now].get(requisite.target).map(|outcome| *outcome.wait()),
            };
            Some((*requisite, summary?))
        });
        requisites::weigh(&known.collect::<Vec<_>>(), self.chunks)
    }

    fn preview(&self, position: usize, now: usize) -> Summary {
        *self.previews[position].get_or_init(|| match self.gate(position, now) {
            Gate::Closed(outcome) => Summary::from(&outcome),
            Gate::Open(triggers) => Summary::from(&self.act(position, &triggers, Mode::Test)),
        })
    }

    fn act(&self, position: usize, triggers: &[usize], mode: Mode) -> Outcome {
        let is_due = !triggers.is_empty() && self.executor.has_watch_function(position);
        let mut own = self.execute(position, if is_due { Phase::BeforeWatch } else { Phase::Main }, mode);
        if !is_due || !leaves_watch_due(&own) {
            return own;
        }
        let mut woken = self.execute(position, Phase::Watch(triggers), mode);
        own.warnings.retain(|warning| !woken.warnings.contains(warning));
        woken.warnings.append(&mut own.warnings);
        woken
    }

    fn execute(&self, position: usize, phase: Phase<'_>, mode: Mode) -> Outcome {
        let attempt = || self.executor.execute(position, phase, mode);
        retry::as_declared(&self.chunks[position], mode, attempt, || self.executor.is_interrupted())
    }

    /// Returns whether every listener that was due has run.
    fn listeners(&self, mut run_number: usize) -> bool {
        for (position, chunk) in self.chunks.iter().enumerate() {
            let heard = chunk.requisites.iter().filter(|requisite| requisite.kind == RequisiteKind::Listen);
            let changed = |target: &usize| self.outcomes[*target].get().is_some_and(|outcome| outcome.has_effect);
            let triggers: Vec<_> = heard.map(|requisite| requisite.target).filter(changed).collect();
            if triggers.is_empty() {
                continue;
            }
            if self.executor.is_interrupted() {
                return false;
            }
            let listener =
                Chunk { id: format!("listener_{}", chunk.id), function: "mod_watch".into(), ..chunk.clone() };
            self.report(chunk, &listener, run_number, || self.execute(position, Phase::Watch(&triggers), self.mode));
            run_number += 1;
        }
        true
    }

    fn report(&self, declared: &Chunk, shown: &Chunk, run_number: usize, work: impl FnOnce() -> Outcome) -> Summary {
        self.executor.started(shown);
        let (start_time, clock) = (format!("{:.6}", jiff::Zoned::now().time()), Instant::now());
        let outcome = work();
        let summary = Summary::from(&outcome);
        let failhard = declared.args.get("failhard").map_or(self.failhard, Value::is_truthy);
        if failhard && self.mode == Mode::Apply && outcome.verdict == Verdict::Failed {
            let _ = self.stopped.set(());
        }
        let (tag, id, name, sls) = (shown.tag(), shown.id.clone(), shown.name().clone(), shown.sls.clone());
        let duration_ms = clock.elapsed().as_micros() as f64 / 1000.0;
        self.executor
            .finished(declared, StateResult { tag, id, name, sls, outcome, run_number, start_time, duration_ms });
        summary
    }
}
