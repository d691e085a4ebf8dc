//! `mount.mounted` and `mount.unmounted`.

mod options;
mod table;

use std::path::{Path, PathBuf};

use brine_data::regex::Regex;
use brine_macros::{Params, state};
use brine_wire::{Result, fail};

use options::Leniency;

use super::Mount;
use super::fstab::{self, Entry};
use crate::host::values;
use crate::modules::mount;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Host, Plan, Probe};

module!(State "mount": mounted, unmounted);

#[derive(Clone, Params)]
struct Wanted {
    name: String,
    device: String,
    fstype: String,
    #[default("defaults")]
    opts: Vec<String>,
    #[default(false)]
    mkmnt: bool,
    #[default(true)]
    mount: bool,
    user: Option<String>,
    #[flatten]
    leniency: Leniency,
}

impl Wanted {
    fn options(&self) -> Vec<String> {
        fstab::options(&self.opts)
    }

    fn is_bind(&self) -> bool {
        self.options().iter().any(|option| option == "bind" || option == "rbind")
    }

    fn attach(&self, host: &Host) -> Result<()> {
        if self.mkmnt && !Path::new(&self.name).exists() {
            host.make_mount_point(&self.name, self.user.as_deref())?;
        }
        host.mount(&self.name, Some(&self.device), &self.fstype, &self.options(), self.user.as_deref())?;
        self.confirm(host)
    }

    fn remount(&self, host: &Host) -> Result<()> {
        host.remount(&self.name, &self.device, &self.fstype, &self.options(), self.user.as_deref())?;
        self.confirm(host)
    }

    /// `mount` also succeeds where the kernel passed over an option.
    fn confirm(&self, host: &Host) -> Result<()> {
        let Some(active) = mount::at(&self.name) else {
            fail!("mount succeeded, but nothing is mounted at {}", self.name);
        };
        let mut unshown = self.leniency.unshown(&self.options(), &active);
        let refused: Vec<_> = unshown.extract_if(.., |option| options::is_refused(option, &active)).collect();
        host.note_accepted(&active, &unshown);
        if !refused.is_empty() && active.fstype != "autofs" {
            fail!(
                "{} is mounted, but the kernel did not apply {}. \
                 Unmount it to start afresh, or list that in hidden_opts",
                self.name,
                refused.join(",")
            );
        }
        Ok(())
    }

    /// For a file system that cannot be remounted.
    fn replace(&self, host: &Host) -> Result<()> {
        host.unmount(&self.name, false, self.user.as_deref())?;
        self.attach(host)
    }
}

/// Mount `device` at `name`, and unless `persist` is False, list it in the file `config`.
///
/// Changed options cause a remount, as does a change in a watched state. Another device at `name` is unmounted,
/// unless it matches `device_name_regex`.
#[state(loose, on_watch = remounted)]
fn mounted(
    probe: &Probe,
    #[flatten] wanted: Wanted,
    #[default(0)] dump: u32,
    #[default(0)] pass_num: u32,
    #[default(fstab::DEFAULT)] config: PathBuf,
    #[default(true)] persist: bool,
    #[default("auto")] match_on: Vec<String>,
    device_name_regex: Vec<String>,
    #[default(true)] bind_mount_copy_active_opts: bool,
) -> Result<Plan> {
    let name = fstab::trimmed(&wanted.name).to_owned();
    let mut entry = Entry {
        device: wanted.device.clone(),
        name: name.clone(),
        fstype: wanted.fstype.clone(),
        opts: wanted.options(),
        dump: dump.to_string(),
        pass_num: pass_num.to_string(),
    };
    if !persist && entry.fstype.is_empty() {
        entry.fstype = "auto".into();
    }
    entry.check()?;

    // The options that the table has, and the state no longer asks for.
    let listed = fstab::entries(&config)?.into_iter().find(|listed| persist && entry.replaces(listed, &match_on));
    let mut dropped = listed.map(|listed| listed.opts).unwrap_or_default();
    dropped.retain(|option| !entry.opts.contains(option));
    // Salt copies the options of a bind mount's source into the table, and such a line is as good.
    if wanted.is_bind()
        && bind_mount_copy_active_opts
        && let Some(source) = mount::holding(&wanted.device)
    {
        let copied = dropped.extract_if(.., |option| source.all_options().any(|shown| shown == option));
        entry.opts.extend(copied);
    }

    let edit = if persist { fstab::with(&config, &entry, &match_on, false)? } else { None };
    let ending = if persist { ". Entry already exists in the fstab." } else { "" };
    let plan = match mount::at(&name) {
        Some(active) => {
            let plan = Plan::settled(format!("Target was already mounted{ending}"));
            let changed = changed_options(&wanted, &active, &entry, dropped);
            // An automount point shows neither the device nor its options until it is used.
            if wanted.mount && active.fstype != "autofs" {
                correction(plan, probe, wanted, &active, changed, &device_name_regex)?
            } else {
                plan
            }
        }
        None => first_mount(Plan::settled(format!("{name} not mounted{ending}")), wanted),
    };
    Ok(table::persisting(plan, edit, config, &name))
}

/// The options that are wanted and not active, and those that were `dropped` from the table and still are.
fn changed_options(wanted: &Wanted, active: &Mount, entry: &Entry, mut dropped: Vec<String>) -> Vec<String> {
    let mut changed = wanted.leniency.unshown(&wanted.options(), active);
    changed.retain(|option| !active.has_accepted(option));
    // An option that is only spelt anew has not been dropped.
    dropped.retain(|old| entry.opts.iter().all(|new| options::as_shown(new) != options::as_shown(old)));
    changed.extend(dropped.into_iter().filter(|option| active.all_options().any(|shown| shown == option)));
    changed
}

