//! The variables that keep apt and debconf from asking questions.

use std::path::Path;

use crate::Host;

pub const UNATTENDED: [(&str, &str); 4] = [
    ("DEBIAN_FRONTEND", "noninteractive"),
    ("APT_LISTBUGS_FRONTEND", "none"),
    ("APT_LISTCHANGES_FRONTEND", "none"),
    ("UCF_FORCE_CONFFOLD", "1"),
];

/// States written for Salt count on it that their own calls of apt ask no questions.
pub fn silence_apt(host: &Host) {
    if Path::new("/etc/debian_version").exists() {
        let mut variables = host.machine.variables.lock();
        for (name, value) in UNATTENDED {
            variables.entry(name.into()).or_insert(Some(value.into()));
        }
    }
}
