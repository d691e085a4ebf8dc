//! User accounts.

mod password;
mod update;

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::Result;

use password::Password;
use update::Update;

use crate::host::files::Account;
use crate::host::logins::{self, Gecos, NewUser};
use crate::host::{accounts, values};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "user": present, absent);

const REDACTED: &str = "XXX-REDACTED-XXX";

/// Make a user exist with these attributes. What is left out is not managed.
///
/// `password` is a hash, unless `hash_password` is set. `groups` is the whole list, unless `remove_groups` is False;
/// those of `optional_groups` that do not exist are skipped. An existing user's ids change only with
/// `allow_uid_change` and `allow_gid_change`.
#[state(lacks(local), ignores(loginclass, win_homedrive, win_profile, win_logonscript, win_description))]
fn present(
    _probe: &Probe,
    name: String,
    uid: Option<Value>,
    gid: Option<Value>,
    usergroup: Option<bool>,
    groups: Option<Vec<String>>,
    optional_groups: Vec<String>,
    #[default(true)] remove_groups: bool,
    home: Option<String>,
    #[default(true)] createhome: bool,
    #[default(false)] persist_home: bool,
    shell: Option<String>,
    #[default(true)] unique: bool,
    #[default(false)] system: bool,
    #[default(false)] nologinit: bool,
    #[default(false)] allow_uid_change: bool,
    #[default(false)] allow_gid_change: bool,
    #[flatten] gecos: Gecos,
    #[flatten] password: Password,
) -> Result<Plan> {
    values::filled_line("the user's name", &name)?;
    // This only checks the parts, so that a bad one fails the dry run too.
    logins::edited_gecos("", &gecos.given())?;

    let groups = groups.and_then(values::given_names);
    let exists = |group: &String| accounts::group(group).is_some();
    let optional: Vec<_> = optional_groups.into_iter().filter(exists).collect();
    let is_exclusive = remove_groups && (groups.is_some() || !optional.is_empty());
    let (mut groups, mut missing): (Vec<_>, Vec<_>) = groups.into_iter().flatten().partition(exists);
    groups.extend(optional);
    let gid = gid.filter(|gid| gid != "").map(Account);
    if let Some(primary) = &gid
        && primary.gid().is_none()
    {
        missing.push(primary.0.to_string());
    }

    let home = values::given(home);
    let shell = values::given(shell);
    values::one_line("home", home.as_deref().unwrap_or_default())?;
    values::one_line("shell", shell.as_deref().unwrap_or_default())?;
    let uid = logins::given_id(uid, "uid")?;
    let wanted = NewUser { uid, gid, usergroup, groups, home, createhome, shell, unique, system, nologinit, gecos };
    let existing = accounts::user(&name);
    let password = password.hashed(existing.as_ref().map_or(&name, |user| &user.name))?;

    let plan = match existing {
        Some(user) => {
            Update { wanted, password, is_exclusive, persist_home, allow_uid_change, allow_gid_change }.plan(user)?
        }
        None => Plan::pending(Report::new(format!("User {name} set to be added"), Dict::new()), move |host, report| {
            create(host, &name, &wanted, &password, report)
        }),
    };
    if missing.is_empty() {
        return Ok(plan);
    }
    Ok(plan.blocked(format!("The following group(s) are not present: {}", missing.join(","))))
}

fn create(host: &Host, name: &str, wanted: &NewUser, password: &Password, report: &mut Report) -> Result<()> {
    host.add_user(name, wanted).map_err(|error| error.within(format_args!("Failed to create new user {name}")))?;
    report.changes = logins::describe_user(&logins::existing_user(name)?);
    report.say(format!("New user {name} created"));
    if !wanted.createhome {
        report.change("home", "");
    }

    for edit in password.edits(name)? {
        edit.apply(host, name)?;
    }
    password.restore_mindays(host, name)?;
    report.changes.extend(password.of_new_user());
    Ok(())
}

/// Remove a user. `purge` takes the home and the mailbox too, and `force` does not wait for a logout.
#[state(lacks(local))]
fn absent(_probe: &Probe, name: String, #[default(false)] purge: bool, #[default(false)] force: bool) -> Result<Plan> {
    let Some(user) = accounts::user(&name) else { return Ok(Plan::settled(format!("User {name} is not present"))) };
    Ok(Plan::pending(Report::new(format!("User {name} set for removal"), Dict::new()), move |host, report| {
        let groups = logins::groups_of(&user);
        let deleted = host.delete_user(&name, purge, force);
        // userdel may fail after it has removed the account, so the report goes by what is gone.
        for group in groups.iter().filter(|group| accounts::group(group).is_none()) {
            report.change(format!("{group} group"), "removed");
        }
        if accounts::user(&name).is_none() {
            report.change(&name, "removed");
            report.say(format!("Removed user {name}"));
        }
        deleted
    }))
}
