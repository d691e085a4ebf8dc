//! Finds the user's own ControlMaster for a host.
//!
//! ssh takes any socket at the ControlPath for the host's. A roster has logins that the path may not tell apart,
//! and a run on another host or as another user must never pass for this one.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use super::Master;
use crate::transport::Endpoint;
use crate::transport::ssh::hop::Hop;
use crate::transport::ssh::session::Carrier;
use crate::transport::ssh::{Session, options};

/// `None` if none is open. The error says why one that is open cannot be used.
pub async fn borrow_master(hop: &Hop<'_>) -> Option<Result<Session, String>> {
    // The config may be one that many hosts share. Asking for this host's own takes a process.
    let mut beside = fs::read_dir(Path::new(hop.config.get("controlpath")?).parent()?).ok()?.flatten();
    beside.find(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()))?;
    let login = Endpoint { user: Some(hop.settings.user.clone()), ..hop.endpoint.clone() };
    let config = hop.client.configs.resolve_exactly(&login).await.ok()?;
    let socket = config.get("controlpath")?;
    let master = tokio::time::timeout(hop.settings.timeout, Master::borrowed(socket.into())).await.ok()?.ok()?;

    Some(match doubt(hop, &login, socket).await {
        Some(doubt) => Err(format!(
            "The ControlMaster at {socket} is not used, as it may be for another {doubt}. \
             If it is this host's, name it as the ControlPath in the host's ssh_options"
        )),
        None => Ok(Session { settings: hop.settings.clone(), used_password: false, carrier: Carrier::OpenSsh(master) }),
    })
}

/// What the roster gives this login, and the path of the socket does not show.
async fn doubt(hop: &Hop<'_>, login: &Endpoint, socket: &str) -> Option<&'static str> {
    let given = Vec::from_iter(options::given(login).iter().map(|option| options::split(option).0));
    let is_given = |keyword: &str| given.iter().any(|known| known == keyword);
    if is_given("controlpath") {
        return None;
    }
    if is_given("proxycommand") || is_given("proxyjump") {
        return Some("route");
    }
    let settings = &hop.settings;
    let plain = Endpoint { port: Some(settings.port), ssh_options: Vec::new(), ..login.clone() };
    let variants = [
        ("hostname", settings.host.to_ascii_lowercase(), plain.clone()),
        ("user", settings.user.clone(), Endpoint { user: None, ..plain.clone() }),
        ("port", settings.port.to_string(), Endpoint { port: None, ..plain }),
    ];
    for (keyword, ours, without) in variants {
        let Ok(other) = hop.client.configs.resolve_exactly(&without).await else { return Some(keyword) };
        if other.get("controlpath") == Some(socket) && other.get(keyword) != Some(&ours) {
            return Some(keyword);
        }
    }
    None
}
