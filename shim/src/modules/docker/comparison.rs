//! Works out what Docker would make of a container's settings, and compares that with one that exists.
//!
//! Docker fills in a request from the image and from its own defaults. Whatever else it turns out to alter is noted in
//! a label of the new container, so that no daemon can make every run replace it.

use std::path::Path;

use brine_data::{Dict, Value, json};
use brine_wire::Result;
use sha2::{Digest, Sha256};

use super::api::{Docker, to_json};
use super::arguments::{CONFIG, HOST_CONFIG, Settings, add_keys, bind_targets};
use super::{at, dict_at, forms, old_and_new, short, text_at};
use crate::{Probe, text};

/// Holds a fingerprint of each difference that the daemon itself made.
pub const ADJUSTED: &str = "brine.adjusted";

/// Limits that Docker discards unless `docker info` has this flag.
const NEED_THE_KERNEL: [(&str, &str); 8] = [
    ("Memory", "MemoryLimit"),
    ("MemoryReservation", "MemoryLimit"),
    ("MemorySwap", "SwapLimit"),
    ("CpuShares", "CPUShares"),
    ("CpuPeriod", "CpuCfsPeriod"),
    ("CpuQuota", "CpuCfsQuota"),
    ("PidsLimit", "PidsLimit"),
    ("OomKillDisable", "OomKillDisable"),
];

/// The daemon's own settings, as far as they can be read.
pub fn daemon_settings(docker: &Docker) -> Value {
    let content = text::read(Path::new("/etc/docker/daemon.json")).ok().filter(|_| docker.is_usual());
    content.and_then(|content| json::load(content.trim_start_matches('\u{feff}')).ok()).unwrap_or_default()
}

fn fill(settings: &mut Dict, key: &str, default: impl Into<Value>) {
    if !settings.flag(key) {
        settings.insert(key, default);
    }
}

fn items_of(settings: &Dict, key: &str) -> Vec<Value> {
    settings.get(key).map(Value::as_items).unwrap_or_default().to_vec()
}

/// The mapping at `key`, with `defaults` for what it lacks.
fn fill_mapping(settings: &mut Dict, key: &str, mut defaults: Dict) {
    defaults.extend(settings.get_dict(key).cloned().unwrap_or_default());
    if !defaults.is_empty() {
        settings.insert(key, defaults);
    }
}

fn add_from_image(config: &mut Dict, image: &Value) {
    let image = at(image, "Config");
    for key in ["User", "WorkingDir", "StopSignal"] {
        fill(config, key, text_at(image, key));
    }
    for key in ["ExposedPorts", "Volumes", "Labels", "Healthcheck"] {
        fill_mapping(config, key, dict_at(image, key));
    }
    // An entrypoint of one's own also drops the image's command.
    if !config.flag("Entrypoint") {
        fill(config, "Cmd", at(image, "Cmd"));
        config.entry("Entrypoint".into()).or_insert(at(image, "Entrypoint").clone());
    }
    let name = |variable: &Value| variable.to_string().split('=').next().map(String::from);
    let mut variables = items_of(config, "Env");
    for variable in at(image, "Env").as_items() {
        if !variables.iter().any(|own| name(own) == name(variable)) {
            variables.push(variable.clone());
        }
    }
    config.insert("Env", variables);
}

