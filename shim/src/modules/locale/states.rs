//! Locales.

use brine_data::{Dict, dict};
use brine_macros::state;
use brine_wire::Result;

use crate::host::values;
use crate::modules::locale;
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
    Ok(Plan::pending(Report::new(format!("System locale {name} needs to be set"), Dict::new()), move |host, report| {
        locale::set_default(host, &name)?;
        *report = Report::new(format!("Set system locale {name}"), dict! { "locale" => &name });
        Ok(())
    }))
}

/// Generate a locale, such as `en_GB.UTF-8`.
#[state]
fn present(probe: &Probe, name: String) -> Result<Plan> {
    values::filled_line("the locale", &name)?;
    if locale::is_available(probe, &name)? {
        return Ok(Plan::settled(format!("Locale {name} is already present")));
    }
    Ok(Plan::pending(Report::new(format!("Locale {name} needs to be generated"), Dict::new()), move |host, report| {
        locale::generate(host, &name)?;
        *report = Report::new(format!("Generated locale {name}"), dict! { "locale" => &name });
        Ok(())
    }))
}
