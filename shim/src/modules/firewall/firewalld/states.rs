//! The `firewalld` states.

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{CallError, Result, fail};

use super::items::{self, Kind};
use super::{Edit, Scope, Section, ask, ask_words, reload_keeping_zones, reversals, tell, zones};
use crate::modules::firewall::check_name;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "firewalld", undoable: present, service);

#[derive(Params)]
struct Zone {
    block_icmp: Vec<String>,
    #[default(false)]
    prune_block_icmp: bool,
    #[default(false)]
    default: bool,
    masquerade: Option<bool>,
    ports: Vec<String>,
    #[default(false)]
    prune_ports: bool,
    port_fwd: Vec<String>,
    #[default(false)]
    prune_port_fwd: bool,
    services: Vec<String>,
    #[default(false)]
    prune_services: bool,
    interfaces: Vec<String>,
    #[default(false)]
    prune_interfaces: bool,
    sources: Vec<String>,
    #[default(false)]
    prune_sources: bool,
    rich_rules: Vec<String>,
    #[default(false)]
    prune_rich_rules: bool,
}

/// The items of one kind that are wanted.
struct Wanted {
    /// Its key in `changes`.
    key: &'static str,
    kind: Kind,
    items: Vec<String>,
    prunes: bool,
}

impl Zone {
    /// What a zone allows comes before what sends traffic there.
    fn wanted(self) -> Result<Vec<Wanted>> {
        let forwarded = |mapping: &String| match Vec::from_iter(mapping.splitn(4, ':'))[..] {
            [port, to_port, protocol] => Ok(items::forward_port(port, to_port, protocol, "")),
            [port, to_port, protocol, address] => Ok(items::forward_port(port, to_port, protocol, address)),
            _ => Err(CallError::bad_argument(format_args!("'{mapping}' is not PORT:TO_PORT:PROTOCOL[:ADDRESS]"))),
        };
        let masquerade = Vec::from_iter((self.masquerade == Some(true)).then(|| "yes".into()));
        let all = [
            ("icmp_types", Kind::IcmpBlock, self.block_icmp, self.prune_block_icmp),
            ("masquerade", Kind::Masquerade, masquerade, self.masquerade.is_some()),
            ("ports", Kind::Port, self.ports, self.prune_ports),
            (
                "port_fwd",
                Kind::ForwardPort,
                self.port_fwd.iter().map(forwarded).collect::<Result<_>>()?,
                self.prune_port_fwd,
            ),
            ("services", Kind::Service, self.services, self.prune_services),
            ("rich_rules", Kind::RichRule, self.rich_rules, self.prune_rich_rules),
            ("interfaces", Kind::Interface, self.interfaces, self.prune_interfaces),
            (
                "sources",
                Kind::Source,
                self.sources.iter().map(|item| items::source(item)).collect(),
                self.prune_sources,
            ),
        ];
        Ok(all.into_iter().map(|(key, kind, items, prunes)| Wanted { key, kind, items, prunes }).collect())
    }
}

impl Wanted {
    /// `found` is none where the zone or service is yet to be made.
    fn edits(&self, probe: &Probe, scope: &Scope, found: Option<&Section>) -> Result<Vec<Edit>> {
        let kind = self.kind;
        let listed = found.map(|found| found.items(kind)).unwrap_or_default();
        let mut lacking = kind.without(scope, &self.items, &listed);
        let mut extra = if self.prunes { kind.without(scope, &listed, &self.items) } else { Vec::new() };
        if kind == Kind::RichRule && found.is_some() {
            let mut reworded = Vec::new();
            for rule in std::mem::take(&mut lacking) {
                if scope.has_rich_rule(probe, &rule)? { &mut reworded } else { &mut lacking }.push(rule);
            }
            // Each of those is one of the rules that seem to be extra.
            match reworded.first() {
                Some(rule) if extra.len() > reworded.len() => {
                    fail!("to prune the others, write this rich rule as firewall-cmd --list-rich-rules does: {rule}");
                }
                Some(_) => extra.clear(),
                None => {}
            }
        }
        let edit = |(adds, items): (bool, Vec<_>)| {
            (!items.is_empty()).then(|| Edit { scope: scope.clone(), kind, adds, items })
        };
        Ok([(true, lacking), (false, extra)].into_iter().filter_map(edit).collect())
    }

