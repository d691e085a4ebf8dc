//! `file` functions that work on the text of a path.

use std::path::Path;

use brine_macros::function;
use brine_wire::{Result, Varargs};

use crate::host::files;
use crate::registry::module;

module!(Function "file": basename, dirname, join, normpath, pardir);

/// Return what follows the last slash of a path.
#[function(pure)]
fn basename(path: String) -> Result<String> {
    Ok(path.rsplit('/').next().unwrap_or_default().into())
}

/// Return what precedes the last slash of a path.
#[function(pure)]
pub fn dirname(path: String) -> Result<String> {
    let head = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let trimmed = head.trim_end_matches('/');
    // The root keeps its slashes.
    Ok(if trimmed.is_empty() { head } else { trimmed }.into())
}

/// Join parts into a path. An absolute part starts it anew.
#[function(pure)]
fn join(parts: Varargs) -> Result<String> {
    let mut path = String::new();
    for part in parts.0.iter().map(ToString::to_string) {
        if part.starts_with('/') {
            path.clear();
        } else if !path.is_empty() && !path.ends_with('/') {
            path.push('/');
        }
        path += &part;
    }
    Ok(path)
}

/// Return a path without `.`, `..` and doubled slashes.
#[function(pure)]
fn normpath(path: String) -> Result<String> {
    let clean = files::normalize(Path::new(&path)).display().to_string();
    Ok(if clean.is_empty() { ".".into() } else { clean })
}

/// Return `..`.
#[function(pure)]
fn pardir() -> Result<&'static str> {
    Ok("..")
}
