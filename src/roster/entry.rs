//! One host's settings: its own, over `roster_defaults`, over the flags and the config.

use std::time::Duration;

use brine_data::{Dict, Value, merge, suggest, words};
use brine_shim::host::umask::Umask;
use brine_wire::{CallError, FromArg, Identity, Result};

use super::Listing;
use crate::config::settings::{Jinja, PerHost};
use crate::config::values::Seconds;
use crate::config::{self, Config, OnUse, Written};
use crate::secret::Secret;
use crate::secrets::{Stores, sdb};
use crate::transport::{Endpoint, HostKeyPolicy, Keepalive, PreFlight};
use crate::user_file;

/// The keys of an entry. The last two are for Salt's Python bundle, and have no effect.
const KEYS: &[&str] = &[
    "host",
    "local",
    "transport",
    "port",
    "user",
    "passwd",
    "priv",
    "priv_passwd",
    "identities_only",
    "timeout",
    "keepalive",
    "keepalive_interval",
    "keepalive_count_max",
    "ssh_options",
    "ssh_config_file",
    "remote_port_forwards",
    "sudo",
    "become_method",
    "sudo_user",
    "sudo_passwd",
    "tty",
    "thin_dir",
    "wipe",
    "ssh_pre_flight",
    "ssh_pre_flight_args",
    "set_path",
    "cmd_umask",
    "grains",
    "minion_opts",
    "mine_functions",
    "relenv",
    "python_env",
];
const LACKING: [&str; 2] = ["ssh_pre_hook", "winrm"];
/// An `sdb://` reference in one of these is looked up only to log in, and not to list or match the host.
const FOR_LOGIN: [&str; 8] =
    ["port", "user", "passwd", "priv", "priv_passwd", "sudo_user", "sudo_passwd", "ssh_options"];
const FLAGS: [&str; 6] = ["local", "identities_only", "keepalive", "sudo", "tty", "wipe"];

pub struct Entry {
    /// It lacks the secrets that only a login needs, which [`Entry::login`] has.
    pub endpoint: Endpoint,
    pub identity: Identity,
    /// As they were written, for `opts`. The next two are those of them that brine itself goes by.
    pub minion_opts: Dict,
    pub settings: PerHost,
    pub jinja: Jinja,
    pub mine_functions: Dict,
    /// Shown when the host is used.
    pub warnings: Vec<String>,
}

impl Entry {
    pub fn new(id: &str, listing: &Listing, config: &Config) -> Result<Self> {
        let reader = Reader::new(id, listing, config)?;
        if let Some(problem) = &listing.problem {
            return Err(reader.refuse(id, problem));
        }
        if let Some(key) = LACKING.into_iter().find(|key| reader.keys.flag(key)) {
            return Err(reader.refuse(key, &format!("brine lacks '{key}'")));
        }

        let own_opts: Dict = reader.get("minion_opts")?.unwrap_or_default();
        let lacking_opts = config::lacking_in_minion_opts(&own_opts);
        let mut minion_opts = config.hosts.ssh_minion_opts.get()?.clone();
        merge::update(&mut minion_opts, own_opts, false);

        let endpoint = reader.endpoint()?;
        let mut warnings = reader.unknown_keys()?;
        warnings.extend(lacking_opts.iter().map(|(_, problem)| reader.refuse("minion_opts", problem).message));
        Ok(Self {
            identity: reader.identity(&minion_opts, endpoint.wipe)?,
            endpoint,
            settings: config.for_host(&minion_opts)?,
            jinja: Jinja::resolve(&Written::of_minion_opts(&minion_opts, &Jinja::GROUP))?,
            minion_opts,
            mine_functions: reader.get("mine_functions")?.unwrap_or_default(),
            warnings,
        })
    }

    /// The entry's endpoint, with every secret read.
    pub fn login(id: &str, listing: &Listing, config: &Config) -> Result<Endpoint> {
        Reader { logs_in: true, ..Reader::new(id, listing, config)? }.endpoint()
    }
}

struct Reader<'a> {
    id: &'a str,
    /// The entry's own, over `roster_defaults`.
    keys: Dict,
    listing: &'a Listing,
    config: &'a Config,
    logs_in: bool,
}

