//! What the host can reach.

use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{CallError, Context, Result};

use super::addresses::address;
use crate::Probe;
use crate::host::network::names::{self, Family};
use crate::host::process::Command;
use crate::registry::module;

module!(Function "network" contends Nothing: ping, connect, get_route, dig, netstat);

/// Ping a host four times, and give the output, or with `return_boolean` whether it answered.
#[function]
fn ping(probe: &Probe, host: String, timeout: Option<u32>, #[default(false)] return_boolean: bool) -> Result<Value> {
    let timeout = timeout.into_iter().flat_map(|seconds| ["-W".into(), seconds.to_string()]);
    let ping = Command::new("ping").args(timeout).args(["-c", "4", "--", &host]);
    let output = probe.inspect(&Command { merge_output: true, ..ping })?;
    Ok(if return_boolean { output.success().into() } else { output.text().into() })
}

/// Try a TCP connection.
#[function(loose)]
fn connect(
    _probe: &Probe,
    host: String,
    port: u16,
    #[default("tcp")] proto: String,
    #[default(5)] timeout: f64,
    family: Option<String>,
) -> Result<Dict> {
    if proto != "tcp" {
        return Err(CallError::unsupported("brine can only try tcp"));
    }
    let family = match family.as_deref() {
        Some("ipv4") => Family::V4,
        Some("ipv6") => Family::V6,
        _ => Family::Any,
    };
    let Some(target) = host.parse().ok().or_else(|| names::resolve(&host, family)?.addresses.first().copied()) else {
        let comment = format!("Unable to resolve host {host} on tcp port {port}");
        return Ok(dict! { "result" => false, "comment" => comment });
    };

    let timeout = Duration::try_from_secs_f64(timeout).context(|| "the timeout")?;
    let result = TcpStream::connect_timeout(&SocketAddr::new(target, port), timeout).is_ok();
    let verdict = if result { "Successfully connected" } else { "Unable to connect" };
    Ok(dict! { "result" => result, "comment" => format!("{verdict} to {host} ({target}) on tcp port {port}") })
}

/// The gateway, the interface and the source address for a destination.
#[function(reads_only)]
fn get_route(probe: &Probe, ip: String) -> Result<Dict> {
    let said = probe.inspect(&Command::new("ip").args(["route", "get", &address(&ip)?.to_string()]))?.checked()?.text();
    let after = |keyword: &str| said.split_whitespace().skip_while(|word| *word != keyword).nth(1);
    Ok(dict! { "destination" => ip, "gateway" => after("via"), "interface" => after("dev"), "source" => after("src") })
}

/// The output of `dig` for a name.
#[function(reads_only)]
fn dig(probe: &Probe, host: String) -> Result<String> {
    Ok(probe.inspect(&Command::new("dig").args(["-q", &host]))?.text())
}

/// Describe each TCP and UDP socket.
#[function(reads_only)]
fn netstat(probe: &Probe) -> Result<Vec<Dict>> {
    let socket = |line: &str| {
        let columns = ["proto", "state", "recv-q", "send-q", "local-address", "remote-address"];
        let mut socket: Dict =
            columns.into_iter().zip(line.replace("ESTAB", "ESTABLISHED").split_whitespace()).collect();
        socket.insert("program", line.split_once("users:").map_or("", |(_, users)| users.trim()));
        socket
    };
    Ok(probe.inspect(&Command::new("ss").arg("-tulpna"))?.checked()?.text().lines().skip(1).map(socket).collect())
}
