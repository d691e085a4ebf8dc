//! Collects a child's output, without waiting for a daemon that it left holding the pipes.

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::echo::Echo;
use super::janitor;
use super::process::{Command, Output};

/// Of stdout and stderr together, so that the result fits in a frame.
const MAX_OUTPUT: usize = 200 << 20;
/// How long output is still read after the command itself has ended.
const LINGER: Duration = Duration::from_millis(500);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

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
    mut echo: Option<Echo<'_>>,
) -> io::Result<Output> {
    feed(&mut child, command)?;
    let started = Instant::now();
    let mut streams = pipes.map(|pipe| Stream { pipe: Some(pipe), bytes: Vec::new() });
    let mut ended: Option<Instant> = None;
    let mut timed_out = false;

    loop {
        let is_open = streams.iter().any(|stream| stream.pipe.is_some());
        // A child that closed its output may still run, and `wait` knows no time limit.
        let waiting_is_safe = ended.is_some() || timeout.is_none();
        if (!is_open && waiting_is_safe) || ended.is_some_and(|ended| ended.elapsed() > LINGER) {
            break;
        }

        read_ready(&mut streams, &mut echo)?;
        if streams.iter().map(|stream| stream.bytes.len()).sum::<usize>() > MAX_OUTPUT {
            kill(&child);
            child.wait()?;
            return Err(io::Error::other(format!("stopped after more than {} MB of output", MAX_OUTPUT >> 20)));
        }

        if ended.is_none() && child.try_wait()?.is_some() {
            ended = Some(Instant::now());
        } else if ended.is_none() && timeout.is_some_and(|limit| started.elapsed() > limit) {
            timed_out = true;
            kill(&child);
        }
    }

    let status = child.wait()?;
    let status = status.code().or(status.signal().map(|signal| -signal)).unwrap_or(1);
    for stream in &mut streams {
        if let Some(pipe) = stream.pipe.take() {
            janitor::drain(pipe)?;
        }
    }
    let [stdout, stderr] = streams.map(|stream| stream.bytes);
    Ok(Output { program: String::new(), pid: child.id(), status, stdout, stderr, timed_out })
}

fn kill(child: &Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// Waits for at most a tick, and then reads once from each stream that has something.
fn read_ready(streams: &mut [Stream; 2], echo: &mut Option<Echo<'_>>) -> io::Result<()> {
    let open_pipes = streams.iter().filter_map(|stream| stream.pipe.as_ref());
    let mut polled: Vec<_> = open_pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&TICK)))?;
    let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();

    let mut buffer = [0; 1 << 16];
    let open_streams = streams.iter_mut().enumerate().filter(|(_, stream)| stream.pipe.is_some());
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
