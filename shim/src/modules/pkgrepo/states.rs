//! The `pkgrepo` states.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::Result;

use super::apt_keys::key_id;
use super::{Definition, forget_removed, ppa_name, removal};
use crate::host::process::Command;
use crate::host::values::{given, without_credentials};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "pkgrepo" contends Packages: managed, absent);

const CAVEAT: &str = "Until then, pkg states cannot see the difference in test mode.";

/// Define a repository.
///
/// For apt, `name` is a line of `sources.list`, `file` is a `.list` or `.sources` file, and the key comes from
/// `key_url`, `key_text`, or `keyid` with `keyserver`. For dnf, yum and zypper, `name` is the repository's id, and
/// any further argument, such as `baseurl`, is an option in its `.repo` file.
#[state(lacks(copr, ppa_auth, consolidate, repo, basedir, root, keydir))]
fn managed(probe: &Probe, name: String, #[flatten] definition: Definition) -> Result<Plan> {
    let change = definition.compare(probe, &name)?;
    let name = without_credentials(&name);
    if change.changes.is_empty() {
        return Ok(Plan::settled(format!("Package repo '{name}' already configured")));
    }
    let forecast = Report::new(format!("Package repo '{name}' would be configured. {CAVEAT}"), change.changes.clone());
    Ok(Plan::pending(forecast, move |host, report| {
        let applied = change.apply(host, |changes| report.changes = changes);
        applied.map_err(|error| error.within(format_args!("Failed to configure repo '{name}'")))?;
        report.say(format!("Configured package repo '{name}'"));
        Ok(())
    }))
}

/// Remove a repository, and with `keyid`, its key from apt's keyring.
#[state(loose, lacks(copr, ppa_auth, keyid_ppa, basedir, root))]
fn absent(probe: &Probe, name: String, ppa: Option<String>, keyid: Option<Value>) -> Result<Plan> {
    let name = given(ppa).map_or(name, |ppa| ppa_name(&ppa));
    let edits = removal(probe, &name)?;
    let name = without_credentials(&name);
    if edits.is_empty() {
        return Ok(Plan::settled(format!("Package repo {name} is absent")));
    }
    let forecast = Report::new(format!("Package repo '{name}' will be removed. {CAVEAT}"), Dict::new());
    Ok(Plan::pending(forecast, move |host, report| {
        // The key goes first: once the repository is gone, the next run takes all for done.
        if let Some(id) = keyid.filter(Value::is_truthy) {
            host.run(&Command::new("apt-key").args(["del", &key_id(&id)]))?.checked()?;
            report.change("keyid", id);
        }
        edits.apply(host)?;
        report.change("repo", &name);
        report.say(format!("Removed repo {name}"));
        forget_removed(host)
    }))
}
