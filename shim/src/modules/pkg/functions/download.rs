//! Fetches package files, and installs nothing.

use brine_data::{Dict, Value};
use brine_macros::function;
use brine_wire::{CallError, ErrorKind, Result, Returned, Varargs, fail};

use crate::Host;
use crate::host::values::hide_credentials;
use crate::modules::pkg::{Options, Packages};
use crate::registry::module;

module!(Function "pkg" contends Packages, needs_grains: download);

/// Download packages to the package manager's cache, and return the path of each; with zypper, its repository too.
///
/// Where only some could be had, `_error` names the others.
#[function(loose, lacks(root))]
fn download(
    host: &Host,
    names: Varargs,
    #[default(false)] refresh: bool,
    #[flatten] options: Options,
) -> Result<Returned> {
    let packages = Packages::of(host)?;
    let names: Vec<_> = names.0.iter().map(Value::to_string).collect();
    if names.is_empty() {
        return Err(CallError::bad_argument("name at least one package"));
    }
    for name in &names {
        packages.name(name)?;
    }
    if refresh {
        packages.provider.refresh(host, &options).map_err(hide_credentials)?;
    }

    let mut downloaded = Dict::new();
    let mut failed = Vec::new();
    let mut causes = Vec::new();
    for name in names {
        match packages.provider.download(host, &name, &options).map_err(hide_credentials) {
            Ok(file) => drop(downloaded.insert(name, file)),
            Err(error) if error.kind != ErrorKind::Failed => return Err(error),
            Err(error) => {
                failed.push(name);
                causes.push(error.message);
            }
        }
    }

    if downloaded.is_empty() {
        fail!("Unable to download any of the following packages: {}\n{}", failed.join(", "), causes.join("\n"));
    }
    if failed.is_empty() {
        return Ok(downloaded.into());
    }
    downloaded.insert("_error", format!("The following package(s) failed to download: {}", failed.join(", ")));
    Ok(Returned::with_retcode(downloaded, 1))
}
