//! Users, groups and their privileges. What changes one gives True, or fails with the server's message.

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::{Context, Result};

use crate::modules::postgres::Server;
use crate::modules::postgres::objects::Kind;
use crate::modules::postgres::privileges::Grant;
use crate::modules::postgres::roles::{self, Attributes};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "postgres": user_list, role_get, user_exists, user_create, user_update, user_remove,
    group_create, group_update, group_remove, has_privileges, privileges_grant, privileges_revoke);

#[derive(Params)]
struct Change {
    #[keyword]
    rolepassword: Option<String>,
    #[flatten]
    attributes: Attributes,
    #[flatten]
    server: Server,
}

impl Change {
    fn create(mut self, host: &Host, name: &str, logs_in: bool) -> Result<bool> {
        self.attributes.login.get_or_insert(logs_in);
        self.apply(host, name, None)
    }

    fn update(self, host: &Host, name: &str) -> Result<bool> {
        let role =
            roles::all(host, &self.server, false)?.remove(name).context(|| format!("there is no role '{name}'"))?;
        self.apply(host, name, Some(&role))
    }

    fn apply(&self, host: &Host, name: &str, existing: Option<&Value>) -> Result<bool> {
        let statements = self.attributes.statements(name, existing, self.rolepassword.as_deref())?;
        self.server.execute(host, &statements)?;
        Ok(true)
    }
}

/// Describe each role.
#[function(reads_only)]
fn user_list(probe: &Probe, #[flatten] server: Server, #[default(false)] return_password: bool) -> Result<Dict> {
    roles::all(probe, &server, return_password)
}

/// Describe a role, or give None.
#[function(reads_only)]
fn role_get(
    probe: &Probe,
    name: String,
    #[flatten] server: Server,
    #[default(false)] return_password: bool,
) -> Result<Option<Value>> {
    Ok(roles::all(probe, &server, return_password)?.remove(&name))
}

/// Whether a role exists.
#[function(reads_only)]
fn user_exists(probe: &Probe, name: String, #[flatten] server: Server) -> Result<bool> {
    Ok(Kind::Role.find(probe, &server, &name)?.is_some())
}

/// Create a user.
#[function]
fn user_create(host: &Host, username: String, #[flatten] change: Change) -> Result<bool> {
    change.create(host, &username, true)
}

/// Change a user.
#[function]
fn user_update(host: &Host, username: String, #[flatten] change: Change) -> Result<bool> {
    change.update(host, &username)
}

/// Drop a user.
#[function]
fn user_remove(host: &Host, username: String, #[flatten] server: Server) -> Result<bool> {
    server.execute(host, &Kind::Role.dropping(&username, false)).map(|_| true)
}

/// Create a group.
#[function]
fn group_create(host: &Host, groupname: String, #[flatten] change: Change) -> Result<bool> {
    change.create(host, &groupname, false)
}

/// Change a group.
#[function]
fn group_update(host: &Host, groupname: String, #[flatten] change: Change) -> Result<bool> {
    change.update(host, &groupname)
}

/// Drop a group.
#[function]
fn group_remove(host: &Host, groupname: String, #[flatten] server: Server) -> Result<bool> {
    server.execute(host, &Kind::Role.dropping(&groupname, false)).map(|_| true)
}

/// Whether a role holds all of these privileges.
#[function(reads_only)]
fn has_privileges(
    probe: &Probe,
    #[flatten] grant: Grant,
    #[keyword]
    #[flatten]
    server: Server,
) -> Result<bool> {
    Ok(!grant.held(probe, &server)?.contains(&false))
}

/// Grant privileges, and say whether the role now holds them.
#[function]
fn privileges_grant(
    host: &Host,
    #[flatten] grant: Grant,
    #[keyword]
    #[flatten]
    server: Server,
) -> Result<bool> {
    server.execute(host, &grant.statement(true)?)?;
    has_privileges(host, grant, server)
}

/// Revoke privileges, and say whether the role now lacks them.
#[function]
fn privileges_revoke(
    host: &Host,
    #[flatten] grant: Grant,
    #[keyword]
    #[flatten]
    server: Server,
) -> Result<bool> {
    server.execute(host, &grant.statement(false)?)?;
    Ok(!grant.held(host, &server)?.contains(&true))
}
