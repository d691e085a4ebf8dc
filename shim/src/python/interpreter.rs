//! One Python child, and the conversation with it. `bridge/brine_bridge/link.py` is the other side.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use brine_data::{Dict, Value, dict};
use brine_wire::frame::{self, FrameError};
use brine_wire::{CallError, Context, ErrorKind, FromShim, Level, Result, fail};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal};

use crate::host::child::Child;
use crate::host::process::Command;
use crate::{Host, Machine};

const READY_MARKER: &[u8] = b"brine-python: ready";
/// How much of what Python printed is kept, to explain a crash.
const LAST_WORDS: usize = 2000;
/// How long its last words get to arrive. A process that it left behind may hold the pipe open.
const LAST_WORDS_WAIT: Duration = Duration::from_millis(500);
/// How deep calls may nest between Python and the shim.
const MAX_DEPTH: usize = 24;

thread_local!(static DEPTH: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

/// Python's numbers for its log levels, the highest first. Anything lower is debugging.
const LOG_LEVELS: [(i64, Level); 3] = [(40, Level::Error), (30, Level::Warning), (20, Level::Info)];

pub struct Interpreter {
    /// A thread writes, so that a Python that reads nothing cannot block a caller.
    outbox: mpsc::Sender<Vec<u8>>,
    group: Pid,
    /// In seconds, for one request. Zero is no limit.
    timeout: u64,
    last_id: AtomicI64,
    state: Mutex<State>,
    machine: Weak<Machine>,
}

#[derive(Default)]
struct State {
    /// Who waits for the messages of each open request, by its id.
    requests: HashMap<i64, mpsc::Sender<Dict>>,
    /// The end of what it printed.
    printed: Vec<u8>,
    /// Why it is gone.
    ending: Option<String>,
}

impl Interpreter {
    pub fn start(host: &Host, program: &Path, script: &Path, greeting: Dict) -> Result<Arc<Self>> {
        let (frames, frames_end) = io::pipe().context(|| "cannot make a pipe")?;
        let (prints, prints_end) = io::pipe().context(|| "cannot make a pipe")?;
        let command = Command { keep_locale: true, ..Command::new(program).arg(script).stdin([]) };
        // It outlives the state in hand, and so must not take on its `runas`.
        let plain = Host::new(host.machine.clone(), host.controller().clone());
        let mut child = plain.spawn(&command, frames_end.into(), prints_end.into())?;
        let input = child.stdin.take().context(|| "Python has no input")?;

        let (outbox, queued) = mpsc::channel::<Vec<u8>>();
        let this = Arc::new(Self {
            outbox,
            group: child.pid,
            timeout: host.python().timeout,
            last_id: AtomicI64::new(0),
            state: Mutex::default(),
            machine: Arc::downgrade(&host.machine),
        });

        spawn(move || write_frames(queued, input))?;
        let reader = this.clone();
        spawn(move || reader.read_frames(BufReader::new(frames)))?;
        // Nothing is sent on this channel. Its closing tells the waiter that all that Python printed has been read.
        let (listening, has_listened) = mpsc::channel::<()>();
        let listener = this.clone();
        spawn(move || listener.read_prints(prints, listening))?;
        let waiter = this.clone();
        spawn(move || waiter.wait(child, has_listened))?;

        this.send(greeting)?;
        Ok(this)
    }

    /// Ends its input, at which it exits.
    pub fn close(&self) {
        self.outbox.send(Vec::new()).ok();
    }

    pub fn is_alive(&self) -> bool {
        self.state.lock().ending.is_none()
    }

    /// Waits for the reply, and meanwhile answers Python's questions on this thread.
    pub fn request(&self, mut request: Dict, answer: impl Fn(Dict) -> Result<Value>) -> Result<Value> {
        if DEPTH.get() >= MAX_DEPTH {
            fail!("calls nest more than {MAX_DEPTH} deep; does a custom function or state call itself?");
        }

        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (sender, messages) = mpsc::channel();
        request.insert("id", id);
        match &mut *self.state.lock() {
            State { ending: Some(ending), .. } => fail!("{ending}"),
            state => state.requests.insert(id, sender),
        };
        // Like a command, the call may outlive a shim that is killed.
        if let Some(machine) = self.machine.upgrade() {
            machine.run_lock.note_command(self.group.as_raw_pid().unsigned_abs());
        }
        self.send(request)?;

        // Only Python's own time counts. What it asks of brine has its own limits.
        let mut left = if self.timeout == 0 { Duration::MAX } else { Duration::from_secs(self.timeout) };
        loop {
            let clock = Instant::now();
            let mut message = messages.recv_timeout(left).map_err(|error| self.give_up(error))?;
            left = left.saturating_sub(clock.elapsed());
            let Some(number) = message.remove("question") else { return result_of(message) };

            DEPTH.set(DEPTH.get() + 1);
            let answered = crate::dispatch::contained(|| answer(message));
            DEPTH.set(DEPTH.get() - 1);
            if let Err(error) = answered.and_then(|value| self.send(dict! { "answer" => &number, "value" => value })) {
                self.send(dict! {
                    "answer" => number,
                    "error" => error.message,
                    "bad_argument" => error.kind == ErrorKind::BadArgument,
                    "errno" => error.errno,
                })?;
            }
        }
    }

    /// The error of a request that gets no reply. A Python that took too long is killed first.
    fn give_up(&self, cause: RecvTimeoutError) -> CallError {
        if cause == RecvTimeoutError::Timeout {
            let seconds = self.timeout;
            self.stop(format!("Python was stopped, as a call took more than {seconds} seconds; see python_timeout"));
        }
        CallError::failed(self.state.lock().ending.clone().unwrap_or_default())
    }

    /// Where Python is gone, the waiting request learns why.
    fn send(&self, mut message: Dict) -> Result<()> {
        let variables = self.machine.upgrade().map(|machine| machine.variables_set());
        message.insert("environment", variables.unwrap_or_default());
        self.outbox.send(frame::encode(&message).context(|| "cannot send to Python")?).ok();
        Ok(())
    }

    /// Kills it, with the commands that it runs.
    fn stop(&self, why: String) {
        let mut state = self.state.lock();
        if state.ending.is_none() {
            rustix::process::kill_process_group(self.group, Signal::KILL).ok();
            state.ending = Some(why);
            state.requests.clear();
        }
    }

    fn read_frames(&self, mut frames: BufReader<PipeReader>) {
        // A wrapper script or a sitecustomize may print first.
        for line in frames.by_ref().split(b'\n').map_while(io::Result::ok) {
            if line == READY_MARKER {
                break;
            }
        }
        loop {
            match frame::read::<Dict>(&mut frames) {
                Ok(Some(message)) => self.deliver(message),
                Ok(None) | Err(FrameError::Io(_)) => return,
                Err(error) => return self.stop(format!("Python was stopped, as it sent {error}")),
            }
        }
    }

    /// Hands a reply or a question to the request that it belongs to. Any other message is a line for the log.
    fn deliver(&self, message: Dict) {
        if let Some(machine) = self.machine.upgrade()
            && let Some(changes) = message.get_dict("environment")
        {
            for (name, value) in changes {
                machine.set_variable(&name.to_string(), value.as_str().map(String::from));
            }
        }

        let number = |key: &str| message.get(key).and_then(Value::as_i64);
        let asker = if let Some(id) = number("reply") {
            self.state.lock().requests.remove(&id)
        } else if let Some(id) = number("within") {
            self.state.lock().requests.get(&id).cloned()
        } else {
            return self.log(log_level(number("level")), message.get_str("log").unwrap_or_default());
        };

        if let Some(asker) = asker {
            let _ = asker.send(message);
        } else if let Some(late) = number("question") {
            let _ = self.send(dict! { "answer" => late, "error" => "the call has ended" });
        }
    }

    fn read_prints(&self, mut prints: PipeReader, _until_done: mpsc::Sender<()>) {
        let mut buffer = [0; 1 << 13];
        while let Ok(count @ 1..) = prints.read(&mut buffer) {
            self.log(Level::Debug, String::from_utf8_lossy(&buffer[..count]).trim_end());
            let printed = &mut self.state.lock().printed;
            printed.extend(&buffer[..count]);
            printed.drain(..printed.len().saturating_sub(LAST_WORDS));
        }
    }

    /// Waits for Python to end, and tells the open requests why.
    fn wait(&self, mut child: Child, has_listened: mpsc::Receiver<()>) {
        let status = child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        if let Some(machine) = self.machine.upgrade() {
            machine.time_limit.note_ended(child.id());
        }
        has_listened.recv_timeout(LAST_WORDS_WAIT).ok();
        let mut state = self.state.lock();
        let said = String::from_utf8_lossy(state.printed.trim_ascii());
        let said = if said.is_empty() { String::new() } else { format!("; it last printed: {said}") };
        state.ending.get_or_insert(format!("Python ended before it answered ({status}){said}"));
        state.requests.clear();
    }

    fn log(&self, level: Level, message: &str) {
        if let Some(machine) = self.machine.upgrade() {
            machine.notify(FromShim::Log { level, message: message.into() });
        }
    }
}

/// An empty frame, from [`Interpreter::close`], ends Python's input.
fn write_frames(queued: mpsc::Receiver<Vec<u8>>, mut input: io::PipeWriter) {
    for frame in queued {
        if frame.is_empty() || input.write_all(&frame).is_err() {
            break;
        }
    }
}

fn log_level(number: Option<i64>) -> Level {
    let reached = LOG_LEVELS.into_iter().find(|(least, _)| number >= Some(*least));
    reached.map_or(Level::Debug, |(_, level)| level)
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new().spawn(work).map(drop).context(|| "cannot start a thread")
}

fn result_of(mut reply: Dict) -> Result<Value> {
    match reply.remove("error") {
        Some(error) if reply.flag("bad_argument") => Err(CallError::bad_argument(error)),
        Some(error) => Err(CallError::failed(error)),
        None => Ok(reply.remove("value").unwrap_or_default()),
    }
}
