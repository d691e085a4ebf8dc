//! The `hosts` functions and the `host` states: `/etc/hosts`, spaced as Salt does.
//!
//! Lines that share an address stay apart, and read as one entry.

mod functions;
mod states;

use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::path::PathBuf;

use brine_wire::{Result, fail};

use crate::text::edit::{self, BackupSuffix, TextFile};
use crate::text::{check_one_line, split_lines};
use crate::{Controller, Host};

/// What the file says of one address, or with none, a comment line.
#[derive(Clone)]
pub struct Entry {
    /// Empty for a comment line.
    pub address: String,
    pub names: Vec<String>,
    pub comment: Option<String>,
}

struct Line {
    text: String,
    /// A blank line has none.
    entry: Option<Entry>,
}

pub struct Hosts {
    file: TextFile,
    lines: Vec<Line>,
    is_changed: bool,
    /// Salt lays out every line anew when it adds a name or a comment.
    is_respaced: bool,
}

fn parse(line: &str) -> Option<Entry> {
    if line.trim_start().starts_with('#') {
        return Some(Entry { address: String::new(), names: Vec::new(), comment: Some(line.trim().into()) });
    }
    let (fields, comment) = line.split_once('#').unwrap_or((line, ""));
    let mut words = fields.split_whitespace().map(String::from);
    let comment = Some(comment.trim().to_owned()).filter(|comment| !comment.is_empty());
    Some(Entry { address: words.next()?, names: words.collect(), comment })
}

impl Entry {
    fn text(&self) -> String {
        let fields = format!("{}\t\t{}", self.address, self.names.join(" "));
        match &self.comment {
            Some(comment) if self.address.is_empty() => comment.clone(),
            Some(comment) => format!("{fields}\t\t# {comment}"),
            None => fields.trim_end().into(),
        }
    }

    fn absorb(&mut self, later: &Self) {
        self.names.extend_from_slice(&later.names);
        self.comment = later.comment.clone().or(self.comment.take());
    }
}

impl Line {
    fn of(entry: Entry) -> Self {
        Self { text: entry.text(), entry: Some(entry) }
    }

    fn is_for(&self, address: &str) -> bool {
        !address.is_empty() && self.entry.as_ref().is_some_and(|entry| entry.address == address)
    }
}

fn check_address(address: &str) -> Result<()> {
    let is_valid = address.split('%').next().is_some_and(|bare| bare.parse::<IpAddr>().is_ok());
    if !is_valid || address.contains(|c: char| c.is_whitespace() || c.is_control() || c == '#') {
        fail!("Invalid IP Address '{address}'");
    }
    Ok(())
}

/// The names in text that may hold several, with spaces between them.
fn names_in(text: &str) -> Result<Vec<String>> {
    if text.trim().is_empty() || text.trim().contains(['#', '\n', '\r', '\0']) {
        fail!("a host name cannot be empty, or hold #, a line break or a NUL");
    }
    Ok(text.split_whitespace().map(String::from).collect())
}

/// A comment as it will read once it is written.
fn comment_in(text: &str) -> Result<Option<String>> {
    let comment = split_lines(text.trim()).join(" ");
    check_one_line("a comment", &comment)?;
    Ok((!comment.is_empty()).then_some(comment))
}

impl Hosts {
    pub fn path(controller: &Controller) -> Result<PathBuf> {
        TextFile::configured(controller, "hosts.file", "/etc/hosts")
    }

    pub fn open(controller: &Controller) -> Result<Self> {
        let file = TextFile::open_or_empty(&Self::path(controller)?)?;
        let lines = file.text.lines().map(|line| Line { text: line.into(), entry: parse(line) }).collect();
        Ok(Self { file, lines, is_changed: false, is_respaced: false })
    }

