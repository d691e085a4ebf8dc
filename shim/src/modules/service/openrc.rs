//! OpenRC.

use std::collections::BTreeMap;

use brine_wire::Result;

use super::{Action, Boot, Manager, Status, sysv};
use crate::host::kernel;
use crate::host::process::Command;
use crate::{Host, Probe};

pub struct OpenRc;

const RUNLEVELS: &str = "/etc/runlevels";
const CRASHED: i32 = 32;

fn rc_service(name: &str, verb: &str) -> Command {
    Command::new("rc-service").args([name, verb])
}

fn levels_of(name: &str) -> Vec<String> {
    let mut levels = kernel::names_in(RUNLEVELS);
    levels.retain(|level| kernel::exists(format!("{RUNLEVELS}/{level}/{name}")));
    levels
}

impl Manager for OpenRc {
    fn status(&self, probe: &Probe, name: &str) -> Result<Status> {
        if !probe.inspect(&Command::new("rc-service").args(["--exists", name]))?.success() {
            return Ok(Status::MISSING);
        }
        Ok(Status::of_script(probe.inspect(&rc_service(name, "status"))?.success()))
    }

    fn boot(&self, _probe: &Probe, name: &str) -> Result<Boot> {
        Ok(Boot::of(!levels_of(name).is_empty()))
    }

    fn all(&self, probe: &Probe) -> Result<BTreeMap<String, Boot>> {
        sysv::scripts(self, probe)
    }

    fn act(&self, host: &Host, name: &str, action: Action, _no_block: bool) -> Result<()> {
        // OpenRC takes a crashed service for started, and would do nothing.
        if action == Action::Start && host.inspect(&rc_service(name, "status"))?.status == CRASHED {
            host.run(&rc_service(name, "zap"))?.checked()?;
        }
        let action = if action == Action::ForceReload { Action::Restart } else { action };
        host.run(&rc_service(name, action.verb()))?.checked().map(drop)
    }

    fn set_boot(&self, host: &Host, name: &str, enabled: bool) -> Result<()> {
        let (verb, levels) = match (enabled, levels_of(name)) {
            (true, levels) if levels.is_empty() => ("add", vec!["default".into()]),
            (false, levels) if !levels.is_empty() => ("delete", levels),
            _ => return Ok(()),
        };
        host.run(&Command::new("rc-update").args([verb, name]).args(levels))?.checked().map(drop)
    }
}
