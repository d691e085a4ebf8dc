//! `file.pruned`.

use std::collections::HashSet;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{CallError, Result, fail};

use crate::host::files::{self, AbsPath, Entry};
use crate::registry::module;
use crate::{Plan, Report};

module!(State "file", undoable: pruned);

const SECONDS_PER_DAY: i64 = 86_400;

/// The folders that are old enough to go, the deepest first.
#[derive(Default)]
struct Candidates {
    /// These are empty, or will be once those before them have gone.
    empty: Vec<PathBuf>,
    occupied: Vec<PathBuf>,
}

/// Remove a directory if it is empty, and with `recurse` the empty ones below it.
///
/// One that is not empty fails the state, unless `ignore_errors`, which implies `recurse`. `older_than` spares those
/// that changed within so many days.
#[state]
fn pruned(
    name: AbsPath,
    #[default(false)] recurse: bool,
    #[default(false)] ignore_errors: bool,
    #[not_null] older_than: Option<u32>,
) -> Result<Plan> {
    let root = name.0;
    let shown = files::shown(&root);
    let found = match files::lstat(&root)? {
        Some(found) if root.is_dir() => found,
        _ => return Ok(Plan::settled(format!("Directory {shown} is not present"))),
    };
    if found.is_symlink() {
        fail!("{shown} is a link; name the directory itself");
    }

    let recurse = recurse || ignore_errors;
    let Candidates { empty, mut occupied } = Candidates::of(&root, found, recurse, older_than)?;
    if ignore_errors {
        occupied.clear();
    }
    let failure = format!("Failed to remove directory {shown}");
    if empty.is_empty() && occupied.is_empty() {
        return Ok(Plan::settled(format!("Nothing to remove from directory {shown}")));
    }
    if empty.is_empty() {
        return Ok(Plan::failed(Report::new(failure, with_errors(&empty, &occupied))));
    }

    files::resolve(&root)?;
    let mut sorted = empty.clone();
    sorted.sort();
    let done = if recurse {
        Report::new(format!("Recursively removed empty directories under {shown}"), dict! { "deleted" => sorted })
    } else {
        Report::new(format!("Removed directory {shown}"), dict! { "deleted" => &root })
    };
    let forecast = Report::new(format!("Directory {shown} is set for removal"), done.changes.clone());
    Ok(Plan::pending(forecast, move |host, report| {
        for (count, folder) in empty.iter().enumerate() {
            if let Err(error) = host.remove_empty_folder(folder) {
                report.change("deleted", empty[..count].to_vec());
                return Err(error);
            }
        }
        if !occupied.is_empty() {
            report.changes = with_errors(&empty, &occupied);
            return Err(CallError::failed(failure));
        }
        *report = done;
        Ok(())
    }))
}

fn with_errors(deleted: &[PathBuf], occupied: &[PathBuf]) -> Dict {
    let errors: Value = occupied.iter().map(|folder| vec![Value::from(folder), "Directory not empty".into()]).collect();
    dict! { "deleted" => deleted.to_vec(), "errors" => errors }
}

impl Candidates {
    fn of(root: &Path, found: Metadata, recurse: bool, older_than: Option<u32>) -> Result<Self> {
        let days = older_than.filter(|days| *days > 0);
        let latest = days.map(|days| jiff::Timestamp::now().as_second() - i64::from(days) * SECONDS_PER_DAY);
        let below = files::walk(root, if recurse { None } else { Some(1) })?;

        let mut candidates = Self::default();
        let mut keeps_something = HashSet::new();
        let mut loses_something = HashSet::new();
        // Backwards, so that the fate of a folder's entries is known when its own turn comes.
        for entry in below.into_iter().rev().chain([Entry { path: root.into(), found, depth: 0 }]) {
            let parent = files::parent(&entry.path).to_path_buf();
            // Removing a folder makes its parent young again.
            let is_old =
                latest.is_none_or(|latest| entry.found.mtime() < latest && !loses_something.contains(&entry.path));
            if !entry.found.is_dir() || !is_old || (entry.depth > 0 && !recurse) {
                keeps_something.insert(parent);
            } else if keeps_something.contains(&entry.path) {
                keeps_something.insert(parent);
                candidates.occupied.push(entry.path);
            } else {
                loses_something.insert(parent);
                candidates.empty.push(entry.path);
            }
        }
        Ok(candidates)
    }
}
