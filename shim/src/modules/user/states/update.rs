//! `user.present` for a user that exists.

use std::collections::BTreeSet;
use std::path::Path;

use brine_data::{Dict, Value};
use brine_wire::{Result, fail};

use super::REDACTED;
use super::password::{self, Password};
use crate::host::accounts::{self, User};
use crate::host::files::Access;
use crate::host::logins::{self, NewUser, shadow};
use crate::{Host, Plan, Report};

pub struct Update {
    pub wanted: NewUser,
    pub password: Password,
    /// The user leaves the groups that are not wanted.
    pub is_exclusive: bool,
    pub persist_home: bool,
    pub allow_uid_change: bool,
    pub allow_gid_change: bool,
}

struct PrimaryGroup {
    /// `None` for a group that does not exist yet.
    gid: Option<u32>,
    /// Its name or its number, as the state gives it.
    shown: String,
}

enum Edit {
    Uid(u32),
    Gid(String),
    Groups(BTreeSet<String>),
    Home(String),
    MakeHome(String),
    Shell(String),
    Gecos(&'static str, String),
    Password(password::Edit),
}

impl Edit {
    fn shown(&self) -> String {
        match self {
            Self::Uid(uid) => format!("uid: {uid}"),
            Self::Gid(gid) => format!("gid: {gid}"),
            Self::Groups(groups) => format!("groups: {}", Value::from(groups.clone())),
            Self::Home(home) => format!("home: {home}"),
            Self::MakeHome(home) => format!("homeDoesNotExist: {home}"),
            Self::Shell(shell) => format!("shell: {shell}"),
            Self::Gecos(field, value) => format!("{field}: {value}"),
            Self::Password(edit) => edit.shown(),
        }
    }
}

impl Update {
    pub fn plan(self, user: User) -> Result<Plan> {
        let edits = self.edits(&user)?;
        if edits.is_empty() {
            return Ok(Plan::settled(format!("User {} is present and up to date", user.name)));
        }
        self.refuse_id_changes(&user, &edits)?;

        let lines: String = edits.iter().map(|edit| edit.shown() + "\n").collect();
        let forecast =
            Report::new(format!("The following user attributes are set to be changed:\n{lines}"), Dict::new());
        Ok(Plan::pending(forecast, move |host, report| self.carry_out(host, &user.name, &edits, report)))
    }

    fn refuse_id_changes(&self, user: &User, edits: &[Edit]) -> Result<()> {
        for edit in edits {
            let (id, old, new) = match edit {
                Edit::Uid(uid) if !self.allow_uid_change => ("uid", user.uid, uid.to_string()),
                Edit::Gid(gid) if !self.allow_gid_change => ("gid", user.gid, gid.clone()),
                _ => continue,
            };
            fail!(
                "Changing {id} ({old} -> {new}) not permitted; set allow_{id}_change to True. Files keep their old owner."
            );
        }
        Ok(())
    }

    /// The changes come from comparing the account before and after, so they are right after a failure too.
    fn carry_out(&self, host: &Host, name: &str, edits: &[Edit], report: &mut Report) -> Result<()> {
        let before = self.snapshot(name)?;
        let applied = self.apply_all(host, name, edits);
        for (old, new) in before.iter().zip(self.snapshot(name)?) {
            for (key, value) in new {
                if old.get(&key) != Some(&value) {
                    let shown = if key == *"passwd" { REDACTED.into() } else { value };
                    report.change(key, shown);
                }
            }
        }
        applied?;

        // A tool may succeed and still not do what it was told.
        let left: Vec<_> = self.edits(&logins::existing_user(name)?)?.iter().map(Edit::shown).collect();
        if !left.is_empty() {
            fail!("These values could not be changed: {}", left.join(", "));
        }
        report.say(format!("Updated user {name}"));
        Ok(())
    }

    fn apply_all(&self, host: &Host, name: &str, edits: &[Edit]) -> Result<()> {
        for edit in edits {
            self.apply(host, name, edit)?;
        }
        self.password.restore_mindays(host, name)
    }

    /// The user's `user.info` and `shadow.info`. They stay apart, as both have the keys `name` and `passwd`.
    fn snapshot(&self, name: &str) -> Result<[Dict; 2]> {
        let secrets = if self.password.is_managed() { shadow::find(name)?.describe() } else { Dict::new() };
        Ok([logins::describe_user(&logins::existing_user(name)?), secrets])
    }

