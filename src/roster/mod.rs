//! Where the list of hosts comes from.

mod ansible;
mod entry;
mod flat;
mod openssh;
mod python;
mod scan;

use brine_data::{Dict, dict};
use brine_wire::{PythonKind, Result};
use indexmap::IndexMap;

pub use entry::Entry;
pub use flat::append;
pub use python::targets as python_targets;
pub use scan::scan;

use crate::config::{Config, Minion};
use crate::render::{Place, RenderContext};

const KINDS: [&str; 6] = ["flat", "dir", "sshconfig", "sshknownhosts", "ansible", "scan"];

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

/// The setting `roster`.
pub fn kind(config: &Config) -> &str {
    &config.project.roster.value
}

pub fn is_scan(config: &Config) -> bool {
    kind(config) == "scan"
}

/// The flat roster's file, or the kind of any other.
pub fn name(config: &Config) -> String {
    match kind(config) {
        "flat" => config.roster_file().display().to_string(),
        other => other.into(),
    }
}

/// Whether a module in Python gives the hosts.
pub fn is_python(config: &Config, context: &dyn RenderContext) -> bool {
    let function = python::function(kind(config));
    context.overrides(PythonKind::Roster, &function)
        || (!KINDS.contains(&kind(config)) && context.has_plugin(PythonKind::Roster, &function))
}

/// Salt's own rosters are templates, which `context` renders in `saltenv`.
pub fn load(config: &Config, context: &dyn RenderContext, saltenv: &str) -> Result<Roster> {
    if let Some(minion) = &config.minion {
        return Ok(of_this_machine(minion));
    }
    if is_python(config, context) {
        let hosts = python::targets(context, kind(config), &"*".into(), "glob")?;
        return Ok(Roster { hosts, source: python::source(kind(config)), ..Roster::default() });
    }
    let templates = flat::Templates { context, saltenv };
    match kind(config) {
        "flat" => flat::load(config, &templates),
        "dir" => flat::load_folder(config, &templates),
        "sshconfig" => openssh::load_config(config),
        "sshknownhosts" => openssh::load_known_hosts(config),
        "ansible" => ansible::load(&config.roster_file()),
        // Its hosts depend on the target.
        "scan" => Ok(Roster { source: "the scan".into(), ..Roster::default() }),
        other => Err(config.project.roster.refuse(format_args!(
            "brine lacks the roster '{other}'; it has {}, and takes others from _roster and python_packages",
            KINDS.join(", ")
        ))),
    }
}

fn of_this_machine(minion: &Minion) -> Roster {
    let source = "the minion config";
    let settings = dict! { "local" => true, "grains" => minion.grains.clone(), "minion_opts" => minion.opts.clone() };
    let hosts = IndexMap::from([(minion.id.clone(), Listing::new(settings, source))]);
    Roster { hosts, source: source.into(), ..Roster::default() }
}
