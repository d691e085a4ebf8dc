//! `mount.swap`, `mount.fstab_present` and `mount.fstab_absent`.

use std::path::PathBuf;

use brine_macros::state;
use brine_wire::{CallError, Result};

use crate::host::process::Command;
use crate::host::values;
use crate::modules::mount;
use crate::modules::mount::fstab::{self, Edit, Entry};
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe};

module!(State "mount": swap, fstab_present, fstab_absent);

/// Adds the step that writes a mount's line, if one is due.
pub(super) fn persisting(plan: Plan, edit: Option<Edit>, config: PathBuf, name: &str) -> Plan {
    let Some(edit) = edit else { return plan };
    let (forecast, change, done) = if edit.is_new {
        let forecast = format!("{name} needs to be written to the fstab in order to be made persistent.");
        (forecast, "new", "Added new entry to the fstab.")
    } else {
        (format!("The {name} fstab entry must be updated."), "update", "Updated the entry in the fstab.")
    };
    plan.then(remark(forecast), move |host, report| {
        edit.apply(host, &config)?;
        report.change("persist", change);
        if !report.comment.is_empty() {
            report.comment += ". ";
        }
        report.comment += done;
        Ok(())
    })
}

/// Swap on the device or file `name`, and unless `persist` is False, list it in the file `config`.
#[state]
fn swap(
    probe: &Probe,
    name: String,
    #[default(true)] persist: bool,
    #[default(fstab::DEFAULT)] config: PathBuf,
) -> Result<Plan> {
    values::filled_line("the device", &name)?;
    let device = mount::resolve(probe, &name)?;
    let mut plan = Plan::settled(format!("Swap {name} already active"));
    if !mount::swaps().contains_key(&*device.to_string_lossy()) {
        let done = format!("Swap {name} activated");
        plan = plan.then(remark(format!("Swap {name} is set to be activated")), move |host, report| {
            report.changes = host.swap_on(&device, None)?;
            report.say(done);
            Ok(())
        });
    }

    let entry = Entry {
        device: name.clone(),
        name: "none".into(),
        fstype: "swap".into(),
        opts: fstab::options(&[]),
        dump: "0".into(),
        pass_num: "0".into(),
    };
    let edit = fstab::with(&config, &entry, &["device".into(), "fstype".into()], true)?;
    Ok(if persist { persisting(plan, edit, config, &name) } else { plan })
}

/// A device under the name that `mount_by` asks for.
fn named_by(probe: &Probe, device: String, mount_by: Option<String>) -> Result<String> {
    values::filled_line("the device", &device)?;
    let Some(tag) = values::given(mount_by).map(|tag| tag.to_uppercase()) else { return Ok(device) };
    if device.starts_with(&format!("{tag}=")) {
        return Ok(device);
    }

    let path = if device.contains('=') { mount::resolve(probe, &device)? } else { device.clone().into() };
    if tag == "DEVICE" {
        return Ok(path.to_string_lossy().into());
    }
    match probe.inspect(&Command::new("blkid").args(["-o", "value", "-s", &tag, "--"]).arg(path))?.text() {
        value if value.is_empty() => Err(CallError::blocked(format_args!("Device {device} has no {tag}"))),
        value => Ok(format!("{tag}={value}")),
    }
}

/// List the device `name` in the table. A new line is also mounted, unless `mount` is False.
#[state(ignores(fs_mount))]
fn fstab_present(
    probe: &Probe,
    name: String,
    fs_file: String,
    fs_vfstype: String,
    #[default("defaults")] fs_mntops: Vec<String>,
    #[default(0)] fs_freq: u32,
    #[default(0)] fs_passno: u32,
    mount_by: Option<String>,
    #[default(fstab::DEFAULT)] config: PathBuf,
    #[default(true)] mount: bool,
    #[default("auto")] match_on: Vec<String>,
    #[default(false)] not_change: bool,
) -> Result<Plan> {
    let entry = Entry {
        device: named_by(probe, name, mount_by)?,
        name: fstab::trimmed(&fs_file).into(),
        fstype: fs_vfstype,
        opts: fstab::options(&fs_mntops),
        dump: fs_freq.to_string(),
        pass_num: fs_passno.to_string(),
    };
    let point = entry.name.clone();
    let table = config.display().to_string();
    let Some(edit) = fstab::with(&config, &entry, &match_on, not_change)? else {
        return Ok(Plan::settled(format!("{point} entry was already in {table}.")));
    };

    let (forecast, change, done) =
        if edit.is_new { ("written", "new", "added") } else { ("updated", "change", "updated") };
    Ok(Plan::pending(remark(format!("{point} entry will be {forecast} in {table}.")), move |host, report| {
        // The line comes last: once it is there, the next run takes all for done.
        let mounts_now = mount && edit.is_new && entry.fstype != "swap" && mount::at(&point).is_none();
        if mounts_now {
            let mounted = host.mount(&point, Some(&entry.device), &entry.fstype, &entry.opts, None);
            mounted.map_err(|error| {
                error.within(format_args!("{point} was not added to {table}; mount: False only lists it"))
            })?;
        }
        edit.apply(host, &config)?;
        report.change("persist", change);
        report.say(format!("{point} entry {done} in {table}."));
        if mounts_now {
            report.say(format!("Mounted {} on {point}", entry.device));
        }
        Ok(())
    }))
}

/// Remove the line for the device `name` at `fs_file` from the table. Nothing is unmounted.
#[state]
fn fstab_absent(
    probe: &Probe,
    name: String,
    fs_file: String,
    mount_by: Option<String>,
    #[default(fstab::DEFAULT)] config: PathBuf,
) -> Result<Plan> {
    let table = config.display().to_string();
    let Some(edit) = fstab::without(&config, &fs_file, Some(&named_by(probe, name, mount_by)?))? else {
        return Ok(Plan::settled(format!("{fs_file} entry is already missing in {table}.")));
    };
    Ok(Plan::pending(remark(format!("{fs_file} entry will be removed from {table}.")), move |host, report| {
        edit.apply(host, &config)?;
        report.change("persist", "removed");
        report.say(format!("{fs_file} entry removed from {table}."));
        Ok(())
    }))
}
