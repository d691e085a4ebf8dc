//! Sends what a command prints to the operator while it runs, for `--live` and `use_vt`.

use brine_wire::FromShim;
use brine_wire::lines::LineBuffer;

use super::{Caller, Host, Machine, Probe};

/// Whether the work in hand has its commands shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    /// Only a command that asks for it is.
    Absent,
    Watching,
    /// Under `no_log`, and for the commands that only work something out.
    Barred,
}

/// Whether one command's output is for the operator.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shown {
    /// It is for brine to read, and may hold anything.
    #[default]
    Never,
    IfLive,
    Always,
}

impl Host {
    pub fn with_live_output(&self, is_live: bool) -> Self {
        let audience = if is_live && self.audience == Audience::Absent { Audience::Watching } else { self.audience };
        Self(Probe { audience, ..self.0.clone() })
    }

    pub(crate) fn without_live_output(&self) -> Self {
        Self(Probe { audience: Audience::Barred, ..self.0.clone() })
    }

    pub(super) fn echo(&self, shown: Shown) -> Option<Echo<'_>> {
        let is_shown = match shown {
            Shown::Never => false,
            // A module or a script that runs a command often does so to read a secret.
            Shown::IfLive => self.audience == Audience::Watching && self.caller == Caller::Brine,
            Shown::Always => self.audience != Audience::Barred,
        };
        is_shown.then(|| Echo { machine: &self.machine, streams: Default::default(), skipped: 0 })
    }
}

/// That of one command.
pub(super) struct Echo<'a> {
    machine: &'a Machine,
    /// Stdout and stderr.
    streams: [LineBuffer; 2],
    skipped: usize,
}

impl Echo<'_> {
    /// Where the connection cannot keep up, lines are left out, and the command is not held up.
    pub fn pass_on(&mut self, stream: usize, bytes: &[u8]) {
        let lines = self.streams[stream].push(bytes);
        if self.machine.is_behind() {
            self.skipped += lines.matches('\n').count();
        } else if !lines.is_empty() {
            self.send(lines);
        }
    }

    fn send(&mut self, lines: String) {
        self.machine.notify(FromShim::Output { lines, skipped: std::mem::take(&mut self.skipped) });
    }
}

impl Drop for Echo<'_> {
    fn drop(&mut self) {
        let lines = self.streams[0].finish() + &self.streams[1].finish();
        if !lines.is_empty() || self.skipped > 0 {
            self.send(lines);
        }
    }
}
