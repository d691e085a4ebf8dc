//! Keeps every reaction that a change earns on disk, from before the change until the reaction has run.
//!
//! A state that is about to act *claims* the requisites that name it, and takes the claim back if it changed nothing.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Once, OnceLock};

use brine_wire::{Chunk, Level, Mode, StateRun, Verdict};
use parking_lot::Mutex;

use crate::host::boot;
use crate::journal::debts::{self, Debt, Reaction};
use crate::journal::{Label, store};
use crate::python::states::{self, WATCH};
use crate::{Probe, registry};

/// A state's position, and the way in which it reacts.
type Due = (usize, Reaction);

pub struct Reactions {
    run: Arc<StateRun>,
    /// What earlier runs left owed.
    inherited: HashMap<Due, Debt>,
    /// Made at the first change.
    index: OnceLock<Index>,
    state: Mutex<State>,
    warning: Once,
}

struct Index {
    /// By a state's position, the numbers of the requisites through which others react to it.
    naming: HashMap<usize, Vec<usize>>,
    /// By a requisite's number, the reactions that it calls for.
    reacting: HashMap<usize, Vec<Due>>,
    debt: Debt,
}

#[derive(Default)]
struct State {
    /// How many states have claimed each requisite, and how many claimed requisites call for each reaction.
    claims: HashMap<usize, usize>,
    earned: HashMap<Due, usize>,
    failed: HashSet<usize>,
}

impl Reactions {
    pub fn load(probe: &Probe, run: &Arc<StateRun>) -> Self {
        let inherited = if run.journal.is_some() && !run.mock { inherited(probe, run) } else { HashMap::new() };
        let state = State { failed: failed_before_reboot(run), ..State::default() };
        Self { run: run.clone(), inherited, index: OnceLock::new(), state: state.into(), warning: Once::new() }
    }

    /// Why a state must react although nothing changed in this run, if it must.
    pub fn owed(&self, position: usize, reaction: Reaction) -> Option<String> {
        let debt = self.inherited.get(&(position, reaction)).filter(|_| !self.must_wait((position, reaction)))?;
        let word = reaction.word();
        Some(match debt.cause.as_str() {
            "" => format!("Its {word} was owed since an earlier run."),
            cause => format!("Its {word} was owed since the run {}, in which '{cause}' changed.", debt.jid),
        })
    }

    /// A reaction does not run after a state that it depends on has failed, and `watch` sees to that by itself.
    fn must_wait(&self, (position, reaction): Due) -> bool {
        let requisites = self.run.chunks[position].requisites.iter().map(|number| &self.run.requisites[*number]);
        let mut targets =
            requisites.filter(|one| Reaction::of(one.kind) == Some(reaction)).flat_map(|one| &one.targets);
        let state = self.state.lock();
        reaction != Reaction::Watch && targets.any(|target| state.failed.contains(target))
    }

    /// The numbers of the requisites through which others react to a state.
    pub fn naming(&self, probe: &Probe, position: usize) -> &[usize] {
        self.index(probe).naming.get(&position).map_or(&[], Vec::as_slice)
    }

    pub fn reacting(&self, probe: &Probe, requisite: usize) -> &[Due] {
        self.index(probe).reacting.get(&requisite).map_or(&[], Vec::as_slice)
    }

    fn index(&self, probe: &Probe) -> &Index {
        self.index.get_or_init(|| Index::of(probe, &self.run))
    }

    pub fn claim(&self, probe: &Probe, cause: usize) {
        let mut state = self.state.lock();
        for requisite in self.naming(probe, cause) {
            if count_up(state.claims.entry(*requisite).or_default()) {
                for due in self.reacting(probe, *requisite) {
                    if count_up(state.earned.entry(*due).or_default()) {
                        let debt =
                            self.index(probe).debt.owed_by(&self.run.chunks[due.0].id, &self.run.chunks[cause].id);
                        self.warn_of(probe, debts::add(&self.name_of(*due), &debt));
                    }
                }
            }
        }
    }

    pub fn take_back(&self, probe: &Probe, cause: usize) {
        let mut state = self.state.lock();
        for requisite in self.naming(probe, cause) {
            if count_down(state.claims.entry(*requisite).or_default()) {
                for due in self.reacting(probe, *requisite) {
                    if count_down(state.earned.entry(*due).or_default()) && !self.inherited.contains_key(due) {
                        self.warn_of(probe, debts::remove(&self.name_of(*due)));
                    }
                }
            }
        }
    }

