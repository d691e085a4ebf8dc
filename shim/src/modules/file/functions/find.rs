//! `file.find`.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_data::regex::{Flags, Regex};
use brine_data::{Value, glob};
use brine_macros::{Params, function};
use brine_wire::{Context, FromArg, Result, Varargs, fail};
use rustix::fs::FileType;

use crate::Host;
use crate::host::files::{self, Account, Entry, Mode, Size, UserPath};
use crate::host::os;
use crate::registry::module;
use crate::source::checksum::HashKind;

module!(Function "file": find);

#[derive(Params)]
struct Criteria {
    #[not_null]
    name: Option<String>,
    #[not_null]
    iname: Option<String>,
    #[not_null]
    regex: Option<String>,
    #[not_null]
    iregex: Option<String>,
    #[name("type")]
    #[not_null]
    kind: Option<String>,
    #[not_null]
    owner: Option<String>,
    #[not_null]
    user: Option<String>,
    #[not_null]
    group: Option<String>,
    #[not_null]
    size: Option<String>,
    #[not_null]
    mtime: Option<String>,
    #[not_null]
    grep: Option<String>,
}

/// One criterion, ready to be put to each entry.
type Test = Box<dyn Fn(&Entry) -> Result<bool>>;

/// List the paths at and below `path` that meet every criterion.
///
/// `name` and `iname` are shell patterns, and `regex` and `iregex` regular expressions, for the last part. `type` holds
/// any of `bcdflps`. `size` is `+1m`, `-10k` or exact. `mtime` is `+2d` for older or `-1h30m` for newer. `print` lists
/// any of path, name, size, type, mode, mtime, user, group and md5. `delete` removes the matches of the given types.
#[function(lacks(exec))]
fn find(
    host: &Host,
    path: UserPath,
    actions: Varargs,
    #[flatten] criteria: Criteria,
    maxdepth: Option<usize>,
    #[default(0)] mindepth: usize,
    #[default("path")] print: String,
    delete: Option<Value>,
) -> Result<Vec<Value>> {
    let delete = match delete {
        Some(Value::Bool(true)) => Some("f".into()),
        Some(kinds) => kinds.is_truthy().then(|| kinds.to_string()),
        None => actions.0.iter().any(|action| action == "delete").then(|| "f".into()),
    };
    check_kinds("delete", delete.as_deref())?;
    check_kinds("type", criteria.kind.as_deref())?;
    let patterns = [&criteria.regex, &criteria.iregex, &criteria.grep];
    if delete.is_some() && patterns.into_iter().flatten().any(String::is_empty) {
        fail!("a pattern is empty, which would delete everything; write '.*' for that");
    }

    let tests = criteria.tests()?;
    let follows_links = !criteria.kind.as_ref().is_some_and(|kinds| kinds.contains('l'));
    let mut matches = Vec::new();
    for root in files::glob(&path.0) {
        let below = if root.is_dir() { files::walk(&root, maxdepth)? } else { Vec::new() };
        let top = files::lstat(&root)?.map(|found| Entry { path: root, found, depth: 0 });
        for mut entry in top.into_iter().chain(below).filter(|entry| entry.depth >= mindepth) {
            // `delete` goes by the type of the entry itself, so it is checked before a link is followed.
            if delete.as_ref().is_some_and(|kinds| !has_kind(kinds, &entry.found)) {
                continue;
            }
            if follows_links {
                entry.found = entry.path.metadata().unwrap_or(entry.found);
            }
            if passes_all(&tests, &entry)? {
                matches.push(entry);
            }
        }
    }

    // They are described first, as a hash needs the file.
    let mut found = matches.iter().map(|entry| describe(entry, &print)).collect::<Result<Vec<_>>>()?;
    if delete.is_some() {
        for entry in &matches {
            host.remove(&entry.path)?;
        }
    }
    found.sort_by(Value::total_cmp);
    Ok(found)
}

