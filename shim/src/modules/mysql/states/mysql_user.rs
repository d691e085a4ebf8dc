//! MySQL's accounts.

use brine_macros::state;
use brine_wire::Result;

use super::executing;
use crate::modules::mysql::accounts::{Account, Login};
use crate::modules::mysql::client::Server;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "mysql_user": present, absent);

/// Make an account exist, and log in by a password, by its hash, by `unix_socket` or, if allowed, by nothing.
#[state(loose)]
fn present(
    probe: &Probe,
    name: String,
    #[default("localhost")] host: String,
    #[flatten] login: Login,
    #[flatten] server: Server,
) -> Result<Plan> {
    login.check(&host)?;
    let account = Account::find_with(probe, server, name.clone(), host, &login)?;
    let (who, sql) = (account.shown(), login.statement(&account));
    let is_open = login.is_passwordless() && login.allow_passwordless.0;
    let openly = if is_open { " with passwordless login" } else { "" };

    if account.row.is_none() {
        let by_socket = if login.unix_socket.0 { " using unix_socket" } else { "" };
        let forecast = format!("User {who} is set to be added{openly}{by_socket}");
        let done = format!("The user {who} has been added{openly}{by_socket}");
        return Ok(executing(account.server, sql, forecast, done, &name, "Present"));
    }
    Ok(match login.is_that_of(&account) {
        Some(true) => {
            let how = match login.password() {
                Some(_) => " with the desired password",
                None if login.is_passwordless() => openly,
                None => " with the desired password hash",
            };
            Plan::settled(format!("User {who} is already present{how}"))
        }
        Some(false) => {
            let verb = if login.is_passwordless() { "cleared" } else { "changed" };
            let forecast = format!("Password for user {who} is set to be {verb}");
            executing(
                account.server,
                sql,
                forecast,
                format!("Password for user {who} has been {verb}"),
                &name,
                "Updated",
            )
        }
        None => Plan::settled(format!("User {who} is already present. Unable to verify password."))
            .warning("the password is neither checked nor changed under this auth_plugin; give password_hash instead"),
    })
}

/// Drop an account.
#[state(loose)]
fn absent(
    probe: &Probe,
    name: String,
    #[default("localhost")] host: String,
    #[flatten] server: Server,
) -> Result<Plan> {
    let account = Account::find(probe, server, name.clone(), host)?;
    let (who, sql) = (account.shown(), format!("DROP USER {}", account.quoted()));
    if account.row.is_none() {
        return Ok(Plan::settled(format!("User {who} is not present, so it cannot be removed")));
    }
    let forecast = format!("User {who} is set to be removed");
    Ok(executing(account.server, sql, forecast, format!("User {who} has been removed"), &name, "Absent"))
}
