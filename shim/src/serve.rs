//! The shim's main loop: reads frames, and gives each request a thread.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use brine_wire::frame::{self, FrameError};
use brine_wire::{Answer, CallError, ErrorKind, FromShim, Question, Request, Result, Returned, ToShim};
use parking_lot::Mutex;

use crate::controller::{Ask, Awaited};
use crate::host::files;
use crate::{Controller, Host, Machine, dispatch, engine, python};

const STACK_SIZE: usize = 8 << 20;

/// Returns when the input ends and the work in hand is done.
pub fn serve(input: impl Read, output: impl Write + Send + 'static) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, input);
    let Some(ToShim::Identity(identity)) = frame::read(&mut input).map_err(io::Error::other)? else { return Ok(()) };
    let waiting = Mutex::new(Some(HashMap::new()));
    let link = Arc::new(Link { output: Mutex::new(Box::new(output)), waiting, last_id: AtomicU64::new(0) });
    let notifier = link.clone();
    let notify = move |message| {
        // A lost controller shows as the end of the input.
        let _ = notifier.send(&message);
    };
    let machine = Machine::new(identity, Box::new(notify));

    let mut workers = Vec::new();
    let ended = receive(&mut input, &link, &machine, &mut workers);

    // The controller is gone. A state that is half done finishes, and keeps the lock until it has.
    machine.interrupt();
    machine.run_lock.note_abandoned();
    // Dropping the senders wakes each thread that waits for an answer.
    link.waiting.lock().take();
    for worker in workers {
        let _ = worker.join();
    }
    if machine.identity.wipe {
        files::wipe_cache()?;
    }
    ended.map_err(io::Error::other)
}

fn receive(
    input: &mut BufReader<impl Read>,
    link: &Arc<Link>,
    machine: &Arc<Machine>,
    workers: &mut Vec<JoinHandle<()>>,
) -> Result<(), FrameError> {
    while let Some(message) = frame::read(input)? {
        match message {
            ToShim::Request { id, request } => {
                let link = link.clone();
                let machine = machine.clone();
                workers.retain(|worker| !worker.is_finished());
                workers.push(
                    thread::Builder::new().stack_size(STACK_SIZE).spawn(move || work(id, request, link, machine))?,
                );
            }
            ToShim::Answer { id, answer } => {
                if let Some(asker) = link.waiting.lock().as_mut().and_then(|waiting| waiting.remove(&id)) {
                    let _ = asker.send(answer);
                }
            }
            // The machine sends its grains when it collects them. A thread does that, so that this one goes on reading.
            ToShim::WantGrains => {
                let machine = machine.clone();
                thread::Builder::new().spawn(move || machine.grains())?;
            }
            ToShim::Interrupt => machine.interrupt(),
            ToShim::Identity(_) => return Err(FrameError::Malformed("a second identity".into())),
        }
    }
    Ok(())
}

/// Carries out one request, and replies to it.
fn work(id: u64, request: Request, link: Arc<Link>, machine: Arc<Machine>) {
    let line = Arc::new(Line { link: link.clone(), within: id });
    let host = |saltenv: &str| Host::new(machine.clone(), Controller::new(line.clone(), saltenv));
    let reply = dispatch::contained(|| match request {
        Request::Call { function, args, saltenv } => host(&saltenv).call(&function, args),
        Request::Run(run) => engine::run_on_host(&host("base"), id, run).map(Returned::from),
        Request::PythonGrains => python::collect_grains(&host("base")).map(Returned::from),
        Request::DescribePython { kind, modules } => python::describe(&host("base"), kind, modules).map(Returned::from),
        Request::CompleteGrains => {
            machine.complete_grains();
            Ok(Returned::default())
        }
    });
    if let Err(error) = link.send(&FromShim::Reply { id, reply }) {
        let reply = Err(CallError::failed(format_args!("the result cannot be sent: {error}")));
        let _ = link.send(&FromShim::Reply { id, reply });
    }
}

/// The connection to the controller, which all requests share.
struct Link {
    output: Mutex<Box<dyn Write + Send>>,
    /// Who waits for the answer to each open question, by its id. It is `None` once the controller is gone.
    waiting: Mutex<Option<HashMap<u64, mpsc::Sender<Result<Answer>>>>>,
    last_id: AtomicU64,
}

impl Link {
    fn send(&self, message: &FromShim) -> Result<(), FrameError> {
        let frame = frame::encode(message)?;
        let mut output = self.output.lock();
        output.write_all(&frame)?;
        Ok(output.flush()?)
    }
}

/// The link, as one request uses it.
struct Line {
    link: Arc<Link>,
    /// The id of the request.
    within: u64,
}

impl Ask for Line {
    fn ask(&self, question: Question) -> Awaited {
        let (sender, receiver) = mpsc::channel();
        let id = self.link.last_id.fetch_add(1, Ordering::Relaxed);
        if let Some(waiting) = self.link.waiting.lock().as_mut() {
            waiting.insert(id, sender);
        }
        let sent = self.link.send(&FromShim::Question { id, within: self.within, question });
        Box::new(move || {
            let lost = |cause: &dyn std::fmt::Display| {
                CallError::new(ErrorKind::Disconnected, format_args!("cannot reach the controller: {cause}"))
            };
            sent.map_err(|error| lost(&error))?;
            receiver.recv().map_err(|_| lost(&"the connection closed"))?
        })
    }
}
