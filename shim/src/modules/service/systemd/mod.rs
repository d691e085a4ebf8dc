//! systemd.

mod overview;
mod unit_files;

use std::collections::BTreeMap;
use std::path::Path;

use brine_wire::{Result, fail};

use unit_files::Loaded;
pub use unit_files::is_in_unit_folder;

use super::{Action, Activity, Boot, Down, Manager, Status};
use crate::host::process::Command;
use crate::{Host, Probe};

pub struct Systemd;

const UNIT_TYPES: [&str; 11] =
    ["service", "socket", "device", "mount", "automount", "swap", "target", "path", "timer", "slice", "scope"];

fn systemctl(verb: &str) -> Command {
    Command::new("systemctl").args(["--no-pager", "--no-ask-password", verb])
}

/// A name without a type is that of a service.
fn unit(name: &str) -> String {
    let is_typed = name.rsplit_once('.').is_some_and(|(_, kind)| UNIT_TYPES.contains(&kind));
    if is_typed { name.into() } else { format!("{name}.service") }
}

/// A unit's properties: those listed with commas between, or all.
pub fn properties(probe: &Probe, name: &str, only: Option<&str>) -> Result<BTreeMap<String, String>> {
    let show = systemctl("show").args(only.map(|list| format!("--property={list}"))).arg(unit(name));
    Ok(parse_properties(&probe.inspect(&show)?.checked()?.text()))
}

fn parse_properties(said: &str) -> BTreeMap<String, String> {
    said.lines().filter_map(|line| line.split_once('=')).map(|(key, value)| (key.into(), value.into())).collect()
}

pub fn running(probe: &Probe) -> Result<Vec<String>> {
    let said = probe.inspect(&systemctl("list-units").args(["--full", "--plain", "--no-legend", "--state=running"]))?;
    let units = said.checked()?.text();
    let names = units.lines().filter_map(|line| line.split(' ').next());
    Ok(names.map(|name| name.trim_end_matches(".service").into()).collect())
}

pub fn daemon_reload(host: &Host) -> Result<()> {
    host.run(&systemctl("daemon-reload"))?.checked().map(drop)
}

/// Lifts the limit on starts that earlier failures have used up. Elsewhere than under systemd it does nothing.
pub fn forget_failures(host: &Host, name: &str) -> Result<()> {
    // It fails for a unit that is not loaded, which has no failures either.
    if crate::host::kernel::booted_with_systemd() {
        host.run(&systemctl("reset-failed").arg(unit(name))).map(drop)
    } else {
        Ok(())
    }
}

/// How long a mask lasts. A unit may have both, and each is removed by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mask {
    Lasting,
    /// Until the next boot.
    Runtime,
}

impl Mask {
    pub fn of(runtime: bool) -> Self {
        if runtime { Self::Runtime } else { Self::Lasting }
    }

    /// Those that the arguments `unmask` and `unmask_runtime` ask to remove.
    pub fn chosen(unmask: bool, unmask_runtime: bool) -> impl Iterator<Item = Self> {
        unmask.then_some(Self::Lasting).into_iter().chain(unmask_runtime.then_some(Self::Runtime))
    }
}

pub fn is_masked(name: &str, mask: Mask) -> bool {
    let root = if mask == Mask::Runtime { "/run" } else { "/etc" };
    let link = Path::new(root).join("systemd/system").join(unit(name));
    std::fs::read_link(link).is_ok_and(|target| target == Path::new("/dev/null"))
}

pub fn set_masked(host: &Host, name: &str, masked: bool, mask: Mask) -> Result<()> {
    super::reversals::offer_mask(host, name, mask)?;
    let verb = if masked { "mask" } else { "unmask" };
    let command = systemctl(verb).args((mask == Mask::Runtime).then_some("--runtime"));
    host.run(&command.arg(unit(name)))?.checked()?;
    if is_masked(name, mask) != masked {
        fail!("systemctl left the mask of {name} as it was");
    }
    Ok(())
}

/// From what `systemctl is-enabled` says.
fn boot_of(state: &str) -> Boot {
    match state {
        "enabled" => Boot::Enabled,
        "static" | "indirect" | "generated" | "transient" | "alias" => Boot::Fixed,
        _ => Boot::Disabled,
    }
}

impl Manager for Systemd {
    fn status(&self, probe: &Probe, name: &str) -> Result<Status> {
        // Only the instances of a template can be asked about, or run.
        if unit_files::is_template(&unit(name)) {
            return Ok(Status { available: unit_files::main_file(&unit(name)).is_some(), ..Status::MISSING });
        }
        let found = overview::of(probe, name)?;
        let property = |key: &str| found.get(key).map_or("", String::as_str);
        let activity = match property("ActiveState") {
            "active" | "reloading" | "refreshing" => Activity::Running,
            "activating" => Activity::Starting,
            _ => Activity::Stopped,
        };

        // systemd's answers are those of its last reload, and a state of this run may have written the unit since.
        let is_known = property("LoadState") != "not-found";
        let is_new = !is_known && (unit_files::main_file(&unit(name)).is_some() || super::sysv::script(name).is_some());
        let is_edited = is_known && property("NeedDaemonReload") == "yes";
        let is_extended = property("LoadState") == "loaded" && Loaded::from(&found).misses_a_file();
        let available = is_known || is_new || activity != Activity::Stopped;
        Ok(Status { available, activity, stale: is_new || is_edited || is_extended })
    }

