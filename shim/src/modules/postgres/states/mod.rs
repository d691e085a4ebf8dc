//! The `postgres_*` states, one file for each of Salt's modules.
//!
//! `user` is the account that runs psql, `postgres` by default; `db_user` and the like make the connection.

mod postgres_cluster;
mod postgres_database;
mod postgres_extension;
mod postgres_group;
mod postgres_initdb;
mod postgres_language;
mod postgres_privileges;
mod postgres_schema;
mod postgres_tablespace;
mod postgres_user;
mod role;

use brine_data::dict;
use brine_wire::Result;

use super::objects::Kind;
use super::{Server, refuse_nul};
use crate::plan::shapes::{remark, step};
use crate::{Plan, Probe, Report};

/// A plan that runs statements. One that psql could not take fails in test mode too.
fn executing(server: Server, statements: Vec<String>, forecast: Report, done: Report) -> Plan {
    if let Err(refusal) = statements.iter().try_for_each(|statement| refuse_nul(statement)) {
        return refusal.into();
    }
    step(forecast, done, move |host| server.execute(host, &statements).map(drop))
}

/// `noun` is capitalized, and `verb` is a participle such as "created".
fn creating(server: Server, statements: Vec<String>, noun: &str, name: &str, verb: &str, change: &str) -> Plan {
    let done = Report::new(format!("The {} {name} has been {verb}", noun.to_lowercase()), dict! { name => change });
    executing(server, statements, remark(format!("{noun} {name} is set to be {verb}")), done)
}

fn removing(probe: &Probe, server: Server, kind: Kind, noun: &str, name: &str, cascade: bool) -> Result<Plan> {
    if kind.find(probe, &server, name)?.is_none() {
        return Ok(Plan::settled(format!("{noun} {name} is not present, so it cannot be removed")));
    }
    let done = Report::new(format!("{noun} {name} has been removed"), dict! { name => "Absent" });
    Ok(executing(server, kind.dropping(name, cascade), remark(format!("{noun} {name} is set to be removed")), done))
}
