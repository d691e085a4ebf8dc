//! Home folders, which `useradd` and `usermod` may leave half made.

use std::path::{Path, PathBuf};

use brine_wire::{Result, fail};

use crate::Host;
use crate::host::process::Command;
use crate::host::{accounts, files, kernel};

/// A home that `useradd` is about to make, and the folder that it copies there.
pub(super) struct NewHome {
    path: PathBuf,
    skeleton: PathBuf,
}

impl NewHome {
    /// `None` where the user or the folder exists already, so that `useradd` makes nothing.
    pub fn expected(host: &Host, name: &str, home: Option<&str>) -> Result<Option<Self>> {
        let defaults = kernel::assignments(&host.inspect(&Command::new("useradd").arg("-D"))?.text());
        let default = |key: &str, usual: &str| PathBuf::from(defaults.get(key).map_or(usual, String::as_str));
        let path = home.map_or_else(|| default("HOME", "/home").join(name), PathBuf::from);
        files::resolve(&path)?;
        let is_new = matches!(files::lstat(&path), Ok(None)) && accounts::user(name).is_none();
        Ok(is_new.then(|| Self { path, skeleton: default("SKEL", "/etc/skel") }))
    }

    /// On a full disk `useradd` keeps the account, and may even succeed. It is taken back, so that the next run
    /// starts afresh.
    pub fn keep_if_whole(&self, host: &Host, name: &str) -> Result<()> {
        let was_added = accounts::user(name).is_some_and(|user| Path::new(&user.home) == self.path);
        if !was_added || self.is_whole() {
            return Ok(());
        }
        host.delete_user(name, false, false)?;
        if self.path.is_dir() {
            host.remove(&self.path)?;
        }
        fail!("the home {} could not be made whole, so the user was not kept; is the disk full?", self.path.display())
    }

    fn is_whole(&self) -> bool {
        let size = |path: &Path| path.symlink_metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        let is_copied = |original: &Path| match (size(original), original.strip_prefix(&self.skeleton)) {
            (Some(wanted), Ok(below)) => size(&self.path.join(below)).is_some_and(|copied| copied >= wanted),
            _ => true,
        };
        let originals = files::walk(&self.skeleton, None).unwrap_or_default();
        self.path.is_dir() && originals.iter().all(|entry| is_copied(&entry.path))
    }
}

impl Host {
    /// With `with_contents`, the old home moves too.
    pub fn set_home(&self, name: &str, home: &str, with_contents: bool) -> Result<()> {
        crate::host::values::filled_line("the home", home)?;
        let user = super::existing_user(name)?;
        if !with_contents {
            return self.account_tool("usermod", &["--home", home], &user.name);
        }
        files::resolve(Path::new(home))?;
        let existed = kernel::exists(home);
        let moved = self.account_tool("usermod", &["--home", home, "--move-home"], &user.name);
        // usermod changes the account first. Left so, the next run would take the move for done.
        let is_stranded = kernel::exists(&user.home) && (existed || !kernel::exists(home));
        if moved.is_err() && is_stranded && super::existing_user(name)?.home != user.home {
            self.account_tool("usermod", &["--home", &user.home], &user.name)?;
        }
        moved
    }
}
