//! `apache.configfile`.

use brine_data::{Value, dict};
use brine_macros::state;
use brine_wire::Result;

use crate::host::files::{self, AbsPath, Access};
use crate::modules::apache::directives;
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::{Plan, Report, text};

module!(State "apache", undoable: configfile);

/// Write a file of directives. `config` is a list of mappings; one with the key `this` is a section.
#[state]
fn configfile(name: AbsPath, #[not_null] config: Value) -> Result<Plan> {
    let path = name.0;
    let new = directives::render(&config)?;
    let old = text::read_or_empty(&path)?;
    if path.exists() && old.trim_start_matches('\u{feff}').trim().lines().eq(new.trim().lines()) {
        return Ok(Plan::settled("Configuration is up to date."));
    }
    let folder = files::parent(&path);
    let obstacle = (!folder.is_dir()).then(|| format!("the folder {} does not exist", folder.display()));
    let changes = dict! { "old" => text::shown(&old), "new" => &new };
    let forecast = Report::new("Configuration will update.", changes.clone());
    let done = Report::new("Successfully created configuration.", changes);
    Ok(blocked_if(step(forecast, done, move |host| host.write_file(&path, new + "\n", Access::KEEP)), obstacle))
}
