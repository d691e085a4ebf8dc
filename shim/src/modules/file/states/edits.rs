//! The states that edit a file in place: `replace`, `line`, `keyvalue`, `comment` and `uncomment`.

use brine_data::{Dict, Value, dict};
use brine_macros::state;
use brine_wire::{Result, fail};

use crate::host::files::{self, AbsPath, Account, Mode, Perms};
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::text::edit::comment::Lines;
use crate::text::edit::keyvalue::KeyValues;
use crate::text::edit::line::Line;
use crate::text::edit::replace::{Replace, multiline};
use crate::text::edit::{BackupSuffix, TextFile};
use crate::text::encoding::Encoding;
use crate::{Plan, Report, text};

module!(State "file", undoable: replace, line, keyvalue, comment, uncomment);

const UNCHANGED: &str = "No changes needed to be made";

/// A hidden diff is reported as True.
fn changes_of(file: &TextFile, new: &str, show_changes: bool) -> Dict {
    dict! { "diff" => if show_changes { file.diff(new).into() } else { Value::Bool(true) } }
}

/// The plan to give a file the text `new`. `forecast` is the comment of test mode, which Salt words state by state.
pub fn plan_edit(file: TextFile, new: String, backup: BackupSuffix, show_changes: bool, forecast: &str) -> Plan {
    if new == file.text {
        return Plan::settled(UNCHANGED);
    }
    if let Err(refusal) = file.check_stays_text(&new) {
        return refusal.into();
    }
    let changes = changes_of(&file, &new, show_changes);
    let forecast = Report::new(forecast, changes.clone());
    let done = Report::new("Changes were made", changes);
    step(forecast, done, move |host| file.save(host, &new, &backup))
}

/// Replace each match of `pattern`, a Python regular expression, with `repl`.
#[state]
fn replace(
    name: AbsPath,
    #[flatten] edit: Replace,
    #[default(".bak")] backup: BackupSuffix,
    #[default(true)] show_changes: bool,
    #[default(false)] ignore_if_missing: bool,
    #[default(false)] backslash_literal: bool,
    encoding: Option<Encoding>,
) -> Result<Plan> {
    if ignore_if_missing && files::stat(&name.0)?.is_none() {
        return Ok(Plan::settled(UNCHANGED));
    }
    let file = TextFile::open(&name.0, encoding)?;
    let new = edit.apply(&file.text, backslash_literal)?;
    Ok(plan_edit(file, new, backup, show_changes, "Changes would have been made"))
}

/// Edit one line. `mode` is `ensure` or `insert` (by `before`, `after` or `location`), `replace` or `delete` (by `match`).
///
/// `insert` with a `location` acts on every run.
#[state]
fn line(
    name: AbsPath,
    #[flatten] edit: Line,
    #[default(false)] create: bool,
    user: Option<Account>,
    group: Option<Account>,
    file_mode: Option<Mode>,
) -> Result<Plan> {
    let path = name.0;
    let perms = Perms::new(user, group, file_mode);
    let file = if create { TextFile::open_or_empty(&path)? } else { TextFile::open(&path, None)? };
    let new = edit.apply(&file.text)?;
    let found = files::stat(&path)?;
    let backup = edit.backup();

    let changes = if new != file.text {
        changes_of(&file, &new, edit.show_changes)
    } else if let Some(found) = &found {
        perms.differences(found)
    } else {
        dict! { "new" => format!("file {} created", path.display()) }
    };
    if changes.is_empty() {
        return Ok(Plan::settled(UNCHANGED));
    }

    let obstacle = perms.obstacle().or(super::missing_parent(&path));
    let forecast = Report::new("Changes would be made", changes.clone());
    let done = Report::new("Changes were made", changes);
    let plan = step(forecast, done, move |host| {
        if found.is_none() {
            return host.write_file(&path, text::encode(&new), perms.access()?);
        }
        host.set_access(&files::follow(&path)?, perms.access()?)?;
        if new == file.text { Ok(()) } else { file.save(host, &new, &backup) }
    });
    Ok(blocked_if(plan, obstacle))
}

