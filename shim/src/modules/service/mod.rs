//! The `service` states and functions, with systemd, OpenRC, SysV init scripts or a provider in Python.

mod functions;
mod openrc;
mod python;
mod reversals;
mod states;
mod systemd;
mod sysv;

use std::collections::BTreeMap;

use brine_wire::{CallError, PythonKind, Result};
use linkme::distributed_slice;

use crate::host::{Host, Probe, kernel, processes, values};
use crate::registry::{PROVIDED, Provided};

#[distributed_slice(PROVIDED)]
static SERVICE: Provided = Provided { kind: PythonKind::Modules, module: "service", has_provider };

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Start,
    Stop,
    Restart,
    Reload,
    ForceReload,
}

impl Action {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Stop => "stop",
            Self::Restart => "restart",
            Self::Reload => "reload",
            Self::ForceReload => "force-reload",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Running,
    /// On its way up, as between the crashes of a service that systemd restarts.
    Starting,
    Stopped,
}

#[derive(Clone, Copy)]
pub struct Status {
    /// The host has such a service.
    pub available: bool,
    pub activity: Activity,
    /// Its definition changed on disk, and the init system has not read it yet.
    pub stale: bool,
}

impl Status {
    const MISSING: Self = Self { available: false, activity: Activity::Stopped, stale: false };

    fn of_script(running: bool) -> Self {
        Self { available: true, activity: if running { Activity::Running } else { Activity::Stopped }, stale: false }
    }

    pub fn is_running(self) -> bool {
        self.activity == Activity::Running
    }
}

/// Whether a service starts at boot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boot {
    Enabled,
    Disabled,
    /// Only some of the units through which it starts are enabled.
    Partly,
    /// It cannot be switched, as with a static unit. Salt calls that enabled.
    Fixed,
}

impl Boot {
    fn of(enabled: bool) -> Self {
        if enabled { Self::Enabled } else { Self::Disabled }
    }

    pub fn must_switch_to(self, enabled: bool) -> bool {
        self == Self::Partly || self == Self::of(!enabled)
    }
}

/// Why a service that was started does not run.
pub enum Down {
    /// It is meant to run once and end, and did.
    Finished,
    /// With the cause, where the init system can tell.
    Failed(Option<String>),
}

/// An init system.
pub trait Manager: Sync {
    fn status(&self, probe: &Probe, name: &str) -> Result<Status>;

    fn boot(&self, probe: &Probe, name: &str) -> Result<Boot>;

    fn all(&self, probe: &Probe) -> Result<BTreeMap<String, Boot>>;

    /// With `no_block`, it returns once the action is queued, if the init system can do that.
    fn act(&self, host: &Host, name: &str, action: Action, no_block: bool) -> Result<()>;

    fn set_boot(&self, host: &Host, name: &str, enabled: bool) -> Result<()>;

    fn why_down(&self, _probe: &Probe, _name: &str) -> Result<Down> {
        Ok(Down::Failed(None))
    }

    /// Makes the init system read the service's definition, if that is stale.
    fn catch_up(&self, _host: &Host, _name: &str) -> Result<()> {
        Ok(())
    }
}

fn manager(probe: &Probe) -> Result<&'static dyn Manager> {
    Ok(if python::is_wanted(probe)? { &python::InPython } else { native(probe) })
}

fn has_provider(probe: &Probe) -> bool {
    kernel::booted_with_systemd() || probe.which("rc-service").is_some() || sysv::has_scripts() || is_offline(probe)
}

fn native(probe: &Probe) -> &'static dyn Manager {
    if kernel::booted_with_systemd() {
        &systemd::Systemd
    } else if probe.which("rc-service").is_some() {
        &openrc::OpenRc
    } else {
        &sysv::SysV
    }
}

/// systemd is installed but does not run, as in a container or an image that is being built.
fn is_offline(probe: &Probe) -> bool {
    !kernel::booted_with_systemd() && probe.which("systemctl").is_some()
}

/// It is no option, path or pattern.
fn is_one_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('-') && !name.contains(['/', '*', '?', '[', '\n', '\0'])
}

#[derive(Clone)]
pub struct Service {
    pub name: String,
    /// Part of its command line, for an init script that cannot tell whether it runs.
    signature: Option<String>,
    manager: &'static dyn Manager,
}

impl Service {
    pub fn new(probe: &Probe, name: String, signature: Option<String>) -> Result<Self> {
        if !is_one_name(&name) {
            return Err(CallError::bad_argument(format_args!("'{name}' is not the name of one service")));
        }
        // An empty signature would match every process.
        let signature = values::given(signature).filter(|_| !kernel::booted_with_systemd());
        // A provider in Python gets it as an argument.
        let signature = if crate::python::provides(probe, "service.status")? { None } else { signature };
        Ok(Self { name, signature, manager: manager(probe)? })
    }

    pub fn status(&self, probe: &Probe) -> Result<Status> {
        let status = self.manager.status(probe, &self.name)?;
        match &self.signature {
            Some(pattern) if status.available => Ok(Status::of_script(!processes::matching(pattern)?.is_empty())),
            _ => Ok(status),
        }
    }

    pub fn boot(&self, probe: &Probe) -> Result<Boot> {
        self.manager.boot(probe, &self.name)
    }

    pub fn why_down(&self, probe: &Probe) -> Result<Down> {
        self.manager.why_down(probe, &self.name)
    }

    pub fn catch_up(&self, host: &Host) -> Result<()> {
        self.manager.catch_up(host, &self.name)
    }

    pub fn act(&self, host: &Host, action: Action, no_block: bool) -> Result<()> {
        self.catch_up(host)?;
        self.manager.act(host, &self.name, action, no_block)
    }

    pub fn set_boot(&self, host: &Host, enabled: bool) -> Result<()> {
        self.manager.set_boot(host, &self.name, enabled)?;
        if self.boot(host)?.must_switch_to(enabled) {
            let wanted = if enabled { "enabled" } else { "disabled" };
            return Err(CallError::failed(format_args!("the service {} is still not {wanted}", self.name)));
        }
        Ok(())
    }
}
