//! PostgreSQL's procedural languages, in the database `maintenance_db`.

use brine_macros::state;
use brine_wire::Result;

use super::{creating, removing};
use crate::modules::postgres::objects::{self, Kind};
use crate::modules::postgres::{Login, Server};
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "postgres_language": present, absent);

/// Install a language.
#[state]
fn present(probe: &Probe, name: String, #[flatten] login: Login) -> Result<Plan> {
    let server = Server::from(login);
    Ok(match Kind::Language.find(probe, &server, &name)? {
        Some(_) => Plan::settled(format!("Language {name} is already installed")),
        None => creating(server, objects::language_creation(&name), "Language", &name, "installed", "Present"),
    })
}

/// Drop a language.
#[state]
fn absent(probe: &Probe, name: String, #[flatten] login: Login) -> Result<Plan> {
    let server = Server::from(login);
    // Since PostgreSQL 13, a language comes and goes as the extension of its name.
    let kind = if Kind::Extension.find(probe, &server, &name)?.is_some() { Kind::Extension } else { Kind::Language };
    removing(probe, server, kind, "Language", &name, false)
}
