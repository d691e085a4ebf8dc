//! The client's side of a ControlMaster's socket, as OpenSSH's PROTOCOL.mux describes it.
//!
//! An ssh in between would cost a process for each command, and hide a refusal and a lost connection behind status 255.

use std::io::{self, IoSlice};
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::path::Path;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};
use tokio::io::{AsyncReadExt, AsyncWriteExt, Interest};
use tokio::net::UnixStream;

use crate::transport::ssh::options::Forward;

const VERSION: u32 = 4;
const HELLO: u32 = 1;
const NEW_SESSION: u32 = 0x1000_0002;
const ALIVE_CHECK: u32 = 0x1000_0004;
const TERMINATE: u32 = 0x1000_0005;
const OPEN_FORWARD: u32 = 0x1000_0006;
const CLOSE_FORWARD: u32 = 0x1000_0007;
const OK: u32 = 0x8000_0001;
const EXIT_STATUS: u32 = 0x8000_0004;
const SESSION_OPENED: u32 = 0x8000_0006;

const REMOTE_FORWARD: u32 = 2;
const NO_ESCAPE_CHARACTER: u32 = u32::MAX;
/// One request is open at a time, so all have this id.
const REQUEST: u32 = 0;
const MAX_REPLY: u32 = 256 << 10;

/// One connection to the master. It carries one command at most, and closing it ends that command.
pub struct Control(UnixStream);

pub struct Command<'a> {
    pub line: &'a str,
    pub wants_terminal: bool,
    pub wants_agent: bool,
    /// The master passes on those that its own `SendEnv` names.
    pub environment: &'a [(String, String)],
    /// stdin, stdout and stderr.
    pub streams: [BorrowedFd<'a>; 3],
}

impl Control {
    pub async fn open(socket: &Path) -> io::Result<Self> {
        let mut control = Self(UnixStream::connect(socket).await?);
        control.0.write_all(&Packet::of(&[HELLO, VERSION]).finish()).await?;
        match control.reply().await?[..] {
            [HELLO, VERSION, ..] => Ok(control),
            _ => Err(io::Error::other("it speaks another protocol")),
        }
    }

    /// Says whether the server opened a session for it.
    pub async fn start(&mut self, command: Command<'_>) -> io::Result<bool> {
        let (wants_x11, is_subsystem) = (false, false);
        let flags = [command.wants_terminal, wants_x11, command.wants_agent, is_subsystem].map(u32::from);
        let mut packet = Packet::of(&[NEW_SESSION, REQUEST]).text("").numbers(&flags).numbers(&[NO_ESCAPE_CHARACTER]);
        packet = packet.text("dumb").text(command.line);
        for (name, value) in command.environment {
            packet = packet.text(&format!("{name}={value}"));
        }
        self.0.write_all(&packet.finish()).await?;
        for stream in command.streams {
            self.0.async_io(Interest::WRITABLE, || self.pass(stream)).await?;
        }
        Ok(self.reply().await?.first() == Some(&SESSION_OPENED))
    }

    /// Waits for the end of the command. One that a signal killed, or whose connection was lost, has no status.
    pub async fn exit_status(&mut self) -> Option<u32> {
        let mut status = None;
        while let Ok(reply) = self.reply().await {
            if let [EXIT_STATUS, _session, number] = reply[..] {
                status = Some(number);
            }
        }
        status
    }

    pub async fn is_alive(&mut self) -> bool {
        self.0.write_all(&Packet::of(&[ALIVE_CHECK, REQUEST]).finish()).await.is_ok() && self.reply().await.is_ok()
    }

    pub async fn open_forward(&mut self, forward: &Forward) -> io::Result<bool> {
        self.0.write_all(&about_forward(OPEN_FORWARD, forward)).await?;
        Ok(self.reply().await?.first() == Some(&OK))
    }

    /// Like `end_master`, this does not wait: it is for a value that is being dropped.
    pub fn close_forward(&self, forward: &Forward) {
        rustix::io::write(&self.0, &about_forward(CLOSE_FORWARD, forward)).ok();
    }

    pub fn end_master(&self) {
        rustix::io::write(&self.0, &Packet::of(&[TERMINATE, REQUEST]).finish()).ok();
    }

    fn pass(&self, stream: BorrowedFd) -> io::Result<usize> {
        let streams = [stream];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut rights = SendAncillaryBuffer::new(&mut space);
        rights.push(SendAncillaryMessage::ScmRights(&streams));
        Ok(sendmsg(&self.0, &[IoSlice::new(&[0])], &mut rights, SendFlags::empty())?)
    }

    /// The numbers that it starts with are all that brine reads of one.
    async fn reply(&mut self) -> io::Result<Vec<u32>> {
        let length = self.0.read_u32().await?;
        if length > MAX_REPLY {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bytes = vec![0; length as usize];
        self.0.read_exact(&mut bytes).await?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_be_bytes).collect())
    }
}

fn about_forward(request: u32, forward: &Forward) -> Vec<u8> {
    let bind = if forward.bind.is_empty() { "*" } else { &forward.bind };
    let (host, port) = &forward.destination;
    let listening = Packet::of(&[request, REQUEST, REMOTE_FORWARD]).text(bind).numbers(&[forward.port.into()]);
    listening.text(host).numbers(&[(*port).into()]).finish()
}

struct Packet(Vec<u8>);

impl Packet {
    fn of(numbers: &[u32]) -> Self {
        Self(Vec::new()).numbers(numbers)
    }

    fn numbers(mut self, numbers: &[u32]) -> Self {
        self.0.extend(numbers.iter().flat_map(|number| number.to_be_bytes()));
        self
    }

    fn text(self, text: &str) -> Self {
        self.bytes(text.as_bytes())
    }

    fn bytes(self, bytes: &[u8]) -> Self {
        let mut packet = self.numbers(&[bytes.len() as u32]);
        packet.0.extend(bytes);
        packet
    }

    fn finish(self) -> Vec<u8> {
        Self::of(&[]).bytes(&self.0).0
    }
}
