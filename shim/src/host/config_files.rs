//! Writes the small files in which a system keeps its settings.

use std::path::Path;

use brine_wire::Result;

use super::files::{self, Access};
use crate::{Host, text};

/// `content` with `line` in place of each line that `is_meant` picks, or else at the end.
pub fn with_line(content: &str, line: &str, is_meant: impl Fn(&str) -> bool) -> String {
    let ending = text::ending(content);
    let mut edited = String::new();
    let mut is_found = false;
    for old in text::lines(content) {
        if is_meant(old.trim_start_matches('\u{feff}').trim()) {
            is_found = true;
            edited += line;
            edited += ending;
        } else {
            edited += old;
        }
    }
    if is_found {
        return edited;
    }
    let gap = if edited.is_empty() || edited.ends_with('\n') { "" } else { ending };
    format!("{edited}{gap}{line}{ending}")
}

/// Writes a file that everyone may read, with its folder if need be.
pub fn write_config(host: &Host, path: &Path, content: &str) -> Result<()> {
    host.make_folders(files::parent(path), Access::mode(0o755))?;
    let access = if path.exists() { Access::KEEP } else { Access::mode(0o644) };
    host.write_file(path, text::encode(content), access)
}

/// Applies [`with_line`] to a file, which it makes if need be.
pub fn set_line(host: &Host, path: impl AsRef<Path>, line: &str, is_meant: impl Fn(&str) -> bool) -> Result<()> {
    let path = path.as_ref();
    let old = text::read_or_empty(path)?;
    write_config(host, path, &with_line(&old, line, is_meant))
}
