//! Answers [`brine_wire::Request::Reads`]. A guess must do no harm, even if it never returns.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use brine_data::Value;
use brine_wire::{CallError, Question, Read, Returned};

use super::STACK_SIZE;
use crate::controller::{Ask, Awaited};
use crate::{Controller, Host, Machine, dispatch, registry};

/// For each guess. One that takes longer may have met a dead mount, which the template no longer looks at.
const PATIENCE: Duration = Duration::from_millis(250);

/// Nothing runs but a read of brine's own.
pub fn answer(host: &Host, Read { function, args, .. }: Read) -> Value {
    let is_read = registry::function(&function).is_some_and(|known| known.traits.read_ahead);
    match is_read.then(|| dispatch::built_in(host, &function, args)) {
        Some(Ok(Returned { value, retcode: 0 })) => vec![value].into(),
        _ => Value::None,
    }
}

/// The answers as far as they come in time.
pub fn guess(machine: &Arc<Machine>, guesses: Vec<Read>) -> Vec<Value> {
    let (sender, answers) = mpsc::channel();
    let machine = machine.clone();
    let work = move || {
        for read in guesses {
            let line = Arc::new(NoLine::default());
            let answer = answer(&Host::new(machine.clone(), Controller::new(line.clone(), &read.saltenv)), read);
            if sender.send(if line.was_tried.load(Ordering::Relaxed) { Value::None } else { answer }).is_err() {
                return;
            }
        }
    };
    // Where there is no thread, there are no answers.
    let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn(work);
    std::iter::from_fn(|| answers.recv_timeout(PATIENCE).ok()).collect()
}

/// A guess may outlast its request, and so cannot ask the controller anything.
#[derive(Default)]
struct NoLine {
    was_tried: AtomicBool,
}

impl Ask for NoLine {
    fn ask(&self, _: Question) -> Awaited {
        self.was_tried.store(true, Ordering::Relaxed);
        Box::new(|| Err(CallError::failed("a guess cannot ask the controller")))
    }
}
