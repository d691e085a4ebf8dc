//! The `listen` requisite, which puts a state's watch function off until the end of the run.

use std::collections::HashMap;

use brine_wire::{Chunk, RequisiteKind};
use indexmap::IndexSet;

use super::requisites::Cause;
use super::{Executor, Phase, Run};
use crate::journal::debts::Reaction;

/// How the listener of a state appears among the results.
pub fn shown(chunk: &Chunk) -> Chunk {
    Chunk { id: format!("listener_{}", chunk.id), function: "mod_watch".into(), ..chunk.clone() }
}

impl<E: Executor> Run<'_, E> {
    /// After the last state, runs the watch function of each state from `first` on that listens to one that changed.
    ///
    /// Returns whether every listener that was due has run.
    pub(super) fn listeners(&self, first: usize, mut run_number: usize) -> bool {
        let mut changed_targets = HashMap::new();
        for position in first..self.chunks.len() {
            let triggers = self.listen_triggers(position, &mut changed_targets);
            // A state that `failhard` kept from its turn may not be ready for an old debt.
            let may_owe = triggers.is_empty() && self.outcomes[position].get().is_some();
            let owed = if may_owe { self.executor.owed(position, Reaction::Listen) } else { None };
            let cause = Cause { triggers, owed_watch: owed, owed_onchanges: None };
            if !cause.wakes() {
                continue;
            }
            if self.executor.is_interrupted() || self.paused.get().is_some() {
                return false;
            }

            self.report(position, true, run_number, || {
                let mut outcome = self.execute(position, Phase::Watch(&cause.triggers), self.mode);
                cause.explain(&mut outcome);
                outcome
            });
            run_number += 1;
        }
        true
    }

    /// The positions of the states that a state listens to and that changed.
    ///
    /// `changed_targets` remembers them by the requisite's number, for the other states that share it.
    fn listen_triggers(&self, position: usize, changed_targets: &mut HashMap<usize, Vec<usize>>) -> Vec<usize> {
        let has_changed = |target: &usize| self.outcomes[*target].get().is_some_and(|outcome| outcome.has_effect);
        let mut triggers = IndexSet::new();
        for (number, requisite) in self.requisites_of(position) {
            if requisite.kind == RequisiteKind::Listen {
                let changed = changed_targets
                    .entry(number)
                    .or_insert_with(|| requisite.targets.iter().copied().filter(has_changed).collect());
                triggers.extend(changed.iter().copied());
            }
        }
        Vec::from_iter(triggers)
    }
}
