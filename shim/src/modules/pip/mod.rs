//! The `pip` states and functions, with the host's pip or that of a virtual environment.

mod functions;
mod install;
mod requirement;
mod states;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict, json};
use brine_macros::Params;
use brine_wire::{CallError, Context, Result, Returned};

use crate::host::Shown;
use crate::host::process::{Command, Output};
use crate::host::umask::Umask;
use crate::host::values;
use crate::modules::pkg::change;
use crate::{Host, Probe};
pub use install::{Index, Install};

/// Which pip, run by whom.
#[derive(Clone, Params)]
pub struct Pip {
    /// A virtual environment, or the path of a pip or a Python.
    pub bin_env: Option<PathBuf>,
    pub user: Option<String>,
    pub cwd: Option<PathBuf>,
    pub env_vars: Option<Dict>,
    /// More variables, as for `cmd.run`. Old trees have the name of a salt environment here, which has no effect.
    #[keyword]
    pub env: Vec<Value>,
    pub umask: Option<Umask>,
}

impl Pip {
    pub fn command(&self, verb: &str) -> Command {
        let python = |path: &Path| Command::new(path).args(["-m", "pip"]);
        let is_python = |path: &Path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("py"));
        let mut command = match self.bin_env.as_deref() {
            None => python(Path::new("python3")),
            Some(folder) if folder.is_dir() => python(&folder.join("bin/python")),
            Some(program) if is_python(program) => python(program),
            Some(program) => Command::new(program),
        };

        command.shown = Shown::IfLive;
        command.cwd = self.cwd.clone();
        command.umask = self.umask.map(|umask| umask.0);
        let variables = self.env.iter().filter_map(Value::as_dict).chain(&self.env_vars).flatten();
        command.env.extend(variables.map(|(name, value)| (name.to_string(), value.to_string())));
        command.user(self.user.as_ref()).env("PIP_DISABLE_PIP_VERSION_CHECK", "1").env("PIP_NO_INPUT", "1").arg(verb)
    }

    /// For a command whose output is read: the host's settings must neither silence it nor add to it.
    fn readable(command: Command) -> Command {
        command.env("PIP_QUIET", "0").env("PIP_VERBOSE", "0").env("PIP_NO_COLOR", "1").env("NO_COLOR", "1")
    }

    /// An earlier state may install pip, so its absence is a `Blocked` error.
    pub fn ask(&self, probe: &Probe, verb: &str, args: &[&str]) -> Result<String> {
        let output = probe.inspect(&Self::readable(self.command(verb)).args(args))?;
        Ok(checked(output).map_err(CallError::blocked)?.text())
    }

    /// Each package that `pip list` shows with these options, and one field of it.
    pub fn listed(&self, probe: &Probe, options: &[&str], field: &str) -> Result<BTreeMap<String, String>> {
        let listed =
            json::load(&self.ask(probe, "list", &[&["--format=json"], options].concat())?).context(|| "pip list")?;
        let pair = |package: &Value| Some((package.get("name")?.to_string(), package.get(field)?.to_string()));
        Ok(listed.as_items().iter().filter_map(pair).collect())
    }

    /// The installed versions by normalized name, in `target` if that is given.
    pub fn versions(&self, probe: &Probe, target: Option<&str>) -> Result<BTreeMap<String, String>> {
        let options: Vec<_> = target.into_iter().flat_map(|folder| ["--path", folder]).collect();
        let listed = self.listed(probe, &options, "version")?;
        Ok(listed.into_iter().map(|(name, version)| (requirement::normalized(&name), version)).collect())
    }

    pub fn freeze(&self, probe: &Probe) -> Result<Vec<String>> {
        Ok(self.ask(probe, "freeze", &["--all"])?.lines().map(String::from).collect())
    }

    /// What tells one set of installed packages from another, down to the commit of a checkout.
    pub fn snapshot(&self, probe: &Probe, target: Option<&str>) -> Result<String> {
        let path = target.into_iter().flat_map(|folder| ["--path", folder]);
        self.ask(probe, "freeze", &std::iter::once("--all").chain(path).collect::<Vec<_>>())
    }

    /// Each outdated package, with its newest version.
    pub fn outdated(&self, probe: &Probe) -> Result<BTreeMap<String, String>> {
        self.listed(probe, &["--outdated"], "latest_version")
    }

    /// Upgrades every package, and gives the old and new version of each that moved.
    pub fn upgrade_all(&self, host: &Host) -> Result<Dict> {
        let before = self.versions(host, None)?;
        let outdated = self.outdated(host)?;
        if !outdated.is_empty() {
            checked(host.run(&self.command("install").arg("--upgrade").args(outdated.keys()))?)?;
        }

        let mut changes = Dict::new();
        for (name, version) in self.versions(host, None)? {
            let old = before.get(&name);
            if old != Some(&version) {
                changes.insert(&name, change(old.map_or("", String::as_str), &version));
            }
        }
        Ok(changes)
    }
}

/// pip quotes its URLs when it fails.
pub fn checked(output: Output) -> Result<Output> {
    output.checked().map_err(values::hide_credentials)
}

/// Salt's `cmd.run_all` form.
pub fn transcript(output: &Output) -> Returned {
    let stdout = values::without_credentials(&output.text());
    let stderr = values::without_credentials(&output.error_text());
    let all = dict! {
        "pid" => output.pid, "retcode" => output.status,
        "stdout" => stdout, "stderr" => stderr,
    };
    Returned::with_retcode(all, output.status)
}
