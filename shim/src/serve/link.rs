//! The conversation with the controller, which all requests share, and which may go on over several connections.
//!
//! A thread of its own writes to the connection, so that one which is silently dead holds up no state.

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use brine_wire::FromShim;
use brine_wire::backlog::{Backlog, Frame};
use brine_wire::frame::{self, FrameError};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::questions::Questions;
use crate::host::Notify;

/// The progress of quick states is gathered for this long, since each packet costs the host and the controller time.
const GATHERING: Duration = Duration::from_millis(10);
/// How long [`Notify::flush`] waits for a connection that takes nothing.
const STALL: Duration = Duration::from_millis(200);
/// The same before the shim ends.
const LAST_STALL: Duration = Duration::from_secs(2);
/// A controller that has its reply hangs up without a word. A connection that ends later than this was lost.
const HANG_UP_TIME: Duration = Duration::from_secs(2);
/// During a real run the controller speaks every second. After this much silence it may have given the connection up.
const LONG_SILENCE: Duration = Duration::from_millis(2500);
/// In bytes. It is well above what the controller leaves unconfirmed while it keeps up.
const LARGE_BACKLOG: usize = 8 << 20;

/// Counts the connections so far.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Connection(u64);

pub struct Link {
    pub questions: Questions,
    state: Mutex<State>,
    has_output: Condvar,
    has_written: Condvar,
    /// A request has ended, or a connection has come or gone.
    has_changed: Condvar,
}

#[derive(Default)]
struct State {
    sent: Backlog,
    /// How many frames the present connection has taken, and how many have come from the controller.
    written: u64,
    received: u64,
    connection: Connection,
    /// When the present connection ended.
    lost: Option<Instant>,
    /// The writer will look for frames within [`GATHERING`] without being told.
    is_gathering: bool,
    /// The connection has let a flush wait in vain, and has not caught up since.
    is_stalled: bool,
    /// The open requests by id, each with whether it outlives a connection.
    requests: HashMap<u64, bool>,
    /// The last reply to such a request.
    last_reply: Option<LastReply>,
    /// When the controller last spoke on this connection, and when it ended a long silence during such a request.
    heard: Option<Instant>,
    silence_ended: Option<Instant>,
    /// The shim is about to end, and takes no other connection.
    is_closed: bool,
}

#[derive(Clone, Copy)]
struct LastReply {
    /// That of its frame.
    number: u64,
    sent: Instant,
    /// The end of the connection then says nothing of whether it arrived.
    follows_silence: bool,
}

/// What the controller may have missed.
pub struct Unconfirmed {
    pub received: u64,
    /// The number of the first of the frames.
    pub first: u64,
    pub frames: Vec<Frame>,
}

impl Link {
    /// After the identity, which is the first frame that it has received.
    pub fn new() -> Self {
        Self {
            questions: Questions::new(),
            state: Mutex::new(State { received: 1, ..State::default() }),
            has_output: Condvar::new(),
            has_written: Condvar::new(),
            has_changed: Condvar::new(),
        }
    }

    /// Returns the number of its frame.
    pub fn send(&self, message: &FromShim) -> Result<u64, FrameError> {
        let frame = frame::encode(message)?;
        let can_wait =
            matches!(message, FromShim::Started { .. } | FromShim::Finished { .. } | FromShim::Output { .. });
        Ok(self.queue(&mut self.state.lock(), frame, can_wait))
    }

    fn queue(&self, state: &mut State, frame: Vec<u8>, can_wait: bool) -> u64 {
        let number = state.sent.end();
        state.sent.push(frame.into());
        if !can_wait {
            state.is_gathering = false;
        }
        if !state.is_gathering {
            self.has_output.notify_all();
        }
        number
    }

    /// Keeps a frame from being sent over a later connection.
    pub fn withdraw(&self, number: u64) {
        if let Ok(nothing) = frame::encode(&FromShim::Received(0)) {
            self.state.lock().sent.replace(number, nothing.into());
        }
    }

