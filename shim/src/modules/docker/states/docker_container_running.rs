//! `docker_container.running`.

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Chunk, Consent, Result, fail};

use super::check_networks;
use crate::modules::docker::api::Docker;
use crate::modules::docker::arguments::{LACKING, Settings};
use crate::modules::docker::containers::{self, state_of};
use crate::modules::docker::replacement::{Present, Wanted};
use crate::modules::docker::{at, comparison, endpoints, forms, images, old_and_new, text_at};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "docker_container", retries_reactions: running);

#[derive(Params)]
struct Arguments {
    name: String,
    image: String,
    #[keyword]
    #[default(false)]
    force: Consent,
    #[default("force")]
    watch_action: String,
    #[default(true)]
    start: bool,
    shutdown_timeout: Option<u32>,
    #[default(60)]
    client_timeout: u32,
    networks: Option<Value>,
    #[flatten]
    settings: Settings,
}

/// Make a container run, and replace it if its image or its configuration differs.
///
/// When a watched state changes it is replaced too, unless `watch_action` names a signal to send it.
#[state(loose, lacks = LACKING, on_watch = woken)]
fn running(probe: &Probe, #[flatten] arguments: Arguments) -> Result<Plan> {
    plan(probe, arguments)
}

#[state]
fn woken(probe: &Probe, #[flatten] arguments: Arguments) -> Result<Plan> {
    let (name, signal) = (arguments.name.clone(), arguments.watch_action.clone());
    if signal == "force" {
        return plan(probe, Arguments { force: Consent(true), ..arguments });
    }
    let docker = Docker::with_timeout(probe, arguments.client_timeout)?;
    let Some(container) = docker.find(probe, "containers", &name)?.filter(|found| state_of(found) == "running") else {
        return plan(probe, arguments);
    };
    let done = Report::new(format!("Sent signal {signal} to container"), dict! { "signal" => &signal });
    let forecast = remark(format!("Signal {signal} would be sent to container"));
    Ok(step(forecast, done, move |host| containers::signal(host, &docker, &container, &signal)))
}

/// The networks to which a `docker_network.present` of this run connects the container. It must not undo that.
fn given_by_other_states(probe: &Probe, name: &str) -> Vec<String> {
    let lists_it = |chunk: &&Chunk| {
        chunk.module == "docker_network"
            && chunk.args.get("containers").is_some_and(|names| forms::items(names).contains(&name.into()))
    };
    probe.chunks().iter().filter(lists_it).filter_map(|chunk| chunk.args.get("name")).map(Value::to_string).collect()
}

fn plan(probe: &Probe, arguments: Arguments) -> Result<Plan> {
    let Arguments { name, image, force, start, shutdown_timeout, client_timeout, networks, settings, .. } = arguments;
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte)) {
        fail!("'{name}' is no name for a container: use letters, digits, '_', '.' and '-'");
    }
    let mut networks = match networks {
        Some(networks) => endpoints::wanted(&networks)?,
        None => settings.first_network().map(|first| (first, Dict::new())).into_iter().collect(),
    };
    let docker = Docker::with_timeout(probe, client_timeout)?;
    check_networks(probe, &docker, &networks)?;
    let present = Present::find(probe, &docker, &name)?;
    let old = present.container.clone();
    if let Some(old) = &old {
        for network in given_by_other_states(probe, &name) {
            if at(old, "NetworkSettings/Networks").get(&network).is_some() {
                networks.entry(network.as_str().into()).or_insert(endpoints::asked(old, &network));
            }
        }
    }

    let mut plan = Plan::settled(format!("Container '{name}' is already configured as specified"));
    if present.is_untidy() {
        let (docker, name) = (docker.clone(), name.clone());
        plan = plan.then(remark("What an interrupted replacement left would be tidied"), move |host, report| {
            present.tidy(host, &docker, &name)?;
            report.change("recovered", true);
            report.say("Tidied what an interrupted replacement left");
            Ok(())
        });
    }

    let found_image = images::find(probe, &docker, &image)?;
    // Salt gives False for an image that is yet to be pulled.
    let image_id = found_image.as_ref().map_or(false.into(), |found| at(found, "Id").clone());
    let wanted = Wanted { docker, name: name.clone(), image, settings, networks, shutdown_timeout };
    let Some(old) = old else {
        let changes = if force.0 {
            dict! { "forced_update" => true }
        } else {
            dict! { "image" => old_and_new((), image_id) }
        };
        let forecast = Report::new(format!("Container '{name}' would be created"), changes);
        return Ok(plan.then(forecast, move |host, report| create(host, report, &wanted, start)));
    };

    let mut differences = Dict::new();
    let changes = match found_image.filter(|_| image_id == *at(&old, "Image")) {
        _ if force.0 => dict! { "forced_update" => true },
        None => dict! { "image" => old_and_new(at(&old, "Image"), image_id) },
        Some(image) => {
            differences =
                comparison::as_changes(comparison::differences(probe, &wanted.docker, &wanted.settings, &image, &old)?);
            if differences.is_empty() {
                return Ok(keep(plan, wanted, old, start));
            }
            container_changes(differences.clone(), endpoints::changes(&old, &wanted.networks))
        }
    };
    let forecast = Report::new(format!("Container '{name}' would be replaced"), changes);
    Ok(plan.then(forecast, move |host, report| replace(host, report, &wanted, &old, differences, start)))
}

