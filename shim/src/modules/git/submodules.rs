//! The submodules of a clone, at any depth.

use std::collections::HashMap;

use brine_wire::{Result, fail};

use super::Git;
use crate::{Host, Probe};

const UPDATE: [&str; 4] = ["submodule", "update", "--init", "--recursive"];
/// How the index's entry for a submodule starts.
const GITLINK_MODE: &str = "160000 ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Condition {
    /// It has none of its files.
    Empty,
    /// It is at another commit than the one recorded, and loses nothing by leaving that.
    Elsewhere,
    /// It has uncommitted changes, or commits that no branch or tag holds.
    Edited,
}

struct Submodule {
    parent: Git,
    path: String,
    condition: Condition,
}

/// Those that are not as their parents record them.
#[derive(Default)]
pub struct Submodules(Vec<Submodule>);

impl Submodules {
    pub(super) fn conditions(&self) -> Vec<(String, Condition)> {
        self.0.iter().map(|submodule| (submodule.path.clone(), submodule.condition)).collect()
    }

    pub fn are_edited(&self) -> bool {
        self.0.iter().any(|submodule| submodule.condition == Condition::Edited)
    }

    /// Whether an update that discards nothing has work to do.
    pub fn are_due(&self) -> bool {
        self.0.iter().any(|submodule| submodule.condition != Condition::Edited)
    }
}

impl Git {
    pub fn submodules(&self, probe: &Probe) -> Result<Submodules> {
        let mut found = Vec::new();
        self.survey(probe, &mut found)?;
        Ok(Submodules(found))
    }

    /// Adds the submodules that are not as recorded to `found`, and then theirs.
    fn survey(&self, probe: &Probe, found: &mut Vec<Submodule>) -> Result<()> {
        if !self.folder.join(".gitmodules").is_file() {
            return Ok(());
        }
        let declared = self.submodule_settings(probe, &["--file", ".gitmodules"])?;
        // The clone's own configuration overrides `.gitmodules`.
        let all: HashMap<_, _> = declared.iter().cloned().chain(self.submodule_settings(probe, &[])?).collect();

        for (name, path) in declared.iter().filter_map(|(key, path)| Some((key.strip_suffix(".path")?, path))) {
            let setting = |key: &str| all.get(&format!("{name}.{key}")).map(String::as_str);
            let Some(recorded) = self.recorded_commit(probe, path)? else { continue };
            if setting("update") == Some("none") || setting("active") == Some("false") {
                continue;
            }

            let inner = self.at(self.folder.join(path));
            // One that is merged or rebased need not end at the recorded commit.
            let is_pinned = matches!(setting("update"), None | Some("checkout"));
            let condition = inner.condition(probe, is_pinned.then_some(recorded.as_str()))?;
            if let Some(condition) = condition {
                found.push(Submodule { parent: self.clone(), path: path.clone(), condition });
            }
            if condition != Some(Condition::Empty) && !inner.folder.is_symlink() {
                inner.survey(probe, found)?;
            }
        }
        Ok(())
    }

    fn submodule_settings(&self, probe: &Probe, file: &[&str]) -> Result<Vec<(String, String)>> {
        let command = [&["config"], file, &["--null", "--get-regexp", r"^submodule\."]].concat();
        let listed = self.ask(probe, &command)?.unwrap_or_default();
        let pairs = listed.split('\0').filter_map(|entry| entry.split_once('\n'));
        Ok(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// `None` where the index has no submodule at this path.
    fn recorded_commit(&self, probe: &Probe, path: &str) -> Result<Option<String>> {
        let entry = self.read(probe, &["ls-files", "--stage", "--", path])?;
        Ok(entry.strip_prefix(GITLINK_MODE).and_then(|rest| rest.split(' ').next()).map(String::from))
    }

    /// `None` where this submodule is as it should be.
    fn condition(&self, probe: &Probe, pinned: Option<&str>) -> Result<Option<Condition>> {
        if !self.is_clone() {
            return Ok(Some(Condition::Empty));
        }
        if self.has_own_changes(probe)? {
            let is_empty = self.contents()?.iter().all(|path| path.ends_with(".git"));
            return Ok(Some(if is_empty { Condition::Empty } else { Condition::Edited }));
        }
        let Some(head) = self.commit(probe, "HEAD")? else { return Ok(Some(Condition::Empty)) };
        if pinned.is_none_or(|pinned| pinned == head) {
            return Ok(None);
        }
        let unreferenced =
            self.read(probe, &["rev-list", "-1", &head, "--not", "--branches", "--tags", "--remotes"])?;
        Ok(Some(if unreferenced.is_empty() { Condition::Elsewhere } else { Condition::Edited }))
    }

    /// After HEAD has moved. Only with `discard` are their local changes lost.
    pub fn update_submodules(&self, host: &Host, discard: bool) -> Result<()> {
        self.run(host, &[&UPDATE[..], discard.then_some("--force").as_slice()].concat())?;
        self.fill_submodules(host)
    }

    /// Updates those that are due, and leaves the edited ones alone.
    pub fn fill_submodules(&self, host: &Host) -> Result<()> {
        for Submodule { parent, path, condition } in self.due_submodules(host)? {
            // git takes one that was cloned and never checked out for one whose files were deleted on purpose.
            let force = (condition == Condition::Empty).then_some("--force");
            parent.run(host, &[&UPDATE[..], force.as_slice(), &["--", &path]].concat())?;
        }
        if let Some(left) = self.due_submodules(host)?.first() {
            fail!("git did not update the submodule '{}'; to leave it out, set its update to none", left.path);
        }
        Ok(())
    }

    fn due_submodules(&self, probe: &Probe) -> Result<Vec<Submodule>> {
        let Submodules(mut found) = self.submodules(probe)?;
        found.retain(|submodule| submodule.condition != Condition::Edited);
        Ok(found)
    }
}