fn add_from_daemon(host_config: &mut Dict, info: &Value, daemon: &Value) {
    fill(host_config, "Runtime", at(info, "DefaultRuntime"));
    fill(host_config, "ShmSize", forms::bytes(at(daemon, "default-shm-size")).unwrap_or((64 << 20).into()));
    let usual_namespace = if text_at(info, "CgroupVersion") == "2" { "private" } else { "host" };
    fill(host_config, "CgroupnsMode", at(daemon, "default-cgroupns-mode").as_str().unwrap_or(usual_namespace));
    let memory = host_config.get("Memory").and_then(Value::as_i64).unwrap_or(0);
    fill(host_config, "MemorySwap", memory.saturating_mul(2));

    let mut log = host_config.get_dict("LogConfig").cloned().unwrap_or_default();
    fill(&mut log, "Type", at(info, "LoggingDriver"));
    fill(&mut log, "Config", Dict::new());
    if log.get("Type") == info.get("LoggingDriver") {
        fill_mapping(&mut log, "Config", dict_at(daemon, "log-opts"));
    }
    host_config.insert("LogConfig", log);

    let mut limits = items_of(host_config, "Ulimits");
    for (name, limit) in dict_at(daemon, "default-ulimits") {
        if !limits.iter().any(|own| *at(own, "Name") == name) {
            limits.extend(forms::fields(&limit, &["Name", "Soft", "Hard"]).map(Value::from));
        }
    }
    if !limits.is_empty() {
        host_config.insert("Ulimits", limits);
    }
}

/// Without the fields that are empty, which one version of Docker writes and another leaves out.
pub fn pruned(value: &Value) -> Value {
    match value {
        Value::List(items) => items.iter().map(pruned).collect(),
        Value::Dict(fields) => {
            let fields = fields.iter().map(|(key, value)| (key, pruned(value)));
            Dict::from_iter(fields.filter(|(_, value)| value.is_truthy())).into()
        }
        other => other.clone(),
    }
}

/// A list in which order means nothing.
pub fn unordered(value: &Value, spelling: fn(&Value) -> String) -> Value {
    value.as_items().iter().map(spelling).collect::<std::collections::BTreeSet<_>>().into()
}

/// Docker shows the link `db:alias` of `web` as `/db:/web/alias`.
fn link(link: &Value) -> String {
    let link = link.to_string();
    let (target, alias) = link.split_once(':').unwrap_or((&link, &link));
    format!("{}:{}", target.trim_start_matches('/'), alias.rsplit('/').next().unwrap_or_default())
}

/// One spelling for all values that mean the same. None stands for the default.
fn meaning(key: &str, value: &Value) -> Value {
    let meant = match (key, value.as_str().unwrap_or_default()) {
        ("NetworkMode", "default" | "bridge") | ("Isolation", "default") | ("StopSignal", "SIGTERM") => Value::None,
        ("WorkingDir", path) => path.trim_end_matches('/').into(),
        ("StopTimeout" | "MemorySwappiness", _) if value.as_i64() == Some(0) => return value.clone(),
        ("PidsLimit" | "MemorySwappiness", _) if value.as_i64().is_some_and(|limit| limit < 0) => Value::None,
        ("Entrypoint", _) if *value == Value::from(vec![""]) => Value::None,
        ("RestartPolicy", _) if text_at(value, "Name") == "no" => Value::None,
        ("RestartPolicy" | "Healthcheck" | "LogConfig", _) => pruned(value),
        ("Links", _) => unordered(value, link),
        ("Binds", _) => unordered(value, |bind| bind.to_string().trim_end_matches(":rw").into()),
        ("CapAdd" | "CapDrop", _) => unordered(value, |name| name.to_string().to_uppercase().replace("CAP_", "")),
        (
            "Env" | "ExtraHosts" | "GroupAdd" | "SecurityOpt" | "Ulimits" | "Devices" | "Mounts" | "DeviceRequests",
            _,
        ) => unordered(value, |item| to_json(&pruned(item))),
        ("PortBindings", _) => {
            let ports = value.as_dict().into_iter().flatten();
            Dict::from_iter(ports.map(|(port, all)| (port, unordered(all, |one| to_json(&pruned(one)))))).into()
        }
        _ => value.clone(),
    };
    if meant.is_truthy() { meant } else { Value::None }
}

pub struct Difference {
    section: &'static str,
    pub key: String,
    old: Value,
    new: Value,
}

impl Difference {
    pub fn fingerprint(&self) -> String {
        let both = vec![meaning(&self.key, &self.old), meaning(&self.key, &self.new)];
        format!("{}:{}", self.key, short(&hex::encode(Sha256::digest(to_json(&both.into())))))
    }
}

