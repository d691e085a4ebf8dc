//! `brine TARGET FUNCTION`: one function or shell command on the targeted hosts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_data::{Dict, dict};
use brine_wire::{Args, CallError, Result, Returned, Traits};
use parking_lot::Mutex;

use super::last_run::LastRun;
use super::parser::{self, Program};
use super::{confirm, flags, raw_shell, say};
use crate::config::Config;
use crate::fleet::{Fleet, HostReport, Remote, Rollout, Selection, Status, Target};
use crate::output::Printer;
use crate::runner::reactor;
use crate::scope::Scope;
use crate::{roster, wrapper};

pub const PROGRAM: Program = Program {
    name: "brine",
    section: "salt-ssh",
    about: "Run a salt-ssh project over SSH, with no agent and no Python on the hosts",
    words: "TARGET FUNCTION [ARGUMENT]... [KEY=VALUE]...",
    groups: &[
        flags::PROJECT,
        flags::TARGETS,
        flags::RUNNING,
        flags::CONNECTING,
        flags::OUTPUT,
        flags::MANUAL,
        flags::WITHOUT_EFFECT,
    ],
};

pub enum Job {
    Shell(String),
    Call(String, Args),
}

impl Job {
    pub fn run(&self, fleet: &Arc<Fleet>, remote: &Arc<Remote>) -> Result<Returned> {
        match self {
            Self::Shell(command) => fleet.visit(remote, |_| remote.run_raw(fleet, command)),
            Self::Call(function, args) => fleet.call(remote, function, args.clone()),
        }
    }

    pub fn traits(&self) -> Traits {
        match self {
            Self::Shell(_) => Traits::NONE,
            Self::Call(function, _) => wrapper::traits(function),
        }
    }

    fn name(&self) -> &str {
        if let Self::Call(function, _) = self { function } else { "--raw-shell" }
    }
}

pub fn run(fleet: &Arc<Fleet>, words: &[String]) -> Result<bool> {
    let (config, started) = (&fleet.project.config, Instant::now());
    if config.flag("list_hosts") {
        return list_hosts(fleet);
    }
    let (target, job) = read_words(fleet, words)?;
    let rollout = rollout(config)?;
    let printer = Printer::new(config, &fleet.progress, job.traits().runs_states)?;
    let mut selection = select(fleet, &target)?;
    if job.traits().pushes_files {
        fleet.accept_pushes();
    }
    let held_back =
        if config.flag("confirm") { confirm::preview_and_ask(fleet, &mut selection, &job)? } else { Vec::new() };

    let statuses = Mutex::new(Vec::new());
    let report = |host: HostReport| {
        fleet.progress.host_finished(&host.id, host.succeeded());
        tracing::info!("{}: {} {:?}", host.id, job.name(), host.status);
        printer.add_host(&host.id, host.value);
        statuses.lock().push((host.id, host.status));
    };
    fleet.progress.add(selection.len() + held_back.len());
    held_back.into_iter().for_each(report);
    fleet.roll_out(&selection, rollout, &|remote| job.run(fleet, remote), &report);
    fleet.progress.end();
    printer.finish_hosts();

    let statuses = statuses.into_inner();
    remember(config, &job, &statuses)
        .unwrap_or_else(|error| tracing::warn!("--rerun will not know of this run: {error}"));
    sum_up(fleet, &statuses, started.elapsed());
    let reacted = reactor::react(fleet);
    printer.close().map(|()| reacted && statuses.iter().all(|(_, status)| *status == Status::Succeeded))
}

