//! `--run-timeout` on the host: it knows the commands that are running, and stops them with all that they started.
//!
//! What a command that has already ended left in the background is its result, such as a daemon, and stays.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use brine_wire::{CallError, ErrorKind, Result};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal};

use super::processes::{self, Process};

/// In the environment of each command under a limit. It finds the processes that have left their parent and session.
pub const MARK: &str = "BRINE_COMMAND";
/// How long a process gets to end by itself.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(20);
/// A process may fork while it is being killed.
const MOST_ROUNDS: usize = 50;

#[derive(Default)]
pub struct TimeLimit {
    state: Mutex<State>,
    /// Held while commands are being stopped.
    stopping: Mutex<()>,
}

#[derive(Default)]
struct State {
    stage: Stage,
    /// Each one's mark, by its process id.
    commands: HashMap<u32, String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Unlimited,
    Running,
    Expired,
}

pub fn error() -> CallError {
    CallError::new(ErrorKind::TimedOut, "stopped, as the time of --run-timeout was up")
}

impl TimeLimit {
    pub fn impose(&self) {
        self.state.lock().stage = Stage::Running;
    }

    /// For an undo that follows a run, and must not stop halfway.
    pub fn lift(&self) {
        let _after_any_stopping = self.stopping.lock();
        self.state.lock().stage = Stage::Unlimited;
    }

    /// Fails once the time is up, and then only when the commands are gone.
    pub fn check(&self) -> Result<()> {
        if self.state.lock().stage != Stage::Expired {
            return Ok(());
        }
        let _after_any_stopping = self.stopping.lock();
        Err(error())
    }

    /// The value of [`MARK`] for a new command, if there is a limit.
    pub(super) fn new_mark(&self) -> Option<String> {
        (self.state.lock().stage != Stage::Unlimited).then(|| format!("{:016x}", fastrand::u64(..)))
    }

    pub(super) fn note_started(&self, pid: u32, mark: String) {
        let mut state = self.state.lock();
        state.commands.insert(pid, mark.clone());
        // The time may have run out while it was being started.
        if state.stage == Stage::Expired {
            drop(state);
            stop(&HashMap::from([(pid, mark)]));
        }
    }

    pub(crate) fn note_ended(&self, pid: u32) {
        self.state.lock().commands.remove(&pid);
    }

    /// Calls `halt`, and then stops the commands. False if the limit was lifted.
    pub(super) fn expire(&self, halt: impl FnOnce()) -> bool {
        let _stopping = self.stopping.lock();
        let mut state = self.state.lock();
        if state.stage == Stage::Unlimited {
            return false;
        }
        state.stage = Stage::Expired;
        let commands = state.commands.clone();
        drop(state);
        halt();
        stop(&commands);
        true
    }
}

fn stop(commands: &HashMap<u32, String>) {
    let mut doomed = HashSet::new();
    signal(&family(commands, &mut doomed), Signal::TERM);
    let asked = Instant::now();
    while asked.elapsed() < GRACE && !family(commands, &mut doomed).is_empty() {
        std::thread::sleep(POLL);
    }
    for _ in 0..MOST_ROUNDS {
        let left = family(commands, &mut doomed);
        if left.is_empty() {
            return;
        }
        signal(&left, Signal::KILL);
        std::thread::sleep(POLL);
    }
}

fn signal(pids: &[i32], signal: Signal) {
    for pid in pids.iter().copied().filter_map(Pid::from_raw) {
        let _ = rustix::process::kill_process(pid, signal);
    }
}

/// The living processes of these commands. `known` remembers them, for when their parents have ended.
fn family(commands: &HashMap<u32, String>, known: &mut HashSet<i32>) -> Vec<i32> {
    let mut living = processes::all();
    living.retain(|process| process.state != "Z");
    known.retain(|pid| living.iter().any(|process| process.pid == *pid));
    // Each command leads a session.
    let belongs =
        |process: &&Process| commands.contains_key(&process.session.unsigned_abs()) || has_mark(process, commands);
    known.extend(living.iter().filter(belongs).map(|process| process.pid));
    while let Some(child) =
        living.iter().find(|process| known.contains(&process.parent) && !known.contains(&process.pid))
    {
        known.insert(child.pid);
    }
    known.iter().copied().collect()
}

fn has_mark(process: &Process, commands: &HashMap<u32, String>) -> bool {
    let environment = super::kernel::read(format!("/proc/{}/environ", process.pid));
    let mark = environment.split('\0').find_map(|variable| variable.strip_prefix(MARK)?.strip_prefix('='));
    mark.is_some_and(|mark| commands.values().any(|known| known == mark))
}
