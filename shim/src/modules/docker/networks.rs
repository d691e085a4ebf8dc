//! Salt's arguments for a network, and how they compare with one that exists.

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Binder, Param, Params, Result, fail};
use ipnet::IpNet;

use super::api::{Docker, encoded, to_json};
use super::arguments::{self, Argument};
use super::comparison::{daemon_settings, pruned};
use super::{at, dict_at, forms, old_and_new, text_at};
use crate::{Host, Probe};

const NETWORK: &[Argument] = &[
    ("driver", "Driver", forms::text),
    ("options driver_opts driver_opt", "Options", forms::options),
    ("internal", "Internal", forms::flag),
    ("labels", "Labels", forms::labels),
    ("enable_ipv6 ipv6", "EnableIPv6", forms::flag),
    ("attachable", "Attachable", forms::flag),
    ("ingress", "Ingress", forms::flag),
    ("scope", "Scope", forms::text),
    ("check_duplicate", "CheckDuplicate", forms::flag),
    ("ipam", "IPAM", |value| forms::fields(value, &["Driver", "Options", "Config"]).map(Value::from)),
];
const IPAM: &[Argument] = &[
    ("ipam_driver", "Driver", forms::text),
    ("ipam_opts", "Options", forms::options),
    ("ipam_pools", "Config", |value| value.as_items().iter().map(pool).collect()),
];
const POOL: &[Argument] = &[
    ("subnet", "Subnet", subnet),
    ("iprange ip_range", "IPRange", subnet),
    ("gateway", "Gateway", forms::address),
    ("aux_addresses aux_address", "AuxiliaryAddresses", forms::options),
];
/// Options that a driver adds by itself.
const OF_THE_DRIVER: [&str; 3] = [
    "com.docker.network.enable_ipv4",
    "com.docker.network.enable_ipv6",
    "com.docker.network.driver.overlay.vxlanid_list",
];

fn subnet(value: &Value) -> Result<Value> {
    match value.to_string().parse::<IpNet>() {
        Ok(subnet) => Ok(subnet.to_string().into()),
        Err(_) => fail!("'{value}' is not a valid subnet"),
    }
}

fn pool(value: &Value) -> Result<Value> {
    let given = forms::pairs(value, '=', None)?;
    let is_known = |key: &&Value| POOL.iter().flat_map(|(names, ..)| names.split(' ')).any(|name| *key == name);
    if let Some(key) = given.keys().find(|key| !is_known(key)) {
        fail!("a pool has no '{key}'");
    }
    arguments::take(POOL, &mut Binder::new(Args::keywords(given)), false).map(Value::from)
}

/// A network as the arguments describe it: the request that creates it, but for its name.
pub struct Network(pub Dict);

impl Params for Network {
    fn describe(params: &mut Vec<Param>) {
        arguments::describe_switches(params);
        for table in [NETWORK, IPAM, POOL] {
            arguments::describe(table, params);
        }
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        let is_lenient = arguments::ignores_collisions(binder)?;
        let mut network = arguments::take(NETWORK, binder, is_lenient)?;
        let mut ipam = arguments::take(IPAM, binder, is_lenient)?;
        let first_pool = arguments::take(POOL, binder, is_lenient)?;
        if !first_pool.is_empty() {
            let others = ipam.remove("Config").unwrap_or_default();
            ipam.insert("Config", [&[first_pool.into()], others.as_items()].concat());
        }
        if ipam.get("Config").is_some_and(|pools| pools.as_items().iter().any(|pool| pool.get("Subnet").is_none())) {
            fail!("A subnet is required in each IPAM pool");
        }
        if let Some(whole) = network.get_dict("IPAM") {
            if !ipam.is_empty() {
                fail!("Cannot mix the 'ipam' argument with any of the IPAM config arguments");
            }
            ipam = whole.clone();
        }
        ipam.entry("Driver".into()).or_insert("default".into());
        network.insert("IPAM", ipam);
        network.entry("CheckDuplicate".into()).or_insert(true.into());
        Ok(Self(network))
    }
}

