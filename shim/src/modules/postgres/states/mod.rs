//! PostgreSQL. `user` is the account that runs psql, `postgres` by default; `db_user` and the like make the connection.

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

use brine_data::{Dict, dict};
use brine_wire::Result;

use super::objects::Kind;
use super::{Server, refuse_nul};
use crate::{Plan, Probe, Report};

fn executing(server: Server, statements: Vec<String>, forecast: Report, done: Report) -> Plan {
    if let Err(refusal) = statements.iter().try_for_each(|statement| refuse_nul(statement)) {
        return refusal.into();
    }
    Plan::pending(forecast, move |host, report| server.execute(host, &statements).map(|_| *report = done))
}

fn says(comment: String) -> Report {
    Report::new(comment, Dict::new())
}

/// `noun` is capitalized, and `verb` is a participle such as "created".
fn creating(server: Server, statements: Vec<String>, (noun, name): (&str, &str), verb: &str, change: &str) -> Plan {
    let done = Report::new(format!("The {} {name} has been {verb}", noun.to_lowercase()), dict! { name => change });
    executing(server, statements, says(format!("{noun} {name} is set to be {verb}")), done)
}

fn removing(probe: &Probe, server: Server, kind: Kind, (noun, name): (&str, &str), cascade: bool) -> Result<Plan> {
    if kind.find(probe, &server, name)?.is_none() {
        return Ok(Plan::settled(format!("{noun} {name} is not present, so it cannot be removed")));
    }
    let done = Report::new(format!("{noun} {name} has been removed"), dict! { name => "Absent" });
    Ok(executing(server, kind.dropping(name, cascade), says(format!("{noun} {name} is set to be removed")), done))
}
