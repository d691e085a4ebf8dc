//! The `mount` functions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::Result;

use super::fstab::Entry;
use super::{Mount, fstab as table};
use crate::host::process::Command;
use crate::host::values;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "mount": active, is_mounted, get_mount_from_path, get_device_from_path, fstab, set_fstab,
    rm_fstab, mount, remount, umount, swaps, swapon, swapoff);

/// Describe each mount, by its mount point.
#[function(reads_only, read_ahead)]
fn active(_probe: &Probe, #[default(false)] extended: bool) -> Result<Dict> {
    let describe = |mount: Mount| {
        let mut described =
            dict! { "device" => &mount.device, "alt_device" => &mount.device, "fstype" => &mount.fstype };
        if extended {
            let (major, minor) = mount.numbers.split_once(':').unwrap_or_default();
            described.extend(
                dict! { "mountid" => mount.id, "parentid" => mount.parent_id, "major" => major, "minor" => minor },
            );
            described.extend(dict! { "root" => mount.root, "opts" => mount.opts, "superopts" => mount.superopts });
        } else {
            // The first option of each list is `rw` or `ro`.
            described.insert("opts", mount.opts.iter().chain(mount.superopts.iter().skip(1)).collect::<Value>());
        }
        (mount.point, described)
    };
    Ok(super::active().into_iter().map(describe).collect())
}

/// Whether something is mounted at a path.
#[function(reads_only, read_ahead)]
fn is_mounted(_probe: &Probe, name: String) -> Result<bool> {
    Ok(super::at(&name).is_some())
}

/// The mount point that holds a path.
#[function(reads_only)]
fn get_mount_from_path(_probe: &Probe, path: String) -> Result<Option<PathBuf>> {
    Ok(super::holding(&path).map(|mount| mount.point))
}

/// The device that holds a path.
#[function(reads_only)]
fn get_device_from_path(_probe: &Probe, path: String) -> Result<Option<String>> {
    Ok(super::holding(&path).map(|mount| mount.device))
}

/// Describe each line of the table, by its mount point.
#[function(reads_only)]
fn fstab(_probe: &Probe, #[default(table::DEFAULT)] config: PathBuf) -> Result<Dict> {
    let mut listed = Dict::new();
    for Entry { device, mut name, fstype, opts, dump, pass_num } in table::entries(&config)? {
        while listed.contains_key(name.as_str()) {
            name.push('_');
        }
        listed.insert(
            name,
            dict! { "device" => device, "fstype" => fstype, "opts" => opts, "dump" => dump, "pass" => pass_num },
        );
    }
    Ok(listed)
}

/// Put a line in the table, and say whether it is `new`, a `change`, or was `present`.
#[function(loose)]
fn set_fstab(
    host: &Host,
    name: String,
    device: String,
    fstype: String,
    #[default("defaults")] opts: Vec<String>,
    #[default(0)] dump: u32,
    #[default(0)] pass_num: u32,
    #[default(table::DEFAULT)] config: PathBuf,
    #[default(false)] test: bool,
    #[default("auto")] match_on: Vec<String>,
    #[default(false)] not_change: bool,
) -> Result<&'static str> {
    let opts = table::options(&opts);
    let entry = Entry { device, name, fstype, opts, dump: dump.to_string(), pass_num: pass_num.to_string() };
    let Some(edit) = table::with(&config, &entry, &match_on, not_change)? else { return Ok("present") };
    if !test {
        edit.apply(host, &config)?;
    }
    Ok(if edit.is_new { "new" } else { "change" })
}

/// Remove a line from the table.
#[function]
fn rm_fstab(host: &Host, name: String, device: String, #[default(table::DEFAULT)] config: PathBuf) -> Result<bool> {
    values::filled_line("the device", &device)?;
    if let Some(edit) = table::without(&config, &name, Some(&device))? {
        edit.apply(host, &config)?;
    }
    Ok(true)
}

/// Mount a device, or with none, what the table has for `name`.
#[function]
fn mount(
    host: &Host,
    name: String,
    device: Option<String>,
    #[default(false)] mkmnt: bool,
    #[default("")] fstype: String,
    #[default("defaults")] opts: Vec<String>,
    user: Option<String>,
) -> Result<bool> {
    values::filled_line("the mount point", &name)?;
    if mkmnt {
        host.make_mount_point(&name, user.as_deref())?;
    }
    host.mount(&name, values::given(device).as_deref(), &fstype, &table::options(&opts), user.as_deref())?;
    Ok(true)
}

/// Remount a device with other options, or mount it if it is not mounted.
#[function]
fn remount(
    host: &Host,
    name: String,
    device: String,
    #[default(false)] mkmnt: bool,
    #[default("")] fstype: String,
    #[default("defaults")] opts: Vec<String>,
    user: Option<String>,
) -> Result<bool> {
    if super::at(&name).is_none() {
        return mount(host, name, Some(device), mkmnt, fstype, opts, user);
    }
    host.remount(&name, &device, &fstype, &table::options(&opts), user.as_deref())?;
    Ok(true)
}

/// Unmount what is at `name`.
#[function]
fn umount(
    host: &Host,
    name: String,
    device: Option<String>,
    user: Option<String>,
    #[keyword]
    #[default(false)]
    lazy: bool,
) -> Result<bool> {
    host.unmount(&values::given(device).unwrap_or(name), lazy, user.as_deref())?;
    Ok(true)
}

/// Describe each swap space in use.
#[function(reads_only, read_ahead)]
fn swaps(_probe: &Probe) -> Result<BTreeMap<String, Dict>> {
    Ok(super::swaps())
}

/// Start swapping on a device or a file.
#[function]
fn swapon(host: &Host, name: String, priority: Option<i32>) -> Result<Dict> {
    let device = super::resolve(host, &name)?;
    Ok(match super::swaps().remove(&*device.to_string_lossy()) {
        Some(stats) => dict! { "stats" => stats, "new" => false },
        None => dict! { "stats" => host.swap_on(&device, priority)?, "new" => true },
    })
}

/// Stop swapping on a device or a file. Gives None where it was not in use.
#[function]
fn swapoff(host: &Host, name: String) -> Result<Option<bool>> {
    let device = super::resolve(host, &name)?;
    if !super::swaps().contains_key(&*device.to_string_lossy()) {
        return Ok(None);
    }
    host.run(&Command::new("swapoff").arg("--").arg(device))?.checked()?;
    Ok(Some(true))
}
