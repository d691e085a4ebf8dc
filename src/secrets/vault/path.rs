//! The path of a secret, checked so that it means to the server what it says.

use std::fmt;

use brine_wire::{CallError, Result};

/// With its mount, and with no slash at either end.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SecretPath(String);

impl SecretPath {
    /// A template may have built it from a grain.
    pub fn new(written: &str) -> Result<Self> {
        let path = written.strip_prefix('/').unwrap_or(written);
        let path = path.strip_suffix('/').unwrap_or(path);
        let has_odd_part = path.split('/').any(|part| matches!(part, "" | "." | ".."));
        if has_odd_part || path.contains(|c: char| c.is_control() || "?#\\".contains(c)) {
            let rule = "no part of it may be empty, . or .., or hold ? # \\";
            return Err(CallError::bad_argument(format_args!("{written:?} is no path in Vault: {rule}")));
        }
        Ok(Self(path.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// As it stands in a URL.
    pub(super) fn escaped(&self) -> String {
        escape(&self.0)
    }
}

impl fmt::Display for SecretPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(super) fn escape(path: &str) -> String {
    let mut escaped = String::new();
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            escaped.push(byte.into());
        } else {
            escaped += &format!("%{byte:02X}");
        }
    }
    escaped
}