impl<'a> Reader<'a> {
    fn new(id: &'a str, listing: &'a Listing, config: &'a Config) -> Result<Self> {
        let mut keys = config.hosts.roster_defaults.get()?.clone();
        keys.extend(listing.settings.clone());
        Ok(Self { id, keys, listing, config, logs_in: false })
    }

    fn identity(&self, minion_opts: &Dict, wipe: bool) -> Result<Identity> {
        let mut grains = minion_opts.get_dict("grains").cloned().unwrap_or_default();
        grains.extend(self.config.hosts.ssh_grains.get()?.clone());
        grains.extend(self.get::<Dict>("grains")?.unwrap_or_default());
        Ok(Identity {
            id: self.id.into(),
            grains,
            path: self.get("set_path")?,
            umask: self.get("cmd_umask")?.map(|Umask(bits)| bits),
            wipe,
            ..Identity::default()
        })
    }

    fn endpoint(&self) -> Result<Endpoint> {
        let settings = &self.config.connecting;
        let key = filled(self.get_or("priv", &settings.ssh_priv)?);
        // Salt's word for "no key file; use the agent, and let the host use it too".
        let forward_agent = key.as_deref() == Some("agent-forwarding");
        let forwards = self.get_or("remote_port_forwards", &settings.ssh_remote_port_forwards)?.unwrap_or_default();
        let timeout = self.get_or("timeout", &settings.ssh_timeout)?.map(|Seconds(limit)| limit);
        let become_method = self.get_or("become_method", &settings.ssh_become_method)?;
        let sudo = if become_method.is_some() {
            self.get("sudo")?.or(Some(true))
        } else {
            self.get_or("sudo", &settings.ssh_sudo)?
        };
        Ok(Endpoint {
            local: self.get("local")?.unwrap_or(false),
            transport: self.get_or("transport", &settings.ssh_transport)?.unwrap_or_default(),
            needs_own_login: false,
            host: self.get("host")?.unwrap_or_else(|| self.id.into()),
            port: self.get_or("port", &settings.ssh_port)?,
            user: self.get_or("user", &settings.ssh_user)?,
            default_user: Some("root".into()),
            password: filled(self.get_or("passwd", &settings.ssh_passwd)?).map(Secret::from),
            key: if forward_agent { None } else { key.as_deref().map(user_file::expand_home) },
            default_key: Some(self.config.pki_dir().join("ssh/salt-ssh.rsa")),
            key_password: filled(self.get_or("priv_passwd", &settings.ssh_priv_passwd)?).map(Secret::from),
            forward_agent,
            identities_only: self.get_or("identities_only", &settings.ssh_identities_only)?.unwrap_or(false),
            deploy_key: settings.ssh_key_deploy,
            host_keys: self.host_key_policy(),
            known_hosts_file: settings.known_hosts_file.get()?.clone(),
            ssh_config_file: self.get::<String>("ssh_config_file")?.as_deref().map(user_file::expand_home),
            ssh_options: self.get_or("ssh_options", &settings.ssh_options)?.unwrap_or_default(),
            remote_port_forwards: forwards.iter().flat_map(|list| list.split(',')).map(String::from).collect(),
            timeout: timeout.filter(|limit| !limit.is_zero()),
            keepalive: self.keepalive()?,
            sudo: sudo.unwrap_or(false),
            become_method,
            sudo_user: filled(self.get_or("sudo_user", &settings.ssh_sudo_user)?),
            sudo_password: filled(self.get("sudo_passwd")?).map(Secret::from),
            tty: self.get_or("tty", &settings.ssh_tty)?.unwrap_or(false),
            set_path: self.get("set_path")?,
            thin_dir: self.get_or("thin_dir", &settings.thin_dir)?,
            wipe: self.get_or("wipe", &settings.ssh_wipe)?.unwrap_or(false) || settings.rand_thin_dir,
            pre_flight: self.pre_flight()?,
        })
    }

    fn host_key_policy(&self) -> HostKeyPolicy {
        let settings = &self.config.connecting;
        if settings.no_host_keys {
            HostKeyPolicy::Ignore
        } else if settings.ignore_host_keys {
            HostKeyPolicy::AcceptNew
        } else {
            HostKeyPolicy::Check
        }
    }

