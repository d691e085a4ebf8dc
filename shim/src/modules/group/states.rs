//! Groups.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{CallError, Context, Result};

use crate::host::accounts::{self, Group};
use crate::host::{logins, values};
use crate::plan::shapes::blocked_if;
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "group": present, absent);

struct Wanted {
    name: String,
    gid: Option<u32>,
    non_unique: bool,
    members: Option<Vec<String>>,
    addusers: Vec<String>,
    delusers: Vec<String>,
}

/// Make a group exist. `members` is the whole list; `addusers` and `delusers` leave the other members alone.
#[state(lacks(local))]
fn present(
    _probe: &Probe,
    name: String,
    gid: Option<Value>,
    #[default(false)] system: bool,
    addusers: Vec<String>,
    delusers: Vec<String>,
    members: Option<Vec<String>>,
    #[default(false)] non_unique: bool,
) -> Result<Plan> {
    values::filled_line("the group's name", &name)?;
    let members = members.and_then(values::given_names);
    let addusers = values::given_names(addusers).unwrap_or_default();
    let delusers = values::given_names(delusers).unwrap_or_default();
    for member in members.iter().flatten() {
        values::filled_line("a name in members", member)?;
    }
    if members.is_some() && !(addusers.is_empty() && delusers.is_empty()) {
        return Err(CallError::bad_argument("members cannot be used with addusers or delusers"));
    }
    if let Some(user) = addusers.iter().find(|user| delusers.contains(user)) {
        return Err(CallError::bad_argument(format_args!("{user} is in both addusers and delusers")));
    }

    let gid = logins::given_id(gid, "gid")?;
    let wanted = Wanted { name: name.clone(), gid, non_unique, members, addusers, delusers };
    let Some(group) = accounts::group(&name) else { return Ok(creation(wanted, system)) };
    let differences = wanted.differences(&group);
    if differences.is_empty() {
        return Ok(Plan::settled(format!("Group {name} is present and up to date")));
    }

    let lines: String = differences.iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    let comment = format!("The following group attributes are set to be changed:\n{lines}");
    Ok(Plan::pending(Report::new(&comment, Dict::new()), move |host, report| {
        report.say(comment);
        wanted.apply(host, report)?;
        report.change("Final", "All changes applied successfully");
        Ok(())
    }))
}

fn creation(wanted: Wanted, system: bool) -> Plan {
    let name = wanted.name.clone();
    let holder = if wanted.non_unique { None } else { wanted.gid.and_then(accounts::group_by_id) };
    let taken = holder.map(|holder| {
        format!("Group {name} is not present but gid {} is already taken by group {}", holder.gid, holder.name)
    });
    let plan = Plan::pending(Report::new(format!("Group {name} set to be added"), Dict::new()), move |host, report| {
        host.add_group(&name, wanted.gid, system, wanted.non_unique)?;
        report.say(format!("New group {name} created"));
        wanted.apply(host, report)?;
        report.changes = logins::describe_group(&wanted.current()?);
        Ok(())
    });
    blocked_if(plan, taken)
}

impl Wanted {
    fn current(&self) -> Result<Group> {
        accounts::group(&self.name).context(|| format!("the group {} has vanished", self.name))
    }

    /// What is yet to be done, under the names of the state's arguments.
    fn differences(&self, group: &Group) -> Dict {
        let mut differences = Dict::new();
        if let Some(gid) = self.gid
            && gid != group.gid
        {
            differences.insert("gid", gid);
        }
        if let Some(members) = &self.members
            && !has_exactly(group, members)
        {
            differences.insert("members", members.clone());
        }

        let to_add: Vec<_> = self.addusers.iter().filter(|user| group.member(user).is_none()).collect();
        if !to_add.is_empty() {
            differences.insert("addusers", to_add);
        }
        let to_remove: Vec<_> = self.delusers.iter().filter(|user| group.member(user).is_some()).collect();
        if !to_remove.is_empty() {
            differences.insert("delusers", to_remove);
        }
        differences
    }

    /// Tries every change, and reports those that are left as Salt does.
    fn apply(&self, host: &Host, report: &mut Report) -> Result<()> {
        let group = self.current()?;
        let due = self.differences(&group);
        let mut results = Vec::new();
        if let Some(gid) = self.gid
            && due.contains_key("gid")
        {
            results.push(host.set_gid(&self.name, gid, self.non_unique));
        }
        if let Some(members) = &self.members
            && due.contains_key("members")
        {
            results.push(host.set_members(&self.name, members));
        }
        for user in self.addusers.iter().filter(|user| group.member(user).is_none()) {
            results.push(host.add_member(&self.name, user));
        }
        for member in self.delusers.iter().filter_map(|user| group.member(user)) {
            results.push(host.account_tool("gpasswd", &["--delete", member], &self.name));
        }

        let left = self.differences(&self.current()?);
        if left.is_empty() {
            return Ok(());
        }
        report.changes = dict! { "Failed" => left };
        // A tool's error explains more than the general message, so the first one wins.
        for result in results {
            result?;
        }
        Err(CallError::failed("Some changes could not be applied"))
    }
}

/// Whether the group's members are these users, in whatever spelling and order.
fn has_exactly(group: &Group, users: &[String]) -> bool {
    let found: Option<Vec<_>> = users.iter().map(|user| group.member(user)).collect();
    found.is_some_and(|found| group.members.iter().all(|member| found.contains(&member)))
}

/// Remove a group.
#[state(lacks(local))]
fn absent(_probe: &Probe, name: String) -> Result<Plan> {
    if accounts::group(&name).is_none() {
        return Ok(Plan::settled("Group not present"));
    }
    Ok(Plan::pending(Report::new(format!("Group {name} is set for removal"), Dict::new()), move |host, report| {
        host.account_tool("groupdel", &[], &name)?;
        *report = Report::new(format!("Removed group {name}"), dict! { &name => "" });
        Ok(())
    }))
}
