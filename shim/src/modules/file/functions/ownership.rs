//! `file` functions for owners, modes and attributes.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Result, Varargs, fail};

use super::inspect::metadata;
use crate::Host;
use crate::host::files::{self, Access, Account, Attributes, Mode, Perms, UserPath};
use crate::host::process::Command;
use crate::host::values;
use crate::modules::selinux::label::{self, Label};
use crate::registry::module;

module!(Function "file": get_user, get_group, get_uid, get_gid, get_mode, set_mode, chown, lchown, chgrp, uid_to_user,
    gid_to_group, user_to_uid, group_to_gid, lsattr, chattr, get_selinux_context, set_selinux_context, restorecon);

/// Return the name of the owner of a path.
#[function(reads_only, read_ahead)]
fn get_user(path: UserPath, #[default(true)] follow_symlinks: bool) -> Result<Value> {
    Ok(files::user_name(metadata(&path.0, follow_symlinks)?.uid()))
}

/// Return the name of the group of a path.
#[function(reads_only, read_ahead)]
fn get_group(path: UserPath, #[default(true)] follow_symlinks: bool) -> Result<Value> {
    Ok(files::group_name(metadata(&path.0, follow_symlinks)?.gid()))
}

/// Return the number of the owner of a path.
#[function(reads_only, read_ahead)]
fn get_uid(path: UserPath, #[default(true)] follow_symlinks: bool) -> Result<u32> {
    Ok(metadata(&path.0, follow_symlinks)?.uid())
}

/// Return the number of the group of a path.
#[function(reads_only, read_ahead)]
fn get_gid(path: UserPath, #[default(true)] follow_symlinks: bool) -> Result<u32> {
    Ok(metadata(&path.0, follow_symlinks)?.gid())
}

/// Return the mode of a path, in four octal digits.
#[function(reads_only, read_ahead)]
fn get_mode(path: UserPath, #[default(true)] follow_symlinks: bool) -> Result<Mode> {
    Ok(Mode::of(&metadata(&path.0, follow_symlinks)?))
}

/// Set the mode of a path, and return it.
#[function]
fn set_mode(host: &Host, path: UserPath, mode: Mode) -> Result<Mode> {
    host.set_access(&files::follow(&path.0)?, Access::mode(mode.0))?;
    get_mode(path, true)
}

/// Set the owner and the group of a path. Either may be None, to keep it.
#[function]
fn chown(host: &Host, path: UserPath, user: Option<Account>, group: Option<Account>) -> Result<()> {
    let real = if path.0.exists() { files::follow(&path.0)? } else { path.0 };
    lchown(host, UserPath(real), user, group)
}

/// Set the owner and the group of a path, or of a link itself.
#[function]
fn lchown(host: &Host, path: UserPath, user: Option<Account>, group: Option<Account>) -> Result<()> {
    let found = metadata(&path.0, false)?;
    // As with the system call, a file that changes hands loses its set-id bits.
    const SET_ID_BITS: u32 = 0o6000;
    let mode = found.is_file().then(|| Mode(Mode::of(&found).0 & !SET_ID_BITS));
    host.set_access(&path.0, Perms::new(user, group, mode).access()?)
}

/// Set the group of a path.
#[function]
fn chgrp(host: &Host, path: UserPath, group: Account) -> Result<()> {
    chown(host, path, None, Some(group))
}

/// Return the name of a user, or the number where it has none.
#[function(reads_only, read_ahead)]
fn uid_to_user(uid: u32) -> Result<Value> {
    Ok(files::user_name(uid))
}

/// Return the name of a group, or the number where it has none.
#[function(reads_only, read_ahead)]
fn gid_to_group(gid: Account) -> Result<Value> {
    Ok(gid.gid().map_or("".into(), files::group_name))
}

/// Return the number of a user, or empty text.
#[function(reads_only, read_ahead)]
fn user_to_uid(user: Option<Account>) -> Result<Value> {
    Ok(user.and_then(|user| user.uid()).map_or("".into(), Value::from))
}

/// Return the number of a group, or empty text.
#[function(reads_only, read_ahead)]
fn group_to_gid(group: Option<Account>) -> Result<Value> {
    Ok(group.and_then(|group| group.gid()).map_or("".into(), Value::from))
}

/// Return the attribute letters of a file, or of each entry of a directory.
#[function(reads_only)]
fn lsattr(path: UserPath) -> Result<Dict> {
    if !path.0.is_dir() {
        return Ok(dict! { &path.0 => attribute_letters(&path.0)? });
    }
    let entries =
        files::walk(&path.0, Some(1))?.into_iter().filter(|entry| entry.found.is_file() || entry.found.is_dir());
    Ok(entries.filter_map(|entry| Some((entry.path.clone(), attribute_letters(&entry.path).ok()?))).collect())
}

fn attribute_letters(path: &Path) -> Result<Value> {
    Ok(Attributes::of(path)?.to_string().chars().map(String::from).collect())
}

/// Add or remove attribute letters on files: `file.chattr /etc/resolv.conf operator=add attributes=i`.
#[function(lacks(flags, version))]
fn chattr(host: &Host, paths: Varargs, operator: String, attributes: Attributes) -> Result<bool> {
    for path in paths.0.iter().map(|path| files::expand_home(&path.to_string())) {
        let present = Attributes::of(&path)?;
        let wanted = match operator.as_str() {
            "add" => present.0 | attributes.0,
            "remove" => present.0 & !attributes.0,
            _ => fail!("operator must be add or remove"),
        };
        host.set_attributes(&path, present.changed_to(Attributes(wanted)))?;
    }
    Ok(true)
}

/// Return the SELinux label of a path.
#[function(reads_only)]
fn get_selinux_context(path: UserPath) -> Result<String> {
    let missing = || format!("No selinux context information is available for {}", path.0.display());
    Ok(label::of(&path.0).unwrap_or_else(missing))
}

/// Set parts of the SELinux label of a path, and return the label. `persist` also makes it a rule of the policy.
#[function]
fn set_selinux_context(
    host: &Host,
    path: UserPath,
    user: Option<String>,
    role: Option<String>,
    r#type: Option<String>,
    range: Option<String>,
    #[default(false)] persist: bool,
) -> Result<String> {
    let label = Label([user, role, r#type, range].map(values::given));
    if label.is_empty() {
        fail!("give at least one of user, role, type and range");
    }
    label.set(host, &path.0, persist)?;
    get_selinux_context(path)
}

/// Give a path its default SELinux label, and return whether that worked.
#[function]
fn restorecon(host: &Host, path: UserPath, #[default(false)] recursive: bool) -> Result<bool> {
    files::resolve(files::parent(&path.0))?;
    let options = if recursive { "-FR" } else { "-F" };
    Ok(host.run(&Command::new("restorecon").args([options, "--"]).arg(path.0))?.success())
}
