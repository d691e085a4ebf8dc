//! PostgreSQL's tablespaces.

use brine_data::{Dict, dict};
use brine_macros::state;
use brine_wire::{Result, fail};

use super::{creating, executing, removing};
use crate::modules::postgres::objects::{self, Kind};
use crate::modules::postgres::{Login, Server, column, identifier};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "postgres_tablespace": present, absent);

/// Make a tablespace exist in `directory`, with this owner and these options.
#[state]
fn present(
    probe: &Probe,
    name: String,
    directory: String,
    options: Option<Dict>,
    owner: Option<String>,
    #[flatten] login: Login,
) -> Result<Plan> {
    let server = Server::from(login);
    let mut options = options.unwrap_or_default();
    let Some(found) = Kind::Tablespace.find(probe, &server, &name)? else {
        let statements = objects::tablespace_creation(&name, &directory, &owner, &options);
        return Ok(creating(server, statements, "Tablespace", &name, "created", "Present"));
    };
    if column(&found, "Location") != directory.trim_end_matches('/') {
        fail!("Tablespace {name} is in {}, and cannot move to {directory}", column(&found, "Location"));
    }

    let current: Vec<_> = column(&found, "Opts").split(['{', ',', '}']).collect();
    options.retain(|key, value| !current.contains(&&*format!("{key}={value}")));
    let mut statements: Vec<_> =
        options.iter().map(|(key, value)| objects::tablespace_option(&name, key, value)).collect();
    let mut changes = Dict::new();
    if !options.is_empty() {
        changes.insert("options", options);
    }
    if let Some(owner) = owner.filter(|owner| owner != column(&found, "Owner")) {
        statements.push(format!("ALTER TABLESPACE {} OWNER TO {}", identifier(&name), identifier(&owner)));
        changes.insert("owner", owner);
    }
    if statements.is_empty() {
        return Ok(Plan::settled(format!("Tablespace {name} is already present")));
    }
    let done = Report::new(format!("Tablespace {name} has been altered"), dict! { &name => changes });
    Ok(executing(server, statements, remark(format!("Tablespace {name} is set to be altered")), done))
}

/// Drop a tablespace.
#[state]
fn absent(probe: &Probe, name: String, #[flatten] login: Login) -> Result<Plan> {
    removing(probe, login.into(), Kind::Tablespace, "Tablespace", &name, false)
}
