//! Carries the protocol over a pty, which has no end of input and mixes stderr into the output.
//!
//! Bytes travel in chunks, each after its length as two big-endian bytes. An empty chunk ends the
//! input. A chunk of output also starts with a mark, and the controller takes the rest for stderr.

use std::fs::File;
use std::io::{self, Read, Write};

use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};

pub fn make_raw(terminal: &File) -> io::Result<()> {
    // A server may refuse the pty, and a pipe is raw already.
    let Ok(mut modes) = tcgetattr(terminal) else { return Ok(()) };
    modes.make_raw();
    Ok(tcsetattr(terminal, OptionalActions::Now, &modes)?)
}

pub struct Input {
    chunk: io::Take<File>,
    ended: bool,
}

impl Input {
    pub fn new(terminal: File) -> Self {
        Self { chunk: terminal.take(0), ended: false }
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.limit() == 0 && !self.ended {
            let mut length = [0; 2];
            self.chunk.get_mut().read_exact(&mut length)?;
            self.chunk.set_limit(u16::from_be_bytes(length).into());
            self.ended = self.chunk.limit() == 0;
        }
        self.chunk.read(buffer)
    }
}

pub struct Output {
    terminal: File,
    mark: Vec<u8>,
}

impl Output {
    pub fn new(terminal: File, mark: Vec<u8>) -> Self {
        Self { terminal, mark }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = u16::try_from(bytes.len()).unwrap_or(u16::MAX);
        // One write, because the kernel lets no other writer of the terminal into the middle of it.
        self.terminal.write_all(&[&self.mark[..], &length.to_be_bytes(), &bytes[..length.into()]].concat())?;
        Ok(length.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
