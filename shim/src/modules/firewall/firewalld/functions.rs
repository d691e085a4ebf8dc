//! The `firewalld` functions. As in Salt, they work on the permanent configuration unless `permanent=False`.

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::Result;

use super::{Section, ask, ask_words, items, tell};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "firewalld":
    version, reload_rules, make_permanent, default_zone, set_default_zone, list_zones, list_all, get_zones,
    get_services, get_icmp_types, new_zone, delete_zone, new_service, delete_service, list_services, add_service,
    remove_service, get_service_ports, add_service_port, remove_service_port, get_service_protocols,
    add_service_protocol, remove_service_protocol, get_masquerade, add_masquerade, remove_masquerade, list_ports,
    add_port, remove_port, list_port_fwd, add_port_fwd, remove_port_fwd, list_icmp_block, block_icmp, allow_icmp,
    get_interfaces, add_interface, remove_interface, get_sources, add_source, remove_source, get_rich_rules,
    add_rich_rule, remove_rich_rule,
);

#[derive(Params)]
struct Which {
    #[default(true)]
    permanent: bool,
}

impl Which {
    /// With no zone, it is the default one.
    fn ask(&self, probe: &Probe, zone: Option<String>, option: &str) -> Result<String> {
        let zone = zone.map(|zone| format!("--zone={zone}"));
        ask(probe, self.permanent, &Vec::from_iter(zone.as_deref().into_iter().chain([option])))
    }

    fn list(&self, probe: &Probe, zone: Option<String>, option: &str) -> Result<Vec<String>> {
        Ok(self.ask(probe, zone, option)?.split_whitespace().map(String::from).collect())
    }

    fn tell(&self, host: &Host, zone: Option<String>, option: &str) -> Result<String> {
        let zone = zone.map(|zone| format!("--zone={zone}"));
        tell(host, self.permanent, &Vec::from_iter(zone.as_deref().into_iter().chain([option])))
    }

    fn set(&self, host: &Host, zone: String, option: &str, item: &str) -> Result<String> {
        self.tell(host, Some(zone), &format!("--{option}={item}"))
    }
}

#[derive(Params)]
struct Forwarding {
    src: String,
    dest: String,
    #[default("tcp")]
    proto: String,
    #[default("")]
    dstaddr: String,
}

impl Forwarding {
    fn item(&self) -> String {
        items::forward_port(&self.src, &self.dest, &self.proto, &self.dstaddr)
    }
}

fn as_mapping(listed: &str) -> Dict {
    Section::parse_all(listed).into_iter().map(|zone| (zone.title, Dict::from_iter(zone.fields))).collect()
}

fn manage(host: &Host, option: &str, name: &str, reloads: bool) -> Result<String> {
    let said = tell(host, true, &[&format!("--{option}={name}")])?;
    if reloads { reload_rules(host) } else { Ok(said) }
}

fn edit_service(host: &Host, service: &str, option: &str, item: &str) -> Result<String> {
    tell(host, true, &[&format!("--service={service}"), &format!("--{option}={item}")])
}

/// The version of firewalld.
#[function(reads_only)]
fn version(probe: &Probe) -> Result<String> {
    ask(probe, false, &["--version"])
}

/// Replace the running configuration with the permanent one.
#[function]
fn reload_rules(host: &Host) -> Result<String> {
    tell(host, false, &["--reload"])
}

/// Replace the permanent configuration with the running one.
#[function]
fn make_permanent(host: &Host) -> Result<String> {
    tell(host, false, &["--runtime-to-permanent"])
}

/// The default zone.
#[function(reads_only)]
fn default_zone(probe: &Probe) -> Result<String> {
    ask(probe, false, &["--get-default-zone"])
}

/// Set the default zone.
#[function]
fn set_default_zone(host: &Host, zone: String) -> Result<String> {
    tell(host, false, &[&format!("--set-default-zone={zone}")])
}

/// All that each zone has.
#[function(reads_only)]
fn list_zones(probe: &Probe, #[flatten] which: Which) -> Result<Dict> {
    Ok(as_mapping(&which.ask(probe, None, "--list-all-zones")?))
}

