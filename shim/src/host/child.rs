//! Starts a child, in a session of its own and with its own user, folder and limits.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr};
use std::io::{self, PipeWriter};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{self, ExitStatus};

use brine_wire::{Context, Result, fail};
use rustix::process::{Gid, Pid, Uid, WaitOptions};

use super::process::{Command, missing};
use super::{accounts, open_files, os};

/// As std's, which cannot stand for a process that std did not start.
pub struct Child {
    pub pid: Pid,
    pub stdin: Option<PipeWriter>,
    status: Option<ExitStatus>,
}

impl Child {
    pub fn id(&self) -> u32 {
        self.pid.as_raw_pid().unsigned_abs()
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.stdin = None;
        self.reap(WaitOptions::empty())?.ok_or_else(|| io::ErrorKind::WouldBlock.into())
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.reap(WaitOptions::NOHANG)
    }

    fn reap(&mut self, options: WaitOptions) -> io::Result<Option<ExitStatus>> {
        if self.status.is_none() {
            let ended = rustix::io::retry_on_intr(|| rustix::process::waitpid(Some(self.pid), options))?;
            self.status = ended.map(|(_, status)| ExitStatus::from_raw(status.as_raw()));
        }
        Ok(self.status)
    }
}

/// What a child becomes at its exec.
pub struct Program<'a> {
    pub path: PathBuf,
    pub command: &'a Command,
    pub variables: BTreeMap<String, String>,
    pub stdout: OwnedFd,
    pub stderr: OwnedFd,
}

struct Credentials {
    uid: Uid,
    gid: Gid,
    groups: Vec<Gid>,
}

/// `None` where the shim's own will do.
fn credentials(user: Option<&accounts::User>, group: Option<&str>) -> Result<Option<Credentials>> {
    let current_uid = rustix::process::geteuid();
    if group.is_none() && user.is_none_or(|user| user.uid == current_uid.as_raw()) {
        return Ok(None);
    }
    if !current_uid.is_root() {
        fail!("only root can run a command as another user or group; set sudo: true in the roster");
    }
    let user = user.cloned().or_else(accounts::current_user).context(|| "the current user has no account")?;
    let group = group.map(|name| accounts::group(name).ok_or_else(|| missing("group", &name))).transpose()?;
    Ok(Some(Credentials {
        uid: Uid::from_raw(user.uid),
        gid: Gid::from_raw(group.map_or(user.gid, |group| group.gid)),
        groups: accounts::group_ids(&user).into_iter().map(Gid::from_raw).collect(),
    }))
}

/// What a child does to itself before its exec.
pub struct Setup {
    chroot: Option<PathBuf>,
    cwd: Option<PathBuf>,
    umask: Option<u32>,
    ids: Option<Credentials>,
}

impl Setup {
    pub fn of(command: &Command, user: Option<&accounts::User>) -> Result<Self> {
        let home = user.map(|user| Path::new(&user.home)).map(|home| if home.is_dir() { home } else { Path::new("/") });
        let cwd = command.cwd.clone().or(home.map(Path::to_path_buf));
        let ids = credentials(user, command.group.as_deref())?;
        if let Some(cwd) = &cwd
            && command.chroot.is_none()
            && !cwd.is_dir()
        {
            return Err(missing("working directory", &cwd.display()));
        }
        Ok(Self { chroot: command.chroot.clone(), cwd, umask: command.umask, ids })
    }

    /// Its input is a pipe if the command has a `stdin`, for the caller to fill.
    pub fn spawn(self, program: Program<'_>) -> io::Result<Child> {
        let (input, stdin) = match program.command.stdin {
            Some(_) => io::pipe().map(|(reader, writer)| (reader.into(), Some(writer)))?,
            None => (null_device()?, None),
        };
        // Until its exec, a child holds every open file, and a script that another thread just wrote is too busy to run.
        static ONE_AT_A_TIME: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
        let _starting = ONE_AT_A_TIME.lock();
        let pid = match self.without_fork(&program, &input) {
            Some(pid) => pid,
            None => self.with_fork(program, input)?,
        };
        Ok(Child { pid, stdin, status: None })
    }

    /// A fork is a good part of a short command's time. `None` if nothing has run, as for a script with no `#!`.
    fn without_fork(&self, program: &Program<'_>, input: &OwnedFd) -> Option<Pid> {
        if self.chroot.is_some() || self.umask.is_some() || self.ids.is_some() || open_files::is_raised() {
            return None;
        }
        let Program { path, command, variables, stdout, stderr } = program;
        let in_c = |text: &OsStr| CString::new(text.as_bytes()).ok();
        let mut words = Vec::new();
        for word in std::iter::once(&command.program).chain(&command.args) {
            words.push(in_c(word)?);
        }
        let mut environment = Vec::new();
        for (name, value) in variables {
            environment.push(CString::new(format!("{name}={value}")).ok()?);
        }
        let folder = in_c(self.cwd.as_deref().unwrap_or(Path::new(".")).as_os_str())?;
        os::spawn_in_session(&in_c(path.as_os_str())?, &words, &environment, &folder, [input, stdout, stderr])
    }

    fn with_fork(self, program: Program<'_>, input: OwnedFd) -> io::Result<Pid> {
        let Program { path, command, variables, stdout, stderr } = program;
        let mut process = process::Command::new(path);
        process.arg0(&command.program).args(&command.args).env_clear().envs(variables);
        process.stdin(input).stdout(stdout).stderr(stderr);
        // SAFETY: `enter` makes only system calls, as befits the time between fork and exec.
        unsafe { process.pre_exec(move || self.enter()) };
        Ok(Pid::from_child(&process.spawn()?))
    }

    fn enter(&self) -> io::Result<()> {
        // With no controlling terminal, a prompt on /dev/tty fails instead of reading the protocol's bytes.
        rustix::process::setsid()?;
        open_files::restore()?;
        if let Some(root) = &self.chroot {
            rustix::process::chroot(root)?;
            rustix::process::chdir("/")?;
        }
        if let Some(cwd) = &self.cwd {
            rustix::process::chdir(cwd)?;
        }
        if let Some(mask) = self.umask {
            os::set_umask(mask);
        }
        // This comes last, as the steps before it may need root.
        if let Some(Credentials { uid, gid, groups }) = &self.ids {
            os::become_user(*uid, *gid, groups)?;
        }
        Ok(())
    }
}

pub fn null_device() -> io::Result<OwnedFd> {
    Ok(std::fs::File::options().read(true).write(true).open("/dev/null")?.into())
}
