//! Collects a child's output, without waiting for a daemon that it left holding the pipes.

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::Signal;

use super::child::Child;
use super::echo::Echo;
use super::janitor;
use super::process::{Command, Output};

/// Of stdout and stderr together, so that the result fits in a frame.
const MAX_OUTPUT: usize = 200 << 20;
/// How long output is still read after the command itself has ended.
const LINGER: Duration = Duration::from_millis(500);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };
/// Between looks at a child that has closed its output. Most end within moments of that.
const FIRST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(20);

/// A child's stdout and stderr.
pub struct Streams([Stream; 2]);

/// Stdout or stderr of a child.
struct Stream {
    /// `None` once it has ended.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
}

/// Writes the command's input on a thread of its own, so that a full pipe cannot hold up the reading of its output.
pub fn feed(child: &mut Child, command: &Command) -> io::Result<()> {
    let Some(mut pipe) = child.stdin.take() else { return Ok(()) };
    let Some(bytes) = command.stdin.clone() else { return Ok(()) };
    std::thread::Builder::new().spawn(move || {
        // A command is free to leave its input unread.
        let _ = pipe.write_all(&bytes);
    })?;
    Ok(())
}

/// `pipes` are the child's stdout and stderr.
pub fn collect(
    mut child: Child,
    pipes: [PipeReader; 2],
    command: &Command,
    timeout: Option<Duration>,
    echo: Option<Echo<'_>>,
) -> io::Result<Output> {
    feed(&mut child, command)?;
    until_end(&mut child, &mut Streams::of(pipes), timeout, echo)
}

pub fn until_end(
    child: &mut Child,
    streams: &mut Streams,
    timeout: Option<Duration>,
    mut echo: Option<Echo<'_>>,
) -> io::Result<Output> {
    let started = Instant::now();
    let mut ended: Option<Instant> = None;
    let mut timed_out = false;
    let mut pause = FIRST_PAUSE;

    loop {
        let is_open = streams.are_open();
        // A child that closed its output may still run, and `wait` knows no time limit.
        let waiting_is_safe = ended.is_some() || timeout.is_none();
        if (!is_open && waiting_is_safe) || ended.is_some_and(|ended| ended.elapsed() > LINGER) {
            break;
        }

        if is_open {
            streams.read_ready(&mut echo)?;
        } else {
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        if streams.are_too_long() {
            kill(child);
            child.wait()?;
            return Err(io::Error::other(format!("stopped after more than {} MB of output", MAX_OUTPUT >> 20)));
        }

        if ended.is_none() && child.try_wait()?.is_some() {
            ended = Some(Instant::now());
        } else if ended.is_none() && timeout.is_some_and(|limit| started.elapsed() > limit) {
            timed_out = true;
            kill(child);
        }
    }

    let status = child.wait()?;
    let status = status.code().or(status.signal().map(|signal| -signal)).unwrap_or(1);
    for stream in &mut streams.0 {
        if let Some(pipe) = stream.pipe.take() {
            janitor::drain(pipe)?;
        }
    }
    Ok(Output { timed_out, ..streams.take_output(child, status) })
}

fn kill(child: &Child) {
    let _ = rustix::process::kill_process_group(child.pid, Signal::KILL);
}

impl Streams {
    pub fn of(pipes: [PipeReader; 2]) -> Self {
        Self(pipes.map(|pipe| Stream { pipe: Some(pipe), bytes: Vec::new() }))
    }

    pub fn are_open(&self) -> bool {
        self.0.iter().any(|stream| stream.pipe.is_some())
    }

    pub fn are_too_long(&self) -> bool {
        self.0.iter().map(|stream| stream.bytes.len()).sum::<usize>() > MAX_OUTPUT
    }

    pub fn stdout(&self) -> &[u8] {
        &self.0[0].bytes
    }

    /// What has been read since the last time.
    pub fn take_output(&mut self, child: &Child, status: i32) -> Output {
        let [stdout, stderr] = self.0.each_mut().map(|stream| std::mem::take(&mut stream.bytes));
        Output { program: String::new(), pid: child.id(), status, stdout, stderr, timed_out: false }
    }

    /// Waits for at most a tick, and then reads once from each stream that has something.
    pub fn read_ready(&mut self, echo: &mut Option<Echo<'_>>) -> io::Result<()> {
        let open_pipes = self.0.iter().filter_map(|stream| stream.pipe.as_ref());
        let mut polled: Vec<_> = open_pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&TICK)))?;
        let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();

        let mut buffer = [0; 1 << 16];
        let open_streams = self.0.iter_mut().enumerate().filter(|(_, stream)| stream.pipe.is_some());
        for ((number, stream), is_ready) in open_streams.zip(ready) {
            if is_ready && let Some(pipe) = &mut stream.pipe {
                match pipe.read(&mut buffer)? {
                    0 => stream.pipe = None,
                    count => {
                        stream.bytes.extend_from_slice(&buffer[..count]);
                        if let Some(echo) = echo {
                            echo.pass_on(number, &buffer[..count]);
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
