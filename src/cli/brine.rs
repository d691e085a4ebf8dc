//! `brine TARGET FUNCTION`: one function or shell command on the targeted hosts.

use std::path::Path;
use std::sync::Arc;

use brine_data::{Dict, dict};
use brine_wire::{Args, CallError, Result};

use super::command::Command;
use super::confirm;
use super::job::{Call, Job};
use super::manual::About;
use super::narrowing::narrowed;
use super::parser::Program;
use super::plans::{self, Planner};
use super::{EXIT_STATUSES, NOT_STARTED, status_of};
use crate::config::Config;
use crate::config::settings::{
    Connecting, History, Loading, Output, PerHost, Plans, Project, Review, Running, Safety, Targets, WITHOUT_EFFECT,
};
use crate::fleet::{Attempt, Fleet, Remote, Selection, Target};
use crate::output::{Printer, Shape};
use crate::review::Plan;
use crate::scope::{Scope, needs_host, registry};
use crate::{across, roster};

pub const PROGRAM: Program = Program {
    name: "brine",
    about: "Run a salt-ssh project over SSH, with no agent and no Python on the hosts",
    words: "TARGET FUNCTION [ARGUMENT]... [KEY=VALUE]...",
    examples: "\
Examples:
  brine '*' test.ping                          Which hosts of the roster answer
  brine '*' state.lint                         What is wrong in each host's tree, or brine lacks
  brine 'web*' state.apply test=True           A dry run: shows what would change, and changes nothing
  brine 'web*' state.apply                     Apply what the top file gives each host
  brine -b 10% --failhard '*' state.apply app  One SLS, in batches, until a host fails
  brine --save-plan app.plan '*' state.apply   A dry run that --plan app.plan can then apply
  brine --offline '*' state.diff origin/main   What the working tree changes for each host
  brine --rerun failed state.apply             Again, on the hosts that are still failed
  brine --live web1 cmd.run ./migrate          See its lines as they come
  brine root@192.0.2.7 -r 'uptime'             A shell command, on a host that no roster lists

test=True is for the state functions. A function that has no dry run refuses it, and does nothing.",
    statuses: EXIT_STATUSES,
    not_started: NOT_STARTED,
    groups: &[
        Loading::GROUP,
        Project::GROUP,
        Targets::GROUP,
        Running::GROUP,
        Safety::GROUP,
        Review::GROUP,
        Plans::GROUP,
        PerHost::GROUP,
        Connecting::GROUP,
        Output::GROUP,
        History::GROUP,
        About::GROUP,
        WITHOUT_EFFECT,
    ],
    further: &[],
    functions: registry::all_signatures,
    load: Config::load,
    work: |fleet, words| run(fleet, words).map(status_of),
};

fn run(fleet: &Arc<Fleet>, words: &[String]) -> Result<bool> {
    let config = &fleet.project.config;
    fleet.project.read_once();
    if config.targets.list_hosts {
        return list_hosts(fleet, words.first());
    }
    if let Some(path) = &config.plans.apply_plan {
        return apply_plan(fleet, path, words);
    }
    if words.first().is_some_and(|word| registry::traits(word).needs_no_host) && config.targets.rerun.is_none() {
        return answer_without_host(fleet, &Job::read(config, words)?);
    }
    let (target, words) = split_off_target(fleet, words);
    let job = Job::read(config, words)?;
    let arguments = if config.running.raw_shell { words } else { words.get(1..).unwrap_or_default() };
    check_covered(config, &job)?;
    Scope::of_controller(fleet).check_works_offline(job.name())?;
    if let Some(path) = &config.plans.save_plan {
        return save_plan(fleet, &target, &job, arguments, path);
    }

    let mut command = Command::new(fleet, job.name(), job.shape(), job.attempt())?;
    let mut selection = narrowed(fleet, || across::select_for_operator(fleet, &target))?;
    if job.traits().pushes_files {
        fleet.accept_pushes();
    }
    command.record(arguments, &target, &selection);
    if config.review.confirm {
        let (confirmed, held_back) =
            confirm::preview_and_ask(fleet, &mut selection, job.with_dry_run("--confirm")?, job.attempt())?;
        command.roll_out(&selection, held_back, &|remote| confirmed.run(fleet, remote), &|_| {});
    } else {
        command.roll_out(&selection, Vec::new(), &|remote| job.run(fleet, remote), &|_| {});
    }
    if job.name() == "state.lint" {
        command.say_of_successes("state.lint found nothing to report");
    }
    command.conclude()
}

fn save_plan(fleet: &Arc<Fleet>, target: &Target, job: &Job, arguments: &[String], path: &Path) -> Result<bool> {
    let planner = Planner::new(target, job.with_dry_run("--save-plan")?)?;
    let mut command = Command::new(fleet, job.name(), job.shape(), Attempt::Look)?;
    let selection = narrowed(fleet, || across::select_for_operator(fleet, target))?;
    if selection.len() == 0 {
        return Err(CallError::failed("there is no host to plan for"));
    }
    command.record(&[arguments, &[format!("--save-plan={}", path.display())]].concat(), target, &selection);
    command.roll_out(&selection, Vec::new(), &|remote| planner.run(fleet, remote), &|host| planner.note(host));
    let succeeded = command.conclude()?;
    planner.save(fleet, path)?;
    Ok(succeeded)
}

