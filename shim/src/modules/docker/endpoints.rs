//! A container's place on each of its networks.

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Binder, Context, Result, fail};

use super::api::{Docker, encoded};
use super::arguments::{self, Argument};
use super::comparison::{pruned, unordered};
use super::{at, dict_at, forms, old_and_new, short, text_at};
use crate::Host;

const OPTIONS: &[Argument] = &[
    ("aliases", "Aliases", forms::texts),
    ("links", "Links", forms::colon_pairs),
    ("driver_opt", "DriverOpts", forms::options),
];
const ADDRESSES: &[Argument] = &[
    ("ipv4_address", "IPv4Address", forms::address),
    ("ipv6_address", "IPv6Address", forms::address),
    ("link_local_ips", "LinkLocalIPs", forms::addresses),
];
/// What Docker chooses for a container that has no address of its own.
const AUTOMATIC: [&str; 4] = ["IPAddress", "Gateway", "GlobalIPv6Address", "IPv6Gateway"];

/// One network's options, as the API takes them.
pub fn endpoint(options: Dict) -> Result<Value> {
    for (key, value) in &options {
        if !OPTIONS.iter().chain(ADDRESSES).any(|(name, ..)| key == *name) {
            fail!("brine does not support the network option '{key}'");
        }
        if value.is_none() {
            fail!("the network option '{key}' is missing a value");
        }
    }
    let binder = &mut Binder::new(Args::keywords(options));
    let mut endpoint = arguments::take(OPTIONS, binder, false)?;
    endpoint.insert("IPAMConfig", arguments::take(ADDRESSES, binder, false)?);
    Ok(pruned(&endpoint.into()))
}

/// The argument `networks`: names, each of which may have options.
pub fn wanted(networks: &Value) -> Result<Dict> {
    let mut all = Dict::new();
    for (name, options) in forms::pairs(networks, '=', Some(Value::None))? {
        let endpoint = forms::pairs(&options, '=', None).and_then(endpoint);
        all.insert(&name, endpoint.context(|| format!("the network '{name}'"))?);
    }
    Ok(all)
}

/// What was asked for when the container joined a network.
pub fn asked(container: &Value, network: &str) -> Value {
    let endpoint = at(container, "NetworkSettings/Networks").get(network).cloned().unwrap_or_default();
    let is_chosen = |alias: &&Value| *alias != short(text_at(container, "Id"));
    let mut asked =
        dict! { "Aliases" => at(&endpoint, "Aliases").as_items().iter().filter(is_chosen).collect::<Value>() };
    for key in ["Links", "DriverOpts", "IPAMConfig"] {
        asked.insert(key, at(&endpoint, key));
    }
    pruned(&asked.into())
}

/// Salt's report of one network. `None` is not connected; `live` has the addresses that Docker chose.
fn changes_of(old: Option<&Value>, new: Option<&Value>, live: &Value, hostname: &Value) -> Dict {
    let mut changes = Dict::new();
    let part = |side: Option<&Value>, key| side.map(|endpoint| at(endpoint, key).clone()).unwrap_or_default();
    for key in ["Aliases", "Links", "DriverOpts", "IPAMConfig"] {
        // Some versions of Docker add the hostname to the aliases.
        let meaning = |value: &Value| match key {
            "Aliases" | "Links" => {
                unordered(&[value.as_items(), hostname.as_items()].concat().into(), Value::to_string)
            }
            _ => value.clone(),
        };
        let (old, new) = (part(old, key), part(new, key));
        if meaning(&old) != meaning(&new) {
            changes.insert(key, old_and_new(old, new));
        }
    }

    let kind = |side: Option<&Value>| match side {
        None => "not connected",
        Some(endpoint) if at(endpoint, "IPAMConfig").is_truthy() => "static",
        Some(_) => "automatic",
    };
    let (old, new) = (kind(old), kind(new));
    if old != new && (old == "automatic" || new == "automatic") {
        let known = Vec::from_iter(AUTOMATIC.into_iter().filter(|key| old == "automatic" && at(live, key).is_truthy()));
        if known.is_empty() {
            changes.insert("IPConfiguration", old_and_new(old, new));
        }
        for key in known {
            changes.insert(key, old_and_new(at(live, key), ()));
        }
    }
    changes
}

