//! Salt's arguments for a container, and the request to Docker that they make.

use brine_data::{Dict, Value, dict};
use brine_wire::{Binder, CallError, Param, Params, Result, fail};

use super::forms::{self, Form};
use super::{at, dict_at, ports};

/// An argument's name and then its aliases, with spaces between; the API's name for it; and its form.
pub type Argument = (&'static str, &'static str, Form);

pub const CONFIG: &[Argument] = &[
    ("command cmd", "Cmd", forms::command),
    ("domainname", "Domainname", forms::text),
    ("entrypoint", "Entrypoint", forms::command),
    ("environment env", "Env", forms::environment),
    ("healthcheck", "Healthcheck", forms::healthcheck),
    ("hostname", "Hostname", forms::text),
    ("labels label", "Labels", forms::labels),
    ("mac_address", "MacAddress", forms::text),
    ("network_disabled", "NetworkDisabled", forms::flag),
    ("ports expose", "ExposedPorts", ports::exposed),
    ("stdin_open interactive", "OpenStdin", forms::flag),
    ("stop_signal", "StopSignal", forms::text),
    ("stop_timeout", "StopTimeout", forms::number),
    ("tty", "Tty", forms::flag),
    ("user", "User", forms::text),
    ("volumes volume", "Volumes", forms::volumes),
    ("working_dir workdir", "WorkingDir", forms::path),
];

pub const HOST_CONFIG: &[Argument] = &[
    ("auto_remove rm", "AutoRemove", forms::flag),
    ("binds", "Binds", forms::binds),
    ("blkio_weight", "BlkioWeight", forms::number),
    ("blkio_weight_device", "BlkioWeightDevice", forms::device_weights),
    ("cap_add", "CapAdd", forms::texts),
    ("cap_drop", "CapDrop", forms::texts),
    ("cgroup_parent", "CgroupParent", forms::text),
    ("cgroupns", "CgroupnsMode", forms::text),
    ("cpu_period", "CpuPeriod", forms::number),
    ("cpu_quota", "CpuQuota", forms::number),
    ("cpu_rt_period", "CpuRealtimePeriod", forms::number),
    ("cpu_rt_runtime", "CpuRealtimeRuntime", forms::number),
    ("cpu_shares", "CpuShares", forms::number),
    ("cpuset_cpus cpuset", "CpusetCpus", forms::text),
    ("cpuset_mems", "CpusetMems", forms::text),
    ("device_cgroup_rules", "DeviceCgroupRules", forms::texts),
    ("device_read_bps", "BlkioDeviceReadBps", forms::device_rates),
    ("device_read_iops", "BlkioDeviceReadIOps", forms::device_rates),
    ("device_requests", "DeviceRequests", device_requests),
    ("device_write_bps", "BlkioDeviceWriteBps", forms::device_rates),
    ("device_write_iops", "BlkioDeviceWriteIOps", forms::device_rates),
    ("devices", "Devices", forms::devices),
    ("dns", "Dns", forms::addresses),
    ("dns_opt dns_option", "DnsOptions", forms::texts),
    ("dns_search", "DnsSearch", forms::texts),
    ("extra_hosts", "ExtraHosts", forms::colon_pairs),
    ("group_add", "GroupAdd", forms::texts),
    ("init", "Init", forms::flag),
    ("ipc_mode ipc", "IpcMode", forms::text),
    ("isolation", "Isolation", forms::text),
    ("links", "Links", forms::colon_pairs),
    ("log_config", "LogConfig", forms::log_config),
    ("mem_limit memory", "Memory", forms::bytes),
    ("mem_reservation", "MemoryReservation", forms::bytes),
    ("mem_swappiness", "MemorySwappiness", forms::number),
    ("memswap_limit memory_swap", "MemorySwap", forms::bytes),
    ("mounts", "Mounts", mounts),
    ("nano_cpus", "NanoCpus", forms::number),
    ("network_mode", "NetworkMode", forms::text),
    ("oom_kill_disable", "OomKillDisable", forms::flag),
    ("oom_score_adj", "OomScoreAdj", forms::number),
    ("pid_mode", "PidMode", forms::text),
    ("pids_limit", "PidsLimit", forms::number),
    ("port_bindings publish", "PortBindings", ports::bindings),
    ("privileged", "Privileged", forms::flag),
    ("publish_all_ports publish_all", "PublishAllPorts", forms::flag),
    ("read_only", "ReadonlyRootfs", forms::flag),
    ("restart_policy restart", "RestartPolicy", forms::restart_policy),
    ("runtime", "Runtime", forms::text),
    ("security_opt security_opts", "SecurityOpt", forms::texts),
    ("shm_size", "ShmSize", forms::bytes),
    ("storage_opt", "StorageOpt", forms::options),
    ("sysctls sysctl", "Sysctls", forms::options),
    ("tmpfs", "Tmpfs", forms::tmpfs),
    ("ulimits ulimit", "Ulimits", forms::ulimits),
    ("userns_mode user_ns_mode", "UsernsMode", forms::text),
    ("uts_mode", "UTSMode", forms::text),
    ("volume_driver", "VolumeDriver", forms::text),
    ("volumes_from", "VolumesFrom", forms::texts),
];

/// These have no single place in the request.
const OTHERS: &[Argument] = &[
    ("detach", "detach", forms::flag),
    ("host_config", "host_config", forms::as_it_is),
    ("log_driver", "Type", forms::text),
    ("log_opt", "Config", forms::options),
];

pub const LACKING: &[(&str, bool)] = &[
    ("cpu_count", false),
    ("cpu_group", false),
    ("cpu_percent", false),
    ("init_path", false),
    ("kernel_memory", false),
    ("lxc_conf", false),
    ("networking_config", false),
    ("platform", false),
    ("use_config_proxy", false),
];

