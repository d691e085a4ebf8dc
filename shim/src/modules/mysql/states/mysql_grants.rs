//! The privileges of MySQL's accounts.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Consent, Result};

use crate::modules::mysql::client::Server;
use crate::modules::mysql::grants::{Grant, Tls};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "mysql_grants": present, absent);

/// Make an account hold the privileges in `grant` on `database`, which is of the form `db.table` or `db.*`.
///
/// Where some are missing, `revoke_first` takes away its other privileges on the same object.
#[state(loose)]
fn present(
    probe: &Probe,
    name: String,
    #[flatten] grant: Grant,
    #[default(false)] revoke_first: Consent,
    #[default(false)] ssl_option: Tls,
    #[flatten] server: Server,
) -> Result<Plan> {
    let standing = grant.standing(probe, &server)?;
    let what = format!("Grant {} on {} to {}", grant.grant, grant.database, standing.account.shown());
    // The privileges must not be usable without TLS even for a moment.
    let mut statements = Vec::from_iter(ssl_option.due(&standing.account));
    statements.extend(standing.granting(revoke_first.0)?);
    if statements.is_empty() {
        return Ok(Plan::settled(format!("{what} is already present")));
    }
    let done = Report::new(format!("{what} has been added"), dict! { &name => "Present" });
    let forecast = remark(format!("MySQL grant {name} is set to be created"));
    Ok(step(forecast, done, move |host| grant.change(host, &server, &statements, true)))
}

/// Revoke each privilege in `grant` that an account holds on `database`.
#[state(loose)]
fn absent(probe: &Probe, name: String, #[flatten] grant: Grant, #[flatten] server: Server) -> Result<Plan> {
    let standing = grant.standing(probe, &server)?;
    let (what, who) = (format!("Grant {} on {}", grant.grant, grant.database), standing.account.shown());
    let statements = standing.revoking();
    if statements.is_empty() {
        return Ok(Plan::settled(format!("{what} to {who} is not present, so it cannot be revoked")));
    }
    let done = Report::new(format!("{what} for {who} has been revoked"), dict! { &name => "Absent" });
    let forecast = remark(format!("MySQL grant {name} is set to be revoked"));
    Ok(step(forecast, done, move |host| grant.change(host, &server, &statements, false)))
}
