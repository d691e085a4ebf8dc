//! Making, starting, stopping and removing one container.

use std::time::Instant;

use brine_data::{Dict, Value, dict};
use brine_macros::Params;
use brine_wire::{Level, Result, fail};

use super::api::{Docker, encoded};
use super::arguments::Settings;
use super::{at, endpoints, images, old_and_new, text_at};
use crate::{Host, Probe};

/// Salt's word for it.
pub fn state_of(container: &Value) -> &'static str {
    if at(container, "State/Paused").is_truthy() {
        "paused"
    } else if at(container, "State/Running").is_truthy() {
        "running"
    } else {
        "stopped"
    }
}

/// Docker counts it as running while it waits to start it once more.
pub fn keeps_ending(container: &Value) -> bool {
    at(container, "State/Restarting").is_truthy()
}

pub fn name_of(container: &Value) -> &str {
    text_at(container, "Name").trim_start_matches('/')
}

/// `action` is the end of the path, such as `start` or `kill?signal=HUP`.
pub fn act(host: &Host, docker: &Docker, container: &Value, action: &str) -> Result<Value> {
    docker.post(host, &format!("/containers/{}/{action}", text_at(container, "Id")), &Value::None)
}

/// With no timeout, the container's own holds.
pub fn stopping(timeout: Option<u32>) -> String {
    timeout.map_or("stop".into(), |seconds| format!("stop?t={seconds}"))
}

pub fn rename(host: &Host, docker: &Docker, container: &Value, name: &str) -> Result<()> {
    act(host, docker, container, &format!("rename?name={}", encoded(name))).map(drop)
}

pub fn signal(host: &Host, docker: &Docker, container: &Value, signal: &str) -> Result<()> {
    act(host, docker, container, &format!("kill?signal={}", encoded(signal))).map(drop)
}

/// The container as it is now, unless it is gone.
pub fn again(probe: &Probe, docker: &Docker, container: &Value) -> Result<Option<Value>> {
    docker.find(probe, "containers", text_at(container, "Id"))
}

/// Kills it if it runs. Its unnamed volumes stay, unless `volumes` is set.
pub fn remove(host: &Host, docker: &Docker, container: &Value, volumes: bool) -> Result<()> {
    let Err(error) = docker.delete(host, &format!("/containers/{}?force=1&v={volumes}", text_at(container, "Id")))
    else {
        return Ok(());
    };
    // One with `auto_remove` may be on its way out already.
    if at(container, "HostConfig/AutoRemove").is_truthy() {
        act(host, docker, container, "wait?condition=removed").ok();
    }
    again(host, docker, container)?.map_or(Ok(()), |_| Err(error))
}

/// Takes an action, and says in Salt's way whether the container is then in the `expected` state.
pub fn change_state(host: &Host, docker: &Docker, container: &Value, action: &str, expected: &str) -> Result<Dict> {
    let (name, before) = (name_of(container), state_of(container));
    let refusal = match (before, action) {
        _ if before == expected && !action.starts_with("restart") => format!("already {expected}"),
        ("paused", "start") | ("stopped", "pause" | "unpause") => format!("is {before}, cannot {action}"),
        _ => String::new(),
    };
    if !refusal.is_empty() {
        let comment = format!("Container '{name}' {refusal}");
        return Ok(dict! { "result" => false, "state" => old_and_new(before, before), "comment" => comment });
    }
    act(host, docker, container, action)?;
    if action == "kill" {
        act(host, docker, container, "wait").ok();
    }
    let after = again(host, docker, container)?.as_ref().map(state_of);
    Ok(dict! { "result" => after.unwrap_or("stopped") == expected, "state" => old_and_new(before, after) })
}

/// Returns its `Id` and Docker's `Warnings`.
pub fn create(host: &Host, docker: &Docker, name: Option<&str>, request: &Value) -> Result<Value> {
    let made = docker.post(host, &format!("/containers/create?name={}", encoded(name.unwrap_or_default())), request)?;
    for warning in at(&made, "Warnings").as_items() {
        host.log(Level::Warning, format!("Docker: {warning}"));
    }
    Ok(made)
}

