//! pip and virtual environments.

mod functions;
pub mod requirement;
mod states;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict, json};
use brine_macros::Params;
use brine_wire::{CallError, Context, Result};
use tempfile::TempPath;

use crate::host::process::{Command, Output};
use crate::host::umask::Umask;
use crate::host::values;
use crate::source::{self, Verification};
use crate::{Host, Probe};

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

/// The options that `pip.installed` and `virtualenv.managed` spell alike.
#[derive(Clone, Params)]
pub struct Index {
    pub requirements: Vec<String>,
    index_url: Option<String>,
    extra_index_url: Vec<String>,
    proxy: Option<String>,
    find_links: Vec<String>,
    trusted_host: Vec<String>,
    cert: Option<String>,
    timeout: Option<String>,
    no_binary: Vec<String>,
    #[default(false)]
    no_index: bool,
    #[default(false)]
    no_deps: bool,
    #[default(false)]
    pre_releases: bool,
    extra_args: Vec<Value>,
}

#[derive(Clone, Params)]
pub struct Install {
    pub editable: Vec<String>,
    pub target: Option<String>,
    #[default(false)]
    pub upgrade: bool,
    #[default(false)]
    pub force_reinstall: bool,
    #[default(false)]
    pub ignore_installed: bool,
    pub exists_action: Option<String>,
    #[default(false)]
    pub no_cache_dir: bool,
    pub cache_dir: Option<String>,
    pub log: Option<String>,
    #[flatten]
    pub index: Index,
}

/// A `pip install`, with the temporary files that it reads.
pub struct Prepared {
    pub command: Command,
    files: Vec<TempPath>,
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

    /// Adds `--requirement` for each file, which is fetched if it is on the controller.
    pub fn reading(&self, probe: &Probe, command: Command, requirements: &[String]) -> Result<Prepared> {
        let mut prepared = Prepared { command, files: Vec::new() };
        for url in requirements.iter().flat_map(|list| list.split(',')).map(str::trim) {
            if source::is_on_controller(url) {
                let copy = source::fetch(probe, url, None, &Verification::NONE)?.to_scratch(probe, None, ".txt")?;
                self.hand_over(probe, copy, &mut prepared)?;
            } else {
                self.add(probe, Some("--requirement"), url, &mut prepared)?;
            }
        }
        Ok(prepared)
    }

    /// Adds a package, or an option's value. A URL with credentials goes in a file, as every user sees an argument.
    fn add(&self, probe: &Probe, flag: Option<&str>, value: &str, prepared: &mut Prepared) -> Result<()> {
        let value = value.trim();
        values::filled_line(flag.unwrap_or("a package's name"), value)?;
        if values::without_credentials(value) == value {
            prepared.command.args.extend(flag.into_iter().chain([value]).map(Into::into));
            return Ok(());
        }
        let mut file = probe.scratch_file(None, ".txt")?;
        writeln!(file, "{} {value}", flag.unwrap_or_default()).context(|| "cannot write the requirements")?;
        self.hand_over(probe, file.into_temp_path(), prepared)
    }

    fn hand_over(&self, probe: &Probe, requirements: TempPath, prepared: &mut Prepared) -> Result<()> {
        probe.hand_over(&requirements, self.user.as_deref())?;
        prepared.command.args.extend(["--requirement".into(), requirements.as_os_str().into()]);
        prepared.files.push(requirements);
        Ok(())
    }

