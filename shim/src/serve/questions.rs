//! The questions that wait for the controller's answer, and how long they do so once it has fallen silent.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use brine_wire::{Answer, CallError, ErrorKind, FromShim, Question, Result};
use parking_lot::Mutex;

use super::link::Link;
use crate::Machine;
use crate::controller::{Ask, Awaited};

/// During a real run the controller speaks every second, so this much silence means that it is cut off.
const PATIENCE: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_millis(100);

pub struct Questions(Mutex<State>);

struct State {
    /// Who waits for each answer, by the question's id.
    waiting: HashMap<u64, Sender<Result<Answer>>>,
    next_id: u64,
    last_heard: Instant,
    /// It halves with each question that waited in vain, so that all the waits of one silence are bounded together.
    patience: Duration,
}

impl Questions {
    pub fn new() -> Self {
        Self(Mutex::new(State { waiting: HashMap::new(), next_id: 0, last_heard: Instant::now(), patience: PATIENCE }))
    }

    pub fn hear(&self) {
        let mut state = self.0.lock();
        state.last_heard = Instant::now();
        state.patience = PATIENCE;
    }

    pub fn answer(&self, id: u64, answer: Result<Answer>) {
        if let Some(asker) = self.0.lock().waiting.remove(&id) {
            let _ = asker.send(answer);
        }
    }

    pub fn are_open(&self) -> bool {
        !self.0.lock().waiting.is_empty()
    }

    fn open(&self) -> (u64, Receiver<Result<Answer>>) {
        let (sender, receiver) = mpsc::channel();
        let mut state = self.0.lock();
        let id = state.next_id;
        state.next_id += 1;
        state.waiting.insert(id, sender);
        (id, receiver)
    }

    fn runs_out_of_patience(&self, asked: Instant) -> bool {
        let mut state = self.0.lock();
        let has_run_out = asked.max(state.last_heard).elapsed() >= state.patience;
        if has_run_out {
            state.patience /= 2;
        }
        has_run_out
    }
}

/// The link, as one request uses it.
#[derive(Clone)]
pub struct Line {
    pub link: Arc<Link>,
    pub machine: Arc<Machine>,
    /// The id of the request.
    pub within: u64,
}

impl Ask for Line {
    fn ask(&self, question: Question) -> Awaited {
        let (id, answer) = self.link.questions.open();
        let sent = self.link.send(&FromShim::Question { id, within: self.within, question });
        let open = Open { line: self.clone(), id, frame: sent.as_ref().ok().copied(), asked: Instant::now(), answer };
        Box::new(move || {
            sent.map_err(lost)?;
            open.wait()
        })
    }
}

/// A question that is withdrawn if it is dropped with no answer.
struct Open {
    line: Line,
    id: u64,
    /// The number of its frame.
    frame: Option<u64>,
    asked: Instant,
    answer: Receiver<Result<Answer>>,
}

impl Open {
    fn wait(self) -> Result<Answer> {
        let Line { link, machine, .. } = &self.line;
        loop {
            if let Ok(answer) = self.answer.try_recv() {
                return answer;
            }
            machine.time_limit.check()?;
            let may_come_back = link.has_lasting_request() && !machine.is_interrupted();
            if !link.is_connected() && (!may_come_back || machine.run_lock.is_wanted()) {
                return Err(lost("the connection closed"));
            }
            if may_come_back && link.questions.runs_out_of_patience(self.asked) {
                return Err(lost("the connection is lost, and did not come back in time"));
            }
            if let Ok(answer) = self.answer.recv_timeout(TICK) {
                return answer;
            }
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        let link = &self.line.link;
        let is_unanswered = link.questions.0.lock().waiting.remove(&self.id).is_some();
        // The controller must not act on it when it comes back.
        if is_unanswered && let Some(frame) = self.frame {
            link.withdraw(frame);
        }
    }
}

fn lost(cause: impl std::fmt::Display) -> CallError {
    CallError::new(ErrorKind::Disconnected, format_args!("cannot reach the controller: {cause}"))
}
