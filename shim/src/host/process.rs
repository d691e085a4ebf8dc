//! Runs programs: always an argument list, in the C locale, with no terminal and no input unless given.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use brine_wire::{CallError, Context, Result, fail};
use rustix::fs::Access;

use super::child::{Child, Program, Setup, null_device};
use super::echo::Echo;
use super::{Host, Probe, Shown, accounts, capture, os, time_limit};
use crate::salt_call::{self, Loan};

/// Searched after `PATH`, which for an SSH command often lacks them.
pub(crate) const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
const LOCALE_VARIABLES: [&str; 13] = [
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES",
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
    "LANGUAGE",
];

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub program: OsString,
    pub args: Vec<OsString>,
    pub cwd: Option<PathBuf>,
    pub env: BTreeMap<String, String>,
    /// Start from an empty environment.
    pub clean_env: bool,
    pub keep_locale: bool,
    pub stdin: Option<Vec<u8>>,
    /// Also sets `HOME`, `USER` and `LOGNAME`, and starts in the user's home unless `cwd` is given.
    pub user: Option<String>,
    pub group: Option<String>,
    pub umask: Option<u32>,
    pub chroot: Option<PathBuf>,
    /// When it passes, the command's whole process group is killed.
    pub timeout: Option<Duration>,
    /// Send stderr where stdout goes.
    pub merge_output: bool,
    /// It is the user's own, and finds a `salt-call` even where the host has none.
    pub gets_salt_call: bool,
    /// It counts only for [`Host::run`].
    pub shown: Shown,
}

#[derive(Clone, Debug, Default)]
pub struct Output {
    pub program: String,
    pub pid: u32,
    /// Negative for a signal, as in Python.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub timed_out: bool,
}

impl Command {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { program: program.as_ref().into(), ..Self::default() }
    }

    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.insert(name.into(), value.into());
        self
    }

    pub fn cwd(self, folder: impl Into<PathBuf>) -> Self {
        Self { cwd: Some(folder.into()), ..self }
    }

    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { stdin: Some(bytes.into()), ..self }
    }

    /// For a tool whose output tells the operator how it is getting on.
    pub fn shown_if_live(self) -> Self {
        Self { shown: Shown::IfLive, ..self }
    }

    pub fn user(self, user: Option<impl Into<String>>) -> Self {
        Self { user: user.map(Into::into), ..self }
    }
}

impl Output {
    pub fn success(&self) -> bool {
        self.status == 0
    }

    /// Stdout, without the white space at its end.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).trim_end().into()
    }

    pub fn error_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr).trim_end().into()
    }

    /// Fails, with what the program said, unless its status is 0. The arguments are not shown.
    pub fn checked(self) -> Result<Self> {
        let said = if self.stderr.is_empty() { self.text() } else { self.error_text() };
        if self.timed_out {
            fail!("{} timed out: {said}", self.program);
        }
        if !self.success() {
            fail!("{} exited with status {}: {said}", self.program, self.status);
        }
        Ok(self)
    }
}

impl Probe {
    /// Runs a program that changes nothing. A program, user or folder that is missing gives a `Blocked` error.
    pub fn inspect(&self, command: &Command) -> Result<Output> {
        self.run_to_end(command, None, |_| {})
    }

    fn run_to_end(&self, command: &Command, echo: Option<Echo<'_>>, started: impl FnOnce(&Child)) -> Result<Output> {
        let program = command.program.to_string_lossy().into_owned();
        let (stdout, stdout_end) = io::pipe().context(|| "cannot make a pipe")?;
        let (stderr, stderr_end) = io::pipe().context(|| "cannot make a pipe")?;
        // Every end that stays open here would hold up the end of the output.
        let stderr_end = if command.merge_output {
            drop(stderr_end);
            stdout_end.try_clone().context(|| "cannot make a pipe")?
        } else {
            stderr_end
        };

        let time_left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let timeout = command.timeout.into_iter().chain(time_left).min();
        let (child, loan) = self.start(command, timeout, stdout_end.into(), stderr_end.into())?;
        started(&child);
        let pid = child.id();
        let output = capture::collect(child, [stdout, stderr], command, timeout, echo).context(|| &program);
        drop(loan);
        self.machine.time_limit.note_ended(pid);
        // What a stopped command printed must not pass for its answer.
        self.machine.time_limit.check()?;
        Ok(Output { program, ..output? })
    }

    /// The `runas` that any state may have: the user of its commands, unless they name another.
    pub fn runas(&self) -> Option<&str> {
        let chunk = self.chunk()?;
        let excluded =
            chunk.args.get("cmd_opts_exclude").is_some_and(|keys| keys.as_items().iter().any(|key| key == "runas"));
        chunk.args.get_str("runas").filter(|user| !user.is_empty() && !excluded)
    }

