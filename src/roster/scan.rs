//! The scan roster: those of the target's own addresses that accept a connection on a given port.

use std::net::{IpAddr, SocketAddr, TcpStream};

use brine_data::{Value, dict};
use brine_wire::{Result, fail};

use super::Listing;
use crate::config::settings::Targets;
use crate::config::values::{Ports, Seconds};
use crate::{matching, parallel};

const MAX_ADDRESSES: usize = 1 << 16;
const WIDTH: usize = 128;

/// `networks` is the target. Once `is_interrupted`, no further address is tried.
pub fn scan(
    settings: &Targets,
    networks: &Value,
    is_interrupted: &(dyn Fn() -> bool + Sync),
) -> Result<Vec<(String, Listing)>> {
    let Ports(ports) = settings.ssh_scan_ports.get()?;
    let Seconds(timeout) = *settings.ssh_scan_timeout.get()?;
    let mut addresses: Vec<IpAddr> = Vec::new();
    for network in matching::names(networks) {
        addresses.extend(matching::subnet(&network)?.hosts().take(MAX_ADDRESSES + 1));
        if addresses.len() > MAX_ADDRESSES {
            fail!("the scan roster tries at most {MAX_ADDRESSES} addresses; give a smaller network");
        }
    }
    let found = parallel::map(&addresses, WIDTH, |address| {
        let answers = |port: &&u16| TcpStream::connect_timeout(&SocketAddr::new(*address, **port), timeout).is_ok();
        let port = ports.iter().find(|port| !is_interrupted() && answers(port))?;
        Some((address.to_string(), Listing::new(dict! { "host" => address.to_string(), "port" => *port }, "the scan")))
    });
    Ok(found.into_iter().flatten().collect())
}
