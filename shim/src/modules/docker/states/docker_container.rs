//! Containers that run once, are stopped, or are gone.

use brine_data::{Value, dict};
use brine_macros::state;
use brine_wire::{CallError, Consent, Result, fail};

use super::check_networks;
use crate::modules::docker::api::Docker;
use crate::modules::docker::arguments::LACKING;
use crate::modules::docker::containers::{self, Job, name_of, state_of};
use crate::modules::docker::{at, endpoints};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "docker_container" contends Nothing: run, stopped, absent);

/// Run a container to its end, or with `bg` only start it. It runs every time, unless a condition holds it back.
#[state(loose, lacks = LACKING, on_watch = run_again)]
fn run(probe: &Probe, name: String, image: String, #[flatten] job: Job) -> Result<Plan> {
    let docker = Docker::with_timeout(probe, job.client_timeout)?;
    check_networks(probe, &docker, &endpoints::wanted(&job.networks)?)?;
    // An earlier state may yet remove the container that is in the way.
    job.predecessor(probe, &docker, Some(&name)).map_err(CallError::blocked)?;
    // Salt's argument shares its name with the option of every state, which the engine keeps for itself.
    let failhard = probe.chunk().and_then(|chunk| chunk.args.get("failhard")).is_none_or(Value::is_truthy);

    let forecast = remark(format!("Container would be run{}", if job.bg { " in the background" } else { "" }));
    Ok(Plan::pending(forecast, move |host, report| {
        job.run(host, &docker, &image, Some(&name), &mut report.changes)?;
        let Some(status) = report.changes.get("ExitCode") else {
            report.say("Container was run in the background");
            return Ok(());
        };
        let comment = format!("Container ran and exited with a return code of {status}");
        if failhard && status.as_i64() != Some(0) {
            fail!("{comment}");
        }
        report.say(comment);
        Ok(())
    }))
}

#[state]
fn run_again(probe: &Probe, name: String, image: String, #[flatten] job: Job) -> Result<Plan> {
    run(probe, name, image, job)
}

/// Stop a container, or each of `containers`.
#[state(loose)]
fn stopped(
    probe: &Probe,
    name: String,
    containers: Option<Vec<String>>,
    shutdown_timeout: Option<u32>,
    #[default(false)] unpause: bool,
    #[default(true)] error_on_absent: bool,
) -> Result<Plan> {
    let docker = Docker::new(probe)?;
    let names = containers.unwrap_or(vec![name]);
    let (mut missing, mut due) = (Vec::new(), Vec::new());
    for name in &names {
        match docker.find(probe, "containers", name)? {
            None => missing.push(name.as_str()),
            Some(found) if state_of(&found) == "paused" && !unpause => {
                fail!("The following container(s) are paused: {name}")
            }
            Some(found) if state_of(&found) != "stopped" => due.push(found),
            Some(_) => {}
        }
    }
    if error_on_absent && !missing.is_empty() {
        return Err(CallError::blocked(format_args!("The following container(s) are absent: {}", missing.join(", "))));
    }
    if due.is_empty() {
        let who = if let [name] = &names[..] {
            format!("Container '{name}' is")
        } else {
            "All specified containers are".into()
        };
        return Ok(Plan::settled(format!("{who} {}not running", if missing.is_empty() { "" } else { "absent or " })));
    }

    let listed = Vec::from_iter(due.iter().map(name_of)).join(", ");
    Ok(Plan::pending(remark(format!("The following container(s) will be stopped: {listed}")), move |host, report| {
        for container in &due {
            let outcome =
                containers::change_state(host, &docker, container, &containers::stopping(shutdown_timeout), "stopped")?;
            if !outcome.flag("result") {
                fail!("Failed to stop container '{}'", name_of(container));
            }
            report.change(name_of(container), outcome);
        }
        report.say(format!("The following container(s) were stopped: {listed}"));
        Ok(())
    }))
}

/// Remove a container, and keep its volumes. One that runs needs `force`.
#[state]
fn absent(probe: &Probe, name: String, #[default(false)] force: Consent) -> Result<Plan> {
    let docker = Docker::new(probe)?;
    let Some(container) = docker.find(probe, "containers", &name)? else {
        return Ok(Plan::settled(format!("Container '{name}' does not exist")));
    };
    let is_stopped = state_of(&container) == "stopped";
    if !is_stopped && !force.0 {
        // An earlier state may yet stop it.
        return Err(CallError::blocked("Container is running, set force to True to forcibly remove it"));
    }
    let comment = format!("{} removed container '{name}'", if is_stopped { "Successfully" } else { "Forcibly" });
    let done = Report::new(comment, dict! { "removed" => vec![at(&container, "Id")] });
    let forecast = remark(format!("Container '{name}' will be removed"));
    Ok(step(forecast, done, move |host| containers::remove(host, &docker, &container, false)))
}
