//! The `docker.*` functions. One that the daemon refuses fails with the daemon's message.

mod containers;
mod dockercompose;
mod exec;
mod images;
mod networks;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Context, Result};

use super::api::{Docker, encoded, to_json};
use super::{at, forms, text_at};
use crate::modules::timezone;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "docker": version, info, inspect, volumes, inspect_volume, create_volume, remove_volume);

fn get(probe: &Probe, path: &str) -> Result<Value> {
    Docker::new(probe)?.get(probe, path)
}

fn inspect_one(probe: &Probe, kind: &str, name: &str) -> Result<Value> {
    Docker::new(probe)?.inspect(probe, kind, name)
}

/// The query for a mapping of Docker's filters, each with one value or several.
fn filtering(filters: Option<Dict>) -> String {
    let word = |item: &Value| item.as_bool().map_or_else(|| item.to_string(), |flag| flag.to_string());
    let lists =
        filters.into_iter().flatten().map(|(key, value)| (key, value.as_items().iter().map(word).collect::<Value>()));
    format!("filters={}", encoded(&to_json(&Dict::from_iter(lists).into())))
}

/// A listing by ID, with Salt's names for the time of creation. `inspected` is the kind whose `Info` is wanted too.
fn by_id(probe: &Probe, listing: &Value, inspected: Option<&str>) -> Result<Dict> {
    let zone = timezone::now()?.time_zone().clone();
    let mut all = Dict::new();
    for mut entry in listing.as_items().iter().filter_map(Value::as_dict).cloned() {
        let (id, created) = (entry.remove("Id").unwrap_or_default(), entry.remove("Created").unwrap_or_default());
        let time = jiff::Timestamp::from_second(created.as_i64().unwrap_or(0)).unwrap_or_default();
        entry.insert("Time_Created_Epoch", created);
        entry.insert("Time_Created_Local", time.to_zoned(zone.clone()).strftime("%Y-%m-%d %H:%M:%S %Z").to_string());
        if let Some(kind) = inspected {
            entry.insert("Info", inspect_one(probe, kind, &id.to_string())?);
        }
        all.insert(id, entry);
    }
    Ok(all)
}

/// Return the daemon's versions.
#[function(reads_only)]
fn version(probe: &Probe) -> Result<Dict> {
    let found = get(probe, "/version")?;
    let mut all = found.as_dict().cloned().unwrap_or_default();
    for key in ["Version", "ApiVersion"] {
        let digits = text_at(&found, key).split(|letter: char| !letter.is_ascii_digit() && letter != '.').next();
        let numbers = digits.unwrap_or_default().split('.').filter_map(|part| part.parse::<i64>().ok());
        all.insert(format!("{key}Info"), numbers.collect::<Value>());
    }
    Ok(all)
}

/// Describe the daemon.
#[function(reads_only)]
fn info(probe: &Probe) -> Result<Value> {
    get(probe, "/info")
}

/// Describe the container, image, volume or network of this name.
#[function(reads_only)]
fn inspect(probe: &Probe, name: String) -> Result<Value> {
    let docker = Docker::new(probe)?;
    let mut found = None;
    for kind in ["containers", "images", "volumes", "networks"] {
        if found.is_none() {
            found = docker.find(probe, kind, &name)?;
        }
    }
    found.context(|| format!("Error 404: No such image/container/volume/network: {name}"))
}

/// List the volumes.
#[function(reads_only)]
fn volumes(probe: &Probe, filters: Option<Dict>) -> Result<Value> {
    get(probe, &format!("/volumes?{}", filtering(filters)))
}

/// Describe a volume.
#[function(reads_only)]
fn inspect_volume(probe: &Probe, name: String) -> Result<Value> {
    inspect_one(probe, "volumes", &name)
}

/// Create a volume.
#[function]
fn create_volume(host: &Host, name: String, driver: Option<String>, driver_opts: Option<Value>) -> Result<Value> {
    let options = driver_opts.as_ref().map(forms::options).transpose()?;
    let request = dict! { "Name" => name, "Driver" => driver, "DriverOpts" => options };
    Docker::new(host)?.post(host, "/volumes/create", &request.into())
}

/// Remove a volume, with its data.
#[function]
fn remove_volume(host: &Host, name: String) -> Result<bool> {
    let volume = inspect_one(host, "volumes", &name)?;
    Docker::new(host)?.delete(host, &format!("/volumes/{}", encoded(&at(&volume, "Name").to_string()))).map(|_| true)
}
