//! How to reach one host: a roster entry after defaults and flags were applied.

use std::path::PathBuf;
use std::time::Duration;

use crate::config::values::{BecomeMethod, Transport};
use crate::secret::Secret;

/// Where a field is `None`, the user's ssh config decides, and then OpenSSH's default.
#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    /// Run the shim as a child process, with no SSH.
    pub local: bool,
    pub transport: Transport,
    /// A new login is wanted, so the user's open ControlMaster will not do.
    pub needs_own_login: bool,
    pub host: String,
    pub port: Option<u16>,
    pub user: Option<String>,
    /// The user where the ssh config names none but the local one. Without it, that is the local user, as for ssh.
    pub default_user: Option<String>,
    /// For the login, and for sudo unless `sudo_password` is set.
    pub password: Option<Secret>,
    /// The roster's `priv`. It must exist.
    pub key: Option<PathBuf>,
    /// Salt's own key (`PKI_DIR/ssh/salt-ssh.rsa`), tried where it exists and no `key` is given.
    pub default_key: Option<PathBuf>,
    pub key_password: Option<Secret>,
    /// `priv: agent-forwarding`: log in through the agent, and forward it.
    pub forward_agent: bool,
    pub identities_only: bool,
    /// Install the public key after logging in with a password.
    pub deploy_key: bool,
    pub host_keys: HostKeyPolicy,
    /// Replaces the user's known_hosts files.
    pub known_hosts_file: Option<PathBuf>,
    /// The ssh config to read in place of `~/.ssh/config`.
    pub ssh_config_file: Option<PathBuf>,
    /// `Key=value` options as for `ssh -o`, with or without Salt's extra quotes.
    pub ssh_options: Vec<String>,
    /// `REMOTE_PORT:HOST:PORT`, as for `ssh -R`.
    pub remote_port_forwards: Vec<String>,
    /// The limit on connecting, logging in and starting the shim.
    pub timeout: Option<Duration>,
    pub keepalive: Option<Keepalive>,
    /// Become another user, by `become_method`. Without one that is sudo, or doas on a host that has only that.
    pub sudo: bool,
    pub become_method: Option<BecomeMethod>,
    pub sudo_user: Option<String>,
    pub sudo_password: Option<Secret>,
    pub tty: bool,
    /// Where salt-ssh looked for Python. `$PATH` in it stands for the login's own.
    pub set_path: Option<String>,
    /// Where the host keeps the shim.
    pub thin_dir: Option<String>,
    /// Remove brine's own files from the host when the run ends.
    pub wipe: bool,
    pub pre_flight: Option<PreFlight>,
}

impl Endpoint {
    /// What only the first login does has been done.
    pub(super) fn for_later_login(&self) -> Self {
        Self { needs_own_login: true, pre_flight: None, deploy_key: false, ..self.clone() }
    }

    /// For text that came from the host after a password was sent to it.
    pub(super) fn mask_passwords(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for password in [&self.password, &self.sudo_password].into_iter().flatten().map(Secret::expose) {
            if !password.is_empty() {
                text = text.replace(password, "********");
            }
        }
        text
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HostKeyPolicy {
    /// Check against known_hosts, as the ssh config says.
    #[default]
    Check,
    /// `-i`: record an unknown key. A changed key still stops the host.
    AcceptNew,
    /// `--no-host-keys`: check nothing and record nothing.
    Ignore,
}

#[derive(Clone, Copy, Debug)]
pub struct Keepalive {
    pub interval: Duration,
    pub count_max: usize,
}

impl Keepalive {
    /// salt-ssh's.
    pub const USUAL: Self = Self { interval: Duration::from_secs(60), count_max: 3 };
}

/// A script of the controller's that runs on the host before the shim's first upload.
#[derive(Clone, Debug)]
pub struct PreFlight {
    pub script: PathBuf,
    pub args: Vec<String>,
    /// `--pre-flight`: run it even where the shim is cached.
    pub always: bool,
}
