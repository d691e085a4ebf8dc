//! The functions for containers.

use std::collections::BTreeSet;
use std::time::Instant;

use brine_data::{Dict, Value, dict, glob};
use brine_macros::function;
use brine_wire::{Consent, Result, fail};

use super::{by_id, filtering, get, inspect_one};
use crate::modules::docker::api::{Docker, encoded};
use crate::modules::docker::arguments::{LACKING, Settings};
use crate::modules::docker::containers::{self, Job, act, name_of, state_of, stopping};
use crate::modules::docker::{at, dict_at, images, old_and_new, text_at};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "docker" contends Nothing: ps, list_containers, exists, state, inspect_container, pid, port, logs, create,
    run_container, rm, rename, start, stop, restart, kill, pause, unpause, signal, wait);

fn container(probe: &Probe, name: &str) -> Result<(Docker, Value)> {
    Ok((Docker::new(probe)?, inspect_one(probe, "containers", name)?))
}

/// Describe the containers that run, or `all`, by ID.
#[function(reads_only, lacks(host))]
fn ps(
    probe: &Probe,
    filters: Option<Dict>,
    #[keyword]
    #[default(false)]
    all: bool,
    #[default(false)] verbose: bool,
) -> Result<Dict> {
    let listing = get(probe, &format!("/containers/json?all={all}&{}", filtering(filters)))?;
    by_id(probe, &listing, verbose.then_some("containers"))
}

/// List the names of the containers that run, or of `all`.
#[function(reads_only)]
fn list_containers(
    probe: &Probe,
    #[keyword]
    #[default(false)]
    all: bool,
) -> Result<BTreeSet<String>> {
    let listing = get(probe, &format!("/containers/json?all={all}"))?;
    let names = listing.as_items().iter().flat_map(|entry| at(entry, "Names").as_items());
    Ok(names.map(|name| name.to_string().trim_start_matches('/').into()).collect())
}

/// Whether a container exists.
#[function(reads_only)]
fn exists(probe: &Probe, name: String) -> Result<bool> {
    Ok(Docker::new(probe)?.find(probe, "containers", &name)?.is_some())
}

/// Return `running`, `paused` or `stopped`.
#[function(reads_only)]
fn state(probe: &Probe, name: String) -> Result<&'static str> {
    Ok(state_of(&inspect_one(probe, "containers", &name)?))
}

/// Describe a container.
#[function(reads_only)]
fn inspect_container(probe: &Probe, name: String) -> Result<Value> {
    inspect_one(probe, "containers", &name)
}

/// Return the ID of a container's first process.
#[function(reads_only)]
fn pid(probe: &Probe, name: String) -> Result<Value> {
    Ok(at(&inspect_one(probe, "containers", &name)?, "State/Pid").clone())
}

/// Return where a container's ports are published. With a glob for `name`, give that for each container.
#[function(reads_only)]
fn port(probe: &Probe, name: String, private_port: Option<String>) -> Result<Dict> {
    let pattern =
        private_port.map_or("*".into(), |port| if port.contains('/') { port.to_lowercase() } else { port + "/*" });
    let ports_of = |name: &str| {
        let mut ports = dict_at(&inspect_one(probe, "containers", name)?, "NetworkSettings/Ports");
        ports.retain(|port, _| glob::matches(&pattern, &port.to_string()));
        Ok(ports)
    };
    if !glob::is_pattern(&name) {
        return ports_of(&name);
    }
    let names = list_containers(probe, true)?;
    names.iter().filter(|one| glob::matches(&name, one)).map(|one| Ok((one, ports_of(one)?))).collect()
}

/// Return what a container printed. `since` and `until` are seconds since 1970.
#[function(reads_only, lacks(follow, stream))]
fn logs(
    probe: &Probe,
    name: String,
    #[keyword]
    #[default(true)]
    stdout: bool,
    #[default(true)] stderr: bool,
    #[default(false)] timestamps: bool,
    #[default("all")] tail: String,
    #[default(0)] since: u64,
    #[default(0)] until: u64,
) -> Result<String> {
    let (docker, found) = container(probe, &name)?;
    let tail = encoded(&tail);
    let query =
        format!("stdout={stdout}&stderr={stderr}&timestamps={timestamps}&tail={tail}&since={since}&until={until}");
    containers::logs(probe, &docker, &found, &query)
}

/// Create a container, with the arguments of `docker_container.running`. A missing image is pulled.
#[function(loose, lacks = LACKING)]
fn create(
    host: &Host,
    image: String,
    name: Option<String>,
    #[default(false)] start: bool,
    #[keyword]
    #[default(60)]
    client_timeout: u32,
    #[flatten] settings: Settings,
) -> Result<Dict> {
    let docker = Docker::with_timeout(host, client_timeout)?;
    images::obtain(host, &docker, &image)?;
    let began = Instant::now();
    let made = containers::create(host, &docker, name.as_deref(), &settings.request(&image, &Value::None))?;
    let mut result = made.as_dict().cloned().unwrap_or_default();
    result.insert("Time_Elapsed", began.elapsed().as_secs_f64());
    result.insert("Name", name_of(&docker.inspect(host, "containers", text_at(&made, "Id"))?));
    if start {
        act(host, &docker, &made, "start")?;
        result.insert("Started", true);
    }
    Ok(result)
}

