//! Reads a shim's frames and hands each to the request that it belongs to. The shim is not trusted.

use std::collections::HashMap;
use std::io::ErrorKind::UnexpectedEof;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use brine_data::Dict;
use brine_wire::frame::{self, FrameError};
use brine_wire::{CallError, ErrorKind, FromShim, Identity, Result};
use parking_lot::{Condvar, Mutex};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::task::{AbortHandle, JoinHandle};

use super::Event;
use crate::transport::Ending;

/// How much of what one host sent may be held at a time.
const MAX_HELD: usize = 2 * frame::MAX_LENGTH;
/// About what each value of a message costs in memory, beyond its bytes.
const VALUE_SIZE: usize = 64;
/// How long a shim gets to exit, so that its last words can be shown.
const LAST_WORDS: Duration = Duration::from_secs(3);

pub struct Inbox {
    id: String,
    /// What the roster says, which a host cannot overrule.
    fixed_grains: Dict,
    state: Mutex<State>,
    changed: Condvar,
    /// The bytes of all [`Weight`]s that are alive.
    held: Arc<AtomicUsize>,
}

#[derive(Default)]
struct State {
    /// Where the events of each open request go.
    requests: HashMap<u64, mpsc::Sender<(Event, Weight)>>,
    /// The known grains, and the names of the deferred ones.
    grains: Option<(Arc<Dict>, Arc<[String]>)>,
    /// Why the shim is gone, once it is.
    ending: Option<CallError>,
}

/// Counts a message against its host's limit until it is dropped.
pub struct Weight {
    bytes: usize,
    held: Arc<AtomicUsize>,
}

impl Drop for Weight {
    fn drop(&mut self) {
        self.held.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Inbox {
    pub fn new(identity: &Identity) -> Self {
        let mut fixed_grains = identity.grains.clone();
        fixed_grains.insert("id", &identity.id);
        Self {
            id: identity.id.clone(),
            fixed_grains,
            state: Mutex::default(),
            changed: Condvar::new(),
            held: Arc::default(),
        }
    }

    /// Opens a request, before it is sent.
    pub(super) fn expect(&self, id: u64, events: mpsc::Sender<(Event, Weight)>) -> Result<()> {
        let mut state = self.state.lock();
        if let Some(ending) = &state.ending {
            return Err(ending.clone());
        }
        state.requests.insert(id, events);
        Ok(())
    }

    /// Waits until the shim has sent them, or is gone.
    pub fn grains(&self) -> Result<(Arc<Dict>, Arc<[String]>)> {
        let mut state = self.state.lock();
        self.changed.wait_while(&mut state, |state| state.grains.is_none() && state.ending.is_none());
        let grains = state.grains.clone();
        drop(state);
        grains.ok_or_else(|| self.ending())
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().ending.is_some()
    }

    pub fn ending(&self) -> CallError {
        self.state.lock().ending.clone().unwrap_or_else(|| CallError::new(ErrorKind::Disconnected, "the shim is gone"))
    }

    /// Runs for the life of the shim, and then fails every open request with the cause of its end.
    pub async fn receive(
        self: Arc<Self>,
        output: Box<dyn AsyncRead + Send + Unpin>,
        ending: JoinHandle<Ending>,
        writer: AbortHandle,
    ) {
        let read = self.read_all(BufReader::new(output)).await;
        writer.abort();
        let ending = tokio::time::timeout(LAST_WORDS, ending).await.ok().and_then(Result::ok);
        let mut message = match (read, &ending) {
            (Ok(()) | Err(FrameError::Io(_)), Some(ending)) => format!("the shim {} before it answered", ending.cause),
            (Ok(()) | Err(FrameError::Io(_)), None) => "the shim closed its output before it answered".into(),
            (Err(error), _) => format!("the shim broke the protocol: it sent {error}"),
        };
        if let Some(stderr) = ending.map(|ending| ending.stderr).filter(|stderr| !stderr.is_empty()) {
            message += &format!("; the host's stderr: {stderr}");
        }

        let mut state = self.state.lock();
        state.ending = Some(CallError::new(ErrorKind::Disconnected, message));
        state.requests.clear();
        self.changed.notify_all();
    }

    async fn read_all(&self, mut output: BufReader<impl AsyncRead + Unpin>) -> Result<(), FrameError> {
        while !output.fill_buf().await?.is_empty() {
            let mut header = [0; frame::HEADER_LENGTH];
            output.read_exact(&mut header).await?;
            let length = frame::body_length(header)?;
            // The buffer grows with what arrives, and not with what the header claims.
            let mut body = Vec::new();
            if (&mut output).take(length as u64).read_to_end(&mut body).await? < length {
                return Err(FrameError::Io(UnexpectedEof.into()));
            }

            let weight = Weight { bytes: length + VALUE_SIZE * frame::count_values(&body)?, held: self.held.clone() };
            if self.held.fetch_add(weight.bytes, Ordering::Relaxed) + weight.bytes > MAX_HELD {
                return Err(FrameError::Malformed(format!("more than the limit of {MAX_HELD} bytes in one call")));
            }
            self.deliver(frame::decode(&body)?, weight)?;
        }
        Ok(())
    }

    fn deliver(&self, message: FromShim, weight: Weight) -> Result<(), FrameError> {
        let (request, event) = match message {
            FromShim::Reply { id, reply } => (id, Event::Reply(reply)),
            FromShim::Question { id, within, question } => (within, Event::Question(id, question)),
            FromShim::Started { run, id } => (run, Event::Started(id)),
            FromShim::Finished { run, result } => (run, Event::Finished(Box::new(result))),
            FromShim::Log { level, message } => {
                crate::output::log(level, &self.id, &message);
                return Ok(());
            }
            FromShim::Grains(mut grains) => {
                grains.known.extend(self.fixed_grains.clone());
                self.state.lock().grains = Some((Arc::new(grains.known), grains.deferred.into()));
                self.changed.notify_all();
                return Ok(());
            }
        };

        // A reply closes its request.
        let requests = &mut self.state.lock().requests;
        let events =
            if matches!(event, Event::Reply(_)) { requests.remove(&request) } else { requests.get(&request).cloned() };
        let events = events.ok_or_else(|| FrameError::Malformed("one that nothing asked for".into()))?;
        events.send((event, weight)).ok();
        Ok(())
    }
}
