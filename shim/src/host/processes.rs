//! The processes that run on the host, from `/proc`.

use std::os::unix::fs::MetadataExt;

use brine_data::regex::Regex;
use brine_wire::{Context, Result};
use rustix::process::{Pid, Signal};

use super::{Host, kernel};

pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub session: i32,
    pub uid: u32,
    pub name: String,
    /// The kernel's letter, such as `S` for sleeping.
    pub state: String,
    pub arguments: Vec<String>,
}

impl Process {
    pub fn read(pid: i32) -> Option<Self> {
        let stat = kernel::read(format!("/proc/{pid}/stat"));
        let (name, rest) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let mut rest = rest.split(' ');
        Some(Self {
            pid,
            state: rest.next()?.into(),
            parent: rest.next()?.parse().ok()?,
            session: rest.nth(1)?.parse().ok()?,
            uid: std::fs::metadata(format!("/proc/{pid}")).ok()?.uid(),
            name: name.into(),
            arguments: kernel::read(format!("/proc/{pid}/cmdline")).split_terminator('\0').map(String::from).collect(),
        })
    }

    /// As `ps` shows it.
    pub fn command_line(&self) -> String {
        if self.arguments.is_empty() { format!("[{}]", self.name) } else { self.arguments.join(" ") }
    }
}

pub fn all() -> Vec<Process> {
    let mut pids: Vec<_> = kernel::names_in("/proc").iter().filter_map(|name| name.parse().ok()).collect();
    pids.sort_unstable();
    pids.into_iter().filter_map(Process::read).collect()
}

/// Those whose command line has the regular expression in it.
pub fn matching(pattern: &str) -> Result<Vec<Process>> {
    let pattern = Regex::new(pattern)?;
    let is_match = |process: &Process| matches!(pattern.search(&process.command_line()), Ok(Some(_)));
    Ok(all().into_iter().filter(|process| process.state != "Z" && is_match(process)).collect())
}

impl Host {
    /// Says whether there was such a process.
    pub fn signal(&self, pid: i32, signal: i32) -> Result<bool> {
        let target = Pid::from_raw(pid.max(0)).context(|| format!("{pid} is not a process id"))?;
        let signal = Signal::from_named_raw(signal).context(|| format!("there is no signal {signal}"))?;
        match rustix::process::kill_process(target, signal) {
            Err(rustix::io::Errno::SRCH) => Ok(false),
            sent => sent.map(|()| true).context(|| format!("cannot signal process {pid}")),
        }
    }
}
