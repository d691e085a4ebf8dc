//! `file.symlink` and `file.hardlink`.

use std::fs::{self, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_macros::state;
use brine_wire::{Context, Result, fail};

use super::Owner;
use crate::host::files::{self, AbsPath, Account, Mode, Perms};
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::{Host, Plan, Report};

module!(State "file", undoable: symlink, hardlink);

/// Make sure that `name` is a symbolic link to `target`.
///
/// A file or folder in its place is moved to `backupname`, or removed under `force`. `mode` is for the folders that
/// `makedirs` makes.
#[state(loose, ignores(follow_symlinks, win_owner, win_perms, win_deny_perms, win_inheritance))]
fn symlink(
    name: AbsPath,
    target: PathBuf,
    #[default(false)] force: bool,
    backupname: Option<PathBuf>,
    #[default(false)] makedirs: bool,
    #[flatten] owner: Owner,
    mode: Option<Mode>,
    #[default(false)] atomic: bool,
    #[default(false)] disallow_copy_and_unlink: bool,
    #[default(false)] inherit_user_and_group: bool,
) -> Result<Plan> {
    if target.as_os_str().is_empty() {
        fail!("the argument 'target' is empty");
    }

    let inherited = files::lstat(&name.0)?.filter(|found| inherit_user_and_group && found.is_symlink());
    let user = owner.user().or(inherited.as_ref().map(|found| Account(files::user_name(found.uid()))));
    let group = owner.group.or(inherited.map(|found| Account(files::group_name(found.gid()))));

    let backupname = backupname.filter(|backup| !backup.as_os_str().is_empty());
    if let Some(backup) = backupname.as_ref().filter(|backup| backup.is_relative() && backup.iter().count() != 1) {
        fail!("Backupname must be an absolute path or a file name: {}", backup.display());
    }
    let backup = backupname.map(|backup| files::parent(&name.0).join(backup));

    // A link always replaces a file in one step, so `atomic` only permits the replacement.
    let force = force || (atomic && backup.is_none() && !name.0.is_dir());
    let perms = Perms::with_default_owner(user, group, mode);
    let may_copy_backup = !disallow_copy_and_unlink;
    WantedLink { path: name.0, target, perms, force, makedirs, backup, may_copy_backup }.plan()
}

/// A symbolic link as `file.symlink` or `file.recurse` wants it.
pub struct WantedLink {
    pub path: PathBuf,
    pub target: PathBuf,
    /// The mode is that of new folders above it.
    pub perms: Perms,
    pub force: bool,
    pub makedirs: bool,
    pub backup: Option<PathBuf>,
    /// The backup may be on another file system.
    pub may_copy_backup: bool,
}

impl WantedLink {
    pub fn plan(self) -> Result<Plan> {
        let name = self.path.display();
        let target = self.target.display();
        let found = files::lstat(&self.path)?;
        let forecast = match &found {
            None => {
                Report::new(format!("Symlink {name} to {target} is set for creation"), dict! { "new" => &self.path })
            }
            Some(found) if found.is_symlink() => {
                let present = fs::read_link(&self.path).context(|| &name)?;
                if files::normalize(&present) == files::normalize(&self.target) {
                    return Ok(self.plan_ownership(found));
                }
                Report::new(
                    format!("Link {name} target is set to be changed to {target}"),
                    dict! { "change" => &self.path },
                )
            }
            Some(found) => Report::new(self.forecast_making_way(found)?, Dict::new()),
        };

        files::resolve(files::parent(&self.path))?;
        let done = Report::new(format!("Created new symlink {name} -> {target}"), dict! { "new" => &self.path });
        let obstacle = self.perms.obstacle().or(missing_folder(&self.path, self.makedirs, "symlink"));
        let plan = step(forecast, done, move |host| {
            host.make_folders(files::parent(&self.path), self.perms.access()?)?;
            if let Some(found) = found
                && !found.is_symlink()
            {
                self.make_way(host, &found)?;
            }
            host.symlink(&self.target, &self.path)?;
            host.set_access(&self.path, self.perms.access()?)
        });
        Ok(blocked_if(plan, obstacle))
    }

    /// Moves or removes the file or folder in the link's place. A file with no backup stays until the link replaces it.
    fn make_way(&self, host: &Host, found: &Metadata) -> Result<()> {
        match &self.backup {
            Some(backup) if self.may_copy_backup => host.rename_over(&self.path, backup)?,
            Some(backup) => {
                host.remove(backup)?;
                host.rename_in_one_step(&self.path, backup)?;
            }
            None if found.is_dir() => {
                host.remove(&self.path)?;
            }
            None => {}
        }
        Ok(())
    }

    /// Says what [`Self::make_way`] will do, and fails where it may not.
    fn forecast_making_way(&self, found: &Metadata) -> Result<String> {
        let name = self.path.display();
        let target = self.target.display();
        let end = files::normalize(&files::parent(&self.path).join(&self.target));
        match &self.backup {
            Some(backup) => super::check_backup_place(&self.path, backup)?,
            None if self.force && files::holds(&self.path, &end) => {
                fail!("replacing {name} would remove the target {target}")
            }
            None => {}
        }

        let fate = match &self.backup {
            Some(backup) if !self.force && files::lstat(backup)?.is_some() => {
                fail!("the backup {} exists; set force to True to replace it", backup.display())
            }
            Some(backup) => format!("to be moved to {}", backup.display()),
            None if self.force => "for removal".into(),
            None => {
                let kind = if found.is_dir() { "Directory" } else { "File" };
                fail!("{kind} exists where the symlink {name} should be; set force or backupname")
            }
        };
        Ok(format!("The file or directory {name} is set {fate} to make way for a new symlink targeting {target}"))
    }

    /// The plan for a link that already has the right target.
    fn plan_ownership(self, found: &Metadata) -> Plan {
        let name = self.path.display();
        let owner = self.perms.owner();
        let obstacle = self.perms.obstacle();
        let is_present = format!("The symlink {name} is present");
        if self.perms.differences(found).is_empty() {
            return Plan::settled_as(format!("Symlink {name} is present and owned by {owner}"), is_present);
        }

        let old = format!("{}:{}", files::user_name(found.uid()), files::group_name(found.gid()));
        let comment = format!("{is_present}, but the ownership of the symlink would be changed from {old} to {owner}");
        let done = Report::new(format!("Set ownership of symlink {name} to {owner}"), dict! { "ownership" => owner });
        let forecast = Report::new(comment, dict! { "ownership" => old });
        blocked_if(step(forecast, done, move |host| host.set_access(&self.path, self.perms.access()?)), obstacle)
    }
}

fn missing_folder(path: &Path, makedirs: bool, kind: &str) -> Option<String> {
    let folder = files::parent(path);
    (!makedirs && !folder.is_dir()).then(|| format!("Directory {} for {kind} is not present", folder.display()))
}

/// Make sure that `name` is a hard link to `target`. The owner and `dir_mode` are for the folders of `makedirs`.
#[state(loose)]
fn hardlink(
    name: AbsPath,
    target: AbsPath,
    #[default(false)] force: bool,
    #[default(false)] makedirs: bool,
    #[flatten] owner: Owner,
    dir_mode: Option<Mode>,
) -> Result<Plan> {
    let path = name.0;
    let original = target.0;
    let name = path.display();
    let target = original.display();
    let wanted = files::stat(&original)?.context(|| format!("Target {target} for hard link does not exist"))?;
    if wanted.is_dir() {
        fail!("Unable to hard link from directory {target}");
    }

    let mut done = Report::new(format!("Created new hard link {name} -> {target}"), dict! { "new" => &path });
    let forecast = match files::stat(&path)? {
        None => Report::new(format!("Hard link {name} to {target} is set for creation"), dict! { "new" => &path }),
        Some(found) if found.is_dir() => fail!("Unable to hard link to directory {name}"),
        Some(found) if (found.dev(), found.ino()) == (wanted.dev(), wanted.ino()) => {
            return Ok(Plan::settled(format!("Target of hard link {name} is already pointing to {target}")));
        }
        Some(found) if found.nlink() > 1 => {
            done.comment = format!("Set target of hard link {name} -> {target}");
            Report::new(format!("Link {name} target is set to be changed to {target}"), dict! { "change" => &path })
        }
        Some(_) if force => {
            done.change("forced", "File for hard link was forcibly replaced");
            Report::new(format!("The file {name} is set for removal to make way for a link to {target}"), Dict::new())
        }
        Some(_) => fail!("File exists where the hard link {name} should be; set force to True to replace it"),
    };

    let real = files::resolve(&original)?;
    files::resolve(files::parent(&path))?;
    let perms = Perms::with_default_owner(owner.user(), owner.group, dir_mode);
    let obstacle = perms.obstacle().or(missing_folder(&path, makedirs, "hard link"));
    let plan = step(forecast, done, move |host| {
        host.make_folders(files::parent(&path), perms.access()?)?;
        host.hard_link(&real, &path)
    });
    Ok(blocked_if(plan, obstacle))
}
