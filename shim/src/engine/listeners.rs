//! The `listen` requisite, which puts a state's watch function off until the end of the run.

use std::collections::HashMap;

use brine_wire::{Chunk, RequisiteKind};
use indexmap::IndexSet;

use super::{Executor, Phase, Run};

impl<E: Executor> Run<'_, E> {
    /// After the last state, runs the watch function of each state that listens to one that changed.
    ///
    /// Returns whether every listener that was due has run.
    pub(super) fn listeners(&self, mut run_number: usize) -> bool {
        let mut changed_targets = HashMap::new();
        for (position, chunk) in self.chunks.iter().enumerate() {
            let triggers = self.listen_triggers(position, &mut changed_targets);
            if triggers.is_empty() {
                continue;
            }
            if self.executor.is_interrupted() {
                return false;
            }

            let listener =
                Chunk { id: format!("listener_{}", chunk.id), function: "mod_watch".into(), ..chunk.clone() };
            self.report(position, &listener, run_number, || self.execute(position, Phase::Watch(&triggers), self.mode));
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