/// What it printed. `query` is empty or starts with `&`.
pub fn logs(probe: &Probe, docker: &Docker, container: &Value, query: &str) -> Result<String> {
    let stream = docker.get_bytes(probe, &format!("/containers/{}/logs?{query}", text_at(container, "Id")))?;
    if at(container, "Config/Tty").is_truthy() {
        return Ok(String::from_utf8_lossy(&stream).into());
    }
    // With no terminal, each piece follows eight bytes, of which the last four are its length.
    let mut printed = Vec::new();
    let mut rest = stream.as_slice();
    while let [_, _, _, _, a, b, c, d, after @ ..] = rest {
        let (piece, next) = after.split_at(after.len().min(u32::from_be_bytes([*a, *b, *c, *d]) as usize));
        printed.extend(piece);
        rest = next;
    }
    Ok(String::from_utf8_lossy(&printed).into())
}

/// A container that runs once.
#[derive(Params)]
pub struct Job {
    #[keyword]
    #[default(false)]
    pub bg: bool,
    #[default(false)]
    replace: bool,
    #[default(false)]
    force: bool,
    #[default(60)]
    pub client_timeout: u32,
    #[default(())]
    pub networks: Value,
    #[flatten]
    settings: Settings,
}

impl Job {
    /// The container of that name, which the job may remove.
    pub fn predecessor(&self, probe: &Probe, docker: &Docker, name: Option<&str>) -> Result<Option<Value>> {
        let Some(name) = name else { return Ok(None) };
        let found = docker.find(probe, "containers", name)?;
        match found.as_ref().map(state_of) {
            Some("running" | "paused") if !(self.replace && self.force) => {
                fail!("Container '{name}' exists and is running. Run with replace=True and force=True to remove it")
            }
            Some(_) if !self.replace => fail!("Container '{name}' exists. Run with replace=True to remove it"),
            _ => Ok(found),
        }
    }

    /// `result` gets each thing as it becomes known, so that it is right after a failure too.
    pub fn run(
        mut self,
        host: &Host,
        docker: &Docker,
        image: &str,
        name: Option<&str>,
        result: &mut Dict,
    ) -> Result<()> {
        let networks = endpoints::wanted(&self.networks)?;
        images::obtain(host, docker, image)?;
        if let Some(old) = self.predecessor(host, docker, name)? {
            remove(host, docker, &old, false)?;
            result.insert("Replaces", vec![at(&old, "Id")]);
        }
        // Docker would remove it before its status and its output are read.
        let is_removed_here =
            !self.bg && self.settings.host_config.remove("AutoRemove").is_some_and(|on| on.is_truthy());

        let start = Instant::now();
        let made = create(host, docker, name, &self.settings.request(image, &networks.clone().into()))?;
        let id = text_at(&made, "Id");
        let container = docker.inspect(host, "containers", id)?;
        result.extend(dict! { "Id" => id, "Warnings" => at(&made, "Warnings"), "Name" => name_of(&container) });
        let mut work = || {
            for (network, endpoint) in
                networks.iter().filter(|(name, _)| name.as_str() != self.settings.first_network())
            {
                endpoints::connect(host, docker, id, &network.to_string(), endpoint)?;
            }
            act(host, docker, &container, "start")?;
            if !self.bg {
                result.insert("ExitCode", at(&act(host, docker, &container, "wait")?, "StatusCode"));
                // Not every log driver can be read.
                let printed = logs(host, docker, &container, "stdout=1&stderr=1");
                result.insert("Logs", printed.unwrap_or_else(|error| format!("cannot read the logs: {error}")));
            }
            result.insert("Time_Elapsed", start.elapsed().as_secs_f64());
            Ok(())
        };
        let done = work();
        if is_removed_here { done.and(remove(host, docker, &container, true)) } else { done }
    }
}
