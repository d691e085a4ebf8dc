//! What both programs do around their own work: flags, settings, signals and the exit status.

mod brine;
mod brine_run;
mod confirm;
mod flags;
mod last_run;
mod manual;
mod parser;
mod raw_shell;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use brine_wire::{Context, Result, fail};
use rustix::process::{Resource, Rlimit};
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use crate::config::Config;
use crate::fleet::{Fleet, parallel};
use crate::output::{self, Progress};
use crate::project::Project;
use parser::Program;

/// The exit statuses. 20 is salt-ssh's.
const NOT_STARTED: u8 = 2;
const FAILED: u8 = 20;
const INTERRUPTED: u8 = 130;

/// The `brine` program.
pub fn main() -> ExitCode {
    run(&brine::PROGRAM, brine::run)
}

/// The `brine-run` program.
pub fn run_main() -> ExitCode {
    run(&brine_run::PROGRAM, brine_run::run)
}

/// `work` says whether all went well. Its errors are those that stop it before any host is changed.
fn run(program: &Program, work: fn(&Arc<Fleet>, &[String]) -> Result<bool>) -> ExitCode {
    let (flags, words) = program.parse();
    let status = parallel::on_large_stack(|| {
        if let Some(subject) = flags.raw("print") {
            return manual::print(program, &subject.to_string()).map(|()| 0);
        }
        let runtime = Runtime::new().context(|| "cannot start")?;
        let fleet = open(program, flags, &runtime)?;
        let succeeded = work(&fleet, &words);
        fleet.progress.end();
        fleet.close();
        runtime.shutdown_background();
        let status = if fleet.is_interrupted() {
            INTERRUPTED
        } else if succeeded? {
            0
        } else {
            FAILED
        };
        // Freeing what a large run built up takes time that the exit saves.
        std::mem::forget(fleet);
        Ok(status)
    });
    ExitCode::from(match status {
        Some(Ok(status)) => status,
        Some(Err(error)) => {
            say(&format!("{}: {error}", program.name));
            NOT_STARTED
        }
        None => NOT_STARTED,
    })
}

fn open(program: &Program, flags: Config, runtime: &Runtime) -> Result<Arc<Fleet>> {
    let progress = Progress::new();
    output::start_logging(&flags, &progress)?;
    let mut config = Config::load(flags, program.section)?;
    output::start_logging(&config, &progress)?;
    if config.flag("ssh_askpass") {
        if !io::stdin().is_terminal() {
            fail!("--askpass needs a terminal; put passwd in the roster, or use a key");
        }
        config.set(
            "ssh_passwd",
            rpassword::prompt_password("Password: ").context(|| "cannot read the password")?,
            "--askpass",
        );
    }
    // Each host in hand takes a descriptor, and a ProxyCommand three.
    let limit = rustix::process::getrlimit(Resource::Nofile);
    rustix::process::setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).ok();
    let interrupted = watch_signals(runtime, &progress).context(|| "cannot watch for Ctrl-C")?;
    Fleet::new(Project::open(config)?, runtime.handle().clone(), progress, interrupted)
}

/// The first Ctrl-C or SIGTERM lets running states finish. The second ends the program.
fn watch_signals(runtime: &Runtime, progress: &Progress) -> io::Result<watch::Receiver<bool>> {
    let _inside = runtime.enter();
    let (mut interrupts, mut terminations) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let ((interrupt, interrupted), progress) = (watch::channel(false), progress.clone());
    runtime.spawn(async move {
        loop {
            tokio::select! { _ = interrupts.recv() => {}, _ = terminations.recv() => {} }
            if interrupt.send_replace(true) {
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

/// A line for the operator, on stderr.
fn say(line: &str) {
    writeln!(io::stderr(), "{}", output::printable(line)).ok();
}