    /// The environment that commands inherit.
    pub fn variables(&self) -> BTreeMap<String, String> {
        let lossy = |text: OsString| text.to_string_lossy().into_owned();
        let mut all: BTreeMap<_, _> = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value))).collect();
        for (name, value) in self.machine.variables.lock().iter() {
            match value {
                Some(value) => all.insert(name.clone(), value.clone()),
                None => all.remove(name),
            };
        }
        all
    }

    pub fn which(&self, program: impl AsRef<Path>) -> Option<PathBuf> {
        let set = self.machine.variables.lock().get("PATH").cloned();
        let path = set.unwrap_or_else(|| std::env::var_os("PATH").map(|path| path.to_string_lossy().into_owned()));
        search(program.as_ref(), path.as_ref())
    }

    /// Starts a program with the given outputs. Its input is a pipe if `command.stdin` is set, for the caller to fill.
    pub(crate) fn spawn(&self, command: &Command, stdout: OwnedFd, stderr: OwnedFd) -> Result<Child> {
        self.start(command, None, stdout, stderr).map(|(child, _)| child)
    }

    /// `timeout` also holds for the commands that this one has run through `salt-call`.
    fn start(
        &self,
        command: &Command,
        timeout: Option<Duration>,
        stdout: OwnedFd,
        stderr: OwnedFd,
    ) -> Result<(Child, Option<Loan>)> {
        let name = Path::new(&command.program);
        let user = match command.user.as_deref().or(self.runas()) {
            Some(name) => Some(accounts::user(name).ok_or_else(|| missing("user", &name))?),
            None => None,
        };
        let limit = &self.machine.time_limit;
        limit.check()?;
        let mark = limit.new_mark();
        let mut variables = self.environment_for(command, user.as_ref());
        variables.extend(mark.clone().map(|mark| (time_limit::MARK.into(), mark)));
        let loan = self.lend_salt_call(command, user.as_ref(), timeout, &mut variables);
        // A program within a chroot cannot be looked for from here.
        let program = if name.components().count() > 1 || command.chroot.is_some() {
            name.into()
        } else {
            search(name, variables.get("PATH")).ok_or_else(|| missing("program", &name.display()))?
        };
        let setup = Setup::of(command, user.as_ref())?;
        let program = Program { path: program, command, variables, stdout, stderr };
        let child = setup.spawn(program).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => missing("program", &name.display()),
            _ => CallError::from_cause(error).within(format_args!("cannot run {}", name.display())),
        })?;
        if let Some(mark) = mark {
            limit.note_started(child.id(), mark);
        }
        Ok((child, loan))
    }

    fn lend_salt_call(
        &self,
        command: &Command,
        user: Option<&accounts::User>,
        timeout: Option<Duration>,
        variables: &mut BTreeMap<String, String>,
    ) -> Option<Loan> {
        let tickets = self.tickets.as_ref().filter(|_| command.gets_salt_call && command.chroot.is_none())?;
        if search(Path::new(salt_call::PROGRAM), variables.get("PATH")).is_some() {
            return None;
        }
        let is_own_user = user.is_none_or(|user| user.uid == rustix::process::geteuid().as_raw());
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        tickets.lend(self.for_salt_call(deadline), is_own_user, variables)
    }

    fn environment_for(&self, command: &Command, user: Option<&accounts::User>) -> BTreeMap<String, String> {
        let mut variables = if command.clean_env { BTreeMap::new() } else { self.variables() };
        if !command.keep_locale {
            variables.remove("LC_ALL");
            variables.extend(LOCALE_VARIABLES.map(|name| (name.into(), "C".into())));
        }
        if let Some(user) = user {
            let of_user = [("HOME", &user.home), ("USER", &user.name), ("LOGNAME", &user.name)];
            variables.extend(of_user.map(|(name, value)| (name.into(), value.clone())));
        }
        variables.extend(command.env.clone());
        variables
    }
}

impl Host {
    /// Runs a program that may change the host.
    pub fn run(&self, command: &Command) -> Result<Output> {
        // The command may end the connection, or the shim.
        self.machine.flush();
        let echo = self.echo(command.shown);
        let _change = self.machine.findings.begin_command();
        self.run_to_end(command, echo, |child| self.machine.run_lock.note_command(child.id()))
    }

    /// Starts a program that outlives the run, with its output thrown away, and returns its process id.
    pub fn start_detached(&self, command: &Command) -> Result<u32> {
        let _change = self.machine.findings.begin_command();
        let nowhere = || null_device().context(|| "cannot open /dev/null");
        let mut child = self.spawn(command, nowhere()?, nowhere()?)?;
        let pid = child.id();
        self.machine.time_limit.note_ended(pid);
        capture::feed(&mut child, command).context(|| "cannot pass the input")?;
        Ok(pid)
    }
}

/// Calls `work` with another working directory, and then restores this thread's own.
pub(crate) fn in_folder<T>(folder: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let Some(before) = std::env::current_dir().ok().filter(|before| before != folder) else { return work() };
    os::unshare_folder_and_umask();
    std::env::set_current_dir(folder).context(|| format!("cannot enter {}", folder.display()))?;
    let done = work();
    std::env::set_current_dir(&before).context(|| format!("cannot return to {}", before.display())).and(done)
}

pub(super) fn missing(kind: &str, name: &dyn std::fmt::Display) -> CallError {
    CallError::blocked(format_args!("the {kind} '{name}' does not exist on this host"))
}

/// Looks for an executable in the folders of `path`, and then in the system's.
pub(super) fn search(program: &Path, path: Option<&String>) -> Option<PathBuf> {
    let listed = || path.into_iter().flat_map(|path| path.split(':'));
    let folders = listed().chain(SYSTEM_PATH.split(':').filter(|folder| listed().all(|seen| seen != *folder)));
    let mut candidates = folders.filter(|folder| !folder.is_empty()).map(|folder| Path::new(folder).join(program));
    candidates.find(|path| path.is_file() && rustix::fs::access(path, Access::EXEC_OK).is_ok())
}

/// For grains, which are collected before there is a [`Probe`]: what a system program prints, if it succeeds.
pub(crate) fn system_output(program: &str, args: &[&str]) -> Option<String> {
    let mut command = std::process::Command::new(search(Path::new(program), None)?);
    let output = command.args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim_end().into())
}

pub(crate) fn system_program(program: &str) -> Option<PathBuf> {
    search(Path::new(program), None)
}