    fn change(&self, scope: &Scope, found: Option<&Section>) -> Dict {
        let old = found.map(|found| found.items(self.kind)).unwrap_or_default();
        if self.kind == Kind::Masquerade {
            let outcome = if old.is_empty() { "set" } else { "disabled" };
            return dict! { "old" => !old.is_empty(), "new" => format!("Masquerading successfully {outcome}.") };
        }
        let added = self.kind.without(scope, &self.items, &old);
        let new = if self.prunes { self.items.clone() } else { [old.clone(), added].concat() };
        let shown = |item: String| match self.kind {
            Kind::ForwardPort => items::forwarding(&item).into(),
            Kind::RichRule => items::quoted_rule(&item).into(),
            _ => Value::from(item),
        };
        dict! { "old" => Value::from_iter(old.into_iter().map(shown)), "new" => Value::from_iter(new.into_iter().map(shown)) }
    }
}

fn carry_out(host: &Host, edit: &Edit) -> Result<()> {
    reversals::offer_edit(host, edit)?;
    match edit.run(host) {
        // Its file is new, and so far only the permanent configuration knows it.
        Err(error)
            if !edit.scope.is_permanent
                && ["INVALID_SERVICE", "INVALID_ICMPTYPE", "INVALID_IPSET"]
                    .iter()
                    .any(|code| error.message.contains(code)) =>
        {
            reload_keeping_zones(host)?;
            edit.run(host)
        }
        done => done,
    }
}

fn create(host: &Host, scope: &Scope) -> Result<()> {
    reversals::offer_creation(host, scope)?;
    tell(host, true, &[&format!("--new-{}={}", scope.noun, scope.name)]).map(drop)
}

/// The edits for the running zone. An interface leaves the zone that has it there, such as the default one.
fn running_edits(
    probe: &Probe,
    name: &str,
    wanted: &Wanted,
    running: &[Section],
    permanent: Option<&Section>,
) -> Result<Vec<Edit>> {
    // A zone that is not running yet will start as its permanent self.
    let found = running.iter().find(|zone| zone.name() == name);
    let scope = Scope::new("zone", name, found.is_none());
    let mut edits = wanted.edits(probe, &scope, found.or(permanent))?;
    for edit in &mut edits {
        edit.scope.is_permanent = false;
    }
    if wanted.kind == Kind::Interface {
        // Those that only the running zone has are NetworkManager's or Docker's, and outlast a reload too.
        let own = permanent.map(|zone| zone.items(Kind::Interface)).unwrap_or_default();
        for removal in edits.iter_mut().filter(|edit| !edit.adds) {
            removal.items.retain(|interface| own.contains(interface));
        }
        for other in running.iter().filter(|zone| zone.name() != name) {
            let mut items = other.items(Kind::Interface);
            items.retain(|interface| wanted.items.contains(interface));
            edits.insert(
                0,
                Edit { scope: Scope::new("zone", other.name(), false), kind: wanted.kind, adds: false, items },
            );
        }
        edits.retain(|edit| !edit.items.is_empty());
    }
    Ok(edits)
}

