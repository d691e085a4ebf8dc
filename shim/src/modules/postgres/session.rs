//! One psql for the reads of states that follow each other. Each query still goes to the server.
//!
//! There is never more than one, so a run needs no more connections than with a psql for each query.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use brine_data::Dict;
use brine_wire::{CallError, Result};

use super::Separators;
use crate::Probe;
use crate::host::dialogue::{Dialogue, LONGEST_QUESTION};
use crate::host::findings::Lease;
use crate::host::process::{Command, Output};

/// Short, since an open session holds up whoever else would drop its database or stop the server.
const LIFE: Duration = Duration::from_secs(1);
/// The rest of a question is the command that marks the end of its answer.
const LONGEST_SQL: usize = LONGEST_QUESTION - 100;

struct Session {
    /// As it was before it got its separators.
    command: Command,
    separators: Separators,
    psql: Dialogue,
}

/// Set once psql has not answered while its input was open, so that later queries of the run do not wait for that.
#[derive(Default)]
struct IsUnfit(AtomicBool);

/// `None` where the query needs a psql of its own. It must leave nothing behind in the session.
pub fn query(probe: &Probe, command: &Command, sql: &str) -> Result<Option<Vec<Dict>>> {
    // The `runas` of the state in hand is a part of who connects.
    let command = command.clone().user(command.user.as_deref().or(probe.runas()));
    let kept = probe.take_finding::<Session>().filter(|(_, session)| session.connects_as(&command));
    if sql.len() > LONGEST_SQL || probe.memo::<IsUnfit>().0.load(Ordering::Relaxed) {
        return Ok(None);
    }

    // The server may have ended the session since. After a failure, a new one tells whether the query is at fault.
    if let Some((lease, mut session)) = kept
        && let Some(output) = session.ask(probe, sql)?.filter(Output::success)
    {
        return Ok(Some(session.conclude(probe, lease, &output)));
    }

    let Some(lease) = probe.lease(LIFE) else { return Ok(None) };
    let separators = Separators::new()?;
    let psql = Dialogue::start(probe, &separators.for_psql(command.clone(), ""))?;
    let mut session = Session { command, separators, psql };
    let Some(output) = session.ask(probe, sql)? else {
        give_up_sessions(probe);
        return Ok(None);
    };
    Ok(Some(session.conclude(probe, lease, &output.checked().map_err(CallError::blocked)?)))
}

fn give_up_sessions(probe: &Probe) {
    probe.memo::<IsUnfit>().0.store(true, Ordering::Relaxed);
}

impl Session {
    fn connects_as(&self, other: &Command) -> bool {
        self.command.program == other.program && self.command.user == other.user && self.command.env == other.env
    }

    /// At an error psql exits, and so never prints the mark.
    fn ask(&mut self, probe: &Probe, sql: &str) -> Result<Option<Output>> {
        let mark = format!("end-{}", self.separators.token);
        self.psql.ask(probe, &format!("{sql}\n;\n\\echo {mark}\n"), &format!("{mark}\n"))
    }

    /// Reads the rows of an answer, and leaves the session for the next query.
    fn conclude(self, probe: &Probe, lease: Lease, output: &Output) -> Vec<Dict> {
        let rows = self.separators.rows(&output.stdout);
        if self.psql.has_ended() {
            give_up_sessions(probe);
        } else {
            probe.keep_finding(lease, self);
        }
        rows
    }
}