    fn edits(&self, user: &User) -> Result<Vec<Edit>> {
        let wanted = &self.wanted;
        let mut edits = Vec::new();
        if let Some(uid) = wanted.uid
            && uid != user.uid
        {
            edits.push(Edit::Uid(uid));
        }

        let mut primary_gid = user.gid;
        if let Some(primary) = self.primary_group(user)
            && primary.gid != Some(user.gid)
        {
            primary_gid = primary.gid.unwrap_or(user.gid);
            edits.push(Edit::Gid(primary.shown));
        }
        if let Some(groups) = self.new_groups(user, primary_gid) {
            edits.push(Edit::Groups(groups));
        }

        let home = wanted.home.as_ref().unwrap_or(&user.home);
        if *home != user.home {
            edits.push(Edit::Home(home.clone()));
        }
        if wanted.createhome && !Path::new(home).is_dir() {
            edits.push(Edit::MakeHome(home.clone()));
        }

        if let Some(shell) = &wanted.shell
            && *shell != user.shell
        {
            edits.push(Edit::Shell(shell.clone()));
        }
        for (field, value) in wanted.gecos.given() {
            if logins::edited_gecos(&user.gecos, &[(field, value.clone())])? != user.gecos.trim_end_matches(',') {
                edits.push(Edit::Gecos(field, value));
            }
        }
        edits.extend(self.password.edits(&user.name)?.into_iter().map(Edit::Password));
        Ok(edits)
    }

    /// `gid`, or else under `usergroup` the group of the user's name.
    fn primary_group(&self, user: &User) -> Option<PrimaryGroup> {
        if let Some(group) = &self.wanted.gid {
            return Some(PrimaryGroup { gid: group.gid(), shown: group.0.to_string() });
        }
        if self.wanted.usergroup != Some(true) {
            return None;
        }
        accounts::group(&user.name).map(|group| PrimaryGroup { gid: Some(group.gid), shown: group.name })
    }

    /// The groups to give the user, unless nothing is to change.
    ///
    /// Compared by id, as two names may share one. The primary group does not count.
    fn new_groups(&self, user: &User, primary: u32) -> Option<BTreeSet<String>> {
        if self.wanted.groups.is_empty() && !self.is_exclusive {
            return None;
        }
        let mut wanted: Vec<_> = self.wanted.groups.iter().filter_map(|name| accounts::group(name)).collect();
        wanted.retain(|group| group.gid != primary);
        let namesake = accounts::group(&user.name).map(|group| group.gid);
        let current: Vec<_> =
            accounts::group_ids(user).into_iter().filter(|gid| ![primary, user.gid].contains(gid)).collect();
        // The group of the user's own name is no reason for a change.
        let is_extra = |gid: &u32| Some(*gid) != namesake && wanted.iter().all(|group| group.gid != *gid);
        let is_due = wanted.iter().any(|group| !current.contains(&group.gid))
            || (self.is_exclusive && current.iter().any(is_extra));
        is_due.then(|| wanted.into_iter().map(|group| group.name).collect())
    }

    fn apply(&self, host: &Host, name: &str, edit: &Edit) -> Result<()> {
        let usermod = |options: &[&str]| host.account_tool("usermod", options, name);
        match edit {
            Edit::Uid(uid) if self.wanted.unique => usermod(&["--uid", &uid.to_string()]),
            Edit::Uid(uid) => usermod(&["--uid", &uid.to_string(), "--non-unique"]),
            Edit::Gid(gid) => usermod(&["--gid", gid]),
            Edit::Groups(groups) => {
                let list = groups.iter().cloned().collect::<Vec<_>>().join(",");
                if self.is_exclusive {
                    usermod(&["--groups", &list])
                } else {
                    usermod(&["--groups", &list, "--append"])
                }
            }
            Edit::Home(home) => host.set_home(name, home, self.persist_home),
            // Moving the old home may have made it by now.
            Edit::MakeHome(home) if Path::new(home).is_dir() => Ok(()),
            Edit::MakeHome(home) => {
                let access = Access::mode(0o755);
                host.make_folders(crate::host::files::parent(Path::new(home)), access)?;
                host.make_folders(Path::new(home), access.owned_by(&logins::existing_user(name)?))
            }
            Edit::Shell(shell) => usermod(&["--shell", shell]),
            Edit::Gecos(field, value) => {
                let gecos = logins::edited_gecos(&logins::existing_user(name)?.gecos, &[(field, value.clone())])?;
                usermod(&["--comment", &gecos])
            }
            Edit::Password(edit) => edit.apply(host, name),
        }
    }
}
