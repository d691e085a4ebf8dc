//! The `state` functions that the host answers. The others are the controller's.

use brine_data::{Dict, dict};
use brine_macros::function;
use brine_wire::{Context, JID_FORMAT, Result};

use crate::journal::{History, RunLog, debts, store};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "state": running, journal);

/// Return a line on the state run that is in progress on the host, if there is one besides the caller's.
#[function]
fn running(host: &Host, #[default(false)] concurrent: bool) -> Result<Vec<String>> {
    if concurrent {
        return Ok(Vec::new());
    }
    let Some((pid, since)) = host.other_run() else { return Ok(Vec::new()) };
    let time = since.strftime("%Y, %b %d %H:%M:%S%.6f");
    let jid = since.strftime(JID_FORMAT);
    Ok(vec![format!("The function \"state.apply\" is running as PID {pid} and was started at {time} with jid {jid}")])
}

/// List the runs that the host's journal holds, newest first, and the reactions that are owed.
#[function(reads_only)]
fn journal(_probe: &Probe) -> Result<Dict> {
    let mut runs = Vec::new();
    for path in store::runs().iter().rev() {
        let (_, records) = RunLog::peek(path).context(|| format!("cannot read {}", path.display()))?;
        let history = History::of(records);
        let Some(header) = history.header.as_ref().filter(|_| history.has_changes()) else { continue };
        runs.push(dict! {
            "jid" => &header.jid,
            "time" => jiff::Timestamp::from_second(header.time).unwrap_or_default().to_string(),
            "complete" => history.has_ended,
            "undone" => history.is_undone,
            "can_undo" => history.ids(true),
            "cannot_undo" => history.ids(false),
        });
    }
    let describe = |name: &String| {
        let debt = debts::read(name);
        dict! { "id" => debt.state, "reaction" => name.rsplit('.').next(), "changed" => debt.cause, "jid" => debt.jid }
    };
    Ok(dict! { "runs" => runs, "owed" => debts::names().iter().map(describe).collect::<Vec<_>>() })
}
