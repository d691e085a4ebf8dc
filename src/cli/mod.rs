//! What the three programs do around their own work: flags, settings, signals and the exit status.

mod brine;
mod brine_call;
mod brine_run;
mod command;
mod confirm;
mod job;
mod manual;
mod narrowing;
mod parser;
mod plans;
mod raw_shell;
mod reference;

use std::env;
use std::ffi::OsStr;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_wire::{Context, Result, fail};
use rustix::process::{Resource, Rlimit};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::config::{Config, Written};
use crate::fleet::Fleet;
use crate::output::{self, Progress};
use crate::project::Project;
use crate::scope::registry;
use crate::{mask, parallel, profile, transport};
use manual::About;
use parser::Program;

/// The exit statuses. 20 is salt-ssh's.
const NOT_STARTED: u8 = 2;
const CHANGED: u8 = 10;
const FAILED: u8 = 20;
const INTERRUPTED: u8 = 130;

const EXIT_STATUSES: &str = "\
Exit status:
  0    Everything succeeded; in a dry run, also where something would change
  10   With --detailed-exitcode, in place of 0: something changed, or would
  20   A host, a state or a reaction failed, or a function's retcode was not 0
  2    Bad usage or settings, a target that matches nothing, or results that cannot be written
  130  Interrupted";

const TIME_TO_TELL_HOSTS: Duration = Duration::from_millis(100);

/// The one executable is the program that its name says.
pub fn main() -> ExitCode {
    let called_as = PathBuf::from(env::args_os().next().unwrap_or_default());
    match called_as.file_name().and_then(OsStr::to_str) {
        Some("brine-run" | "salt-run") => run(&brine_run::PROGRAM),
        Some("brine-call" | "salt-call") => {
            give_home();
            run(&brine_call::PROGRAM)
        }
        Some(transport::ASKPASS) => transport::askpass_main(),
        _ => run(&brine::PROGRAM),
    }
}

/// Commands start in the user's home, which cloud-init and systemd do not name.
fn give_home() {
    let home = env::home_dir().unwrap_or("/".into());
    // SAFETY: no other thread has started yet.
    unsafe { env::set_var("HOME", home) };
}

fn run(program: &Program) -> ExitCode {
    let (flags, words) = program.parse();
    let status = match parallel::on_large_stack(|| exit_status(program, flags, &words)) {
        Some(Ok(status)) => status,
        Some(Err(error)) => {
            say(&format!("{}: {error}", program.name));
            program.not_started
        }
        None => program.not_started,
    };
    ExitCode::from(status)
}

fn status_of(succeeded: bool) -> u8 {
    if succeeded { 0 } else { FAILED }
}

fn exit_status(program: &Program, flags: Written, words: &[String]) -> Result<u8> {
    if let Some(subject) = About::resolve(&flags)?.print {
        manual::print(program, &subject)?;
        return Ok(0);
    }
    let config = (program.load)(flags)?;
    let progress = Progress::new();
    output::start_logging(&config.output, &progress);
    config.check_keys()?;
    if let Some(path) = &config.plans.show_plan {
        plans::show(&config.output, &progress, path)?;
        return Ok(0);
    }
    let began = Instant::now();
    if config.output.is_profiled {
        profile::start();
    }
    let runtime = Runtime::new().context(|| "cannot start")?;
    let fleet = open(config, progress, &runtime)?;
    let worked = (program.work)(&fleet, words);
    fleet.progress.end();
    fleet.history.end(|| fleet.close());
    if profile::is_on() {
        say(&output::timings::describe(profile::take(), began.elapsed()));
    }
    runtime.shutdown_background();
    let status = match worked {
        _ if fleet.is_interrupted() => INTERRUPTED,
        Ok(0) if fleet.project.config.review.detailed_exitcode && fleet.has_drift() => CHANGED,
        other => other?,
    };
    // Freeing what a large run built up takes time that the exit saves.
    std::mem::forget(fleet);
    Ok(status)
}

fn open(mut config: Config, progress: Progress, runtime: &Runtime) -> Result<Arc<Fleet>> {
    if config.connecting.ssh_askpass && !config.review.offline {
        config.connecting.ssh_passwd = Ok(Some(ask_password()?)).into();
    }
    // Each host in hand takes a descriptor, and a ProxyCommand three. The commands of brine-call keep the caller's limit.
    if config.minion.is_none() {
        let limit = rustix::process::getrlimit(Resource::Nofile);
        rustix::process::setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).ok();
    }
    let interrupted = watch_signals(runtime, &progress).context(|| "cannot watch for Ctrl-C")?;
    let project = Project::open(config, registry::names())?;
    Ok(Fleet::new(project, runtime.handle().clone(), progress, interrupted))
}

fn ask_password() -> Result<String> {
    if !io::stdin().is_terminal() {
        fail!("--askpass needs a terminal; put passwd in the roster, or use a key");
    }
    rpassword::prompt_password("Password: ").context(|| "cannot read the password")
}

/// The first Ctrl-C, SIGTERM or SIGHUP lets running states finish. A second of the first two ends the program.
fn watch_signals(runtime: &Runtime, progress: &Progress) -> io::Result<watch::Receiver<bool>> {
    let _inside = runtime.enter();
    let mut interrupts = signal(SignalKind::interrupt())?;
    let mut terminations = signal(SignalKind::terminate())?;
    let mut hang_ups = if is_under_nohup() { None } else { Some(signal(SignalKind::hangup())?) };
    let (interrupt, interrupted) = watch::channel(false);
    let progress = progress.clone();
    runtime.spawn(async move {
        loop {
            tokio::select! {
                _ = interrupts.recv() => {}
                _ = terminations.recv() => {}
                // A terminal that closes sends several.
                Some(()) = async { hang_ups.as_mut()?.recv().await }, if !*interrupt.borrow() => {}
            }
            let is_second = interrupt.send_replace(true);
            if is_second {
                // A host that has not heard of the first would finish its run.
                tokio::time::sleep(TIME_TO_TELL_HOSTS).await;
                say("\nEnded at once. Each host finishes the state that it is in, and starts no other.");
                std::process::exit(INTERRUPTED.into());
            }
            // The display may be held up by a question on the terminal, which must not hold up the second signal.
            let progress = progress.clone();
            tokio::task::spawn_blocking(move || {
                progress.suspend(&mut || {
                    say("Interrupted: running states finish, and nothing new starts. Ctrl-C again ends at once.")
                });
            });
        }
    });
    Ok(interrupted)
}

fn is_under_nohup() -> bool {
    // SAFETY: with no new action, the call only fills in the present one, for which all zeros are a valid value.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

/// A line for the operator, on stderr.
fn say(line: &str) {
    writeln!(io::stderr(), "{}", output::printable(&mask::text(line))).ok();
}
