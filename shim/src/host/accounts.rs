//! Looks up users and groups.
//!
//! A static executable cannot load the host's NSS modules, so this reads the files and asks `getent` for the rest.

use std::process::{Command, Stdio};

use super::name_service;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User {
    pub name: String,
    pub password: String,
    pub uid: u32,
    pub gid: u32,
    pub gecos: String,
    pub home: String,
    pub shell: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: String,
    pub password: String,
    pub gid: u32,
    pub members: Vec<String>,
}

/// A directory may answer under another spelling, such as `alice` for `CORP\Alice`.
pub fn user(name: &str) -> Option<User> {
    find("passwd", name, parse_user, |user| user.name == name)
}

pub fn user_by_id(uid: u32) -> Option<User> {
    find("passwd", &uid.to_string(), parse_user, |user| user.uid == uid)
}

pub fn group(name: &str) -> Option<Group> {
    find("group", name, parse_group, |group| group.name == name)
}

pub fn group_by_id(gid: u32) -> Option<Group> {
    find("group", &gid.to_string(), parse_group, |group| group.gid == gid)
}

/// The user that the shim runs as.
pub fn current_user() -> Option<User> {
    user_by_id(rustix::process::geteuid().as_raw())
}

pub fn all_users() -> Vec<User> {
    everything("passwd").lines().filter_map(parse_user).collect()
}

pub fn all_groups() -> Vec<Group> {
    everything("group").lines().filter_map(parse_group).collect()
}

/// The ids of every group that the user is in, the primary one first.
pub fn group_ids(user: &User) -> Vec<u32> {
    let ask = || {
        let listed = output_of("id", &["-G", "--", &user.name]).unwrap_or_default();
        listed.split_whitespace().filter_map(|gid| gid.parse().ok()).collect()
    };
    let others =
        name_service::groups_from_file(&user.name).unwrap_or_else(ask).into_iter().filter(|gid| *gid != user.gid);
    std::iter::once(user.gid).chain(others).collect()
}

impl Group {
    /// The member that is the user `name`, as this group spells it.
    pub fn member(&self, name: &str) -> Option<&String> {
        if let Some(exact) = self.members.iter().find(|member| *member == name) {
            return Some(exact);
        }
        if self.members.is_empty() {
            return None;
        }
        let login = user(name)?.name;
        // Only likely members are looked up, as each may cost a question to a directory.
        let is_likely = |member: &&String| bare(member) == bare(&login);
        self.members.iter().filter(is_likely).find(|member| **member == login || login_name(member) == login)
    }
}

/// The spelling under which the host knows a user; the name as it is where there is no such user.
pub fn login_name(name: &str) -> String {
    user(name).map_or_else(|| name.into(), |user| user.name)
}

/// In lower case and without a domain.
fn bare(name: &str) -> String {
    let name = name.rsplit_once('\\').map_or(name, |(_domain, name)| name);
    name.split_once('@').map_or(name, |(name, _domain)| name).to_lowercase()
}

/// Reads the local file first, which costs no process.
fn find<T>(database: &str, key: &str, parse: fn(&str) -> Option<T>, is_exact: impl Fn(&T) -> bool) -> Option<T> {
    let file = local(database);
    if let Some(found) = file.lines().filter(|line| line.contains(key)).filter_map(parse).find(&is_exact) {
        return Some(found);
    }
    // The C library may make something of a line that is odd.
    let is_plain = |line: &str| line.starts_with(|c: char| c == '_' || c.is_alphanumeric()) && parse(line).is_some();
    if !file.is_empty() && file.lines().all(is_plain) && name_service::getent_reads_only_file(database) {
        return None;
    }
    // The getent of Alpine has no `--`, so what would pass for an option is never asked.
    if key.is_empty() || key.starts_with('-') {
        return None;
    }
    // getent takes a number for an id, whose account is not the one of that name.
    let is_number = key.trim_start().trim_start_matches('+').chars().all(|c| c.is_ascii_digit());
    output_of("getent", &[database, key])?.lines().filter_map(parse).find(|found| !is_number || is_exact(found))
}

fn everything(database: &str) -> String {
    output_of("getent", &[database]).unwrap_or_else(|| local(database))
}

fn local(database: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(format!("/etc/{database}")).unwrap_or_default()).into_owned()
}

fn output_of(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

fn parse_user(line: &str) -> Option<User> {
    let [name, password, uid, gid, gecos, home, shell] = line.split(':').collect::<Vec<_>>()[..] else { return None };
    Some(User {
        name: name.into(),
        password: password.into(),
        uid: uid.parse().ok()?,
        gid: gid.parse().ok()?,
        gecos: gecos.into(),
        home: home.into(),
        shell: shell.into(),
    })
}

fn parse_group(line: &str) -> Option<Group> {
    let [name, password, gid, members] = line.split(':').collect::<Vec<_>>()[..] else { return None };
    let members = members.split(',').filter(|member| !member.is_empty()).map(String::from).collect();
    Some(Group { name: name.into(), password: password.into(), gid: gid.parse().ok()?, members })
}