/// Docker chooses a gateway, and a subnet for each kind of address that has none.
fn has_pools(found: &[Value], wanted: &[Value]) -> bool {
    let is_v6 = |pool: &Value| text_at(pool, "Subnet").contains(':');
    let fits = |found: &Value, wanted: &Value| {
        let is_same = |key| {
            pruned(at(found, key)) == pruned(at(wanted, key))
                || !(at(found, key).is_truthy() || at(wanted, key).is_truthy())
        };
        let is_open = |key| !at(wanted, key).is_truthy();
        ["Subnet", "Gateway"].into_iter().all(|key| is_open(key) || is_same(key))
            && ["IPRange", "AuxiliaryAddresses"].into_iter().all(is_same)
    };
    let is_expected = |pool: &Value| {
        let mut of_its_kind = wanted.iter().filter(|wanted| is_v6(wanted) == is_v6(pool)).peekable();
        if of_its_kind.peek().is_none() {
            fits(pool, &Value::None)
        } else {
            of_its_kind.any(|wanted| fits(pool, wanted))
        }
    };
    found.iter().all(is_expected) && wanted.iter().all(|wanted| found.iter().any(|pool| fits(pool, wanted)))
}

impl Network {
    /// One like this network, to put back if its replacement fails.
    pub fn like(found: &Value) -> Self {
        Self(NETWORK.iter().filter_map(|(_, key, _)| Some((*key, found.get(key)?))).collect())
    }

    pub fn create(&self, host: &Host, docker: &Docker, name: &str) -> Result<Value> {
        let mut request = self.0.clone();
        request.insert("Name", name);
        docker.post(host, "/networks/create", &request.into())
    }

    /// As Salt reports them.
    pub fn differences(&self, docker: &Docker, found: &Value) -> Dict {
        let wanted = Value::from(self.0.clone());
        let driver = at(&wanted, "Driver").as_str().unwrap_or("bridge");
        let compare = |changes: &mut Dict, key: &str, old: &Value, new: Value| {
            if *old != new && (old.is_truthy() || new.is_truthy()) {
                changes.insert(key, old_and_new(old, new));
            }
        };
        let mut changes = Dict::new();
        compare(&mut changes, "Driver", at(found, "Driver"), driver.into());
        for key in ["Internal", "EnableIPv6", "Attachable", "Ingress"] {
            compare(&mut changes, key, at(found, key), at(&wanted, key).is_truthy().into());
        }
        compare(&mut changes, "Labels", at(found, "Labels"), dict_at(&wanted, "Labels").into());
        if let Some(scope) = wanted.get("Scope") {
            compare(&mut changes, "Scope", at(found, "Scope"), scope.clone());
        }

        let (has_options, mut options) = (dict_at(found, "Options"), Dict::new());
        let mut wanted_options = dict_at(at(&daemon_settings(docker), "default-network-opts"), driver);
        wanted_options.extend(dict_at(&wanted, "Options"));
        let is_chosen = |key: &&Value| !OF_THE_DRIVER.iter().any(|own| *key == *own);
        for key in has_options.keys().filter(is_chosen).chain(wanted_options.keys()) {
            compare(&mut options, &key.to_string(), &has_options.get(key).into(), wanted_options.get(key).into());
        }

        let mut ipam = Dict::new();
        for key in ["Driver", "Options"] {
            compare(&mut ipam, key, at(at(found, "IPAM"), key), at(at(&wanted, "IPAM"), key).clone());
        }
        let (old, new) = (at(found, "IPAM/Config"), at(&wanted, "IPAM/Config").as_items());
        if !has_pools(old.as_items(), new) {
            ipam.insert("Config", old_and_new(old, new.to_vec()));
        }
        changes.extend(dict! { "Options" => options, "IPAM" => ipam }.into_iter().filter(|(_, part)| part.is_truthy()));
        changes
    }
}

/// The containers on a network. Those that are stopped count, as they could not start without it.
pub fn members(probe: &Probe, docker: &Docker, name: &str) -> Result<Vec<Value>> {
    let filters = to_json(&dict! { "network" => vec![name] }.into());
    let listed = docker.get(probe, &format!("/containers/json?all=1&filters={}", encoded(&filters)))?;
    let mut all = Vec::new();
    for entry in listed.as_items() {
        all.extend(docker.find(probe, "containers", text_at(entry, "Id"))?);
    }
    all.retain(|container| at(container, "NetworkSettings/Networks").get(name).is_some());
    Ok(all)
}
