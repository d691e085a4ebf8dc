//! One `systemctl show` for the unit in hand and for those of the service states that follow.

use std::collections::BTreeMap;
use std::time::Duration;

use brine_wire::{Chunk, Result};

use super::unit_files::{self, Loaded};
use super::{parse_properties, properties, systemctl, unit};
use crate::Probe;
use crate::modules::service::is_one_name;

/// Short, since a service can die by itself.
const LIFE: Duration = Duration::from_millis(500);
/// Each further unit costs about a tenth of a new systemctl, and is wasted if something changes before its turn.
const MOST_UNITS: usize = 16;

type Properties = BTreeMap<String, String>;

/// By the name under which each unit was asked for.
struct Overview(BTreeMap<String, Properties>);

/// What a unit's status is read from.
pub fn of(probe: &Probe, name: &str) -> Result<Properties> {
    let listed = format!("LoadState,ActiveState,NeedDaemonReload,UnitFileState,{}", unit_files::PROPERTIES);
    match kept(probe, name).or_else(|| with_later_units(probe, name, &listed)) {
        Some(found) => Ok(found),
        None => properties(probe, name, Some(&listed)),
    }
}

/// As [`of`], but only if that is known already.
pub fn kept(probe: &Probe, name: &str) -> Option<Properties> {
    // Under `runas`, systemctl runs as that user.
    if probe.runas().is_some() {
        return None;
    }
    let (lease, overview) = probe.take_finding::<Overview>()?;
    let found = overview.0.get(&unit(name)).cloned();
    probe.keep_finding(lease, overview);
    found
}

/// `None` on any failure, which may be that of another unit.
fn with_later_units(probe: &Probe, name: &str, listed: &str) -> Option<Properties> {
    if probe.runas().is_some() {
        return None;
    }
    let lease = probe.lease(LIFE)?;
    let units = with_those_to_come(probe, unit(name));
    let show = systemctl("show").arg(format!("--property={listed}")).args(&units);
    let said = probe.inspect(&show).ok()?.checked().ok()?.text();

    let mut known = BTreeMap::new();
    for found in said.split("\n\n").map(parse_properties) {
        let loaded = Loaded::from(&found);
        for unit in units.iter().filter(|unit| loaded.has_name(unit)) {
            known.insert(unit.clone(), found.clone());
        }
    }
    let wanted = known.get(&unit(name)).cloned();
    // A unit on its way up or down will soon be something else.
    known.retain(|_, found| matches!(found.get("ActiveState").map(String::as_str), Some("active" | "inactive")));
    probe.keep_finding(lease, Overview(known));
    wanted
}

fn with_those_to_come(probe: &Probe, first: String) -> Vec<String> {
    // The command of a condition makes the run forget the answers.
    let has_condition = |chunk: &Chunk| chunk.args.get("unless").or(chunk.args.get("onlyif")).is_some();
    let reached = probe.later_chunks().iter().take_while(|chunk| !has_condition(chunk));
    let names = reached.filter(|chunk| chunk.module == "service").filter_map(|chunk| chunk.name().as_str());

    let mut units = vec![first];
    for later in names.filter(|name| is_one_name(name)).map(unit) {
        if units.len() == MOST_UNITS {
            break;
        }
        if !unit_files::is_template(&later) && !units.contains(&later) {
            units.push(later);
        }
    }
    units
}
