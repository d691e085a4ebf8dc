//! The table of what is mounted at boot.

use std::collections::BTreeSet;
use std::path::Path;

use brine_wire::{CallError, Result};

use super::unescaped;
use crate::host::config_files::write_config;
use crate::host::values;
use crate::{Host, text};

pub const DEFAULT: &str = "/etc/fstab";

/// File systems whose device does not tell one mount from another.
const BY_MOUNT_POINT: [&str; 14] = [
    "none",
    "tmpfs",
    "sysfs",
    "proc",
    "fusectl",
    "debugfs",
    "securityfs",
    "devtmpfs",
    "cgroup",
    "nfs",
    "nfs4",
    "glusterfs",
    "btrfs",
    "ceph",
];
/// The fields of a line, as `match_on` names them.
const FIELDS: [&str; 6] = ["device", "name", "fstype", "opts", "dump", "pass_num"];

#[derive(Clone)]
pub struct Entry {
    pub device: String,
    /// The mount point.
    pub name: String,
    pub fstype: String,
    pub opts: Vec<String>,
    pub dump: String,
    pub pass_num: String,
}

/// Each item may hold several options, with commas between.
pub fn options(items: &[String]) -> Vec<String> {
    let all = items.iter().flat_map(|item| item.split(',')).map(str::trim).filter(|option| !option.is_empty());
    let all: Vec<_> = all.map(String::from).collect();
    if all.is_empty() { vec!["defaults".into()] } else { all }
}

/// Without a final slash, unless it is the root.
pub fn trimmed(path: &str) -> &str {
    match path.trim_end_matches('/') {
        "" => path,
        rest => rest,
    }
}

/// A device or a path without its escapes, the quotes of `UUID="..."` and a final slash.
fn plain(text: &str) -> String {
    trimmed(&unescaped(text).replace("\\ ", " ").replace('"', "")).into()
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line
            .trim_start_matches('\u{feff}')
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'))
            .map(unescaped);
        Some(Self {
            device: words.next()?,
            name: words.next()?,
            fstype: words.next()?,
            opts: options(words.next().as_slice()),
            dump: words.next().unwrap_or("0".into()),
            pass_num: words.next().unwrap_or("0".into()),
        })
    }

    /// An empty field would shift the others, and a host may not boot from such a table.
    pub fn check(&self) -> Result<()> {
        let opts = self.opts.join(",");
        let fields = [
            ("the device", &self.device),
            ("the mount point", &self.name),
            ("the type", &self.fstype),
            ("opts", &opts),
        ];
        for (what, value) in fields {
            values::filled_line(what, value)?;
            if value.starts_with('#') {
                return Err(CallError::bad_argument(format_args!("{what} cannot start with '#'")));
            }
        }
        Ok(())
    }

    /// Without an ending.
    fn line(&self) -> String {
        let escaped = |text: &str| text.replace("\\ ", " ").replace(' ', "\\040").replace('\t', "\\011");
        let device = escaped(&self.device);
        let name = escaped(&self.name);
        let fstype = escaped(&self.fstype);
        let opts = escaped(&self.opts.join(","));
        format!("{device}\t\t{name}\t{fstype}\t{opts}\t{} {}", self.dump, self.pass_num)
    }

    fn agrees(&self, other: &Self, field: &str) -> bool {
        match field {
            "device" => plain(&self.device) == plain(&other.device),
            "name" => plain(&self.name) == plain(&other.name),
            "fstype" => self.fstype == other.fstype,
            "opts" => BTreeSet::from_iter(&self.opts) == BTreeSet::from_iter(&other.opts),
            "dump" => self.dump == other.dump,
            _ => self.pass_num == other.pass_num,
        }
    }

    /// Whether `other` is the line for the same mount, going by the fields in `match_on`.
    pub fn replaces(&self, other: &Self, match_on: &[String]) -> bool {
        let automatic = if BY_MOUNT_POINT.contains(&self.fstype.as_str()) { "name" } else { "device" };
        match_on.iter().all(|field| self.agrees(other, if field == "auto" { automatic } else { field }))
    }
}

pub fn entries(config: &Path) -> Result<Vec<Entry>> {
    Ok(text::read_or_empty(config)?.lines().filter_map(Entry::parse).collect())
}

/// The new text of the table.
pub struct Edit {
    /// It adds a line, and changes none.
    pub is_new: bool,
    content: String,
}

impl Edit {
    pub fn apply(&self, host: &Host, config: &Path) -> Result<()> {
        write_config(host, config, &self.content)
    }
}

/// The edit that puts `entry` in the table. `None` where it is there, or with `keep_existing`, any for the same mount.
pub fn with(config: &Path, entry: &Entry, match_on: &[String], keep_existing: bool) -> Result<Option<Edit>> {
    if match_on.is_empty() || match_on.iter().any(|field| field != "auto" && !FIELDS.contains(&field.as_str())) {
        return Err(CallError::bad_argument(format_args!("match_on takes auto, or some of {}", FIELDS.join(", "))));
    }
    entry.check()?;

    let old = text::read_or_empty(config)?;
    let ending = text::ending(&old);
    let mut content = String::new();
    let mut is_new = true;
    for line in text::lines(&old) {
        let found = Entry::parse(line).filter(|found| entry.replaces(found, match_on));
        is_new &= found.is_none();
        let is_outdated =
            found.is_some_and(|found| !keep_existing && !FIELDS.iter().all(|field| entry.agrees(&found, field)));
        if is_outdated {
            content += &(entry.line() + comment_of(line) + ending);
        } else {
            content += line;
        }
    }

    if is_new {
        if !content.is_empty() && !content.ends_with('\n') {
            content += ending;
        }
        content += &(entry.line() + ending);
    }
    Ok((content != old).then_some(Edit { is_new, content }))
}

/// The comment at the end of an entry's line, with the space before it.
fn comment_of(line: &str) -> &str {
    let line = text::without_ending(line);
    let start = line.match_indices('#').map(|(index, _)| index).find(|index| line[..*index].ends_with([' ', '\t']));
    start.map_or("", |start| &line[start - 1..])
}

/// The edit that removes a mount point's lines. `None` where the table has none.
pub fn without(config: &Path, name: &str, device: Option<&str>) -> Result<Option<Edit>> {
    values::filled_line("the mount point", name)?;
    let is_meant = |found: Entry| {
        plain(&found.name) == plain(name) && device.is_none_or(|device| plain(device) == plain(&found.device))
    };
    let old = text::read_or_empty(config)?;
    let content: String =
        text::lines(&old).into_iter().filter(|line| !Entry::parse(line).is_some_and(is_meant)).collect();
    Ok((content != old).then_some(Edit { is_new: false, content }))
}
