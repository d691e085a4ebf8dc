//! Runs chunks in order: requisites, retries, parallel states and listeners.
//!
//! It is generic over what runs a chunk, so that it serves hosts and orchestrations alike.
//!
//! A chunk is one state with one name, and its `position` is its index in the run. The controller has ordered the
//! chunks and resolved each requisite to the positions of its targets. States that declare the same requisite share
//! it, and refer to it by its `number`.

mod conditions;
mod listeners;
mod no_log;
mod on_host;
mod one_state;
mod options;
mod parallel;
mod pause;
mod provisions;
mod reactions;
mod requisites;
mod retry;
mod slots;
mod whole_run;
mod witness;

use std::sync::OnceLock;
use std::thread;
use std::time::Instant;

use brine_data::Value;
use brine_wire::{Chunk, Mode, Outcome, Progress, Requisite, RequisiteKind, Result, StateResult, StateRun};
use brine_wire::{Summary, Verdict, fail};

pub use no_log::shown_tags;
pub use options::{GUARD_SETTINGS, is_option, state_arguments};
use parallel::Admission;
pub(crate) use parallel::Turns;
use requisites::{Cause, Gate, Known, Target};
pub use whole_run::run_on_host;
pub(crate) use witness::Witness;

use crate::host::open_files;
use crate::journal::debts::Reaction;

/// Which of a state's two functions runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase<'a> {
    Main,
    /// The main function of a state that a `watch` has woken. The watch function follows if this changes nothing.
    BeforeWatch,
    /// The watch function, with the positions of the watched states that changed.
    Watch(&'a [usize]),
}

/// Runs single chunks for the engine, and hears of their results.
pub trait Executor: Sync {
    fn execute(&self, position: usize, phase: Phase<'_>, mode: Mode) -> Outcome;
    /// Where a state has no watch function, `watch` is only `require`.
    fn has_watch_function(&self, position: usize) -> bool;
    /// Why a state must react to a change of an earlier run, if it must.
    fn owed(&self, position: usize, reaction: Reaction) -> Option<String>;
    /// `position` is that of the state as declared, also for its listener.
    fn started(&self, position: usize, is_listener: bool, id: &str);
    /// Whether the state in hand has asked for a reboot, which the run must stop for.
    fn wants_reboot(&self, position: usize) -> bool;
    fn finished(&self, position: usize, result: StateResult);
    fn is_interrupted(&self) -> bool;
}

/// Reports each result to the executor. It fails only when interrupted, and gives its progress if it stops for a reboot.
pub fn run(given: &StateRun, executor: &impl Executor) -> Result<Option<Progress>> {
    let chunks = &given.chunks;
    let run = Run {
        chunks,
        requisites: &given.requisites,
        mode: given.mode,
        failhard: given.failhard,
        max_parallel: given.max_parallel.unwrap_or(usize::MAX),
        executor,
        outcomes: vec![OnceLock::new(); chunks.len()],
        previews: vec![OnceLock::new(); chunks.len()],
        decided: vec![OnceLock::new(); given.requisites.len()],
        stopped: OnceLock::new(),
        paused: OnceLock::new(),
    };

    let resume = given.resume.as_ref().map(|checkpoint| &checkpoint.progress);
    let run_number = resume.map_or(0, |progress| run.resume(progress));
    let first_listener = resume.filter(|progress| progress.is_listener).map(|progress| progress.position + 1);
    let started = if first_listener.is_some() { run_number } else { run.all_in_order(run_number) };
    let listeners_done = run.listeners(first_listener.unwrap_or_default(), started);
    if let Some(progress) = run.progress() {
        return Ok(Some(progress));
    }

    // Stopping under `failhard` is a result like any other, and no interruption.
    let states_done = started >= chunks.len() || run.stopped.get().is_some();
    if !states_done || !listeners_done {
        fail!("the run was interrupted after {started} of {} states", chunks.len());
    }
    Ok(None)
}

/// As in Salt, the watch function runs only after a main function that succeeded and changed nothing.
fn leaves_watch_due(main: &Outcome) -> bool {
    main.verdict == Verdict::Succeeded && !main.has_effect() && !main.extra.flag("skip_watch")
}

/// One run in progress. Parallel states share it between their threads, so each of its cells is set only once.
struct Run<'a, E> {
    chunks: &'a [Chunk],
    requisites: &'a [Requisite],
    mode: Mode,
    failhard: bool,
    max_parallel: usize,
    executor: &'a E,
    /// By position. A state that requires a parallel one waits on its cell.
    outcomes: Vec<OnceLock<Summary>>,
    /// What the targets of a `prereq` would do.
    previews: Vec<OnceLock<Summary>>,
    /// By the requisite's number, once its targets have all had their turn.
    decided: Vec<OnceLock<Decided>>,
    /// Set by a failure under `failhard`.
    stopped: OnceLock<()>,
    /// Set by a state that wants a reboot. The summaries are filled in once all parallel states have ended.
    paused: OnceLock<Progress>,
}

