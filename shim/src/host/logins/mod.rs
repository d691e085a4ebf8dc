//! Describes and changes users and groups, through the tools of the shadow suite.

pub mod crypt;
mod homes;
pub mod shadow;

use std::collections::BTreeSet;

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{CallError, Result};

use super::accounts::{self, Group, User};
use super::files::{Account, group_name};
use super::process::Command;
use super::values;
use crate::Host;

pub const GECOS_FIELDS: [&str; 5] = ["fullname", "roomnumber", "workphone", "homephone", "other"];
/// How `userdel` exits where it could not remove the mailbox or the home.
const LEFT_FILES: i32 = 12;

/// The parts of a user's comment field. One that is left out stays as it is.
#[derive(Clone, Params)]
pub struct Gecos {
    fullname: Option<String>,
    roomnumber: Option<String>,
    workphone: Option<String>,
    homephone: Option<String>,
    other: Option<String>,
}

impl Gecos {
    /// Each part that is given, with its name.
    pub fn given(&self) -> Vec<(&'static str, String)> {
        let values = [&self.fullname, &self.roomnumber, &self.workphone, &self.homephone, &self.other];
        GECOS_FIELDS.into_iter().zip(values).filter_map(|(field, value)| Some((field, value.clone()?))).collect()
    }
}

/// All five parts, by name. Those that the field lacks are empty.
fn gecos_parts(gecos: &str) -> impl Iterator<Item = (&'static str, &str)> {
    GECOS_FIELDS.into_iter().zip(gecos.splitn(GECOS_FIELDS.len(), ',').chain(std::iter::repeat("")))
}

/// The comment field with some of its parts replaced.
pub fn edited_gecos(gecos: &str, edits: &[(&str, String)]) -> Result<String> {
    for (field, value) in edits {
        values::one_line(field, value)?;
        if value.contains(':') {
            return Err(CallError::bad_argument(format_args!("{field} cannot hold a colon")));
        }
    }
    if let Some((_, value)) = edits.iter().find(|(field, value)| *field != "other" && value.contains(',')) {
        return Err(CallError::bad_argument(format_args!("Unsupported char ',' in {value}")));
    }

    let mut parts = Vec::new();
    for (field, old) in gecos_parts(gecos) {
        let edit = edits.iter().find(|(edited, _)| *edited == field);
        parts.push(edit.map_or(old, |(_, new)| new.as_str()));
    }
    Ok(parts.join(",").trim_end_matches(',').into())
}

/// The names of all the user's groups.
pub fn groups_of(user: &User) -> BTreeSet<String> {
    accounts::group_ids(user).into_iter().filter_map(|gid| group_name(gid).as_str().map(String::from)).collect()
}

/// Salt's `user.info`.
pub fn describe_user(user: &User) -> Dict {
    let mut described = dict! {
        "gid" => user.gid, "groups" => groups_of(user), "home" => &user.home, "name" => &user.name,
        "passwd" => &user.password, "shell" => &user.shell, "uid" => user.uid,
    };
    for (field, value) in gecos_parts(&user.gecos) {
        described.insert(field, value);
    }
    described
}

/// Salt's `group.info`.
pub fn describe_group(group: &Group) -> Dict {
    dict! { "name" => &group.name, "passwd" => &group.password, "gid" => group.gid, "members" => group.members.clone() }
}

pub fn existing_user(name: &str) -> Result<User> {
    accounts::user(name).ok_or_else(|| CallError::failed(format_args!("User '{name}' does not exist")))
}

/// An id that a template left empty counts as not given.
pub fn given_id(id: Option<Value>, what: &str) -> Result<Option<u32>> {
    let text = id.map(|id| id.to_string()).filter(|text| !text.is_empty());
    let invalid =
        |_| CallError::bad_argument(format_args!("the argument '{what}' must be a number from 0 to {}", u32::MAX));
    text.map(|text| text.parse().map_err(invalid)).transpose()
}

/// The arguments that `user.add` and `user.present` pass to `useradd`.
pub struct NewUser {
    pub uid: Option<u32>,
    pub gid: Option<Account>,
    pub usergroup: Option<bool>,
    pub groups: Vec<String>,
    pub home: Option<String>,
    pub createhome: bool,
    pub shell: Option<String>,
    pub unique: bool,
    pub system: bool,
    pub nologinit: bool,
    pub gecos: Gecos,
}

