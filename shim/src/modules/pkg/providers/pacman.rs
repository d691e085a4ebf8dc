//! pacman.

use std::collections::BTreeMap;
use std::path::Path;

use brine_data::Value;
use brine_wire::{Context, Result};

use super::{Inventory, Offer, Options, Provider, Step, Target, Traits, grouped, offered, tool, words};
use crate::host::process::Command;
use crate::modules::pkg::version;
use crate::{Host, Probe};

pub struct Pacman;

impl Provider for Pacman {
    fn traits(&self) -> &'static Traits {
        &Traits {
            name: "pacman",
            compare: version::pacman,
            file_suffix: ".pkg.tar",
            database: None,
            repositories: &["/etc/pacman.conf", "/etc/pacman.d"],
            indexes: None,
        }
    }

    fn inventory(&self, probe: &Probe) -> Result<Inventory> {
        let listed = query(probe, &[])?;
        let pairs = listed.lines().filter_map(|line| line.split_once(' '));
        let installed = pairs.map(|(name, version)| (name.into(), vec![version.into()])).collect();
        Ok(Inventory { installed, ..Inventory::default() })
    }

    fn installed_providers(&self, probe: &Probe, names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
        let mut pairs = Vec::new();
        for name in names {
            // Where no package has the name, a query answers with the one that provides it.
            let said = probe.inspect(&Command::new("pacman").args(["--query", "--quiet", name]))?.text();
            pairs.extend(said.lines().map(|provider| (name.clone(), provider.into())));
        }
        Ok(grouped(pairs))
    }

    fn offered_providers(&self, probe: &Probe, name: &str, options: &Options) -> Result<Vec<String>> {
        let print = pacman(options).args(["--sync", "--nodeps", "--nodeps", "--print", "--print-format", "%n", name]);
        let said = probe.inspect(&print)?;
        Ok(if said.success() { said.text().lines().map(String::from).collect() } else { Vec::new() })
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        // It fails where an index has never been fetched, and still lists the others.
        let listed = probe.inspect(&tool("pacman", options).args(["--sync", "--list"]).args(options.repository()))?;
        let row = |line: &str| match words(line)[..] {
            [_, name, version, ..] if names.iter().any(|wanted| wanted == name) => Some((name.into(), version.into())),
            _ => None,
        };
        let mut offers = offered(listed.text().lines().filter_map(row), version::pacman);
        // The first repository wins, whatever the others have.
        for offer in offers.values_mut() {
            offer.candidate = offer.versions.first().cloned();
        }
        Ok(offers)
    }

    fn upgrades(&self, probe: &Probe, _dist_upgrade: bool, _options: &Options) -> Result<BTreeMap<String, String>> {
        let upgrade = |line: &str| match words(line)[..] {
            [name, _, "->", version] => Some((name.into(), version.into())),
            _ => None,
        };
        Ok(query(probe, &["--upgrades"])?.lines().filter_map(upgrade).collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        probe.inspect(&pacman(options).args(["--sync", "--refresh"]))?.checked().map(|_| true.into())
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        let (files, named): (Vec<_>, Vec<_>) = targets.iter().partition(|target| target.file.is_some());
        let needed = targets.iter().all(|target| target.step != Step::Reinstall).then_some("--needed");
        let command = pacman(options).args(needed).args(options.only_downloads().then_some("--downloadonly"));
        if !named.is_empty() {
            let prefix = options.repository().map(|name| format!("{name}/")).unwrap_or_default();
            let sync = command.clone().arg("--sync").args((options.sysupgrade == Some(true)).then_some("--sysupgrade"));
            host.run(&sync.args(named.iter().map(|target| format!("{prefix}{}", target.spelled()))))?.checked()?;
        }
        if !files.is_empty() {
            host.run(&command.arg("--upgrade").args(files.iter().map(|target| target.spelled())))?.checked()?;
        }
        Ok(())
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], purge: bool, options: &Options) -> Result<()> {
        let remove = pacman(options).arg("--remove").args(purge.then_some("--recursive"));
        host.run(&remove.args(targets.iter().map(|(name, _)| name)))?.checked().map(drop)
    }

    fn upgrade(&self, host: &Host, _dist_upgrade: bool, options: &Options) -> Result<()> {
        let upgrade = pacman(options).args(["--sync", "--sysupgrade"]);
        host.run(&upgrade.args(options.only_downloads().then_some("--downloadonly")))?.checked().map(drop)
    }

    fn describe_file(&self, probe: &Probe, path: &Path) -> Result<(String, String)> {
        let said = query(probe, &["--file", &path.to_string_lossy()])?;
        said.split_once(' ').map(|(name, version)| (name.into(), version.into())).context(|| "pacman gave no version")
    }

    fn owner(&self, probe: &Probe, path: &str) -> Result<Option<String>> {
        let said = probe.inspect(&Command::new("pacman").args(["-Qqo", "--", path]))?.text();
        Ok(said.lines().next().map(String::from))
    }

    fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>> {
        Ok(query(probe, &["--quiet", "--list", name])?.lines().map(String::from).collect())
    }

    fn orphans(&self, probe: &Probe) -> Result<Vec<String>> {
        Ok(query(probe, &["--quiet", "--deps", "--unrequired"])?.lines().map(String::from).collect())
    }
}

fn pacman(options: &Options) -> Command {
    tool("pacman", options).args(["--noconfirm", "--noprogressbar"])
}

/// A query that finds nothing exits with 1, but names no error.
fn query(probe: &Probe, args: &[&str]) -> Result<String> {
    let output = probe.inspect(&Command::new("pacman").arg("--query").args(args))?;
    let found_nothing = output.status == 1 && !output.error_text().contains("error:");
    let output = if found_nothing { output } else { output.checked()? };
    Ok(output.text())
}
