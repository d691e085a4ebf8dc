//! Groups. What changes one gives True, or fails with the tool's message.

use brine_data::Dict;
use brine_macros::function;
use brine_wire::{Context, Result};

use crate::host::{accounts, logins};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "group": add, delete, info, getent, chgid, adduser, deluser, members);

/// Add a group.
#[function(lacks(root, local))]
fn add(
    host: &Host,
    name: String,
    gid: Option<u32>,
    #[default(false)] system: bool,
    #[keyword]
    #[default(false)]
    non_unique: bool,
) -> Result<bool> {
    host.add_group(&name, gid, system, non_unique)?;
    Ok(true)
}

/// Remove a group.
#[function(lacks(root, local))]
fn delete(host: &Host, name: String) -> Result<bool> {
    host.account_tool("groupdel", &[], &name)?;
    Ok(true)
}

/// Describe a group, or give an empty mapping.
#[function(reads_only, read_ahead, lacks(root))]
fn info(_probe: &Probe, name: String) -> Result<Dict> {
    Ok(accounts::group(&name).as_ref().map(logins::describe_group).unwrap_or_default())
}

/// Describe every group.
#[function(reads_only, read_ahead, lacks(root), ignores(refresh))]
fn getent(_probe: &Probe) -> Result<Vec<Dict>> {
    Ok(accounts::all_groups().iter().map(logins::describe_group).collect())
}

/// Change a group's id.
#[function(lacks(root))]
fn chgid(
    host: &Host,
    name: String,
    gid: u32,
    #[keyword]
    #[default(false)]
    non_unique: bool,
) -> Result<bool> {
    host.set_gid(&name, gid, non_unique)?;
    Ok(true)
}

/// Add a user to a group.
#[function(lacks(root))]
fn adduser(host: &Host, name: String, username: String) -> Result<bool> {
    host.add_member(&name, &username)?;
    Ok(true)
}

/// Take a user out of a group.
#[function(lacks(root))]
fn deluser(host: &Host, name: String, username: String) -> Result<bool> {
    let group = accounts::group(&name).context(|| format!("the group {name} does not exist"))?;
    if let Some(member) = group.member(&username) {
        host.account_tool("gpasswd", &["--delete", member], &name)?;
    }
    Ok(true)
}

/// Set all the members of a group.
#[function(lacks(root))]
fn members(host: &Host, name: String, members_list: String) -> Result<bool> {
    let users: Vec<_> = members_list.split(',').map(|user| user.trim().to_owned()).collect();
    host.set_members(&name, &users)?;
    Ok(true)
}
