//! The host keys that a user, or the whole system, trusts.

use brine_data::dict;
use brine_macros::state;
use brine_wire::Result;

use crate::modules::ssh::known_hosts::{KnownHost, Wanted, describe};
use crate::plan::shapes::{blocked_if, remark, step};
use crate::registry::module;
use crate::source::checksum::HashKind;
use crate::{Plan, Probe, Report};

module!(State "ssh_known_hosts", undoable: present, absent);

/// Make sure that the host `name` is known to `user`, or with none to the system.
///
/// Give its `key` and `enc`, or a `fingerprint` that a scanned key must have. With neither, whatever the host shows
/// on each run is trusted.
#[state]
fn present(
    probe: &Probe,
    name: String,
    user: Option<String>,
    port: Option<u16>,
    config: Option<String>,
    #[flatten] wanted: Wanted,
) -> Result<Plan> {
    let mut known = KnownHost::open(user.as_deref(), &name, config, port)?;
    let config = known.config.clone();
    let verb = if known.keys().is_empty() { "added to" } else { "updated in" };
    let Some(changes) = known.learn(probe, &wanted)? else {
        return Ok(Plan::settled(format!("{name} already exists in {config}")));
    };
    let forecast = remark(format!("Key for {name} is set to be {verb} {config}"));
    let done = Report::new(format!("{name}'s key saved to {config}"), changes);
    let obstacle = known.file.obstacle();
    Ok(blocked_if(step(forecast, done, move |host| known.file.save(host)), obstacle))
}

/// Make sure that the host `name` is not known to `user`, or with none to the system.
#[state]
fn absent(name: String, user: Option<String>, config: Option<String>) -> Result<Plan> {
    let settled = Plan::settled("Host is already absent");
    let mut known = KnownHost::open(user.as_deref(), &name, config, None)?;
    let Some(old) = describe(&known.keys(), Some(HashKind::Sha256)) else { return Ok(settled) };
    known.forget(None);
    let forecast = remark(format!("Key for {name} is set to be removed from {}", known.config));
    let done = Report::new(format!("{} updated", known.file.path.display()), dict! { "old" => old, "new" => () });
    Ok(step(forecast, done, move |host| known.file.save(host)))
}