    pub fn note_failure(&self, position: usize) {
        self.state.lock().failed.insert(position);
    }

    pub fn has_failure(&self) -> bool {
        !self.state.lock().failed.is_empty()
    }

    pub fn is_due(&self, due: Due) -> bool {
        self.inherited.contains_key(&due) || self.state.lock().earned.get(&due).is_some_and(|count| *count > 0)
    }

    /// The state has had its turn. `has_run` is false where its requisites passed it over.
    pub fn settle(&self, probe: &Probe, due: Due, has_run: bool) {
        if self.is_due(due) && (has_run || !self.must_wait(due)) {
            self.warn_of(probe, debts::remove(&self.name_of(due)));
        }
    }

    fn name_of(&self, (position, reaction): Due) -> String {
        reaction.debt_of(&Label::key_of(&self.run.chunks[position]))
    }

    fn warn_of(&self, probe: &Probe, done: std::io::Result<()>) {
        if let Err(error) = done {
            let problem = format!("cannot note in {} which reactions are owed: {error}", store::folder().display());
            self.warning.call_once(|| probe.log(Level::Warning, problem));
        }
    }
}

/// Says whether it was the first.
fn count_up(count: &mut usize) -> bool {
    *count += 1;
    *count == 1
}

/// Says whether it was the last.
fn count_down(count: &mut usize) -> bool {
    let was_last = *count == 1;
    *count = count.saturating_sub(1);
    was_last
}

fn failed_before_reboot(run: &StateRun) -> HashSet<usize> {
    let summaries = run.resume.iter().flat_map(|checkpoint| &checkpoint.progress.summaries).enumerate();
    let failed = summaries.filter(|(_, summary)| summary.is_some_and(|summary| summary.verdict == Verdict::Failed));
    failed.map(|(position, _)| position).collect()
}

fn inherited(probe: &Probe, run: &StateRun) -> HashMap<Due, Debt> {
    let mut inherited = HashMap::new();
    let names = debts::names();
    if names.is_empty() {
        return inherited;
    }
    for (position, chunk) in run.chunks.iter().enumerate() {
        let key = Label::key_of(chunk);
        for reaction in Reaction::ALL {
            let name = reaction.debt_of(&key);
            if names.binary_search(&name).is_err() {
                continue;
            }
            let debt = debts::read(&name);
            if registry::state_traits(&chunk.state()).reboots && debt.boot != boot::id() {
                if run.mode == Mode::Apply {
                    let _ = debts::remove(&name);
                }
            } else if !debt.is_in_other_hands(&probe.machine.identity.id, run.is_nested) {
                inherited.insert((position, reaction), debt);
            }
        }
    }
    inherited
}

impl Index {
    fn of(probe: &Probe, run: &StateRun) -> Self {
        let mut reacting: HashMap<_, Vec<_>> = HashMap::new();
        for (position, chunk) in run.chunks.iter().enumerate() {
            for number in &chunk.requisites {
                match Reaction::of(run.requisites[*number].kind) {
                    None => {}
                    Some(Reaction::Watch | Reaction::Listen) if !can_be_woken(probe, chunk) => {}
                    Some(reaction) => reacting.entry(*number).or_default().push((position, reaction)),
                }
            }
        }
        let mut naming: HashMap<_, Vec<_>> = HashMap::new();
        for (number, requisite) in run.requisites.iter().enumerate().filter(|(number, _)| reacting.contains_key(number))
        {
            for target in &requisite.targets {
                naming.entry(*target).or_default().push(number);
            }
        }
        let jid = run.journal.as_ref().map_or("", |setup| &setup.jid);
        Self { naming, reacting, debt: Debt::of_run(jid, &probe.machine.identity.id) }
    }
}

/// As far as that can be told without starting Python.
fn can_be_woken(probe: &Probe, chunk: &Chunk) -> bool {
    states::is_claimed(probe, chunk, WATCH)
        || registry::state(&chunk.module, &chunk.function).is_ok_and(|state| state.on_watch.is_some())
}