    pub fn confirm(&self, count: u64) {
        self.state.lock().sent.confirm(count);
    }

    /// Bytes have come from the controller.
    pub fn hear(&self) {
        self.questions.hear();
        let mut state = self.state.lock();
        let is_in_run = state.requests.values().any(|outlives_connection| *outlives_connection);
        let before = state.heard.replace(Instant::now());
        if is_in_run && before.is_some_and(|before| before.elapsed() > LONG_SILENCE) {
            state.silence_ended = state.heard;
        }
    }

    pub fn tell_received(&self) {
        let received = self.state.lock().received;
        self.notify(FromShim::Received(received));
    }

    /// False if another connection has taken the place of this one. The frame then comes again over that.
    pub fn count_received(&self, connection: Connection) -> bool {
        let mut state = self.state.lock();
        let is_current = state.connection == connection;
        if is_current {
            state.received += 1;
        }
        is_current
    }
}

/// Its requests.
impl Link {
    pub fn open_request(&self, id: u64, outlives_connection: bool) {
        self.state.lock().requests.insert(id, outlives_connection);
    }

    /// Only the first reply to a request is sent.
    pub fn reply(&self, id: u64, reply: brine_wire::Result<brine_wire::Returned>) {
        let frame = frame::encode(&FromShim::Reply { id, reply }).or_else(|error| {
            let reply = Err(brine_wire::CallError::failed(format_args!("the result cannot be sent: {error}")));
            frame::encode(&FromShim::Reply { id, reply })
        });
        let mut state = self.state.lock();
        if let Some(outlives_connection) = state.requests.remove(&id)
            && let Ok(frame) = frame
        {
            let number = self.queue(&mut state, frame, false);
            if outlives_connection {
                let follows_silence = state.heard.is_some_and(|heard| heard.elapsed() > LONG_SILENCE)
                    || state.silence_ended.is_some_and(|ended| ended.elapsed() < LONG_SILENCE);
                state.last_reply = Some(LastReply { number, sent: Instant::now(), follows_silence });
            }
        }
        if state.lost.is_some() {
            self.has_changed.notify_all();
        }
    }

    pub fn has_request(&self) -> bool {
        !self.state.lock().requests.is_empty()
    }

    pub fn has_lasting_request(&self) -> bool {
        self.state.lock().requests.values().any(|outlives_connection| *outlives_connection)
    }

    /// For work that does not stop when it is told to: the shim ends under it.
    pub fn abandon(&self) {
        self.wait_for_writer(LAST_STALL);
        let mut state = self.state.lock();
        state.requests.clear();
        state.lost.get_or_insert_with(Instant::now);
        self.has_changed.notify_all();
    }
}

/// Its connections.
impl Link {
    pub fn connect(self: &Arc<Self>, output: impl Write + Send + 'static) -> io::Result<Connection> {
        self.start_writer(output, self.state.lock().connection)
    }

    /// Goes on over a new connection, to a controller that has `received` frames. `None` if that cannot be done.
    pub fn attach(
        self: &Arc<Self>,
        mut output: impl Write + Send + 'static,
        received: u64,
    ) -> io::Result<Option<Connection>> {
        let mut state = self.state.lock();
        if state.is_closed || !(state.sent.first()..=state.sent.end()).contains(&received) {
            return Ok(None);
        }
        output.write_all(&frame::encode(&FromShim::Attached(Some(state.received))).map_err(io::Error::other)?)?;
        state.connection.0 += 1;
        state.written = received;
        state.lost = None;
        state.is_stalled = false;
        // The hanging up of this connection is as good a sign as that of the first would have been.
        if let Some(reply) = &mut state.last_reply {
            *reply = LastReply { sent: Instant::now(), follows_silence: false, ..*reply };
        }
        state.heard = Some(Instant::now());
        state.silence_ended = None;
        self.has_output.notify_all();
        self.has_changed.notify_all();
        self.start_writer(output, state.connection).map(Some)
    }