/// Make a zone exist with these items, now and permanently. Each `prune_` removes the others of its kind. A `port_fwd`
/// is `PORT:TO_PORT:PROTOCOL`, perhaps with `:ADDRESS`.
#[state]
fn present(probe: &Probe, name: String, #[flatten] zone: Zone) -> Result<Plan> {
    check_name("zone", &name)?;
    let scope = Scope::new("zone", &name, true);
    let permanent = scope.read(probe)?;
    // The other zones are slow to list, and matter only for the interfaces that they have.
    let running = if zone.interfaces.is_empty() {
        Vec::from_iter(Scope::new("zone", &name, false).read(probe)?)
    } else {
        zones(probe, false)?
    };
    let old_default = if zone.default { ask(probe, false, &["--get-default-zone"])? } else { name.clone() };
    let mut plan = Plan::settled(format!("'{name}' is already in the desired state."));

    if permanent.is_none() {
        let change = dict! { "old" => ask_words(probe, true, &["--get-zones"])?, "new" => &name };
        let scope = scope.clone();
        plan = plan.then(remark(format!("The zone {name} would be made")), move |host, report| {
            create(host, &scope)?;
            report.change(&scope.name, change);
            reload_keeping_zones(host)
        });
    } else if !running.iter().any(|zone| zone.name() == name) {
        plan = plan.then(remark(format!("The zone {name} would be loaded")), |host, report| {
            reload_keeping_zones(host)?;
            report.change("reloaded", true);
            Ok(())
        });
    }

    for wanted in zone.wanted()? {
        let mut edits = wanted.edits(probe, &scope, permanent.as_ref())?;
        let found = if edits.is_empty() { running.iter().find(|zone| zone.name() == name) } else { permanent.as_ref() };
        let change = wanted.change(&scope, found);
        edits.extend(running_edits(probe, &name, &wanted, &running, permanent.as_ref())?);
        for edit in edits {
            let forecast = format!("{} would be {}", edit.subject(), if edit.adds { "added" } else { "removed" });
            let (key, change) = (wanted.key, change.clone());
            plan = plan.then(remark(forecast), move |host, report| {
                carry_out(host, &edit)?;
                report.change(key, change);
                Ok(())
            });
        }
    }

    // Last, so that the zone lets in what it should before it gets the traffic.
    if old_default != name {
        let name = name.clone();
        plan = plan.then(remark(format!("The default zone would change from {old_default}")), move |host, report| {
            reversals::offer_default(host, &old_default)?;
            tell(host, false, &[&format!("--set-default-zone={name}")])?;
            report.change("default", dict! { "old" => old_default, "new" => name });
            Ok(())
        });
    }
    if plan.is_settled() {
        return Ok(plan);
    }
    Ok(plan.then(remark(""), move |_, report| {
        report.say(format!("'{name}' was configured."));
        Ok(())
    }))
}

/// Make a service exist with exactly these ports and protocols.
#[state]
fn service(probe: &Probe, name: String, ports: Vec<String>, protocols: Vec<String>) -> Result<Plan> {
    check_name("service", &name)?;
    let scope = Scope::new("service", &name, true);
    let (found, running) = (scope.read(probe)?, Scope::new("service", &name, false).read(probe)?);
    let (mut edits, mut changes) = (Vec::new(), Dict::new());
    for (key, kind, items) in [("ports", Kind::Port, ports), ("protocols", Kind::Protocol, protocols)] {
        let wanted = Wanted { key, kind, items, prunes: true };
        let own = wanted.edits(probe, &scope, found.as_ref())?;
        if !own.is_empty() {
            changes.insert(key, wanted.change(&scope, found.as_ref()));
        } else if !wanted.edits(probe, &scope, running.as_ref())?.is_empty() {
            changes.insert(key, wanted.change(&scope, running.as_ref()));
        }
        edits.extend(own.into_iter().map(|edit| (key, edit)));
    }
    if changes.is_empty() {
        if found.is_some() && running.is_some() {
            return Ok(Plan::settled(format!("'{name}' is already in the desired state.")));
        }
        changes.insert(&name, dict! { "old" => (), "new" => &name });
    }

    let forecast = Report::new(format!("Configuration for '{name}' will change."), changes.clone());
    Ok(Plan::pending(forecast, move |host, report| {
        if found.is_none() {
            create(host, &scope)?;
        } else if edits.is_empty() {
            host.cannot_undo(format!("the running service {name} was replaced by its permanent self"))?;
        } else {
            reversals::offer_service(host, &name)?;
        }
        for (key, edit) in edits {
            carry_out(host, &edit)?;
            report.change(key, changes.get(key));
        }
        reload_keeping_zones(host)?;
        *report = Report::new(format!("'{name}' was configured."), changes);
        Ok(())
    }))
}
