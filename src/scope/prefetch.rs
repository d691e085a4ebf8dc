//! Answers ahead what a run's states will ask, so that round trips do not grow with their number.

use std::sync::Arc;

use brine_shim::controller::{Ask, Awaited};
use brine_shim::{Controller, registry};
use brine_wire::{Answer, Chunk, Digest, Question, Result};
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::Scope;
use super::host_access::Answerer;

/// Each answer, by the key of its question. What fails here, or needs the host, is asked again when its state runs.
pub fn answers(scope: &Scope, chunks: &[Chunk]) -> Result<Vec<(Digest, Result<Answer>)>> {
    let mut scope = scope.clone();
    scope.limits.is_prefetching = true;
    let recorder = Arc::new(Recorder { answerer: Answerer::for_host(&scope)?, answers: Mutex::default() });
    let controller = Controller::new(recorder.clone(), &scope.saltenv);
    for chunk in chunks {
        if let Ok(state) = registry::state(&chunk.module, &chunk.function)
            && let Some(prefetch) = state.prefetch
        {
            prefetch(&controller.in_saltenv(chunk.source_saltenv()), &chunk.args).ok();
        }
    }
    let answers = std::mem::take(&mut *recorder.answers.lock());
    Ok(answers.into_iter().map(|(key, answer)| (key, Ok(answer))).collect())
}

/// Answers at once, and keeps the answers in the order in which the run will want them.
struct Recorder {
    answerer: Answerer,
    answers: Mutex<IndexMap<Digest, Answer>>,
}

impl Recorder {
    fn answer(&self, question: Question) -> Result<Answer> {
        // Bytes do not travel with the run: the host fetches only those that it lacks.
        let key = if matches!(question, Question::Read { .. }) { None } else { question.key() };
        let Some(key) = key else { return self.answerer.reply_to(question) };
        if let Some(known) = self.answers.lock().get(&key) {
            return Ok(known.clone());
        }
        let answer = self.answerer.reply_to(question)?;
        self.answers.lock().insert(key, answer.clone());
        Ok(answer)
    }
}

impl Ask for Recorder {
    fn ask(&self, question: Question) -> Awaited {
        let answer = self.answer(question);
        Box::new(move || answer)
    }
}
