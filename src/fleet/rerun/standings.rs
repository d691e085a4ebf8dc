//! How each host stands, kept as it happens so that a command which is killed leaves it right.
//!
//! The file is the line `brine standings 1`, and then a [`Line`] of JSON for each event. Commands add to it under a lock.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::SystemTime;

use brine_wire::{Context, Result, fail};
use serde::{Deserialize, Serialize};

use crate::user_file;

const HEADING: &str = "brine standings ";
const VERSION: &str = "1";
/// When a command ends, a longer file is cut down to what still counts.
const LONG_FILE: u64 = 128 << 10;

pub struct Standings(pub PathBuf);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Work {
    /// A real state run. Only another ends its failure.
    States,
    /// The same, if the host matches a target. It could not be asked whether it does.
    StatesIf { kind: String, expression: String },
    /// Its failure counts until the next command has ended.
    Call,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standing {
    Unfinished,
    Failed,
    Unreachable,
    Succeeded,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Line {
    Host(Work, String, Standing),
    CommandEnded,
    /// It changes nothing, and gives the file a new time.
    RerunEnded,
}

/// What has not succeeded, by host.
#[derive(Default)]
pub struct Open(pub BTreeMap<String, BTreeMap<Work, Standing>>);

impl Open {
    pub fn apply(&mut self, line: Line) {
        match line {
            Line::Host(Work::States, id, Standing::Succeeded) => drop(self.0.remove(&id)),
            Line::Host(work, id, Standing::Succeeded) => {
                self.0.entry(id).or_default().retain(|other, _| *other != work && *other != Work::Call);
            }
            Line::Host(work, id, standing) => drop(self.0.entry(id).or_default().insert(work, standing)),
            Line::CommandEnded => self.0.retain(|_, owed| {
                owed.remove(&Work::Call);
                !owed.is_empty()
            }),
            Line::RerunEnded => {}
        }
    }

    fn into_lines(self) -> Vec<Line> {
        let of_host = |(id, owed): (String, BTreeMap<_, _>)| {
            owed.into_iter().map(move |(work, standing)| Line::Host(work, id.clone(), standing))
        };
        self.0.into_iter().flat_map(of_host).collect()
    }
}

impl Standings {
    /// `None` if there is no file.
    pub fn read(&self) -> Result<Option<Open>> {
        let name = self.0.display();
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.context(|| format!("cannot read {name}"))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines();
        match lines.next().map(|first| first.strip_prefix(HEADING)) {
            None | Some(Some(VERSION)) => {}
            Some(Some(other)) => {
                fail!("{name} has version {other} and this brine reads {VERSION}; use the brine that wrote it")
            }
            Some(None) => fail!("{name} is damaged; remove it, and name the hosts with a target"),
        }

        let mut open = Open::default();
        // A full disk may have cut a line short. Each write starts on a new one.
        lines.filter_map(|line| serde_json::from_str(line).ok()).for_each(|line| open.apply(line));
        Ok(Some(open))
    }

    /// `None` while it has no line.
    pub fn last_written(&self) -> Option<SystemTime> {
        self.0.metadata().ok().filter(|found| found.len() > 0)?.modified().ok()
    }

    /// `lines` is called under the lock.
    pub fn add(&self, lines: impl FnOnce() -> Vec<Line>) -> Result<()> {
        let writing = || format!("cannot write {}", self.0.display());
        let (mut file, length) = self.lock().context(writing)?;
        let lines = lines();
        let heading = if length == 0 { format!("{HEADING}{VERSION}") } else { String::new() };
        file.write_all((heading + &spell(&lines)).as_bytes()).context(writing)?;

        if length > LONG_FILE && lines.iter().any(|line| !matches!(line, Line::Host(..))) {
            let lines = self.read()?.unwrap_or_default().into_lines();
            user_file::replace(&self.0, format!("{HEADING}{VERSION}{}", spell(&lines)))?;
        }
        Ok(())
    }

    /// Also gives its length.
    fn lock(&self) -> io::Result<(File, u64)> {
        if !self.0.exists() {
            fs::create_dir_all(self.0.parent().unwrap_or(&self.0))?;
        }
        loop {
            let file = OpenOptions::new().append(true).create(true).mode(0o600).open(&self.0)?;
            // Where the file system has no locks, only a line that is added during a rewrite can be lost.
            file.lock().ok();
            let found = file.metadata()?;
            // Another command may have replaced it meanwhile.
            if found.nlink() > 0 {
                return Ok((file, found.len()));
            }
        }
    }
}

fn spell(lines: &[Line]) -> String {
    lines.iter().filter_map(|line| serde_json::to_string(line).ok()).map(|line| format!("\n{line}")).collect()
}
