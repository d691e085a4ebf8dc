//! Answers ahead what a run's states will ask, so that round trips do not grow with their number.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use brine_data::Value;
use brine_shim::controller::{Ask, Awaited};
use brine_shim::{Controller, registry, source};
use brine_wire::{Answer, Chunk, Digest, Prefetched, Question, Result};
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::Scope;
use super::host_access::Answerer;

/// For the states from `first` on. What fails here, or needs the host, is asked again when its state runs.
pub fn answers(scope: &Scope, chunks: &[Chunk], first: usize) -> Result<Vec<Prefetched>> {
    let mut scope = scope.clone();
    scope.limits.is_prefetching = true;
    let answerer = Answerer::for_host(&scope)?;
    let recorder =
        Arc::new(Recorder { scope: scope.clone(), answerer, position: AtomicUsize::new(0), answers: Mutex::default() });
    let controller = Controller::new(recorder.clone(), &scope.saltenv);
    for (position, chunk) in chunks.iter().enumerate().skip(first) {
        recorder.position.store(position, Ordering::Relaxed);
        let _ = ask_as_state(&controller, chunk);
    }
    for question in registry::questions_always_asked(&Vec::from_iter(chunks.iter().skip(first))) {
        let _ = recorder.answer(question);
    }
    let answers = std::mem::take(&mut *recorder.answers.lock());
    Ok(answers.into_values().collect())
}

/// Asks what the state will ask, as far as that needs no host.
pub(super) fn ask_as_state(controller: &Controller, chunk: &Chunk) -> Result<()> {
    let controller = controller.in_saltenv(chunk.source_saltenv());
    match registry::state(&chunk.module, &chunk.function).ok().and_then(|state| state.prefetch) {
        Some(prefetch) => prefetch(&controller, &chunk.args),
        None => {
            chunk.args.values().for_each(|value| find_urls(&controller, value));
            Ok(())
        }
    }
}

/// For a state that does not say what it will ask. It may need any file that its arguments name.
pub(super) fn find_urls(controller: &Controller, value: &Value) {
    match value {
        Value::Str(url) if source::is_on_controller(url) => drop(controller.find(url)),
        Value::List(items) => items.iter().for_each(|item| find_urls(controller, item)),
        Value::Dict(dict) => dict.values().for_each(|item| find_urls(controller, item)),
        _ => {}
    }
}

/// Answers at once, and keeps the answers in the order in which the run will want them.
struct Recorder {
    /// That of the run, whose states ask.
    scope: Scope,
    answerer: Answerer,
    /// That of the state which asks.
    position: AtomicUsize,
    answers: Mutex<IndexMap<Digest, Prefetched>>,
}

impl Recorder {
    fn answer(&self, question: Question) -> Result<Answer> {
        // Bytes do not travel with the run: the host fetches only those that it lacks.
        let key = if matches!(question, Question::Read { .. }) { None } else { question.key() };
        let Some(key) = key else { return self.answerer.reply_to(question) };
        let position = self.position.load(Ordering::Relaxed);
        if let Some(known) = self.answers.lock().get_mut(&key) {
            known.askers.push(position);
            return Ok(known.answer.clone());
        }
        self.scope.vouch_for(&question, key);
        let is_lasting = matches!(question, Question::Find { .. } | Question::List { .. });
        let answer = self.answerer.reply_to(question)?;
        self.answers.lock().insert(key, Prefetched { key, answer: answer.clone(), askers: vec![position], is_lasting });
        Ok(answer)
    }
}

impl Ask for Recorder {
    fn ask(&self, question: Question) -> Awaited {
        let answer = self.answer(question);
        Box::new(move || answer)
    }
}
