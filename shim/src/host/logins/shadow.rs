//! Password hashes and their ageing, in `/etc/shadow`.

use std::fs::OpenOptions;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use brine_data::{Dict, dict};
use brine_wire::{CallError, Context, Result, fail};
use parking_lot::Mutex;
use rustix::fs::FlockOperation;

use crate::host::files::Access;
use crate::host::process::Command;
use crate::{Host, text};

const FILE: &str = "/etc/shadow";
/// What `lckpwdf` locks, and so every tool that writes the account files.
const LOCK: &str = "/etc/.pwd.lock";
const HASH_FIELD: usize = 1;
const FIRST_AGEING_FIELD: usize = 2;
const SECONDS_A_DAY: i64 = 86_400;
/// How `chage` exits for an option that it lacks.
const BAD_USAGE: i32 = 2;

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
    /// Among the ageing fields, which follow the hash.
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
            if self.name.is_empty() {
                described.insert(field.key, "");
            } else {
                described.insert(field.key, self.days(field));
            }
        }
        described
    }
}

pub fn all() -> Result<Vec<Entry>> {
    let entry = |line: &str| {
        let mut fields = line.split(':');
        let name = fields.next()?.into();
        let hash = fields.next()?.into();
        Some(Entry { name, hash, days: fields.map(|days| days.parse().unwrap_or(-1)).collect() })
    };
    Ok(text::read_or_empty(Path::new(FILE))?.lines().filter_map(entry).collect())
}

/// For a user who has none, an entry whose name is empty.
pub fn find(name: &str) -> Result<Entry> {
    Ok(all()?.into_iter().find(|entry| entry.name == name).unwrap_or_default())
}

pub fn check_hash(hash: &str) -> Result<()> {
    if hash.is_empty() {
        return Err(CallError::bad_argument("the password is empty; shadow.del_password allows a login without one"));
    }
    if hash.contains([':', '\n', '\r', '\0']) {
        return Err(CallError::bad_argument("a password hash cannot hold a colon, a line break or a NUL"));
    }
    Ok(())
}

/// A lock on a file belongs to the whole process, so parallel states take turns at this as well.
#[derive(Default)]
struct Turn(Mutex<()>);

impl Host {
    /// The hash travels on the tool's input, where other users cannot see it.
    pub fn set_password_hash(&self, name: &str, hash: &str) -> Result<()> {
        check_hash(hash)?;
        let name = super::existing_user(name)?.name;
        let output = self.run(&Command::new("chpasswd").arg("-e").stdin(format!("{name}:{hash}\n")))?;
        // From shadow 4.19 on, it refuses what it does not know as a hash, even `!!` and `*LK*`.
        if output.success() || !output.error_text().contains("invalid password hash") {
            return output.checked().map(drop);
        }
        let today = jiff::Timestamp::now().as_second() / SECONDS_A_DAY;
        self.edit_entry(&name, &[(HASH_FIELD, hash), (FIRST_AGEING_FIELD + DATE.position, &today.to_string())])
    }

    pub fn set_ageing(&self, name: &str, field: Ageing, days: &str) -> Result<()> {
        // chage would take empty text for "never".
        crate::host::values::filled_line(field.argument, days)?;
        let output = self.run(&Command::new("chage").args([field.flag, days, "--", name]))?;
        // shadow 4.20 has no option for the fewest days, which PAM still obeys.
        let lacks_option = field.position == MIN.position && output.status == BAD_USAGE;
        let field = FIRST_AGEING_FIELD + field.position;
        match days.parse::<i64>() {
            Ok(-1) if lacks_option => self.edit_entry(name, &[(field, "")]),
            Ok(days @ 0..) if lacks_option => self.edit_entry(name, &[(field, &days.to_string())]),
            _ => output.checked().map(drop),
        }
    }

    /// Replaces fields of a user's line, for what the host's tools cannot set.
    fn edit_entry(&self, name: &str, edits: &[(usize, &str)]) -> Result<()> {
        let turn = self.memo::<Turn>();
        let _turn = turn.0.lock();
        let lock = OpenOptions::new().append(true).create(true).mode(0o600).open(LOCK).context(|| LOCK)?;
        rustix::fs::fcntl_lock(&lock, FlockOperation::LockExclusive).context(|| format!("cannot lock {LOCK}"))?;

        let old = text::read(Path::new(FILE))?;
        let mut lines: Vec<Vec<&str>> = text::lines(&old).into_iter().map(|line| line.split(':').collect()).collect();
        let last_ageing_field = FIRST_AGEING_FIELD + EXPIRE.position;
        let Some(fields) = lines.iter_mut().find(|fields| fields[0] == name && fields.len() > last_ageing_field) else {
            fail!("{FILE} has no entry for {name}");
        };
        for (position, value) in edits {
            fields[*position] = value;
        }
        let content: String = lines.iter().map(|fields| fields.join(":")).collect();
        self.write_file(Path::new(FILE), text::encode(&content), Access::KEEP)
    }

    pub fn set_password_lock(&self, name: &str, locked: bool) -> Result<()> {
        self.account_tool("usermod", &[if locked { "--lock" } else { "--unlock" }], name)
    }
}
