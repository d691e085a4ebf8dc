//! Answers what one state will ask of the controller, with no run: for lint, and for the difference of two trees.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use brine_shim::controller::{Ask, Awaited};
use brine_wire::{Answer, Blob, CallError, Chunk, ErrorKind, Question, Result, Returned};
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
    pub reliance: Reliance,
}

/// How far an answer rests on the host as it is now, which an earlier state may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reliance {
    None,
    AskedHost,
    /// The host lacks something that the template asked for.
    HostFellShort,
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
    pub(super) fn note_shortfall(&self, returned: &Result<Returned>) {
        let Some(flag) = self.has_fallen_short.as_ref().filter(|_| !self.limits.is_prefetching) else { return };
        let falls_short = match returned {
            Ok(returned) => returned.retcode != 0 || !returned.value.is_truthy(),
            Err(error) => matches!(error.kind, ErrorKind::Failed | ErrorKind::Blocked),
        };
        flag.fetch_or(falls_short, Ordering::Relaxed);
    }

    /// Templates may call the host, as they do in a dry run.
    pub fn rehearse(&self, chunk: &Chunk) -> Result<Rehearsal> {
        // The run that may follow has its own review, and its own limit on rendered text.
        let scope = Self {
            readable: Arc::default(),
            review: None,
            has_fallen_short: Some(Arc::default()),
            ..self.with_test(Some(true))
        };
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
        let controller = brine_shim::Controller::new(prompter.clone(), chunk.source_saltenv());
        let fault = prefetch::ask_as_state(&controller, chunk).err();
        for key in ["source_hash", "signature", "source_hash_sig"] {
            chunk.args.get(key).into_iter().for_each(|value| prefetch::find_urls(&controller, value));
        }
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
        let (answer, reliance) = match self.without_host.reply_to(question.clone()) {
            Ok(answer) => (Ok(answer), Reliance::None),
            Err(first) => {
                let second = self.with_host.reply_to(question.clone());
                let is_same_fault = second.as_ref().is_err_and(|second| second.message == first.message);
                let has_fallen_short =
                    self.scope.has_fallen_short.iter().any(|flag| flag.swap(false, Ordering::Relaxed));
                let asked = if has_fallen_short { Reliance::HostFellShort } else { Reliance::AskedHost };
                (second, if is_same_fault { Reliance::None } else { asked })
            }
        };
        if !matches!(question, Question::Read { .. }) {
            self.exchanges.lock().push(Exchange { question, answer: answer.clone(), reliance });
        }
        Box::new(move || answer)
    }
}
