//! The `acl` states.

use std::slice;

use brine_data::{Value, dict};
use brine_macros::{Params, state};
use brine_wire::{CallError, FromArg, Result, fail};

use super::{Acl, Class, EXECUTE, letters};
use crate::host::files::{self, Account, Perms, UserPath};
use crate::plan::shapes::{blocked_if, remark, step};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "acl", undoable: present, absent);

const SETTLED: &str = "Permissions are in the desired state";

#[derive(Params)]
struct Entry {
    name: UserPath,
    acl_type: Value,
    #[default("")]
    #[not_null]
    acl_name: String,
    #[default("")]
    perms: String,
    #[default(false)]
    recurse: bool,
}

impl Entry {
    fn class(&self) -> Result<Class> {
        Class::from_arg(self.acl_type.clone())
            .map_err(|what| CallError::bad_argument(format_args!("acl_type must be {what}")))
    }

    /// The permissions that it grants on each path that can have it.
    fn grants(&self, probe: &Probe) -> Result<Vec<Option<u8>>> {
        let class = self.class()?;
        if !self.name.0.exists() {
            fail!("{} does not exist", self.name.0.display());
        }
        if class.is_default && !self.name.0.is_dir() {
            fail!("only a directory has default entries, and {} is not one", self.name.0.display());
        }

        // getfacl prints names, so an account that is given by its number is compared by that.
        let id = if class.kind == "user" { Account::uid } else { Account::gid };
        let is_number = self.acl_name.parse::<u32>().is_ok();
        let number = if is_number { id(&Account::from(self.acl_name.as_str())) } else { None };
        let is_meant = |name: &str| name == self.acl_name || (number.is_some() && id(&name.into()) == number);
        let granted =
            |acl: &Acl| acl.rules.iter().find(|rule| rule.class == class && is_meant(&rule.name)).map(|rule| rule.bits);
        let all = probe.acls(slice::from_ref(&self.name.0), self.recurse)?;
        Ok(all.iter().filter(|acl| !class.is_default || acl.path.is_dir()).map(granted).collect())
    }
}

/// Make sure that the user or group `acl_name` has `perms` on a path. With `force`, a change first wipes the list.
#[state]
fn present(probe: &Probe, #[flatten] entry: Entry, #[default(false)] force: bool) -> Result<Plan> {
    if probe.chunk().is_some_and(|chunk| chunk.args.get("perms").is_some_and(Value::is_none)) {
        fail!("the argument 'perms' is empty; write '---' to grant nothing");
    }
    let grants = entry.grants(probe)?;
    let class = entry.class()?;
    let wanted = super::bits(&entry.perms);
    // `X` grants nothing on a file that nobody may run.
    let fits = |bits: u8| bits == wanted || (entry.perms.contains('X') && bits | EXECUTE == wanted);
    if grants.iter().all(|bits| bits.is_some_and(fits)) {
        return Ok(Plan::settled(SETTLED));
    }
    files::resolve(&entry.name.0)?;

    let Entry { name, acl_type, acl_name, perms, recurse } = entry;
    let describe = |perms: &str| dict! { "acl_name" => &acl_name, "acl_type" => &acl_type, "perms" => perms };
    let mut changes = dict! { "new" => describe(&perms) };
    let (forecast, done) = match grants.first().copied().flatten() {
        Some(bits) => {
            let old = letters(bits);
            changes.insert("old", describe(&old));
            (format!("Updated permissions will be applied for {acl_name}: {old} -> {perms}"), "Updated permissions")
        }
        None => (format!("New permissions will be applied for {acl_name}: {perms}"), "Applied new permissions"),
    };
    let forecast = Report::new(forecast, changes.clone());
    let done = Report::new(format!("{done} for {acl_name}"), changes);

    let account = |kind: &str| (class.kind == kind).then(|| Account::from(acl_name.as_str()));
    let obstacle = Perms::new(account("user"), account("group"), None).obstacle();
    let plan = step(forecast, done, move |host| {
        let rule = format!("{}:{}", class.entry(&acl_name), if perms.is_empty() { "-" } else { &perms });
        let options: &[&str] = if force { &["-b", "-m", &rule] } else { &["-m", &rule] };
        host.setfacl(options, &[name.0], recurse)
    });
    Ok(blocked_if(plan, obstacle))
}

/// Make sure that a path has no entry for the user or group `acl_name`.
#[state]
fn absent(probe: &Probe, #[flatten] entry: Entry) -> Result<Plan> {
    if entry.grants(probe)?.iter().all(Option::is_none) {
        return Ok(Plan::settled(SETTLED));
    }
    files::resolve(&entry.name.0)?;
    let rule = entry.class()?.entry(&entry.acl_name);
    let report = remark("Removing permissions");
    Ok(step(report.clone(), report, move |host| host.setfacl(&["-x", &rule], &[entry.name.0], entry.recurse)))
}
