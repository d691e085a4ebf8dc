//! A program that changes nothing, and stays open to answer one question after another.

use std::io::Write;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use brine_wire::{Context, Result};

use super::capture::{self, Streams};
use super::child::Child;
use super::process::{Command, Output};
use super::{Machine, Probe};

/// Any pipe takes this many bytes at once, so asking never waits for the program.
pub const LONGEST_QUESTION: usize = 4096;
/// After this, the program's input is ended: a wrapper script may pass nothing on before that.
const PATIENCE: Duration = Duration::from_secs(1);
/// How long it gets to end by itself once it is not needed.
const GRACE: Duration = Duration::from_secs(1);

pub struct Dialogue {
    program: String,
    child: Child,
    streams: Streams,
    has_ended: bool,
    machine: Weak<Machine>,
}

impl Dialogue {
    /// The command must have a `stdin`, whose bytes are not sent.
    pub fn start(probe: &Probe, command: &Command) -> Result<Self> {
        let (stdout, stdout_end) = std::io::pipe().context(|| "cannot make a pipe")?;
        let (stderr, stderr_end) = std::io::pipe().context(|| "cannot make a pipe")?;
        Ok(Self {
            program: command.program.to_string_lossy().into_owned(),
            child: probe.spawn(command, stdout_end.into(), stderr_end.into())?,
            streams: Streams::of([stdout, stderr]),
            has_ended: false,
            machine: Arc::downgrade(&probe.machine),
        })
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// What the program prints before `ending`. Where that is late or never comes, this is the last question, and
    /// the output and status are those of the program's end. `None` if it then succeeds with another ending.
    pub fn ask(&mut self, probe: &Probe, question: &str, ending: &str) -> Result<Option<Output>> {
        let output = self.exchange(question, ending.as_bytes()).context(|| &self.program);
        // What a stopped command printed must not pass for its answer.
        probe.machine.time_limit.check()?;
        let mut output = Output { program: self.program.clone(), ..output? };
        let length = output.stdout.strip_suffix(ending.as_bytes()).map(<[u8]>::len);
        match length {
            Some(length) => output.stdout.truncate(length),
            None if output.success() => return Ok(None),
            None => {}
        }
        Ok(Some(output))
    }

    fn exchange(&mut self, question: &str, ending: &[u8]) -> std::io::Result<Output> {
        if let Some(input) = &mut self.child.stdin {
            // A program that has ended says why in its output.
            let _ = input.write_all(question.as_bytes());
        }
        let asked = Instant::now();
        while self.streams.are_open() && !self.streams.are_too_long() && asked.elapsed() < PATIENCE {
            self.streams.read_ready(&mut None)?;
            if self.streams.stdout().ends_with(ending) {
                return Ok(self.streams.take_output(&self.child, 0));
            }
        }
        self.end(None)
    }

    fn end(&mut self, timeout: Option<Duration>) -> std::io::Result<Output> {
        self.has_ended = true;
        self.child.stdin = None;
        let output = capture::until_end(&mut self.child, &mut self.streams, timeout, None);
        if let Some(machine) = self.machine.upgrade() {
            machine.time_limit.note_ended(self.child.id());
        }
        output
    }
}

impl Drop for Dialogue {
    fn drop(&mut self) {
        if !self.has_ended {
            // Every answer has been given.
            let _ = self.end(Some(GRACE));
        }
    }
}
