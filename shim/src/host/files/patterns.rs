//! Patterns that select paths.

use std::fs;
use std::path::{Path, PathBuf};

use brine_data::regex::Regex;
use brine_data::{Value, glob};
use brine_wire::{FromArg, Result};

/// A glob, or after `E@` a regular expression.
pub enum Pattern {
    Glob(String),
    Regex(Box<Regex>),
}

impl FromArg for Pattern {
    fn from_arg(value: Value) -> Result<Self, String> {
        let text = if value.is_truthy() { String::from_arg(value)? } else { String::new() };
        let Some(regex) = text.strip_prefix("E@") else { return Ok(Self::Glob(text)) };
        Regex::new(regex).map(|regex| Self::Regex(regex.into())).map_err(|error| format!("a valid pattern ({error})"))
    }
}

fn any_matches(patterns: &[Pattern], relative: &str) -> Result<bool> {
    for pattern in patterns {
        let matches = match pattern {
            Pattern::Glob(pattern) => glob::matches(pattern, relative),
            Pattern::Regex(regex) => regex.search(relative)?.is_some(),
        };
        if matches {
            return Ok(true);
        }
    }
    Ok(false)
}

/// With nothing but blank patterns to include, everything is.
pub fn is_selected(include: &[Pattern], exclude: &[Pattern], relative: &str) -> Result<bool> {
    let includes_all = include.iter().all(|pattern| matches!(pattern, Pattern::Glob(text) if text.is_empty()));
    Ok((includes_all || any_matches(include, relative)?) && !any_matches(exclude, relative)?)
}

/// The paths that a shell pattern matches, sorted. A wildcard matches no leading dot.
pub fn glob(pattern: &Path) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in pattern.components() {
        let text = super::name_to_text(part);
        if glob::is_pattern(&text) {
            found = found.iter().flat_map(|folder| matches_in(folder, &text)).collect();
        } else {
            for path in &mut found {
                path.push(part);
            }
        }
    }
    found.retain(|path| path.symlink_metadata().is_ok());
    found.sort();
    found
}

/// The entries of one folder whose names match. An empty `folder` is the working directory.
fn matches_in(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let fits = |name: &str| glob::matches(pattern, name) && (pattern.starts_with('.') || !name.starts_with('.'));
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name()).filter(|name| fits(&super::name_to_text(name)));
    names.map(|name| folder.join(name)).collect()
}
