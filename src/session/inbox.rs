//! Reads a shim's frames and hands each to the request that it belongs to. The shim is not trusted.

use std::collections::HashMap;
use std::io::ErrorKind::UnexpectedEof;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use brine_data::Dict;
use brine_wire::backlog::CONFIRM_AFTER_BYTES;
use brine_wire::frame::{self, FrameError};
use brine_wire::{Boot, CallError, ErrorKind, FromShim, Identity, Request, Result};
use parking_lot::{Condvar, Mutex};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::Notify;

use super::Event;
use crate::output::{self, live};

/// How much of what one host sent may be held at a time.
const MAX_HELD: usize = 2 * frame::MAX_LENGTH;
/// About what each value of a message costs in memory, beyond its bytes.
const VALUE_SIZE: usize = 64;

pub struct Inbox {
    pub id: String,
    /// What the roster says, which a host cannot overrule.
    fixed_grains: Dict,
    state: Mutex<State>,
    changed: Condvar,
    /// The bytes of all [`Weight`]s that are alive.
    held: Arc<AtomicUsize>,
    /// How many frames have arrived, and how many the shim says that it has.
    received: AtomicU64,
    confirmed: AtomicU64,
    /// The shim should be told how many have arrived.
    pub confirmation_due: Notify,
}

struct Open {
    events: mpsc::Sender<(Event, Weight)>,
    outlives_connection: bool,
    /// Its states are shown from here, so that they stay in order with the lines of their commands.
    is_live: bool,
}

#[derive(Default)]
struct State {
    requests: HashMap<u64, Open>,
    boot: Option<Boot>,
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
            received: AtomicU64::new(0),
            confirmed: AtomicU64::new(0),
            confirmation_due: Notify::new(),
        }
    }

    /// Opens a request, before it is sent.
    pub(super) fn expect(&self, id: u64, events: mpsc::Sender<(Event, Weight)>, request: &Request) -> Result<()> {
        let mut state = self.state.lock();
        if let Some(ending) = &state.ending {
            return Err(ending.clone());
        }
        let is_live = matches!(request, Request::Run(run) if run.is_live);
        state.requests.insert(id, Open { events, outlives_connection: request.outlives_connection(), is_live });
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

    pub fn grains_within(&self, limit: Duration) -> Option<(Arc<Dict>, Arc<[String]>)> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| state.grains.is_none() && state.ending.is_none(), limit);
        state.grains.clone()
    }

    pub fn has_ended(&self) -> bool {
        self.state.lock().ending.is_some()
    }

    pub fn ending(&self) -> CallError {
        self.state.lock().ending.clone().unwrap_or_else(|| CallError::new(ErrorKind::Disconnected, "the shim is gone"))
    }

    /// Waits no longer than `limit` for the shim to say it.
    pub fn boot(&self, limit: Duration) -> Option<Boot> {
        let mut state = self.state.lock();
        self.changed.wait_while_for(&mut state, |state| state.boot.is_none() && state.ending.is_none(), limit);
        state.boot.clone()
    }

    pub fn has_lasting_request(&self) -> bool {
        self.state.lock().requests.values().any(|open| open.outlives_connection)
    }

    pub fn received(&self) -> u64 {
        self.received.load(Ordering::Relaxed)
    }

    pub fn confirmed(&self) -> u64 {
        self.confirmed.load(Ordering::Relaxed)
    }

    /// Fails every open request, and every later one.
    pub fn end(&self, cause: CallError) {
        let mut state = self.state.lock();
        state.ending = Some(cause);
        state.requests.clear();
        self.changed.notify_all();
    }

    /// Until the connection ends.
    pub async fn read_all(&self, mut output: BufReader<impl AsyncRead + Unpin>) -> Result<(), FrameError> {
        let mut unconfirmed = 0;
        while !output.fill_buf().await?.is_empty() {
            let (message, weight) = self.read_one(&mut output).await?;
            self.received.fetch_add(1, Ordering::Relaxed);
            unconfirmed += weight.bytes as u64;
            if unconfirmed > CONFIRM_AFTER_BYTES {
                unconfirmed = 0;
                self.confirmation_due.notify_one();
            }
            self.deliver(message, weight)?;
        }
        Ok(())
    }

    /// The first frame of a new connection; see [`FromShim::Attached`].
    pub async fn read_attached(&self, output: &mut (impl AsyncRead + Unpin)) -> Result<Option<u64>, FrameError> {
        match self.read_one(output).await? {
            (FromShim::Attached(received), _) => Ok(received),
            _ => Err(FrameError::Malformed("no answer to the greeting".into())),
        }
    }

    async fn read_one(&self, output: &mut (impl AsyncRead + Unpin)) -> Result<(FromShim, Weight), FrameError> {
        let mut header = [0; frame::HEADER_LENGTH];
        output.read_exact(&mut header).await?;
        let length = frame::body_length(header)?;
        // The buffer grows with what arrives, and not with what the header claims.
        let mut body = Vec::new();
        if output.take(length as u64).read_to_end(&mut body).await? < length {
            return Err(FrameError::Io(UnexpectedEof.into()));
        }

        let weight = Weight { bytes: length + VALUE_SIZE * frame::count_values(&body)?, held: self.held.clone() };
        if self.held.fetch_add(weight.bytes, Ordering::Relaxed) + weight.bytes > MAX_HELD {
            return Err(FrameError::Malformed(format!("more than the limit of {MAX_HELD} bytes in one call")));
        }
        Ok((frame::decode(&body)?, weight))
    }

    fn deliver(&self, message: FromShim, weight: Weight) -> Result<(), FrameError> {
        let (request, event) = match message {
            FromShim::Reply { id, reply } => (id, Event::Reply(reply)),
            FromShim::Question { id, within, question } => (within, Event::Question(id, question)),
            FromShim::Started { run, id } => (run, Event::Started(id)),
            FromShim::Finished { run, result } => (run, Event::Finished(Box::new(result))),
            FromShim::Paused { run, checkpoint } => (run, Event::Paused(checkpoint)),
            FromShim::Fate { within, fate } => (within, Event::Decided(fate)),
            FromShim::Attached(_) => return Err(FrameError::Malformed("one that nothing asked for".into())),
            FromShim::Received(count) => {
                self.confirmed.fetch_max(count, Ordering::Relaxed);
                return Ok(());
            }
            FromShim::Hello(boot) => {
                self.state.lock().boot = Some(boot);
                self.changed.notify_all();
                return Ok(());
            }
            FromShim::Log { level, message } => {
                output::log(level, &self.id, &message);
                return Ok(());
            }
            FromShim::Output { lines, skipped } => {
                live::lines(&self.id, &lines, skipped);
                return Ok(());
            }
            FromShim::Grains(mut grains) => {
                grains.known.extend(self.fixed_grains.clone());
                self.state.lock().grains = Some((Arc::new(grains.known), grains.deferred.into()));
                self.changed.notify_all();
                return Ok(());
            }
        };

        let requests = &mut self.state.lock().requests;
        let open = requests.get(&request).ok_or_else(|| FrameError::Malformed("one that nothing asked for".into()))?;
        if let (Event::Finished(result), true) = (&event, open.is_live) {
            live::state_ended(&self.id, result);
        }
        let is_reply = matches!(event, Event::Reply(_));
        // The shim keeps the end of a run until it knows that that has arrived.
        if is_reply && open.outlives_connection {
            self.confirmation_due.notify_one();
        }
        open.events.send((event, weight)).ok();
        if is_reply {
            requests.remove(&request);
        }
        Ok(())
    }
}