    fn start_writer(
        self: &Arc<Self>,
        output: impl Write + Send + 'static,
        connection: Connection,
    ) -> io::Result<Connection> {
        let link = self.clone();
        // A lost controller shows as the end of the input.
        thread::Builder::new().spawn(move || link.write(output, connection).ok())?;
        Ok(connection)
    }

    fn write(&self, output: impl Write, connection: Connection) -> io::Result<()> {
        let mut output = BufWriter::new(output);
        let mut state = self.state.lock();
        while state.connection == connection {
            // The controller may confirm a frame before this thread has noted that it is written.
            let start = state.written.max(state.sent.first());
            let frames = state.sent.after(start).unwrap_or_default();
            if frames.is_empty() {
                state.is_stalled = false;
                self.has_output.wait(&mut state);
                continue;
            }
            state.is_gathering = true;
            let written = MutexGuard::unlocked(&mut state, || {
                frames.iter().try_for_each(|frame| output.write_all(frame))?;
                output.flush()
            });
            if state.connection == connection {
                state.written = start + frames.len() as u64;
                state.is_stalled |= written.is_err();
                self.has_written.notify_all();
            }
            written?;
            self.has_output.wait_while_for(&mut state, |state| state.is_gathering, GATHERING);
            state.is_gathering = false;
        }
        Ok(())
    }

    fn wait_for_writer(&self, limit: Duration) {
        let mut state = self.state.lock();
        let end = state.sent.end();
        if state.written < end {
            state.is_gathering = false;
            self.has_output.notify_all();
        }
        let is_behind = |state: &mut State| state.written < end && !state.is_stalled;
        if self.has_written.wait_while_for(&mut state, is_behind, limit).timed_out() {
            state.is_stalled = true;
        }
    }

    pub fn is_current(&self, connection: Connection) -> bool {
        self.state.lock().connection == connection
    }

    pub fn is_connected(&self) -> bool {
        self.state.lock().lost.is_none()
    }

    pub fn disconnect(&self, connection: Connection) {
        let mut state = self.state.lock();
        if state.connection == connection {
            state.lost = Some(Instant::now());
            self.has_changed.notify_all();
        }
    }

    /// Waits until there is no connection and no request. Gives the end of a run that the controller has missed.
    pub fn wait_until_done(&self) -> Option<Unconfirmed> {
        let mut state = self.state.lock();
        self.has_changed.wait_while(&mut state, |state| state.lost.is_none() || !state.requests.is_empty());
        let is_missed =
            state.last_reply.zip(state.lost).is_some_and(|(LastReply { number, sent, follows_silence }, lost)| {
                number >= state.sent.first() && (follows_silence || lost < sent || lost > sent + HANG_UP_TIME)
            });
        if is_missed {
            let first = state.sent.first();
            return Some(Unconfirmed { received: state.received, first, frames: state.sent.after(first)? });
        }
        drop(state);
        self.wait_for_writer(LAST_STALL);
        None
    }

    /// Says whether there is one, at the latest `limit` after the last was lost.
    pub fn wait_for_connection(&self, limit: Duration) -> bool {
        let mut state = self.state.lock();
        let Some(lost) = state.lost else { return true };
        !self.has_changed.wait_while_until(&mut state, |state| state.lost == Some(lost), lost + limit).timed_out()
    }

    /// Takes no more connections, unless there is one now.
    pub fn close(&self) -> bool {
        let mut state = self.state.lock();
        state.is_closed = state.lost.is_some();
        state.is_closed
    }
}

impl Notify for Link {
    fn notify(&self, message: FromShim) {
        // A result that is too large to send is missed by the controller, which then fails the run.
        let _ = self.send(&message);
    }

    fn flush(&self) {
        self.wait_for_writer(STALL);
    }

    fn is_behind(&self) -> bool {
        self.state.lock().sent.bytes() > LARGE_BACKLOG
    }
}