    fn boot(&self, probe: &Probe, name: &str) -> Result<Boot> {
        if is_surely_enabled(probe, name) {
            return Ok(Boot::Enabled);
        }
        let mut state = file_state(probe, name)?;
        if state == "alias" {
            state = file_state(probe, &real_name(probe, name)?)?;
        }
        if state == "indirect" { boot_through_others(probe, name) } else { Ok(boot_of(&state)) }
    }

    fn all(&self, probe: &Probe) -> Result<BTreeMap<String, Boot>> {
        let listed = probe.inspect(&systemctl("list-unit-files").args(["--full", "--no-legend"]))?.checked()?.text();
        let row = |line: &str| {
            let mut words = line.split_whitespace();
            Some((words.next()?.trim_end_matches(".service").into(), boot_of(words.next()?)))
        };
        Ok(listed.lines().filter_map(row).collect())
    }

    fn act(&self, host: &Host, name: &str, action: Action, no_block: bool) -> Result<()> {
        host.run(&systemctl(action.verb()).args(no_block.then_some("--no-block")).arg(unit(name)))?.checked().map(drop)
    }

    fn set_boot(&self, host: &Host, name: &str, enabled: bool) -> Result<()> {
        let command = systemctl(if enabled { "enable" } else { "disable" }).arg(unit(&real_name(host, name)?));
        host.run(&command)?.checked().map(drop)
    }

    fn why_down(&self, probe: &Probe, name: &str) -> Result<Down> {
        let asked = "Type,Result,ExecMainStatus,ConditionResult,ConditionTimestampMonotonic";
        let found = with_files(probe, name, asked)?;
        let property = |key: &str| found.get(key).map_or("", String::as_str);
        // systemd forgets a stopped unit that nothing refers to, and with it how its conditions came out.
        let is_forgotten = property("ConditionTimestampMonotonic") == "0";
        let has_conditions = || !Loaded::from(&found).settings(|key| key.starts_with("Condition")).is_empty();
        let cause = match property("Result") {
            "success" if !is_forgotten && property("ConditionResult") == "no" => {
                "a start condition of its unit is not met".into()
            }
            "success" if is_forgotten && has_conditions() => {
                "a start condition of its unit is not met, or its program has ended".into()
            }
            "success" if property("Type") == "oneshot" => return Ok(Down::Finished),
            "success" => "its program has ended".into(),
            "exit-code" => format!("its program exited with status {}", property("ExecMainStatus")),
            other => format!("systemd's result is {other}"),
        };
        Ok(Down::Failed(Some(format!("{cause}; see `systemctl status {name}`"))))
    }

    fn catch_up(&self, host: &Host, name: &str) -> Result<()> {
        if self.status(host, name)?.stale { daemon_reload(host) } else { Ok(()) }
    }
}

/// The properties listed, and those that name the unit's files.
fn with_files(probe: &Probe, name: &str, listed: &str) -> Result<BTreeMap<String, String>> {
    properties(probe, name, Some(&format!("{listed},{}", unit_files::PROPERTIES)))
}

/// systemd's `UnitFileState` may be as old as its last reload, while `is-enabled` reads the disk. So the first stands
/// in for the second only in the plainest case, and only if the disk still agrees.
fn is_surely_enabled(probe: &Probe, name: &str) -> bool {
    let Some(found) = overview::kept(probe, name) else { return false };
    let is = |key: &str, value: &str| found.get(key).is_some_and(|found| found == value);
    is("UnitFileState", "enabled")
        && is("LoadState", "loaded")
        && is("NeedDaemonReload", "no")
        && is("Id", &unit(name))
        && Loaded::from(&found).is_linked_for_boot()
}

fn file_state(probe: &Probe, name: &str) -> Result<String> {
    Ok(probe.inspect(&systemctl("is-enabled").arg(unit(name)))?.text())
}

/// An indirect unit starts through its instances, or through the units that its `Also=` names, such as a socket.
fn boot_through_others(probe: &Probe, name: &str) -> Result<Boot> {
    if unit_files::is_template(&unit(name)) {
        return Ok(Boot::Enabled);
    }
    let loaded = Loaded::from(&properties(probe, name, Some(unit_files::PROPERTIES))?);
    let mut others = Vec::new();
    for other in loaded.settings(|key| key == "Also") {
        others.push(file_state(probe, &other)?);
    }
    // A unit that could be enabled itself, and is not, also counts as indirect once someone links a name to it.
    if !loaded.settings(|key| matches!(key, "WantedBy" | "RequiredBy" | "UpheldBy")).is_empty() {
        others.push("disabled".into());
    }
    let any_is = |state: &str| others.iter().any(|other| other == state);
    Ok(match (any_is("enabled"), any_is("disabled")) {
        (true, true) => Boot::Partly,
        (true, false) => Boot::Enabled,
        (false, true) => Boot::Disabled,
        (false, false) => Boot::Fixed,
    })
}

/// systemctl refuses to enable a unit under an alias.
fn real_name(probe: &Probe, name: &str) -> Result<String> {
    Ok(properties(probe, name, Some("Id")).ok().and_then(|mut found| found.remove("Id")).unwrap_or_else(|| name.into()))
}
