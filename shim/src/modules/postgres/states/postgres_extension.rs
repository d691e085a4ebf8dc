//! PostgreSQL's extensions, in the database `maintenance_db`.

use brine_macros::state;
use brine_wire::Result;

use super::{creating, removing};
use crate::modules::postgres::objects::{Extension, Kind};
use crate::modules::postgres::{Login, Server};
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "postgres_extension": present, absent);

/// Install an extension, or move it to `schema` and upgrade it to `ext_version`.
#[state(ignores(if_not_exists), lacks(from_version))]
fn present(probe: &Probe, name: String, #[flatten] wanted: Extension, #[flatten] login: Login) -> Result<Plan> {
    let server = Server::from(login);
    let found = Kind::Extension.find(probe, &server, &name)?;
    let statements = wanted.statements(&name, found.as_ref());
    if statements.is_empty() {
        return Ok(Plan::settled(format!("Extension {name} is already present")));
    }
    let (verb, change) = if found.is_some() { ("upgraded", "Upgraded") } else { ("installed", "Installed") };
    Ok(creating(server, statements, "Extension", &name, verb, change))
}

/// Drop an extension, and what depends on it unless `restrict` is set or `cascade` is False.
#[state(ignores(if_exists))]
fn absent(
    probe: &Probe,
    name: String,
    #[default(false)] restrict: bool,
    cascade: Option<bool>,
    #[flatten] login: Login,
) -> Result<Plan> {
    removing(probe, login.into(), Kind::Extension, "Extension", &name, !restrict && cascade != Some(false))
}
