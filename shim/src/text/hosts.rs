//! `/etc/hosts`, laid out as Salt does.

use std::net::IpAddr;
use std::path::PathBuf;

use brine_wire::{Result, fail};

use super::edit::{self, BackupSuffix, TextFile};
use crate::{Controller, Host};

/// All that the file says of one address, or with none, a comment line.
pub struct Entry {
    pub address: String,
    pub names: Vec<String>,
    pub comment: Option<String>,
}

pub struct Hosts {
    file: TextFile,
    text: String,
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
    fn line(&self) -> String {
        let fields = format!("{}\t\t{}", self.address, self.names.join(" "));
        match &self.comment {
            Some(comment) if self.address.is_empty() => comment.clone(),
            Some(comment) => format!("{fields}\t\t# {comment}"),
            None => fields.trim_end().into(),
        }
    }
}

fn check(address: &str, names: &[String]) -> Result<()> {
    if address.split('%').next().is_none_or(|bare| bare.parse::<IpAddr>().is_err())
        || address.contains(char::is_whitespace)
    {
        fail!("Invalid IP Address '{address}'");
    }
    if names.iter().any(|name| name.is_empty() || name.contains(['#', '\n'])) {
        fail!("a host name cannot be empty, or hold # or a line break");
    }
    Ok(())
}

impl Hosts {
    pub fn path(controller: &Controller) -> Result<PathBuf> {
        TextFile::configured(controller, "hosts.file", "/etc/hosts")
    }

    pub fn open(controller: &Controller) -> Result<Self> {
        let file = TextFile::open_or_empty(&Self::path(controller)?)?;
        Ok(Self { text: file.text.clone(), file })
    }

    pub fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for entry in self.text.lines().filter_map(parse) {
            match entries.iter_mut().find(|known| known.address == entry.address && !entry.address.is_empty()) {
                Some(known) => {
                    known.names.extend(entry.names);
                    known.comment = entry.comment.or(known.comment.take());
                }
                None => entries.push(entry),
            }
        }
        entries
    }

    pub fn entry(&self, address: &str) -> Option<Entry> {
        self.entries().into_iter().find(|entry| entry.address == address)
    }

    /// `names` may be several, with spaces.
    pub fn has(&self, address: &str, names: &str) -> bool {
        self.entry(address)
            .is_some_and(|entry| names.split_whitespace().all(|name| entry.names.iter().any(|known| known == name)))
    }

    pub fn add(&mut self, address: &str, name: &str) -> Result<()> {
        check(address, &[name.into()])?;
        self.rewrite(address, |entry| entry.names.push(name.into()));
        Ok(())
    }

    pub fn set_comment(&mut self, address: &str, comment: &str) {
        self.rewrite(address, |entry| entry.comment = Some(comment.replace('\n', " ")));
    }

    /// Lays the whole file out anew, with one line for each address.
    fn rewrite(&mut self, address: &str, edit: impl FnOnce(&mut Entry)) {
        let mut entries = self.entries();
        if !entries.iter().any(|entry| entry.address == address) {
            entries.push(Entry { address: address.into(), names: Vec::new(), comment: None });
        }
        if let Some(entry) = entries.iter_mut().find(|entry| entry.address == address) {
            edit(entry);
        }
        self.text = edit::joined(&entries.iter().map(Entry::line).collect::<Vec<_>>(), &self.text);
    }

    pub fn remove(&mut self, address: &str, names: &str) {
        self.replace_lines(address, |mut entry| {
            entry.names.retain(|known| !names.split_whitespace().any(|name| name == known));
            let comment = entry.comment.map(|comment| format!("# {comment}")).unwrap_or_default();
            (!entry.names.is_empty()).then(|| format!("{address}\t\t{} {comment}", entry.names.join(" ")))
        });
    }

    /// Gives the address exactly these names, on one line.
    pub fn set(&mut self, address: &str, names: Vec<String>, comment: Option<String>) -> Result<()> {
        check(address, &names)?;
        let mut line = (!names.is_empty()).then(|| Entry { address: address.into(), names, comment }.line());
        self.replace_lines(address, |_| line.take());
        self.text += &edit::joined(line.as_slice(), &self.text);
        Ok(())
    }

    fn replace_lines(&mut self, address: &str, mut replacement: impl FnMut(Entry) -> Option<String>) {
        let kept = |line: &str| {
            parse(line).filter(|entry| entry.address == address).map_or(Some(line.into()), &mut replacement)
        };
        self.text = edit::joined(&self.text.lines().filter_map(kept).collect::<Vec<_>>(), &self.text);
    }

    pub fn save(&self, host: &Host) -> Result<()> {
        if self.text == self.file.text { Ok(()) } else { self.file.save(host, &self.text, &BackupSuffix(None)) }
    }
}
