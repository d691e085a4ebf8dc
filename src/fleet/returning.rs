//! Getting into a host once more: for a run whose connection was lost, after a reboot, and for the guard.

use std::sync::Arc;
use std::time::{Duration, Instant};

use brine_wire::{Answer, Boot, CallError, ErrorKind, Fate, Identity, Question, Request, Result, Token, fail};
use parking_lot::Mutex;

use super::{Fleet, Remote};
use crate::session::{Listener, Reconnecting, Retries, Session, Setup, TimeLimit};
use crate::transport::{Connection, Endpoint};

/// A host's present connection, which a session replaces when it reconnects.
pub(super) type Slot = Arc<Mutex<Option<Arc<Connection>>>>;

/// How long a connection that may be dead gets to answer.
const SIGN_OF_LIFE: Duration = Duration::from_secs(3);
/// The shim gives up before this.
const STARTUP_LIMIT: Duration = Duration::from_secs(90);

pub(super) fn reconnecting(fleet: &Fleet, endpoint: &Endpoint, slot: &Slot) -> Reconnecting {
    let (connector, endpoint_again, slot) = (fleet.connector.clone(), Arc::new(endpoint.clone()), slot.clone());
    Reconnecting {
        patience: fleet.reconnect_time(endpoint),
        redial: Box::new(move || {
            let (connector, endpoint, slot) = (connector.clone(), endpoint_again.clone(), slot.clone());
            Box::pin(async move {
                let connection = connector.connect_again(&endpoint).await?;
                let shim = connection.start_shim().await?;
                *slot.lock() = Some(connection.into());
                Ok(shim)
            })
        }),
    }
}

impl Remote {
    /// Does `work` over a login of its own, with sudo and a shim, which is closed afterwards.
    fn with_new_login<T>(
        &self,
        fleet: &Fleet,
        limit: Duration,
        wipes: bool,
        work: impl FnOnce(&Session) -> Result<T>,
    ) -> Result<T> {
        let entry = self.entry()?;
        // The first connection may still hold those ports.
        let endpoint = Endpoint { remote_port_forwards: Vec::new(), ..self.login()?.clone() };
        let log_in = async {
            let connection = fleet.connector.connect_again(&endpoint).await?;
            let shim = connection.start_shim().await?;
            Ok::<_, crate::transport::TransportError>((connection, shim))
        };
        let logged_in = fleet.runtime.block_on(async { tokio::time::timeout(limit, log_in).await });
        let (connection, shim) = logged_in.map_err(|_| lost("the host does not answer"))?.map_err(lost)?;

        let identity = Identity { wipe: wipes && entry.identity.wipe, ..entry.identity.clone() };
        let setup =
            Setup { identity, interrupted: fleet.interrupted.clone(), limit: Arc::default(), reconnecting: None };
        let session = Session::start(&fleet.runtime, shim, setup)?;
        let done = work(&session);
        session.close();
        // The host may be going down, and the next connection wipes again.
        fleet.runtime.block_on(connection.close()).ok();
        done
    }

    /// With a new login, tells the host that the run may stay.
    pub fn confirm(&self, fleet: &Fleet, run: Token, limit: Duration) -> Result<Fate> {
        self.with_new_login(fleet, limit, true, |session| ask_fate(session, run, true, limit))
    }

    /// Over the run's own connection, which proves nothing.
    pub fn fate(&self, run: Token) -> Result<Fate> {
        let session = self.open_session().ok_or_else(|| lost("the connection is closed"))?;
        ask_fate(&session, run, false, SIGN_OF_LIFE)
    }

    /// Waits until the host is in a boot that `is_new` accepts, and has started its services. It then has no connection.
    pub fn wait_for_boot(&self, fleet: &Fleet, time: Duration, mut is_new: impl FnMut(&Boot) -> bool) -> Result<Boot> {
        self.forget_connection(fleet);
        let mut retries = Retries::within(self.limit.left().map_or(time, |left| left.min(time)));
        loop {
            let limit = retries.attempt_limit();
            let found = self.with_new_login(fleet, limit, false, |session| {
                let boot = session.boot(limit)?;
                if boot.id.is_empty() {
                    return Err(CallError::unsupported(
                        "the host has no /proc/sys/kernel/random/boot_id to tell a reboot by",
                    ));
                }
                if !is_new(&boot) {
                    fail!("it has not gone down");
                }
                session.request_within(Request::AwaitStartup, &mut FateListener(None), STARTUP_LIMIT)?;
                Ok(boot)
            });
            let cause = match found {
                Err(cause) if cause.kind != ErrorKind::Unsupported => cause,
                found => return found,
            };
            if self.limit.has_passed() {
                return Err(TimeLimit::error(&format!("while brine waited for the host to boot ({cause})")));
            }
            match retries.pause() {
                _ if fleet.is_interrupted() => return Err(lost("interrupted while waiting for the host to boot")),
                Some(pause) => fleet.pause(pause),
                None => return Err(lost(format_args!("the host was not back from a reboot within {time:?}: {cause}"))),
            }
        }
    }

    /// Waits for a boot that came after this command first saw the host, and that no earlier call has waited for.
    pub fn wait_for_next_boot(&self, fleet: &Fleet, time: Duration) -> Result<()> {
        let boot = self.wait_for_boot(fleet, time, |boot| {
            let mut known = self.known_boot.lock();
            match &*known {
                Some(known) => *known != boot.id,
                None => {
                    *known = Some(boot.id.clone());
                    Instant::now().checked_sub(boot.uptime).is_some_and(|booted| booted > fleet.began)
                }
            }
        })?;
        *self.known_boot.lock() = Some(boot.id);
        Ok(())
    }
}

fn ask_fate(session: &Session, run: Token, keep: bool, limit: Duration) -> Result<Fate> {
    let mut listener = FateListener(None);
    session.request_within(Request::Confirm { run, keep }, &mut listener, limit)?;
    listener.0.ok_or_else(|| lost("the host did not say what became of the run"))
}

struct FateListener(Option<Fate>);

impl Listener for FateListener {
    fn answer(&mut self, _question: Question) -> Result<Answer> {
        fail!("the controller answers nothing here");
    }

    fn decided(&mut self, fate: Fate) {
        self.0 = Some(fate);
    }
}

fn lost(cause: impl std::fmt::Display) -> CallError {
    CallError::new(ErrorKind::Disconnected, cause)
}
