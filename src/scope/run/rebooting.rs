//! Reboots a host and waits for it, for `system.reboot wait=True` and in the middle of a run.

use std::time::{Duration, Instant};

use brine_data::Dict;
use brine_wire::{Args, Binder, CallError, Checkpoint, Context, ErrorKind, Result, Returned, StateRun};
use brine_wire::{Verdict, fail};

use crate::config::values::Seconds;
use crate::scope::Scope;
use crate::scope::host_access::Answerer;

const USUAL_TIMEOUT: Duration = Duration::from_secs(600);
/// A connection to a host that has gone down may stay silent for minutes.
const ANSWER_TIME: Duration = Duration::from_secs(20);

pub fn check_possible(scope: &Scope) -> Result<()> {
    if scope.runs_here() || scope.entry().is_some_and(|entry| entry.endpoint.local) {
        fail!("brine cannot wait for a reboot of the machine that it runs on");
    }
    if scope.serves_host() {
        fail!(
            "a run that a state or a template has started cannot go on after a reboot; put the state in the outer run"
        );
    }
    Ok(())
}

/// A host is not trusted to get to the end of its run.
pub fn is_step_forward(run: &StateRun, checkpoint: &Checkpoint) -> bool {
    let place = |checkpoint: &Checkpoint| (checkpoint.progress.is_listener, checkpoint.progress.position);
    run.chunks.get(checkpoint.progress.position).is_some_and(super::reboots)
        && run.resume.as_ref().is_none_or(|before| place(before) < place(checkpoint))
}

/// Notes in the checkpoint how the reboot went. It fails if the run cannot go on.
pub fn carry_across(scope: &Scope, checkpoint: &mut Checkpoint) -> Result<()> {
    if scope.fleet.is_interrupted() {
        fail!("the run was interrupted before the reboot");
    }
    let outcome = &mut checkpoint.progress.outcome;
    let began = Instant::now();
    let comment = match scope.reboot("system.reboot", Args::default(), checkpoint.timeout) {
        Ok(()) => format!("The host was rebooted, and was back after {:.0} seconds", began.elapsed().as_secs_f64()),
        Err(error) if error.is_out_of_touch() => return Err(error),
        Err(error) => {
            outcome.verdict = Verdict::Failed;
            outcome.changes = Dict::new();
            error.message
        }
    };
    outcome.comment = format!("{comment}\n{}", outcome.comment).trim_end().into();
    Ok(())
}

impl Scope {
    /// For a function that says `reboots`.
    pub(in crate::scope) fn call_rebooting(&self, function: &str, mut args: Args) -> Result<Returned> {
        let own = ["wait", "timeout"].into_iter().filter_map(|key| Some((key, args.keywords.remove(key)?)));
        let mut own = Binder::new(Args::keywords(own.collect()));
        let within = |error: CallError| error.within(function);
        let waits: Option<bool> = own.take("wait", None).map_err(within)?;
        let timeout: Option<Seconds> = own.take("timeout", None).map_err(within)?;
        if waits != Some(true) {
            return self.executor().call(self, function, args);
        }
        check_possible(self).map_err(within)?;
        self.reboot(function, args, timeout.map_or(USUAL_TIMEOUT, |timeout| timeout.0))?;
        Ok(true.into())
    }

    fn reboot(&self, function: &str, args: Args, timeout: Duration) -> Result<()> {
        let remote = self.remote().context(|| "only a host can be rebooted")?;
        remote.try_again(&self.fleet);
        let session = remote.session(&self.fleet)?;
        let before = session.boot(ANSWER_TIME)?;
        if before.id.is_empty() {
            fail!("the host has no /proc/sys/kernel/random/boot_id to tell a reboot by");
        }
        let call = self.request_to_call(function, args);
        match session.request_within(call, &mut Answerer::for_host(self)?, ANSWER_TIME) {
            // The host may go down before it answers.
            Err(error) if error.kind != ErrorKind::Disconnected => return Err(error),
            _ => {}
        }
        remote.wait_for_boot(&self.fleet, timeout, |boot| boot.id != before.id).map(drop)
    }
}
