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
    pub fn plan(self, user: User, allow_uid_change: bool, allow_gid_change: bool) -> Result<Plan> {
        let (edits, name) = (self.edits(&user)?, user.name.clone());
        if edits.is_empty() {
            return Ok(Plan::settled(format!("User {name} is present and up to date")));
        }
        for edit in &edits {
            let (id, old, new) = match edit {
                Edit::Uid(uid) if !allow_uid_change => ("uid", user.uid, uid.to_string()),
                Edit::Gid(gid) if !allow_gid_change => ("gid", user.gid, gid.clone()),
                _ => continue,
            };
            fail!(
                "Changing {id} ({old} -> {new}) not permitted; set allow_{id}_change to True. Files keep their old owner."
            );
        }
        let lines: String = edits.iter().map(|edit| edit.shown() + "\n").collect();
        let forecast =
            Report::new(format!("The following user attributes are set to be changed:\n{lines}"), Dict::new());
        Ok(Plan::pending(forecast, move |host, report| {
            let before = self.snapshot(&name)?;
            let applied = edits.iter().try_for_each(|edit| self.apply(host, &name, edit));
            let applied = applied.and_then(|()| self.password.restore_mindays(host, &name));
            for (old, new) in before.iter().zip(self.snapshot(&name)?) {
                let moved = new.into_iter().filter(|(key, value)| old.get(key) != Some(value));
                report.changes.extend(
                    moved.map(|(key, value)| if key == *"passwd" { (key, REDACTED.into()) } else { (key, value) }),
                );
            }
            applied?;
            let left: Vec<_> = self.edits(&logins::existing_user(&name)?)?.iter().map(Edit::shown).collect();
            if !left.is_empty() {
                fail!("These values could not be changed: {}", left.join(", "));
            }
            report.say(format!("Updated user {name}"));
            Ok(())
        }))
    }

    fn snapshot(&self, name: &str) -> Result<[Dict; 2]> {
        let secrets = if self.password.is_managed() { shadow::find(name)?.describe() } else { Dict::new() };
        Ok([logins::describe_user(&logins::existing_user(name)?), secrets])
    }

    fn edits(&self, user: &User) -> Result<Vec<Edit>> {
        let (wanted, mut edits) = (&self.wanted, Vec::new());
        let own_group = accounts::group(&user.name).filter(|_| wanted.usergroup == Some(true));
        let primary = wanted.gid.as_ref().map(|gid| (gid.gid(), gid.0.to_string()));
        let primary = primary.or(own_group.map(|group| (Some(group.gid), group.name)));
        edits.extend(wanted.uid.filter(|uid| *uid != user.uid).map(Edit::Uid));
        edits.extend(primary.clone().filter(|(gid, _)| *gid != Some(user.gid)).map(|(_, shown)| Edit::Gid(shown)));
        edits.extend(self.new_groups(user, primary.and_then(|(gid, _)| gid).unwrap_or(user.gid)).map(Edit::Groups));
        edits.extend(wanted.home.clone().filter(|home| *home != user.home).map(Edit::Home));
        let home = wanted.home.as_ref().unwrap_or(&user.home);
        edits.extend((wanted.createhome && !Path::new(home).is_dir()).then(|| Edit::MakeHome(home.clone())));
        edits.extend(wanted.shell.clone().filter(|shell| *shell != user.shell).map(Edit::Shell));
        for (field, value) in wanted.gecos.given() {
            if logins::edited_gecos(&user.gecos, &[(field, value.clone())])? != user.gecos.trim_end_matches(',') {
                edits.push(Edit::Gecos(field, value));
            }
        }
        edits.extend(self.password.edits(&user.name)?.into_iter().map(Edit::Password));
        Ok(edits)
    }

    /// Compared by id, as two names may share one. The primary group does not count.
    fn new_groups(&self, user: &User, primary: u32) -> Option<BTreeSet<String>> {
        if self.wanted.groups.is_empty() && !self.is_exclusive {
            return None;
        }
        let mut wanted: Vec<_> = self.wanted.groups.iter().filter_map(|name| accounts::group(name)).collect();
        wanted.retain(|group| group.gid != primary);
        let own = accounts::group(&user.name).map(|group| group.gid);
        let current: Vec<_> =
            accounts::group_ids(user).into_iter().filter(|gid| ![primary, user.gid].contains(gid)).collect();
        let is_extra = |gid: &u32| Some(*gid) != own && wanted.iter().all(|group| group.gid != *gid);
        let is_due = wanted.iter().any(|group| !current.contains(&group.gid))
            || (self.is_exclusive && current.iter().any(is_extra));
        is_due.then(|| wanted.into_iter().map(|group| group.name).collect())
    }

    fn apply(&self, host: &Host, name: &str, edit: &Edit) -> Result<()> {
        let usermod = |options: &[&str], flag: Option<&str>| {
            host.account_tool("usermod", &options.iter().copied().chain(flag).collect::<Vec<_>>(), name)
        };
        match edit {
            Edit::Uid(uid) => usermod(&["--uid", &uid.to_string()], (!self.wanted.unique).then_some("--non-unique")),
            Edit::Gid(gid) => usermod(&["--gid", gid], None),
            Edit::Groups(groups) => {
                let list = groups.iter().cloned().collect::<Vec<_>>().join(",");
                usermod(&["--groups", &list], (!self.is_exclusive).then_some("--append"))
            }
            Edit::Home(home) => host.set_home(name, home, self.persist_home),
            Edit::MakeHome(home) if Path::new(home).is_dir() => Ok(()),
            Edit::MakeHome(home) => {
                let access = Access::mode(0o755);
                host.make_folders(crate::host::files::parent(Path::new(home)), access)?;
                host.make_folders(Path::new(home), access.owned_by(&logins::existing_user(name)?))
            }
            Edit::Shell(shell) => usermod(&["--shell", shell], None),
            Edit::Gecos(field, value) => {
                let gecos = logins::edited_gecos(&logins::existing_user(name)?.gecos, &[(field, value.clone())])?;
                usermod(&["--comment", &gecos], None)
            }
            Edit::Password(edit) => edit.apply(host, name),
        }
    }
}
