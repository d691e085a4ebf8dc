//! The `mysql_*` states, one file for each of Salt's modules.

mod mysql_database;
mod mysql_grants;
mod mysql_query;
mod mysql_user;

use brine_data::dict;

use super::client::Server;
use crate::plan::shapes::{remark, step};
use crate::{Plan, Report};

/// A plan that runs one statement, and reports `change` under `name`.
fn executing(server: Server, sql: String, forecast: String, done: String, name: &str, change: &str) -> Plan {
    let done = Report::new(done, dict! { name => change });
    step(remark(forecast), done, move |host| server.execute(host, &sql).map(drop))
}