fn each_with_fields(value: &Value, names: &[&str]) -> Result<Value> {
    value.as_items().iter().map(|item| forms::fields(item, names).map(Value::from)).collect()
}

fn mounts(value: &Value) -> Result<Value> {
    let names = ["Type", "Source", "Target", "ReadOnly", "Consistency", "BindOptions", "VolumeOptions", "TmpfsOptions"];
    each_with_fields(value, &names)
}

fn device_requests(value: &Value) -> Result<Value> {
    each_with_fields(value, &["Driver", "Count", "DeviceIDs", "Capabilities", "Options"])
}

pub fn describe(table: &[Argument], params: &mut Vec<Param>) {
    for name in table.iter().flat_map(|(names, ..)| names.split(' ')) {
        Param::add::<Option<Value>>(params, name, None);
    }
}

/// The arguments of a table that were given, by the API's names and in its forms.
pub fn take(table: &[Argument], binder: &mut Binder, ignore_collisions: bool) -> Result<Dict> {
    binder.end_positional()?;
    let mut taken = Dict::new();
    for (names, key, form) in table {
        for name in names.split(' ') {
            let Some(value) = binder.take::<Option<Value>>(name, None)? else { continue };
            if !taken.contains_key(*key) {
                let refuse = |error| CallError::bad_argument(format_args!("the argument '{name}': {error}"));
                taken.insert(*key, form(&value).map_err(refuse)?);
            } else if !ignore_collisions {
                let first = names.split(' ').next().unwrap_or_default();
                fail!("'{name}' is an alias for '{first}', they cannot both be used");
            }
        }
    }
    Ok(taken)
}

/// Every form is understood and checked, translated or not, so only one of these has an effect.
const SWITCHES: &[Argument] = &[
    ("ignore_collisions", "ignore_collisions", forms::flag),
    ("skip_translate", "skip_translate", forms::as_it_is),
    ("validate_ip_addrs", "validate_ip_addrs", forms::flag),
];

pub fn describe_switches(params: &mut Vec<Param>) {
    describe(SWITCHES, params);
}

pub fn ignores_collisions(binder: &mut Binder) -> Result<bool> {
    Ok(take(SWITCHES, binder, false)?.flag("ignore_collisions"))
}

/// A container as the arguments describe it.
#[derive(Clone)]
pub struct Settings {
    pub config: Dict,
    pub host_config: Dict,
    detach: bool,
}

impl Params for Settings {
    fn describe(params: &mut Vec<Param>) {
        for table in [SWITCHES, CONFIG, HOST_CONFIG, OTHERS] {
            describe(table, params);
        }
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        let is_lenient = ignores_collisions(binder)?;
        let mut config = take(CONFIG, binder, is_lenient)?;
        let mut host_config = take(HOST_CONFIG, binder, is_lenient)?;
        let mut others = take(OTHERS, binder, is_lenient)?;

        let detach = others.remove("detach").is_some_and(|flag| flag.is_truthy());
        let verbatim = others.remove("host_config").unwrap_or_default();
        if !others.is_empty() {
            host_config.entry("LogConfig".into()).or_insert(others.into());
        }
        host_config.extend(forms::pairs(&verbatim, '=', None).map_err(|error| error.within("host_config"))?);

        if host_config.flag("PortBindings") && host_config.get_str("NetworkMode") == Some("host") {
            fail!("port_bindings cannot be used with network_mode: host");
        }
        let published = host_config.get_dict("PortBindings").map(|ports| ports.keys().cloned().collect());
        add_keys(&mut config, "ExposedPorts", published.unwrap_or_default());
        add_keys(&mut config, "Volumes", bind_targets(&host_config));
        Ok(Self { config, host_config, detach })
    }
}

/// Docker writes a set as a mapping of empty mappings.
pub fn add_keys(config: &mut Dict, set: &str, keys: Vec<Value>) {
    for key in keys {
        if let Value::Dict(entries) = config.entry(set.into()).or_insert(Dict::new().into()) {
            entries.insert(key, Dict::new());
        }
    }
}

pub fn bind_targets(host_config: &Dict) -> Vec<Value> {
    let binds = host_config.get("Binds").map(Value::as_items).unwrap_or_default();
    binds.iter().filter_map(|bind| bind.as_str()?.split(':').nth(1)).map(Value::from).collect()
}

impl Settings {
    /// The network that Docker puts a new container on, unless it shares another's.
    pub fn first_network(&self) -> Option<&str> {
        match self.host_config.get_str("NetworkMode").unwrap_or_default() {
            "" | "default" => Some("bridge"),
            mode => (!mode.starts_with("container:")).then_some(mode),
        }
    }

    pub fn label(&mut self, name: &str, value: String) {
        let mut labels = self.config.get_dict("Labels").cloned().unwrap_or_default();
        labels.insert(name, value);
        self.config.insert("Labels", labels);
    }

    /// The body of the request that creates it. `networks` may say how it joins its first.
    pub fn request(&self, image: &str, networks: &Value) -> Value {
        let is_attached = !self.detach;
        let takes_input = is_attached && self.config.flag("OpenStdin");
        let mut body = dict! {
            "Image" => image,
            "HostConfig" => self.host_config.clone(),
            "AttachStdout" => is_attached,
            "AttachStderr" => is_attached,
            "AttachStdin" => takes_input,
            "StdinOnce" => takes_input,
        };
        body.extend(self.config.clone());
        if let Some(first) = self.host_config.get_str("NetworkMode").filter(|mode| at(networks, mode).is_truthy()) {
            body.insert("NetworkingConfig", dict! { "EndpointsConfig" => dict! { first => dict_at(networks, first) } });
        }
        body.into()
    }
}
