//! The `salt-call` that the user's commands find on a host which has none.
//!
//! It is a script on their PATH (`host::launcher`) that starts this executable as a `client`. That passes its words
//! to the shim over a `socket`, with the ticket that its command was given. The shim then makes the call (`answer`)
//! as the command's own state or function would, so it has the host's rights and no others.

mod answer;
mod client;
mod options;
mod socket;
mod tickets;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use client::run as run_client;
pub use socket::close;
pub use tickets::{Loan, Tickets};

pub const PROGRAM: &str = "salt-call";
/// The first argument of this executable when it is the client.
pub const CLIENT_FLAG: &str = "--salt-call";
/// Holds a command's ticket.
const TICKET_VARIABLE: &str = "BRINE_SALT_CALL";
const OTHER_USER: &str = "brine answers only the user that it runs as; run this command without runas, su or sudo";

/// Salt's exit statuses.
const FAILED: u8 = 1;
const BAD_USAGE: u8 = 64;
const NO_PERMISSION: u8 = 77;
const UNKNOWN_FUNCTION: u8 = 255;

#[derive(Serialize, Deserialize)]
struct Call {
    ticket: String,
    words: Vec<String>,
    folder: Option<PathBuf>,
    umask: u32,
}

#[derive(Default, Serialize, Deserialize)]
struct Reply {
    stdout: String,
    stderr: String,
    status: u8,
}

impl Reply {
    fn failure(status: u8, cause: impl std::fmt::Display) -> Self {
        Self { stdout: String::new(), stderr: format!("{PROGRAM}: {cause}\n"), status }
    }
}