/// As Salt reports them.
pub fn as_changes(differences: Vec<Difference>) -> Dict {
    let mut changes = Dict::new();
    for Difference { section, key, mut old, mut new } in differences {
        if let ("Env", Value::List(old), Value::List(new)) = (key.as_str(), &mut old, &mut new) {
            old.sort_by(Value::total_cmp);
            new.sort_by(Value::total_cmp);
        }
        if let Value::Dict(of_section) = changes.entry(section.into()).or_insert(Dict::new().into()) {
            of_section.insert(key, old_and_new(old, new));
        }
    }
    changes
}

/// Where `container` is not what Docker would make of `settings` and `image`.
pub fn differences(
    probe: &Probe,
    docker: &Docker,
    settings: &Settings,
    image: &Value,
    container: &Value,
) -> Result<Vec<Difference>> {
    let info = docker.get(probe, "/info")?;
    let (mut config, mut host_config) = (settings.config.clone(), settings.host_config.clone());
    add_from_image(&mut config, image);
    add_from_daemon(&mut host_config, &info, &daemon_settings(docker));
    // Docker keeps the ID of a container whose namespace is shared. Once that one is replaced, so must this be.
    for key in ["NetworkMode", "PidMode", "IpcMode"] {
        if let Some(other) = host_config.get_str(key).and_then(|mode| mode.strip_prefix("container:"))
            && let Some(other) = docker.find(probe, "containers", other)?
        {
            host_config.insert(key, format!("container:{}", text_at(&other, "Id")));
        }
    }

    let (mut has_config, has_host_config) = (dict_at(container, "Config"), dict_at(container, "HostConfig"));
    let adjusted = has_config.get_mut("Labels").and_then(Value::as_dict_mut).and_then(|labels| labels.remove(ADJUSTED));
    let adjusted = adjusted.unwrap_or_default().to_string();
    // Salt declares the target of each bind as a volume, and `docker run` does not.
    if bind_targets(&host_config) == bind_targets(&has_host_config) {
        add_keys(&mut has_config, "Volumes", bind_targets(&host_config));
    }
    // Docker turns SELinux's labels off for a container that sees the host.
    let sees_host = host_config.flag("Privileged")
        || ["PidMode", "IpcMode"].iter().any(|key| host_config.get_str(key) == Some("host"));
    if sees_host && items_of(&has_host_config, "SecurityOpt").contains(&"label=disable".into()) {
        let options = [items_of(&host_config, "SecurityOpt"), vec!["label=disable".into()]].concat();
        host_config.insert("SecurityOpt", options);
    }

    let network_mode = text_at(container, "HostConfig/NetworkMode");
    let borrows_name = network_mode == "host" || network_mode.starts_with("container:");
    let is_docker_s_choice = |key: &str, old: &Value, new: &Value| match key {
        _ if NEED_THE_KERNEL.iter().any(|(limit, flag)| *limit == key && at(&info, flag).as_bool() == Some(false)) => {
            true
        }
        "MemorySwappiness" => text_at(&info, "CgroupVersion") == "2",
        "CgroupnsMode" => !old.is_truthy(),
        _ if new.is_truthy() => false,
        "Hostname" => borrows_name || old == short(text_at(container, "Id")),
        "Domainname" => borrows_name,
        "MacAddress" => true,
        "IpcMode" => old == "private" || old == "shareable",
        _ => false,
    };

    let mut found = Vec::new();
    let sections = [("Config", CONFIG, has_config, config), ("HostConfig", HOST_CONFIG, has_host_config, host_config)];
    for (section, table, has, wanted) in sections {
        let mut keys: Dict = table.iter().map(|(_, key, _)| (*key, ())).collect();
        keys.extend(wanted);
        for (key, new) in keys {
            let old = has.get(&key).cloned().unwrap_or_default();
            let key = key.to_string();
            if meaning(&key, &old) != meaning(&key, &new) && !is_docker_s_choice(&key, &old, &new) {
                found.push(Difference { section, key, old, new });
            }
        }
    }
    found.retain(|difference| !adjusted.contains(&difference.fingerprint()));
    Ok(found)
}
