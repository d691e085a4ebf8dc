//! The system's ssh as the client. It logs in and stays as a ControlMaster, and brine runs its commands through that.
//!
//! So a host has one login however many commands it gets, and a failed login cannot pass for a command's status 255.

mod arguments;
mod askpass;
mod channel;
mod log;
mod master;
mod mux;

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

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
use log::Log;
pub use master::Master;

pub static IS_INSTALLED: LazyLock<bool> = LazyLock::new(|| {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join("ssh").is_file())
});

/// The private folder of one ssh.
struct Folder(TempDir);

impl Folder {
    fn new() -> io::Result<Self> {
        tempfile::Builder::new().prefix("brine-").permissions(fs::Permissions::from_mode(0o700)).tempdir().map(Self)
    }

    /// The name is short, as a socket's whole path may have only about 85 bytes.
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

/// The user's own ControlMaster for this host, if one is open.
pub async fn borrow_master(hop: &Hop<'_>) -> Option<Session> {
    // The config may be one that many hosts share. Asking for this host's own takes a process.
    let mut beside = fs::read_dir(Path::new(hop.config.get("controlpath")?).parent()?).ok()?.flatten();
    beside.find(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()))?;
    let config = hop.client.configs.resolve_exactly(hop.endpoint, &hop.settings.user).await.ok()?;

    let borrow = Master::borrowed(config.get("controlpath")?.into());
    let master = tokio::time::timeout(hop.settings.timeout, borrow).await.ok()?.ok()?;
    Some(Session { settings: hop.settings.clone(), used_password: false, carrier: Carrier::OpenSsh(master) })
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
    let mut ssh = start(&arguments, &folder, answers.program()).map_err(cannot_run)?;

    // ssh limits each attempt to connect by itself, but not the login.
    let limit = settings.timeout.saturating_mul(settings.attempts as u32 + 1);
    let login = async {
        tokio::select! {
            status = ssh.wait() => status.is_ok_and(|status| status.success()),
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
        TransportError::Connection(format!("ssh logged in, but is no ControlMaster: {error}. {}", log.said()))
    })?;
    log.check_host_key(hop)?;
    Ok(Session { settings: settings.clone(), used_password, carrier: Carrier::OpenSsh(master) })
}

/// It exits once it is logged in, and leaves the master running.
fn start(arguments: &[std::ffi::OsString], folder: &Folder, askpass: &Path) -> io::Result<Child> {
    let mut ssh = Command::new("ssh");
    ssh.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(folder.stderr())?);
    ssh.env("SSH_ASKPASS", askpass).env("SSH_ASKPASS_REQUIRE", "force");
    // Before version 8.4, ssh asks through a program only where it has a display and no terminal.
    ssh.env("DISPLAY", std::env::var_os("DISPLAY").unwrap_or("none".into()));
    // SAFETY: setsid is async-signal-safe. It also keeps Ctrl-C from a ProxyCommand, which running states still need.
    unsafe { ssh.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    ssh.kill_on_drop(true).spawn()
}