fn apply_plan(fleet: &Arc<Fleet>, path: &Path, words: &[String]) -> Result<bool> {
    let config = &fleet.project.config;
    if !words.is_empty() || config.running.raw_shell {
        return Err(CallError::bad_argument("--plan takes no target, function or argument; they are in the plan"));
    }
    if config.review.offline {
        return Err(needs_host("--plan"));
    }
    let plan = Plan::read(path)?;
    let function = plan.call.split(' ').next().unwrap_or_default();
    check_covered(config, &Job::Call(Call { function: function.into(), args: Args::default() }))?;
    let mut command = Command::new(
        fleet,
        function,
        Shape::States,
        Attempt::of(registry::traits(function), &Args::default().with("test", false)),
    )?;
    let mut selection = narrowed(fleet, || plans::select(fleet, &plan))?;
    let arguments = plan.call.split(' ').skip(1).map(String::from).chain([format!("--plan={}", path.display())]);
    let target = Target { kind: plan.target_kind.clone(), expression: plan.target.clone() };
    command.record(&Vec::from_iter(arguments), &target, &selection);
    let mut held_back = Vec::new();
    if config.review.confirm {
        confirm::require_terminal()?;
        confirm::show(fleet, plan.results())?;
        if !confirm::ask(fleet, &format!("Apply this plan to {} host(s)?", selection.hosts.len()))? {
            held_back.extend(selection.hosts.drain(..).map(|remote| confirm::declined(&remote.id)));
        }
    }
    command.roll_out(&selection, held_back, &|remote| plans::apply(fleet, remote, &plan), &|_| {});
    command.conclude()
}

/// As in `brine sys.doc file.managed`. The result stands under `local`, as that of salt-call does.
fn answer_without_host(fleet: &Arc<Fleet>, job: &Job) -> Result<bool> {
    let Job::Call(Call { function, args }) = job else {
        return Err(CallError::bad_argument("give a target before the command"));
    };
    let printer = Printer::new(&fleet.project.config.output, &fleet.progress, Shape::Data)?;
    let returned = Scope::of_controller(fleet).call_for_operator(function, args.clone())?;
    printer.print(&dict! { "local" => returned.value }.into());
    printer.close()?;
    Ok(returned.retcode == 0)
}

/// An operator must not believe that a call is under guard.
pub fn check_covered(config: &Config, job: &Job) -> Result<()> {
    let name = job.name();
    // The controller's own functions change a host only by running states, or by undoing them.
    let is_covered = job.traits().only_reads()
        || (registry::function(name).is_some() && !job.traits().undoes && !job.traits().uploads);
    if is_covered {
        return Ok(());
    }
    if config.safety.guard_time().is_some() {
        let advice = "use a state, or go without the guard with --guard 0";
        return Err(CallError::bad_argument(format_args!("--guard cannot undo what {name} changes; {advice}")));
    }
    if config.safety.undo_on_failure {
        tracing::warn!("--undo-on-failure is for state runs, and does not undo what {name} changes");
    }
    Ok(())
}

fn split_off_target<'a>(fleet: &Arc<Fleet>, words: &'a [String]) -> (Target, &'a [String]) {
    let config = &fleet.project.config;
    let (expression, rest) = match words.split_first() {
        Some((target, rest)) if !lacks_target(fleet, words) => (target.as_str(), rest),
        _ => ("*", words),
    };
    let target = Target { kind: config.targets.selected_target_option.clone(), expression: expression.into() };
    (target, rest)
}

/// With `--rerun`, the target may be left out.
fn lacks_target(fleet: &Arc<Fleet>, words: &[String]) -> bool {
    let is_function = |word: &String| Scope::of_controller(fleet).may_have_function(word);
    fleet.project.config.targets.rerun.is_some() && (words.len() == 1 || words.first().is_some_and(is_function))
}

/// A host of which brine cannot tell whether it matches is listed with the reason.
fn list_hosts(fleet: &Arc<Fleet>, target: Option<&String>) -> Result<bool> {
    let config = &fleet.project.config;
    let printer = Printer::new(&config.output, &fleet.progress, Shape::Data)?;
    let kind = config.targets.selected_target_option.clone();
    let Selection { hosts, undecided, .. } = narrowed(fleet, || match target.filter(|target| *target != "*") {
        Some(target) => across::select_for_operator(fleet, &Target { kind, expression: target.into() }),
        None => Ok(Selection::of(across::all_hosts(fleet)?)),
    })?;
    let address = |remote: &Remote| match remote.entry() {
        Ok(entry) => entry.endpoint.host.clone(),
        Err(error) => error.message,
    };
    let mut addresses: Dict = hosts.iter().map(|remote| (&remote.id, address(remote))).collect();
    addresses.extend(undecided.iter().map(|(remote, error)| (&remote.id, &error.message)).collect::<Dict>());
    printer.print(&dict! { roster::name(config) => addresses }.into());
    printer.close()?;
    Ok(undecided.is_empty() && hosts.iter().all(|remote| remote.entry().is_ok()))
}
