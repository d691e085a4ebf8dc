//! `sysctl.present`.

use std::path::PathBuf;

use brine_data::{Value, dict};
use brine_macros::state;
use brine_wire::{CallError, Result};

use super::Drift;
use crate::plan::shapes::remark;
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "sysctl", undoable: present);

/// Set a kernel parameter now, and in the file `config` for the next boot.
#[state]
fn present(_probe: &Probe, name: String, #[not_null] value: Value, config: Option<PathBuf>) -> Result<Plan> {
    if value.is_container() {
        return Err(CallError::bad_argument("the value must be text or a number; put spaces between several"));
    }
    let drift = Drift::find(&name, &value.to_string(), config)?;
    let forecast = if drift.in_kernel {
        format!("Sysctl option {name} set to be changed to {value}")
    } else if drift.in_file {
        format!("Sysctl option {name} set to be changed to {value} in config file.")
    } else {
        return Ok(Plan::settled(format!("Sysctl value {name} = {value} is already set")));
    };
    Ok(Plan::pending(remark(forecast), move |host, report| {
        drift.repair(host).map_err(|error| error.within(format_args!("Failed to set {name} to {value}")))?;
        *report = Report::new(format!("Updated sysctl value {name} = {value}"), dict! { &name => &value });
        Ok(())
    }))
}
