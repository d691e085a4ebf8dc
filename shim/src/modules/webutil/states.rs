//! The `webutil` states.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Context, Result};

use super::{Login, Password};
use crate::host::files::{self, AbsPath};
use crate::plan::shapes::blocked_if;
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "webutil", undoable: user_exists, user_absent);

fn edit(login: Login, what: &str, action: impl FnOnce(&Host, &Login) -> Result<String> + 'static) -> Plan {
    let changes = dict! { &login.user => true };
    let forecast = Report::new(format!("User '{}' is set to be {what} htpasswd file", login.user), changes.clone());
    Plan::pending(forecast, move |host, report| {
        *report = Report::new(action(host, &login)?, changes);
        Ok(())
    })
}

/// Make sure that a file of passwords has a user.
///
/// A user who is there keeps the password, unless `update` finds that it differs or `force` is set. `options` chooses
/// the hash: `B` is bcrypt. A new file belongs to `runas`.
#[state]
fn user_exists(
    probe: &Probe,
    name: String,
    password: Option<String>,
    htpasswd_file: AbsPath,
    #[default("")] options: String,
    #[default(false)] force: bool,
    runas: Option<String>,
    #[default(false)] update: bool,
) -> Result<Plan> {
    let settled = Plan::settled("User already known");
    let login = Login::new(htpasswd_file.0, name, runas)?;
    if !force && !update && login.hash()?.is_some() {
        return Ok(settled);
    }
    let password = Password::new(password.context(|| format!("give {} a password", login.user))?, options)?;
    if !force && login.has(probe, &password)? {
        return Ok(settled);
    }
    let folder = files::parent(&login.file);
    let obstacle = (!folder.is_dir()).then(|| format!("the folder {} does not exist", folder.display()));
    Ok(blocked_if(edit(login, "added to", move |host, login| login.set(host, &password)), obstacle))
}

/// Make sure that a file of passwords does not have a user.
#[state]
fn user_absent(name: String, htpasswd_file: AbsPath, runas: Option<String>) -> Result<Plan> {
    let login = Login::new(htpasswd_file.0, name, runas)?;
    if login.hash()?.is_none() {
        return Ok(Plan::settled("User already not in file"));
    }
    Ok(edit(login, "removed from", |host, login| login.remove(host)))
}
