//! `file` functions that write and edit content.

use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, words};
use brine_macros::function;
use brine_wire::{Context, Result, Varargs};

use super::inspect::metadata;
use crate::Host;
use crate::host::files::{self, Access, UserPath};
use crate::host::process::Command;
use crate::modules::cmd::run_all_result;
use crate::modules::file::patch_command;
use crate::registry::module;
use crate::text::edit::block::{Anchor, Block};
use crate::text::edit::comment::Lines;
use crate::text::edit::line::Line;
use crate::text::edit::replace::Replace;
use crate::text::edit::{self, BackupSuffix, TextFile};
use crate::text::encoding::Encoding;
use crate::text::{self};

module!(Function "file": write, append, prepend, seek_write, replace, blockreplace, line, comment, uncomment, comment_line,
    sed, patch);

/// The lines, given one by one or as the list `args`.
fn lines_of(positional: &Varargs, args: Option<Value>) -> Vec<String> {
    args.as_ref().map_or(&positional.0[..], Value::as_items).iter().map(Value::to_string).collect()
}

/// Replace the content of a file with the given lines.
#[function]
fn write(host: &Host, path: UserPath, lines: Varargs, args: Option<Value>) -> Result<String> {
    let path = path.0;
    let lines = lines_of(&lines, args);
    // A setting of the kernel, a device or a pipe cannot be replaced.
    let is_kernels = ["/proc", "/sys"].iter().any(|root| path.starts_with(root));
    if is_kernels || files::stat(&path)?.is_some_and(|found| !found.is_file()) {
        host.open_in_place(&path)?.write_all(edit::joined(&lines, "").as_bytes()).context(|| path.display())?;
    } else {
        host.write_file(&path, edit::joined(&lines, ""), Access::KEEP)?;
    }
    Ok(format!("Wrote {} lines to \"{}\"", lines.len(), path.display()))
}

/// Add lines to the end of a file. It is written in place, so a program that holds it open keeps it.
#[function]
fn append(host: &Host, path: UserPath, lines: Varargs, args: Option<Value>) -> Result<String> {
    let path = path.0;
    let lines = lines_of(&lines, args);
    let tail = last_two_bytes(&path)?;
    let gap = if tail.is_empty() || tail.ends_with(b"\n") { "" } else { "\n" };
    let added = format!("{gap}{}", edit::joined(&lines, if tail == b"\r\n" { "\r\n" } else { "" }));
    let mut file = host.open_in_place(&path)?;
    file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(added.as_bytes())).context(|| path.display())?;
    Ok(format!("Wrote {} lines to \"{}\"", lines.len(), path.display()))
}

/// Enough to tell how the file's last line ends.
fn last_two_bytes(path: &Path) -> Result<Vec<u8>> {
    let size = metadata(path, true)?.len();
    let mut tail = Vec::new();
    if size > 0 {
        let mut file = files::open(path)?;
        file.seek(SeekFrom::Start(size.saturating_sub(2))).context(|| path.display())?;
        file.take(2).read_to_end(&mut tail).context(|| path.display())?;
    }
    Ok(tail)
}

/// Add lines to the start of a file.
#[function]
fn prepend(host: &Host, path: UserPath, lines: Varargs, args: Option<Value>) -> Result<String> {
    let file = TextFile::open_or_empty(&path.0)?;
    let lines = lines_of(&lines, args);
    file.save(host, &(edit::joined(&lines, &file.text) + &file.text), &BackupSuffix(None))?;
    Ok(format!("Prepended {} lines to \"{}\"", lines.len(), path.0.display()))
}

/// Write `data` into a file at `offset`, and return the number of bytes.
#[function]
fn seek_write(host: &Host, path: UserPath, data: String, offset: u64) -> Result<usize> {
    metadata(&path.0, true)?;
    let file = host.open_in_place(&path.0)?;
    file.write_all_at(data.as_bytes(), offset).and_then(|()| file.sync_all()).context(|| path.0.display())?;
    Ok(data.len())
}

/// Saves the new text, and returns the diff or whether there is one. With no `backup` it is a dry run, and saves nothing.
fn finish(host: &Host, file: &TextFile, new: &str, backup: Option<BackupSuffix>, show_changes: bool) -> Result<Value> {
    file.check_stays_text(new)?;
    if let Some(backup) = backup
        && new != file.text
    {
        file.save(host, new, &backup)?;
    }
    Ok(if show_changes { file.diff(new).into() } else { (new != file.text).into() })
}

/// Replace each match of `pattern`, a Python regular expression, with `repl`, and return the diff.
#[function]
fn replace(
    host: &Host,
    path: UserPath,
    #[flatten] edit: Replace,
    #[default(".bak")] backup: BackupSuffix,
    #[default(false)] dry_run: bool,
    #[default(false)] search_only: bool,
    #[default(true)] show_changes: bool,
    #[default(false)] ignore_if_missing: bool,
    _preserve_inode: Option<bool>,
    #[default(false)] backslash_literal: bool,
    encoding: Option<Encoding>,
) -> Result<Value> {
    if ignore_if_missing && !path.0.exists() {
        return Ok(false.into());
    }
    let file = TextFile::open(&path.0, encoding)?;
    if search_only {
        return Ok(edit.is_found(&file.text)?.into());
    }
    let new = edit.apply(&file.text, backslash_literal)?;
    finish(host, &file, &new, (!dry_run).then_some(backup), show_changes)
}

