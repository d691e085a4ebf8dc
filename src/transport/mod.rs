//! Gets onto a host and starts the shim there. It knows no frames, functions or rosters.

mod bootstrap;
mod cpus;
mod elevation;
mod endpoint;
mod error;
mod pre_flight;
mod process;
mod pty;
mod shims;
mod ssh;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{OnceCell, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;

pub use endpoint::{Endpoint, HostKeyPolicy, Keepalive, PreFlight};
pub use error::TransportError;
pub use process::Watcher;
use process::{Exit, Process, Pty, Reader, Tail};
pub use shims::{SHIMS, Shim};
pub use ssh::{ASKPASS, askpass_main};

/// The limit on each stage of getting in, where neither the roster nor the ssh config sets one.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// What all connections of a run share: decrypted keys, known_hosts, bastions and the terminal.
pub struct Connector {
    ssh: Arc<ssh::Client>,
}

impl Connector {
    /// `pause_display` runs its argument with the progress display out of the way, for a question on the terminal.
    pub fn new(pause_display: PauseDisplay) -> Self {
        Self { ssh: ssh::Client::new(pause_display).into() }
    }

    /// Logs in, and then deploys the key and runs the pre-flight script where the endpoint asks for them.
    pub async fn connect(&self, endpoint: &Endpoint) -> Result<Connection, TransportError> {
        let session = if endpoint.local { None } else { Some(Box::pin(self.ssh.connect(endpoint)).await?) };
        let connection = Connection {
            place: session.as_ref().map_or_else(|| "this machine".into(), |session| session.settings.place()),
            timeout: session.as_ref().map_or(DEFAULT_TIMEOUT, |session| session.settings.timeout),
            endpoint: endpoint.clone(),
            shim_ending: Mutex::default(),
            session,
            spare: OnceCell::new(),
            client: self.ssh.clone(),
        };
        if let Some(script) = &endpoint.pre_flight {
            Box::pin(pre_flight::run(&connection, script)).await.map_err(|error| error.at(&connection.place))?;
        }
        Ok(connection)
    }

    /// For a host that was reached before. A jump host that failed since then gets another chance too.
    pub async fn connect_again(&self, endpoint: &Endpoint) -> Result<Connection, TransportError> {
        self.ssh.forget_failed_bastions();
        self.connect(&endpoint.for_later_login()).await
    }

    /// Lets go of the jump hosts, at the end of a command.
    pub fn close(&self) {
        self.ssh.release_bastions();
    }
}

pub type PauseDisplay = Box<dyn Fn(&mut dyn FnMut()) + Send + Sync>;

/// One logged-in connection, or the local machine. Dropping it cuts the connection.
pub struct Connection {
    session: Option<ssh::Session>,
    /// A second login, for a command that finds the first at the server's MaxSessions.
    spare: OnceCell<ssh::Session>,
    client: Arc<ssh::Client>,
    endpoint: Endpoint,
    /// How messages name the host.
    place: String,
    timeout: Duration,
    /// Only for a shim whose end must be awaited.
    shim_ending: Mutex<Option<oneshot::Receiver<Ending>>>,
}

impl Connection {
    /// Runs the user's command in the login shell, for `-r`. As in salt-ssh, `sudo` does not apply to it.
    ///
    /// With no shim, it takes the host's `timeout` to stop it after `limit`.
    pub async fn run_raw(&self, command: &str, limit: Option<Duration>) -> Result<RawOutput, TransportError> {
        self.run_watched(command, limit, None).await
    }

    /// The same with a `watcher` of its lines.
    pub async fn run_watched(
        &self,
        command: &str,
        limit: Option<Duration>,
        watcher: Option<Watcher<'_>>,
    ) -> Result<RawOutput, TransportError> {
        const LIMITED: &str = r#"exec timeout -k 2 "$1" "${SHELL:-/bin/sh}" -c "$2""#;
        let limited = limit.map(|limit| {
            let seconds = (limit.as_secs() + 1).to_string();
            shell_words::join(["exec", "/bin/sh", "-c", LIMITED, "brine", &seconds, command])
        });
        let command = limited.as_deref().unwrap_or(command);
        let pty = self.pty(Pty::Text);
        // A pty's input cannot be closed, so Ctrl-D ends it.
        let end_of_input: &[u8] = if pty == Pty::None { b"" } else { b"\x04" };
        let run = async { self.spawn(command, pty).await?.finish_watched(end_of_input, watcher).await };
        run.await.map_err(|error| error.at(&self.place))
    }

