//! The shim's main loop: reads frames, and gives each request a thread.
//!
//! A real run outlives the connection that brought it. The controller then starts another shim, which relays its new
//! connection to this one (`handover`), or, if this one has ended, sends what it left on disk (`parting`).

mod handover;
mod link;
mod parting;
mod questions;
mod reads;
mod work;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Duration;

use brine_wire::backlog::CONFIRM_AFTER_BYTES;
use brine_wire::frame::{self, FrameError};
use brine_wire::{FromShim, Identity, Lifeline, ToShim};

use crate::host::{boot, files};
use crate::{Machine, journal};
use link::{Connection, Link};
pub(crate) use work::STACK_SIZE;

/// How long after the loss of its connection a shim stays, if it cannot leave its results on disk.
const LINGER: Duration = Duration::from_secs(5);
const BUFFER_SIZE: usize = 1 << 16;

/// Returns when the input ends and the work in hand is done.
pub fn serve(mut input: impl Read + Send + 'static, output: impl Write + Send + 'static) -> io::Result<()> {
    // A buffer of one byte reads nothing beyond the first frame.
    match frame::read(&mut BufReader::with_capacity(1, &mut input)).map_err(io::Error::other)? {
        Some(ToShim::Identity(identity)) => Server::new(identity).serve(input, output),
        Some(ToShim::Attach { lifeline, received }) => handover::relay(lifeline, received, input, output),
        _ => Ok(()),
    }
}

struct Server {
    link: Arc<Link>,
    machine: Arc<Machine>,
    /// Set by the first request that outlives its connection.
    lifeline: OnceLock<Lifeline>,
    /// How the controller broke the protocol.
    fault: OnceLock<FrameError>,
}

impl Server {
    fn new(identity: Identity) -> Arc<Self> {
        let link = Arc::new(Link::new());
        let machine = Machine::new(identity, link.clone());
        Arc::new(Self { link, machine, lifeline: OnceLock::new(), fault: OnceLock::new() })
    }

    fn serve(
        self: Arc<Self>,
        input: impl Read + Send + 'static,
        output: impl Write + Send + 'static,
    ) -> io::Result<()> {
        self.machine.notify(FromShim::Hello(boot::current()));
        let connection = self.link.connect(output)?;
        // The input may never end, while a later connection takes its place.
        let reader = self.clone();
        thread::Builder::new().spawn(move || reader.read(input, connection))?;

        self.wait_for_the_end();
        if self.machine.identity.wipe && !self.machine.is_rebooting() {
            journal::wipe()?;
            files::wipe_cache()?;
        }
        self.fault.get().map_or(Ok(()), |fault| Err(io::Error::other(fault.to_string())))
    }

    fn wait_for_the_end(&self) {
        while let Some(unconfirmed) = self.link.wait_until_done() {
            // After Ctrl-C the controller does not come back.
            let Some(lifeline) = self.lifeline.get().filter(|_| !self.machine.is_interrupted()) else { break };
            let may_write = self.machine.keeps_journal() && !self.machine.identity.wipe;
            if may_write && parting::store(*lifeline, &unconfirmed).is_ok() {
                if self.link.close() {
                    return;
                }
                parting::discard(*lifeline);
            } else if !self.link.wait_for_connection(LINGER) && self.link.close() {
                return;
            }
        }
    }

    /// Serves one connection, until it ends or another takes its place.
    fn read(self: &Arc<Self>, input: impl Read, connection: Connection) {
        let input = BufReader::with_capacity(BUFFER_SIZE, Heard { input, link: &self.link, unconfirmed: 0 });
        match self.receive(input, connection) {
            Ok(()) | Err(FrameError::Io(_)) => {}
            Err(fault) => {
                self.machine.interrupt();
                let _ = self.fault.set(fault);
            }
        }
        if self.link.is_current(connection) {
            self.machine.run_lock.set_abandoned(true);
            // Anything but a real run ends with the state or the call that it is in.
            if !self.link.has_lasting_request() && self.link.has_request() {
                self.machine.interrupt();
            }
            self.link.disconnect(connection);
        }
    }

    fn receive(self: &Arc<Self>, mut input: impl BufRead, connection: Connection) -> Result<(), FrameError> {
        while let Some(message) = frame::read(&mut input)? {
            if !self.link.count_received(connection) {
                break;
            }
            match message {
                ToShim::Request { id, request, time_left, lifeline } => {
                    if let Some(lifeline) = lifeline {
                        self.lifeline.get_or_init(|| self.listen(lifeline));
                    }
                    work::start(self, id, request, time_left)?;
                }
                ToShim::Answer { id, answer } => self.link.questions.answer(id, answer),
                ToShim::Received(count) => self.link.confirm(count),
                // The machine sends its grains when it collects them. A thread does that, so that this one goes on reading.
                ToShim::WantGrains => {
                    let machine = self.machine.clone();
                    thread::Builder::new().spawn(move || machine.grains())?;
                }
                ToShim::Interrupt => self.machine.interrupt(),
                ToShim::Identity(_) | ToShim::Attach { .. } => {
                    return Err(FrameError::Malformed("a second greeting".into()));
                }
            }
        }
        Ok(())
    }

    /// Where that fails, the run goes on all the same, and its results can be fetched once it has ended.
    fn listen(self: &Arc<Self>, lifeline: Lifeline) -> Lifeline {
        let server = self.clone();
        let _ = handover::listen(lifeline, move |stream, received| {
            let output = stream.try_clone()?;
            if let Some(connection) = server.link.attach(output, received)? {
                server.machine.run_lock.set_abandoned(false);
                server.read(stream, connection);
            }
            Ok(())
        });
        lifeline
    }
}

/// Tells the link of all that arrives, also within a large frame.
struct Heard<'a, R> {
    input: R,
    link: &'a Link,
    /// In bytes.
    unconfirmed: u64,
}

impl<R: Read> Read for Heard<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unconfirmed > CONFIRM_AFTER_BYTES {
            self.unconfirmed = 0;
            self.link.tell_received();
        }
        let count = self.input.read(buffer)?;
        if count > 0 {
            self.unconfirmed += count as u64;
            self.link.hear();
        }
        Ok(count)
    }
}
