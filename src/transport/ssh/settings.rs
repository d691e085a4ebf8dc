//! How one connection is made: the roster first, then the ssh config, then OpenSSH's defaults.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use russh::MethodKind;

use super::algorithms;
use super::config::Config;
use super::known_hosts::wildcard_matches;
use super::options::{Forward, checked_host, checked_user, split_jump};
use super::tokens::{LOCAL_USER, Tokens};
use crate::transport::error::{Result, TransportError};
use crate::transport::{DEFAULT_TIMEOUT, Endpoint, HostKeyPolicy, Keepalive};

pub struct Settings {
    pub host: String,
    pub port: u16,
    pub user: String,
    pub route: Route,
    pub address_family: Option<String>,
    pub bind_address: Option<String>,
    pub attempts: usize,
    pub timeout: Duration,
    pub keepalive: Option<Keepalive>,
    pub algorithms: algorithms::Allowed,
    pub host_keys: HostKeys,
    pub login: Login,
    pub tty: bool,
    /// The socket of the agent to forward.
    pub forwarded_agent: Option<PathBuf>,
    pub forwards: Vec<Forward>,
    pub forwards_are_required: bool,
    pub environment: Vec<(String, String)>,
}

pub enum Route {
    Direct,
    Command(String),
    Jump(String),
}

pub struct HostKeys {
    pub checking: Checking,
    pub alias: Option<String>,
    /// New keys go to the first.
    pub user_files: Vec<PathBuf>,
    pub global_files: Vec<PathBuf>,
    pub hash_names: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checking {
    Strict,
    AcceptNew,
    /// `StrictHostKeyChecking no`: a changed key only gives a warning, and a revoked one still stops the host.
    Lax,
    Off,
}

pub struct Login {
    pub methods: Vec<MethodKind>,
    /// The roster's key.
    pub key: Option<PathBuf>,
    /// The ssh config's keys, which may not exist.
    pub identities: Vec<Identity>,
    pub certificate_files: Vec<PathBuf>,
    pub agent: Option<PathBuf>,
    pub identities_only: bool,
    pub batch_mode: bool,
}

pub struct Identity {
    pub written: String,
    pub path: PathBuf,
}

const USUAL_IDENTITIES: [&str; 5] =
    ["~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"];

/// `ssh -G` prints the local user where the config names none.
fn configured_user<'a>(endpoint: &'a Endpoint, config: &'a Config) -> &'a str {
    config.get("user").filter(|user| *user != *LOCAL_USER).or(endpoint.default_user.as_deref()).unwrap_or(&LOCAL_USER)
}

impl Settings {
    pub fn new(endpoint: &Endpoint, config: &Config) -> Result<Self> {
        let tokens = Tokens {
            alias: checked_host(&endpoint.host)?,
            host: checked_host(config.get("hostname").unwrap_or(&endpoint.host))?,
            port: endpoint.port.or(number(config, "port")).unwrap_or(22),
            user: checked_user(endpoint.user.as_deref().unwrap_or_else(|| configured_user(endpoint, config)))?,
            key_alias: config.get("hostkeyalias"),
            jump: config.get("proxyjump").and_then(|chain| chain.rsplit(',').next()).map_or("", |it| split_jump(it).1),
        };
        let login = Login::new(endpoint, config, &tokens);
        let timeout = endpoint.timeout.filter(|timeout| !timeout.is_zero()).or(seconds(config, "connecttimeout"));
        Ok(Self {
            host: tokens.host.into(),
            port: tokens.port,
            user: tokens.user.into(),
            route: match (config.get("proxyjump"), config.get("proxycommand")) {
                (Some(chain), _) => Route::Jump(tokens.expand(chain)),
                (None, Some(command)) => Route::Command(tokens.expand(command)),
                (None, None) => Route::Direct,
            },
            address_family: config.get("addressfamily").map(String::from),
            bind_address: config.get("bindaddress").map(String::from),
            attempts: number(config, "connectionattempts").unwrap_or(1).into(),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            keepalive: keepalive(endpoint, config),
            algorithms: algorithms::Allowed::new(config),
            host_keys: HostKeys::new(endpoint, config, &tokens),
            tty: endpoint.tty || config.get("requesttty") == Some("force"),
            forwarded_agent: forwarded_agent(endpoint, config, &tokens, &login),
            login,
            forwards: forwards(endpoint, config)?,
            forwards_are_required: config.is_on("exitonforwardfailure"),
            environment: environment(config),
        })
    }

