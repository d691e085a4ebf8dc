//! The `dockercompose.*` functions, through the host's `docker compose` or `docker-compose`.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{CallError, Context, Result, fail};

use crate::host::files::{self, AbsPath};
use crate::host::process::Command;
use crate::modules::docker::api::Docker;
use crate::modules::docker::containers::{keeps_ending, name_of, state_of};
use crate::modules::docker::{at, dict_at, text_at};
use crate::registry::module;
use crate::{Host, Probe, text};

module!(Function "dockercompose": get, ps, up, create_command, pull, build, start, stop, restart, pause, unpause, kill, rm);

const FILE_NAMES: [&str; 4] = ["docker-compose.yml", "docker-compose.yaml", "compose.yaml", "compose.yml"];

struct Project {
    file: PathBuf,
    docker: Docker,
    program: Command,
}

impl Project {
    /// `path` is the file, or its folder.
    fn at(probe: &Probe, path: &Path) -> Result<Self> {
        let file = [path.into()].into_iter().chain(FILE_NAMES.map(|name| path.join(name))).find(|file| file.is_file());
        let file = file.context(|| format!("Could not find docker-compose file at {}", path.display()))?;
        let docker = Docker::new(probe)?;
        let program = if probe.inspect(&docker.program().args(["compose", "version"]))?.success() {
            docker.program().arg("compose")
        } else if probe.which("docker-compose").is_some() {
            Command::new("docker-compose").args(["--host", docker.url()])
        } else {
            return Err(CallError::blocked("this host has neither 'docker compose' nor 'docker-compose'; install one"));
        };
        Ok(Self { program: program.arg("--file").arg(&file), file, docker })
    }

    fn command(&self, words: &[&str]) -> Command {
        self.program.clone().args(words)
    }

    fn containers(&self, probe: &Probe) -> Result<Vec<Value>> {
        let ids = probe.inspect(&self.command(&["ps", "--all", "--quiet"]))?.checked()?.text();
        ids.lines().map(|id| self.docker.inspect(probe, "containers", id)).collect()
    }
}

#[derive(Params)]
struct Services {
    path: AbsPath,
    service_names: Vec<String>,
}

impl Services {
    fn run(&self, host: &Host, project: &Project, words: &[&str]) -> Result<()> {
        // Not every command of docker-compose 1 takes `--`.
        if let Some(name) = self.service_names.iter().find(|name| name.starts_with('-')) {
            fail!("'{name}' cannot be the name of a service");
        }
        host.run(&project.command(words).args(&self.service_names))?.checked().map(drop)
    }

    fn change(&self, host: &Host, words: &[&str], message: &str) -> Result<Dict> {
        self.run(host, &Project::at(host, &self.path.0)?, words)?;
        Ok(dict! { "status" => true, "message" => message })
    }

    /// For these, Salt's answer has an empty `return`.
    fn switch(&self, host: &Host, verb: &str, doing: &str) -> Result<Dict> {
        self.run(host, &Project::at(host, &self.path.0)?, &[verb])?;
        Ok(answer(format!("{doing} containers via docker-compose"), Dict::new()))
    }
}

fn answer(message: String, returned: Dict) -> Dict {
    dict! { "status" => true, "message" => message, "return" => returned }
}

/// Return a project's file, and whether it is `valid`. Every `path` is that file, or its folder.
#[function(reads_only)]
fn get(probe: &Probe, path: AbsPath) -> Result<Dict> {
    let project = Project::at(probe, &path.0)?;
    let name = project.file.strip_prefix(files::parent(&project.file)).unwrap_or(&project.file);
    let is_valid = probe.inspect(&project.command(&["config", "--quiet"]))?.success();
    let content = dict! { name.display().to_string() => text::read(&project.file)?, "valid" => is_valid };
    Ok(answer(format!("Reading content of {}", project.file.display()), content))
}

