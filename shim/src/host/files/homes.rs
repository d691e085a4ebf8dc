//! A text file that belongs to an account, such as those in `~/.ssh`.

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Result, fail};

use super::{Access, parent, resolve, stat};
use crate::host::accounts::{self, User};
use crate::{Host, text};

pub struct AccountFile {
    pub path: PathBuf,
    pub lines: Vec<String>,
    ending: &'static str,
    owner: Option<User>,
}

impl AccountFile {
    /// `pattern` is relative to the home, and may hold sshd's `%h`, `%u` and `%%`. A missing file reads as empty.
    pub fn open(user: Option<&str>, pattern: &str) -> Result<Self> {
        let missing = |name| CallError::blocked(format_args!("User {name} does not exist"));
        let owner = user.map(|name| accounts::user(name).ok_or_else(|| missing(name))).transpose()?;
        let path = match &owner {
            Some(user) => in_home(user, pattern)?,
            None if pattern.starts_with('/') => pattern.into(),
            None => fail!("If not specifying a \"user\", specify an absolute \"config\"."),
        };

        resolve(&path)?;
        if stat(&path)?.is_some_and(|found| !found.is_file()) {
            fail!("{} is not a regular file", path.display());
        }
        let text = text::read_or_empty(&path)?;
        // OpenSSH cannot read a line that starts with a byte order mark, so that is not kept.
        let lines = text.trim_start_matches('\u{feff}').lines().map(String::from).collect();
        Ok(Self { path, lines, ending: text::ending(&text), owner })
    }

    /// Why it cannot be written yet.
    pub fn obstacle(&self) -> Option<String> {
        let home = Path::new(&self.owner.as_ref()?.home);
        (self.path.starts_with(home) && !home.is_dir())
            .then(|| format!("the home directory {} does not exist", home.display()))
    }

    /// A new file of an account is private to it, and one of no account is readable by all.
    pub fn save(&self, host: &Host) -> Result<()> {
        if let Some(obstacle) = self.obstacle() {
            return Err(CallError::blocked(obstacle));
        }
        let access = |private, public| {
            self.owner.as_ref().map_or(Access::mode(public), |user| Access::mode(private).owned_by(user))
        };

        let mut made: Vec<_> = self.path.ancestors().take_while(|path| !path.exists()).collect();
        made.reverse();
        host.make_folders(parent(&self.path), access(0o700, 0o755))?;
        let access = if self.path.exists() { Access::KEEP } else { access(0o600, 0o644) };
        host.write_file(&self.path, text::encode(&text::edit::joined(&self.lines, self.ending)), access)?;
        if !made.is_empty() {
            host.restore_labels(&made);
        }
        Ok(())
    }
}

fn in_home(user: &User, pattern: &str) -> Result<PathBuf> {
    let mut parts = Vec::new();
    for part in pattern.split("%%") {
        if part.replace("%h", "").replace("%u", "").contains('%') {
            fail!("'config' may hold only the tokens %h, %u and %%");
        }
        parts.push(part.replace("%h", &user.home).replace("%u", &user.name));
    }
    Ok(Path::new(&user.home).join(parts.join("%")))
}
