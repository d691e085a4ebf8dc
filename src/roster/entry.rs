//! One host's settings: its own, over `roster_defaults`, over the flags and the config.

use std::time::Duration;

use brine_data::{Dict, Value, merge, suggest};
use brine_shim::host::umask::Umask;
use brine_wire::{CallError, FromArg, Identity, Result};

use super::Listing;
use crate::config::Config;
use crate::secret::Secret;
use crate::transport::{Endpoint, HostKeyPolicy, Keepalive, PreFlight};
use crate::user_file;

/// Each key of an entry, with the setting that stands in for it.
const KEYS: [(&str, &str); 30] = [
    ("host", ""),
    ("local", ""),
    ("port", "ssh_port"),
    ("user", "ssh_user"),
    ("passwd", "ssh_passwd"),
    ("priv", "ssh_priv"),
    ("priv_passwd", "ssh_priv_passwd"),
    ("identities_only", "ssh_identities_only"),
    ("timeout", "ssh_timeout"),
    ("keepalive", "ssh_keepalive"),
    ("keepalive_interval", "ssh_keepalive_interval"),
    ("keepalive_count_max", "ssh_keepalive_count_max"),
    ("ssh_options", "ssh_options"),
    ("ssh_config_file", ""),
    ("remote_port_forwards", "ssh_remote_port_forwards"),
    ("sudo", "ssh_sudo"),
    ("sudo_user", "ssh_sudo_user"),
    ("sudo_passwd", ""),
    ("tty", "ssh_tty"),
    ("thin_dir", "thin_dir"),
    ("wipe", "ssh_wipe"),
    ("ssh_pre_flight", "ssh_pre_flight"),
    ("ssh_pre_flight_args", ""),
    ("set_path", ""),
    ("cmd_umask", ""),
    ("grains", ""),
    ("minion_opts", ""),
    ("mine_functions", ""),
    ("relenv", ""),
    ("python_env", ""),
];
const LACKING: [&str; 2] = ["ssh_pre_hook", "winrm"];

pub struct Entry {
    pub endpoint: Endpoint,
    pub identity: Identity,
    pub minion_opts: Dict,
    pub mine_functions: Dict,
    /// Shown when the host is used.
    pub warnings: Vec<String>,
}

impl Entry {
    pub fn new(id: &str, listing: &Listing, config: &Config) -> Result<Self> {
        let mut own: Dict = config.get("roster_defaults")?.unwrap_or_default();
        own.extend(listing.settings.clone());
        let reader = Reader { id, own, listing, config };
        if let Some(problem) = &listing.problem {
            return Err(reader.refuse(id, problem));
        }
        if let Some(key) = LACKING.into_iter().find(|key| reader.own.flag(key)) {
            return Err(reader.refuse(key, &format!("brine lacks '{key}'")));
        }
        let mut minion_opts: Dict = config.get("ssh_minion_opts")?.unwrap_or_default();
        merge::update(&mut minion_opts, reader.get("minion_opts")?.unwrap_or_default(), false);
        let mut grains = minion_opts.get_dict("grains").cloned().unwrap_or_default();
        grains.extend(config.get::<Dict>("ssh_grains")?.into_iter().chain(reader.get("grains")?).flatten());
        let umask = reader.get::<Umask>("cmd_umask")?.map(|umask| umask.0);
        let endpoint = reader.endpoint()?;
        let path = reader.get("set_path")?;
        Ok(Self {
            identity: Identity { id: id.into(), grains, path, umask, wipe: endpoint.wipe, ..Identity::default() },
            endpoint,
            mine_functions: reader.get("mine_functions")?.unwrap_or_default(),
            warnings: reader.unknown_keys()?,
            minion_opts,
        })
    }
}

struct Reader<'a> {
    id: &'a str,
    own: Dict,
    listing: &'a Listing,
    config: &'a Config,
}

