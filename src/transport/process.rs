//! A command that runs on a host, whether through SSH or as a child process.

use std::fmt;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use brine_wire::lines::LineBuffer;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::task::JoinHandle;

use super::RawOutput;
use super::error::{Result, TransportError};

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;
/// Sees a command's lines as they come.
pub type Watcher<'a> = &'a (dyn Fn(&str) + Sync);

/// How much a pipe between two tasks holds. It takes only the memory that it uses.
pub const PIPE_CAPACITY: usize = 256 << 10;
/// A host is not trusted to stop talking.
const OUTPUT_LIMIT: u64 = 256 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pty {
    None,
    /// Line by line, so that the input can end.
    Text,
    /// Every byte passes unchanged.
    Binary,
}

pub struct Process {
    pub stdin: Writer,
    pub stdout: Reader,
    pub stderr: Reader,
    pub exit: JoinHandle<Exit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(i32),
    /// The name, without `SIG`. The system's ssh does not tell it.
    Signal(Option<String>),
    Refused,
    Lost(String),
}

/// The signals whose numbers are the same on every Unix.
const SIGNALS: [(i32, &str); 11] = [
    (1, "HUP"),
    (2, "INT"),
    (3, "QUIT"),
    (4, "ILL"),
    (5, "TRAP"),
    (6, "ABRT"),
    (8, "FPE"),
    (9, "KILL"),
    (11, "SEGV"),
    (13, "PIPE"),
    (15, "TERM"),
];

impl Exit {
    pub async fn of(task: JoinHandle<Exit>) -> Self {
        task.await.unwrap_or_else(|error| Self::Lost(error.to_string()))
    }

    fn of_child(status: std::process::ExitStatus) -> Self {
        let Some(signal) = status.signal() else { return Self::Status(status.code().unwrap_or(255)) };
        let known = SIGNALS.iter().find(|(number, _)| *number == signal);
        Self::Signal(Some(known.map_or_else(|| signal.to_string(), |(_, name)| (*name).into())))
    }

    /// The status as a shell would report it, if the command ended at all.
    fn shell_status(&self) -> Option<i32> {
        match self {
            Self::Status(status) => Some(*status),
            Self::Signal(signal) => {
                let known = SIGNALS.iter().find(|(_, name)| Some(*name) == signal.as_deref());
                Some(known.map_or(255, |(number, _)| 128 + number))
            }
            Self::Refused | Self::Lost(_) => None,
        }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => write!(f, "exited with status {status}"),
            Self::Signal(Some(name)) => write!(f, "was killed by SIG{name}"),
            Self::Signal(None) => write!(f, "was killed by a signal"),
            Self::Refused => write!(f, "was refused by the server"),
            Self::Lost(cause) => write!(f, "lost its connection ({cause})"),
        }
    }
}

impl Process {
    pub fn spawn_local(command: &str) -> io::Result<Self> {
        let mut child = tokio::process::Command::new("/bin/sh")
            .args(["-c", command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // As on a remote host, Ctrl-C reaches only the controller.
            .process_group(0)
            .spawn()?;
        let stdin = closing_on_shutdown(child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let stderr = child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let exit = tokio::spawn(async move {
            child.wait().await.map_or_else(|error| Exit::Lost(error.to_string()), Exit::of_child)
        });
        Ok(Self { stdin, stdout: Box::new(stdout), stderr: Box::new(stderr), exit })
    }

    /// Sends `input`, and collects all that the command prints.
    pub async fn finish(self, input: &[u8]) -> Result<RawOutput> {
        self.finish_watched(input, None).await
    }

    pub async fn finish_watched(self, input: &[u8], watcher: Option<Watcher<'_>>) -> Result<RawOutput> {
        let Self { mut stdin, stdout, stderr, exit } = self;
        let send = async move {
            // A command is free to exit without reading.
            stdin.write_all(input).await.ok();
            Ok(())
        };
        let ((), stdout, stderr) = tokio::try_join!(send, read_all(stdout, watcher), read_all(stderr, watcher))
            .map_err(|error| TransportError::Connection(error.to_string()))?;
        let exit = Exit::of(exit).await;
        let status = exit.shell_status().ok_or_else(|| TransportError::Connection(format!("the command {exit}")))?;
        Ok(RawOutput { stdout, stderr, status })
    }
}

/// Shutting a pipe down does not close it; only dropping it does.
pub fn closing_on_shutdown(mut pipe: impl AsyncWrite + Send + Unpin + 'static) -> Writer {
    let (writer, mut written) = tokio::io::duplex(PIPE_CAPACITY);
    tokio::spawn(async move { tokio::io::copy(&mut written, &mut pipe).await });
    Box::new(writer)
}

async fn read_all(mut reader: Reader, watcher: Option<Watcher<'_>>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut lines = LineBuffer::default();
    loop {
        let count = reader.read_buf(&mut bytes).await?;
        if bytes.len() as u64 > OUTPUT_LIMIT {
            return Err(io::Error::other(format!("the command printed more than {} MB", OUTPUT_LIMIT >> 20)));
        }
        if let Some(watcher) = watcher {
            watcher(&if count == 0 { lines.finish() } else { lines.push(&bytes[bytes.len() - count..]) });
        }
        if count == 0 {
            return Ok(bytes);
        }
    }
}

/// The last few kilobytes of a stream.
#[derive(Default)]
pub struct Tail(pub Vec<u8>);

impl Tail {
    const LENGTH: usize = 8 << 10;

    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
        self.0.drain(..self.0.len().saturating_sub(Self::LENGTH));
    }

    /// Reads until the stream ends. What it has read stays if it is cancelled.
    pub async fn follow(&mut self, reader: &mut (impl AsyncRead + Unpin)) {
        let mut buffer = [0; 1024];
        while let Ok(count @ 1..) = reader.read(&mut buffer).await {
            self.push(&buffer[..count]);
        }
    }

    /// Forgets the first `marker`, and says whether there was one.
    pub fn remove(&mut self, marker: &str) -> bool {
        let Some(start) = find(&self.0, marker.as_bytes()) else { return false };
        self.0.drain(start..start + marker.len());
        true
    }

    pub fn text(&self) -> String {
        super::error::printable(&self.0)
    }
}

pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    haystack.windows(needle.len()).position(|window| window == needle)
}

/// A command line that sh, csh and fish all split into exactly these words.
pub fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let mut line = String::from("exec");
    for word in words {
        if word.contains(['\n', '\0']) {
            return Err(TransportError::Bootstrap(format!("the setting {word:?} must be one line of text")));
        }
        line.push_str(" '");
        for character in word.chars() {
            match character {
                // Only outside quotes do all shells read these alike.
                '\'' | '\\' | '!' => line.extend(['\'', '\\', character, '\'']),
                _ => line.push(character),
            }
        }
        line.push('\'');
    }
    Ok(line)
}
