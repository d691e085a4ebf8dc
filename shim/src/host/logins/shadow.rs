//! Password hashes and their ageing, in `/etc/shadow`.

use std::path::Path;

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result};

use crate::host::process::Command;
use crate::{Host, text};

/// The hash of an account that has never had a password.
pub const UNSET: &str = "!";

/// A number of days in an entry.
#[derive(Clone, Copy)]
pub struct Ageing {
    /// Its name in `user.present`.
    pub argument: &'static str,
    /// Its name in `shadow.info`.
    key: &'static str,
    flag: &'static str,
    position: usize,
}

pub const DATE: Ageing = Ageing { argument: "date", key: "lstchg", flag: "--lastday", position: 0 };
pub const MIN: Ageing = Ageing { argument: "mindays", key: "min", flag: "--mindays", position: 1 };
pub const MAX: Ageing = Ageing { argument: "maxdays", key: "max", flag: "--maxdays", position: 2 };
pub const WARN: Ageing = Ageing { argument: "warndays", key: "warn", flag: "--warndays", position: 3 };
pub const INACTIVE: Ageing = Ageing { argument: "inactdays", key: "inact", flag: "--inactive", position: 4 };
pub const EXPIRE: Ageing = Ageing { argument: "expire", key: "expire", flag: "--expiredate", position: 5 };

#[derive(Clone, Default)]
pub struct Entry {
    pub name: String,
    pub hash: String,
    days: Vec<i64>,
}

impl Entry {
    /// -1 where the field is empty.
    pub fn days(&self, field: Ageing) -> i64 {
        self.days.get(field.position).copied().unwrap_or(-1)
    }

    /// Salt's `shadow.info`, which for no entry has empty text throughout.
    pub fn describe(&self) -> Dict {
        let mut described = dict! { "name" => &self.name, "passwd" => &self.hash };
        for field in [DATE, MIN, MAX, WARN, INACTIVE, EXPIRE] {
            drop(if self.name.is_empty() {
                described.insert(field.key, "")
            } else {
                described.insert(field.key, self.days(field))
            });
        }
        described
    }
}

pub fn all() -> Result<Vec<Entry>> {
    let entry = |line: &str| {
        let mut fields = line.split(':');
        let (name, hash) = (fields.next()?.into(), fields.next()?.into());
        Some(Entry { name, hash, days: fields.map(|days| days.parse().unwrap_or(-1)).collect() })
    };
    Ok(text::read_or_empty(Path::new("/etc/shadow"))?.lines().filter_map(entry).collect())
}

pub fn find(name: &str) -> Result<Entry> {
    Ok(all()?.into_iter().find(|entry| entry.name == name).unwrap_or_default())
}

pub fn check_hash(hash: &str) -> Result<()> {
    match hash.contains([':', '\n', '\r']) {
        true => Err(CallError::bad_argument("a password hash cannot hold a colon or a line break")),
        false => Ok(()),
    }
}

impl Host {
    /// The hash travels on the tool's input, where other users cannot see it.
    pub fn set_password_hash(&self, name: &str, hash: &str) -> Result<()> {
        check_hash(hash)?;
        let line = format!("{}:{hash}\n", super::existing_user(name)?.name);
        self.run(&Command::new("chpasswd").arg("-e").stdin(line))?.checked().map(drop)
    }

    pub fn set_ageing(&self, name: &str, field: Ageing, days: &str) -> Result<()> {
        self.account_tool("chage", &[field.flag, days], name)
    }

    pub fn set_password_lock(&self, name: &str, locked: bool) -> Result<()> {
        self.account_tool("usermod", &[if locked { "--lock" } else { "--unlock" }], name)
    }
}
