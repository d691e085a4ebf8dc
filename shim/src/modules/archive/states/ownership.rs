//! The owner of what an archive has unpacked, which is enforced also where nothing is extracted.

use std::path::PathBuf;

use brine_data::dict;
use brine_wire::Result;

use super::{Extracted, unpack};
use crate::host::files::{self, Perms, is_unfinished_mark};
use crate::modules::archive::Member;
use crate::plan::shapes::step;
use crate::{Host, Plan, Report};

const COMPLETE: &str = "All files in archive are already present";

impl Extracted {
    /// The tops of what must have the owner.
    pub(super) fn owned(&self, members: &[Member]) -> Vec<PathBuf> {
        if self.user.is_none() && self.group.is_none() {
            return Vec::new();
        }
        if let Some(path) = &self.enforce_ownership_on {
            return vec![path.0.clone()];
        }
        // The destination is itself a member.
        if members.iter().any(|member| member.name == "./") {
            return vec![self.name.0.clone()];
        }
        let tops = unpack::top_paths(&self.name.0, members);
        tops.iter().map(|path| files::name_from_text(path.trim_end_matches('/'))).collect()
    }

    /// The plan for an archive whose files are all there.
    pub(super) fn plan_ownership(&self, members: &[Member], perms: Perms) -> Result<Plan> {
        let tops = self.owned(members);
        if wrongly_owned(&tops, &perms)?.is_empty() {
            return Ok(Plan::settled(COMPLETE));
        }
        files::resolve(&self.name.0)?;

        let changes = dict! { "updated ownership" => true };
        let forecast = format!("{COMPLETE}. Ownership would be updated on one or more files/directories.");
        let forecast = Report::new(forecast, changes.clone());
        let done = Report::new(COMPLETE, changes);
        Ok(step(forecast, done, move |host| enforce(host, &tops, &perms).map(drop)))
    }
}

/// Gives `tops` and all below them the owner. Returns whether anything had another.
pub fn enforce(host: &Host, tops: &[PathBuf], perms: &Perms) -> Result<bool> {
    let wrong = wrongly_owned(tops, perms)?;
    for path in &wrong {
        host.set_access(path, perms.access()?)?;
    }
    Ok(!wrong.is_empty())
}

/// The paths at and below `tops` that have another owner. It follows no link.
fn wrongly_owned(tops: &[PathBuf], perms: &Perms) -> Result<Vec<PathBuf>> {
    let mut wrong = Vec::new();
    for top in tops {
        let Some(found) = files::lstat(top)? else { continue };
        let below = if found.is_dir() { files::walk(top, None)? } else { Vec::new() };
        let all = [(top.clone(), found)].into_iter().chain(below.into_iter().map(|entry| (entry.path, entry.found)));
        for (path, found) in all {
            if !perms.differences(&found).is_empty() && !is_unfinished_mark(&path) {
                wrong.push(path);
            }
        }
    }
    Ok(wrong)
}
