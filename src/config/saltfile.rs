//! The Saltfile, which holds a project's defaults for the command line.

use std::env;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use brine_data::Dict;
use brine_wire::{CallError, Result};

use super::Config;
use crate::user_file;

/// The settings of `section`, and over them those of `brine`. A runner reaches the same hosts as `salt-ssh`, so it
/// starts from that section's settings.
pub fn load(named: Option<PathBuf>, section: &str) -> Result<Config> {
    let usual = [PathBuf::from("Saltfile"), user_file::home().join(".salt/Saltfile")];
    let named = named.or_else(|| env::var_os("SALT_SALTFILE").map(PathBuf::from));
    let Some(path) = named.or_else(|| usual.into_iter().find(|path| path.is_file())) else {
        return Ok(Config::default());
    };
    // It decides which commands run here and on the hosts.
    if path.metadata().is_ok_and(|file| file.mode() & 0o002 != 0) {
        let path = path.display();
        return Err(CallError::failed(format_args!("any user can write {path}; run `chmod o-w {path}` first")));
    }
    let file = Config::read(&path)?;
    let mut config = Config { files: file.files.clone(), ..Config::default() };
    for name in ["salt-ssh", section, "brine"] {
        for (key, value) in file.get::<Dict>(name)?.unwrap_or_default() {
            config.set(&key.to_string(), value, path.display());
        }
    }
    Ok(config)
}
