//! The `virtualenv` state and functions, with `virtualenv` or Python's own `venv`.

mod functions;
mod states;

use std::path::Path;

use brine_macros::Params;
use brine_wire::{CallError, Result};

use crate::Host;
use crate::host::files;
use crate::host::process::{Command, Output};

/// Both tools write the `activate` script last, after pip. Conda's environments have neither it nor `pyvenv.cfg`.
fn is_whole(path: &Path) -> bool {
    let has_script = path.join("bin/activate").metadata().is_ok_and(|script| script.len() > 0);
    path.join("bin/python").exists() && (has_script || !path.join("pyvenv.cfg").exists())
}

/// An empty path stands for the working directory, which `clear` would empty.
fn check_path(path: &Path) -> Result<()> {
    if path.to_string_lossy().trim().is_empty() || path.parent().is_none() {
        return Err(CallError::bad_argument("a virtual environment needs a folder of its own; its path is empty or /"));
    }
    files::resolve(path)?;
    Ok(())
}

/// How a virtual environment is made.
#[derive(Params)]
pub struct Venv {
    venv_bin: Option<String>,
    #[default(false)]
    system_site_packages: bool,
    #[default(false)]
    pub clear: bool,
    python: Option<String>,
    prompt: Option<String>,
    extra_search_dir: Vec<String>,
    #[default(false)]
    never_download: bool,
    #[default(false)]
    symlinks: bool,
    pub user: Option<String>,
}

impl Venv {
    /// Uses `venv_bin`, else virtualenv where the host has it, else Python's own module.
    pub fn create(&self, host: &Host, path: &Path) -> Result<Output> {
        check_path(path)?;
        let program =
            self.venv_bin.as_deref().unwrap_or(if host.which("virtualenv").is_some() { "virtualenv" } else { "venv" });
        let command = match program.rsplit('/').next().unwrap_or_default() {
            "venv" => Command::new(self.python.as_deref().unwrap_or("python3")).args(["-m", "venv"]),
            name if name.starts_with("python") => Command::new(program).args(["-m", "venv"]),
            _ => Command::new(program)
                .args(self.python.iter().map(|python| format!("--python={python}")))
                .args(self.extra_search_dir.iter().map(|folder| format!("--extra-search-dir={folder}")))
                .args(self.never_download.then_some("--never-download")),
        };
        let command = command
            .args(self.system_site_packages.then_some("--system-site-packages"))
            .args(self.symlinks.then_some("--symlinks"))
            .args(self.clear.then_some("--clear"))
            .args(self.prompt.iter().map(|prompt| format!("--prompt={prompt}")));
        host.run(&command.arg("--").arg(path).user(self.user.as_ref()).shown_if_live())
    }
}