/// Replace the text between two marker lines, and return the diff.
#[function]
fn blockreplace(
    host: &Host,
    path: UserPath,
    #[flatten] block: Block,
    #[default(".bak")] backup: BackupSuffix,
    #[default(false)] dry_run: bool,
    #[default(true)] show_changes: bool,
    #[default(false)] append_newline: Option<bool>,
    #[flatten] anchor: Anchor,
) -> Result<Value> {
    let file = TextFile::open(&path.0, None)?;
    let new = block.apply(&file.text, &anchor, append_newline)?;
    finish(host, &file, &new, (!dry_run).then_some(backup), show_changes)
}

/// Edit one line, as the state `file.line` does, and return the diff or False.
#[function]
fn line(host: &Host, path: UserPath, #[flatten] edit: Line) -> Result<Value> {
    if edit.quiet && !path.0.is_file() {
        return Ok(false.into());
    }
    let file = TextFile::open(&path.0, None)?;
    let new = edit.apply(&file.text)?;
    finish(host, &file, &new, Some(edit.backup()), edit.show_changes && new != file.text)
}

/// Put `char` before each line that `regex` matches.
#[function]
fn comment(
    host: &Host,
    path: UserPath,
    regex: String,
    #[default("#")] char: String,
    #[default(".bak")] backup: BackupSuffix,
) -> Result<Value> {
    comment_line(host, path, regex, char, true, backup)
}

/// Take `char` from the start of each line where `regex` matches what follows it.
#[function]
fn uncomment(
    host: &Host,
    path: UserPath,
    regex: String,
    #[default("#")] char: String,
    #[default(".bak")] backup: BackupSuffix,
) -> Result<Value> {
    comment_line(host, path, regex, char, false, backup)
}

/// Comment lines out, or with `cmnt` False back in. Return the diff of those lines, or False.
#[function]
fn comment_line(
    host: &Host,
    path: UserPath,
    regex: String,
    #[default("#")] char: String,
    #[default(true)] cmnt: bool,
    #[default(".bak")] backup: BackupSuffix,
) -> Result<Value> {
    let file = TextFile::open(&path.0, None)?;
    let lines = Lines { pattern: &regex, mark: &char };
    let changed = lines.rewritten(&file.text, cmnt)?;
    if changed.is_empty() {
        return Ok(false.into());
    }
    file.save(host, &lines.apply(&file.text, cmnt)?, &backup)?;

    let all = text::lines(&file.text);
    let (old, new): (String, String) = changed.into_iter().map(|(number, line)| (all[number], line)).unzip();
    Ok(text::diff::unified(&old, &new).into())
}

/// Run the host's sed on a file, replacing `before` with `after` on the lines that match `limit`.
#[function]
fn sed(
    host: &Host,
    path: UserPath,
    before: String,
    after: String,
    #[default("")] limit: String,
    #[default(".bak")] backup: BackupSuffix,
    #[default("-r -e")] options: String,
    #[default("g")] flags: String,
    #[default(false)] escape_all: bool,
    #[default(false)] negate_match: bool,
) -> Result<Value> {
    if !path.0.exists() {
        return Ok(false.into());
    }
    let special = if escape_all { "/^.[$()|*+?{" } else { "/" };
    let escaped = |part: String| special.chars().fold(part, |part, c| part.replace(c, &format!("\\{c}")));
    let before = escaped(before);
    let after = escaped(after);
    let limit = escaped(limit);
    let address = if limit.is_empty() { limit } else { format!("/{limit}/ ") };
    let script = format!("{address}{}s/{before}/{after}/{flags}", if negate_match { "!" } else { "" });

    let command = Command::new("sed").arg(format!("-i{}", backup.0.unwrap_or_default()));
    let command = command.args(words::split(&options).context(|| "options")?).arg(script).arg("--").arg(path.0);
    Ok(run_all_result(&host.run(&command)?).into())
}

/// Run the host's patch on a file or a directory.
#[function]
fn patch(
    host: &Host,
    originalfile: PathBuf,
    patchfile: PathBuf,
    #[default("")] options: String,
    #[default(false)] dry_run: bool,
) -> Result<Dict> {
    let given = words::split(&options).context(|| "options")?;
    let options = [vec!["--forward".into(), "--reject-file=-".into()], given].concat();
    let command = patch_command(&originalfile, &options).args([Path::new("-i"), &patchfile]);
    Ok(run_all_result(&host.run(&command.args(dry_run.then_some("--dry-run")))?))
}
