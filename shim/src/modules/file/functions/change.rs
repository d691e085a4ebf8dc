//! `file` functions that make, move and remove things.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{CallError, Context, FromArg, Result, fail};

use super::inspect::metadata;
use crate::Host;
use crate::host::files::{self, AbsPath, Access, Account, Backup, Mode, Owners, Perms, UserPath};
use crate::registry::module;

module!(Function "file": mkdir, makedirs, makedirs_perms, rmdir, remove, touch, truncate, link, symlink, rename, move_path,
    copy, list_backups, restore_backup, delete_backup);

const SECONDS_PER_DAY: i64 = 86_400;

/// Make a directory, and any above it.
#[function]
fn mkdir(
    host: &Host,
    dir_path: UserPath,
    user: Option<Account>,
    group: Option<Account>,
    mode: Option<Mode>,
) -> Result<bool> {
    host.make_folders(&files::normalize(&dir_path.0), Perms::new(user, group, mode).access()?)?;
    Ok(true)
}

/// Make the directories above `path`. End it in a slash to make the last part too.
#[function]
fn makedirs(
    host: &Host,
    path: String,
    user: Option<Account>,
    group: Option<Account>,
    mode: Option<Mode>,
) -> Result<Option<String>> {
    let folder = files::normalize(&files::expand_home(&super::paths::dirname(path)?));
    if folder.is_dir() {
        return Ok(Some(format!("Directory '{}' already exists", folder.display())));
    }
    mkdir(host, UserPath(folder), user, group, mode)?;
    Ok(None)
}

/// Make a directory and any above it, each with the owner and mode.
#[function]
fn makedirs_perms(
    host: &Host,
    name: UserPath,
    user: Option<Account>,
    group: Option<Account>,
    #[default("0755")] mode: Mode,
) -> Result<()> {
    mkdir(host, name, user, group, Some(mode)).map(drop)
}

/// Remove an empty directory, and with `recurse` the empty ones below it. `older_than` is in days.
#[function]
fn rmdir(
    host: &Host,
    path: AbsPath,
    #[default(false)] recurse: bool,
    #[default(false)] verbose: bool,
    older_than: Option<u32>,
) -> Result<Value> {
    // Without `recurse` nothing below counts, but a folder that cannot be listed still fails here.
    let max_depth = if recurse { None } else { Some(1) };
    let deepest_first = files::walk(&path.0, max_depth)?.into_iter().rev();
    let below = deepest_first.filter(|entry| recurse && entry.found.is_dir()).map(|entry| entry.path);
    let latest = older_than.map(|days| jiff::Timestamp::now().as_second() - i64::from(days) * SECONDS_PER_DAY);
    let is_old =
        |folder: &PathBuf| latest.is_none_or(|latest| folder.metadata().is_ok_and(|found| found.mtime() <= latest));

    let mut deleted = Vec::new();
    let mut errors = Vec::new();
    for folder in below.chain([path.0.clone()]).filter(is_old) {
        match host.remove_empty_folder(&folder) {
            Ok(()) => deleted.push(folder),
            Err(error) => errors.push(vec![Value::from(folder), error.message.into()]),
        }
    }
    let result = errors.is_empty() && (recurse || !deleted.is_empty());
    Ok(if verbose {
        dict! { "deleted" => deleted, "errors" => errors, "result" => result }.into()
    } else {
        result.into()
    })
}

/// Remove a file, a link, or a directory with its contents, and return whether there was one.
#[function(loose, ignores(force))]
fn remove(host: &Host, path: AbsPath) -> Result<bool> {
    host.remove(&path.0)
}

/// Make an empty file, or set the times of what is there, in seconds since 1970 or else to now.
#[function]
fn touch(host: &Host, name: UserPath, atime: Option<Value>, mtime: Option<Value>) -> Result<bool> {
    let seconds = |time: Option<Value>| {
        let seconds = Option::<i64>::from_arg(time.unwrap_or_default());
        seconds.map_err(|_| CallError::bad_argument("atime and mtime must be integers, in seconds since 1970"))
    };
    host.touch(&name.0, seconds(atime)?, seconds(mtime)?)?;
    Ok(true)
}

/// Cut a file to `length` bytes.
#[function]
fn truncate(host: &Host, path: UserPath, length: u64) -> Result<()> {
    metadata(&path.0, true)?;
    host.open_in_place(&path.0)?.set_len(length).context(|| path.0.display())
}

/// Make `path` a hard link to `src`.
#[function]
fn link(host: &Host, src: AbsPath, path: UserPath) -> Result<bool> {
    if files::lstat(&path.0)?.is_some() {
        fail!("{} exists", path.0.display());
    }
    host.hard_link(&src.0, &path.0)?;
    Ok(true)
}

