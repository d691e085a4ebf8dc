//! Decides for each path of a run, before anything is restored, whether it needs that and may have it.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::host::files::{Extent, Snapshot};
use crate::journal::history::{History, Move, PathHistory};

#[derive(Clone, PartialEq, Eq)]
pub enum Finding {
    /// It is as it was before the run.
    Unchanged,
    /// An earlier undo has put it back.
    Restored,
    Due,
    /// Why it must be left alone.
    Barred(String),
    /// The same, where `force` accepts that.
    Left(String),
}

/// A run that was killed changed nothing after the time `stopped`, in seconds since 1970.
pub fn findings(history: &History, stopped: i64, force: bool) -> HashMap<&Path, Finding> {
    let mut findings = HashMap::new();
    for (path, known) in &history.paths {
        findings.insert(path.as_path(), find(path, known, history, stopped, force));
    }

    // What was moved stays where it is, unless it can go back.
    let is_barred = |finding: &Finding| matches!(finding, Finding::Barred(_) | Finding::Left(_));
    let mut barred: Vec<&Path> =
        findings.iter().filter(|(_, finding)| is_barred(finding)).map(|(path, _)| *path).collect();
    for Move { from, to, is_kept } in &history.moves {
        if *is_kept && !barred.iter().any(|path| path.starts_with(from) || from.starts_with(path)) {
            continue;
        }
        barred.push(to);
        let reason = format!("{} stays, as it cannot go back to {}", to.display(), from.display());
        let finding = if force { Finding::Left(reason) } else { Finding::Barred(reason) };
        for (_, other) in findings.iter_mut().filter(|(path, _)| path.starts_with(to)) {
            other.clone_from(&finding);
        }
    }
    findings
}

fn find(path: &Path, known: &PathHistory, history: &History, stopped: i64, force: bool) -> Finding {
    let Some(first) = known.befores.first() else { return Finding::Unchanged };
    if known.befores.iter().all(|before| history.reversed.contains(&before.place)) {
        return Finding::Restored;
    }
    let whole = known.befores.iter().find(|before| before.extent == Extent::Whole);
    // Only its owner or mode was changed, and then something else of the run removed it.
    if whole.is_none() && known.after.as_ref().is_some_and(Snapshot::is_absent) {
        return Finding::Unchanged;
    }
    let now = match Snapshot::of(path, whole.is_some()) {
        Ok(now) => now,
        Err(error) => return Finding::Barred(format!("cannot read {}: {error}", path.display())),
    };

    // An undo that was killed may have left it with the old content and the wrong mode, or not there at all.
    let mut begun = known.befores.iter().filter(|before| history.begun.contains(&before.place)).peekable();
    if begun.peek().is_some() && (now.is_absent() || begun.any(|before| now.may_have_content_of(&before.snapshot))) {
        return Finding::Due;
    }
    let has_old_content = whole.is_none_or(|whole| first.snapshot.is_absent() || now.has_content_of(&whole.snapshot));
    let has_old_times =
        known.befores.iter().all(|before| before.extent != Extent::Times || now.has_times_of(&before.snapshot));
    if has_old_content && has_old_times && now.has_access_of(&first.snapshot) {
        return Finding::Unchanged;
    }

    let is_as_left = match &known.after {
        Some(after) => now.has_access_of(after) && now.may_have_content_of(after),
        None => path.symlink_metadata().map_or(true, |found| found.ctime() <= stopped),
    };
    if is_as_left || force {
        return Finding::Due;
    }
    Finding::Barred(format!("{} has changed since the run, and is left alone; force=True restores it", path.display()))
}
