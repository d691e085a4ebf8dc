//! Owner, group and mode: as a user writes them, as they compare with a file's, and how they are set.

use std::fmt;
use std::fs::{File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Context, FromArg, Result};

use super::Extent;
use super::place::Place;
use crate::Host;
use crate::host::accounts;
use crate::host::os;
use crate::host::umask::Umask;

const SET_UID: u32 = 0o4000;
const SET_GID: u32 = 0o2000;

/// Permission bits. The argument is in octal digits, as text or as the number that YAML makes of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    pub fn of(found: &Metadata) -> Self {
        Self(found.mode() & 0o7777)
    }

    pub fn for_new_file() -> Self {
        Self(0o666 & !Umask::current().0)
    }

    /// The mode of a file that passes to this user and group. It does not run as an account that never chose to.
    pub fn handed_over(found: &Metadata, uid: u32, gid: u32) -> Self {
        let dropped = if found.is_dir() {
            0
        } else if uid != found.uid() {
            SET_UID | SET_GID
        } else if gid != found.gid() {
            SET_GID
        } else {
            0
        };
        Self(Self::of(found).0 & !dropped)
    }

    /// For a folder that holds a file with this mode: whoever may use the file may enter.
    pub fn searchable(self) -> Self {
        const EXECUTE: u32 = 0o111;
        let mut bits = self.0 & 0o777;
        for class in [0o700, 0o070, 0o007] {
            if self.0 & class != 0 {
                bits |= class & EXECUTE;
            }
        }
        Self(bits)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04o}", self.0)
    }
}

impl From<Mode> for Value {
    fn from(mode: Mode) -> Self {
        mode.to_string().into()
    }
}

impl FromArg for Mode {
    fn from_arg(value: Value) -> Result<Self, String> {
        let digits = value.to_string().trim_matches(['"', '\'']).replace("0o", "0");
        let bits = u32::from_str_radix(&digits, 8).ok().filter(|bits| *bits <= 0o7777);
        bits.map(Self).ok_or_else(|| "a mode in octal digits, such as '0644'".into())
    }
}

/// A user or a group, by name or by number.
#[derive(Clone, Debug, PartialEq)]
pub struct Account(pub Value);

impl FromArg for Account {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Int(_) | Value::Str(_) => Ok(Self(value)),
            Value::Bool(false) => Ok("".into()),
            other => Err(format!("a name or a number, not {}", other.kind())),
        }
    }
}

impl From<&str> for Account {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl Account {
    pub fn uid(&self) -> Option<u32> {
        self.id(|name| accounts::user(name).map(|user| user.uid))
    }

    pub fn gid(&self) -> Option<u32> {
        self.id(|name| accounts::group(name).map(|group| group.gid))
    }

    /// A name wins over a number. The largest number is no id: to `chown` it means "leave it as it is".
    fn id(&self, by_name: impl Fn(&str) -> Option<u32>) -> Option<u32> {
        self.0.as_str().and_then(by_name).or_else(|| self.0.to_string().parse().ok().filter(|id| *id != u32::MAX))
    }
}

/// The user's name, or the number where it has none.
pub fn user_name(uid: u32) -> Value {
    accounts::user_by_id(uid).map_or(uid.into(), |user| user.name.into())
}

pub fn group_name(gid: u32) -> Value {
    accounts::group_by_id(gid).map_or(gid.into(), |group| group.name.into())
}

/// What to set. A part left out stays as it is, or for something new, is the system's default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub uid: Option<u32>,
    pub gid: Option<u32>,
    pub mode: Option<Mode>,
}

impl Access {
    pub const KEEP: Self = Self { uid: None, gid: None, mode: None };

    pub fn mode(bits: u32) -> Self {
        Self { mode: Some(Mode(bits)), ..Self::KEEP }
    }

    pub fn owned_by(self, user: &accounts::User) -> Self {
        Self { uid: Some(user.uid), gid: Some(user.gid), ..self }
    }

    pub fn of(found: &Metadata) -> Self {
        Self { uid: Some(found.uid()), gid: Some(found.gid()), mode: Some(Mode::of(found)) }
    }

    pub fn or(self, other: Self) -> Self {
        Self { uid: self.uid.or(other.uid), gid: self.gid.or(other.gid), mode: self.mode.or(other.mode) }
    }

    /// With what it leaves out taken from the file that it is applied to, or that is replaced.
    pub fn over(self, old: &Metadata) -> Self {
        let uid = self.uid.unwrap_or(old.uid());
        let gid = self.gid.unwrap_or(old.gid());
        Self { uid: Some(uid), gid: Some(gid), mode: self.mode.or(Some(Mode::handed_over(old, uid, gid))) }
    }

    /// With the mode of `original`, unless it has one. The copy is the shim's own, unless it names an owner.
    pub fn for_copy_of(self, original: &Metadata) -> Self {
        let uid = self.uid.unwrap_or(rustix::process::geteuid().as_raw());
        let gid = self.gid.unwrap_or(rustix::process::getegid().as_raw());
        Self { mode: self.mode.or(Some(Mode::handed_over(original, uid, gid))), ..self }
    }

