//! Networks.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Context, Result, fail};

use crate::modules::docker::api::Docker;
use crate::modules::docker::containers::name_of;
use crate::modules::docker::networks::{Network, members};
use crate::modules::docker::{at, endpoints, forms, text_at};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "docker_network": present, absent);

fn add_to_list(report: &mut Report, key: &str, container: &Value) {
    if let Value::List(names) = report.changes.entry(key.into()).or_insert(Value::List(Vec::new())) {
        names.push(name_of(container).into());
    }
}

fn refuse_docker_s_own(name: &str) -> Result<()> {
    if matches!(name, "bridge" | "host" | "none") {
        fail!("the network '{name}' is Docker's own, and cannot be replaced or removed");
    }
    Ok(())
}

/// Connects containers as they were connected. Where an address no longer fits, Docker chooses one.
fn reconnect(host: &Host, report: &mut Report, docker: &Docker, name: &str, containers: &[Value]) -> Result<()> {
    let mut outcome = Ok(());
    for container in containers {
        let id = text_at(container, "Id");
        let mut endpoint = endpoints::asked(container, name);
        let mut done = endpoints::connect(host, docker, id, name, &endpoint);
        if done.is_err() && endpoint.as_dict_mut().and_then(|endpoint| endpoint.remove("IPAMConfig")).is_some() {
            endpoints::disconnect(host, docker, id, name).ok();
            done = endpoints::connect(host, docker, id, name, &endpoint);
            report.say(format!("The address of '{}' does not fit the network any more", name_of(container)));
        }
        add_to_list(report, if done.is_ok() { "reconnected" } else { "disconnected" }, container);
        outcome = outcome.and(done.context(|| name_of(container)));
    }
    outcome
}

/// Disconnects the containers and removes the network. After a failure they are connected again.
fn take_down(host: &Host, docker: &Docker, network: &Value, containers: &[Value]) -> Result<()> {
    let name = text_at(network, "Name");
    let mut count = 0;
    let mut work = || {
        for container in containers {
            endpoints::disconnect(host, docker, text_at(container, "Id"), name)?;
            count += 1;
        }
        docker.delete(host, &format!("/networks/{}", text_at(network, "Id"))).map(drop)
    };
    work().or_else(|error| {
        let back = reconnect(host, &mut Report::default(), docker, name, &containers[..count]);
        back.context(|| format!("{error}; and then")).and(Err(error))
    })
}

/// Make a network exist, and connect `containers` to it. One that differs is made anew.
///
/// Its containers are then connected again: those in `containers` if that is given, and else, with `reconnect`, all.
#[state(loose, ignores(client_timeout))]
fn present(
    probe: &Probe,
    name: String,
    #[keyword] containers: Option<Value>,
    #[name("reconnect")]
    #[default(true)]
    reconnects: bool,
    #[flatten] wanted: Network,
) -> Result<Plan> {
    let docker = Docker::new(probe)?;
    let mut plan = Plan::settled(format!("Network '{name}' already exists, and is configured as specified"));
    let mut listed = Vec::new();
    for container in containers.iter().flat_map(forms::items) {
        match docker.find(probe, "containers", &container.to_string())? {
            Some(found) => listed.push(found),
            None => plan = plan.warning(format!("The container {container} does not exist.")),
        }
    }

    let (at_docker, network) = (docker.clone(), name.clone());
    match docker.find(probe, "networks", &name)?.map(|found| (wanted.differences(&docker, &found), found)) {
        None => {
            plan = plan.then(remark("Network will be created"), move |host, report| {
                wanted
                    .create(host, &at_docker, &network)
                    .context(|| format!("Failed to create network '{network}'"))?;
                *report = Report::new(format!("Network '{network}' created"), dict! { "created" => true });
                Ok(())
            });
        }
        Some((differences, _)) if differences.is_empty() => {}
        Some((differences, old)) => {
            refuse_docker_s_own(&name)?;
            let is_listed = |member: &Value| listed.iter().any(|one| at(one, "Id") == at(member, "Id"));
            let stays = |member: &Value| if containers.is_some() { is_listed(member) } else { reconnects };
            let (staying, leaving) = members(probe, &docker, &name)?.into_iter().partition(stays);
            let replacement = Replacement { docker: at_docker, old, wanted, staying, leaving };
            let changes = dict! { &name => differences };
            let forecast = Report::new("Network would be recreated with new config", changes.clone());
            plan = plan.then(forecast, move |host, report| replacement.carry_out(host, report, changes));
        }
    }

    for container in listed.into_iter().filter(|one| at(one, "NetworkSettings/Networks").get(&name).is_none()) {
        let (docker, name) = (docker.clone(), name.clone());
        plan = plan.then(
            remark(format!("Container '{}' would be connected", name_of(&container))),
            move |host, report| {
                endpoints::connect(host, &docker, text_at(&container, "Id"), &name, &Dict::new().into())?;
                add_to_list(report, "connected", &container);
                Ok(())
            },
        );
    }
    Ok(plan)
}

struct Replacement {
    docker: Docker,
    old: Value,
    wanted: Network,
    staying: Vec<Value>,
    leaving: Vec<Value>,
}

impl Replacement {
    /// Two networks cannot share a name or a subnet, so the old one must go first.
    fn carry_out(self, host: &Host, report: &mut Report, changes: Dict) -> Result<()> {
        let Self { docker, old, wanted, staying, leaving } = self;
        let name = text_at(&old, "Name");
        let all = [staying.as_slice(), &leaving].concat();
        take_down(host, &docker, &old, &all)?;
        if let Err(error) = wanted.create(host, &docker, name) {
            let back = Network::like(&old).create(host, &docker, name);
            match back.and_then(|_| reconnect(host, &mut Report::default(), &docker, name, &all)) {
                Ok(()) => fail!("Failed to create network '{name}': {error}\nThe old one is back, with its containers"),
                Err(also) => {
                    fail!("Failed to create network '{name}': {error}\nThe old one could not be put back: {also}")
                }
            }
        }
        *report = Report::new(format!("Network '{name}' was replaced with updated config"), changes);
        report.change("recreated", true);
        for container in &leaving {
            add_to_list(report, "disconnected", container);
        }
        reconnect(host, report, &docker, name, &staying)?;
        match wanted.differences(&docker, &docker.inspect(host, "networks", name)?) {
            left if left.is_empty() => Ok(()),
            left => {
                fail!("Docker made the network otherwise than asked; give the state its values: {}", Value::from(left))
            }
        }
    }
}

/// Remove a network, after disconnecting its containers.
#[state]
fn absent(probe: &Probe, name: String) -> Result<Plan> {
    refuse_docker_s_own(&name)?;
    let docker = Docker::new(probe)?;
    let Some(network) = docker.find(probe, "networks", &name)? else {
        return Ok(Plan::settled(format!("Network '{name}' already absent")));
    };
    Ok(Plan::pending(remark(format!("Network '{name}' will be removed")), move |host, report| {
        let containers = members(host, &docker, text_at(&network, "Name"))?;
        take_down(host, &docker, &network, &containers)?;
        for container in &containers {
            add_to_list(report, "disconnected", container);
        }
        report.change("removed", true);
        report.say(format!("Removed network '{name}'"));
        Ok(())
    }))
}
