//! The `file` states, and the arguments that several of them take.

pub mod accumulated;
pub mod additions;
pub mod cached;
mod clean;
mod contents;
mod cosmetics;
pub mod directory;
pub mod edits;
pub mod links;
pub mod managed;
pub mod moves;
pub mod patch;
pub mod presence;
pub mod pruned;
pub mod recurse;
mod selection;
pub mod serialize;
pub mod tidied;
mod wanted;

use std::path::Path;

use brine_data::Dict;
use brine_macros::Params;
use brine_wire::{Result, fail};

use crate::host::files::{self, Account, Mode, Perms};
use crate::source::Templating;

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

#[derive(Params)]
pub struct TemplateArgs {
    template: Option<brine_data::Value>,
    context: Option<Dict>,
    defaults: Option<Dict>,
}

impl TemplateArgs {
    fn is_on(&self) -> bool {
        self.template.as_ref().is_some_and(|engine| engine.is_truthy())
    }

    pub fn templating(&self) -> Option<Templating> {
        let engine = self.template.as_ref().filter(|_| self.is_on())?.to_string();
        Templating::new(Some(&engine), self.defaults.as_ref(), self.context.as_ref())
    }
}
