//! The `lvm` functions.

use std::fs;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Consent, Context, Kwargs, Result, fail};

use super::logical::{self, Amount, Layout, Volume};
use super::physical::{self, PV_OPTIONS, VG_OPTIONS};
use super::{change, check_name, lvm, options};
use crate::host::{kernel, values};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "lvm": version, fullversion, pvdisplay, vgdisplay, lvdisplay, pvcreate, pvremove, pvresize, vgcreate,
    vgextend, vgremove, lvcreate, lvremove, lvresize, lvextend);

/// The version of LVM.
#[function(reads_only)]
fn version(probe: &Probe) -> Result<Value> {
    fullversion(probe)?.remove("LVM version").context(|| "lvm names no version")
}

/// The versions of LVM, its library and its driver.
#[function(reads_only)]
fn fullversion(probe: &Probe) -> Result<Dict> {
    Ok(kernel::fields(&probe.inspect(&lvm("version"))?.checked()?.text()).collect())
}

/// Describe a physical volume, or all. With `real`, the keys are paths with no links in them.
#[function(reads_only, ignores(quiet))]
fn pvdisplay(probe: &Probe, #[default("")] pvname: String, #[default(false)] real: bool) -> Result<Dict> {
    let volumes = physical::describe_volumes(probe, &pvname)?;
    if !real {
        return Ok(volumes);
    }
    let resolved = |(name, mut facts): (Value, Value)| {
        let path = fs::canonicalize(name.to_string()).map_or(name, Value::from);
        if let Some(facts) = facts.as_dict_mut() {
            facts.insert("Real Physical Volume Device", &path);
        }
        (path, facts)
    };
    Ok(volumes.into_iter().map(resolved).collect())
}

/// Describe a volume group, or all.
#[function(reads_only, ignores(quiet))]
fn vgdisplay(probe: &Probe, #[default("")] vgname: String) -> Result<Dict> {
    physical::describe_groups(probe, &vgname)
}

/// Describe a logical volume, such as `/dev/data/www`, or all.
#[function(reads_only, ignores(quiet))]
fn lvdisplay(probe: &Probe, #[default("")] lvname: String) -> Result<Dict> {
    logical::describe(probe, &lvname)
}

/// Make physical volumes. Only `force` overwrites data. Without `override`, one that exists is an error.
#[function]
fn pvcreate(
    host: &Host,
    devices: Vec<String>,
    #[default(true)] r#override: bool,
    #[default(false)] force: Consent,
    extra: Kwargs,
) -> Result<bool> {
    let (present, new): (Vec<_>, Vec<_>) =
        physical::devices(host, &devices)?.into_iter().partition(|device| device.group.is_some());
    match present.first() {
        Some(device) if !r#override => fail!("Device \"{}\" is already an LVM physical volume.", device.name),
        Some(_) if new.is_empty() => {}
        _ => physical::claim(host, "pvcreate", options(host, &extra.0, PV_OPTIONS), &new, force.0)?,
    }
    Ok(true)
}

fn change_each(host: &Host, command: &str, devices: &[String], skips_others: bool, force: bool) -> Result<bool> {
    let mut names = Vec::new();
    for device in physical::devices(host, devices)? {
        if device.group.is_some() {
            names.push(device.name);
        } else if !skips_others {
            fail!("{} is not a physical volume", device.name);
        }
    }
    if !names.is_empty() {
        change(host, command, force, &names)?;
    }
    Ok(true)
}

/// Remove physical volumes that no group has. Without `override`, a device that is none is an error.
#[function]
fn pvremove(
    host: &Host,
    devices: Vec<String>,
    #[default(true)] r#override: bool,
    #[default(true)] force: Consent,
) -> Result<bool> {
    change_each(host, "pvremove", &devices, r#override, force.0)
}

/// Fit physical volumes to their devices. Without `override`, a device that is none is an error.
#[function]
fn pvresize(
    host: &Host,
    devices: Vec<String>,
    #[default(true)] r#override: bool,
    #[default(true)] force: Consent,
) -> Result<bool> {
    change_each(host, "pvresize", &devices, r#override, force.0)
}

/// Make a volume group. Only `force` overwrites data on its devices.
#[function]
fn vgcreate(
    host: &Host,
    vgname: String,
    devices: Vec<String>,
    #[default(false)] force: Consent,
    extra: Kwargs,
) -> Result<Dict> {
    if physical::volumes_in(host, &vgname)?.is_some() {
        fail!("the volume group {vgname} already exists");
    }
    physical::create_group(
        host,
        &vgname,
        options(host, &extra.0, VG_OPTIONS),
        &physical::devices(host, &devices)?,
        force.0,
    )
}

fn volumes_in(host: &Host, vgname: &str) -> Result<String> {
    physical::volumes_in(host, vgname)?.context(|| format!("there is no volume group {vgname}"))
}

/// Add devices to a volume group. Only `force` overwrites data on them.
#[function]
fn vgextend(host: &Host, vgname: String, devices: Vec<String>, #[default(false)] force: Consent) -> Result<Dict> {
    volumes_in(host, &vgname)?;
    physical::extend_group(host, &vgname, &physical::devices(host, &devices)?, force.0)
}

/// Remove a volume group. Only `force` removes the logical volumes in it.
#[function]
fn vgremove(host: &Host, vgname: String, #[default(false)] force: Consent) -> Result<String> {
    physical::check_empty(&vgname, &volumes_in(host, &vgname)?, force.0)?;
    physical::remove_group(host, &vgname, force.0)
}

/// Make a logical volume, or with `snapshot`, a snapshot of the volume of that name.
#[function]
fn lvcreate(host: &Host, lvname: String, #[flatten] layout: Layout, extra: Kwargs) -> Result<Dict> {
    check_name("the volume's name", &lvname)?;
    let origin = values::given(layout.snapshot.clone());
    layout.create(host, &lvname, &layout.arguments(host, &lvname, origin.as_deref(), &extra.0)?)
}

/// Remove a logical volume. Only `force=True` removes its snapshots or thin volumes; False spares an active volume.
#[function]
fn lvremove(host: &Host, lvname: String, vgname: String, force: Option<Consent>) -> Result<String> {
    let force = force.map(|force| force.0);
    let volume = Volume::find(host, &vgname, &lvname)?.context(|| format!("{vgname} has no volume {lvname}"))?;
    volume.check_alone(force == Some(true))?;
    volume.remove(host, &lvname, force != Some(false))
}

/// Resize the logical volume at `lvpath`, and with `resizefs` its file system. Only `force` shrinks it.
#[function]
fn lvresize(
    host: &Host,
    size: Option<String>,
    lvpath: String,
    extents: Option<String>,
    #[default(false)] force: Consent,
    #[default(false)] resizefs: bool,
) -> Result<Dict> {
    logical::resize(host, &lvpath, Amount::required(Amount::new(size, extents)?.as_ref())?, force.0, resizefs)
}

/// Grow the logical volume at `lvpath`, and with `resizefs` its file system.
#[function]
fn lvextend(
    host: &Host,
    size: Option<String>,
    lvpath: String,
    extents: Option<String>,
    #[default(false)] _force: bool,
    #[default(false)] resizefs: bool,
) -> Result<Dict> {
    let said = format!("Logical volume \"{lvpath}\" successfully extended.");
    lvresize(host, size, lvpath, extents, Consent(false), resizefs)?;
    Ok(dict! { "Output from lvextend" => said })
}