/// Run a container to its end, and give its `Logs` and `ExitCode`; or with `bg`, only start it.
#[function(loose, lacks = LACKING)]
fn run_container(host: &Host, image: String, name: Option<String>, #[flatten] job: Job) -> Result<Dict> {
    let docker = Docker::with_timeout(host, job.client_timeout)?;
    let mut result = Dict::new();
    job.run(host, &docker, &image, name.as_deref(), &mut result).map(|()| result)
}

/// Remove a container, and list its ID. One that runs needs `stop` or `force`.
#[function]
fn rm(
    host: &Host,
    name: String,
    #[default(false)] force: Consent,
    #[default(false)] volumes: bool,
    #[keyword]
    #[default(false)]
    stop: bool,
    timeout: Option<u32>,
) -> Result<Value> {
    let (docker, found) = container(host, &name)?;
    if state_of(&found) != "stopped" && !force.0 {
        if !stop {
            fail!("Container '{name}' is running, use force=True to forcibly remove this container");
        }
        act(host, &docker, &found, &stopping(timeout))?;
    }
    containers::remove(host, &docker, &found, volumes)?;
    Ok(vec![at(&found, "Id")].into())
}

/// Rename a container.
#[function]
fn rename(host: &Host, name: String, new_name: String) -> Result<bool> {
    let (docker, found) = container(host, &name)?;
    containers::rename(host, &docker, &found, &new_name).map(|()| true)
}

fn change_state(host: &Host, name: &str, action: &str, expected: &str) -> Result<Dict> {
    let (docker, found) = container(host, name)?;
    containers::change_state(host, &docker, &found, action, expected)
}

/// Start a container.
#[function]
fn start(host: &Host, name: String) -> Result<Dict> {
    change_state(host, &name, "start", "running")
}

/// Stop a container, and kill it after `timeout` seconds. One that is paused needs `unpause`.
#[function]
fn stop(
    host: &Host,
    name: String,
    timeout: Option<u32>,
    #[keyword]
    #[default(false)]
    unpause: bool,
) -> Result<Dict> {
    if !unpause && state(host, name.clone())? == "paused" {
        let comment = format!("Container '{name}' is paused, run with unpause=True to unpause before stopping");
        return Ok(dict! { "result" => false, "state" => old_and_new("paused", "paused"), "comment" => comment });
    }
    change_state(host, &name, &stopping(timeout), "stopped")
}

/// Restart a container.
#[function]
fn restart(host: &Host, name: String, #[default(10)] timeout: u32) -> Result<Dict> {
    let mut result = change_state(host, &name, &format!("restart?t={timeout}"), "running")?;
    if result.flag("result") {
        result.insert("restarted", true);
    }
    Ok(result)
}

/// Kill a container's processes.
#[function]
fn kill(host: &Host, name: String) -> Result<Dict> {
    change_state(host, &name, "kill", "stopped")
}

/// Pause a container.
#[function(aliases(freeze))]
fn pause(host: &Host, name: String) -> Result<Dict> {
    change_state(host, &name, "pause", "paused")
}

/// Let a paused container go on.
#[function(aliases(unfreeze))]
fn unpause(host: &Host, name: String) -> Result<Dict> {
    change_state(host, &name, "unpause", "running")
}

/// Send a signal to a container's first process.
#[function]
fn signal(host: &Host, name: String, signal: String) -> Result<bool> {
    let (docker, found) = container(host, &name)?;
    containers::signal(host, &docker, &found, &signal).map(|()| true)
}

/// Wait for a container to end, and give its `exit_status`.
#[function]
fn wait(
    host: &Host,
    name: String,
    #[default(false)] ignore_already_stopped: bool,
    #[default(false)] fail_on_exit_status: bool,
) -> Result<Dict> {
    let docker = Docker::new(host)?;
    let Some(found) = docker.find(host, "containers", &name)? else {
        return Ok(dict! { "result" => ignore_already_stopped, "comment" => format!("Container '{name}' absent") });
    };
    let status = act(host, &docker, &found, "wait")?;
    let (before, after) = (state_of(&found), containers::again(host, &docker, &found)?.as_ref().map(state_of));
    let has_failed = fail_on_exit_status && at(&status, "StatusCode").is_truthy();
    let succeeded = !has_failed && (before != "stopped" || ignore_already_stopped);
    let mut result = dict! { "result" => succeeded, "state" => old_and_new(before, after), "exit_status" => status };
    if before == "stopped" {
        result.insert("comment", format!("Container '{name}' already stopped"));
    }
    Ok(result)
}