/// Make `path` a symbolic link to `src`. With `force` or `atomic` it replaces a file or another link.
#[function]
fn symlink(
    host: &Host,
    src: PathBuf,
    path: UserPath,
    #[default(false)] force: bool,
    #[default(false)] atomic: bool,
    _follow_symlinks: Option<bool>,
) -> Result<bool> {
    if path.0.is_relative() {
        fail!("Link path must be absolute: {}", path.0.display());
    }
    if fs::read_link(&path.0).is_ok_and(|target| files::normalize(&target) == files::normalize(&src)) {
        return Ok(true);
    }
    if !force && !atomic && files::lstat(&path.0)?.is_some() {
        let found = if path.0.is_symlink() { "Found existing symlink" } else { "Existing path is not a symlink" };
        fail!("{found}: {}; set force to True to replace it", path.0.display());
    }
    host.symlink(&src, &path.0)?;
    Ok(true)
}

/// Give a file or a directory another name.
#[function]
fn rename(host: &Host, src: AbsPath, dst: UserPath) -> Result<bool> {
    host.rename(&src.0, &dst.0)?;
    Ok(true)
}

/// Move a file or a directory, into `dst` if that is a directory.
///
/// With `disallow_copy_and_unlink` it only renames, which fails across file systems, and returns True.
#[function(name = "move")]
fn move_path(
    host: &Host,
    src: AbsPath,
    dst: AbsPath,
    #[default(false)] disallow_copy_and_unlink: bool,
) -> Result<Value> {
    if disallow_copy_and_unlink {
        host.rename_in_one_step(&src.0, &dst.0)?;
        return Ok(true.into());
    }
    let mut to = dst.0.clone();
    if to.is_dir() {
        to.extend(src.0.file_name());
        if files::lstat(&to)?.is_some() {
            fail!("{} exists", to.display());
        }
    }
    host.rename(&src.0, &to)?;
    Ok(dict! { "result" => true, "comment" => format!("'{}' moved to '{}'", src.0.display(), dst.0.display()) }.into())
}

/// Copy a file with its owner and mode, or with `recurse` the contents of a directory.
#[function]
fn copy(
    host: &Host,
    src: AbsPath,
    dst: UserPath,
    #[default(false)] recurse: bool,
    #[default(false)] remove_existing: bool,
) -> Result<bool> {
    let from = files::resolve(&src.0)?;
    let original = metadata(&from, true)?;
    let to = files::follow(&dst.0)?;
    if !original.is_dir() {
        if to.is_dir() {
            fail!("{} is a directory; name the file to make", to.display());
        }
        host.copy_with_access(&from, &to)?;
        return Ok(true);
    }

    if !recurse {
        fail!("{} is a directory; set recurse to True", from.display());
    }
    if remove_existing && files::holds(&to, &from) {
        fail!("replacing {} would remove the source", to.display());
    }

    // Only root can give the copy away.
    let top = if files::is_root() { Access::of(&original) } else { Access::KEEP };
    let owners = Owners::Given { top, below: Access::KEEP };
    if remove_existing || !to.exists() {
        host.make_folders(files::parent(&to), Access::KEEP)?;
        host.copy_over(&from, &to, owners)?;
    } else {
        host.copy_into(&from, &to, owners)?;
    }
    Ok(true)
}

/// List the copies of a file that `backup: minion` kept, the newest first.
#[function(reads_only, aliases(list_backup))]
fn list_backups(path: AbsPath, limit: Option<usize>) -> Result<Dict> {
    let describe = |backup: Backup| {
        let time = backup.time.strftime("%a %b %d %Y %H:%M:%S.%6f").to_string();
        let size = backup.path.metadata().ok().map(|found| found.len());
        dict! { "Backup Time" => time, "Size" => size, "Location" => backup.path }
    };
    Ok(files::backups_of(&path.0).into_iter().take(limit.unwrap_or(usize::MAX)).map(describe).enumerate().collect())
}

fn backup(path: &AbsPath, id: usize) -> Result<PathBuf> {
    let found = files::backups_of(&path.0).into_iter().nth(id).map(|backup| backup.path);
    found.context(|| format!("backup_id '{id}' does not exist for {}", path.0.display()))
}

/// Put back the copy with this number in `file.list_backups`, and keep a copy of what it replaces.
#[function]
fn restore_backup(host: &Host, path: AbsPath, backup_id: usize) -> Result<Dict> {
    let copy = backup(&path, backup_id)?;
    if path.0.exists() {
        host.back_up(&path.0)?;
        host.copy_file(&copy, &files::follow(&path.0)?, Access::KEEP)?;
    } else {
        host.copy_with_access(&copy, &path.0)?;
    }
    Ok(
        dict! { "result" => true, "comment" => format!("Successfully restored {} to {}", copy.display(), path.0.display()) },
    )
}

/// Remove the copy with this number in `file.list_backups`.
#[function(aliases(remove_backup))]
fn delete_backup(host: &Host, path: AbsPath, backup_id: usize) -> Result<Dict> {
    let copy = backup(&path, backup_id)?;
    host.remove(&copy)?;
    Ok(dict! { "result" => true, "comment" => format!("Successfully removed {}", copy.display()) })
}
