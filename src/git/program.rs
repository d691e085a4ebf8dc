//! Runs `git` so that it neither asks, hangs nor works on another repository.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use brine_wire::{CallError, Context, ErrorKind, Result, fail};
use rustix::process::{Pid, Signal};

/// The bare repository, in a remote's folder of the cache.
pub const GIT_DIR: &str = "repository";
pub const CANNOT_RUN: &str = "cannot run git, which gitfs, the git pillar and state.diff need on this machine";
pub const TIMED_OUT: &str = "timed out, with no progress for the seconds of git_timeout";

/// The starts of the `GIT_` variables that say how to reach a server. The others are about some repository, or trace.
const KEPT_VARIABLES: &[&str] = &[
    "GIT_ALLOW_PROTOCOL",
    "GIT_CONFIG_",
    "GIT_EXEC_PATH",
    "GIT_HTTP_",
    "GIT_PROXY_",
    "GIT_SSH",
    "GIT_SSL_CA",
    "GIT_SSL_CERT",
    "GIT_SSL_CIPHER_LIST",
    "GIT_SSL_KEY",
    "GIT_SSL_VERSION",
];
const LONGEST_PAUSE: Duration = Duration::from_millis(10);
const LINES_TO_QUOTE: usize = 8;

/// For a fetch. The operator's config may hold a proxy, a CA or a credential helper.
pub fn with_operators_config(folder: &Path) -> Command {
    let mut git = Command::new("git");
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("GIT_") && !KEPT_VARIABLES.iter().any(|kept| text.starts_with(kept)) {
            git.env_remove(&name);
        }
    }
    git.env("GIT_DIR", folder.join(GIT_DIR)).env("GIT_NO_REPLACE_OBJECTS", "1").env("LC_ALL", "C");
    git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_ASKPASS", "").env("GCM_INTERACTIVE", "never");
    git.env("SSH_ASKPASS_REQUIRE", "never").env_remove("SSH_ASKPASS");
    git.args(["-c", "core.hooksPath=/dev/null"]).stdin(Stdio::null());
    // In a session of its own it has no terminal to ask on, and a first Ctrl-C leaves it to serve the running states.
    // SAFETY: the closure makes one system call.
    unsafe { git.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    git
}

/// For work within the cache.
pub fn local(folder: &Path) -> Command {
    let mut git = with_operators_config(folder);
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    git.env_remove("GIT_CONFIG_COUNT").env_remove("GIT_CONFIG_PARAMETERS");
    git
}

/// Runs it to its end, and returns what it printed. With a `timeout`, it may stay silent for only that long.
pub fn run(git: &mut Command, timeout: Option<Duration>) -> Result<String> {
    // A pipe would stay open in what git leaves behind, such as a shared SSH connection.
    let scratch = || tempfile::tempfile().context(|| "cannot create a temporary file");
    let (stdout, stderr) = (scratch()?, scratch()?);
    git.stdout(stdout.try_clone().context(|| CANNOT_RUN)?).stderr(stderr.try_clone().context(|| CANNOT_RUN)?);
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call.
    unsafe {
        git.pre_exec(|| Ok(rustix::process::set_parent_process_death_signal(Some(Signal::TERM))?));
    }
    let mut child = git.spawn().context(|| CANNOT_RUN)?;
    let ended = match timeout {
        Some(timeout) => wait_while_it_reports(&mut child, &stderr, timeout),
        None => child.wait().map(Some),
    };
    match ended.context(|| "cannot wait for git")? {
        Some(status) if status.success() => text_of(stdout),
        Some(status) => match complaint(&text_of(stderr)?) {
            said if said.is_empty() => fail!("git ended with {status}"),
            said => fail!("{said}"),
        },
        None => Err(CallError::new(ErrorKind::TimedOut, TIMED_OUT)),
    }
}

/// `None` if it was ended for its silence.
fn wait_while_it_reports(child: &mut Child, stderr: &File, timeout: Duration) -> io::Result<Option<ExitStatus>> {
    let (mut reported, mut since) = (0, Instant::now());
    while since.elapsed() < timeout {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        sleep((since.elapsed() / 8).clamp(Duration::from_millis(1), LONGEST_PAUSE));
        let size = stderr.metadata()?.len();
        if size != reported {
            (reported, since) = (size, Instant::now());
        }
    }
    rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL).ok();
    Ok(Some(child.wait()?).filter(ExitStatus::success))
}

fn text_of(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).context(|| "cannot read what git printed")?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// git's message on one line, without its reports of progress.
fn complaint(stderr: &str) -> String {
    let is_progress = |line: &str| {
        line.contains("% (")
            || line.contains(" objects: ")
            || [" * ", " - ", " + ", "   ", "From ", "remote: Total"].iter().any(|start| line.starts_with(start))
    };
    let lines = stderr.split(['\r', '\n']).filter(|line| !is_progress(line)).map(str::trim);
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    lines[lines.len().saturating_sub(LINES_TO_QUOTE)..].join(" ")
}
