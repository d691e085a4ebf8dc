//! `brine TARGET FUNCTION`: one function or shell command on the targeted hosts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_data::{Dict, dict};
use brine_wire::{Args, CallError, Result, Returned, Traits};
use parking_lot::Mutex;

use super::last_run::LastRun;
use super::manual::About;
use super::parser::{self, Program};
use super::{confirm, raw_shell, say};
use crate::config::Config;
use crate::config::settings::{
    Connecting, Loading, Output, PerHost, Project, Running, Safety, Targets, WITHOUT_EFFECT,
};
use crate::config::values::Seconds;
use crate::fleet::{Fleet, HostReport, Remote, Rollout, Selection, Status, Target};
use crate::output::Printer;
use crate::runner::reactor;
use crate::scope::{Scope, registry};
use crate::{across, roster};

pub const PROGRAM: Program = Program {
    name: "brine",
    section: "salt-ssh",
    about: "Run a salt-ssh project over SSH, with no agent and no Python on the hosts",
    words: "TARGET FUNCTION [ARGUMENT]... [KEY=VALUE]...",
    examples: "\
Examples:
  brine '*' test.ping                          Which hosts of the roster answer
  brine '*' state.lint                         What brine lacks in each host's tree
  brine 'web*' state.apply test=True           A dry run: shows what would change, and changes nothing
  brine 'web*' state.apply                     Apply what the top file gives each host
  brine -b 10% --failhard '*' state.apply app  One SLS, in batches, until a host fails
  brine --rerun failed state.apply             Again, where the last run did not succeed
  brine root@192.0.2.7 -r 'uptime'             A shell command, on a host that no roster lists

test=True is for the state functions. A function that has no dry run refuses it, and does nothing.",
    groups: &[
        Loading::GROUP,
        Project::GROUP,
        Targets::GROUP,
        Running::GROUP,
        Safety::GROUP,
        PerHost::GROUP,
        Connecting::GROUP,
        Output::GROUP,
        About::GROUP,
        WITHOUT_EFFECT,
    ],
    functions: registry::all_signatures,
};

pub enum Job {
    Shell(String),
    Call(String, Args),
}

