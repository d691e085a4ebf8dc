//! What `clean: True` removes from a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use brine_wire::{RequisiteKind, Result, fail};

use crate::Probe;
use crate::host::files::is_unfinished_mark;
use crate::host::files::{self, Pattern, is_selected};

/// Everything below `root` that is not in `keep`, not excluded, and not the work of a required file state.
pub fn strays(probe: &Probe, root: &Path, mut keep: Vec<PathBuf>, excluded: &[Pattern]) -> Result<Vec<PathBuf>> {
    if files::is_same(root, Path::new("/")) {
        fail!("refusing to clean {}, which is the root folder", root.display());
    }

    // A required `file.recurse` keeps what it manages. Any other file state keeps all that is below its name.
    let mut whole_trees = Vec::new();
    for chunk in probe.chunk().into_iter().flat_map(|state| probe.requisites_of(state, &[RequisiteKind::Require])) {
        let path = files::normalize(&files::expand_home(&chunk.name().to_string()));
        match (chunk.module.as_str(), chunk.function.as_str()) {
            ("file", _) if !path.starts_with(files::normalize(root)) => {}
            ("file", "recurse") => keep.extend(super::recurse::paths_of(probe, chunk)?),
            ("file", _) => whole_trees.push(path),
            _ => {}
        }
    }

    let keep: Vec<_> = keep.iter().chain(&whole_trees).map(|path| files::normalize(path)).collect();
    // The folders above what is kept must stay too.
    let keep: HashSet<_> = keep.iter().flat_map(|path| path.ancestors()).collect();

    let mut strays = Vec::new();
    let mut spared = HashSet::new();
    for entry in files::walk(root, None)? {
        let path = files::normalize(&entry.path);
        let relative = entry.path.strip_prefix(root).unwrap_or(&entry.path);
        let is_kept = keep.contains(path.as_path()) || whole_trees.iter().any(|tree| path.starts_with(tree));
        if is_kept {
            continue;
        }
        if is_selected(&[], excluded, &files::name_to_text(relative))? && !is_unfinished_mark(&path) {
            strays.push(entry.path);
        } else {
            spared.extend(entry.path.ancestors().map(Path::to_path_buf));
        }
    }

    // A folder would take with it what is excluded.
    strays.retain(|path| !spared.contains(path));
    Ok(strays)
}

/// Leaves out what goes with a folder that comes before it.
pub fn outermost(mut strays: Vec<PathBuf>) -> Vec<PathBuf> {
    strays.dedup_by(|later, earlier| later.starts_with(earlier));
    strays
}
