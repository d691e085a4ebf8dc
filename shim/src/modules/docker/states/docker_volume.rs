//! Named volumes.

use brine_data::{Value, dict};
use brine_macros::state;
use brine_wire::{Consent, Context, Result, fail};

use crate::modules::docker::api::{Docker, encoded};
use crate::modules::docker::{dict_at, forms, text_at};
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::{Host, Plan, Probe, Report};

module!(State "docker_volume": present, absent);

fn remove(host: &Host, docker: &Docker, name: &str) -> Result<()> {
    let done = docker.delete(host, &format!("/volumes/{}", encoded(name)));
    done.map(drop).context(|| format!("Failed to remove volume '{name}'"))
}

/// Make a volume exist. With `force`, one of another driver is replaced, and its data is lost.
#[state]
fn present(
    probe: &Probe,
    name: String,
    driver: Option<String>,
    #[default(())] driver_opts: Value,
    #[default(false)] force: Consent,
) -> Result<Plan> {
    let options = forms::options(&driver_opts).context(|| "driver_opts")?;
    let docker = Docker::new(probe)?;
    let found = docker.find(probe, "volumes", &name)?;
    let forecast = match (&found, &driver) {
        (None, _) => format!("The volume '{name}' will be created"),
        (Some(found), Some(driver)) if driver != text_at(found, "Driver") => {
            if !force.0 {
                let has = text_at(found, "Driver");
                fail!("Driver for existing volume '{name}' ('{has}') does not match '{driver}', and force is False");
            }
            let info = docker.get(probe, "/info")?;
            // Docker lists a plugin with its tag, and an old-style one only once it has been used.
            let plugins = dict_at(&info, "Plugins").remove("Volume").unwrap_or_default();
            if !plugins
                .as_items()
                .iter()
                .any(|plugin| plugin == driver.as_str() || plugin == format!("{driver}:latest").as_str())
            {
                let reason = format!("Docker lists no volume driver '{driver}', so the volume '{name}' is kept");
                return Ok(Plan::default().blocked(reason));
            }
            format!("The volume '{name}' will be replaced with a new one using the driver '{driver}'")
        }
        (Some(found), _) => {
            let plan = Plan::settled(format!("Volume '{name}' already exists."));
            if options.is_truthy() && options != Value::from(dict_at(found, "Options")) {
                return Ok(plan.warning("the volume has other driver_opts, which only a new volume can take"));
            }
            return Ok(plan);
        }
    };
    Ok(Plan::pending(remark(forecast), move |host, report| {
        if found.is_some() {
            remove(host, &docker, &name)?;
            report.change("removed", true);
        }
        let request =
            dict! { "Name" => &name, "Driver" => driver, "DriverOpts" => options.is_truthy().then_some(options) };
        let made = docker.post(host, "/volumes/create", &request.into());
        report.change("created", made.context(|| format!("Failed to create volume '{name}'"))?);
        Ok(())
    }))
}

/// Remove a volume, with its data. Docker refuses one that a container uses.
#[state(ignores(driver))]
fn absent(probe: &Probe, name: String) -> Result<Plan> {
    let docker = Docker::new(probe)?;
    if docker.find(probe, "volumes", &name)?.is_none() {
        return Ok(Plan::settled(format!("Volume '{name}' already absent")));
    }
    let forecast = remark(format!("The volume '{name}' will be removed"));
    Ok(step(forecast, Report::new("", dict! { "removed" => true }), move |host| remove(host, &docker, &name)))
}
