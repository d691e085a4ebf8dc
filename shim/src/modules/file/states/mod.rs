//! The `file` states, and the arguments that several of them take.

mod accumulated;
mod additions;
mod cached;
mod clean;
mod contents;
pub mod cosmetics;
mod directory;
mod edits;
mod links;
mod managed;
mod moves;
mod patch;
mod presence;
mod pruned;
mod recurse;
mod selection;
mod serialize;
mod tidied;
pub mod wanted;
pub mod writing;

use std::path::Path;

use brine_macros::Params;
use brine_wire::{Result, fail};

use crate::host::files::{self, Account, Mode, Perms};

/// What blocks a state that writes a file into a folder that does not exist.
fn missing_parent(path: &Path) -> Option<String> {
    (!files::parent(path).is_dir()).then(|| "Parent directory not present".into())
}

/// Making room at `backup` must not remove what is to be moved there.
fn check_backup_place(path: &Path, backup: &Path) -> Result<()> {
    if files::holds(backup, path) || files::holds(path, backup) {
        fail!("backupname {} overlaps {}; choose a place beside it", backup.display(), path.display());
    }
    Ok(())
}

#[derive(Params)]
pub struct Owner {
    user: Option<Account>,
    group: Option<Account>,
    /// Salt takes it for `user`.
    owner: Option<Account>,
}

impl Owner {
    fn user(&self) -> Option<Account> {
        self.user.as_ref().or(self.owner.as_ref()).cloned()
    }

    fn perms(&self, mode: Option<Mode>) -> Perms {
        Perms::new(self.user(), self.group.clone(), mode)
    }
}
