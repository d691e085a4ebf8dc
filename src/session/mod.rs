//! The conversation with one shim. Callers block; the connection's tasks do not.

mod carrier;
mod inbox;
mod limit;
mod retries;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use brine_data::Dict;
use brine_wire::{Answer, Boot, CallError, Checkpoint, ErrorKind, Fate, Identity, Lifeline, Question, Request, Result};
use brine_wire::{Returned, StateResult, ToShim, Token, frame};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::{mpsc as bounded, watch};

use crate::profile::{self, Phase};
use crate::transport::ShimProcess;
use carrier::Carrier;
pub use carrier::Reconnecting;
use inbox::{Inbox, Weight};
pub use limit::TimeLimit;
pub use retries::Retries;

/// How many frames may wait for the connection.
const OUTBOX_LENGTH: usize = 8;

pub struct Session {
    outbox: Mutex<Option<bounded::Sender<Vec<u8>>>>,
    inbox: Arc<Inbox>,
    limit: Arc<TimeLimit>,
    lifeline: Lifeline,
    last_id: AtomicU64,
    grains_wanted: OnceLock<Result<()>>,
    /// Set once `_grains` have run in this shim.
    pub custom_grains: OnceLock<Result<()>>,
}

pub struct Setup {
    pub identity: Identity,
    /// When it turns true, the shim is told to start no further state.
    pub interrupted: watch::Receiver<bool>,
    pub limit: Arc<TimeLimit>,
    pub reconnecting: Option<Reconnecting>,
}

/// What a request gives rise to before its reply.
pub trait Listener {
    fn answer(&mut self, question: Question) -> Result<Answer>;
    fn started(&mut self, _state: String) {}
    fn finished(&mut self, _result: StateResult) {}
    fn paused(&mut self, _checkpoint: Checkpoint) {}
    fn decided(&mut self, _fate: Fate) {}
}

enum Event {
    Question(u64, Question),
    Started(String),
    Finished(Box<StateResult>),
    Paused(Box<Checkpoint>),
    Decided(Fate),
    Reply(Result<Returned>),
}

impl Session {
    pub fn start(runtime: &Handle, shim: ShimProcess, setup: Setup) -> Result<Self> {
        let Setup { identity, interrupted, limit, reconnecting } = setup;
        let (outbox, frames) = bounded::channel(OUTBOX_LENGTH);
        let inbox = Arc::new(Inbox::new(&identity));
        let lifeline = Token(fastrand::u64(..));
        let carrier = Carrier {
            inbox: inbox.clone(),
            frames,
            interrupted,
            limit: limit.clone(),
            lifeline,
            reconnecting,
            sent: Default::default(),
            has_sent_interrupt: false,
        };
        runtime.spawn(carrier.run(shim));
        let session = Self {
            outbox: Mutex::new(Some(outbox)),
            inbox,
            limit,
            lifeline,
            last_id: AtomicU64::new(0),
            grains_wanted: OnceLock::new(),
            custom_grains: OnceLock::new(),
        };
        session.send(&ToShim::Identity(identity))?;
        Ok(session)
    }

    /// Waits for the reply, and meanwhile serves the shim's questions on this thread.
    pub fn request(&self, request: Request, listener: &mut dyn Listener) -> Result<Returned> {
        let time_left = self.limit.left();
        if time_left.is_some_and(|left| left.is_zero()) {
            return Err(TimeLimit::error("before the host had finished"));
        }
        self.converse(request, time_left, listener, Duration::MAX)
    }

    /// For brine's own short requests to a host that may be gone. `--run-timeout` does not count for them.
    pub fn request_within(&self, request: Request, listener: &mut dyn Listener, limit: Duration) -> Result<Returned> {
        self.converse(request, None, listener, limit)
    }

    fn converse(
        &self,
        request: Request,
        time_left: Option<Duration>,
        listener: &mut dyn Listener,
        limit: Duration,
    ) -> Result<Returned> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (sender, events) = mpsc::channel::<(Event, Weight)>();
        let lifeline = request.outlives_connection().then_some(self.lifeline);
        self.inbox.expect(id, sender, &request)?;
        self.send(&ToShim::Request { id, request, time_left, lifeline })?;

        let began = Instant::now();
        // Results stay in memory until the run ends, so they go on counting against the host's limit.
        let mut held = Vec::new();
        loop {
            let (event, weight) =
                events.recv_timeout(limit.saturating_sub(began.elapsed())).map_err(|error| match error {
                    mpsc::RecvTimeoutError::Disconnected => self.inbox.ending(),
                    mpsc::RecvTimeoutError::Timeout => silent(),
                })?;
            match event {
                Event::Reply(reply) => return reply,
                Event::Started(state) => listener.started(state),
                Event::Finished(result) => {
                    listener.finished(*result);
                    held.push(weight);
                }
                Event::Paused(checkpoint) => listener.paused(*checkpoint),
                Event::Decided(fate) => listener.decided(fate),
                Event::Question(id, question) => {
                    tracing::debug!("{}: asks for {question}", self.inbox.id);
                    let answer = listener.answer(question);
                    // An answer may be too large for a frame. The shim is then told so, as it would wait for ever.
                    if let Err(error) = self.send(&ToShim::Answer { id, answer }) {
                        self.send(&ToShim::Answer { id, answer: Err(error) })?;
                    }
                }
            }
        }
    }

    /// Which boot of its host the shim is in. It says so as soon as it starts.
    pub fn boot(&self, limit: Duration) -> Result<Boot> {
        self.inbox.boot(limit).ok_or_else(silent)
    }

    /// The latest grains, and the names of those that the shim has not looked up yet.
    pub fn grains(&self) -> Result<(Arc<Dict>, Arc<[String]>)> {
        self.want_grains()?;
        self.inbox
            .grains_within(Duration::ZERO)
            .map_or_else(|| profile::timed(Phase::Calls, "grains", || self.inbox.grains()), Ok)
    }

    /// Asks for them without waiting.
    pub fn want_grains(&self) -> Result<()> {
        self.grains_wanted.get_or_init(|| self.send(&ToShim::WantGrains)).clone()
    }

    /// Those that have come, or that were asked for and come soon.
    pub fn grains_at_hand(&self) -> Option<(Arc<Dict>, Arc<[String]>)> {
        const SOON: Duration = Duration::from_secs(3);
        self.inbox.grains_within(if self.grains_wanted.get().is_some() { SOON } else { Duration::ZERO })
    }

    pub fn has_ended(&self) -> bool {
        self.inbox.has_ended()
    }

    /// Ends the shim's input, at which it exits.
    pub fn close(&self) {
        self.outbox.lock().take();
    }

    /// Where the shim is gone, the inbox reports why.
    fn send(&self, message: &ToShim) -> Result<()> {
        let frame = frame::encode(message).map_err(|error| CallError::failed(format_args!("cannot send {error}")))?;
        let outbox = self.outbox.lock().clone();
        if let Some(outbox) = outbox {
            outbox.blocking_send(frame).ok();
        }
        Ok(())
    }
}

fn silent() -> CallError {
    CallError::new(ErrorKind::Disconnected, "the host does not answer")
}
