//! Saves the round trips of templates that look at their host many times.
//!
//! The record says which reads followed one another in an earlier run, and at the first of such a stretch they are all
//! asked. It gives only the questions: every answer is the host's, from this moment.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use brine_data::Value;
use brine_wire::{Digest, Read, Result};
use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::scope::Scope;

/// The host also changes by itself.
const FRESH: Duration = Duration::from_secs(1);

/// It lasts for one compile or one file's template, within which only the templates' own calls can change the host.
#[derive(Default)]
pub struct ReadAhead(Mutex<State>);

#[derive(Default)]
struct State {
    /// What the templates have read since the last call that may have changed something.
    stretch: IndexMap<Digest, Read>,
    answers: HashMap<Digest, Known>,
    /// Each is guessed once, so a record that no longer fits costs little.
    guessed: HashSet<Digest>,
}

struct Known {
    value: Value,
    time: Instant,
    /// How long the stretch was when a template last got it.
    used_at: Option<usize>,
}

impl State {
    /// A template that asks again, with no new read between, is waiting for the answer to change.
    fn recall(&mut self, key: &Digest) -> Option<Value> {
        let known = self.answers.get_mut(key).filter(|known| known.time.elapsed() < FRESH)?;
        let now = Some(self.stretch.len());
        (std::mem::replace(&mut known.used_at, now) != now).then(|| known.value.clone())
    }
}

impl ReadAhead {
    /// `ask` gives the values of a read and of the guesses, where they succeed.
    /// `None` leaves it to the caller to find out why this one does not.
    pub fn answer(
        &self,
        scope: &Scope,
        read: Read,
        ask: impl FnOnce(Read, Vec<Read>) -> Result<Vec<Option<Value>>>,
    ) -> Result<Option<Value>> {
        let Some(key) = read.key() else { return Ok(None) };
        let mut state = self.0.lock();
        state.stretch.entry(key).or_insert_with(|| read.clone());
        if let Some(value) = state.recall(&key) {
            return Ok(Some(value));
        }
        state.answers.remove(&key);

        let mut keys = vec![key];
        let mut guesses = scope.fleet.facts.reads_after(scope.id(), &read);
        guesses.retain(|guess| {
            // The site may since have put a function of its own in the place of one.
            let key = guess.key().filter(|key| scope.may_read_ahead(&guess.function) && state.guessed.insert(*key));
            keys.extend(key);
            key.is_some()
        });
        drop(state);
        let values = ask(read, guesses)?;

        let mut state = self.0.lock();
        for (key, value) in keys.into_iter().zip(values) {
            state.answers.extend(value.map(|value| (key, Known { value, time: Instant::now(), used_at: None })));
        }
        Ok(state.recall(&key))
    }

    /// Drops the answers, and notes the questions for the next run.
    pub fn end_stretch(&self, scope: &Scope) {
        let mut state = self.0.lock();
        state.answers.clear();
        scope.fleet.facts.note_reads(scope.id(), state.stretch.drain(..).map(|(_, read)| read).collect());
    }
}
