//! `apache.configfile`, and the states `apache_module`, `apache_site` and `apache_conf`.

use brine_data::{Value, dict};
use brine_macros::state;
use brine_wire::Result;

use super::directives;
use super::switches::{CONF, Kind, MODULE, SITE, Switch};
use crate::host::files::{self, AbsPath, Access};
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::{Plan, Probe, Report, text};

module!(State "apache", undoable: configfile);
module!(State "apache_module", undoable: module_enabled, module_disabled);
module!(State "apache_site", undoable: site_enabled, site_disabled);
module!(State "apache_conf", undoable: conf_enabled, conf_disabled);

/// Write a file of directives. `config` is a list of mappings; one with the key `this` is a section.
#[state]
fn configfile(name: AbsPath, #[not_null] config: Value) -> Result<Plan> {
    let path = name.0;
    let new = directives::render(&config)?;
    let old = text::read_or_empty(&path)?;
    if path.exists() && old.trim_start_matches('\u{feff}').trim().lines().eq(new.trim().lines()) {
        return Ok(Plan::settled("Configuration is up to date."));
    }
    let folder = files::parent(&path);
    let obstacle = (!folder.is_dir()).then(|| format!("the folder {} does not exist", folder.display()));
    let changes = dict! { "old" => text::shown(&old), "new" => &new };
    let forecast = Report::new("Configuration will update.", changes.clone());
    let done = Report::new("Successfully created configuration.", changes);
    Ok(blocked_if(step(forecast, done, move |host| host.write_file(&path, new + "\n", Access::KEEP)), obstacle))
}

fn switched(probe: &Probe, kind: &'static Kind, name: String, on: bool) -> Result<Plan> {
    let switch = Switch::new(probe, kind, &name, on)?;
    let (verb, noun) = (if on { "enable" } else { "disable" }, kind.noun);
    if switch.is_set(probe)? {
        return Ok(Plan::settled(format!("{name} already {verb}d.")));
    }
    let changes = dict! { "old" => (!on).then_some(&name), "new" => on.then_some(&name) };
    let forecast = Report::new(format!("Apache {noun} {name} is set to be {verb}d."), changes.clone());
    let failure = format!("Failed to {verb} {name} Apache {noun}");
    let missing = switch.missing_file().filter(|_| on);
    let obstacle = missing.map(|file| format!("{failure}: {} does not exist", file.display()));
    let plan =
        step(forecast, Report::new("", changes), move |host| switch.set(host).map_err(|error| error.within(failure)));
    Ok(blocked_if(plan, obstacle))
}

/// Enable a module, and those that it depends on, with `a2enmod`.
#[state(name = "enabled")]
fn module_enabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &MODULE, name, true)
}

/// Disable a module with `a2dismod`.
#[state(name = "disabled")]
fn module_disabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &MODULE, name, false)
}

/// Enable a site with `a2ensite`.
#[state(name = "enabled")]
fn site_enabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &SITE, name, true)
}

/// Disable a site with `a2dissite`.
#[state(name = "disabled")]
fn site_disabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &SITE, name, false)
}

/// Enable a file of `conf-available` with `a2enconf`.
#[state(name = "enabled")]
fn conf_enabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &CONF, name, true)
}

/// Disable a file of `conf-available` with `a2disconf`.
#[state(name = "disabled")]
fn conf_disabled(probe: &Probe, name: String) -> Result<Plan> {
    switched(probe, &CONF, name, false)
}
