//! Physical volumes and their groups.

use std::path::Path;

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result, fail};

use super::{change, check_name, display, listing};
use crate::host::files;
use crate::modules::disk::device;
use crate::{Host, Probe};

pub const PV_OPTIONS: &str = "metadatasize dataalignment dataalignmentoffset pvmetadatacopies metadatacopies \
    metadataignore restorefile norestorefile labelsector setphysicalvolumesize";
pub const VG_OPTIONS: &str = "addtag alloc autobackup clustered maxlogicalvolumes maxphysicalvolumes metadatatype \
    vgmetadatacopies metadatacopies physicalextentsize zero";

const PV_TITLES: [&str; 11] = [
    "Physical Volume Device",
    "Volume Group Name",
    "Physical Volume Size (kB)",
    "Internal Physical Volume Number",
    "Physical Volume Status",
    "Physical Volume (not) Allocatable",
    "Current Logical Volumes Here",
    "Physical Extent Size (kB)",
    "Total Physical Extents",
    "Free Physical Extents",
    "Allocated Physical Extents",
];
const VG_TITLES: [&str; 17] = [
    "Volume Group Name",
    "Volume Group Access",
    "Volume Group Status",
    "Internal Volume Group Number",
    "Maximum Logical Volumes",
    "Current Logical Volumes",
    "Open Logical Volumes",
    "Maximum Logical Volume Size",
    "Maximum Physical Volumes",
    "Current Physical Volumes",
    "Actual Physical Volumes",
    "Volume Group Size (kB)",
    "Physical Extent Size (kB)",
    "Total Physical Extents",
    "Allocated Physical Extents",
    "Free Physical Extents",
    "UUID",
];

pub fn describe_volumes(probe: &Probe, name: &str) -> Result<Dict> {
    display(probe, "pvdisplay", name, &PV_TITLES)
}

pub fn describe_groups(probe: &Probe, name: &str) -> Result<Dict> {
    display(probe, "vgdisplay", name, &VG_TITLES)
}

/// A device, under any of its names, as LVM sees it.
pub struct Device {
    pub name: String,
    /// `None` if it is no physical volume, and empty if it is one that no group has.
    pub group: Option<String>,
}

/// Each of `names` may hold several, with commas between them.
pub fn devices(probe: &Probe, names: &[String]) -> Result<Vec<Device>> {
    let volumes = listing(probe, "pvs", "pv_name,vg_name")?;
    let mut devices = Vec::new();
    for name in names.iter().flat_map(|names| names.split(',')).map(str::trim) {
        device::check_path(name)?;
        let row = volumes.iter().find(|row| files::is_same(Path::new(&row[0]), Path::new(name)));
        devices.push(Device { name: name.into(), group: row.and_then(|row| row.get(1)).cloned() });
    }
    Ok(devices)
}

/// Fails unless each device may become a physical volume, or join a group. Not even `force` takes one from its group.
pub fn check_free(probe: &Probe, devices: &[Device], force: bool) -> Result<()> {
    if devices.is_empty() {
        return Err(CallError::bad_argument("at least one device is required"));
    }
    for Device { name, group } in devices {
        match group.as_deref() {
            None => device::check_expendable(probe, name, force)?,
            Some("") => {}
            Some(group) => fail!("{name} is part of {group}"),
        }
    }
    Ok(())
}

/// Runs `pvcreate`, `vgcreate` or `vgextend`, each of which makes physical volumes of the devices that are none.
pub fn claim(host: &Host, command: &str, mut arguments: Vec<String>, devices: &[Device], force: bool) -> Result<()> {
    check_free(host, devices, force)?;
    for Device { name, group } in devices {
        if force && group.is_none() {
            device::wipe(host, name)?;
        }
        arguments.push(name.clone());
    }
    change(host, command, false, &arguments)
}

/// How many logical volumes a group has; `None` if there is no such group.
pub fn volumes_in(probe: &Probe, group: &str) -> Result<Option<String>> {
    check_name("the group's name", group)?;
    Ok(listing(probe, "vgs", "vg_name,lv_count")?.into_iter().find(|row| row[0] == group).and_then(|mut row| row.pop()))
}

pub fn create_group(
    host: &Host,
    name: &str,
    mut options: Vec<String>,
    devices: &[Device],
    force: bool,
) -> Result<Dict> {
    options.push(name.into());
    claim(host, "vgcreate", options, devices, force)?;
    let mut created = describe_groups(host, name)?;
    created.insert("Output from vgcreate", format!("Volume group \"{name}\" successfully created"));
    Ok(created)
}

pub fn extend_group(host: &Host, name: &str, devices: &[Device], force: bool) -> Result<Dict> {
    claim(host, "vgextend", vec![name.into()], devices, force)?;
    Ok(dict! { "Output from vgextend" => format!("Volume group \"{name}\" successfully extended") })
}

/// An earlier state may remove the volumes, so the error is a `Blocked` one.
pub fn check_empty(group: &str, volumes: &str, force: bool) -> Result<()> {
    if volumes == "0" || force {
        return Ok(());
    }
    Err(CallError::blocked(format_args!(
        "{group} still has logical volumes ({volumes}); remove them first, or set force to True to destroy them"
    )))
}

pub fn remove_group(host: &Host, name: &str, force: bool) -> Result<String> {
    change(host, "vgremove", force, &[name.into()])?;
    Ok(format!("Volume group \"{name}\" successfully removed"))
}
