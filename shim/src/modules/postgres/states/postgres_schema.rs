//! PostgreSQL's schemas.

use brine_macros::state;
use brine_wire::Result;

use super::{creating, removing};
use crate::modules::postgres::objects::{self, Kind};
use crate::modules::postgres::{Login, Server};
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "postgres_schema": present, absent);

/// Make a schema exist in the database `dbname`. `owner` counts only when it is made.
#[state]
fn present(
    probe: &Probe,
    dbname: String,
    name: String,
    owner: Option<String>,
    #[flatten] login: Login,
) -> Result<Plan> {
    let server = Server::from(login).in_database(&dbname);
    Ok(match Kind::Schema.find(probe, &server, &name)? {
        Some(_) => Plan::settled(format!("Schema {name} already exists in database {dbname}")),
        None => creating(server, objects::schema_creation(&name, &owner), "Schema", &name, "created", "Present"),
    })
}

/// Drop an empty schema from the database `dbname`.
#[state]
fn absent(probe: &Probe, dbname: String, name: String, #[flatten] login: Login) -> Result<Plan> {
    let server = Server::from(login);
    if Kind::Database.find(probe, &server, &dbname)?.is_none() {
        return Ok(Plan::settled(format!("Schema {name} is not present, as there is no database {dbname}")));
    }
    removing(probe, server.in_database(&dbname), Kind::Schema, "Schema", &name, false)
}
