//! pip and virtual environments.

pub mod requirement;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brine_data::{Dict, Value, dict, json};
use brine_macros::Params;
use brine_wire::{CallError, Context, Result};
use tempfile::TempPath;

use super::accounts;
use super::process::{Command, Output};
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
    _files: Vec<TempPath>,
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
        command.env.extend(self.env_vars.iter().flatten().map(|(name, value)| (name.to_string(), value.to_string())));
        command.user(self.user.as_ref()).env("PIP_DISABLE_PIP_VERSION_CHECK", "1").env("PIP_NO_INPUT", "1").arg(verb)
    }

    /// An earlier state may install pip, so its absence is a `Blocked` error.
    pub fn ask(&self, probe: &Probe, verb: &str, args: &[&str]) -> Result<String> {
        Ok(probe.inspect(&self.command(verb).args(args))?.checked().map_err(CallError::blocked)?.text())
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

    /// Adds `--requirement` for each file, which is fetched if it is on the controller.
    pub fn reading(&self, probe: &Probe, mut command: Command, requirements: &[String]) -> Result<Prepared> {
        let mut files = Vec::new();
        for url in requirements.iter().flat_map(|list| list.split(',')).map(str::trim) {
            let mut path = PathBuf::from(url);
            if source::is_on_controller(url) {
                let copy = source::fetch(probe, url, None, &Verification::NONE)?.to_scratch(probe, None, ".txt")?;
                let owner = self.user.as_deref().or(probe.runas()).and_then(accounts::user).map(|user| user.uid);
                std::os::unix::fs::chown(&copy, owner, None).context(|| "cannot hand the requirements to the user")?;
                path = copy.to_path_buf();
                files.push(copy);
            }
            command = command.arg("--requirement").arg(path);
        }
        Ok(Prepared { command, _files: files })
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
            ("editable", install.editable.as_slice()),
            ("target", install.target.as_slice()),
            ("exists-action", install.exists_action.as_slice()),
            ("cache-dir", install.cache_dir.as_slice()),
            ("log", install.log.as_slice()),
            ("find-links", index.find_links.as_slice()),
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
        self.reading(probe, command.args(packages), &index.requirements)
    }

    /// Asks pip itself. One too old to rehearse, or a rehearsal that fails, counts as yes, and the real run will tell.
    pub fn would_install(&self, probe: &Probe, packages: &[String], install: &Install) -> Result<bool> {
        let prepared = self.prepare(probe, packages, &Install { log: None, no_cache_dir: true, ..install.clone() })?;
        // A rehearsal of an editable checkout would write the checkout.
        if !install.editable.is_empty() {
            return Ok(true);
        }
        let said = probe.inspect(&prepared.command.clone().arg("--dry-run"))?;
        Ok(!said.success() || said.text().lines().any(|line| line.starts_with("Would install")))
    }

    pub fn install(&self, host: &Host, packages: &[String], install: &Install) -> Result<Output> {
        host.run(&self.prepare(host, packages, install)?.command)
    }
}

/// Salt's `cmd.run_all` form.
pub fn transcript(output: &Output) -> brine_wire::Returned {
    let all = dict! { "pid" => output.pid, "retcode" => output.status, "stdout" => output.text(), "stderr" => output.error_text() };
    brine_wire::Returned::with_retcode(all, output.status)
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
    pub user: Option<String>,
}

impl Venv {
    /// Uses `venv_bin`, else virtualenv where the host has it, else Python's own module.
    pub fn create(&self, host: &Host, path: &Path) -> Result<Output> {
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
            .args(self.clear.then_some("--clear"))
            .args(self.prompt.iter().map(|prompt| format!("--prompt={prompt}")));
        host.run(&command.arg("--").arg(path).user(self.user.as_ref()))
    }
}
