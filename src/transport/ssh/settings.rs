//! How one connection is made: the roster first, then the ssh config, then OpenSSH's defaults.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use russh::MethodKind;

use super::config::Config;
use super::known_hosts::wildcard_matches;
use super::options::{Forward, checked_host, checked_user};
use super::{algorithms, home};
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
    /// The ssh config's keys, which may not exist.
    pub identity_files: Vec<PathBuf>,
    pub certificate_files: Vec<PathBuf>,
    pub agent: Option<PathBuf>,
    pub identities_only: bool,
    pub batch_mode: bool,
}

static LOCAL_USER: LazyLock<String> = LazyLock::new(|| {
    let output = std::process::Command::new("id").arg("-un").output().ok().filter(|output| output.status.success());
    let name = output.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned());
    name.or_else(|| env::var("USER").ok()).unwrap_or_default()
});

/// `ssh -G` prints the local user where the config names none.
fn configured_user<'a>(endpoint: &'a Endpoint, config: &'a Config) -> &'a str {
    config.get("user").filter(|user| *user != *LOCAL_USER).or(endpoint.default_user.as_deref()).unwrap_or(&LOCAL_USER)
}

impl Settings {
    pub fn new(endpoint: &Endpoint, config: &Config) -> Result<Self> {
        if config.get("revokedhostkeys").is_some() && endpoint.host_keys != HostKeyPolicy::Ignore {
            let cause =
                "brine cannot honour the ssh option RevokedHostKeys. List those keys as @revoked in known_hosts";
            return Err(TransportError::HostKey(cause.into()));
        }

        let names = Names {
            alias: checked_host(&endpoint.host)?,
            host: checked_host(config.get("hostname").unwrap_or(&endpoint.host))?,
            port: endpoint.port.or(number(config, "port")).unwrap_or(22),
            user: checked_user(endpoint.user.as_deref().unwrap_or_else(|| configured_user(endpoint, config)))?,
        };
        let login = Login::new(endpoint, config, &names);
        let timeout = endpoint.timeout.filter(|timeout| !timeout.is_zero()).or(seconds(config, "connecttimeout"));
        Ok(Self {
            host: names.host.into(),
            port: names.port,
            user: names.user.into(),
            route: match (config.get("proxyjump"), config.get("proxycommand")) {
                (Some(chain), _) => Route::Jump(names.expand(chain)),
                (None, Some(command)) => Route::Command(names.expand(command)),
                (None, None) => Route::Direct,
            },
            address_family: config.get("addressfamily").map(String::from),
            bind_address: config.get("bindaddress").map(String::from),
            attempts: number(config, "connectionattempts").unwrap_or(1).into(),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            keepalive: keepalive(endpoint, config),
            algorithms: algorithms::Allowed::new(config),
            host_keys: HostKeys::new(endpoint, config, &names),
            tty: endpoint.tty || config.get("requesttty") == Some("force"),
            forwarded_agent: forwarded_agent(endpoint, config, &names, &login),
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
    fn new(endpoint: &Endpoint, config: &Config, names: &Names) -> Self {
        let files = |keyword, default| names.paths(config.all(keyword).next().unwrap_or(default));
        Self {
            checking: checking(endpoint.host_keys, config, names.host),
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
    fn new(endpoint: &Endpoint, config: &Config, names: &Names) -> Self {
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
        let mut identity_files: Vec<PathBuf> = config.all("identityfile").map(|file| names.path(file)).collect();
        if identity_files.is_empty() {
            identity_files = names.paths("~/.ssh/id_rsa ~/.ssh/id_ecdsa ~/.ssh/id_ed25519");
        }
        Self {
            methods: methods.into_iter().filter(is_allowed).map(|(method, _)| method).collect(),
            identity_files,
            certificate_files: config.all("certificatefile").map(|file| names.path(file)).collect(),
            agent: names.socket(config.all("identityagent").next().unwrap_or("SSH_AUTH_SOCK")),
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
fn forwarded_agent(endpoint: &Endpoint, config: &Config, names: &Names, login: &Login) -> Option<PathBuf> {
    if endpoint.forward_agent || config.is_on("forwardagent") {
        return login.agent.clone();
    }
    if config.is_off("forwardagent") {
        return None;
    }
    names.socket(config.get("forwardagent")?)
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
    let texts = endpoint.remote_port_forwards.iter().map(String::as_str).chain(config.all("remoteforward"));
    let parse = |text: &str| {
        let cause = || format!("the remote forward {text:?} is not of the form REMOTE_PORT:HOST:PORT");
        Forward::parse(text).ok_or_else(|| TransportError::Connection(cause()))
    };
    texts.map(parse).collect()
}

/// The variables that `SendEnv` and `SetEnv` give the host.
fn environment(config: &Config) -> Vec<(String, String)> {
    let is_sent = |name: &str| config.all("sendenv").flat_map(str::split_whitespace).any(|p| wildcard_matches(p, name));
    let variables =
        env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let set = config.all("setenv").filter_map(|pair| pair.split_once('='));
    variables.filter(|(name, _)| is_sent(name)).chain(set.map(|(name, value)| (name.into(), value.into()))).collect()
}

/// What the `%` tokens of an ssh config stand for.
struct Names<'a> {
    alias: &'a str,
    host: &'a str,
    port: u16,
    user: &'a str,
}

impl Names<'_> {
    fn expand(&self, text: &str) -> String {
        let mut expanded = String::new();
        let mut characters = text.chars();
        while let Some(character) = characters.next() {
            if character != '%' {
                expanded.push(character);
                continue;
            }
            match characters.next() {
                Some('h') => expanded += self.host,
                Some('n') => expanded += self.alias,
                Some('p') => expanded += &self.port.to_string(),
                Some('r') => expanded += self.user,
                Some('u') => expanded += &LOCAL_USER,
                Some('d') => expanded += &home().to_string_lossy(),
                Some('i') => expanded += &rustix::process::getuid().as_raw().to_string(),
                Some('l') => expanded += &rustix::system::uname().nodename().to_string_lossy(),
                Some('%') | None => expanded.push('%'),
                Some(other) => expanded.extend(['%', other]),
            }
        }
        expanded
    }

    /// With `~`, `%` tokens and `${VARIABLE}` filled in.
    fn path(&self, text: &str) -> PathBuf {
        let text = self.expand(text);
        let mut parts = text.split("${");
        let mut path = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}') {
                Some((name, rest)) => path += &(env::var(name).unwrap_or_default() + rest),
                None => path += &format!("${{{part}"),
            }
        }
        match Path::new(&path).strip_prefix("~") {
            Ok(rest) => home().join(rest),
            Err(_) => path.into(),
        }
    }

    /// `ssh -G` prints a list without quotes, so a space ends a path only where another path starts.
    fn paths(&self, list: &str) -> Vec<PathBuf> {
        let lines = list.replace(" /", "\n/").replace(" ~", "\n~");
        lines.lines().filter(|line| *line != "none").map(|line| self.path(line)).collect()
    }

    /// An agent's socket: a path, `none`, or the variable that holds the path.
    fn socket(&self, text: &str) -> Option<PathBuf> {
        match text.strip_prefix('$').filter(|name| !name.starts_with('{')) {
            Some(name) => env::var_os(name).map(PathBuf::from),
            None if text == "SSH_AUTH_SOCK" => env::var_os(text).map(PathBuf::from),
            None => (text != "none").then(|| self.path(text)),
        }
    }
}