impl NewUser {
    fn useradd_options(&self, name: &str) -> Result<Vec<String>> {
        // A group of the user's name that exists becomes the primary one, or useradd would try to make it once more.
        let joins_namesake = self.usergroup == Some(true) || self.groups.iter().any(|group| group == name);
        let namesake = (joins_namesake && accounts::group(name).is_some()).then(|| name.to_owned());
        let gid = self.gid.as_ref().map(|gid| gid.0.to_string()).or(namesake);

        let flags = [
            ("--user-group", gid.is_none() && self.usergroup == Some(true)),
            ("--no-user-group", self.usergroup == Some(false)),
            ("--create-home", self.createhome),
            ("-M", !self.createhome),
            ("--non-unique", !self.unique && self.uid.is_some()),
            ("--system", self.system),
            ("--no-log-init", self.nologinit),
        ];
        let values = [
            ("--uid", self.uid.map(|uid| uid.to_string())),
            ("--gid", gid),
            ("--groups", Some(self.groups.join(","))),
            ("--home-dir", self.home.clone()),
            ("--shell", self.shell.clone()),
            ("--comment", Some(edited_gecos("", &self.gecos.given())?)),
        ];

        let mut options = Vec::new();
        for (flag, is_on) in flags {
            if is_on {
                options.push(flag.into());
            }
        }
        for (flag, value) in values {
            if let Some(value) = value
                && !value.is_empty()
            {
                options.extend([flag.into(), value]);
            }
        }
        Ok(options)
    }
}

impl Host {
    /// Runs one of the account tools, with `name` last.
    pub fn account_tool(&self, program: &str, options: &[&str], name: &str) -> Result<()> {
        self.run(&Command::new(program).args(options).args(["--", name]))?.checked().map(drop)
    }

    pub fn add_user(&self, name: &str, user: &NewUser) -> Result<()> {
        let options = user.useradd_options(name)?;
        let options: Vec<_> = options.iter().map(String::as_str).collect();
        let home = user.home.as_deref().filter(|home| !home.is_empty());
        let new_home = if user.createhome { homes::NewHome::expected(self, name, home)? } else { None };

        // The home is checked even after a failure, which may have left the account behind.
        let added = self.account_tool("useradd", &options, name);
        let kept = new_home.map_or(Ok(()), |home| home.keep_if_whole(self, name));
        added.and(kept)
    }

    pub fn delete_user(&self, name: &str, purge: bool, force: bool) -> Result<()> {
        let mut userdel = Command::new("userdel");
        if purge {
            userdel = userdel.arg("--remove");
        }
        if force {
            userdel = userdel.arg("--force");
        }
        let output = self.run(&userdel.args(["--", name]))?;

        // A mailbox that could not be removed is no failure.
        let only_mail = output.status == LEFT_FILES && output.error_text().lines().all(|line| line.contains("mail"));
        if only_mail { Ok(()) } else { output.checked().map(drop) }
    }

    pub fn add_group(&self, name: &str, gid: Option<u32>, system: bool, non_unique: bool) -> Result<()> {
        let gid = gid.map(|gid| format!("--gid={gid}"));
        let mut options = Vec::from_iter(gid.as_deref());
        if system {
            options.push("--system");
        }
        if non_unique && gid.is_some() {
            options.push("--non-unique");
        }
        self.account_tool("groupadd", &options, name)
    }

    /// A login gets the group only where it lists the user in the host's own spelling.
    pub fn add_member(&self, group: &str, user: &str) -> Result<()> {
        self.account_tool("gpasswd", &["--add", &accounts::login_name(user)], group)
    }

    pub fn set_members(&self, group: &str, users: &[String]) -> Result<()> {
        let names: Vec<_> = users.iter().map(|user| accounts::login_name(user)).collect();
        self.account_tool("gpasswd", &["--members", &names.join(",")], group)
    }

    pub fn set_gid(&self, group: &str, gid: u32, non_unique: bool) -> Result<()> {
        let gid = format!("--gid={gid}");
        let options: &[&str] = if non_unique { &[&gid, "--non-unique"] } else { &[&gid] };
        self.account_tool("groupmod", options, group)
    }
}