/// All that a zone has.
#[function(reads_only)]
fn list_all(probe: &Probe, zone: Option<String>, #[flatten] which: Which) -> Result<Dict> {
    Ok(as_mapping(&which.ask(probe, zone, "--list-all")?))
}

/// The names of all zones.
#[function(reads_only)]
fn get_zones(probe: &Probe, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, None, "--get-zones")
}

/// The names of all services.
#[function(reads_only)]
fn get_services(probe: &Probe, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, None, "--get-services")
}

/// The names of all ICMP types.
#[function(reads_only)]
fn get_icmp_types(probe: &Probe, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, None, "--get-icmptypes")
}

/// Make a zone, and with `restart` reload.
#[function]
fn new_zone(host: &Host, zone: String, #[default(true)] restart: bool) -> Result<String> {
    manage(host, "new-zone", &zone, restart)
}

/// Remove a zone, and with `restart` reload.
#[function]
fn delete_zone(host: &Host, zone: String, #[default(true)] restart: bool) -> Result<String> {
    manage(host, "delete-zone", &zone, restart)
}

/// Make a service, and with `restart` reload.
#[function]
fn new_service(host: &Host, name: String, #[default(true)] restart: bool) -> Result<String> {
    manage(host, "new-service", &name, restart)
}

/// Remove a service, and with `restart` reload.
#[function]
fn delete_service(host: &Host, name: String, #[default(true)] restart: bool) -> Result<String> {
    manage(host, "delete-service", &name, restart)
}

/// The services of a zone.
#[function(reads_only)]
fn list_services(probe: &Probe, zone: Option<String>, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, zone, "--list-services")
}

/// Add a service to a zone.
#[function]
fn add_service(host: &Host, service: String, zone: Option<String>, #[flatten] which: Which) -> Result<String> {
    which.tell(host, zone, &format!("--add-service={service}"))
}

/// Remove a service from a zone.
#[function]
fn remove_service(host: &Host, service: String, zone: Option<String>, #[flatten] which: Which) -> Result<String> {
    which.tell(host, zone, &format!("--remove-service={service}"))
}

/// The ports of a service.
#[function(reads_only)]
fn get_service_ports(probe: &Probe, service: String) -> Result<Vec<String>> {
    ask_words(probe, true, &[&format!("--service={service}"), "--get-ports"])
}

/// Add a port to a service.
#[function]
fn add_service_port(host: &Host, service: String, port: String) -> Result<String> {
    edit_service(host, &service, "add-port", &port)
}

/// Remove a port from a service.
#[function]
fn remove_service_port(host: &Host, service: String, port: String) -> Result<String> {
    edit_service(host, &service, "remove-port", &port)
}

/// The protocols of a service.
#[function(reads_only)]
fn get_service_protocols(probe: &Probe, service: String) -> Result<Vec<String>> {
    ask_words(probe, true, &[&format!("--service={service}"), "--get-protocols"])
}

/// Add a protocol to a service.
#[function]
fn add_service_protocol(host: &Host, service: String, protocol: String) -> Result<String> {
    edit_service(host, &service, "add-protocol", &protocol)
}

/// Remove a protocol from a service.
#[function]
fn remove_service_protocol(host: &Host, service: String, protocol: String) -> Result<String> {
    edit_service(host, &service, "remove-protocol", &protocol)
}

/// Whether a zone masquerades.
#[function(reads_only)]
fn get_masquerade(probe: &Probe, zone: Option<String>, #[flatten] which: Which) -> Result<bool> {
    let zones = Section::parse_all(&which.ask(probe, zone, "--list-all")?);
    Ok(zones.iter().any(|zone| !zone.items(items::Kind::Masquerade).is_empty()))
}

/// Have a zone masquerade.
#[function]
fn add_masquerade(host: &Host, zone: Option<String>, #[flatten] which: Which) -> Result<String> {
    which.tell(host, zone, "--add-masquerade")
}

