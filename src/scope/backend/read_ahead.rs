//! Saves the round trips of templates that look at their host many times.
//!
//! The record says which reads followed one another in an earlier run, and at the first of such a stretch they are all
//! asked. It gives only the questions: every answer is the host's, from this moment.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use brine_data::Value;
use brine_wire::{Digest, Read, Result};
use parking_lot::Mutex;

use crate::scope::Scope;

/// A template that waits for something must see it come.
const FRESH: Duration = Duration::from_secs(1);

/// It lasts for one compile or one file's template, within which only the templates' own calls can change the host.
#[derive(Default)]
pub struct ReadAhead(Mutex<State>);

#[derive(Default)]
struct State {
    /// What the templates have read since the last call that may have changed something.
    stretch: Vec<Read>,
    answers: HashMap<Digest, Value>,
    answered: Option<Instant>,
}

impl ReadAhead {
    /// `ask` gives the value of each read that succeeds. `None` leaves it to the caller to find out why one does not.
    pub fn answer(
        &self,
        scope: &Scope,
        read: Read,
        ask: impl FnOnce(Vec<Read>) -> Result<Vec<Option<Value>>>,
    ) -> Result<Option<Value>> {
        let Some(key) = read.key() else { return Ok(None) };
        let mut state = self.0.lock();
        state.stretch.push(read.clone());
        if state.answered.is_some_and(|time| time.elapsed() < FRESH)
            && let Some(known) = state.answers.get(&key)
        {
            return Ok(Some(known.clone()));
        }
        drop(state);

        let mut reads = scope.fleet.facts.reads_after(scope.id(), &read);
        // The site may since have put a function of its own in the place of one.
        reads.retain(|next| scope.may_read_ahead(&next.function));
        reads.insert(0, read);
        let keys: Vec<_> = reads.iter().map(Read::key).collect();
        let answers = keys.into_iter().zip(ask(reads)?).filter_map(|(key, value)| Some((key?, value?)));

        let mut state = self.0.lock();
        state.answers = answers.collect();
        state.answered = Some(Instant::now());
        Ok(state.answers.get(&key).cloned())
    }

    /// Drops the answers, and notes the questions for the next run.
    pub fn end_stretch(&self, scope: &Scope) {
        let ended = std::mem::take(&mut *self.0.lock());
        scope.fleet.facts.note_reads(scope.id(), ended.stretch);
    }
}
