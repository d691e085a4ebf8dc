//! The `git` states, and what those that clone share.

mod bare;
mod config;
mod detached;
mod latest;
mod repository;
mod tracking;
mod update;

use brine_data::{Dict, dict};
use brine_wire::{Result, fail};

use super::{Git, Refs, Submodules};
use crate::host::files;
use crate::source::url::redact;
use crate::{Host, Plan, Probe, Report};

#[derive(Clone, Copy, PartialEq, Eq)]
enum RevKind {
    Head,
    Branch,
    Tag,
    Commit,
}

/// What `rev` means on the remote. The id of a commit may be abbreviated.
struct Goal {
    kind: RevKind,
    id: String,
}

impl Goal {
    /// `None` for the HEAD of an empty repository.
    fn find(rev: &str, refs: &Refs) -> Result<Option<Self>> {
        let named = |kind, name: &str| refs.get(name).map(|id| Self { kind, id: id.clone() });
        if rev == "HEAD" {
            return Ok(named(RevKind::Head, rev));
        }

        // For an annotated tag, `^{}` names the commit, and the bare name only the tag's own object.
        let names = [
            (RevKind::Branch, format!("refs/heads/{rev}")),
            (RevKind::Tag, format!("refs/tags/{rev}^{{}}")),
            (RevKind::Tag, format!("refs/tags/{rev}")),
        ];
        if let Some(goal) = names.iter().find_map(|(kind, name)| named(*kind, name)) {
            return Ok(Some(goal));
        }
        if !is_commit_id(rev) {
            fail!("No revision matching '{rev}' exists in the remote repository");
        }
        Ok(Some(Self { kind: RevKind::Commit, id: rev.to_lowercase() }))
    }

    fn is(&self, commit: Option<&String>) -> bool {
        commit.is_some_and(|commit| commit.starts_with(&self.id))
    }
}

fn is_commit_id(rev: &str) -> bool {
    // From git's shortest abbreviation to a whole SHA-256.
    (4..=64).contains(&rev.len()) && rev.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn short(commit: &str) -> &str {
    commit.get(..7).unwrap_or(commit)
}

/// git would take such a name for an option.
fn check_names<'a>(names: impl IntoIterator<Item = &'a String>) -> Result<()> {
    match names.into_iter().find(|name| name.is_empty() || name.starts_with('-')) {
        Some(name) => fail!("'{name}' is not a valid name for a revision, a branch or a remote"),
        None => Ok(()),
    }
}

/// The change for a new clone.
fn new_clone(url: &str, git: &Git) -> Dict {
    dict! { "new" => format!("{} => {}", redact(url), git.folder.display()) }
}

/// Whether the place of a new repository must be emptied first. `option` is the argument that allows it.
fn needs_clearing(git: &Git, is_allowed: bool, option: &str) -> Result<bool> {
    let target = git.folder.display();
    let Some(found) = files::stat(&git.folder)? else { return Ok(false) };
    if !found.is_dir() {
        fail!("Target '{target}' exists and is a regular file, cannot proceed");
    }
    // No argument allows emptying `/`.
    if is_allowed && files::normalize(&git.folder).parent().is_some() {
        return Ok(true);
    }
    if !git.contents()?.is_empty() {
        fail!("Target '{target}' exists, is non-empty and is not a git repository; set '{option}' to True to empty it");
    }
    Ok(false)
}

/// Empties the folder, which keeps its owner and mode, and reports that under `key`.
fn clear(host: &Host, git: &Git, report: &mut Report, key: &str) -> Result<()> {
    for path in git.contents()? {
        host.remove(&path)?;
    }
    report.change(key, true);
    Ok(())
}

/// How the files of a clone differ from its HEAD.
struct Worktree {
    is_dirty: bool,
    /// Its changes may be what a failed checkout left.
    is_unfinished: bool,
    /// Some are empty, or at another commit.
    lacks_submodules: bool,
}

impl Worktree {
    fn of(probe: &Probe, git: &Git, with_submodules: bool) -> Result<Self> {
        let submodules = if with_submodules { git.submodules(probe)? } else { Submodules::default() };
        let is_dirty = if with_submodules {
            submodules.are_edited() || git.has_own_changes(probe)?
        } else {
            git.has_local_changes(probe)?
        };
        let is_unfinished = is_dirty && git.may_be_unfinished(probe)?;
        Ok(Self { is_dirty, is_unfinished, lacks_submodules: submodules.are_due() })
    }

    /// Cut-off files cannot be told from edits made since, so only an argument may discard them.
    fn refuse_if_unfinished(&self, git: &Git, remedy: &str) -> Result<()> {
        if self.is_unfinished {
            fail!(
                "A checkout in {} did not finish, and its files may be cut off. {remedy}, or run 'git reset --hard' \
                 there and in each submodule.",
                git.folder.display()
            );
        }
        Ok(())
    }
}

/// Nothing to do. Where someone has repaired an unfinished checkout, its mark goes.
fn settled(git: &Git, worktree: &Worktree, comment: String) -> Plan {
    let plan = Plan::settled(comment);
    if worktree.is_dirty {
        return plan;
    }
    let git = git.clone();
    plan.with_chore(move |host| git.mark_finished(host))
}

const SUBMODULES_DUE: &str = "Submodules would be updated";

/// The plan where all that is due is the submodules.
fn plan_submodules(git: Git) -> Plan {
    let forecast = Report::new(SUBMODULES_DUE, dict! { "submodules" => "updated" });
    Plan::pending(forecast, move |host, report| fill_submodules(host, &git, report))
}

fn fill_submodules(host: &Host, git: &Git, report: &mut Report) -> Result<()> {
    git.checking_out(host, || git.fill_submodules(host))?;
    report.say("Submodules were updated");
    report.change("submodules", "updated");
    Ok(())
}
