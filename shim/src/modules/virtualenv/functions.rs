//! The `virtualenv` functions.

use std::path::PathBuf;

use brine_macros::function;
use brine_wire::{Result, Returned};

use super::Venv;
use crate::host::process::Command;
use crate::modules::pip::transcript;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "virtualenv" contends Packages: create, get_site_packages);

/// Make a virtual environment, and give the tool's output.
#[function(loose, ignores(use_vt, distribute, pip, saltenv), lacks(upgrade, runas, env, cwd, umask))]
fn create(
    host: &Host,
    path: PathBuf,
    #[keyword]
    #[flatten]
    venv: Venv,
) -> Result<Returned> {
    Ok(transcript(&venv.create(host, &path)?))
}

/// The folder that holds an environment's packages.
#[function(reads_only)]
fn get_site_packages(probe: &Probe, venv: PathBuf) -> Result<String> {
    let python =
        Command::new(venv.join("bin/python")).args(["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]);
    Ok(probe.inspect(&python)?.checked()?.text())
}
