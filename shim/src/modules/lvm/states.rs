//! The `lvm` states.

use std::cmp::Ordering;

use brine_data::Value;
use brine_macros::state;
use brine_wire::{CallError, Consent, Kwargs, Result, fail};

use super::logical::{self, Layout, Volume};
use super::physical::{self, PV_OPTIONS, VG_OPTIONS};
use super::{change, options};
use crate::host::values;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Host, Plan, Probe};

module!(State "lvm": pv_present, pv_absent, vg_present, vg_absent, lv_present, lv_absent);

/// `verb` ends in e. What `action` gives is the change.
fn act(verb: &'static str, subject: String, action: impl FnOnce(&Host) -> Result<Value> + 'static) -> Plan {
    let lower = verb.to_lowercase();
    Plan::pending(remark(format!("{subject} is set to be {lower}d")), move |host, report| {
        let change = action(host).map_err(|error| error.within(format_args!("Failed to {lower} {subject}")))?;
        report.change(lower + "d", change);
        report.say(format!("{verb}d {subject}"));
        Ok(())
    })
}

/// Make a device a physical volume. It fails if the device holds data, unless `force` is set.
///
/// Other arguments are options of `pvcreate`, such as `dataalignment`.
#[state]
fn pv_present(probe: &Probe, name: String, #[default(false)] force: Consent, extra: Kwargs) -> Result<Plan> {
    let options = options(probe, &extra.0, PV_OPTIONS);
    let mut devices = physical::devices(probe, std::slice::from_ref(&name))?;
    devices.retain(|device| device.group.is_none());
    if devices.is_empty() {
        return Ok(Plan::settled(format!("Physical Volume {name} already present")));
    }
    physical::check_free(probe, &devices, force.0)?;
    Ok(act("Create", format!("Physical Volume {name}"), move |host| {
        physical::claim(host, "pvcreate", options, &devices, force.0).map(|()| true.into())
    }))
}

/// Make sure that a device is no physical volume. It fails while a group has it.
#[state]
fn pv_absent(probe: &Probe, name: String) -> Result<Plan> {
    let mut volumes = Vec::new();
    for device in physical::devices(probe, std::slice::from_ref(&name))? {
        match device.group.as_deref() {
            None => {}
            Some("") => volumes.push(device.name),
            Some(group) => return Err(CallError::blocked(format_args!("{} is part of {group}", device.name))),
        }
    }
    if volumes.is_empty() {
        return Ok(Plan::settled(format!("Physical Volume {name} does not exist")));
    }
    Ok(act("Remove", format!("Physical Volume {name}"), move |host| {
        change(host, "pvremove", false, &volumes).map(|()| true.into())
    }))
}

/// Make sure that a volume group exists and has these `devices`. It fails if one holds data, unless `force` is set.
///
/// Other arguments are options of `vgcreate`, such as `physicalextentsize`, and count only for a new group.
#[state]
fn vg_present(
    probe: &Probe,
    name: String,
    devices: Vec<String>,
    #[default(false)] force: Consent,
    extra: Kwargs,
) -> Result<Plan> {
    let options = options(probe, &extra.0, VG_OPTIONS);
    let devices = physical::devices(probe, &devices)?;
    if physical::volumes_in(probe, &name)?.is_none() {
        physical::check_free(probe, &devices, force.0)?;
        return Ok(act("Create", format!("Volume Group {name}"), move |host| {
            physical::create_group(host, &name, options, &devices, force.0).map(Value::from)
        }));
    }

    let mut comment = format!("Volume Group {name} already present");
    let (members, others): (Vec<_>, Vec<_>) =
        devices.into_iter().partition(|device| device.group.as_ref() == Some(&name));
    for device in members {
        comment += &format!("\n{} is part of Volume Group", device.name);
    }
    if others.is_empty() {
        return Ok(Plan::settled(comment));
    }
    physical::check_free(probe, &others, force.0)?;
    let names: Vec<_> = others.iter().map(|device| device.name.as_str()).collect();
    Ok(Plan::pending(remark(format!("{} is set to be added to {name}", names.join(", "))), move |host, report| {
        physical::extend_group(host, &name, &others, force.0)?;
        for device in others {
            report.change(device.name, format!("added to {name}"));
        }
        report.say(comment);
        Ok(())
    }))
}

/// Remove a volume group. It fails while the group has logical volumes, unless `force` is set.
#[state]
fn vg_absent(probe: &Probe, name: String, #[default(false)] force: Consent) -> Result<Plan> {
    let Some(volumes) = physical::volumes_in(probe, &name)? else {
        return Ok(Plan::settled(format!("Volume Group {name} already absent")));
    };
    physical::check_empty(&name, &volumes, force.0)?;
    Ok(act("Remove", format!("Volume Group {name}"), move |host| {
        physical::remove_group(host, &name, force.0).map(Value::from)
    }))
}

/// Make sure that a logical volume exists and has this `size`, or these `extents`. Only `force` shrinks it.
///
/// `resizefs` resizes its file system too. With `snapshot`, the volume of that name is made as a snapshot of `name`.
/// For a `thinvolume`, `vgname` is `GROUP/POOL`. Other arguments are options of `lvcreate`, such as `stripes`.
#[state]
fn lv_present(
    probe: &Probe,
    name: String,
    #[flatten] layout: Layout,
    #[default(false)] resizefs: bool,
    extra: Kwargs,
) -> Result<Plan> {
    let (name, origin) = match values::given(layout.snapshot.clone()) {
        Some(snapshot) => (snapshot, Some(name)),
        None => (name, None),
    };
    let subject = format!("Logical Volume {name}");
    let amount = layout.amount()?;
    let Some(volume) = Volume::find(probe, layout.group(), &name)? else {
        if let Some(amount) = amount {
            amount.extents(1)?;
        }
        let arguments = layout.arguments(probe, &name, origin.as_deref(), &extra.0)?;
        return Ok(act("Create", subject, move |host| layout.create(host, &name, &arguments).map(Value::from)));
    };

    let settled = Plan::settled(format!("{subject} already present"));
    let Some(amount) = amount else { return Ok(settled) };
    let Some(extents) = amount.extents(volume.extent_size)? else { return Ok(settled) };
    let shrinks = match volume.compared_with(extents) {
        Ordering::Equal => return Ok(settled),
        Ordering::Greater if !layout.force.0 => fail!("To reduce a Logical Volume option 'force' must be True."),
        order => order == Ordering::Greater,
    };
    Ok(act("Resize", subject, move |host| {
        logical::resize(host, &format!("/dev/{}", volume.path), &amount, shrinks, resizefs).map(Value::from)
    }))
}

/// Remove a logical volume, and the data on it. It fails while that has snapshots or thin volumes, unless `force` is set.
#[state]
fn lv_absent(probe: &Probe, name: String, vgname: String, #[default(false)] force: Consent) -> Result<Plan> {
    let Some(volume) = Volume::find(probe, &vgname, &name)? else {
        return Ok(Plan::settled(format!("Logical Volume {name} already absent")));
    };
    volume.check_alone(force.0)?;
    Ok(act("Remove", format!("Logical Volume {name}"), move |host| volume.remove(host, &name, true).map(Value::from)))
}