fn container_changes(mut differences: Dict, networks: Dict) -> Dict {
    if !networks.is_empty() {
        differences.insert("Networks", networks);
    }
    if differences.is_empty() {
        differences
    } else {
        dict! { "container" => differences }
    }
}

/// Reports where the container now stands, beside how it stood `before`.
fn conclude(
    host: &Host,
    report: &mut Report,
    wanted: &Wanted,
    before: Option<&Value>,
    differences: Dict,
    networks: Dict,
) -> Result<()> {
    let now = wanted.docker.find(host, "containers", &wanted.name)?.unwrap_or_default();
    report.changes.extend(container_changes(differences, endpoints::with_addresses(networks, &now)));
    let (old, new) = (before.map(state_of), state_of(&now));
    if old != Some(new) {
        report.change("state", old_and_new(old, new));
        report.say(old.map(|old| format!("State changed from '{old}' to '{new}'")).unwrap_or_default());
    }
    Ok(())
}

fn pull(host: &Host, report: &mut Report, wanted: &Wanted) -> Result<()> {
    if let Some(pulled) = images::obtain(host, &wanted.docker, &wanted.image)? {
        report.change("image", pulled);
    }
    Ok(())
}

/// As in Salt, a new container is started even with `start: False`, which only lets it end.
fn create(host: &Host, report: &mut Report, wanted: &Wanted, must_last: bool) -> Result<()> {
    pull(host, report, wanted)?;
    let made = wanted.create(host, false)?;
    report.change("container_id", dict! { "added" => at(&made, "Id") });
    report.say(format!("Created container '{}'", wanted.name));
    let started = wanted.start(host, &made, must_last);
    started.and(conclude(host, report, wanted, None, Dict::new(), endpoints::changes(&made, &wanted.networks)))
}

fn replace(
    host: &Host,
    report: &mut Report,
    wanted: &Wanted,
    old: &Value,
    differences: Dict,
    start: bool,
) -> Result<()> {
    pull(host, report, wanted)?;
    let new = wanted.replace(host, old, start)?;
    report.change("container_id", dict! { "removed" => vec![at(old, "Id")], "added" => at(&new, "Id") });
    report.say(format!("Replaced container '{}'", wanted.name));
    if at(old, "Image") != at(&new, "Image") {
        report.change("image", old_and_new(at(old, "Image"), at(&new, "Image")));
        report.say("Container has a new image");
    }
    conclude(host, report, wanted, Some(old), differences, endpoints::changes(old, &wanted.networks))?;
    containers::remove(host, &wanted.docker, old, false)
}

/// The container is the right one, and may need only its networks or a start.
fn keep(plan: Plan, wanted: Wanted, container: Value, start: bool) -> Plan {
    let networks = endpoints::changes(&container, &wanted.networks);
    let keeps_ending = containers::keeps_ending(&container);
    let must_start = start && (keeps_ending || state_of(&container) != "running");
    if networks.is_empty() && !must_start {
        return plan;
    }

    let mut forecast = Report::new("", container_changes(Dict::new(), networks.clone()));
    forecast.say(if networks.is_empty() { "" } else { "Network configuration would be updated" });
    forecast.say(if must_start { "Container would be started" } else { "" });
    plan.then(forecast, move |host, report| {
        if state_of(&container) != "stopped" {
            host.note_missed_reaction();
        }
        let mut done = Dict::new();
        let mut note = |network: &str, words| {
            done.insert(network, networks.get(network));
            report.say(words);
        };
        let mut outcome =
            endpoints::reconcile(host, &wanted.docker, text_at(&container, "Id"), &wanted.networks, &mut note);
        if must_start {
            outcome = outcome.and_then(|()| wanted.start(host, &container, true));
            if keeps_ending && outcome.is_ok() {
                report.change("state", old_and_new("restarting", "running"));
            }
        }
        outcome.and(conclude(host, report, &wanted, Some(&container), Dict::new(), done))
    })
}
