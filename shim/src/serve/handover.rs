//! Hands a new connection to the shim that is carrying out a run, through a socket that is no file.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use brine_wire::{FromShim, Lifeline, frame};

use super::parting;
use crate::host::os;

fn name(lifeline: Lifeline) -> String {
    format!("brine-{lifeline}")
}

/// Calls `serve` on a thread for each connection, with how many frames its controller has.
pub fn listen(
    lifeline: Lifeline,
    serve: impl Fn(UnixStream, u64) -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<()> {
    let listener = os::listen(&name(lifeline))?;
    let serve = Arc::new(serve);
    thread::Builder::new().spawn(move || {
        for mut stream in listener.incoming().map_while(Result::ok).filter(os::is_own_peer) {
            let serve = serve.clone();
            let _ = thread::Builder::new().spawn(move || {
                let mut received = [0; 8];
                stream.read_exact(&mut received)?;
                serve(stream, u64::from_be_bytes(received))
            });
        }
    })?;
    Ok(())
}

/// Passes bytes both ways between the controller and the shim of that conversation, for as long as it lasts.
pub fn relay(
    lifeline: Lifeline,
    received: u64,
    mut input: impl Read + Send + 'static,
    mut output: impl Write,
) -> io::Result<()> {
    let Some(mut from_shim) = reach(lifeline, received) else {
        let frames = match parting::take(lifeline, received) {
            Some(frames) => frames,
            None => frame::encode(&FromShim::Attached(None)).map_err(io::Error::other)?,
        };
        return output.write_all(&frames);
    };

    let mut to_shim = from_shim.get_ref().try_clone()?;
    thread::Builder::new().spawn(move || {
        let _ = pass_on(&mut input, &mut to_shim);
        to_shim.shutdown(Shutdown::Write)
    })?;
    pass_on(&mut from_shim, &mut output)
}

/// With types that it knows, `io::copy` splices, and a splice that waits for a socket keeps the pipe locked.
fn pass_on(from: &mut dyn Read, to: &mut dyn Write) -> io::Result<()> {
    io::copy(from, to).map(drop)
}

/// `None` if that shim has ended, or is ending.
fn reach(lifeline: Lifeline, received: u64) -> Option<BufReader<UnixStream>> {
    let mut stream = os::connect(&name(lifeline)).ok().filter(os::is_own_peer)?;
    stream.write_all(&received.to_be_bytes()).ok()?;
    let mut stream = BufReader::new(stream);
    let has_answered = !stream.fill_buf().ok()?.is_empty();
    has_answered.then_some(stream)
}
