//! The shim's one socket and one launcher for `salt-call`. Neither exists before the first command.

use std::io::{self, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::thread;

use brine_wire::{Context, Result, frame};
use parking_lot::Mutex;

use super::{CLIENT_FLAG, Call, FAILED, NO_PERMISSION, OTHER_USER, PROGRAM, Reply, tickets};
use crate::host::launcher::Launcher;
use crate::host::os;
use crate::serve::STACK_SIZE;

struct Service {
    socket: Option<String>,
    launcher: Option<Launcher>,
}

static SERVICE: Mutex<Service> = Mutex::new(Service { socket: None, launcher: None });

/// The folder that holds a working `salt-call`.
pub fn open() -> Result<PathBuf> {
    let service = &mut *SERVICE.lock();
    // A state may have removed it.
    if let Some(launcher) = service.launcher.as_ref().filter(|launcher| launcher.exists()) {
        return Ok(launcher.folder().into());
    }
    service.launcher = None;

    let socket = match &service.socket {
        Some(socket) => socket,
        None => service.socket.insert(listen().context(|| "cannot listen on a socket")?),
    };
    let launcher = Launcher::create(PROGRAM, &script(socket)?)?;
    Ok(service.launcher.insert(launcher).folder().into())
}

/// For the end of the shim.
pub fn close() {
    SERVICE.lock().launcher = None;
}

/// Other users cannot run the shim's executable, so the script itself tells them why they get no answer.
fn script(socket: &str) -> Result<String> {
    let shim = std::env::current_exe().context(|| "cannot find the shim's executable")?;
    let client = shell_words::join([&shim.to_string_lossy(), CLIENT_FLAG, socket]);
    let refusal = format!("echo '{PROGRAM}: {OTHER_USER}' >&2; exit {NO_PERMISSION}");
    Ok(format!("#!/bin/sh\n[ -O \"$0\" ] || {{ {refusal}; }}\nexec {client} \"$@\"\n"))
}

/// Returns the socket's name. Any user can connect to it, and only the shim's own is heard.
fn listen() -> io::Result<String> {
    let name = format!("brine-{PROGRAM}-{}", hex::encode(os::random_bytes::<16>()?));
    let listener = os::listen(&name)?;
    thread::Builder::new().spawn(move || {
        for stream in listener.incoming().map_while(Result::ok).filter(os::is_own_peer) {
            // A client that gets no reply says so.
            let _ = thread::Builder::new().stack_size(STACK_SIZE).spawn(move || serve(stream));
        }
    })?;
    Ok(name)
}

fn serve(mut stream: UnixStream) -> io::Result<()> {
    let Some(call) = frame::read::<Call>(&mut BufReader::new(&stream)).map_err(io::Error::other)? else {
        return Ok(());
    };
    let reply = frame::encode(&tickets::redeem(&call))
        .or_else(|error| frame::encode(&Reply::failure(FAILED, format_args!("cannot send {error}"))));
    stream.write_all(&reply.map_err(io::Error::other)?)
}
