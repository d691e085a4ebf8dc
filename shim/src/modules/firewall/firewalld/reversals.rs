//! How an undo takes back the items of a zone or a service, the default zone, and a new zone or service.

use brine_data::{Dict, dict};
use brine_wire::Result;
use linkme::distributed_slice;

use super::items::Kind;
use super::{Edit, Scope, ask, reload_keeping_zones, tell, zones};
use crate::journal::reversal::{REVERSALS, Reversal};
use crate::modules::firewall::{detail, offer, removing_if_unused, undoing};
use crate::{Host, Plan, Probe};

#[distributed_slice(REVERSALS)]
static EDIT: Reversal = Reversal { name: "firewalld.edit", plan: reverse_edit, follows: None };
#[distributed_slice(REVERSALS)]
static DEFAULT: Reversal = Reversal { name: "firewalld.default", plan: restore_default, follows: None };
#[distributed_slice(REVERSALS)]
static CREATION: Reversal = Reversal { name: "firewalld.creation", plan: remove_created, follows: None };
#[distributed_slice(REVERSALS)]
static SERVICE: Reversal = Reversal { name: "firewalld.service", plan: load_service, follows: None };

pub fn offer_edit(host: &Host, edit: &Edit) -> Result<()> {
    offer(host, &EDIT, edit.details())
}

fn reverse_edit(probe: &Probe, details: &Dict) -> Result<Plan> {
    let Edit { scope, kind, adds, items } = Edit::from_details(details)?;
    let Some(found) = scope.read(probe)? else { return Ok(Plan::settled("")) };
    let listed = found.items(kind);
    let items = match (adds, kind) {
        (false, _) => kind.without(&scope, &items, &listed),
        (true, Kind::RichRule) => {
            items.into_iter().filter(|rule| scope.has_rich_rule(probe, rule).is_ok_and(|has| has)).collect()
        }
        // In the pieces that are listed, as firewalld removes no range that spans two of its own.
        (true, _) => kind.without(&scope, &listed, &kind.without(&scope, &listed, &items)),
    };
    if items.is_empty() {
        return Ok(Plan::settled(""));
    }
    let inverse = Edit { scope, kind, adds: !adds, items };
    Ok(undoing(inverse.subject(), if adds { "removed" } else { "restored" }, move |host| inverse.run(host)))
}

pub fn offer_default(host: &Host, zone: &str) -> Result<()> {
    offer(host, &DEFAULT, dict! { "zone" => zone })
}

fn restore_default(probe: &Probe, details: &Dict) -> Result<Plan> {
    let zone = detail(details, "zone");
    if ask(probe, false, &["--get-default-zone"])? == zone {
        return Ok(Plan::settled(""));
    }
    let option = format!("--set-default-zone={zone}");
    Ok(undoing("The default zone".into(), &format!("set to {zone}"), move |host| {
        tell(host, false, &[&option]).map(drop)
    }))
}

pub fn offer_creation(host: &Host, scope: &Scope) -> Result<()> {
    offer(host, &CREATION, dict! { "noun" => &scope.noun, "name" => &scope.name })
}

fn remove_created(probe: &Probe, details: &Dict) -> Result<Plan> {
    let (noun, name) = (detail(details, "noun").to_owned(), detail(details, "name").to_owned());
    let permanent = Scope::new(&noun, &name, true).read(probe)?;
    let running = Scope::new(&noun, &name, false).read(probe)?;
    if permanent.is_none() && running.is_none() {
        return Ok(Plan::settled(""));
    }
    Ok(removing_if_unused(format!("firewalld {noun} {name}"), move |host| {
        // A running service is only a copy of the permanent one, from before this undo.
        let running = running.filter(|_| noun == "zone");
        let is_filled =
            permanent.iter().chain(&running).any(|own| Kind::ALL.iter().any(|kind| !own.items(*kind).is_empty()));
        let is_named = if noun == "zone" {
            ask(host, false, &["--get-default-zone"])? == name
        } else {
            let in_rule = format!("service name=\"{name}\"");
            zones(host, true)?.iter().chain(&zones(host, false)?).any(|zone| {
                zone.items(Kind::Service).contains(&name) || zone.items(Kind::RichRule).concat().contains(&in_rule)
            })
        };
        if is_filled || is_named {
            return if noun == "zone" { Ok(false) } else { reload_keeping_zones(host).map(|()| false) };
        }
        if permanent.is_some() {
            tell(host, true, &[&format!("--delete-{noun}={name}")])?;
        }
        reload_keeping_zones(host).map(|()| true)
    }))
}

/// Before the edits of a service, so that an undo comes to it after them.
pub fn offer_service(host: &Host, name: &str) -> Result<()> {
    offer(host, &SERVICE, dict! { "name" => name })
}

fn load_service(probe: &Probe, details: &Dict) -> Result<Plan> {
    let name = detail(details, "name");
    let fields = |is_permanent| {
        Ok::<_, brine_wire::CallError>(Scope::new("service", name, is_permanent).read(probe)?.map(|found| found.fields))
    };
    if fields(true)? == fields(false)? {
        return Ok(Plan::settled(""));
    }
    Ok(undoing(format!("firewalld service {name}"), "loaded again", reload_keeping_zones))
}
