//! The functions for networks.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Kwargs, Result};

use super::{filtering, get, inspect_one};
use crate::modules::docker::api::Docker;
use crate::modules::docker::networks::Network;
use crate::modules::docker::{dict_at, endpoints, forms, text_at};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "docker": networks, inspect_network, connected, create_network, remove_network,
    connect_container_to_network, disconnect_container_from_network);

/// Describe the networks, or those of these `names` or `ids`.
#[function(reads_only)]
fn networks(probe: &Probe, #[default(())] names: Value, #[default(())] ids: Value) -> Result<Value> {
    let mut filters = dict! { "name" => forms::items(&names), "id" => forms::items(&ids) };
    filters.retain(|_, values| values.is_truthy());
    let listing = get(probe, &format!("/networks?{}", filtering(Some(filters))))?;
    // The listing leaves their containers out.
    listing.as_items().iter().map(|network| inspect_one(probe, "networks", text_at(network, "Id"))).collect()
}

/// Describe a network.
#[function(reads_only)]
fn inspect_network(probe: &Probe, network_id: String) -> Result<Value> {
    inspect_one(probe, "networks", &network_id)
}

/// List the containers that run on a network; with `verbose`, each with its addresses.
#[function(reads_only)]
fn connected(probe: &Probe, name: String, #[default(false)] verbose: bool) -> Result<Value> {
    let mut all = Dict::new();
    for (id, endpoint) in dict_at(&inspect_one(probe, "networks", &name)?, "Containers") {
        let mut endpoint = endpoint.as_dict().cloned().unwrap_or_default();
        endpoint.insert("Id", id);
        all.insert(endpoint.remove("Name"), endpoint);
    }
    Ok(if verbose { all.into() } else { all.keys().collect() })
}

/// Create a network, with the arguments of `docker_network.present`.
#[function(ignores(client_timeout))]
fn create_network(host: &Host, name: String, #[flatten] network: Network) -> Result<Value> {
    network.create(host, &Docker::new(host)?, &name)
}

fn id_of(probe: &Probe, kind: &str, name: &str) -> Result<String> {
    Ok(text_at(&inspect_one(probe, kind, name)?, "Id").into())
}

/// Remove a network that has no container running on it.
#[function]
fn remove_network(host: &Host, network_id: String) -> Result<bool> {
    Docker::new(host)?.delete(host, &format!("/networks/{}", id_of(host, "networks", &network_id)?)).map(|_| true)
}

/// Connect a container to a network. The keywords are a network's options in `docker_container.running`.
#[function]
fn connect_container_to_network(host: &Host, container: String, net_id: String, options: Kwargs) -> Result<bool> {
    let endpoint = endpoints::endpoint(options.0)?;
    id_of(host, "networks", &net_id)?;
    endpoints::connect(host, &Docker::new(host)?, &id_of(host, "containers", &container)?, &net_id, &endpoint)?;
    Ok(true)
}

/// Disconnect a container from a network.
#[function]
fn disconnect_container_from_network(host: &Host, container: String, network_id: String) -> Result<bool> {
    id_of(host, "networks", &network_id)?;
    endpoints::disconnect(host, &Docker::new(host)?, &id_of(host, "containers", &container)?, &network_id)?;
    Ok(true)
}