/// Have a zone no longer masquerade.
#[function]
fn remove_masquerade(host: &Host, zone: Option<String>, #[flatten] which: Which) -> Result<String> {
    which.tell(host, zone, "--remove-masquerade")
}

/// The ports of a zone.
#[function(reads_only)]
fn list_ports(probe: &Probe, zone: String, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, Some(zone), "--list-ports")
}

/// Open a port, such as `443/tcp`.
#[function]
fn add_port(
    host: &Host,
    zone: String,
    port: String,
    #[flatten] which: Which,
    #[default(false)] force_masquerade: bool,
) -> Result<String> {
    if force_masquerade {
        which.tell(host, Some(zone.clone()), "--add-masquerade")?;
    }
    which.set(host, zone, "add-port", &port)
}

/// Close a port.
#[function]
fn remove_port(host: &Host, zone: String, port: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "remove-port", &port)
}

/// The ports that a zone forwards.
#[function(reads_only)]
fn list_port_fwd(probe: &Probe, zone: String, #[flatten] which: Which) -> Result<Value> {
    Ok(which.list(probe, Some(zone), "--list-forward-ports")?.iter().map(|item| items::forwarding(item)).collect())
}

/// Forward the port `src` to `dest`.
#[function]
fn add_port_fwd(
    host: &Host,
    zone: String,
    #[flatten] forwarding: Forwarding,
    #[flatten] which: Which,
    #[default(false)] force_masquerade: bool,
) -> Result<String> {
    if force_masquerade {
        which.tell(host, Some(zone.clone()), "--add-masquerade")?;
    }
    which.set(host, zone, "add-forward-port", &forwarding.item())
}

/// No longer forward a port.
#[function]
fn remove_port_fwd(
    host: &Host,
    zone: String,
    #[flatten] forwarding: Forwarding,
    #[flatten] which: Which,
) -> Result<String> {
    which.set(host, zone, "remove-forward-port", &forwarding.item())
}

/// The ICMP types that a zone blocks.
#[function(reads_only)]
fn list_icmp_block(probe: &Probe, zone: String, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, Some(zone), "--list-icmp-blocks")
}

/// Block an ICMP type.
#[function]
fn block_icmp(host: &Host, zone: String, icmp: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "add-icmp-block", &icmp)
}

/// No longer block an ICMP type.
#[function]
fn allow_icmp(host: &Host, zone: String, icmp: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "remove-icmp-block", &icmp)
}

/// The interfaces of a zone.
#[function(reads_only)]
fn get_interfaces(probe: &Probe, zone: String, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, Some(zone), "--list-interfaces")
}

/// Add an interface to a zone.
#[function]
fn add_interface(host: &Host, zone: String, interface: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "add-interface", &interface)
}

/// Remove an interface from a zone.
#[function]
fn remove_interface(host: &Host, zone: String, interface: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "remove-interface", &interface)
}

/// The sources of a zone.
#[function(reads_only)]
fn get_sources(probe: &Probe, zone: String, #[flatten] which: Which) -> Result<Vec<String>> {
    which.list(probe, Some(zone), "--list-sources")
}

/// Add a source to a zone.
#[function]
fn add_source(host: &Host, zone: String, source: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "add-source", &source)
}

/// Remove a source from a zone.
#[function]
fn remove_source(host: &Host, zone: String, source: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "remove-source", &source)
}

/// The rich rules of a zone.
#[function(reads_only)]
fn get_rich_rules(probe: &Probe, zone: String, #[flatten] which: Which) -> Result<Vec<String>> {
    Ok(which.ask(probe, Some(zone), "--list-rich-rules")?.lines().map(String::from).collect())
}

/// Add a rich rule to a zone.
#[function]
fn add_rich_rule(host: &Host, zone: String, rule: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "add-rich-rule", &rule)
}

/// Remove a rich rule from a zone.
#[function]
fn remove_rich_rule(host: &Host, zone: String, rule: String, #[flatten] which: Which) -> Result<String> {
    which.set(host, zone, "remove-rich-rule", &rule)
}
