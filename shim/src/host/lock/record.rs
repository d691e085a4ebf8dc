//! What a lock file says of its run: the shim, and each command that the shim started.
//!
//! A line is a word and its values. The first line is `version 1`, and lines with other words are passed over.

use std::fs::File;
use std::os::unix::fs::FileExt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::host::kernel;

/// The controller is gone, and nobody may be waiting for the run.
pub const ABANDONED: &str = "abandoned\n";
/// It has come back.
pub const ATTACHED: &str = "attached\n";
/// Another run is waiting, so the abandoned one should not wait for its controller.
pub const WANTED: &str = "wanted\n";

/// A process id may be used again, but not with the same start time.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessId {
    pub pid: u32,
    started: u64,
}

impl ProcessId {
    /// `None` for a process that has ended.
    pub fn of(pid: u32) -> Option<Self> {
        const START_TIME_AFTER_STATE: usize = 18;
        let stat = kernel::read(format!("/proc/{pid}/stat"));
        // The program's name, in parentheses, may itself hold spaces and parentheses.
        let mut fields = stat.rsplit_once(") ")?.1.split(' ');
        if fields.next()? == "Z" {
            return None;
        }
        Some(Self { pid, started: fields.nth(START_TIME_AFTER_STATE)?.parse().ok()? })
    }

    fn if_alive(pid: &str, started: &str) -> Option<Self> {
        let noted = Self { pid: pid.parse().ok()?, started: started.parse().ok()? };
        noted.is_alive().then_some(noted)
    }

    pub fn is_alive(self) -> bool {
        Self::of(self.pid) == Some(self)
    }
}

/// The first lines of a record.
pub fn opening(operator: &str) -> String {
    format!("version 1\nsince {}\nby {operator}\n{}", Timestamp::now(), process_line("shim", std::process::id()))
}

pub fn command_line(pid: u32) -> String {
    process_line("command", pid)
}

fn process_line(word: &str, pid: u32) -> String {
    ProcessId::of(pid).map(|id| format!("{word} {pid} {}\n", id.started)).unwrap_or_default()
}

#[derive(Default)]
pub struct Record {
    pub since: Timestamp,
    /// Empty in the lock of an older brine.
    pub operator: String,
    pub is_abandoned: bool,
    pub is_wanted: bool,
    /// These two are set only while the process lives.
    pub shim: Option<ProcessId>,
    pub command: Option<ProcessId>,
}

impl Record {
    pub fn read(file: &File) -> Self {
        let mut bytes = vec![0; file.metadata().map_or(0, |found| found.len() as usize)];
        let length = file.read_at(&mut bytes, 0).unwrap_or_default();
        let mut record = Self::default();
        for line in String::from_utf8_lossy(&bytes[..length]).lines() {
            match Vec::from_iter(line.split(' '))[..] {
                ["since", time] => record.since = time.parse().unwrap_or_default(),
                ["by", ..] => record.operator = line.replacen("by ", "", 1),
                ["shim", pid, started] => record.shim = ProcessId::if_alive(pid, started),
                ["command", pid, started] => record.command = ProcessId::if_alive(pid, started).or(record.command),
                ["abandoned"] => record.is_abandoned = true,
                ["wanted"] => record.is_wanted = true,
                ["attached"] => record = Self { is_abandoned: false, is_wanted: false, ..record },
                _ => {}
            }
        }
        record
    }
}
