//! The `save` argument of the `iptables` and `nftables` states.

use std::path::PathBuf;

use brine_data::{Value, dict};
use brine_wire::{CallError, Result};

use crate::host::config_files::write_config;
use crate::plan::shapes::remark;
use crate::{Plan, Probe, Report, text};

/// The file that `save` names; none where it is just on.
pub fn named_file(save: &Value) -> Result<Option<PathBuf>> {
    match save.as_str() {
        Some(path) if path.starts_with('/') => Ok(Some(path.into())),
        Some(other) if !other.eq_ignore_ascii_case("true") => {
            Err(CallError::bad_argument(format_args!("save must be True, False or an absolute path, not '{other}'")))
        }
        _ => Ok(None),
    }
}

#[derive(Clone)]
pub struct SavedRules {
    pub path: PathBuf,
    /// Prints the live rules.
    pub dump: fn(&Probe) -> Result<String>,
    /// What counts when the file is compared with those.
    pub essence: fn(&str) -> Vec<String>,
}

impl PartialEq for SavedRules {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl SavedRules {
    /// The new content, unless the file has the live rules already.
    fn update(&self, probe: &Probe) -> Result<Option<String>> {
        let live = (self.dump)(probe)?;
        let is_current = self.path.exists() && (self.essence)(&text::read(&self.path)?) == (self.essence)(&live);
        Ok((!is_current).then_some(live))
    }
}

/// Has the files hold the live rules after `plan`. Saving alone is reported, but wakes nothing, as no rule changed.
pub fn then_saved(probe: &Probe, mut plan: Plan, files: Vec<SavedRules>) -> Result<Plan> {
    let only_saves = plan.is_settled();
    for file in files {
        if only_saves && file.update(probe)?.is_none() {
            continue;
        }
        let comment = format!("The rules would be saved to {}", file.path.display());
        let forecast = if only_saves { Report::new(comment, dict! { "saved" => &file.path }) } else { remark(comment) };
        plan = plan.cosmetic(only_saves).then(forecast, move |host, report| {
            if let Some(rules) = file.update(host)? {
                write_config(host, &file.path, &rules)?;
                report.say(format!("Saved the rules to {}", file.path.display()));
                if only_saves {
                    report.change("saved", &file.path);
                }
            }
            Ok(())
        });
    }
    Ok(plan)
}