#[derive(Clone)]
struct Decided {
    /// Only those that can matter; see [`requisites::deciding`].
    targets: Vec<Target>,
    /// The position after the requisite's last target.
    complete_from: usize,
}

impl<E: Executor> Run<'_, E> {
    /// Returns how many states have started, with those that had before.
    fn all_in_order(&self, mut started: usize) -> usize {
        let admission = OnceLock::new();
        thread::scope(|scope| {
            let mut parallel_so_far = 0;
            for (position, chunk) in self.chunks.iter().enumerate() {
                if self.is_halted() || self.paused.get().is_some() {
                    break;
                }
                // It has had its turn before a reboot, or from `fail_prereq_targets`.
                if self.outcomes[position].get().is_some() {
                    continue;
                }

                started = self.fail_prereq_targets(position, started);
                if chunk.args.flag("parallel") {
                    let admission =
                        admission.get_or_init(|| Admission::new(self.max_parallel.min(open_files::make_room())));
                    let turn = move || self.take_parallel_turn(position, started, admission, parallel_so_far);
                    // Where the host has no thread to spare, the state runs on this one.
                    if thread::Builder::new().spawn_scoped(scope, turn).is_err() {
                        turn();
                    }
                    parallel_so_far += 1;
                } else {
                    self.take_turn(position, started, self.gate(position, position));
                }
                started += 1;
            }
            started
        })
    }

    fn is_halted(&self) -> bool {
        self.stopped.get().is_some() || self.executor.is_interrupted()
    }

    fn take_parallel_turn(&self, position: usize, run_number: usize, admission: &Admission, earlier: usize) {
        admission.admit(earlier, |has_waited| {
            let gate = if has_waited && self.is_halted() {
                requisites::not_run(Verdict::Failed, "State was not run because the run stopped while it waited")
            } else {
                self.gate(position, position)
            };
            self.take_turn(position, run_number, gate);
        });
    }

    /// Each of a state's requisites, with its number.
    fn requisites_of(&self, position: usize) -> impl Iterator<Item = (usize, &Requisite)> {
        self.chunks[position].requisites.iter().map(|number| (*number, &self.requisites[*number]))
    }

    /// As in Salt, a `prereq`'s target whose own requisites failed is reported before the state that waits for it.
    ///
    /// Returns `started`, plus one for each state that it reported.
    fn fail_prereq_targets(&self, position: usize, mut started: usize) -> usize {
        let prereqs = self.requisites_of(position).filter(|(_, requisite)| requisite.kind == RequisiteKind::Prereq);
        for &target in prereqs.flat_map(|(_, requisite)| &requisite.targets) {
            if target > position
                && self.outcomes[target].get().is_none()
                && let Gate::Closed(outcome) = self.gate(target, position)
                && outcome.verdict == Verdict::Failed
            {
                self.take_turn(target, started, Gate::Closed(outcome));
                started += 1;
            }
        }
        started
    }

    /// Runs a state, or reports why it does not run, and lets the states that wait for it go on.
    fn take_turn(&self, position: usize, run_number: usize, gate: Gate) {
        let summary = self.report(position, false, run_number, || match gate {
            Gate::Closed(outcome) => outcome,
            Gate::Open(cause) => {
                let mut outcome = self.act(position, &cause, self.mode);
                cause.explain(&mut outcome);
                if self.chunks[position].args.flag("parallel") {
                    outcome.extra.insert("__parallel__", true);
                }
                outcome
            }
        });
        if let Some(summary) = summary {
            let _ = self.outcomes[position].set(summary);
        }
    }

    /// Weighs a state's requisites during the turn of `now`. Later states have no outcome yet, and do not count.
    fn gate(&self, position: usize, now: usize) -> Gate {
        let mut known = Vec::new();
        for (number, requisite) in self.requisites_of(position) {
            let targets = match requisite.kind {
                RequisiteKind::Listen => continue,
                RequisiteKind::Prereq => {
                    let previewed = |&position: &usize| Target { position, summary: self.preview(position, now) };
                    requisite.targets.iter().map(previewed).collect()
                }
                _ => self.deciding_targets(number, now),
            };
            known.extend(targets.into_iter().map(|target| Known { kind: requisite.kind, target }));
        }
        requisites::weigh(&known, self.chunks, |reaction| self.executor.owed(position, reaction))
    }

    /// The targets that decide a requisite during the turn of `now`. It waits for those that still run in parallel.
    ///
    /// Once they are complete, they are kept for all the states that share the requisite.
    fn deciding_targets(&self, number: usize, now: usize) -> Vec<Target> {
        if let Some(decided) = self.decided[number].get()
            && decided.complete_from <= now
        {
            return decided.targets.clone();
        }

        let Requisite { kind, targets } = &self.requisites[number];
        let earlier = targets.iter().copied().filter(|position| *position < now);
        let finished = earlier.map(|position| Target { position, summary: *self.outcomes[position].wait() });
        let deciding = requisites::deciding(*kind, finished);

        let complete_from = targets.iter().max().map_or(0, |last| last + 1);
        if complete_from <= now {
            let _ = self.decided[number].set(Decided { targets: deciding.clone(), complete_from });
        }
        deciding
    }

    /// What the target of a `prereq` would do, found by one dry run of it.
    fn preview(&self, position: usize, now: usize) -> Summary {
        *self.previews[position].get_or_init(|| match self.gate(position, now) {
            Gate::Closed(outcome) => Summary::from(&outcome),
            Gate::Open(cause) => Summary::from(&self.act(position, &cause, Mode::Test)),
        })
    }

    /// Runs a state's main function, and then its watch function if that is due.
    fn act(&self, position: usize, cause: &Cause, mode: Mode) -> Outcome {
        let is_woken = cause.wakes() && self.executor.has_watch_function(position);
        if !is_woken {
            return self.execute(position, Phase::Main, mode);
        }

        let mut main = self.execute(position, Phase::BeforeWatch, mode);
        if !leaves_watch_due(&main) {
            return main;
        }

        // The watch function's outcome stands for both, so it takes over the warnings that it lacks.
        let mut woken = self.execute(position, Phase::Watch(&cause.triggers), mode);
        main.warnings.retain(|warning| !woken.warnings.contains(warning));
        woken.warnings.append(&mut main.warnings);
        woken
    }

    fn execute(&self, position: usize, phase: Phase<'_>, mode: Mode) -> Outcome {
        let attempt = || self.executor.execute(position, phase, mode);
        retry::as_declared(&self.chunks[position], mode, attempt, || self.executor.is_interrupted())
    }

    /// Times `work` and hands its outcome to the executor, as the result of the state or of its listener.
    ///
    /// `None` if the run stops for a reboot instead.
    fn report(
        &self,
        position: usize,
        is_listener: bool,
        run_number: usize,
        work: impl FnOnce() -> Outcome,
    ) -> Option<Summary> {
        let declared = &self.chunks[position];
        let shown = if is_listener { &listeners::shown(declared) } else { declared };
        self.executor.started(position, is_listener, &shown.id);
        let start_time = format!("{:.6}", jiff::Zoned::now().time());
        let clock = Instant::now();
        let outcome = work();
        let summary = Summary::from(&outcome);
        if outcome.verdict == Verdict::Succeeded && self.executor.wants_reboot(position) {
            let progress =
                Progress { summaries: Vec::new(), position, is_listener, run_number, outcome, is_stopped: false };
            let _ = self.paused.set(progress);
            return None;
        }

        let failhard = shown.args.get("failhard").map_or(self.failhard, Value::is_truthy);
        if failhard && self.mode == Mode::Apply && outcome.verdict == Verdict::Failed {
            let _ = self.stopped.set(());
        }

        let result = StateResult {
            tag: shown.tag(),
            id: shown.id.clone(),
            name: shown.name().clone(),
            sls: shown.sls.clone(),
            outcome,
            run_number,
            start_time,
            duration_ms: clock.elapsed().as_micros() as f64 / 1000.0,
        };
        self.executor.finished(position, result);
        Some(summary)
    }
}