    /// Each address once, and each comment line.
    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut places = HashMap::<&str, usize>::new();
        for entry in self.lines.iter().filter_map(|line| line.entry.as_ref()) {
            match places.get(entry.address.as_str()) {
                Some(&place) if !entry.address.is_empty() => entries[place].absorb(entry),
                _ => {
                    places.insert(&entry.address, entries.len());
                    entries.push(entry.clone());
                }
            }
        }
        entries
    }

    pub fn entry(&self, address: &str) -> Option<Entry> {
        let mut parts = self.lines.iter().filter(|line| line.is_for(address)).filter_map(|line| line.entry.as_ref());
        let mut entry = parts.next()?.clone();
        for later in parts {
            entry.absorb(later);
        }
        Some(entry)
    }

    /// Those of `names` that the address does not have.
    pub fn lacking(&self, address: &str, names: &[String]) -> Vec<String> {
        let mut known: HashSet<_> = self.entry(address).into_iter().flat_map(|entry| entry.names).collect();
        names.iter().filter(|name| known.insert(name.to_string())).cloned().collect()
    }

    /// Returns whether it lacked any of them.
    pub fn add(&mut self, address: &str, names: &[String]) -> Result<bool> {
        let names = self.lacking(address, names);
        if names.is_empty() {
            return Ok(false);
        }
        check_address(address)?;
        match self.lines.iter_mut().rfind(|line| line.is_for(address)).and_then(|line| line.entry.as_mut()) {
            Some(entry) => entry.names.extend(names),
            None => self.lines.push(Line::of(Entry { address: address.into(), names, comment: None })),
        }
        self.is_changed = true;
        self.is_respaced = true;
        Ok(true)
    }

    /// Returns whether that changed anything.
    pub fn set_comment(&mut self, address: &str, comment: &str) -> Result<bool> {
        let comment = comment_in(comment)?;
        if self.entry(address).is_none_or(|entry| entry.comment == comment) {
            return Ok(false);
        }
        let lines = self.lines.iter_mut().filter(|line| line.is_for(address));
        let mut entries = lines.filter_map(|line| line.entry.as_mut());
        if comment.is_none() {
            for entry in entries {
                entry.comment = None;
            }
        } else if let Some(last) = entries.next_back() {
            last.comment = comment;
        }
        self.is_changed = true;
        self.is_respaced = true;
        Ok(true)
    }

    /// Takes the names from each address that `applies` to, and returns those that had any.
    pub fn remove(&mut self, names: &[String], applies: impl Fn(&str) -> bool) -> Vec<String> {
        let mut addresses = Vec::new();
        let mut seen = HashSet::new();
        self.lines.retain_mut(|line| {
            let Some(entry) = line.entry.as_mut().filter(|entry| applies(&entry.address)) else { return true };
            if entry.names.extract_if(.., |name| names.contains(name)).count() == 0 {
                return true;
            }
            if seen.insert(entry.address.clone()) {
                addresses.push(entry.address.clone());
            }
            let comment = entry.comment.as_ref().map(|comment| format!("# {comment}")).unwrap_or_default();
            line.text = format!("{}\t\t{} {comment}", entry.address, entry.names.join(" "));
            !entry.names.is_empty()
        });
        self.is_changed |= !addresses.is_empty();
        addresses
    }

    /// Gives the address exactly these names, on one line. With no `comment`, it keeps its own.
    pub fn set(&mut self, address: &str, names: Vec<String>, comment: Option<&str>) -> Result<()> {
        check_address(address)?;
        let comment = match comment {
            Some(text) => comment_in(text)?,
            None => self.entry(address).and_then(|entry| entry.comment),
        };
        let place = self.lines.iter().position(|line| line.is_for(address)).unwrap_or(self.lines.len());
        self.lines.retain(|line| !line.is_for(address));
        if !names.is_empty() {
            self.lines.insert(place, Line::of(Entry { address: address.into(), names, comment }));
        }
        self.is_changed = true;
        Ok(())
    }

    pub fn save(&self, host: &Host) -> Result<()> {
        let lines: Vec<_> = if self.is_respaced {
            self.lines.iter().filter_map(|line| line.entry.as_ref()).map(Entry::text).collect()
        } else {
            self.lines.iter().map(|line| line.text.clone()).collect()
        };
        let text = edit::joined(&lines, &self.file.text);
        if self.is_changed && text != self.file.text {
            self.file.save(host, &text, &BackupSuffix(None))
        } else {
            Ok(())
        }
    }
}
