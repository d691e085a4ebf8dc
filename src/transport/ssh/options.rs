//! The syntax of ssh options, and which client honours which.

use super::config::Config;
use crate::transport::Endpoint;
use crate::transport::error::{Result, TransportError};

/// Options that take effect in the built-in client, inside `ssh -G`, or once the login needs the system's ssh.
const HONOURED: &str = "addressfamily batchmode bindaddress canonicaldomains canonicalizefallbacklocal \
    canonicalizehostname canonicalizemaxdots canonicalizepermittedcnames certificatefile \
    challengeresponseauthentication ciphers clearallforwardings connectionattempts connecttimeout \
    exitonforwardfailure forwardagent globalknownhostsfile gssapiauthentication gssapidelegatecredentials \
    hashknownhosts hostkeyalgorithms hostkeyalias hostname \
    identitiesonly identityagent identityfile ignoreunknown kbdinteractiveauthentication kexalgorithms macs \
    nohostauthenticationforlocalhost passwordauthentication port preferredauthentications proxycommand proxyjump \
    pubkeyauthentication remoteforward requesttty securitykeyprovider sendenv serveralivecountmax serveraliveinterval setenv \
    stricthostkeychecking tag user userknownhostsfile";

/// Options about the `ssh` program itself, which change neither where brine gets nor what happens there.
const WITHOUT_EFFECT: &str = "addkeystoagent controlmaster controlpath controlpersist escapechar fingerprinthash \
    loglevel numberofpasswordprompts protocol syslogfacility tcpkeepalive updatehostkeys visualhostkey";

/// What only the system's ssh does, and a config file has on only if the user turned it on.
const FOR_OPENSSH: [&str; 8] = [
    "bindinterface",
    "gssapikeyexchange",
    "hostbasedauthentication",
    "knownhostscommand",
    "pkcs11provider",
    "proxyusefdpass",
    "revokedhostkeys",
    "verifyhostkeydns",
];

/// These bear on host keys. `ssh -G` always prints them, so they count only in `ssh_options`.
const FOR_OPENSSH_IF_GIVEN: [&str; 3] = ["casignaturealgorithms", "checkhostip", "requiredrsasize"];

/// Options for a person's own session. With many hosts at once, they would get in each other's way.
const NEVER_HONOURED: [&str; 5] = ["dynamicforward", "forwardx11", "localcommand", "localforward", "tunnel"];

/// The keyword in lower case, and its value.
pub fn split(option: &str) -> (String, &str) {
    let (keyword, value) = option.trim().split_once(['=', ' ', '\t']).unwrap_or((option, ""));
    (keyword.to_ascii_lowercase(), value.trim_start_matches(['=', ' ', '\t']))
}

/// The roster's `ssh_options`, as ssh takes them.
pub fn given(endpoint: &Endpoint) -> Vec<String> {
    endpoint.ssh_options.iter().map(|option| unquote(option)).collect()
}

/// Takes off the quotes that salt-ssh needs because it pastes options into a shell command.
fn unquote(option: &str) -> String {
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

/// The keywords that only the system's ssh honours, and without which a login may be wrong or impossible.
pub fn for_openssh(endpoint: &Endpoint, config: &Config) -> Vec<String> {
    let given = turned_on(endpoint).filter(|keyword| FOR_OPENSSH_IF_GIVEN.contains(&keyword.as_str()));
    let configured = FOR_OPENSSH.into_iter().filter(|keyword| config.get(keyword).is_some_and(is_on));
    given.chain(configured.map(String::from)).collect()
}

/// The others of the roster that the built-in client goes without, such as `Compression`.
pub fn dispensable(endpoint: &Endpoint) -> Vec<String> {
    let known = || {
        HONOURED
            .split(' ')
            .chain(WITHOUT_EFFECT.split(' '))
            .chain(NEVER_HONOURED)
            .chain(FOR_OPENSSH)
            .chain(FOR_OPENSSH_IF_GIVEN)
    };
    turned_on(endpoint).filter(|keyword| !known().any(|known| known == keyword)).collect()
}

fn turned_on(endpoint: &Endpoint) -> impl Iterator<Item = String> {
    given(endpoint).into_iter().filter(|option| is_on(split(option).1)).map(|option| split(&option).0)
}

/// What the config asks for that brine does with neither client.
pub fn never_honoured(config: &Config) -> Vec<String> {
    let keywords = NEVER_HONOURED.into_iter().filter(|keyword| config.get(keyword).is_some_and(is_on));
    let not_tcp = config.all("remoteforward").filter(|text| Forward::parse(text).is_none());
    keywords.map(String::from).chain(not_tcp.map(|text| format!("remoteforward {text}"))).collect()
}

fn is_on(value: &str) -> bool {
    !matches!(value.to_ascii_lowercase().as_str(), "no" | "false" | "none")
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
    let (user, host, port) = split_jump(last);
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

/// The user, host and port of `[USER@]HOST[:PORT]`, or of such a URL.
pub fn split_jump(jump: &str) -> (Option<&str>, &str, Option<u16>) {
    let jump = jump.strip_prefix("ssh://").unwrap_or(jump);
    let (user, address) = jump.rsplit_once('@').map_or((None, jump), |(user, address)| (Some(user), address));
    split_port(address).map_or((user, address, None), |(host, port)| (user, host, Some(port)))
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
    /// It is the ssh config's, and not the roster's.
    pub is_configured: bool,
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
        Some(Self { bind: bind.into(), port, destination: (host.into(), host_port), is_configured: false })
    }
}
