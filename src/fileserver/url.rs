//! A `salt://` URL, as a place below the roots.

use std::fmt;

use brine_shim::source::url::redact;
use brine_wire::{CallError, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Url {
    pub saltenv: String,
    /// Relative, with no `.` or `..`; empty for the roots themselves.
    pub path: String,
}

impl Url {
    pub fn new(saltenv: &str, path: &str) -> Result<Self> {
        let mut parts = Vec::new();
        for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
            if part != ".." {
                parts.push(part);
            } else if parts.pop().is_none() {
                return Err(CallError::bad_argument(format_args!("the path '{path}' leads out of the roots")));
            }
        }
        Ok(Self { saltenv: saltenv.into(), path: parts.join("/") })
    }

    /// `saltenv` counts unless the URL names its own.
    pub fn parse(url: &str, saltenv: &str) -> Result<Self> {
        let rest = url.strip_prefix("salt://");
        let rest = rest.ok_or_else(|| CallError::bad_argument(format_args!("'{}' is no salt:// URL", redact(url))))?;
        let (path, saltenv) = rest.split_once("?saltenv=").unwrap_or((rest, saltenv));
        // In Salt, a leading `|` says that the path is to be taken literally.
        Self::new(saltenv, path.strip_prefix('|').unwrap_or(path))
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "salt://{}", self.path)?;
        if self.saltenv == "base" { Ok(()) } else { write!(f, "?saltenv={}", self.saltenv) }
    }
}