    pub fn prepare(&self, probe: &Probe, packages: &[String], install: &Install) -> Result<Prepared> {
        let (index, mut command) = (&install.index, self.command("install"));
        // These may hold a password, which an argument would show to every user of the host.
        let extra_indexes = Some(index.extra_index_url.join(" ")).filter(|urls| !urls.is_empty());
        let addresses =
            [("PIP_INDEX_URL", &index.index_url), ("PIP_EXTRA_INDEX_URL", &extra_indexes), ("PIP_PROXY", &index.proxy)];
        command.env.extend(addresses.into_iter().filter_map(|(name, url)| Some((name.into(), url.clone()?))));
        let flags = [
            ("--upgrade", install.upgrade),
            ("--force-reinstall", install.force_reinstall),
            ("--ignore-installed", install.ignore_installed),
            ("--no-cache-dir", install.no_cache_dir),
            ("--no-index", index.no_index),
            ("--no-deps", index.no_deps),
            ("--pre", index.pre_releases),
        ];
        let values = [
            ("target", install.target.as_slice()),
            ("exists-action", install.exists_action.as_slice()),
            ("cache-dir", install.cache_dir.as_slice()),
            ("log", install.log.as_slice()),
            ("trusted-host", index.trusted_host.as_slice()),
            ("cert", index.cert.as_slice()),
            ("timeout", index.timeout.as_slice()),
            ("no-binary", index.no_binary.as_slice()),
        ];
        let extra = index.extra_args.iter().flat_map(|arg| match arg.as_dict() {
            Some(pairs) => pairs.iter().flat_map(|(flag, value)| [flag.to_string(), value.to_string()]).collect(),
            None => vec![arg.to_string()],
        });
        let command = command
            .args(flags.iter().filter(|(_, on)| *on).map(|(flag, _)| flag))
            .args(values.iter().flat_map(|(flag, all)| all.iter().map(move |value| format!("--{flag}={value}"))))
            .args(extra);
        let mut prepared = self.reading(probe, command, &index.requirements)?;
        for link in index.find_links.iter().flat_map(|list| list.split(',')).filter(|link| !link.trim().is_empty()) {
            self.add(probe, Some("--find-links"), link, &mut prepared)?;
        }
        for checkout in install.editable.iter().filter(|checkout| !checkout.is_empty()) {
            self.add(probe, Some("--editable"), checkout, &mut prepared)?;
        }
        for package in packages {
            self.add(probe, None, package, &mut prepared)?;
        }
        Ok(prepared)
    }

    /// Asks pip itself. One too old to rehearse, or a rehearsal that fails, counts as yes, and the real run will tell.
    pub fn would_install(&self, probe: &Probe, packages: &[String], install: &Install) -> Result<bool> {
        let prepared = self.prepare(probe, packages, &Install { log: None, no_cache_dir: true, ..install.clone() })?;
        // A rehearsal of an editable checkout would write the checkout.
        if !install.editable.is_empty() {
            return Ok(true);
        }
        let rehearsal = Self::readable(prepared.command.clone()).args(["--dry-run", "--quiet", "--report", "-"]);
        let output = probe.inspect(&rehearsal)?;
        let planned = if output.success() { planned(&output.text()) } else { None };
        let Some(planned) = planned else { return Ok(true) };
        if install.target.is_none() || install.force_reinstall || install.ignore_installed {
            return Ok(!planned.is_empty());
        }
        // pip does not look at what a target folder holds.
        let current = self.versions(probe, install.target.as_deref())?;
        Ok(planned.iter().any(|(name, version)| current.get(name) != Some(version)))
    }

    pub fn install(&self, host: &Host, packages: &[String], install: &Install) -> Result<Output> {
        host.run(&self.prepare(host, packages, install)?.command)
    }
}

/// The names and versions in pip's report of an install, which other lines may surround.
fn planned(said: &str) -> Option<Vec<(String, String)>> {
    let start = if said.starts_with('{') { 0 } else { said.find("\n{")? };
    let report = json::load(said.get(start..=said.rfind('}')?)?).ok()?;
    let package = |item: &Value| {
        let metadata = item.get("metadata")?;
        Some((requirement::normalized(metadata.get("name")?.as_str()?), metadata.get("version")?.to_string()))
    };
    report.get("install")?.as_items().iter().map(package).collect()
}

/// pip quotes its URLs when it fails.
pub fn checked(output: Output) -> Result<Output> {
    output.checked().map_err(values::hide_credentials)
}

/// Salt's `cmd.run_all` form.
pub fn transcript(output: &Output) -> brine_wire::Returned {
    let stdout = values::without_credentials(&output.text());
    let stderr = values::without_credentials(&output.error_text());
    let all = dict! {
        "pid" => output.pid, "retcode" => output.status,
        "stdout" => stdout, "stderr" => stderr,
    };
    brine_wire::Returned::with_retcode(all, output.status)
}
