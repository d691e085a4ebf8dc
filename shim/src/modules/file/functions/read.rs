//! `file` functions that read and search content.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use brine_data::regex::{Flags, Regex};
use brine_data::{Dict, Value, glob};
use brine_macros::function;
use brine_wire::{Context, Result, Varargs};

use crate::host::files::{self, UserPath};
use crate::host::process::Command;
use crate::modules::cmd::run_all_result;
use crate::registry::module;
use crate::source::checksum::{Checksum, HashKind};
use crate::source::{self, Signing, Sources, Templating, Verification, cache};
use crate::text::edit::TextFile;
use crate::text::edit::replace::RegexFlags;
use crate::{Host, Probe, text};

module!(Function "file": read, seek_read, contains, contains_regex, contains_glob, search, grep, get_diff, source_list,
    get_source_sum, apply_template_on_contents);

/// Return the content of a file.
#[function(reads_only)]
fn read(path: UserPath, #[default(false)] binary: bool) -> Result<Value> {
    let bytes = files::read(&path.0)?;
    if binary {
        return Ok(Value::Bytes(bytes));
    }
    String::from_utf8(bytes)
        .map(Value::from)
        .ok()
        .context(|| format!("{} is not UTF-8; set binary to True", path.0.display()))
}

/// Return `size` bytes of a file, from `offset`.
#[function(reads_only)]
fn seek_read(path: UserPath, size: u64, offset: u64) -> Result<Value> {
    let mut file = files::open(&path.0)?;
    file.seek(SeekFrom::Start(offset)).context(|| path.0.display())?;
    let mut bytes = Vec::new();
    file.take(size).read_to_end(&mut bytes).context(|| path.0.display())?;
    Ok(Value::from_bytes(bytes))
}

/// Reads a line at a time. Where there is no file, no line fits.
pub fn any_line(path: &Path, fits: impl Fn(&str) -> Result<bool>) -> Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    for line in BufReader::new(files::open(path)?).split(b'\n') {
        if fits(&text::decode(&line.context(|| path.display())?))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Return whether a file holds `text`.
#[function(reads_only)]
fn contains(path: UserPath, text: String) -> Result<bool> {
    match text.trim() {
        lines if lines.contains('\n') => Ok(text::read_or_empty(&path.0)?.contains(lines)),
        wanted => any_line(&path.0, |line| Ok(line.contains(wanted))),
    }
}

/// Return whether a line matches `regex`, once any of the characters `lchar` are taken from its start.
#[function(reads_only)]
fn contains_regex(path: UserPath, regex: String, #[default("")] lchar: String) -> Result<bool> {
    let regex = Regex::new(&regex)?;
    any_line(&path.0, |line| Ok(regex.search(line.trim_start_matches(|c| lchar.contains(c)))?.is_some()))
}

/// Return whether a shell pattern matches the whole content of a file.
#[function(reads_only)]
fn contains_glob(path: UserPath, glob_expr: String) -> Result<bool> {
    Ok(path.0.is_file() && glob::matches(&glob_expr, &text::read(&path.0)?))
}

/// Return whether a regular expression matches somewhere in a file.
#[function(reads_only)]
fn search(
    path: UserPath,
    pattern: String,
    #[default(8)] flags: RegexFlags,
    _bufsize: Option<Value>,
    #[default(false)] ignore_if_missing: bool,
    #[default(false)] multiline: bool,
) -> Result<bool> {
    if ignore_if_missing && !path.0.exists() {
        return Ok(false);
    }
    let regex = Regex::with_flags(&pattern, Flags { multiline: multiline || flags.0.multiline, ..flags.0 })?;
    Ok(regex.search(&TextFile::open(&path.0, None)?.text)?.is_some())
}

/// Run grep on the files that `path` matches. Give its options after `--`: `file.grep /etc/passwd root -- -i`.
#[function(reads_only)]
fn grep(probe: &Probe, path: UserPath, pattern: String, options: Varargs) -> Result<Dict> {
    let mut paths = files::glob(&path.0);
    // grep itself then says that there is no such file.
    if paths.is_empty() {
        paths.push(path.0);
    }
    let options = options.0.iter().map(|option| option.to_string().trim().to_owned());
    Ok(run_all_result(&probe.inspect(&Command::new("grep").args(options).args(["-e", &pattern, "--"]).args(paths))?))
}

/// Return the unified diff of two files, each a path or a URL.
#[function(lacks(ignore_ordering, ignore_whitespace, ignore_comment_characters))]
fn get_diff(
    host: &Host,
    file1: String,
    file2: String,
    saltenv: Option<String>,
    #[default(true)] show_filenames: bool,
    #[default(true)] show_changes: bool,
    _template: Option<Value>,
    source_hash_file1: Option<String>,
    source_hash_file2: Option<String>,
) -> Result<String> {
    let host = host.in_saltenv(saltenv.as_deref());
    let old = source::fetch(&host, &file1, None, &Verification::optional(source_hash_file1))?;
    let new = source::fetch(&host, &file2, None, &Verification::optional(source_hash_file2))?;

    let controller = host.controller();
    if old.hash(controller, HashKind::Sha256)? == new.hash(controller, HashKind::Sha256)? {
        return Ok(String::new());
    }
    if !show_changes {
        return Ok("<show_changes=False>".into());
    }
    let name = |url| -> Result<String> {
        let place = cache::place(controller, url)?;
        Ok(if show_filenames { place.display().to_string() } else { String::new() })
    };
    old.diff(controller, &new, [&name(&file1)?, &name(&file2)?])
}

/// Return the first of a list of sources that exists, and its hash.
#[function]
fn source_list(
    host: &Host,
    source: Sources,
    source_hash: Option<String>,
    saltenv: Option<String>,
) -> Result<Vec<Value>> {
    let host = host.in_saltenv(saltenv.as_deref());
    let given = Verification::optional(source_hash);
    let (url, verification) = source.choose(host.controller(), Some(&host), &given)?;
    Ok(vec![url.into(), verification.source_hash.into()])
}

/// Return the kind and the digits of a `source_hash`, which may be the URL of a list of hashes.
#[function]
fn get_source_sum(
    host: &Host,
    #[default("")] file_name: String,
    #[default("")] source: String,
    source_hash: String,
    source_hash_name: Option<String>,
    saltenv: Option<String>,
    #[default(true)] verify_ssl: bool,
    #[flatten] signing: Signing,
) -> Result<Dict> {
    signing.validate()?;
    let how = Verification { source_hash_name, verify_ssl, signing, ..Verification::NONE };
    let host = host.in_saltenv(saltenv.as_deref());
    Ok(Checksum::resolve(&host, &source_hash, &how, &source, Path::new(&file_name))?.to_dict())
}

/// Render text as a template.
#[function]
fn apply_template_on_contents(
    host: &Host,
    contents: String,
    template: String,
    context: Option<Dict>,
    defaults: Option<Dict>,
    saltenv: Option<String>,
) -> Result<Value> {
    let host = host.in_saltenv(saltenv.as_deref());
    let template =
        Templating::new(Some(&template), defaults.as_ref(), context.as_ref()).context(|| "template is empty")?;
    Ok(Value::from_bytes(template.render_text(host.controller(), "the contents", contents)?.read(host.controller())?))
}