/// Adds the step for a mount point that has nothing mounted, if one is due.
fn first_mount(plan: Plan, wanted: Wanted) -> Plan {
    let name = wanted.name.clone();
    let exists = Path::new(&name).exists();
    if !wanted.mount {
        if exists || !wanted.mkmnt {
            return plan;
        }
        return plan.then(remark(format!("{name} would be created, but not mounted")), move |host, report| {
            host.make_mount_point(&name, wanted.user.as_deref())?;
            report.say(format!("{name} was created, not mounted"));
            Ok(())
        });
    }
    if !exists && !wanted.mkmnt {
        return plan.blocked("Mount directory is not present");
    }

    let forecast = remark(format!("{name} would be {}mounted", if exists { "" } else { "created and " }));
    plan.then(forecast, move |host, report| {
        wanted.attach(host)?;
        report.change("mount", true);
        report.say("Target was successfully mounted");
        Ok(())
    })
}

/// Adds the step for a mount that has another device or other options, if one is due.
fn correction(
    plan: Plan,
    probe: &Probe,
    wanted: Wanted,
    active: &Mount,
    changed: Vec<String>,
    tolerated: &[String],
) -> Result<Plan> {
    let mut is_right_device = active.is_of(probe, &wanted.device, wanted.is_bind())?;
    for pattern in tolerated {
        is_right_device |= Regex::new(pattern)?.match_start(&active.device)?.is_some();
    }
    Ok(if !is_right_device {
        with_other_device(plan, wanted, active)
    } else if changed.is_empty() {
        plan
    } else {
        with_remount(plan, wanted, changed)
    })
}

fn with_other_device(plan: Plan, wanted: Wanted, active: &Mount) -> Plan {
    // Two slashes start the name of a share.
    let is_local = wanted.device.starts_with('/') && !wanted.device.starts_with("//");
    if is_local && !Path::new(&wanted.device).exists() {
        return plan.blocked(format!("{} does not exist, so {} stays mounted", wanted.device, active.device));
    }

    let change =
        format!("Forced unmount because devices don't match. Wanted: {}, current: {}", wanted.device, active.device);
    let forecast =
        format!("An umount would have been forced because devices do not match.  Watched: {}", wanted.device);
    plan.then(remark(forecast), move |host, report| {
        host.unmount(&wanted.name, false, wanted.user.as_deref())?;
        report.change("umount", change);
        wanted.attach(host)?;
        report.change("mount", true);
        report.say("Target was successfully mounted");
        Ok(())
    })
}

fn with_remount(plan: Plan, wanted: Wanted, mut changed: Vec<String>) -> Plan {
    changed.sort();
    for option in &mut changed {
        // It may hold a password.
        if options::key_of(option) == "username" {
            *option = options::as_shown(option);
        }
    }
    let cause = format!("because options ({}) changed", changed.join(","));

    let cannot_remount = ["nfs", "cvfs", "fuse"].iter().any(|kind| wanted.fstype.starts_with(kind));
    plan.then(remark(format!("Remount would be forced {cause}")), move |host, report| {
        let how = if cannot_remount {
            wanted.replace(host)?;
            "unmount and mount"
        } else {
            wanted.remount(host)?;
            "remount"
        };
        report.change("umount", format!("Forced {how} {cause}"));
        report.say("Target was already mounted");
        Ok(())
    })
}

/// The watch action of `mounted`.
#[state]
fn remounted(_probe: &Probe, #[flatten] wanted: Wanted) -> Result<Plan> {
    let name = wanted.name.clone();
    if !wanted.mount {
        return Ok(Plan::settled(format!("{name} is only listed, and so is not remounted")));
    }
    Ok(Plan::pending(remark(format!("{name} would be remounted")), move |host, report| {
        if mount::at(&name).is_some() {
            wanted.remount(host)?;
        } else {
            wanted.attach(host)?;
        }
        report.say(format!("{name} remounted"));
        Ok(())
    }))
}

/// Unmount what is at `name`, or only `device` there. `persist` also removes its line from the file `config`.
#[state(loose)]
fn unmounted(
    probe: &Probe,
    name: String,
    device: Option<String>,
    #[default(fstab::DEFAULT)] config: PathBuf,
    #[default(false)] persist: bool,
    user: Option<String>,
) -> Result<Plan> {
    values::filled_line("the mount point", &name)?;
    let device = values::given(device);
    let mut plan = Plan::settled("Target was already unmounted");
    let is_meant = |active: Mount| {
        device.as_ref().is_none_or(|device| active.is_of(probe, device, Path::new(device).is_dir()).unwrap_or(false))
    };
    if mount::at(&name).is_some_and(is_meant) {
        let name = name.clone();
        let is_any = device.is_none();
        plan = plan.then(remark(format!("Mount point {name} is mounted but should not be")), move |host, report| {
            host.unmount(&name, false, user.as_deref())?;
            report.change("umount", true);
            if is_any && mount::at(&name).is_some() {
                fail!("another file system was mounted beneath, and is still at {name}; run again to unmount that too");
            }
            report.say("Target was successfully unmounted");
            Ok(())
        });
    }

    let edit = fstab::without(&config, &name, device.as_deref())?;
    if persist && let Some(edit) = edit {
        let forecast = remark(format!("Mount point {name} needs to be purged from {}", config.display()));
        plan = plan.then(forecast, move |host, report| {
            edit.apply(host, &config)?;
            report.change("persist", "purged");
            report.say("Removed target from fstab");
            Ok(())
        });
    }
    Ok(plan)
}