/// By network, where `container` is not connected as wanted.
pub fn changes(container: &Value, wanted: &Dict) -> Dict {
    let joined = dict_at(container, "NetworkSettings/Networks");
    let mut all = Dict::new();
    for name in joined.keys().chain(wanted.keys()) {
        let live = joined.get(name);
        let old = live.map(|_| asked(container, &name.to_string()));
        let hostname = at(container, "Config/Hostname");
        let changes = changes_of(old.as_ref(), wanted.get(name), live.unwrap_or(&Value::None), hostname);
        if !changes.is_empty() {
            all.insert(name, changes);
        }
    }
    all
}

/// Once the container runs, puts the addresses that it got in place of the word "automatic".
pub fn with_addresses(mut changes: Dict, container: &Value) -> Dict {
    for (name, live) in dict_at(container, "NetworkSettings/Networks") {
        let Some(Value::Dict(of_network)) = changes.get_mut(&name) else { continue };
        if of_network.get("IPConfiguration").is_some_and(|change| at(change, "new") == "automatic") {
            for key in AUTOMATIC.into_iter().filter(|key| at(&live, key).is_truthy()) {
                of_network.remove("IPConfiguration");
                of_network.insert(key, old_and_new((), at(&live, key)));
            }
        }
    }
    changes
}

pub fn connect(host: &Host, docker: &Docker, id: &str, network: &str, endpoint: &Value) -> Result<()> {
    let body = dict! { "Container" => id, "EndpointConfig" => endpoint };
    let done = docker.post(host, &format!("/networks/{}/connect", encoded(network)), &body.into());
    done.map(drop).context(|| format!("cannot connect to the network '{network}'"))
}

pub fn disconnect(host: &Host, docker: &Docker, id: &str, network: &str) -> Result<()> {
    let done =
        docker.post(host, &format!("/networks/{}/disconnect", encoded(network)), &dict! { "Container" => id }.into());
    done.map(drop).context(|| format!("cannot disconnect from the network '{network}'"))
}

/// Connects a container to just the wanted networks. `note` hears of each that is done, with Salt's words for it.
pub fn reconcile(
    host: &Host,
    docker: &Docker,
    id: &str,
    wanted: &Dict,
    note: &mut dyn FnMut(&str, String),
) -> Result<()> {
    let container = docker.inspect(host, "containers", id)?;
    let mut names = Vec::from_iter(changes(&container, wanted).keys().map(Value::to_string));
    // It leaves a network only after it has joined the new ones, but `none` bears no other beside it.
    names.sort_by_key(|name| name != "none" && !wanted.contains_key(name.as_str()));
    for name in &names {
        let is_joined = at(&container, "NetworkSettings/Networks").get(name).is_some();
        if is_joined {
            disconnect(host, docker, id, name)?;
        }
        let Some(endpoint) = wanted.get(name.as_str()) else {
            note(name, format!("Disconnected from network '{name}'"));
            continue;
        };
        if let Err(error) = connect(host, docker, id, name, endpoint) {
            // A refused endpoint can stay in the container's settings, and would pass for the wanted one.
            disconnect(host, docker, id, name).ok();
            if is_joined {
                connect(host, docker, id, name, &asked(&container, name)).context(|| format!("{error}; and then"))?;
            }
            return Err(error);
        }
        let words = if is_joined {
            format!("Reconnected to network '{name}' with updated configuration")
        } else {
            format!("Connected to network '{name}'")
        };
        note(name, words);
    }
    Ok(())
}