    /// Returns once the shim has printed its ready marker.
    pub async fn start_shim(&self) -> Result<ShimProcess, TransportError> {
        let (shim, pty) = Box::pin(bootstrap::start(self)).await.map_err(|error| error.at(&self.place))?;
        let (ended, shim_ending) = oneshot::channel();
        *self.shim_ending.lock() = (self.endpoint.wipe || pty != Pty::None).then_some(shim_ending);
        let ending = tokio::spawn(async move {
            let ending = Ending::watch(shim.stderr, shim.exit).await;
            ended.send(ending.clone()).ok();
            ending
        });
        Ok(ShimProcess { input: shim.stdin, output: shim.stdout, ending })
    }

    /// Call it after closing the shim's input. It waits for the host only where `wipe` needs that,
    /// or where hanging up a pty would cut the shim short.
    pub async fn close(self) -> Result<(), TransportError> {
        let ending = match self.shim_ending.into_inner() {
            Some(ending) => Some(timeout(self.timeout, ending).await),
            None => None,
        };
        for session in self.session.into_iter().chain(self.spare.into_inner()) {
            session.disconnect();
        }

        let cause = match &ending {
            Some(Ok(Ok(ending))) => bootstrap::left_behind(&ending.stderr).map(|dir| format!("{dir} is still there")),
            Some(_) if self.endpoint.wipe => Some(format!("the shim did not end within {:?}", self.timeout)),
            _ => None,
        };
        match cause {
            Some(cause) => Err(TransportError::Bootstrap(format!("cannot wipe {}: {cause}", self.place))),
            None => Ok(()),
        }
    }

    /// Whether the host is known to be this machine, or on its network.
    fn is_near(&self) -> bool {
        self.session.as_ref().is_none_or(ssh::Session::is_near)
    }

    /// `kind` if this host's commands run on a pty.
    fn pty(&self, kind: Pty) -> Pty {
        if self.session.as_ref().is_some_and(|session| session.settings.tty) { kind } else { Pty::None }
    }

    async fn spawn(&self, command: &str, pty: Pty) -> Result<Process, TransportError> {
        let Some(session) = &self.session else {
            let failed = |error| TransportError::Bootstrap(format!("cannot run /bin/sh: {error}"));
            return Process::spawn_local(command).map_err(failed);
        };
        if let Some(process) = session.spawn_if_free(command, pty).await? {
            return Ok(process);
        }
        let again = Endpoint { remote_port_forwards: Vec::new(), ..self.endpoint.for_later_login() };
        let spare = self.spare.get_or_try_init(|| Box::pin(self.client.connect(&again))).await;
        let spare = spare.map_err(|error| {
            TransportError::Connection(format!(
                "the connection is at the host's MaxSessions, and a second failed: {error}"
            ))
        })?;
        spare.spawn(command, pty).await
    }
}

pub struct RawOutput {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub status: i32,
}

/// A running shim. It ends when `input` is shut down or dropped.
pub struct ShimProcess {
    pub input: Box<dyn AsyncWrite + Send + Unpin>,
    /// Starts at the first byte after the ready marker's line.
    pub output: Box<dyn AsyncRead + Send + Unpin>,
    pub ending: JoinHandle<Ending>,
}

/// How a shim stopped.
#[derive(Clone, Debug)]
pub struct Ending {
    /// For a message: "exited with status 1", "was killed by SIGKILL", "lost its connection".
    pub cause: String,
    /// The last few kilobytes.
    pub stderr: String,
}

impl Ending {
    async fn watch(mut stderr: Reader, exit: JoinHandle<Exit>) -> Self {
        let mut tail = Tail::default();
        let mut exit = std::pin::pin!(Exit::of(exit));
        let exit = tokio::select! {
            exit = &mut exit => exit,
            () = tail.follow(&mut stderr) => exit.await,
        };
        // A daemon that the shim left behind may hold stderr open for good.
        timeout(Duration::from_millis(200), tail.follow(&mut stderr)).await.ok();
        Self { cause: exit.to_string(), stderr: tail.text() }
    }
}
