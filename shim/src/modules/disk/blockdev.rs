//! The `blockdev` states.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{Consent, Kwargs, Result};

use super::device::{self, Details, Format};
use super::tuning::{self, Setting};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "blockdev": formatted, tuned);

/// Make sure that a device has a file system of this type. It fails if the device holds other data, unless `force` is set.
#[state(loose)]
fn formatted(
    probe: &Probe,
    name: String,
    #[default("ext4")] fs_type: String,
    #[default(false)] force: Consent,
    #[flatten] details: Details,
) -> Result<Plan> {
    if !fs_type.is_empty() && device::has_file_system(probe, &name, &fs_type)? {
        return Ok(Plan::settled(format!("{name} already formatted with {fs_type}")));
    }
    let format = Format::new(probe, &name, &fs_type, details, force.0)?;
    let old = device::signatures(probe, &name)?.join(", ");
    let loss = if old.is_empty() { String::new() } else { format!("and destroy its data ({old})") };
    let forecast = remark(format!("Changes to {name} will be applied {loss}"));
    let done =
        Report::new(format!("{name} has been formatted with {fs_type}"), dict! { "new" => fs_type, "old" => old });
    Ok(step(forecast, done, move |host| format.run(host)))
}

/// Set a device's `read-ahead` or `filesystem-read-ahead` in sectors, or make it `read-only` or `read-write`, until the
/// next boot.
#[state]
fn tuned(probe: &Probe, name: String, settings: Kwargs) -> Result<Plan> {
    let mut due = Setting::all(&settings.0)?;
    let before = tuning::dump(probe, &name)?;
    due.retain(|setting| before.get_str(setting.query) != Some(&setting.wanted));
    if due.is_empty() {
        return Ok(Plan::settled(format!("Block device {name} already in correct state")));
    }
    Ok(Plan::pending(remark(format!("Changes to {name} will be applied ")), move |host, report| {
        for setting in due {
            setting.apply(host, &name)?;
            let old = setting.shown(before.get_str(setting.query).unwrap_or_default());
            report.change(&setting.name, format!("Changed from {old} to {}", setting.shown(&setting.wanted)));
        }
        report.say(format!("Block device {name} successfully modified "));
        Ok(())
    }))
}