    /// The descriptor may be one that was opened with `O_PATH`.
    pub(super) fn apply(self, file: &File) -> io::Result<()> {
        let found = file.metadata()?;
        let uid = self.uid.filter(|uid| *uid != found.uid());
        let gid = self.gid.filter(|gid| *gid != found.gid());
        let new_owner = uid.is_some() || gid.is_some();
        if new_owner {
            os::set_owner(file, uid, gid)?;
        }

        // A change of owner clears the set-id bits, also those that are to stay.
        let mode = self.over(&found).mode.unwrap_or(Mode::of(&found));
        if found.is_symlink() || (mode == Mode::of(&found) && !new_owner) {
            return Ok(());
        }
        let bits = os::mode(mode.0);
        match rustix::fs::fchmod(file, bits) {
            // `fchmod` refuses a descriptor that was opened with `O_PATH`.
            Err(rustix::io::Errno::BADF) => Ok(rustix::fs::chmod(format!("/proc/self/fd/{}", file.as_raw_fd()), bits)?),
            done => Ok(done?),
        }
    }
}

/// A state's `user`, `group` and `mode`, looked up once.
#[derive(Clone, Debug, Default)]
pub struct Perms {
    user: Option<Account>,
    group: Option<Account>,
    access: Access,
}

impl Perms {
    pub fn new(user: Option<Account>, group: Option<Account>, mode: Option<Mode>) -> Self {
        let user = user.filter(|user| user.0 != *"");
        let group = group.filter(|group| group.0 != *"");
        let uid = user.as_ref().and_then(Account::uid);
        let gid = group.as_ref().and_then(Account::gid);
        Self { user, group, access: Access { uid, gid, mode } }
    }

    /// With no user it is the shim's own, and with no group the user's.
    pub fn with_default_owner(user: Option<Account>, group: Option<Account>, mode: Option<Mode>) -> Self {
        let user = user.unwrap_or_else(|| Account(user_name(rustix::process::geteuid().as_raw())));
        let primary = || Some(Account(group_name(accounts::user_by_id(user.uid()?)?.gid)));
        let group = group.or_else(primary);
        Self::new(Some(user), group, mode)
    }

    /// `user:group`.
    pub fn owner(&self) -> String {
        let shown = |account: &Option<Account>| account.as_ref().map(|account| account.0.to_string());
        format!("{}:{}", shown(&self.user).unwrap_or_default(), shown(&self.group).unwrap_or_default())
    }

    pub fn mode(&self) -> Option<Mode> {
        self.access.mode
    }

    pub fn with_mode(&self, mode: Option<Mode>) -> Self {
        Self { access: Access { mode, ..self.access }, ..self.clone() }
    }

    /// With the mode of `original`, unless it has one.
    pub fn for_copy_of(&self, original: &Metadata) -> Self {
        self.with_mode(self.access.for_copy_of(original).mode)
    }

    /// Whether setting it on a link would make that one which root refuses to follow.
    pub fn would_discredit(&self, link: &Path) -> bool {
        let Some(uid) = self.access.uid else { return false };
        if !link.is_symlink() {
            return false;
        }
        let Ok(folder) = super::parent(link).canonicalize() else { return false };
        let Ok(end) = link.canonicalize() else { return false };
        !super::place::is_trusted(&folder.join(link.file_name().unwrap_or_default()), uid, &end)
    }

    /// Which account does not exist yet.
    pub fn obstacle(&self) -> Option<String> {
        let mut missing = Vec::new();
        if let Some(user) = &self.user
            && self.access.uid.is_none()
        {
            missing.push(format!("User {} is not available", user.0));
        }
        if let Some(group) = &self.group
            && self.access.gid.is_none()
        {
            missing.push(format!("Group {} is not available", group.0));
        }
        (!missing.is_empty()).then(|| missing.join(" "))
    }

    /// A `Blocked` error where an account does not exist.
    pub fn access(&self) -> Result<Access> {
        match self.obstacle() {
            Some(obstacle) => Err(CallError::blocked(obstacle)),
            None => Ok(self.access),
        }
    }

    /// Salt's `changes` for bringing a file in line. A link has no mode of its own.
    pub fn differences(&self, found: &Metadata) -> Dict {
        let mut changes = Dict::new();
        if let Some(user) = &self.user
            && self.access.uid != Some(found.uid())
        {
            changes.insert("user", &user.0);
        }
        if let Some(group) = &self.group
            && self.access.gid != Some(found.gid())
        {
            changes.insert("group", &group.0);
        }
        if let Some(mode) = self.access.mode
            && mode != Mode::of(found)
            && !found.is_symlink()
        {
            changes.insert("mode", mode);
        }
        changes
    }
}

impl Host {
    /// Sets the owner and mode of what is at `path`. A link there is not followed.
    pub fn set_access(&self, path: &Path, access: Access) -> Result<()> {
        self.keep(path, Extent::Access)?;
        let set = Place::of(path)?.open(os::HANDLE_ONLY, 0).and_then(|handle| access.apply(&handle));
        set.context(|| format!("cannot set the owner or mode of {}{}", path.display(), super::attributes::hint(path)))
    }
}
