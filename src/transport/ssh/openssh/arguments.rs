//! The command line that makes ssh go by a host's settings. It holds no password and no passphrase.

use std::ffi::OsString;
use std::path::Path;

use super::Folder;
use crate::transport::error::Result;
use crate::transport::ssh::hop::Hop;
use crate::transport::ssh::session::Carrier;
use crate::transport::ssh::settings::Checking;
use crate::transport::ssh::{Session, config, tokens};

/// brine keeps the master busy while it needs it, so `ControlPersist` ends one whose brine was killed.
/// Forwardings are asked for later, by name.
const ALWAYS: [&str; 7] = [
    "ControlMaster=yes",
    "ControlPersist=10",
    "ClearAllForwardings=yes",
    "PermitLocalCommand=no",
    "ForwardX11=no",
    "BatchMode=no",
    "NumberOfPasswordPrompts=1",
];
/// A second factor may have no answer, so it comes after the password, as with the built-in client.
const METHODS: &str = "gssapi-keyex,gssapi-with-mic,hostbased,publickey,password,keyboard-interactive";

pub fn for_master(hop: &Hop, folder: &Folder, bastion: Option<&Session>) -> Result<Vec<OsString>> {
    let mut options = Vec::from(ALWAYS.map(String::from));
    options.push(path_option("ControlPath", &folder.socket()));
    options.extend([for_time(hop), for_host_keys(hop), for_login(hop)].concat());
    if hop.config.get("remotecommand").is_some() {
        options.push("RemoteCommand=none".into());
    }
    if let Some(Carrier::OpenSsh(master)) = bastion.map(|bastion| &bastion.carrier) {
        options.push(format!("ProxyCommand={}", tokens::escape(&master.tunnel_command(&hop.settings))));
    }

    // The log tells how far a login got. With -v, ssh also leaves a ProxyCommand its stderr.
    let mut arguments: Vec<OsString> = vec!["-fNTv".into(), "-E".into(), folder.log().into()];
    // ssh takes the first value of each option, so these go before the user's.
    arguments.extend(options.into_iter().flat_map(|option| ["-o".into(), option.into()]));
    arguments.extend(config::arguments(hop.endpoint, Some(&hop.settings.user), None)?);
    Ok(arguments)
}

fn for_time(hop: &Hop) -> Vec<String> {
    let seconds = |time: std::time::Duration| time.as_secs_f64().ceil().min(1e6);
    let (interval, count) = hop.settings.keepalive.map_or((0.0, 3), |alive| (seconds(alive.interval), alive.count_max));
    vec![
        format!("ConnectTimeout={}", seconds(hop.settings.timeout)),
        format!("ServerAliveInterval={interval}"),
        format!("ServerAliveCountMax={count}"),
    ]
}

fn for_host_keys(hop: &Hop) -> Vec<String> {
    let options: &[&str] = match hop.settings.host_keys.checking {
        Checking::Strict => &["StrictHostKeyChecking=yes"],
        Checking::AcceptNew => &["StrictHostKeyChecking=accept-new"],
        Checking::Lax => &["StrictHostKeyChecking=no"],
        Checking::Off => {
            &["StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "GlobalKnownHostsFile=/dev/null"]
        }
    };
    let file = hop.endpoint.known_hosts_file.as_ref().map(|file| path_option("UserKnownHostsFile", file));
    options.iter().map(|option| (*option).into()).chain(file).collect()
}

fn for_login(hop: &Hop) -> Vec<String> {
    let (endpoint, login) = (hop.endpoint, &hop.settings.login);
    let mut options = Vec::new();
    if let Some(key) = login.key.as_ref().or(endpoint.default_key.as_ref().filter(|key| key.exists())) {
        options.push(path_option("IdentityFile", key));
        // Naming a key turns the usual ones off. Spelt as in the config, none is offered twice.
        let others = login.identities.iter().filter(|identity| identity.path.exists());
        options.extend(others.map(|identity| format!("IdentityFile={}", quoted(&identity.written))));
    }
    if hop.config.get("preferredauthentications").is_none() {
        options.push(format!("PreferredAuthentications={METHODS}"));
    }

    // Where nobody answers, ssh would send an empty password.
    let can_ask = hop.terminal().is_some();
    let switches = [
        ("PasswordAuthentication=no", endpoint.password.is_none() && !(can_ask && hop.depth > 0)),
        ("KbdInteractiveAuthentication=no", endpoint.password.is_none() && !can_ask),
        ("IdentitiesOnly=yes", endpoint.identities_only),
        ("ForwardAgent=yes", endpoint.forward_agent),
    ];
    options.extend(switches.into_iter().filter(|(_, applies)| *applies).map(|(option, _)| option.into()));
    options
}

fn path_option(keyword: &str, path: &Path) -> String {
    format!("{keyword}={}", quoted(&tokens::escape(&path.to_string_lossy())))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
