//! The scripts in `/etc/init.d`, on a host with neither systemd nor OpenRC.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use brine_wire::{CallError, Result};

use super::{Action, Boot, Manager, Status};
use crate::host::kernel;
use crate::host::process::Command;
use crate::{Host, Probe};

pub struct SysV;

const SCRIPTS: &str = "/etc/init.d";

pub(super) fn script(name: &str) -> Option<PathBuf> {
    let path = Path::new(SCRIPTS).join(name);
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0).then_some(path)
}

pub(super) fn has_scripts() -> bool {
    Path::new(SCRIPTS).is_dir()
}

/// Each script, with how `manager` starts it.
pub(super) fn scripts(manager: &dyn Manager, probe: &Probe) -> Result<BTreeMap<String, Boot>> {
    let names = kernel::names_in(SCRIPTS).into_iter().filter(|name| script(name).is_some());
    names.map(|name| manager.boot(probe, &name).map(|boot| (name, boot))).collect()
}

/// `service` gives the script the clean environment that it has at boot.
fn invoke(probe: &Probe, name: &str, verb: &str) -> Result<Command> {
    let path = script(name).ok_or_else(|| CallError::failed(format_args!("there is no script {SCRIPTS}/{name}")))?;
    let command = if probe.which("service").is_some() { Command::new("service").arg(name) } else { Command::new(path) };
    Ok(command.arg(verb))
}

impl Manager for SysV {
    fn status(&self, probe: &Probe, name: &str) -> Result<Status> {
        match script(name) {
            Some(_) => Ok(Status::of_script(probe.inspect(&invoke(probe, name, "status")?)?.success())),
            None => Ok(Status::MISSING),
        }
    }

    fn boot(&self, _probe: &Probe, name: &str) -> Result<Boot> {
        // A link that starts a service is named `S`, two digits and the script's name.
        let mut links = "S2345".chars().flat_map(|level| kernel::names_in(format!("/etc/rc{level}.d")));
        Ok(Boot::of(links.any(|link| link.starts_with('S') && link.get(3..) == Some(name))))
    }

    fn all(&self, probe: &Probe) -> Result<BTreeMap<String, Boot>> {
        scripts(self, probe)
    }

    fn act(&self, host: &Host, name: &str, action: Action, _no_block: bool) -> Result<()> {
        host.run(&invoke(host, name, action.verb())?)?.checked().map(drop)
    }

    fn set_boot(&self, host: &Host, name: &str, enabled: bool) -> Result<()> {
        let (program, verbs): (_, &[&str]) = match (host.which("update-rc.d").is_some(), enabled) {
            (true, true) => ("update-rc.d", &["defaults", "enable"]),
            (true, false) => ("update-rc.d", &["disable"]),
            (false, true) => ("chkconfig", &["on"]),
            (false, false) => ("chkconfig", &["off"]),
        };
        for verb in verbs {
            host.run(&Command::new(program).args([name, verb]))?.checked()?;
        }
        Ok(())
    }
}
