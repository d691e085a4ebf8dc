//! `--confirm`: a dry run, a question, and only then the real run.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Context, Result, fail};
use parking_lot::Mutex;

use super::brine::Job;
use super::say;
use crate::config::settings::Output;
use crate::config::values::{Detail, Format, StateOutput};
use crate::fleet::{Fleet, HostReport, Rollout, Selection};
use crate::output::{Outputter, wants_colour};

/// Leaves in `selection` the hosts to go on with, and returns the reports of the others.
/// A host whose dry run could not be shown is never changed.
pub fn preview_and_ask(fleet: &Arc<Fleet>, selection: &mut Selection, job: &Job) -> Result<Vec<HostReport>> {
    let dry = match job {
        Job::Call(function, args) if job.traits().runs_states => {
            Job::Call(function.clone(), args.clone().with("test", true))
        }
        _ => fail!("--confirm needs a function with a dry run, such as state.apply"),
    };
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        fail!("--confirm needs a terminal; run with test=True first, and then without it");
    }
    fleet.keep_connections();
    let previews = Mutex::new(Vec::new());
    fleet.progress.add(selection.len());
    fleet.roll_out(selection, Rollout::default(), &|remote| dry.run(fleet, remote), &|host| {
        fleet.progress.host_finished(&host.id, host.succeeded());
        previews.lock().push(host);
    });
    fleet.progress.end();
    let previews = previews.into_inner();
    show(fleet, &previews)?;

    let (changing, mut others): (Vec<_>, Vec<_>) = previews.into_iter().partition(|host| would_change(&host.value));
    let agreed = !changing.is_empty() && !fleet.is_interrupted() && ask(fleet, changing.len())?;
    selection.undecided.clear();
    selection.hosts.retain(|remote| agreed && changing.iter().any(|host| host.id == remote.id));
    if changing.is_empty() {
        say("Nothing would change.");
    } else if !agreed {
        others.extend(changing.iter().map(|host| HostReport::not_reached(&host.id, "the changes were declined")));
    }
    Ok(others)
}

fn would_change(results: &Value) -> bool {
    let acts = |state: &Value| {
        state.get("result").is_some_and(Value::is_none) || state.get("changes").is_some_and(Value::is_truthy)
    };
    results.as_dict().is_some_and(|states| states.values().any(acts))
}

/// On stderr, as stdout is for the results of the real run.
fn show(fleet: &Fleet, previews: &[HostReport]) -> Result<()> {
    // Whatever the results will look like, the question shows every change in full.
    let settings = Output {
        format: Format::Grouped,
        state_output: StateOutput { detail: Detail::Full, by_id: false },
        state_verbose: false,
        ..fleet.project.config.output.clone()
    };
    let hosts: Dict = previews.iter().map(|host| (&host.id, &host.value)).collect();
    let text = Outputter::new(&settings, wants_colour(&settings, true), true).format(&hosts.into());
    io::stderr().write_all(text.as_bytes()).context(|| "cannot show the dry run")
}

/// Ctrl-C is a no.
fn ask(fleet: &Fleet, hosts: usize) -> Result<bool> {
    write!(io::stderr(), "\nApply these changes to {hosts} host(s)? [y/N] ").context(|| "cannot ask")?;
    let reading = fleet.runtime.spawn_blocking(|| io::stdin().lines().next());
    let Some(Ok(Some(line))) = fleet.unless_interrupted(reading) else { return Ok(false) };
    let answer = line.context(|| "cannot read the answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
