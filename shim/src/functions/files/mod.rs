//! Files, archives and checkouts.

mod acl;
mod aliases;
mod archive;
mod cp;
mod cron;
mod file;
pub mod git;
pub mod hashutil;
mod hosts;
mod http;
mod ini;
mod random;
mod ssh;

use std::path::Path;

use brine_data::{Dict, dict};
use brine_wire::Result;

use crate::Host;
use crate::host::process::{Command, Output};
use crate::source::Templating;

pub const MODULES: &[brine_wire::Module<crate::Function>] = &[
    acl::MODULE,
    aliases::MODULE,
    archive::MODULE,
    cp::MODULE,
    cron::MODULE,
    file::change::MODULE,
    file::edit::MODULE,
    file::find::MODULE,
    file::inspect::MODULE,
    file::ownership::MODULE,
    file::paths::MODULE,
    file::read::MODULE,
    git::change::MODULE,
    git::inspect::MODULE,
    hashutil::MODULE,
    hosts::MODULE,
    http::MODULE,
    ini::MODULE,
    random::MODULE,
    ssh::MODULE,
];

/// With a `template` argument, a function's paths are themselves templates.
fn rendered_path(host: &Host, path: String, template: Option<&Templating>) -> Result<String> {
    let Some(template) = template else { return Ok(path) };
    let rendered = template.render_text(host.controller(), "a path", path)?.read(host.controller())?;
    Ok(String::from_utf8_lossy(&rendered).into_owned())
}

/// A program's result in the form of `cmd.run_all`.
pub fn run_all_result(output: &Output) -> Dict {
    dict! { "pid" => output.pid, "retcode" => output.status, "stdout" => output.text(), "stderr" => output.error_text() }
}

/// patch, aimed at a file or a folder. A later `-p` in `options` wins.
pub fn patch_command(target: &Path, options: &[String]) -> Command {
    let command = Command::new("patch");
    if target.is_dir() {
        command.args([Path::new("-p0"), Path::new("-d"), target]).args(options)
    } else {
        command.args(options).arg(target)
    }
}
