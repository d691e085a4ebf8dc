//! The system's ssh as the client. It logs in and stays as a ControlMaster, and brine runs its commands through that.
//!
//! So a host has one login however many commands it gets, and a failed login cannot pass for a command's status 255.

mod arguments;
mod askpass;
mod borrow;
mod channel;
mod log;
mod master;
mod mux;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::failure::Failure;
use super::hop::Hop;
use super::session::Carrier;
use super::settings::{Checking, Route};
use super::{Session, timed_out, trust};
use crate::config::values::Transport;
use crate::transport::error::{TransportError, printable};
use askpass::Answers;
pub use askpass::{ASKPASS, askpass_main};
pub use borrow::borrow_master;
use log::Log;
pub use master::Master;

pub static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join("ssh").is_file())
});

/// The private folder of one ssh.
struct Folder(TempDir);

impl Folder {
    fn new() -> io::Result<Self> {
        // A socket's whole path may have only about 100 bytes, and ssh needs 17 of them.
        let usual = std::env::temp_dir();
        let parent = if usual.as_os_str().len() > 64 { Path::new("/tmp") } else { &usual };
        let private = fs::Permissions::from_mode(0o700);
        tempfile::Builder::new().prefix("brine-").permissions(private).tempdir_in(parent).map(Self)
    }

    fn socket(&self) -> PathBuf {
        self.0.path().join("s")
    }

    fn log(&self) -> PathBuf {
        self.0.path().join("log")
    }

    /// It has the server's banner, and what a ProxyCommand says.
    fn stderr(&self) -> PathBuf {
        self.0.path().join("stderr")
    }
}

pub async fn log_in(hop: &Hop<'_>) -> Result<Session, Failure> {
    let settings = &hop.settings;
    if let Some(key) = &settings.login.key {
        hop.client.keys.load(key).map_err(TransportError::Login)?;
    }
    if matches!(settings.host_keys.checking, Checking::AcceptNew | Checking::Lax)
        && let Some(file) = settings.host_keys.user_files.first()
    {
        // ssh makes a file that is missing, and reports one that it cannot write.
        trust::prepare_for_ssh(file).ok();
    }
    let bastion = match &settings.route {
        Route::Jump(chain) => Some(hop.client.bastion(chain, hop, Transport::OpenSsh).await?),
        Route::Direct | Route::Command(_) => None,
    };

    let cannot_run = |error: io::Error| {
        let advice = if *IS_INSTALLED { "Check TMPDIR" } else { "Install the OpenSSH client" };
        TransportError::Connection(format!("cannot run the system's ssh: {error}. {advice}"))
    };
    let folder = Folder::new().map_err(cannot_run)?;
    let mut answers = Answers::new(hop, &folder).map_err(cannot_run)?;
    let arguments = arguments::for_master(hop, &folder, bastion.as_deref())?;
    // Being later, it is dropped before `answers`, and so never sees a question come back empty.
    let mut ssh = start(&arguments, &folder, answers.program()).map_err(cannot_run)?;

    // ssh limits each attempt to connect by itself, but not the login.
    let limit = settings.timeout.saturating_mul(settings.attempts as u32 + 1);
    let login = async {
        tokio::select! {
            status = ssh.0.wait() => status.is_ok_and(|status| status.success()),
            () = answers.give() => false,
        }
    };
    let is_in = hop.client.terminal.timeout(limit, login).await.ok_or_else(|| timed_out(settings, "logging in"))?;

    let log = Log::read(&folder.log());
    if !is_in {
        let stderr = printable(&fs::read(folder.stderr()).unwrap_or_default());
        return Err(log.failure(hop, &answers, &stderr, bastion.as_deref()));
    }
    let used_password = answers.has_sent_password();
    let master = Master::owned(folder, bastion).await.map_err(|error| {
        TransportError::Connection(format!(
            "ssh logged in, but is no ControlMaster: {error}. {}",
            log.said().join("; ")
        ))
    })?;
    log.check_host_key(hop)?;
    Ok(Session { settings: settings.clone(), used_password, carrier: Carrier::OpenSsh(master) })
}

/// An ssh that is logging in. It exits once it is in, and leaves the master running.
struct Starting(Child);

impl Drop for Starting {
    /// One that is given up takes its ProxyCommand with it.
    fn drop(&mut self) {
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            kill_process_group(group, Signal::KILL).ok();
        }
    }
}

fn start(arguments: &[std::ffi::OsString], folder: &Folder, askpass: &Path) -> io::Result<Starting> {
    let mut ssh = Command::new("ssh");
    ssh.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(folder.stderr())?);
    ssh.env("SSH_ASKPASS", askpass).env("SSH_ASKPASS_REQUIRE", "force");
    // Before version 8.4, ssh asks through a program only where it has a display and no terminal.
    ssh.env("DISPLAY", std::env::var_os("DISPLAY").unwrap_or("none".into()));
    // SAFETY: setsid is async-signal-safe. It also keeps Ctrl-C from a ProxyCommand, which running states still need.
    unsafe { ssh.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    ssh.spawn().map(Starting)
}
