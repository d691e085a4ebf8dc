//! The user's ssh config as it applies to one host.
//!
//! `ssh -G` works it out, because no library gets `Include` and `Match` right. That costs a process,
//! so the hosts that the config treats alike share one.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Once, OnceLock};

use tokio::sync::{OnceCell, Semaphore};

use super::{Slots, options, sections};
use crate::transport::error::{Result, TransportError, printable};
use crate::transport::{DEFAULT_TIMEOUT, Endpoint};

const MAX_RUNNING: usize = 16;

/// Stands for all the hosts that a config does not single out.
const ANY_HOST: &str = "any-host.invalid";

/// Keywords in lower case with their values, in the order that `ssh -G` prints them.
#[derive(Clone, Default)]
pub struct Config(Vec<(String, String)>);

impl Config {
    pub fn parse(text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Self(lines.map(options::split).map(|(keyword, value)| (keyword, value.into())).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(keyword, value)| (keyword.as_str(), value.as_str()))
    }

    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = &str> {
        self.iter().filter(move |(name, _)| *name == keyword).map(|(_, value)| value)
    }

    /// The keyword's value, unless that is `none`.
    pub fn get(&self, keyword: &'static str) -> Option<&str> {
        self.all(keyword).next().filter(|value| *value != "none")
    }

    pub fn is_on(&self, keyword: &'static str) -> bool {
        matches!(self.get(keyword), Some("yes" | "true"))
    }

    pub fn is_off(&self, keyword: &'static str) -> bool {
        matches!(self.get(keyword), Some("no" | "false"))
    }
}

pub struct Configs {
    /// The lines of the config files, by the file that replaces the usual ones.
    written: Slots<Option<PathBuf>, OnceLock<Config>>,
    /// What `ssh -G` printed, by its arguments.
    resolved: Slots<Vec<OsString>, OnceCell<Result<Arc<Config>>>>,
    /// Each `ssh -G` takes a CPU and several descriptors.
    running: Semaphore,
    warning: Once,
}

impl Default for Configs {
    fn default() -> Self {
        Self {
            written: Slots::default(),
            resolved: Slots::default(),
            running: Semaphore::new(MAX_RUNNING),
            warning: Once::new(),
        }
    }
}

impl Configs {
    pub async fn resolve(&self, endpoint: &Endpoint) -> Result<Arc<Config>> {
        let host = options::checked_host(&endpoint.host)?;
        let ssh_options = options::given(endpoint);
        // Without `ssh`, the usual config is passed over with a warning, but one that was asked for is an error.
        let demanded = !ssh_options.is_empty() || endpoint.ssh_config_file.is_some();
        let written = self.written.get(endpoint.ssh_config_file.clone());
        let written = written.get_or_init(|| sections::read(endpoint.ssh_config_file.as_deref()));
        if !demanded && written.0.is_empty() {
            return Ok(Arc::default());
        }

        let given = Config::parse(&ssh_options.join("\n"));
        let is_special = |name| sections::single_out(written, name) || sections::single_out(&given, name);
        let stand_in = (!is_special(host) && !is_special(ANY_HOST)).then_some(ANY_HOST);
        self.ask_once(arguments(endpoint, endpoint.user.as_deref(), stand_in)?, demanded).await
    }

    /// Whether the text of the config shows that the roster alone says how a host is reached, and by which client.
    pub fn leaves_the_way_alone(&self, endpoint: &Endpoint) -> bool {
        let is_usual = endpoint.ssh_options.is_empty() && endpoint.ssh_config_file.is_none();
        is_usual && sections::leave_the_way_alone(self.written.get(None).get_or_init(|| sections::read(None)))
    }

    /// With the tokens of every option filled in for this very login.
    pub async fn resolve_exactly(&self, endpoint: &Endpoint) -> Result<Arc<Config>> {
        self.ask_once(arguments(endpoint, endpoint.user.as_deref(), None)?, true).await
    }

    async fn ask_once(&self, arguments: Vec<OsString>, demanded: bool) -> Result<Arc<Config>> {
        self.resolved.get(arguments.clone()).get_or_init(|| self.ask_ssh(arguments, demanded)).await.clone()
    }

    async fn ask_ssh(&self, arguments: Vec<OsString>, demanded: bool) -> Result<Arc<Config>> {
        let failed = |cause: String| TransportError::Connection(format!("cannot apply the ssh config: {cause}"));
        let _turn = self.running.acquire().await;
        let mut ssh = tokio::process::Command::new("ssh");
        let output = ssh.arg("-G").args(arguments).stdin(Stdio::null()).kill_on_drop(true).output();
        match tokio::time::timeout(DEFAULT_TIMEOUT, output).await.map_err(|_| failed("`ssh -G` timed out".into()))? {
            Ok(output) if output.status.success() => {
                let mut config = Config::parse(&String::from_utf8_lossy(&output.stdout));
                config.0.retain(|(_, value)| value != ANY_HOST);
                Ok(Arc::new(config))
            }
            Ok(output) => {
                let said = printable(&output.stderr);
                let complaints: Vec<&str> = said.lines().filter(|line| !line.starts_with("Pseudo-terminal")).collect();
                Err(failed(complaints.join("; ")))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound && !demanded => {
                let warning = "the ssh config is not applied, because the OpenSSH client is not installed";
                self.warning.call_once(|| tracing::warn!("{warning}"));
                Ok(Arc::default())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                Err(failed(format!("cannot run `ssh -G`: {error}. Is the OpenSSH client installed?")))
            }
            Err(error) => Err(failed(format!("cannot run `ssh -G`: {error}"))),
        }
    }
}

/// What tells ssh the host, or its `stand_in`, and the roster's options for it.
pub fn arguments(endpoint: &Endpoint, user: Option<&str>, stand_in: Option<&str>) -> Result<Vec<OsString>> {
    let host = stand_in.unwrap_or(options::checked_host(&endpoint.host)?);
    let mut arguments = Vec::new();
    if let Some(file) = &endpoint.ssh_config_file {
        arguments.extend(["-F".into(), file.into()]);
    }
    if let Some(port) = endpoint.port {
        arguments.extend(["-p".into(), port.to_string().into()]);
    }
    if let Some(user) = user {
        arguments.extend(["-l".into(), options::checked_user(user)?.into()]);
    }
    for option in options::given(endpoint) {
        arguments.extend(["-o".into(), option.into()]);
    }
    arguments.extend(["--".into(), host.into()]);
    Ok(arguments)
}