/// List a project's containers.
#[function(reads_only)]
fn ps(probe: &Probe, path: AbsPath) -> Result<Dict> {
    let containers = Project::at(probe, &path.0)?.containers(probe)?;
    let listing = containers.iter().map(|container| (name_of(container), summary(container)));
    Ok(answer("Listing docker-compose containers".into(), listing.collect()))
}

fn summary(container: &Value) -> Dict {
    let words = ["Config/Entrypoint", "Config/Cmd"].into_iter().flat_map(|part| at(container, part).as_items());
    let mut command = Vec::from_iter(words.map(Value::to_string)).join(" ");
    if command.chars().count() > 30 {
        command = String::from_iter(command.chars().take(26)) + " ...";
    }
    let state = match (state_of(container), text_at(container, "State/Health/Status")) {
        ("paused", _) => "Paused".into(),
        _ if keeps_ending(container) => "Restarting".into(),
        ("running", "") => "Up".into(),
        ("running", "starting") => "Up (health: starting)".into(),
        ("running", health) => format!("Up ({health})"),
        _ => format!("Exit {}", at(container, "State/ExitCode")),
    };
    let mut ports = Vec::new();
    for (port, bindings) in dict_at(container, "NetworkSettings/Ports") {
        let shown = |binding| format!("{}:{}->{port}", text_at(binding, "HostIp"), text_at(binding, "HostPort"));
        let published = Vec::from_iter(bindings.as_items().iter().map(shown)).join(",");
        ports.push(if published.is_empty() { port.to_string() } else { published });
    }
    let (id, name) = (at(container, "Id"), name_of(container));
    dict! { "id" => id, "name" => name, "command" => command, "state" => state, "ports" => ports.join(", ") }
}

/// Create and start the services, or those of `service_names`, and say what each needed.
#[function]
fn up(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    let project = Project::at(host, &services.path.0)?;
    let before = project.containers(host)?;
    services.run(host, &project, &["up", "--detach"])?;

    let service_of = |container: &Value| text_at(container, "Config/Labels/com.docker.compose.service").to_owned();
    let mut needed = Dict::new();
    for container in project.containers(host)? {
        let service = service_of(&container);
        let step = match before.iter().find(|old| at(old, "Id") == at(&container, "Id")) {
            Some(old) if state_of(old) == "stopped" => "Starting container",
            Some(_) => "Container is up to date",
            None if before.iter().any(|old| service_of(old) == service) => "Re-creating container",
            None => "Creating container",
        };
        if services.service_names.is_empty() || services.service_names.contains(&service) {
            needed.insert(service, step);
        }
    }
    Ok(answer("Adding containers via docker-compose".into(), needed))
}

/// Create the services' containers, and do not start them.
#[function]
fn create_command(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.change(host, &["up", "--no-start"], "creating containers via docker-compose succeeded")
}

/// Pull the services' images.
#[function]
fn pull(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.change(host, &["pull", "--quiet"], "Pulling containers images via docker-compose succeeded")
}

/// Build the services' images.
#[function]
fn build(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.change(host, &["build"], "Building containers images via docker-compose succeeded")
}

/// Remove those of the services' containers that are stopped.
#[function]
fn rm(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.change(host, &["rm", "--force"], "Removing stopped containers via docker-compose")
}

/// Start the services' containers.
#[function]
fn start(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.switch(host, "start", "Starting")
}

/// Stop the services' containers.
#[function]
fn stop(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.switch(host, "stop", "Stopping")
}

/// Restart the services' containers.
#[function]
fn restart(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.switch(host, "restart", "Restarting")
}

/// Pause the services' containers.
#[function]
fn pause(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.switch(host, "pause", "Pausing")
}

/// Unpause the services' containers.
#[function]
fn unpause(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.switch(host, "unpause", "Un-Pausing")
}

/// Kill the services' containers.
#[function]
fn kill(host: &Host, #[flatten] services: Services) -> Result<Dict> {
    services.switch(host, "kill", "Killing")
}
