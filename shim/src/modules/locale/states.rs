//! The `locale` states.

use brine_data::dict;
use brine_macros::state;
use brine_wire::Result;

use crate::host::values;
use crate::modules::locale;
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "locale": system, present);

/// Make a locale the system's default.
#[state]
fn system(probe: &Probe, name: String) -> Result<Plan> {
    values::filled_line("the locale", &name)?;
    if locale::default(probe) == name {
        return Ok(Plan::settled(format!("System locale {name} already set")));
    }
    let forecast = remark(format!("System locale {name} needs to be set"));
    let done = Report::new(format!("Set system locale {name}"), dict! { "locale" => &name });
    Ok(step(forecast, done, move |host| locale::set_default(host, &name)))
}

/// Generate a locale, such as `en_GB.UTF-8`.
#[state]
fn present(probe: &Probe, name: String) -> Result<Plan> {
    values::filled_line("the locale", &name)?;
    if locale::is_available(probe, &name)? {
        return Ok(Plan::settled(format!("Locale {name} is already present")));
    }
    let forecast = remark(format!("Locale {name} needs to be generated"));
    let done = Report::new(format!("Generated locale {name}"), dict! { "locale" => &name });
    Ok(step(forecast, done, move |host| locale::generate(host, &name)))
}
