//! Collects a child's output, without waiting for a daemon that it left holding the pipes.

use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::janitor;
use super::process::{Command, Output};

/// Of stdout and stderr together, so that the result fits in a frame.
const MAX_OUTPUT: usize = 200 << 20;
/// How long output is still read after the command itself has ended.
const LINGER: Duration = Duration::from_millis(500);
const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

pub fn feed(child: &mut Child, command: &Command) -> io::Result<()> {
    if let (Some(mut pipe), Some(bytes)) = (child.stdin.take(), command.stdin.clone()) {
        // A command is free to leave its input unread.
        std::thread::Builder::new().spawn(move || drop(pipe.write_all(&bytes)))?;
    }
    Ok(())
}

pub fn collect(mut child: Child, pipes: [PipeReader; 2], command: &Command) -> io::Result<Output> {
    feed(&mut child, command)?;
    let started = Instant::now();
    let mut streams = pipes.map(|pipe| (Some(pipe), Vec::new()));
    let (mut ended, mut timed_out) = (None::<Instant>, false);
    loop {
        let open = streams.iter().any(|(pipe, _)| pipe.is_some());
        let waiting_is_safe = ended.is_some() || command.timeout.is_none();
        if (!open && waiting_is_safe) || ended.is_some_and(|ended| ended.elapsed() > LINGER) {
            break;
        }
        read_ready(&mut streams)?;
        if streams.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() > MAX_OUTPUT {
            kill(&child);
            child.wait()?;
            return Err(io::Error::other(format!("stopped after more than {} MB of output", MAX_OUTPUT >> 20)));
        }
        if ended.is_none() && child.try_wait()?.is_some() {
            ended = Some(Instant::now());
        } else if ended.is_none() && command.timeout.is_some_and(|limit| started.elapsed() > limit) {
            timed_out = true;
            kill(&child);
        }
    }
    let status = child.wait()?;
    let status = status.code().or(status.signal().map(|signal| -signal)).unwrap_or(1);
    for pipe in streams.iter_mut().filter_map(|(pipe, _)| pipe.take()) {
        janitor::drain(pipe)?;
    }
    let [(_, stdout), (_, stderr)] = streams;
    Ok(Output { program: String::new(), pid: child.id(), status, stdout, stderr, timed_out })
}

fn kill(child: &Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

fn read_ready(streams: &mut [(Option<PipeReader>, Vec<u8>); 2]) -> io::Result<()> {
    let mut polled: Vec<_> =
        streams.iter().flat_map(|(pipe, _)| pipe).map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
    rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&TICK)))?;
    let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
    let mut buffer = [0; 1 << 16];
    for ((pipe, bytes), ready) in streams.iter_mut().filter(|(pipe, _)| pipe.is_some()).zip(ready) {
        match pipe.as_mut().filter(|_| ready).map(|pipe| pipe.read(&mut buffer)).transpose()? {
            Some(0) => *pipe = None,
            Some(count) => bytes.extend_from_slice(&buffer[..count]),
            None => {}
        }
    }
    Ok(())
}
