//! Which command a `salt-call` belongs to, and for how long it is answered.

use std::collections::BTreeMap;
use std::sync::Arc;

use brine_wire::{Context, Level, Result};
use parking_lot::{Mutex, RwLock};

use super::{Call, FAILED, PROGRAM, Reply, TICKET_VARIABLE, answer, socket};
use crate::Host;
use crate::host::os;
use crate::host::process::SYSTEM_PATH;

/// The tickets of all requests in progress.
static ISSUED: Mutex<BTreeMap<String, Arc<Ticket>>> = Mutex::new(BTreeMap::new());

/// Those of one request of the controller's. They hold until it ends, also for commands left in the background.
#[derive(Default)]
pub struct Tickets {
    /// Each call holds it for reading.
    has_ended: RwLock<bool>,
}

struct Ticket {
    /// As the command's `salt-call` sees it.
    host: Host,
    request: Arc<Tickets>,
    /// Each call that runs states holds it for reading.
    has_command_ended: RwLock<bool>,
}

/// Lasts as long as its command. Dropping it waits for the state runs that the command started.
pub struct Loan(Arc<Ticket>);

impl Drop for Loan {
    fn drop(&mut self) {
        *self.0.has_command_ended.write() = true;
    }
}

impl Tickets {
    /// Adds to a command's `variables` what it needs to find `salt-call`, and if it runs as the shim's user, to be answered.
    ///
    /// Most commands never use it, so a host where it cannot be provided runs them all the same.
    pub fn lend(
        self: &Arc<Self>,
        host: Host,
        is_own_user: bool,
        variables: &mut BTreeMap<String, String>,
    ) -> Option<Loan> {
        let key = match put_on_path(variables).and_then(|()| new_key()) {
            Ok(key) => key,
            Err(error) => {
                host.log(Level::Info, format!("commands have no {PROGRAM}: {error}"));
                return None;
            }
        };
        if !is_own_user {
            return None;
        }
        let ticket = Arc::new(Ticket { host, request: self.clone(), has_command_ended: RwLock::new(false) });
        ISSUED.lock().insert(key.clone(), ticket.clone());
        variables.insert(TICKET_VARIABLE.into(), key);
        Some(Loan(ticket))
    }

    /// Waits for the calls in progress, since the controller hears no question of a request that has its reply.
    pub fn end(self: &Arc<Self>) {
        *self.has_ended.write() = true;
        ISSUED.lock().retain(|_, ticket| !Arc::ptr_eq(&ticket.request, self));
    }
}

/// It comes last, so that a Salt which the command itself installs is found first.
fn put_on_path(variables: &mut BTreeMap<String, String>) -> Result<()> {
    let folder = socket::open()?;
    let before = variables.get("PATH").filter(|path| !path.is_empty()).map_or(SYSTEM_PATH, String::as_str);
    variables.insert("PATH".into(), format!("{before}:{}", folder.display()));
    Ok(())
}

fn new_key() -> Result<String> {
    os::random_bytes::<16>().map(hex::encode).context(|| "cannot make a ticket")
}

pub fn redeem(call: &Call) -> Reply {
    if call.ticket.is_empty() {
        let problem = format!("brine answers only the commands of its own run, which must keep ${TICKET_VARIABLE}");
        return Reply::failure(FAILED, problem);
    }
    let ended = || Reply::failure(FAILED, "the brine run that started this command has ended");
    let Some(ticket) = ISSUED.lock().get(&call.ticket).cloned() else { return ended() };
    // A call that is waited for may itself run a command that calls.
    let has_ended = ticket.request.has_ended.read_recursive();
    if *has_ended {
        return ended();
    }
    answer::reply_to(&ticket.host, call, &ticket.has_command_ended)
}
