//! Reads the small files in which a system describes itself: those of `/proc` and `/sys`, and `KEY=value` files.

use std::collections::BTreeMap;
use std::path::Path;

/// The text without the white space at its end; empty where the file cannot be read.
pub fn read(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).trim_end().into()
}

pub fn exists(path: impl AsRef<Path>) -> bool {
    path.as_ref().exists()
}

/// The names in a folder, sorted; none where it cannot be read.
pub fn names_in(folder: impl AsRef<Path>) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

/// The `key: value` lines of a text, trimmed.
pub fn fields(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim()))
}

/// The shell-like assignments of a file such as `os-release`.
pub fn assignments(text: &str) -> BTreeMap<String, String> {
    let pairs = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.trim().split_once('='));
    let unquoted = |value: &str| shell_words::split(value).map_or_else(|_| value.into(), |words| words.join(" "));
    pairs.map(|(key, value)| (key.into(), unquoted(value))).collect()
}

/// Whether systemd runs this host, as opposed to being only installed.
pub fn booted_with_systemd() -> bool {
    exists("/run/systemd/system")
}
