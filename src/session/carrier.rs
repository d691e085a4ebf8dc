//! Carries a session's frames, and where a connection is lost in the middle of a real run, does so over another.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use brine_wire::backlog::Backlog;
use brine_wire::frame::{self, FrameError};
use brine_wire::{CallError, ErrorKind, Lifeline, ToShim};
use tokio::io::{AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::inbox::Inbox;
use super::{Retries, TimeLimit};
use crate::transport::{Ending, ShimProcess, TransportError};

/// How long a shim gets to exit, so that its last words can be shown.
const LAST_WORDS: Duration = Duration::from_secs(3);
/// How often the shim hears from the controller during a real run.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A shim confirms long before this. It bounds what a host that never does can make the controller keep.
const MAX_BACKLOG: usize = 64 << 20;

/// Logs in again, and starts another shim.
pub type Redial =
    Box<dyn Fn() -> Pin<Box<dyn Future<Output = Result<ShimProcess, TransportError>> + Send>> + Send + Sync>;

pub struct Reconnecting {
    pub redial: Redial,
    pub patience: Duration,
}

pub(super) struct Carrier {
    pub inbox: Arc<Inbox>,
    pub frames: mpsc::Receiver<Vec<u8>>,
    pub interrupted: watch::Receiver<bool>,
    pub limit: Arc<TimeLimit>,
    pub lifeline: Lifeline,
    pub reconnecting: Option<Reconnecting>,
    pub sent: Backlog,
    pub has_sent_interrupt: bool,
}

/// Why a new connection did not reach the run.
enum Missed {
    /// It is worth another try.
    NotYet(String),
    ForGood(&'static str),
}

impl Carrier {
    /// Runs for the life of the session, and then fails every open request with the cause of its end.
    pub async fn run(mut self, shim: ShimProcess) {
        let (inbox, limit) = (self.inbox.clone(), self.limit.clone());
        let ending = tokio::select! {
            message = self.carry(shim) => CallError::new(ErrorKind::Disconnected, message),
            () = limit.passed_with_grace() => TimeLimit::error("and the host did not answer"),
        };
        inbox.end(ending);
    }

    async fn carry(&mut self, mut shim: ShimProcess) -> String {
        let inbox = self.inbox.clone();
        loop {
            let ShimProcess { input, output, ending } = shim;
            let write = async {
                self.write(input).await.ok();
                std::future::pending().await
            };
            let read = tokio::select! {
                read = inbox.read_all(BufReader::new(output)) => read,
                never = write => never,
            };
            let is_lost = matches!(read, Ok(()) | Err(FrameError::Io(_)));
            let message = describe(read, ending).await;
            if !is_lost || !inbox.has_lasting_request() {
                return message;
            }
            match self.reconnect().await {
                Ok(next) => shim = next,
                Err(why) => return format!("{message}; {why}"),
            }
        }
    }

    /// Starts with what the shim lacks of the frames so far.
    async fn write(&mut self, mut input: Box<dyn AsyncWrite + Send + Unpin>) -> std::io::Result<()> {
        for frame in self.sent.after(self.sent.first()).unwrap_or_default() {
            input.write_all(&frame).await?;
        }
        let inbox = self.inbox.clone();
        loop {
            input.flush().await?;
            // The identity must be the first message.
            let is_identified = self.sent.end() > 0;
            let received = || frame::encode(&ToShim::Received(inbox.received())).ok();
            let frame = tokio::select! {
                biased;
                true = async { self.interrupted.wait_for(|yes| *yes).await.is_ok() }, if is_identified && !self.has_sent_interrupt => {
                    self.has_sent_interrupt = true;
                    frame::encode(&ToShim::Interrupt).ok()
                }
                () = inbox.confirmation_due.notified(), if is_identified => received(),
                frame = self.frames.recv() => frame,
                () = sleep(HEARTBEAT), if inbox.has_lasting_request() => received(),
            };
            let Some(frame) = frame.map(Arc::new) else { return input.shutdown().await };
            self.sent.confirm(inbox.confirmed());
            self.sent.push(frame.clone());
            self.sent.limit(MAX_BACKLOG);
            input.write_all(&frame).await?;
        }
    }

    async fn reconnect(&mut self) -> Result<ShimProcess, String> {
        const GOES_ON: &str = "if the host is up, it finishes the run by itself";
        let Some(Reconnecting { redial, patience }) = self.reconnecting.as_ref().filter(|it| !it.patience.is_zero())
        else {
            return Err(GOES_ON.into());
        };
        tracing::info!("{}: the connection ended during the run; connecting again", self.inbox.id);

        let mut retries = Retries::within(*patience);
        let mut interrupted = self.interrupted.clone();
        let attempts = async {
            loop {
                let attempt = timeout(retries.attempt_limit(), attach(redial, &self.inbox, self.lifeline)).await;
                let cause = match attempt.unwrap_or_else(|_| Err(Missed::NotYet("the host does not answer".into()))) {
                    Ok(attached) => return Ok(attached),
                    Err(Missed::ForGood(why)) => return Err(why.into()),
                    Err(Missed::NotYet(cause)) => cause,
                };
                let Some(pause) = retries.pause() else {
                    return Err(format!("brine could not get in again within {patience:?} ({cause}); {GOES_ON}"));
                };
                sleep(pause).await;
            }
        };
        let (shim, has_received) = tokio::select! {
            attached = attempts => attached?,
            true = async { interrupted.wait_for(|yes| *yes).await.is_ok() } => {
                return Err(format!("brine was interrupted, and did not connect again; {GOES_ON}"));
            }
        };

        if self.sent.after(has_received).is_none() {
            return Err("the host asked for messages that brine no longer has".into());
        }
        self.sent.confirm(has_received);
        tracing::warn!(
            "{}: the connection was lost, and the run went on; brine is attached to it again",
            self.inbox.id
        );
        Ok(shim)
    }
}

/// Gives the new shim, and how many frames had reached the one that it stands for.
async fn attach(redial: &Redial, inbox: &Inbox, lifeline: Lifeline) -> Result<(ShimProcess, u64), Missed> {
    let not_yet = |cause: &dyn std::fmt::Display| Missed::NotYet(cause.to_string());
    let mut shim = redial().await.map_err(|error| not_yet(&error))?;
    let greeting =
        frame::encode(&ToShim::Attach { lifeline, received: inbox.received() }).map_err(|error| not_yet(&error))?;
    shim.input.write_all(&greeting).await.map_err(|error| not_yet(&error))?;
    shim.input.flush().await.map_err(|error| not_yet(&error))?;
    match inbox.read_attached(&mut shim.output).await.map_err(|error| not_yet(&error))? {
        Some(has_received) => Ok((shim, has_received)),
        None => Err(Missed::ForGood("the run is no longer on the host, nor are its results")),
    }
}

async fn describe(read: Result<(), FrameError>, ending: JoinHandle<Ending>) -> String {
    let ending = timeout(LAST_WORDS, ending).await.ok().and_then(Result::ok);
    let mut message = match (read, &ending) {
        (Ok(()) | Err(FrameError::Io(_)), Some(ending)) => format!("the shim {} before it answered", ending.cause),
        (Ok(()) | Err(FrameError::Io(_)), None) => "the shim closed its output before it answered".into(),
        (Err(error), _) => format!("the shim broke the protocol: it sent {error}"),
    };
    if let Some(stderr) = ending.map(|ending| ending.stderr).filter(|stderr| !stderr.is_empty()) {
        message += &format!("; the host's stderr: {stderr}");
    }
    message
}
