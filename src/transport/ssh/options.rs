//! The syntax of ssh options, and which of them brine honours.

use super::config::Config;
use crate::transport::Endpoint;
use crate::transport::error::{Result, TransportError};

/// Options that take effect, in brine or inside `ssh -G`.
const HONOURED: &str = "addressfamily batchmode bindaddress canonicaldomains canonicalizefallbacklocal \
    canonicalizehostname canonicalizemaxdots canonicalizepermittedcnames certificatefile \
    challengeresponseauthentication ciphers clearallforwardings connectionattempts connecttimeout \
    exitonforwardfailure forwardagent globalknownhostsfile hashknownhosts hostkeyalgorithms hostkeyalias hostname \
    identitiesonly identityagent identityfile ignoreunknown kbdinteractiveauthentication kexalgorithms macs \
    nohostauthenticationforlocalhost passwordauthentication port preferredauthentications proxycommand proxyjump \
    pubkeyauthentication remoteforward requesttty sendenv serveralivecountmax serveraliveinterval setenv \
    stricthostkeychecking tag user userknownhostsfile";

/// Options about the `ssh` program itself, which change neither where brine gets nor what happens there.
const WITHOUT_EFFECT: &str = "addkeystoagent controlmaster controlpath controlpersist escapechar fingerprinthash \
    loglevel numberofpasswordprompts protocol syslogfacility tcpkeepalive updatehostkeys visualhostkey";

/// Features that brine lacks, and that a config file has on only if the user turned them on.
const MISSING_FEATURES: [&str; 10] = [
    "bindinterface",
    "dynamicforward",
    "forwardx11",
    "hostbasedauthentication",
    "knownhostscommand",
    "localcommand",
    "localforward",
    "pkcs11provider",
    "tunnel",
    "verifyhostkeydns",
];

/// The keyword in lower case, and its value.
pub fn split(option: &str) -> (String, &str) {
    let (keyword, value) = option.trim().split_once(['=', ' ', '\t']).unwrap_or((option, ""));
    (keyword.to_ascii_lowercase(), value.trim_start_matches(['=', ' ', '\t']))
}

/// Takes off the quotes that salt-ssh needs because it pastes options into a shell command.
pub fn unquote(option: &str) -> String {
    let words = shell_words::split(option).unwrap_or_default();
    let [word] = &words[..] else { return option.into() };
    match split(word) {
        // Here the quotes are ssh's own, around a path with spaces.
        (keyword, path) if (keyword == "identityfile" || keyword == "certificatefile") && !path.contains('"') => {
            format!("{keyword}=\"{path}\"")
        }
        _ => word.clone(),
    }
}

/// The keywords that ask for something that brine does not do.
pub fn not_honoured(ssh_options: &[String], config: &Config) -> Vec<String> {
    let is_on = |value: &str| !matches!(value, "no" | "false" | "none");
    let is_known = |keyword: &str| HONOURED.split(' ').chain(WITHOUT_EFFECT.split(' ')).any(|known| known == keyword);
    let given = ssh_options.iter().map(|option| split(option));
    let given = given.filter(|(keyword, value)| is_on(value) && !is_known(keyword)).map(|(keyword, _)| keyword);
    let configured = MISSING_FEATURES.into_iter().filter(|keyword| config.get(keyword).is_some_and(is_on));
    given.chain(configured.map(String::from)).collect()
}

/// A host name or address, without an IPv6 address's brackets. It is safe in a ProxyCommand.
pub fn checked_host(host: &str) -> Result<&str> {
    let bare = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(host);
    checked(bare, "._-:%+", "host")
}

pub fn checked_user(user: &str) -> Result<&str> {
    // Directory services give names such as `CORP\ann` and `ann@corp.example`.
    checked(user, "._-+@\\:#%=/", "user")
}

fn checked<'a>(name: &'a str, punctuation: &str, kind: &str) -> Result<&'a str> {
    if name.is_empty() || name.starts_with('-') || !name.chars().all(|c| c.is_alphanumeric() || punctuation.contains(c))
    {
        return Err(TransportError::Connection(format!("{name:?} is not a valid {kind} name. Check the roster")));
    }
    Ok(name)
}

/// The last host of a ProxyJump chain, reached through the ones before it. It shares the
/// target's keys and trust in host keys, but never its password.
pub fn last_jump(chain: &str, target: &Endpoint) -> Result<Endpoint> {
    let (before, last) = chain.rsplit_once(',').unwrap_or(("", chain));
    let last = last.strip_prefix("ssh://").unwrap_or(last);
    let (user, address) = last.rsplit_once('@').map_or((None, last), |(user, address)| (Some(user), address));
    let (host, port) = split_port(address).map_or((address, None), |(host, port)| (host, Some(port)));
    Ok(Endpoint {
        host: checked_host(host)?.into(),
        port,
        user: user.map(String::from),
        ssh_options: (!before.is_empty()).then(|| format!("ProxyJump={before}")).into_iter().collect(),
        default_key: target.key.clone().or_else(|| target.default_key.clone()),
        key_password: target.key_password.clone(),
        host_keys: target.host_keys,
        known_hosts_file: target.known_hosts_file.clone(),
        ssh_config_file: target.ssh_config_file.clone(),
        timeout: target.timeout,
        keepalive: target.keepalive,
        ..Endpoint::default()
    })
}

/// `HOST:PORT` or `[ADDRESS]:PORT`.
fn split_port(address: &str) -> Option<(&str, u16)> {
    let (host, port) = address.rsplit_once(':')?;
    let host = match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(bracketed) => bracketed,
        None if host.contains(':') => return None,
        None => host,
    };
    Some((host, port.parse().ok()?))
}

/// A port on the host whose connections come out on the controller's side.
#[derive(Clone)]
pub struct Forward {
    pub bind: String,
    pub port: u16,
    pub destination: (String, u16),
}

impl Forward {
    /// `[BIND:]PORT:HOST:PORT`, or with a space in the middle as in an ssh config.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(' ', ":");
        // Either half may hold colons, so each is tried as the one between them.
        text.match_indices(':').find_map(|(middle, _)| Self::from_halves(&text[..middle], &text[middle + 1..]))
    }

    fn from_halves(listen: &str, destination: &str) -> Option<Self> {
        let (host, host_port) = split_port(destination)?;
        let (bind, port) = match split_port(listen) {
            Some(split) => split,
            None => ("localhost", listen.parse().ok()?),
        };
        if port == 0 || host.is_empty() {
            return None;
        }
        let bind = if bind == "*" { "" } else { bind };
        Some(Self { bind: bind.into(), port, destination: (host.into(), host_port) })
    }
}
