//! `file.check_perms`.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Context, Result, Returned, Verdict};

use super::{Ownership, Selinux, run_mode, with_outcome};
use crate::host::files::{self, Attributes, Mode, Perms, UserPath, group_name, user_name};
use crate::modules::file::states::cosmetics::Cosmetics;
use crate::modules::file::states::wanted::WantedFile;
use crate::modules::file::states::writing::Writing;
use crate::plan::shapes::blocked_if;
use crate::registry::module;
use crate::{Host, Plan, Probe, Report, plan};

module!(Function "file": check_perms);

/// Set the owner, mode and attributes of what is at a path. Return `ret` with the outcome, and the old and new values.
///
/// In a dry run it changes nothing, and the result is None.
#[function]
fn check_perms(
    host: &Host,
    name: UserPath,
    ret: Option<Value>,
    #[flatten] ownership: Ownership,
    #[default(false)] follow_symlinks: bool,
    #[flatten] selinux: Selinux,
    #[keyword] test: Option<bool>,
) -> Result<Returned> {
    let shown = files::shown(&name.0);
    let path = if follow_symlinks { files::follow(&name.0)? } else { name.0 };
    let found = files::lstat(&path)?.context(|| format!("Path not found: {shown}"))?;
    let plan = plan_access(host, path.clone(), &found, ownership.perms()?, ownership.attrs()?)?;
    let plan = selinux.label().after(plan, &path);
    let outcome = plan::settle(plan, run_mode(host, test)?, host);

    let mut values = old_values(&ownership, &found);
    for (key, value) in &outcome.changes {
        let is_listed = key == "user" || key == "group" || (key == "mode" && outcome.verdict != Verdict::Pending);
        if is_listed {
            values.insert(format!("c{key}"), value);
        }
    }

    let mut ret = with_outcome(ret, shown, &outcome);
    let mut comments = Vec::from_iter(ret.get("comment").into_iter().flat_map(Value::as_items).map(Value::to_string));
    if outcome.verdict == Verdict::Failed {
        comments.push(outcome.comment);
    }
    comments.retain(|comment| !comment.is_empty());
    let is_list = ret.get("comment").is_some_and(|comment| comment.as_list().is_some());
    ret.insert("comment", if is_list { Value::from(comments) } else { comments.join("; ").into() });
    Ok(Returned::with_retcode(vec![ret, values], i32::from(outcome.verdict == Verdict::Failed)))
}

/// Only a regular file has its attributes set.
fn plan_access(
    probe: &Probe,
    path: PathBuf,
    found: &Metadata,
    perms: Perms,
    attrs: Option<Attributes>,
) -> Result<Plan> {
    if found.is_file() {
        let writing = Writing::plain(false, false, Cosmetics::NONE);
        let wanted = WantedFile {
            path,
            content: None,
            has_source: false,
            perms,
            attrs,
            makedirs: false,
            dir_mode: None,
            writing,
        };
        return wanted.plan(probe);
    }
    let changes = perms.differences(found);
    if changes.is_empty() {
        return Ok(Plan::settled(""));
    }
    let obstacle = perms.obstacle();
    let plan = Plan::pending(Report::new("", changes.clone()), move |host, report| {
        host.set_access(&path, perms.access()?)?;
        report.changes = changes;
        Ok(())
    });
    Ok(blocked_if(plan, obstacle))
}

/// An account that was asked for by number is told by number.
fn old_values(ownership: &Ownership, found: &Metadata) -> Dict {
    let is_number = |account: &Option<Value>| matches!(account, Some(Value::Int(_)));
    dict! {
        "luser" => if is_number(&ownership.user) { found.uid().into() } else { user_name(found.uid()) },
        "lgroup" => if is_number(&ownership.group) { found.gid().into() } else { group_name(found.gid()) },
        "lmode" => Mode::of(found),
    }
}
