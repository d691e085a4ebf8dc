//! The conversation with one shim. Callers block; the connection's tasks do not.

mod inbox;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, mpsc};

use brine_data::Dict;
use brine_wire::{Answer, CallError, Identity, Question, Request, Result, Returned, StateResult, ToShim, frame};
use parking_lot::Mutex;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::runtime::Handle;
use tokio::sync::{mpsc as bounded, watch};

use crate::transport::ShimProcess;
use inbox::{Inbox, Weight};

/// How many frames may wait for the connection.
const OUTBOX_LENGTH: usize = 8;

pub struct Session {
    outbox: Mutex<Option<bounded::Sender<Vec<u8>>>>,
    inbox: Arc<Inbox>,
    last_id: AtomicU64,
    grains_wanted: OnceLock<Result<()>>,
    /// Set once `_grains` have run in this shim.
    pub custom_grains: OnceLock<Result<()>>,
}

/// What a request gives rise to before its reply.
pub trait Listener {
    fn answer(&mut self, question: Question) -> Result<Answer>;
    fn started(&mut self, _state: String) {}
    fn finished(&mut self, _result: StateResult) {}
}

enum Event {
    Question(u64, Question),
    Started(String),
    Finished(Box<StateResult>),
    Reply(Result<Returned>),
}

impl Session {
    /// When `interrupted` turns true, the shim is told to start no further state.
    pub fn start(
        runtime: &Handle,
        shim: ShimProcess,
        identity: Identity,
        interrupted: watch::Receiver<bool>,
    ) -> Result<Self> {
        let (outbox, frames) = bounded::channel(OUTBOX_LENGTH);
        let writer = runtime.spawn(write(shim.input, frames, interrupted)).abort_handle();
        let inbox = Arc::new(Inbox::new(&identity));
        runtime.spawn(inbox.clone().receive(shim.output, shim.ending, writer));
        let session = Self {
            outbox: Mutex::new(Some(outbox)),
            inbox,
            last_id: AtomicU64::new(0),
            grains_wanted: OnceLock::new(),
            custom_grains: OnceLock::new(),
        };
        session.send(&ToShim::Identity(identity))?;
        Ok(session)
    }

    /// Waits for the reply, and meanwhile serves the shim's questions on this thread.
    pub fn request(&self, request: Request, listener: &mut dyn Listener) -> Result<Returned> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        let (sender, events) = mpsc::channel::<(Event, Weight)>();
        self.inbox.expect(id, sender)?;
        self.send(&ToShim::Request { id, request })?;
        // Results stay in memory until the run ends, so they go on counting against the host's limit.
        let mut held = Vec::new();
        for (event, weight) in events {
            match event {
                Event::Reply(reply) => return reply,
                Event::Started(state) => listener.started(state),
                Event::Finished(result) => {
                    listener.finished(*result);
                    held.push(weight);
                }
                Event::Question(id, question) => {
                    let answer = listener.answer(question);
                    // An answer may be too large for a frame. The shim is then told so, as it would wait for ever.
                    if let Err(error) = self.send(&ToShim::Answer { id, answer }) {
                        self.send(&ToShim::Answer { id, answer: Err(error) })?;
                    }
                }
            }
        }
        Err(self.inbox.ending())
    }

    /// The latest grains, and the names of those that the shim has not looked up yet.
    pub fn grains(&self) -> Result<(Arc<Dict>, Arc<[String]>)> {
        self.grains_wanted.get_or_init(|| self.send(&ToShim::WantGrains)).clone()?;
        self.inbox.grains()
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

async fn write(
    mut input: Box<dyn AsyncWrite + Send + Unpin>,
    mut frames: bounded::Receiver<Vec<u8>>,
    mut interrupted: watch::Receiver<bool>,
) -> std::io::Result<()> {
    // The identity must be the first message, so an interrupt waits until one frame has gone.
    let mut identified = false;
    let mut interrupt_sent = false;
    loop {
        let frame = tokio::select! {
            biased;
            true = async { interrupted.wait_for(|yes| *yes).await.is_ok() }, if identified && !interrupt_sent => {
                interrupt_sent = true;
                frame::encode(&ToShim::Interrupt).ok()
            }
            frame = frames.recv() => frame,
        };
        let Some(frame) = frame else { return input.shutdown().await };
        input.write_all(&frame).await?;
        input.flush().await?;
        identified = true;
    }
}
