//! Runs a firewall's program where it can do no harm, to learn how it would list a rule.

use brine_wire::{CallError, Context, Result};

use crate::Probe;
use crate::host::os;
use crate::host::process::{Command, Output};

impl Probe {
    /// A container may be allowed a firewall, and yet no namespace.
    pub fn can_rehearse(&self) -> bool {
        self.rehearse(&[]).is_ok()
    }

    /// Runs the commands in a network namespace that ends with them, and gives the output of the last. They may change
    /// that network and nothing else.
    pub fn rehearse(&self, commands: &[Command]) -> Result<Output> {
        let run_all = || {
            os::unshare_network().context(|| "cannot make a network namespace")?;
            commands.iter().try_fold(Output::default(), |_, command| self.inspect(command)?.checked())
        };
        std::thread::scope(|scope| {
            let thread =
                std::thread::Builder::new().spawn_scoped(scope, run_all).context(|| "cannot start a thread")?;
            thread.join().unwrap_or_else(|_| Err(CallError::failed("the thread of a rehearsal failed")))
        })
    }
}
