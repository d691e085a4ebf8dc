//! User accounts. What changes one gives True, or fails with the tool's message.

use std::collections::BTreeSet;

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::Result;

use crate::host::files::{Account, group_name};
use crate::host::logins::{self, Gecos, NewUser};
use crate::host::{accounts, values};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "user": add, delete, info, getent, list_users, list_groups, primary_group, rename, chuid, chgid, chshell,
    chhome, chgroups, chfullname, chroomnumber, chworkphone, chhomephone, chother);

fn usermod(host: &Host, name: &str, options: &[&str]) -> Result<bool> {
    host.account_tool("usermod", options, &logins::existing_user(name)?.name)?;
    Ok(true)
}

fn set_gecos(host: &Host, name: &str, field: &str, value: String) -> Result<bool> {
    let gecos = logins::edited_gecos(&logins::existing_user(name)?.gecos, &[(field, value)])?;
    usermod(host, name, &["--comment", &gecos])
}

/// Add a user.
#[function(lacks(root, local), ignores(loginclass))]
fn add(
    host: &Host,
    name: String,
    uid: Option<Value>,
    gid: Option<Value>,
    groups: Vec<String>,
    home: Option<String>,
    shell: Option<String>,
    #[default(true)] unique: bool,
    #[default(false)] system: bool,
    #[flatten] gecos: Gecos,
    #[default(true)] createhome: bool,
    #[keyword]
    #[default(false)]
    nologinit: bool,
    usergroup: Option<bool>,
) -> Result<bool> {
    let uid = logins::given_id(uid, "uid")?;
    let gid = gid.map(Account);
    let home = values::given(home);
    let shell = values::given(shell);
    let user = NewUser { uid, gid, usergroup, groups, home, createhome, shell, unique, system, nologinit, gecos };
    host.add_user(&name, &user)?;
    Ok(true)
}

/// Remove a user, and with `remove` the home too.
#[function(lacks(root, local))]
fn delete(host: &Host, name: String, #[default(false)] remove: bool, #[default(false)] force: bool) -> Result<bool> {
    host.delete_user(&name, remove, force)?;
    Ok(true)
}

/// Describe a user, or give an empty mapping.
#[function(reads_only, read_ahead, lacks(root))]
fn info(_probe: &Probe, name: String) -> Result<Dict> {
    Ok(accounts::user(&name).as_ref().map(logins::describe_user).unwrap_or_default())
}

/// Describe every user.
#[function(reads_only, read_ahead, lacks(root), ignores(refresh))]
fn getent(_probe: &Probe) -> Result<Vec<Dict>> {
    Ok(accounts::all_users().iter().map(logins::describe_user).collect())
}

/// List the names of all users.
#[function(reads_only, read_ahead, lacks(root))]
fn list_users(_probe: &Probe) -> Result<BTreeSet<String>> {
    Ok(accounts::all_users().into_iter().map(|user| user.name).collect())
}

/// List a user's groups.
#[function(reads_only, read_ahead)]
fn list_groups(_probe: &Probe, name: String) -> Result<BTreeSet<String>> {
    Ok(accounts::user(&name).as_ref().map(logins::groups_of).unwrap_or_default())
}

/// The name of a user's primary group.
#[function(reads_only, read_ahead)]
fn primary_group(_probe: &Probe, name: String) -> Result<Value> {
    Ok(group_name(logins::existing_user(&name)?.gid))
}

/// Rename a user.
#[function(lacks(root))]
fn rename(host: &Host, name: String, new_name: String) -> Result<bool> {
    usermod(host, &name, &["--login", &new_name])
}

/// Change a user's id.
#[function(lacks(root))]
fn chuid(host: &Host, name: String, uid: String) -> Result<bool> {
    usermod(host, &name, &["--uid", &uid])
}

/// Change a user's primary group.
#[function(lacks(root))]
fn chgid(host: &Host, name: String, gid: String) -> Result<bool> {
    usermod(host, &name, &["--gid", &gid])
}

/// Change a user's shell.
#[function(lacks(root))]
fn chshell(host: &Host, name: String, shell: String) -> Result<bool> {
    // An empty field stands for /bin/sh, which would open an account that has no login.
    values::filled_line("the shell", &shell)?;
    usermod(host, &name, &["--shell", &shell])
}

/// Change a user's home, and with `persist` move its contents.
#[function(lacks(root))]
fn chhome(host: &Host, name: String, home: String, #[default(false)] persist: bool) -> Result<bool> {
    host.set_home(&name, &home, persist)?;
    Ok(true)
}

/// Set a user's other groups, or with `append` add to them.
#[function(lacks(root))]
fn chgroups(host: &Host, name: String, #[not_null] groups: Value, #[default(false)] append: bool) -> Result<bool> {
    let groups: Vec<_> = groups.as_items().iter().map(Value::to_string).collect();
    usermod(host, &name, &[if append { "-aG" } else { "-G" }, &groups.join(",")])
}

/// Change a user's full name.
#[function(lacks(root))]
fn chfullname(host: &Host, name: String, fullname: String) -> Result<bool> {
    set_gecos(host, &name, "fullname", fullname)
}

/// Change a user's room number.
#[function(lacks(root))]
fn chroomnumber(host: &Host, name: String, roomnumber: String) -> Result<bool> {
    set_gecos(host, &name, "roomnumber", roomnumber)
}

/// Change a user's phone at work.
#[function(lacks(root))]
fn chworkphone(host: &Host, name: String, workphone: String) -> Result<bool> {
    set_gecos(host, &name, "workphone", workphone)
}

/// Change a user's phone at home.
#[function(lacks(root))]
fn chhomephone(host: &Host, name: String, homephone: String) -> Result<bool> {
    set_gecos(host, &name, "homephone", homephone)
}

/// Change a user's further comment.
#[function(lacks(root))]
fn chother(host: &Host, name: String, other: String) -> Result<bool> {
    set_gecos(host, &name, "other", other)
}
