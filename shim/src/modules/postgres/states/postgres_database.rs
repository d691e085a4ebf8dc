//! PostgreSQL's databases.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Result, fail};

use super::{creating, removing};
use crate::modules::postgres::objects::{self, Database, Kind};
use crate::modules::postgres::{Login, Server, column, refuse_nul};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "postgres_database": present, absent);

/// Make a database exist. Its owner and tablespace can change later; `owner_recurse` hands over its contents too.
#[state]
fn present(
    probe: &Probe,
    name: String,
    #[flatten] wanted: Database,
    #[default(false)] owner_recurse: bool,
    #[flatten] login: Login,
) -> Result<Plan> {
    let server = Server::from(login);
    let Some(found) = Kind::Database.find(probe, &server, &name)? else {
        return Ok(creating(server, wanted.creation(&name), "Database", &name, "created", "Present"));
    };

    // The server may spell `utf-8` as `UTF8`.
    let plain = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    for (key, value) in [("Encoding", &wanted.encoding), ("Collate", &wanted.lc_collate), ("Ctype", &wanted.lc_ctype)] {
        if value.as_deref().is_some_and(|value| !value.is_empty() && plain(value) != plain(column(&found, key))) {
            fail!("Database {name} has {key} {}, which cannot change once a database exists", column(&found, key));
        }
    }

    let if_other = |key: &str, value: Option<String>| value.filter(|value| value != column(&found, key));
    let owner = if_other("Owner", wanted.owner);
    let tablespace = if_other("Tablespace", wanted.tablespace);
    let statements = objects::database_changes(&name, &owner, &tablespace);
    for statement in &statements {
        refuse_nul(statement)?;
    }
    if statements.is_empty() {
        return Ok(Plan::settled(format!("Database {name} is already present")));
    }

    let forecast = remark(format!("Database {name} exists, but parameters need to be changed"));
    Ok(Plan::pending(forecast, move |host, report| {
        if owner_recurse && let Some(owner) = owner {
            let inside = server.in_database(&name);
            inside.execute(host, &objects::handover(host, &inside, &owner)?)?;
        }
        server.execute(host, &statements)?;
        *report = Report::new(
            format!("Parameters for database {name} have been changed"),
            dict! { &name => "Parameters changed" },
        );
        Ok(())
    }))
}

/// Drop a database, after ending its sessions.
#[state]
fn absent(probe: &Probe, name: String, #[flatten] login: Login) -> Result<Plan> {
    removing(probe, login.into(), Kind::Database, "Database", &name, false)
}
