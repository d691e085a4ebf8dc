//! What PostgreSQL's roles may do.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::modules::postgres::privileges::Grant;
use crate::modules::postgres::{Login, Server};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "postgres_privileges": present, absent);

/// Grant the role `name` privileges on an object, or with `object_type: group`, membership.
///
/// An object is a table, sequence, function, schema, database, language or tablespace. For the first three, the name
/// `ALL` means every one in the schema `prepend`.
#[state]
fn present(probe: &Probe, #[flatten] grant: Grant, #[flatten] login: Login) -> Result<Plan> {
    plan(probe, grant, login.into(), true)
}

/// Revoke privileges on an object from the role `name`, or with `object_type: group`, its membership.
#[state]
fn absent(probe: &Probe, #[flatten] grant: Grant, #[flatten] login: Login) -> Result<Plan> {
    plan(probe, grant, login.into(), false)
}

fn plan(probe: &Probe, grant: Grant, server: Server, granting: bool) -> Result<Plan> {
    let (settled, verb, change) = if granting {
        ("are already set", "granted to", "Present")
    } else {
        ("are not set so cannot be revoked", "revoked from", "Absent")
    };
    if !grant.held(probe, &server)?.contains(&!granting) {
        return Ok(Plan::settled(format!("The requested privilege(s) {settled}")));
    }

    let what = grant.shown();
    let name = grant.name.clone();
    Ok(Plan::pending(remark(format!("The privilege(s): {what} are set to be {verb} {name}")), move |host, report| {
        server.execute(host, &grant.statement(granting)?)?;
        // The server only warns where the connected role may not do it.
        if grant.held(host, &server)?.contains(&!granting) {
            fail!("The privilege(s): {what} could not be {verb} {name}; connect as the role that owns or granted them");
        }
        *report = Report::new(format!("The privilege(s): {what} have been {verb} {name}"), dict! { &name => change });
        Ok(())
    }))
}
