//! A logged-in connection, whichever client made it.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::failure::{Failure, NO_SESSION};
use super::settings::Settings;
use super::{builtin, openssh, timed_out};
use crate::transport::error::{Result, TransportError};
use crate::transport::process::{Process, Pty};

/// The milliseconds between the tries at a command. sshd frees the place of a command a moment after its end,
/// which shows where MaxSessions is 1.
const PAUSES: [u64; 7] = [5, 20, 50, 100, 200, 400, 0];

pub struct Session {
    pub settings: Arc<Settings>,
    pub(super) used_password: bool,
    pub(super) carrier: Carrier,
}

pub(super) enum Carrier {
    BuiltIn(builtin::Session),
    OpenSsh(openssh::Master),
}

impl Session {
    pub async fn spawn(&self, command: &str, pty: Pty) -> Result<Process> {
        self.spawn_if_free(command, pty).await?.ok_or_else(|| TransportError::Connection(NO_SESSION.into()))
    }

    /// `None` where the command has not started, and another connection may take it.
    pub async fn spawn_if_free(&self, command: &str, pty: Pty) -> Result<Option<Process>> {
        for pause in PAUSES.map(Duration::from_millis) {
            match tokio::time::timeout(self.settings.timeout, self.try_to_spawn(command, pty)).await {
                Ok(Ok(None)) => tokio::time::sleep(pause).await,
                Ok(opened) => return opened,
                Err(_) => return Err(self.stalled()),
            }
        }
        Ok(None)
    }

    /// `None` if the server has no place for another command.
    async fn try_to_spawn(&self, command: &str, pty: Pty) -> Result<Option<Process>> {
        match &self.carrier {
            Carrier::BuiltIn(session) => session.spawn(command, pty).await,
            Carrier::OpenSsh(master) => master.spawn(&self.settings, command, pty).await,
        }
    }

    fn stalled(&self) -> TransportError {
        let error = timed_out(&self.settings, "opening a session");
        let Carrier::OpenSsh(master) = &self.carrier else { return error };
        let Some(socket) = master.borrowed_socket().map(Path::display) else { return error };
        error.followed_by(&format!("Your ControlMaster may be stuck; end it with `ssh -S '{socket}' -O exit x`"))
    }

    pub fn is_near(&self) -> bool {
        matches!(&self.carrier, Carrier::BuiltIn(session) if session.is_near)
    }

    pub fn disconnect(self) {
        match self.carrier {
            Carrier::BuiltIn(session) => session.disconnect(),
            Carrier::OpenSsh(master) => drop(master),
        }
    }

    pub(super) async fn is_open(&self) -> bool {
        match &self.carrier {
            Carrier::BuiltIn(session) => session.is_open(),
            Carrier::OpenSsh(master) => master.is_open().await,
        }
    }

    /// Takes in what the ssh that tunnels through this jump host printed before a handshake failed.
    pub(super) fn behind_master(&self, failure: Failure, said: &str) -> Failure {
        if !said.contains("forwarding request failed") {
            return failure;
        }
        let cause = format!("the jump host {} cannot reach it, or has AllowTcpForwarding off", self.settings.place());
        TransportError::Connection(cause).into()
    }

    pub(super) async fn forward_ports(&self) -> Result<()> {
        for forward in &self.settings.forwards {
            let is_forwarded = match &self.carrier {
                Carrier::BuiltIn(session) => session.forward(forward).await,
                Carrier::OpenSsh(master) => master.forward(forward).await,
            };
            if !is_forwarded {
                let cause = format!("the host would not listen on port {} for a remote forward", forward.port);
                if self.settings.forwards_are_required {
                    return Err(TransportError::Connection(cause));
                }
                tracing::warn!("{}: {cause}", self.settings.place());
            }
        }
        Ok(())
    }
}
