//! The `docker_*` states, one file for each of Salt's modules; `docker_container.running` has its own.

mod docker_container;
mod docker_container_running;
mod docker_image;
mod docker_network;
mod docker_volume;

use brine_data::Dict;
use brine_wire::{CallError, Result};

use super::api::Docker;
use crate::Probe;

/// An earlier state may yet make a network that is missing.
fn check_networks(probe: &Probe, docker: &Docker, networks: &Dict) -> Result<()> {
    let mut missing = Vec::new();
    for name in networks.keys().map(ToString::to_string) {
        if docker.find(probe, "networks", &name)?.is_none() {
            missing.push(name);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    Err(CallError::blocked(format_args!("The following networks are not present: {}", missing.join(", "))))
}