    /// How messages name this connection.
    pub fn place(&self) -> String {
        format!("{}@{} port {}", self.user, self.host, self.port)
    }
}

impl HostKeys {
    fn new(endpoint: &Endpoint, config: &Config, tokens: &Tokens) -> Self {
        let files = |keyword, default| tokens.paths(config.all(keyword).next().unwrap_or(default));
        Self {
            checking: checking(endpoint.host_keys, config, tokens.host),
            alias: config.get("hostkeyalias").map(String::from),
            user_files: match &endpoint.known_hosts_file {
                Some(file) => vec![file.clone()],
                None => files("userknownhostsfile", "~/.ssh/known_hosts ~/.ssh/known_hosts2"),
            },
            global_files: files("globalknownhostsfile", "/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2"),
            hash_names: config.is_on("hashknownhosts"),
        }
    }
}

impl Login {
    fn new(endpoint: &Endpoint, config: &Config, tokens: &Tokens) -> Self {
        let preferred = config.get("preferredauthentications");
        let methods = [
            (MethodKind::PublicKey, "pubkeyauthentication"),
            (MethodKind::Password, "passwordauthentication"),
            (MethodKind::KeyboardInteractive, "kbdinteractiveauthentication"),
        ];
        let is_allowed = |(method, switch): &(MethodKind, &'static str)| {
            !config.is_off(switch)
                && preferred.is_none_or(|list| list.split(',').any(|name| name == <&str>::from(method)))
        };
        let mut identities: Vec<&str> = config.all("identityfile").collect();
        if identities.is_empty() {
            identities.extend(USUAL_IDENTITIES);
        }
        // salt-ssh hands `priv` to ssh, which fills in its tokens.
        let key = |path: &PathBuf| if path.exists() { path.clone() } else { tokens.path(&path.to_string_lossy()) };
        Self {
            methods: methods.into_iter().filter(is_allowed).map(|(method, _)| method).collect(),
            key: endpoint.key.as_ref().map(key),
            identities: identities
                .into_iter()
                .map(|it| Identity { written: it.into(), path: tokens.path(it) })
                .collect(),
            certificate_files: config.all("certificatefile").map(|file| tokens.path(file)).collect(),
            agent: tokens.socket(config.all("identityagent").next().unwrap_or("SSH_AUTH_SOCK")),
            identities_only: endpoint.identities_only || config.is_on("identitiesonly"),
            batch_mode: config.is_on("batchmode"),
        }
    }
}

fn number(config: &Config, keyword: &'static str) -> Option<u16> {
    config.get(keyword)?.parse().ok()
}

/// To ssh, 0 seconds means that the option is not set.
fn seconds(config: &Config, keyword: &'static str) -> Option<Duration> {
    let count = number(config, keyword).filter(|count| *count > 0)?;
    Some(Duration::from_secs(count.into()))
}

/// An interval of 0 in the endpoint turns keepalives off.
fn keepalive(endpoint: &Endpoint, config: &Config) -> Option<Keepalive> {
    let count_max = number(config, "serveralivecountmax").unwrap_or(3).into();
    let configured = seconds(config, "serveraliveinterval").map(|interval| Keepalive { interval, count_max });
    let keepalive = endpoint.keepalive.or(configured).unwrap_or(Keepalive::USUAL);
    if keepalive.interval.is_zero() { None } else { Some(keepalive) }
}

/// `ForwardAgent` is yes, no, or the socket of another agent than the one that logs in.
fn forwarded_agent(endpoint: &Endpoint, config: &Config, tokens: &Tokens, login: &Login) -> Option<PathBuf> {
    if endpoint.forward_agent || config.is_on("forwardagent") {
        return login.agent.clone();
    }
    if config.is_off("forwardagent") {
        return None;
    }
    tokens.socket(config.get("forwardagent")?)
}

/// The more lenient of what the flags and the ssh config ask for.
fn checking(policy: HostKeyPolicy, config: &Config, host: &str) -> Checking {
    let is_loopback = matches!(host, "localhost" | "127.0.0.1" | "::1");
    if policy == HostKeyPolicy::Ignore || (is_loopback && config.is_on("nohostauthenticationforlocalhost")) {
        Checking::Off
    } else if config.is_off("stricthostkeychecking") {
        Checking::Lax
    } else if policy == HostKeyPolicy::AcceptNew || config.get("stricthostkeychecking") == Some("accept-new") {
        Checking::AcceptNew
    } else {
        Checking::Strict
    }
}

fn forwards(endpoint: &Endpoint, config: &Config) -> Result<Vec<Forward>> {
    let parse = |text: &String| {
        let cause = || format!("the remote forward {text:?} is not of the form REMOTE_PORT:HOST:PORT");
        Forward::parse(text).ok_or_else(|| TransportError::Connection(cause()))
    };
    let configured = config.all("remoteforward").filter_map(Forward::parse);
    let configured = configured.map(|forward| Ok(Forward { is_configured: true, ..forward }));
    endpoint.remote_port_forwards.iter().map(parse).chain(configured).collect()
}

/// The variables that `SendEnv` and `SetEnv` give the host.
fn environment(config: &Config) -> Vec<(String, String)> {
    let is_sent = |name: &str| config.all("sendenv").flat_map(str::split_whitespace).any(|p| wildcard_matches(p, name));
    let variables =
        env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let set = config.all("setenv").filter_map(|pair| pair.split_once('='));
    variables.filter(|(name, _)| is_sent(name)).chain(set.map(|(name, value)| (name.into(), value.into()))).collect()
}
