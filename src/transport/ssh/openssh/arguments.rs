//! The command line that makes ssh go by a host's settings. It holds no password and no passphrase.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Folder;
use crate::transport::error::Result;
use crate::transport::ssh::hop::Hop;
use crate::transport::ssh::session::Carrier;
use crate::transport::ssh::settings::{Checking, Route};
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
    options.push(format!("ControlPath={}", literal(&folder.socket())));
    options.extend([for_time(hop), for_host_keys(hop), for_login(hop)].concat());
    if hop.config.get("remotecommand").is_some() {
        options.push("RemoteCommand=none".into());
    }
    if let Some(Carrier::OpenSsh(master)) = bastion.map(|bastion| &bastion.carrier) {
        options.push(format!("ProxyCommand={}", tokens::escape(&master.tunnel_command(&hop.settings))));
    }
    // The user's own way of answering stays that of a ProxyCommand.
    if let (Route::Command(command), Ok(askpass)) = (&hop.settings.route, std::env::var("SSH_ASKPASS")) {
        let command = format!("env SSH_ASKPASS={} {command}", shell_words::quote(&askpass));
        options.push(format!("ProxyCommand={}", tokens::escape(&command)));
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

/// The files are named, so that ssh goes by the very ones that the built-in client would.
fn for_host_keys(hop: &Hop) -> Vec<String> {
    let host_keys = &hop.settings.host_keys;
    let strictness = match host_keys.checking {
        Checking::Strict => "yes",
        Checking::AcceptNew => "accept-new",
        Checking::Lax | Checking::Off => "no",
    };
    let files = |files: &[PathBuf], spell: fn(&Path) -> String| {
        let is_off = files.is_empty() || host_keys.checking == Checking::Off;
        if is_off { "/dev/null".into() } else { Vec::from_iter(files.iter().map(|file| spell(file))).join(" ") }
    };
    let mut options = vec![
        format!("StrictHostKeyChecking={strictness}"),
        format!("UserKnownHostsFile={}", files(&host_keys.user_files, literal)),
        // ssh fills in no tokens here.
        format!("GlobalKnownHostsFile={}", files(&host_keys.global_files, |file| quoted(&file.to_string_lossy()))),
    ];
    if host_keys.checking == Checking::Off {
        options.push("RevokedHostKeys=none".into());
    }
    options
}

fn for_login(hop: &Hop) -> Vec<String> {
    let (endpoint, login) = (hop.endpoint, &hop.settings.login);
    let mut options = Vec::new();
    if let Some(key) = login.key.as_ref().or(endpoint.default_key.as_ref().filter(|key| key.exists())) {
        options.push(format!("IdentityFile={}", literal(key)));
        // Naming a key turns the usual ones off. Spelt as in the config, none is offered twice.
        let others = login.identities.iter().filter(|identity| identity.path.exists());
        options.extend(others.map(|identity| format!("IdentityFile={}", quoted(&identity.written))));
    }
    if hop.config.get("preferredauthentications").is_none() {
        options.push(format!("PreferredAuthentications={METHODS}"));
    }

    // Where nobody answers, ssh would send an empty password.
    let can_ask = hop.terminal().is_some();
    let may_be_typed = can_ask && hop.depth > 0;
    let switches = [
        ("PasswordAuthentication=no", !hop.has_password() && !may_be_typed),
        ("KbdInteractiveAuthentication=no", !hop.has_password() && !can_ask),
        ("IdentitiesOnly=yes", endpoint.identities_only),
        ("ForwardAgent=yes", endpoint.forward_agent),
    ];
    options.extend(switches.into_iter().filter(|(_, applies)| *applies).map(|(option, _)| option.into()));
    options
}

fn literal(path: &Path) -> String {
    quoted(&tokens::escape(&path.to_string_lossy()))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