fn passes_all(tests: &[Test], entry: &Entry) -> Result<bool> {
    for test in tests {
        if !test(entry)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', ' ']).filter(|word| !word.is_empty())
}

fn base_name(path: &Path) -> String {
    files::name_to_text(path.file_name().unwrap_or_default())
}

fn letter(found: &Metadata) -> char {
    match os::file_type(found) {
        FileType::BlockDevice => 'b',
        FileType::CharacterDevice => 'c',
        FileType::Directory => 'd',
        FileType::Symlink => 'l',
        FileType::Fifo => 'p',
        FileType::Socket => 's',
        _ => 'f',
    }
}

/// Any word would otherwise stand for the types whose letters it happens to hold.
fn check_kinds(argument: &str, kinds: Option<&str>) -> Result<()> {
    if kinds.is_some_and(|kinds| !kinds.chars().all(|letter| "abcdflps, ".contains(letter))) {
        fail!("{argument} must be made of the letters bcdflps, or be a for all");
    }
    Ok(())
}

fn has_kind(kinds: &str, found: &Metadata) -> bool {
    kinds.contains(['a', letter(found)])
}

fn describe(Entry { path, found, .. }: &Entry, fields: &str) -> Result<Value> {
    let field = |name: &str| {
        Ok(match name {
            "path" => Value::from(path),
            "name" => files::shown(path.file_name().unwrap_or_default()).into(),
            "size" => found.len().into(),
            "type" => letter(found).to_string().into(),
            "mode" => Mode::of(found).0.into(),
            "mtime" => found.mtime().into(),
            "user" => files::user_name(found.uid()),
            "group" => files::group_name(found.gid()),
            "md5" if found.is_file() => HashKind::Md5.of_file(path)?.into(),
            "md5" => "".into(),
            other => fail!("print has no field '{other}'"),
        })
    };
    let mut values = words(fields).map(field).collect::<Result<Vec<_>>>()?;
    Ok(if values.len() == 1 { values.remove(0) } else { values.into() })
}

/// `1w2d3h4m5s`; a bare number is days.
fn seconds(interval: &str) -> Option<f64> {
    let part = |part: &str| {
        let digits = part.trim_end_matches(char::is_alphabetic);
        let units = [("w", 604_800.0), ("d", 86_400.0), ("", 86_400.0), ("h", 3600.0), ("m", 60.0), ("s", 1.0)];
        let (_, length) = units.iter().find(|(unit, _)| *unit == &part[digits.len()..])?;
        Some(digits.trim().parse::<f64>().ok()? * length)
    };
    interval.split_inclusive(char::is_alphabetic).map(part).sum()
}

/// The patterns that one with `{a,b}` stands for.
fn alternatives(pattern: &str) -> Vec<String> {
    let parts = pattern.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (choices, tail))) = parts else { return vec![pattern.into()] };
    choices.split(',').flat_map(|choice| alternatives(&format!("{head}{choice}{tail}"))).collect()
}

impl Criteria {
    fn tests(&self) -> Result<Vec<Test>> {
        let mut tests: Vec<Test> = Vec::new();
        for (pattern, ignore_case) in [(&self.name, false), (&self.iname, true)] {
            let fold = move |text: &str| if ignore_case { text.to_lowercase() } else { text.into() };
            let Some(patterns) = pattern.as_ref().map(|pattern| alternatives(&fold(pattern))) else { continue };
            tests.push(Box::new(move |entry| {
                Ok(patterns.iter().any(|one| glob::matches(one, &fold(&base_name(&entry.path)))))
            }));
        }
        for (pattern, ignore_case) in [(&self.regex, false), (&self.iregex, true)] {
            let Some(pattern) = pattern else { continue };
            let regex = Regex::with_flags(pattern, Flags { ignore_case, ..Flags::default() })?;
            tests.push(Box::new(move |entry| Ok(regex.match_start(&base_name(&entry.path))?.is_some())));
        }
        if let Some(kinds) = self.kind.clone() {
            tests.push(Box::new(move |entry| Ok(has_kind(&kinds, &entry.found))));
        }
        if let Some(names) = self.owner.as_ref().or(self.user.as_ref()) {
            let uids = ids(names, Account::uid)?;
            tests.push(Box::new(move |entry| Ok(uids.contains(&entry.found.uid()))));
        }
        if let Some(names) = &self.group {
            let gids = ids(names, Account::gid)?;
            tests.push(Box::new(move |entry| Ok(gids.contains(&entry.found.gid()))));
        }
        if let Some(size) = &self.size {
            tests.push(size_test(size)?);
        }
        if let Some(interval) = &self.mtime {
            tests.push(age_test(interval)?);
        }
        if let Some(pattern) = &self.grep {
            let regex = Regex::new(pattern)?;
            tests.push(Box::new(move |entry| {
                super::read::any_line(&entry.path, |line| Ok(regex.search(line)?.is_some()))
            }));
        }
        Ok(tests)
    }
}

fn ids(names: &str, id_of: fn(&Account) -> Option<u32>) -> Result<Vec<u32>> {
    words(names).map(|name| id_of(&name.into()).context(|| format!("there is no account '{name}'"))).collect()
}

/// A size with no sign is as exact as its unit: `2k` is anything from 2048 to 3071 bytes.
fn size_test(size: &str) -> Result<Test> {
    let parse = |text: &str| Size::from_arg(text.into()).map(|size| size.0).context(|| "size must be");
    let limit = parse(size.trim_start_matches(['+', '-']))?;
    let unit = parse(&format!("1{}", size.trim_start_matches(|c: char| !c.is_alphabetic())))?;
    let range = match size.chars().next() {
        Some('+') => limit..=u64::MAX,
        Some('-') => 0..=limit,
        _ => limit..=limit.saturating_add(unit - 1),
    };
    Ok(Box::new(move |entry| Ok(range.contains(&entry.found.len()))))
}

fn age_test(interval: &str) -> Result<Test> {
    let age = seconds(interval.trim_start_matches(['+', '-'])).context(|| "mtime must be like +2d or -1h30m")?;
    let edge = jiff::Timestamp::now().as_second() as f64 - age;
    let wants_newer = interval.starts_with('-');
    Ok(Box::new(move |entry| {
        let is_newer = entry.found.mtime() as f64 > edge;
        Ok(is_newer == wants_newer)
    }))
}