impl Reader<'_> {
    fn endpoint(&self) -> Result<Endpoint> {
        let config = self.config;
        let path = |key| Ok::<_, CallError>(self.get::<String>(key)?.map(|path| user_file::expand_home(&path)));
        let secret = |key| self.get::<String>(key).map(|text| text.filter(|text| !text.is_empty()).map(Secret::from));
        let key = path("priv")?.filter(|key| !key.as_os_str().is_empty());
        let forward_agent = key.as_ref().is_some_and(|key| key.as_os_str() == "agent-forwarding");
        let forwards: Vec<String> = self.get("remote_port_forwards")?.unwrap_or_default();
        let pre_flight_args = self.get::<String>("ssh_pre_flight_args")?.map(|words| shell_words::split(&words));
        let args =
            pre_flight_args.transpose().map_err(|error| self.refuse("ssh_pre_flight_args", &error.to_string()))?;
        let always = config.flag("ssh_run_pre_flight");
        Ok(Endpoint {
            local: self.flag("local")?,
            host: self.get("host")?.unwrap_or_else(|| self.id.into()),
            port: self.get("port")?,
            user: self.get("user")?,
            default_user: Some("root".into()),
            password: secret("passwd")?,
            key: key.filter(|_| !forward_agent),
            default_key: Some(config.path_in_root_dir("pki_dir", "/etc/salt/pki/master")?.join("ssh/salt-ssh.rsa")),
            key_password: secret("priv_passwd")?,
            forward_agent,
            identities_only: self.flag("identities_only")?,
            deploy_key: config.flag("ssh_key_deploy"),
            host_keys: match (config.flag("no_host_keys"), config.flag("ignore_host_keys")) {
                (true, _) => HostKeyPolicy::Ignore,
                (false, true) => HostKeyPolicy::AcceptNew,
                (false, false) => HostKeyPolicy::Check,
            },
            known_hosts_file: config.path("known_hosts_file")?,
            ssh_config_file: path("ssh_config_file")?,
            ssh_options: self.get("ssh_options")?.unwrap_or_default(),
            remote_port_forwards: forwards.iter().flat_map(|list| list.split(',')).map(String::from).collect(),
            timeout: self.seconds("timeout")?.filter(|timeout| !timeout.is_zero()),
            keepalive: self.keepalive()?,
            sudo: self.flag("sudo")?,
            sudo_user: self.get::<String>("sudo_user")?.filter(|user| !user.is_empty()),
            sudo_password: secret("sudo_passwd")?,
            tty: self.flag("tty")?,
            thin_dir: self.get("thin_dir")?,
            wipe: self.flag("wipe")? || config.flag("rand_thin_dir"),
            pre_flight: path("ssh_pre_flight")?.map(|script| PreFlight {
                script,
                args: args.unwrap_or_default(),
                always,
            }),
        })
    }

    /// `None` leaves it to the ssh config.
    fn keepalive(&self) -> Result<Option<Keepalive>> {
        let (interval, count_max) = (self.seconds("keepalive_interval")?, self.get("keepalive_count_max")?);
        let interval = if self.get("keepalive")? == Some(false) { Some(Duration::ZERO) } else { interval };
        Ok((interval.is_some() || count_max.is_some()).then(|| Keepalive {
            interval: interval.unwrap_or(Keepalive::USUAL.interval),
            count_max: count_max.unwrap_or(Keepalive::USUAL.count_max),
        }))
    }

    fn get<T: FromArg>(&self, key: &str) -> Result<Option<T>> {
        match self.own.get(key).filter(|value| !value.is_none()) {
            Some(value) => T::from_arg(value.clone())
                .map(Some)
                .map_err(|kind| self.refuse(key, &format!("'{key}' must be {kind}"))),
            None => {
                KEYS.iter().find(|(known, _)| *known == key).map_or(Ok(None), |(_, setting)| self.config.get(setting))
            }
        }
    }

    fn flag(&self, key: &str) -> Result<bool> {
        Ok(self.get(key)?.unwrap_or(false))
    }

    fn seconds(&self, key: &str) -> Result<Option<Duration>> {
        let duration = self.get::<f64>(key)?.map(|seconds| Duration::try_from_secs_f64(seconds.min(u32::MAX.into())));
        duration.transpose().map_err(|_| self.refuse(key, &format!("'{key}' must be a number of seconds")))
    }

    /// A misspelt `host` must not send the run to a machine that happens to have the id for its name.
    fn unknown_keys(&self) -> Result<Vec<String>> {
        let names = || KEYS.iter().map(|(key, _)| *key).chain(LACKING);
        let unknown: Vec<_> =
            self.own.keys().map(Value::to_string).filter(|key| !names().any(|known| known == key)).collect();
        let describe = |key: &String| {
            let hint = suggest::hint(key, names());
            // Within braces, what follows a comma in an unquoted password becomes a key with no value.
            if hint.is_empty() && self.own.get(key.as_str()).is_none_or(Value::is_none) {
                return self.refuse(key, "it has an unknown key with no value; put a value with a comma in quotes");
            }
            self.refuse(key, &format!("'{key}' is no roster key{hint}"))
        };
        match unknown.first() {
            Some(key) if !self.own.contains_key("host") && !self.own.flag("local") => Err(describe(key)),
            _ => Ok(unknown.iter().map(|key| describe(key).message).collect()),
        }
    }

    fn refuse(&self, word: &str, problem: &str) -> CallError {
        let place = &self.listing.place;
        let place = if self.listing.settings.contains_key(word) { place.of_word(word) } else { place.to_string() };
        CallError::bad_argument(format_args!("{place}: the entry '{}': {problem}", self.id))
    }
}