impl Job {
    pub fn run(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Returned> {
        match self {
            Self::Shell(command) => fleet.visit(remote, || remote.run_raw(fleet, command)),
            Self::Call(function, args) => Scope::of_host(fleet, remote, |host| {
                host.connect()?;
                host.call_for_operator(function, args.clone())
            }),
        }
    }

    pub fn traits(&self) -> Traits {
        match self {
            Self::Shell(_) => Traits::NONE,
            Self::Call(function, _) => registry::traits(function),
        }
    }

    fn is_dry(&self) -> bool {
        match self {
            Self::Shell(_) => false,
            Self::Call(_, args) => self.traits().always_dry || args.keywords.flag("test") || args.keywords.flag("mock"),
        }
    }

    fn name(&self) -> &str {
        if let Self::Call(function, _) = self { function } else { "--raw-shell" }
    }
}

pub fn run(fleet: &Arc<Fleet>, words: &[String]) -> Result<bool> {
    let started = Instant::now();
    let config = &fleet.project.config;
    if config.targets.list_hosts {
        return list_hosts(fleet);
    }
    let (target, job) = read_words(fleet, words)?;
    check_covered(config, &job)?;
    let printer = Printer::new(&config.output, &fleet.progress, job.traits().runs_states)?;
    let mut selection = select(fleet, &target)?;
    if job.traits().pushes_files {
        fleet.accept_pushes();
    }
    let held_back =
        if config.running.confirm { confirm::preview_and_ask(fleet, &mut selection, &job)? } else { Vec::new() };

    let statuses = Mutex::new(Vec::new());
    let report = |host: HostReport| {
        fleet.progress.host_finished(&host.id, host.succeeded());
        tracing::info!("{}: {} {:?}", host.id, job.name(), host.status);
        printer.add_host(&host.id, host.value);
        statuses.lock().push((host.id, host.status));
    };
    fleet.progress.add(selection.len() + held_back.len());
    for host in held_back {
        report(host);
    }
    fleet.roll_out(&selection, rollout(config), &|remote| job.run(fleet, remote), &report);
    fleet.progress.end();
    printer.finish_hosts();

    let statuses = statuses.into_inner();
    if let Err(error) = remember(config, &job, &statuses) {
        tracing::warn!("--rerun will not know of this run: {error}");
    }
    sum_up(fleet, &statuses, started.elapsed());
    let reacted = reactor::react(fleet);
    printer.close()?;
    Ok(reacted && statuses.iter().all(|(_, status)| *status == Status::Succeeded))
}

/// An operator must not believe that a call is under guard.
fn check_covered(config: &Config, job: &Job) -> Result<()> {
    let name = job.name();
    // The controller's own functions change a host only by running states, or by undoing them.
    let is_covered = job.traits().only_reads() || (registry::function(name).is_some() && !job.traits().undoes);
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

fn read_words(fleet: &Arc<Fleet>, words: &[String]) -> Result<(Target, Job)> {
    let config = &fleet.project.config;
    let (expression, rest) = match words.split_first() {
        Some((target, rest)) if !lacks_target(fleet, words) => (target.as_str(), rest),
        _ => ("*", words),
    };
    let target = Target { kind: config.targets.selected_target_option.clone(), expression: expression.into() };
    Ok((target, read_job(config, rest)?))
}

/// With `--rerun`, the target may be left out.
fn lacks_target(fleet: &Arc<Fleet>, words: &[String]) -> bool {
    let is_function = |word: &String| Scope::of_controller(fleet).may_have_function(word);
    fleet.project.config.targets.rerun.is_some() && (words.len() == 1 || words.first().is_some_and(is_function))
}

fn read_job(config: &Config, words: &[String]) -> Result<Job> {
    let Some((function, args)) = words.split_first() else {
        return Err(CallError::bad_argument("give a target and a function, as in: brine '*' test.ping"));
    };
    if config.running.raw_shell {
        return Ok(Job::Shell(raw_shell::command(words)?));
    }
    // The shell turns an unquoted `*` into the names of files, the second of which then stands here.
    if !function.contains('.') || function.contains(' ') {
        let advice = "quote a target that has a * in it, and use -r for a shell command";
        return Err(CallError::bad_argument(format_args!("'{function}' is no function such as test.ping; {advice}")));
    }
    Ok(Job::Call(function.clone(), parser::arguments(args, config)))
}

fn rollout(config: &Config) -> Rollout {
    let settings = &config.running;
    Rollout {
        batch_size: settings.batch,
        batch_wait: settings.batch_wait.map_or(Duration::ZERO, |Seconds(wait)| wait),
        max_failures: settings.max_failures,
    }
}

fn select(fleet: &Arc<Fleet>, target: &Target) -> Result<Selection> {
    let config = &fleet.project.config;
    // The record is read first, as choosing hosts may connect to them.
    let again = match config.targets.rerun {
        Some(which) => Some(LastRun::load(config)?.hosts(which)),
        None => None,
    };
    let mut selection = across::select_for_operator(fleet, target)?;
    if let Some(again) = again {
        selection.hosts.retain(|remote| again.contains(&remote.id));
        selection.undecided.retain(|(remote, _)| again.contains(&remote.id));
        if selection.len() == 0 {
            say("The last run left none of these hosts to run again.");
        }
    }
    if let Some(count) = config.targets.subset {
        selection.keep_some(count.get());
    }
    Ok(selection)
}

fn remember(config: &Config, job: &Job, statuses: &[(String, Status)]) -> Result<()> {
    let record = LastRun::new(job.name(), statuses);
    if config.targets.rerun.is_none() {
        return record.save(config);
    }
    // The dry run of a rerun repairs nothing, so the record stays for the real one.
    if job.is_dry() {
        return Ok(());
    }
    record.keeping(LastRun::load(config)?, statuses).save(config)
}

fn list_hosts(fleet: &Arc<Fleet>) -> Result<bool> {
    let config = &fleet.project.config;
    let printer = Printer::new(&config.output, &fleet.progress, false)?;
    let hosts = across::all_hosts(fleet)?;
    let address = |remote: &Remote| match remote.entry() {
        Ok(entry) => entry.endpoint.host.clone(),
        Err(error) => error.message,
    };
    let addresses: Dict = hosts.iter().map(|remote| (&remote.id, address(remote))).collect();
    printer.print(&dict! { roster::name(config) => addresses }.into());
    printer.close()?;
    Ok(hosts.iter().all(|remote| remote.entry().is_ok()))
}

/// On a pipe it speaks only of hosts that the rollout did not reach.
fn sum_up(fleet: &Fleet, statuses: &[(String, Status)], took: Duration) {
    let with =
        |wanted| statuses.iter().filter(|(_, status)| *status == wanted).map(|(id, _)| id.as_str()).collect::<Vec<_>>();
    if fleet.progress.is_shown() && statuses.len() > 1 {
        let succeeded = with(Status::Succeeded).len();
        say(&format!("\n{succeeded} of {} hosts succeeded in {:.1} s.", statuses.len(), took.as_secs_f64()));
        for (label, ids) in [("Failed", with(Status::Failed)), ("Unreachable", with(Status::Unreachable))] {
            if !ids.is_empty() {
                say(&format!("{label}: {}", ids.join(", ")));
            }
        }
    }
    let not_reached = with(Status::NotReached);
    if !not_reached.is_empty() {
        say(&format!("Not reached: {}", not_reached.join(", ")));
    }
}
