//! This executable as `salt-call`: it passes its words to the shim, and prints the reply.

use std::ffi::OsString;
use std::io::{self, BufReader, Write};
use std::process::ExitCode;

use brine_wire::{Context, Result, fail, frame};

use super::{Call, FAILED, OTHER_USER, Reply, TICKET_VARIABLE};
use crate::host::os;
use crate::host::umask::Umask;

/// `args` are the name of the shim's socket, and then the user's words.
pub fn run(args: &[OsString]) -> ExitCode {
    let reply = ask(args).unwrap_or_else(|error| Reply::failure(FAILED, error));
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    match io::stdout().write_all(reply.stdout.as_bytes()).and_then(|()| io::stdout().flush()) {
        // A reader that closed its pipe has seen what it wanted.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            let _ = io::stderr().write_all(Reply::failure(FAILED, error).stderr.as_bytes());
            FAILED.into()
        }
        _ => reply.status.into(),
    }
}

fn ask(args: &[OsString]) -> Result<Reply> {
    let args: Option<Vec<_>> = args.iter().map(|arg| arg.to_str().map(String::from)).collect();
    let args = args.context(|| "an argument is not UTF-8")?;
    let (socket, words) = args.split_first().context(|| "the name of the socket is missing")?;
    let call = Call {
        ticket: std::env::var(TICKET_VARIABLE).unwrap_or_default(),
        words: words.into(),
        folder: std::env::current_dir().ok().filter(|folder| folder.to_str().is_some()),
        umask: Umask::current().0,
    };

    let mut stream = os::connect(socket).context(|| "cannot reach the brine run that provides it")?;
    // Once the shim is gone any user can take the socket's name, and the words may hold a secret.
    if !os::is_own_peer(&stream) {
        fail!("{OTHER_USER}");
    }
    let request = frame::encode(&call).context(|| "cannot send the call")?;
    stream.write_all(&request).context(|| "cannot send the call")?;
    let reply = frame::read(&mut BufReader::new(stream)).context(|| "cannot read the reply")?;
    reply.context(|| "the brine run ended before it replied, so the call's result is not known")
}
