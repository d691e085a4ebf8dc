//! Answers what one state will ask of the controller, with no run: for lint, and for the difference of two trees.

use std::sync::Arc;

use brine_shim::controller::{Ask, Awaited};
use brine_wire::{Answer, Blob, CallError, Chunk, Question, Result};
use parking_lot::Mutex;

use super::host_access::Answerer;
use super::{Scope, prefetch};

pub struct Rehearsal {
    pub exchanges: Vec<Exchange>,
    /// What stopped the state from asking further.
    pub fault: Option<CallError>,
    scope: Scope,
}

pub struct Exchange {
    pub question: Question,
    pub answer: Result<Answer>,
    /// The answer rests on how the host is now, which an earlier state may change.
    pub needed_host: bool,
}

impl Rehearsal {
    pub fn read(&self, blob: &Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for offset in (0..blob.size).step_by(Question::MAX_PART as usize) {
            bytes.extend(self.scope.readable.read(&blob.digest, offset, Question::MAX_PART)?);
        }
        Ok(bytes)
    }
}

impl Scope {
    /// Templates may call the host, as they do in a dry run.
    pub fn rehearse(&self, chunk: &Chunk) -> Result<Rehearsal> {
        // The run that may follow has its own review, and its own limit on rendered text.
        let scope = Self { readable: Arc::default(), review: None, ..self.with_test(Some(true)) };
        if !self.serves_host() {
            scope.readable.add_runnable(std::slice::from_ref(chunk));
        }
        let mut ahead = scope.clone();
        ahead.limits.is_prefetching = true;
        let prompter = Arc::new(Prompter {
            without_host: Answerer::for_host(&ahead)?,
            with_host: Answerer::for_host(&scope)?,
            scope: scope.clone(),
            exchanges: Mutex::default(),
        });
        let fault = prefetch::ask_as_state(&brine_shim::Controller::new(prompter.clone(), &scope.saltenv), chunk).err();
        let exchanges = std::mem::take(&mut *prompter.exchanges.lock());
        Ok(Rehearsal { exchanges, fault, scope })
    }
}

struct Prompter {
    scope: Scope,
    without_host: Answerer,
    with_host: Answerer,
    exchanges: Mutex<Vec<Exchange>>,
}

impl Ask for Prompter {
    fn ask(&self, question: Question) -> Awaited {
        if let Some(key) = question.key() {
            self.scope.vouch_for(&question, key);
        }
        let (answer, needed_host) = match self.without_host.reply_to(question.clone()) {
            Ok(answer) => (Ok(answer), false),
            Err(first) => {
                let second = self.with_host.reply_to(question.clone());
                let is_same_fault = second.as_ref().is_err_and(|second| second.message == first.message);
                (second, !is_same_fault)
            }
        };
        if !matches!(question, Question::Read { .. }) {
            self.exchanges.lock().push(Exchange { question, answer: answer.clone(), needed_host });
        }
        Box::new(move || answer)
    }
}
