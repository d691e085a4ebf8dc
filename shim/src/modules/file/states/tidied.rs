//! `file.tidied`.

use std::collections::HashSet;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use brine_data::regex::Regex;
use brine_data::{Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Result, fail};
use jiff::{Timestamp, Zoned};

use crate::host::files::{self, AbsPath, Size};
use crate::plan::shapes::step;
use crate::registry::module;
use crate::{Plan, Report};

module!(State "file", undoable: tidied);

#[derive(Params)]
struct Limits {
    #[default(0)]
    #[not_null]
    age: i32,
    #[default(0)]
    #[not_null]
    size: Size,
    #[default("atime")]
    time_comparison: String,
    #[default("OR")]
    age_size_logical_operator: String,
    age_size_only: Option<String>,
}

/// Remove what is at least `age` days old or `size` bytes large, below a folder.
///
/// Both limits default to 0, which everything reaches: with only one, set `age_size_only` too. `matches` and
/// `exclude` are regular expressions for the name, or with `full_path_match` for the path.
#[state(loose, lacks(followlinks))]
fn tidied(
    name: AbsPath,
    #[flatten] limits: Limits,
    #[default(".*")]
    #[not_null]
    matches: Value,
    #[default(false)] rmdirs: bool,
    exclude: Vec<String>,
    #[default(false)] full_path_match: bool,
    #[default(true)] rmlinks: bool,
) -> Result<Plan> {
    let root = name.0.display();
    if !name.0.is_dir() {
        fail!("{root} does not exist or is not a directory.");
    }
    if files::is_same(&name.0, Path::new("/")) && matches.as_items().iter().any(|pattern| pattern == ".*") {
        fail!("refusing to tidy everything below the root folder; name another, or set matches");
    }
    if matches.as_items().iter().any(|pattern| pattern.is_none() || pattern == "") {
        fail!("a pattern of 'matches' is empty, which would select everything; write '.*' for that");
    }

    let wanted =
        matches.as_items().iter().map(|pattern| Regex::new(&pattern.to_string())).collect::<Result<Vec<_>, _>>()?;
    let spared = exclude.iter().map(|pattern| Regex::new(pattern)).collect::<Result<Vec<_>, _>>()?;

    // The deepest come first, so that a folder is known to hold something spared when its turn comes.
    let mut entries = files::walk(&name.0, None)?;
    entries.sort_by_key(|entry| (std::cmp::Reverse(entry.depth), entry.found.is_dir()));
    let mut doomed = Vec::new();
    let mut holders_of_spared = HashSet::new();
    for entry in entries {
        let text = if full_path_match { entry.path.as_os_str() } else { entry.path.file_name().unwrap_or_default() };
        let text = files::name_to_text(text);
        let may_go = if entry.found.is_symlink() { rmlinks } else { rmdirs || !entry.found.is_dir() };
        if matches_any(&spared, &text)? || holders_of_spared.contains(&entry.path) {
            holders_of_spared.insert(files::parent(&entry.path).to_path_buf());
        } else if may_go && matches_any(&wanted, &text)? && limits.are_reached_by(&entry.found)? {
            doomed.push(entry.path);
        }
    }
    if doomed.is_empty() {
        return Ok(Plan::settled(format!("Nothing to remove from directory {root}")));
    }

    files::resolve(&name.0)?;
    let changes = dict! { "removed" => doomed.clone() };
    let done =
        Report::new(format!("Removed {} files or directories from directory {root}", doomed.len()), changes.clone());
    let forecast = Report::new(format!("{root} is set for tidy"), changes);
    let plan = step(forecast, done, move |host| {
        for path in &doomed {
            host.remove(path)?;
        }
        Ok(())
    });
    Ok(match limits.pitfall() {
        Some(warning) => plan.warning(warning),
        None => plan,
    })
}

/// Every pattern is tried, so one that cannot be run fails the state even after a match.
fn matches_any(patterns: &[Regex], text: &str) -> Result<bool> {
    let mut is_matched = false;
    for pattern in patterns {
        is_matched |= pattern.match_start(text)?.is_some();
    }
    Ok(is_matched)
}

impl Limits {
    fn needs_both(&self) -> bool {
        self.age_size_logical_operator.eq_ignore_ascii_case("and")
    }

    /// The warning for a state that sets one limit, which the other's default then makes pointless.
    fn pitfall(&self) -> Option<&'static str> {
        let is_moot = self.age_size_only.is_none() && !self.needs_both() && (self.age == 0) != (self.size.0 == 0);
        is_moot.then_some("the limit left at 0 selects everything; set age_size_only to apply only the other")
    }

    fn are_reached_by(&self, found: &Metadata) -> Result<bool> {
        let seconds = match self.time_comparison.to_lowercase().as_str() {
            "atime" => found.atime(),
            "ctime" => found.ctime(),
            "mtime" => found.mtime(),
            _ => fail!("time_comparison must be atime, ctime or mtime"),
        };

        // As in Salt, age counts calendar days, not spans of 24 hours.
        let now = Zoned::now();
        let day = Timestamp::from_second(seconds).unwrap_or_default().to_zoned(now.time_zone().clone()).date();
        let is_old = (now.date() - day).get_days().abs() >= self.age;
        let size = if found.is_file() { found.len() } else { 0 };
        let is_large = size >= self.size.0;

        Ok(match self.age_size_only.as_ref().map(|only| only.to_lowercase()).as_deref() {
            Some("age") => is_old,
            Some("size") => is_large,
            Some(_) => fail!("age_size_only must be age or size"),
            None if self.needs_both() => is_old && is_large,
            None if self.age_size_logical_operator.eq_ignore_ascii_case("or") => is_old || is_large,
            None => fail!("age_size_logical_operator must be AND or OR"),
        })
    }
}