/// With `--rerun`, the target may be left out.
fn read_words(fleet: &Arc<Fleet>, words: &[String]) -> Result<(Target, Job)> {
    let config = &fleet.project.config;
    let lacks_target = config.flag("rerun")
        && (words.len() == 1 || words.first().is_some_and(|word| Scope::new(fleet, None).may_have_function(word)));
    let (target, rest) = match words {
        all if lacks_target => ("*", all),
        [target, rest @ ..] => (target.as_str(), rest),
        [] => ("", words),
    };
    let job = match rest {
        [] => return Err(CallError::bad_argument("give a target and a function, as in: brine '*' test.ping")),
        _ if config.flag("raw_shell") => Job::Shell(raw_shell::command(rest)?),
        [function, ..] if !function.contains('.') || function.contains(' ') => {
            let advice = "quote a target that has a * in it, and use -r for a shell command";
            return Err(CallError::bad_argument(format_args!(
                "'{function}' is no function such as test.ping; {advice}"
            )));
        }
        [function, args @ ..] => Job::Call(function.clone(), parser::arguments(args, config)),
    };
    Ok((Target { kind: config.get_or("selected_target_option", "glob")?, expression: target.into() }, job))
}

fn rollout(config: &Config) -> Result<Rollout> {
    let batch_wait = Duration::try_from_secs_f64(config.get_or("batch_wait", 0.0)?);
    Ok(Rollout {
        batch_size: config.get("batch")?,
        batch_wait: batch_wait.map_err(|_| config.refuse("batch_wait", "it must be a number of seconds"))?,
        max_failures: config.get("max_failures")?,
    })
}

fn select(fleet: &Arc<Fleet>, target: &Target) -> Result<Selection> {
    let config = &fleet.project.config;
    let (rerun, subset) = (config.get::<String>("rerun")?, config.get::<usize>("subset")?);
    let again = rerun.map(|which| LastRun::load(config)?.hosts(config, &which)).transpose()?;
    let mut selection = fleet.select_for_operator(target)?;
    if let Some(again) = again {
        selection.hosts.retain(|remote| again.contains(&remote.id));
        selection.undecided.retain(|(remote, _)| again.contains(&remote.id));
        if selection.len() == 0 {
            say("The last run left none of these hosts to run again.");
        }
    }
    match subset {
        Some(0) => return Err(config.refuse("subset", "it must be at least 1")),
        Some(count) => selection.keep_some(count),
        None => {}
    }
    Ok(selection)
}

/// The dry run of a rerun repairs nothing, so the record stays for the real one.
fn remember(config: &Config, job: &Job, statuses: &[(String, Status)]) -> Result<()> {
    let record = LastRun::new(job.name(), statuses);
    let is_dry = match job {
        Job::Call(_, args) => job.traits().always_dry || args.keywords.flag("test") || args.keywords.flag("mock"),
        Job::Shell(_) => false,
    };
    match config.flag("rerun") {
        true if is_dry => Ok(()),
        true => record.keeping(LastRun::load(config)?, statuses).save(config),
        false => record.save(config),
    }
}

fn list_hosts(fleet: &Arc<Fleet>) -> Result<bool> {
    let printer = Printer::new(&fleet.project.config, &fleet.progress, false)?;
    let hosts = fleet.all_hosts()?;
    let address =
        |remote: &Remote| remote.entry().map_or_else(|error| error.message, |entry| entry.endpoint.host.clone());
    let addresses: Dict = hosts.iter().map(|remote| (&remote.id, address(remote))).collect();
    printer.print(&dict! { roster::name(&fleet.project.config)? => addresses }.into());
    printer.close().map(|()| hosts.iter().all(|remote| remote.entry().is_ok()))
}

/// On a pipe it speaks only of hosts that the rollout did not reach.
fn sum_up(fleet: &Fleet, statuses: &[(String, Status)], took: Duration) {
    let with =
        |wanted| statuses.iter().filter(|(_, status)| *status == wanted).map(|(id, _)| id.as_str()).collect::<Vec<_>>();
    if fleet.progress.is_shown() && statuses.len() > 1 {
        let (total, succeeded) = (statuses.len(), with(Status::Succeeded).len());
        say(&format!("\n{succeeded} of {total} hosts succeeded in {:.1} s.", took.as_secs_f64()));
        for (label, ids) in [("Failed", with(Status::Failed)), ("Unreachable", with(Status::Unreachable))] {
            (!ids.is_empty()).then(|| say(&format!("{label}: {}", ids.join(", "))));
        }
    }
    let not_reached = with(Status::NotReached);
    if !not_reached.is_empty() {
        say(&format!("Not reached: {}", not_reached.join(", ")));
    }
}
