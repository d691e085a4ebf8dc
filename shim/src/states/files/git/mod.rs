//! The `git` states, and what those that clone share.

pub mod config;
pub mod latest;
pub mod repository;
mod update;

use std::collections::BTreeMap;

use brine_data::dict;
use brine_wire::{Result, fail};

use crate::host::files::{self, git::Git};
use crate::source::http::redact;
use crate::{Host, Report};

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
    fn find(rev: &str, refs: &BTreeMap<String, String>) -> Result<Option<Self>> {
        let names = [
            (RevKind::Branch, format!("refs/heads/{rev}")),
            (RevKind::Tag, format!("refs/tags/{rev}^{{}}")),
            (RevKind::Tag, format!("refs/tags/{rev}")),
        ];
        let named = |kind, name: &str| refs.get(name).map(|id| Self { kind, id: id.clone() });
        match names.iter().find_map(|(kind, name)| named(*kind, name)) {
            _ if rev == "HEAD" => Ok(named(RevKind::Head, rev)),
            None if is_commit_id(rev) => Ok(Some(Self { kind: RevKind::Commit, id: rev.to_lowercase() })),
            None => fail!("No revision matching '{rev}' exists in the remote repository"),
            found => Ok(found),
        }
    }

    fn is(&self, commit: Option<&String>) -> bool {
        commit.is_some_and(|commit| commit.starts_with(&self.id))
    }
}

fn is_commit_id(rev: &str) -> bool {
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
fn new_clone(url: &str, git: &Git) -> brine_data::Dict {
    dict! { "new" => format!("{} => {}", redact(url), git.folder.display()) }
}

/// Whether the place of a new repository must be emptied first. `option` is the argument that allows it.
fn needs_clearing(git: &Git, is_allowed: bool, option: &str) -> Result<bool> {
    let target = git.folder.display();
    match files::stat(&git.folder)? {
        None => Ok(false),
        Some(found) if !found.is_dir() => fail!("Target '{target}' exists and is a regular file, cannot proceed"),
        Some(_) if is_allowed && files::normalize(&git.folder).parent().is_some() => Ok(true),
        Some(_) if files::walk(&git.folder, Some(1))?.is_empty() => Ok(false),
        Some(_) => fail!(
            "Target '{target}' exists, is non-empty and is not a git repository; set '{option}' to True to empty it"
        ),
    }
}

/// Empties the folder, which keeps its owner and mode, and reports that under `key`.
fn clear(host: &Host, git: &Git, report: &mut Report, key: &str) -> Result<()> {
    files::walk(&git.folder, Some(1))?.iter().try_for_each(|entry| host.remove(&entry.path).map(drop))?;
    report.change(key, true);
    Ok(())
}

fn update_submodules(host: &Host, git: &Git) -> Result<()> {
    git.run(host, &["submodule", "update", "--init", "--recursive"]).map(drop)
}
