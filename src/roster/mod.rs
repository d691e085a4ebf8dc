//! Where the list of hosts comes from.

mod ansible;
mod entry;
mod flat;
mod openssh;
mod scan;

use brine_data::Dict;
use brine_wire::Result;
use indexmap::IndexMap;

pub use entry::Entry;
pub use flat::append;
pub use scan::scan;

use crate::config::Config;
use crate::render::Place;
use crate::scope::Scope;

#[derive(Default)]
pub struct Roster {
    pub hosts: IndexMap<String, Listing>,
    /// The ids in each of the roster's own groups.
    pub groups: Dict,
    /// How messages name it.
    pub source: String,
}

/// One host's settings as the roster gives them.
#[derive(Clone)]
pub struct Listing {
    pub settings: Dict,
    place: Place,
    /// Why the entry cannot be used.
    problem: Option<String>,
}

impl Listing {
    pub fn new(settings: Dict, source: &str) -> Self {
        Self { settings, place: Place::named(source), problem: None }
    }
}

pub(crate) fn kind(config: &Config) -> Result<String> {
    config.get_or("roster", "flat")
}

pub fn is_scan(config: &Config) -> bool {
    config.raw("roster").is_some_and(|kind| kind == "scan")
}

/// The flat roster's file, or the kind of any other.
pub fn name(config: &Config) -> Result<String> {
    let kind = kind(config)?;
    Ok(if kind == "flat" { flat::path(config)?.display().to_string() } else { kind })
}

pub fn load(scope: &Scope) -> Result<Roster> {
    let config = &scope.project().config;
    match kind(config)?.as_str() {
        "flat" => flat::load(scope),
        "dir" => flat::load_folder(scope),
        "sshconfig" => openssh::load_config(config),
        "sshknownhosts" => openssh::load_known_hosts(config),
        "ansible" => ansible::load(&flat::path(config)?),
        "scan" => Ok(Roster { source: "the scan".into(), ..Roster::default() }),
        other => Err(config.refuse(
            "roster",
            format_args!(
                "brine lacks the roster '{other}'; it has flat, dir, sshconfig, sshknownhosts, ansible and scan"
            ),
        )),
    }
}
