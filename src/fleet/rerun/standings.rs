//! How each host stands, kept as it happens so that a command which is killed leaves it right.
//!
//! The file is the line `brine standings 1`, and then a [`Line`] of JSON for each event. Commands add to it under a lock.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::PathBuf;

use brine_wire::{Context, Result, fail};
use serde::{Deserialize, Serialize};

use crate::user_file;

const HEADING: &str = "brine standings ";
const VERSION: &str = "1";
/// When a command ends, a longer file is cut down to what still counts.
const LONG_FILE: u64 = 128 << 10;

pub struct Standings(pub PathBuf);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Work {
    /// A real state run. Only another ends its failure.
    States,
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
    RerunEnded,
}

/// Those that have not succeeded.
type Open = BTreeMap<(Work, String), Standing>;

impl Standings {
    /// `None` if there is no file.
    pub fn read(&self) -> Result<Option<Open>> {
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.context(|| format!("cannot read {}", self.0.display()))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines();
        match lines.next().map(|first| first.strip_prefix(HEADING)) {
            None | Some(Some(VERSION)) => {}
            Some(Some(other)) => {
                fail!(
                    "{} has version {other} and this brine reads {VERSION}; use the brine that wrote it",
                    self.0.display()
                )
            }
            Some(None) => fail!("{} is damaged; remove it, and name the hosts with a target", self.0.display()),
        }

        let mut open = Open::new();
        // A full disk may have cut a line short. Each write starts on a new one.
        for line in lines.filter_map(|line| serde_json::from_str(line).ok()) {
            match line {
                Line::Host(work, id, Standing::Succeeded) => {
                    open.remove(&(Work::Call, id.clone()));
                    open.remove(&(work, id));
                }
                Line::Host(work, id, standing) => drop(open.insert((work, id), standing)),
                Line::CommandEnded => open.retain(|(work, _), _| *work == Work::States),
                Line::RerunEnded => {}
            }
        }
        Ok(Some(open))
    }

    pub fn add(&self, lines: &[Line]) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let writing = || format!("cannot write {}", self.0.display());
        let (mut file, length) = self.lock().context(writing)?;
        let heading = if length == 0 { format!("{HEADING}{VERSION}") } else { String::new() };
        file.write_all((heading + &spell(lines)).as_bytes()).context(writing)?;

        if length > LONG_FILE && !matches!(lines.last(), Some(Line::Host(..))) {
            let open = self.read()?.into_iter().flatten();
            let lines: Vec<_> = open.map(|((work, id), standing)| Line::Host(work, id, standing)).collect();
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
