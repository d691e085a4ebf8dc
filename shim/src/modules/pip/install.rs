//! From Salt's arguments to a `pip install`, which shows no password to other users of the host.

use std::io::Write;

use brine_data::{Value, json};
use brine_macros::Params;
use brine_wire::{Context, Result};
use tempfile::TempPath;

use super::{Pip, requirement};
use crate::host::process::{Command, Output};
use crate::host::values;
use crate::source::{self, Verification};
use crate::{Host, Probe};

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

/// The options of an install.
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

impl Install {
    /// Whether pip installs also what is already there.
    pub fn is_forced(&self) -> bool {
        self.force_reinstall || self.ignore_installed
    }

    /// Without `--upgrade`, pip keeps the old version in a target folder, and still succeeds.
    pub fn replacing_in_target(self) -> Self {
        Self { upgrade: self.upgrade || self.target.is_some(), ..self }
    }

    /// The options that hold no password, and so can be arguments.
    fn arguments(&self) -> Vec<String> {
        let index = &self.index;
        let flags = [
            ("--upgrade", self.upgrade),
            ("--force-reinstall", self.force_reinstall),
            ("--ignore-installed", self.ignore_installed),
            ("--no-cache-dir", self.no_cache_dir),
            ("--no-index", index.no_index),
            ("--no-deps", index.no_deps),
            ("--pre", index.pre_releases),
        ];
        let values = [
            ("target", self.target.as_slice()),
            ("exists-action", self.exists_action.as_slice()),
            ("cache-dir", self.cache_dir.as_slice()),
            ("log", self.log.as_slice()),
            ("trusted-host", index.trusted_host.as_slice()),
            ("cert", index.cert.as_slice()),
            ("timeout", index.timeout.as_slice()),
            ("no-binary", index.no_binary.as_slice()),
        ];

        let mut arguments = Vec::new();
        arguments.extend(flags.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_string()));
        for (flag, all) in values {
            arguments.extend(all.iter().map(|value| format!("--{flag}={value}")));
        }
        for extra in &index.extra_args {
            match extra.as_dict() {
                Some(pairs) => {
                    arguments.extend(pairs.iter().flat_map(|(flag, value)| [flag.to_string(), value.to_string()]))
                }
                None => arguments.push(extra.to_string()),
            }
        }
        arguments
    }
}

impl Pip {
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

    /// Makes a file of requirements readable for pip's user, and adds it to the command.
    fn hand_over(&self, probe: &Probe, requirements: TempPath, prepared: &mut Prepared) -> Result<()> {
        probe.hand_over(&requirements, self.user.as_deref())?;
        prepared.command.args.extend(["--requirement".into(), requirements.as_os_str().into()]);
        prepared.files.push(requirements);
        Ok(())
    }

    fn prepare(&self, probe: &Probe, packages: &[String], install: &Install) -> Result<Prepared> {
        let index = &install.index;
        let mut command = self.command("install").args(install.arguments());

        // These may hold a password, which an argument would show to every user of the host.
        let extra_indexes = Some(index.extra_index_url.join(" ")).filter(|urls| !urls.is_empty());
        let addresses =
            [("PIP_INDEX_URL", &index.index_url), ("PIP_EXTRA_INDEX_URL", &extra_indexes), ("PIP_PROXY", &index.proxy)];
        for (variable, url) in addresses {
            if let Some(url) = url {
                command = command.env(variable, url);
            }
        }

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
        if install.target.is_none() || install.is_forced() {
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