    /// `None` leaves it to the ssh config.
    fn keepalive(&self) -> Result<Option<Keepalive>> {
        let settings = &self.config.connecting;
        let mut interval = self.get_or("keepalive_interval", &settings.ssh_keepalive_interval)?;
        let count_max = self.get_or("keepalive_count_max", &settings.ssh_keepalive_count_max)?;
        if self.get_or("keepalive", &settings.ssh_keepalive)? == Some(false) {
            interval = Some(Seconds(Duration::ZERO));
        }
        if interval.is_none() && count_max.is_none() {
            return Ok(None);
        }
        Ok(Some(Keepalive {
            interval: interval.map_or(Keepalive::USUAL.interval, |Seconds(interval)| interval),
            count_max: count_max.unwrap_or(Keepalive::USUAL.count_max),
        }))
    }

    fn pre_flight(&self) -> Result<Option<PreFlight>> {
        let settings = &self.config.connecting;
        let words: String = self.get("ssh_pre_flight_args")?.unwrap_or_default();
        let args = words::split(&words).map_err(|error| self.refuse("ssh_pre_flight_args", &error.to_string()))?;
        let Some(script) = self.get_or("ssh_pre_flight", &settings.ssh_pre_flight)? else { return Ok(None) };
        Ok(Some(PreFlight { script: user_file::expand_home(&script), args, always: settings.ssh_run_pre_flight }))
    }

    fn get<T: FromArg>(&self, key: &str) -> Result<Option<T>> {
        let Some(value) = self.keys.get(key).filter(|value| !value.is_none()) else { return Ok(None) };
        if sdb::has_reference(value) && self.waits_for_login(key) {
            return Ok(None);
        }
        let resolve = if FLAGS.contains(&key) { Stores::resolve_flag } else { Stores::resolve };
        let value =
            resolve(&self.config.stores, value).map_err(|error| self.refuse(key, &format!("{key}: {error}")))?;
        T::from_arg(value).map(Some).map_err(|expected| self.refuse(key, &format!("'{key}' must be {expected}")))
    }

    /// The entry's own value, or else the setting that stands in for it.
    fn get_or<T: FromArg + Clone>(&self, key: &str, setting: &OnUse<Option<T>>) -> Result<Option<T>> {
        match self.get(key)? {
            Some(value) => Ok(Some(value)),
            None if setting.has_reference && self.waits_for_login(key) => Ok(None),
            None => setting.get().cloned(),
        }
    }

    fn waits_for_login(&self, key: &str) -> bool {
        !self.logs_in && FOR_LOGIN.contains(&key)
    }

    /// A misspelt `host` must not send the run to a machine that happens to have the id for its name.
    fn unknown_keys(&self) -> Result<Vec<String>> {
        let names = || KEYS.iter().copied().chain(LACKING);
        let unknown: Vec<_> =
            self.keys.keys().map(Value::to_string).filter(|key| !names().any(|known| known == key)).collect();
        let describe = |key: &String| {
            let hint = suggest::hint(key, names());
            // Within braces, what follows a comma in an unquoted password becomes a key with no value.
            if hint.is_empty() && self.keys.get(key.as_str()).is_none_or(Value::is_none) {
                return self.refuse(key, "it has an unknown key with no value; put a value with a comma in quotes");
            }
            self.refuse(key, &format!("'{key}' is no roster key{hint}"))
        };
        match unknown.first() {
            Some(key) if !self.keys.contains_key("host") && !self.keys.flag("local") => Err(describe(key)),
            _ => Ok(unknown.iter().map(|key| describe(key).message).collect()),
        }
    }

    fn refuse(&self, word: &str, problem: &str) -> CallError {
        let place = &self.listing.place;
        let place = if self.listing.settings.contains_key(word) { place.of_word(word) } else { place.to_string() };
        CallError::bad_argument(format_args!("{place}: the entry '{}': {problem}", self.id))
    }
}

/// Empty text counts as not given. It lets an entry turn off what a setting gives all hosts.
fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}
