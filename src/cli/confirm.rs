//! `--confirm`: a dry run, a question, and only then the real run, which must be the one that was shown.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Args, Context, Result, Returned, fail};
use parking_lot::Mutex;

use super::job::Call;
use super::say;
use crate::config::settings::Output;
use crate::config::values::{Detail, Format, StateOutput};
use crate::fleet::{Attempt, Fleet, HostReport, Remote, Rollout, Selection};
use crate::output::{Outputter, Shape, wants_colour};
use crate::review::{self, Review, Survey};
use crate::runner;
use crate::scope::Scope;

/// What the operator has agreed to.
pub struct Confirmed<'a> {
    call: &'a Call,
    /// By host.
    surveys: Mutex<HashMap<String, Survey>>,
}

impl Confirmed<'_> {
    pub fn run(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Returned> {
        let survey = self.surveys.lock().remove(&remote.id).unwrap_or_default();
        // The question may have waited for longer than the connection.
        remote.try_again(fleet);
        Scope::of_host(fleet, remote, |host| self.call.under(&Arc::new(Review::against(survey)), host))
    }
}

/// Leaves in `selection` the hosts to go on with, and also returns the reports of the others.
/// A host whose dry run could not be shown is never changed.
pub fn preview_and_ask<'a>(
    fleet: &Arc<Fleet>,
    selection: &mut Selection,
    call: &'a Call,
    attempt: Attempt,
) -> Result<(Confirmed<'a>, Vec<HostReport>)> {
    require_terminal()?;
    fleet.keep_connections();
    let surveys = Mutex::new(HashMap::new());
    let previews = Mutex::new(Vec::new());
    let preview = |remote: &Arc<Remote>| {
        let review = Arc::default();
        let returned = Scope::of_host(fleet, remote, |host| call.dry().under(&review, host))?;
        surveys.lock().insert(remote.id.clone(), review.take_survey());
        Ok(returned)
    };
    fleet.progress.add(selection.len());
    fleet.roll_out(selection, Rollout::default(), &preview, &|host| {
        fleet.progress.host_finished(&host.id, host.succeeded());
        previews.lock().push(host);
    });
    fleet.progress.end();
    let previews = previews.into_inner();
    show(fleet, previews.iter().map(|host| (&host.id, review::for_reviewer(&host.value))).collect())?;

    let would_change = |host: &HostReport| surveys.lock().get(&host.id).is_some_and(Survey::has_drift);
    let (changing, mut others): (Vec<_>, Vec<_>) = previews.into_iter().partition(would_change);
    let agreed = !changing.is_empty() && ask(fleet, &format!("Apply these changes to {} host(s)?", changing.len()))?;
    // The real run reports the undecided. For the others this was all of it: they have failed, or have nothing to do.
    others.retain(|host| selection.undecided.iter().all(|(remote, _)| remote.id != host.id));
    let statuses: HashMap<&str, _> = others.iter().map(|host| (host.id.as_str(), host.status)).collect();
    for remote in &selection.hosts {
        if let Some(status) = statuses.get(remote.id.as_str()) {
            fleet.reruns.note(attempt, remote, *status);
        }
    }
    selection.hosts.retain(|remote| agreed && changing.iter().any(|host| host.id == remote.id));
    others.iter_mut().for_each(|host| review::drop_new_files(&mut host.value));
    if changing.is_empty() {
        say("Nothing would change.");
    } else if !agreed {
        others.extend(changing.iter().map(|host| declined(&host.id)));
    }
    fleet.read_again();
    Ok((Confirmed { call, surveys }, others))
}

/// For `state.orchestrate`. One survey covers all its steps, and all are checked before the first.
pub fn orchestrate(scope: &Scope, name: &str, args: Args) -> Result<Returned> {
    let fleet = &scope.fleet;
    let review = Arc::default();
    let dry = runner::call(&scope.reviewed(&review)?, name, args.clone().with("test", true))?;
    fleet.progress.end();
    let steps = dry.value.get("data").and_then(Value::as_dict).into_iter().flatten();
    show(fleet, steps.map(|(id, results)| (id, review::for_reviewer(results))).collect())?;

    let survey = review.take_survey();
    if !survey.has_drift() {
        say("Nothing would change.");
        return Ok(dry);
    }
    if !ask(fleet, "Run this orchestration?")? {
        fail!("not run: the changes were declined");
    }
    fleet.read_again();
    // A new scope makes its pillar again.
    runner::call(&Scope::of_controller(fleet).reviewed(&Arc::new(Review::against(survey)))?, name, args)
}

pub fn declined(id: &str) -> HostReport {
    HostReport::not_reached(id, "the changes were declined")
}

pub fn require_terminal() -> Result<()> {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        fail!("--confirm needs a terminal; use --save-plan and then --plan, or test=True first");
    }
    Ok(())
}

/// Whatever the results will look like, a reviewer sees every change in full.
pub fn for_reading(settings: &Output) -> Output {
    Output {
        format: Format::Grouped,
        state_output: StateOutput { detail: Detail::Full, by_id: false },
        state_verbose: false,
        state_output_profile: false,
        ..settings.clone()
    }
}

/// On stderr, as stdout is for the results of the real run.
pub fn show(fleet: &Fleet, hosts: Dict) -> Result<()> {
    let settings = for_reading(&fleet.project.config.output);
    let text = Outputter::new(&settings, wants_colour(&settings, true), Shape::States).format(&hosts.into());
    io::stderr().write_all(text.as_bytes()).context(|| "cannot show the dry run")
}

/// Ctrl-C is a no.
pub fn ask(fleet: &Fleet, question: &str) -> Result<bool> {
    if fleet.is_interrupted() {
        return Ok(false);
    }
    write!(io::stderr(), "\n{question} [y/N] ").context(|| "cannot ask")?;
    let reading = fleet.runtime.spawn_blocking(|| io::stdin().lines().next());
    let Some(Ok(Some(line))) = fleet.unless_interrupted(reading) else { return Ok(false) };
    let answer = line.context(|| "cannot read the answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
