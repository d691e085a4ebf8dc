//! Files, folders and links. The calls that change them are shared, in `host::files`.

mod functions;
mod serializer;
mod states;

use std::path::Path;

use crate::host::process::Command;

/// patch, aimed at a file or a folder. A later `-p` in `options` wins.
pub fn patch_command(target: &Path, options: &[String]) -> Command {
    let command = Command::new("patch");
    if target.is_dir() {
        command.args([Path::new("-p0"), Path::new("-d"), target]).args(options)
    } else {
        command.args(options).arg(target)
    }
}
