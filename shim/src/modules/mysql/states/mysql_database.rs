//! MySQL's databases.

use brine_data::dict;
use brine_macros::state;
use brine_wire::Result;

use super::executing;
use crate::host::values::given;
use crate::modules::mysql::client::Server;
use crate::modules::mysql::{column, databases};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "mysql_database": present, absent);

/// Make a database exist, with this character set and collation for its new tables.
#[state(loose)]
fn present(
    probe: &Probe,
    name: String,
    character_set: Option<String>,
    collate: Option<String>,
    #[flatten] server: Server,
) -> Result<Plan> {
    let (character_set, collate) = (given(character_set), given(collate));
    let Some(before) = databases::find(probe, &server, &name)? else {
        let sql = databases::statement("CREATE", &name, character_set, collate);
        let forecast = format!("Database {name} is not present and needs to be created");
        return Ok(executing(server, sql, forecast, format!("The database {name} has been created"), &name, "Present"));
    };

    let mut due = remark("");
    for (key, wanted) in [("character_set", &character_set), ("collate", &collate)] {
        let found = column(&before, key);
        if let Some(wanted) = wanted.as_ref().filter(|wanted| !databases::is_same_encoding(wanted, found)) {
            due.say(format!("Database {} {wanted} != {found} needs to be updated", key.replace('_', " ")));
        }
    }
    if due.comment.is_empty() {
        return Ok(Plan::settled(format!("Database {name} is already present")));
    }
    Ok(Plan::pending(due, move |host, report| {
        server.execute(host, &databases::statement("ALTER", &name, character_set, collate))?;
        for (key, now) in databases::find(host, &server, &name)?.unwrap_or_default() {
            if before.get(&key) != Some(&now) {
                report.change(&key, dict! { "before" => before.get(&key), "now" => now });
            }
        }
        report.say(format!("Database {name} has been updated"));
        Ok(())
    }))
}

/// Drop a database.
#[state(loose)]
fn absent(probe: &Probe, name: String, #[flatten] server: Server) -> Result<Plan> {
    let sql = databases::dropping(&name)?;
    if databases::find(probe, &server, &name)?.is_none() {
        return Ok(Plan::settled(format!("Database {name} is not present, so it cannot be removed")));
    }
    let forecast = format!("Database {name} is present and needs to be removed");
    Ok(executing(server, sql, forecast, format!("Database {name} has been removed"), &name, "Absent"))
}