/// Set `key` to `value`, or each of `key_values`, in a file with one setting a line.
///
/// `count` is how many lines may set a key, or -1 for any number. `uncomment` holds the characters that may precede
/// a setting that is to be switched on.
#[state(ignores(search_only))]
fn keyvalue(
    name: AbsPath,
    #[flatten] mut edit: KeyValues,
    #[default(true)] show_changes: bool,
    #[default(false)] ignore_if_missing: bool,
    #[default(false)] create_if_missing: bool,
) -> Result<Plan> {
    let shown = name.0.display();
    match files::stat(&name.0)? {
        Some(_) => {}
        None if create_if_missing => edit.append_if_not_found = true,
        None if ignore_if_missing => return Ok(Plan::settled(format!("unable to open {shown}"))),
        None => fail!("unable to open {shown}: file not found"),
    }

    let file = TextFile::open_or_empty(&name.0)?;
    let edited = edit.apply(&file.text)?;
    if edited.text == file.text {
        return Ok(Plan::settled(""));
    }

    let changed = edited.changed;
    let deleted = edited.deleted;
    let changes = if show_changes {
        dict! { "diff" => text::shown(&edited.diff.concat()) }
    } else {
        Dict::new()
    };
    let forecast = format!("File {shown} is set to be changed ({changed} lines modified, {deleted} deleted)");
    let done = Report::new(format!("Changed {changed}, deleted {deleted} lines"), changes.clone());
    Ok(step(Report::new(forecast, changes), done, move |host| file.save(host, &edited.text, &BackupSuffix(None))))
}

/// Put `char` before each line that `regex` matches at its start.
#[state]
fn comment(
    name: AbsPath,
    regex: String,
    #[default("#")] char: String,
    #[default(".bak")] backup: BackupSuffix,
    #[default(false)] ignore_missing: bool,
) -> Result<Plan> {
    let file = TextFile::open(&name.0, None)?;
    let lines = Lines { pattern: &regex, mark: &char };
    let is_active = lines.is_active(&file.text)?;
    let new = lines.apply(&file.text, true)?;

    if is_active && new != file.text {
        Ok(plan_marks(file, new, backup, "Commented lines successfully"))
    } else if lines.is_commented(&file.text)? {
        Ok(Plan::settled("Pattern already commented"))
    } else if is_active {
        fail!("{regex}: it matches only indented lines; start it with ^\\s*")
    } else if ignore_missing {
        Ok(Plan::settled("Pattern not found and ignore_missing set to True"))
    } else {
        fail!("{regex}: Pattern not found")
    }
}

/// Take `char` from the start of each line where `regex` matches what follows it.
#[state]
fn uncomment(
    name: AbsPath,
    regex: String,
    #[default("#")] char: String,
    #[default(".bak")] backup: BackupSuffix,
) -> Result<Plan> {
    let file = TextFile::open(&name.0, None)?;
    let lines = Lines { pattern: &regex, mark: &char };
    let new = lines.apply(&file.text, false)?;

    if new != file.text {
        Ok(plan_marks(file, new, backup, "Uncommented lines successfully"))
    } else if lines.is_active(&file.text)? {
        Ok(Plan::settled("Pattern already uncommented"))
    } else if multiline(&regex)?.search(&file.text)?.is_some() {
        let warning = format!("the regex matches only with its '{char}', so no line is uncommented; leave that out");
        Ok(Plan::settled("Pattern already uncommented").warning(warning))
    } else {
        fail!("{regex}: Pattern not found")
    }
}

/// The plan of `comment` and `uncomment`, whose test mode shows no diff.
fn plan_marks(file: TextFile, new: String, backup: BackupSuffix, comment: &str) -> Plan {
    let forecast = format!("File {} is set to be updated", file.path.display());
    let done = Report::new(comment, changes_of(&file, &new, true));
    step(Report::new(forecast, dict! { &file.path => "updated" }), done, move |host| file.save(host, &new, &backup))
}
