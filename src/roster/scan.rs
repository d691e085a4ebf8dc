//! The scan roster: those of the target's own addresses that accept a connection on a given port.

use std::net::{IpAddr, SocketAddr, TcpStream};
use std::time::Duration;

use brine_data::dict;
use brine_wire::{Context, Result, fail};

use super::Listing;
use crate::fleet::{Fleet, Target, parallel};
use crate::matching;

const MAX_ADDRESSES: usize = 1 << 16;
const WIDTH: usize = 128;

pub fn scan(fleet: &Fleet, target: &Target) -> Result<Vec<(String, Listing)>> {
    let config = &fleet.project.config;
    let ports = matching::names(config.raw("ssh_scan_ports").unwrap_or(&22.into()));
    let ports: Result<Vec<u16>, _> = ports.iter().map(|port| port.parse()).collect();
    let ports = ports.map_err(|_| config.refuse("ssh_scan_ports", "it must be a list of port numbers"))?;
    let timeout =
        Duration::try_from_secs_f64(config.get_or("ssh_scan_timeout", 1.0)?).context(|| "ssh_scan_timeout")?;
    let mut addresses: Vec<IpAddr> = Vec::new();
    for network in matching::names(&target.expression) {
        addresses.extend(matching::subnet(&network)?.hosts().take(MAX_ADDRESSES + 1));
        if addresses.len() > MAX_ADDRESSES {
            fail!("the scan roster tries at most {MAX_ADDRESSES} addresses; give a smaller network");
        }
    }
    let found = parallel::map(&addresses, WIDTH, |address| {
        let answers = |port: &&u16| TcpStream::connect_timeout(&SocketAddr::new(*address, **port), timeout).is_ok();
        let port = ports.iter().filter(|_| !fleet.is_interrupted()).find(answers)?;
        Some((address.to_string(), Listing::new(dict! { "host" => address.to_string(), "port" => *port }, "the scan")))
    });
    Ok(found.into_iter().flatten().collect())
}
