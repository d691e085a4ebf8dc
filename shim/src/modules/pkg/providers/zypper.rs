//! zypper.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::Value;
use brine_wire::{Level, Result};

use super::{Offer, Options, Provider, Step, Target, Traits, offered, rpm, tool};
use crate::host::kernel;
use crate::host::process::{Command, Output};
use crate::modules::pkg::version;
use crate::{Host, Probe};

pub struct Zypper;

// Of zypper's other statuses, 1 to 8 are errors, and 105 is an interruption.
const NO_REPOSITORIES: i32 = 6;
/// Patches or security patches wait, or a reboot is due.
const REMARKS: [i32; 3] = [100, 101, 102];
/// It has updated itself, and the rest is left to a second run.
const RUN_AGAIN: i32 = 103;
const NOT_FOUND: i32 = 104;
const SKIPPED_REPOSITORY: i32 = 106;
/// The package is installed all the same.
const SCRIPT_FAILED: i32 = 107;

impl Provider for Zypper {
    rpm::queries!();

    fn traits(&self) -> &'static Traits {
        &Traits {
            name: "zypper",
            compare: version::rpm,
            file_suffix: ".rpm",
            database: None,
            repositories: &["/etc/zypp/repos.d"],
            indexes: None,
        }
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        let plain: Vec<_> = names.iter().map(|name| rpm::split_arch(name).0).collect();
        let found = search(probe, &plain, options)?;
        let rows: Vec<_> = elements(&found, "solvable").filter_map(|element| Row::read(probe, element)).collect();
        let mut offers = offered(rows.iter().map(|row| (row.name.clone(), row.version.clone())), version::rpm);
        if offers.values().all(|offer| offer.versions.len() == 1) {
            return Ok(offers);
        }

        // Among several versions, the newest is not always zypper's choice.
        let repositories = probe.inspect(&zypper(options).args(["--xmlout", "repos"]))?.text();
        // The list of updates takes vendors into account too, but leaves out what is held.
        let has_installed = rows.iter().any(Row::is_installed);
        let updates =
            if has_installed && !options.update_holds { Some(self.upgrades(probe, false, options)?) } else { None };
        for (name, offer) in &mut offers {
            let versions: Vec<_> = rows.iter().filter(|row| row.name == *name).collect();
            let installed = versions.iter().find(|row| row.is_installed());
            offer.candidate = match (installed, &updates) {
                (Some(installed), Some(updates)) => Some(updates.get(name).unwrap_or(&installed.version).clone()),
                _ => preferred_version(&versions, &repositories),
            };
        }
        Ok(offers)
    }

    fn offered_providers(&self, probe: &Probe, name: &str, options: &Options) -> Result<Vec<String>> {
        let found = search(probe, &["--provides", name], options)?;
        Ok(elements(&found, "solvable").filter_map(|element| Row::read(probe, element)).map(|row| row.name).collect())
    }

    fn upgrades(&self, probe: &Probe, _dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        let list = zypper(options).args(["--xmlout", "list-updates"]).args(only_from("--repo", options));
        let said = checked(probe, probe.inspect(&list)?)?.text();
        Ok(elements(&said, "update").filter_map(|element| package(probe, element)).collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        let output = probe.inspect(&patient_zypper(options).arg("refresh"))?;
        // A package from a file needs no repository.
        let said = if output.status == NO_REPOSITORIES { String::new() } else { checked(probe, output)?.text() };
        let repository = |line: &str| Some((line.split('\'').nth(1)?.to_owned(), !line.ends_with("is up to date.")));
        Ok(said.lines().filter_map(repository).collect::<BTreeMap<_, _>>().into())
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        let any = |step| targets.iter().any(|target| target.step == step);
        let install = zypper(options)
            .args(["install", "--auto-agree-with-licenses"])
            .args(only_from("--from", options))
            .args(options.recommends().map(|wanted| if wanted { "--recommends" } else { "--no-recommends" }))
            .args(options.only_downloads().then_some("--download-only"))
            .args(any(Step::Downgrade).then_some("--oldpackage"))
            .args(any(Step::Reinstall).then_some("--force"));
        change(host, &install.args(targets.iter().map(Target::spelled)))
    }

    fn download(&self, host: &Host, name: &str, options: &Options) -> Result<Value> {
        let said = checked(host, host.inspect(&zypper(options).args(["--xmlout", "download", name]))?)?.text();
        let first = |tag, key| elements(&said, tag).find_map(|element| attribute(element, key));
        let path =
            first("localfile", "path").ok_or_else(|| brine_wire::CallError::failed("zypper downloaded nothing"))?;
        let (repository, alias) = (first("repository", "name"), first("repository", "alias"));
        Ok(brine_data::dict! { "repository-name" => repository, "repository-alias" => alias, "path" => path }.into())
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], _purge: bool, options: &Options) -> Result<()> {
        let spell = |(name, version): &(String, Option<String>)| match version {
            Some(version) => format!("{name}={version}"),
            None => name.clone(),
        };
        change(host, &zypper(options).arg("remove").args(targets.iter().map(spell)))
    }

    fn upgrade(&self, host: &Host, dist_upgrade: bool, options: &Options) -> Result<()> {
        let upgrade = zypper(options)
            .args([if dist_upgrade { "dist-upgrade" } else { "update" }, "--auto-agree-with-licenses"])
            .args(only_from(if dist_upgrade { "--from" } else { "--repo" }, options))
            .args(options.recommends().map(|wanted| if wanted { "--recommends" } else { "--no-recommends" }))
            .args(options.only_downloads().then_some("--download-only"));
        change(host, &upgrade)
    }

    fn holds(&self, _probe: &Probe) -> Result<BTreeSet<String>> {
        let locks = kernel::read("/etc/zypp/locks");
        Ok(kernel::fields(&locks).filter(|(key, _)| *key == "solvable_name").map(|(_, name)| name.into()).collect())
    }

    fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        let lock = zypper(&Options::plain()?).args([if held { "addlock" } else { "removelock" }, name]);
        change(host, &lock)
    }
}

/// One version of a package, as a search lists it.
struct Row<'x> {
    name: String,
    version: String,
    element: &'x str,
}

impl<'x> Row<'x> {
    fn read(probe: &Probe, element: &'x str) -> Option<Self> {
        let (name, version) = package(probe, element)?;
        Some(Self { name, version, element })
    }

    fn is_installed(&self) -> bool {
        attribute(self.element, "status") == Some("installed")
    }
}

/// The newest version in the repositories of the best priority.
fn preferred_version(versions: &[&Row], repositories: &str) -> Option<String> {
    let best = versions.iter().min_by(|a, b| {
        let by_priority = priority(repositories, a.element).cmp(&priority(repositories, b.element));
        by_priority.then(version::rpm(&b.version, &a.version))
    });
    best.map(|row| row.version.clone())
}

/// It waits for another zypper to end.
fn patient_zypper(options: &Options) -> Command {
    let command = tool("zypper", options).env("ZYPP_LOCK_TIMEOUT", "600").arg("--non-interactive");
    command.args(options.skip_verify.then_some("--no-gpg-checks"))
}

fn zypper(options: &Options) -> Command {
    patient_zypper(options).arg("--no-refresh")
}

fn only_from(flag: &str, options: &Options) -> Option<String> {
    options.repository().map(|name| format!("{flag}={name}"))
}

/// As [`Output::checked`], but several of zypper's statuses are no failure.
fn checked(probe: &Probe, output: Output) -> Result<Output> {
    match output.status {
        SKIPPED_REPOSITORY => probe.log(Level::Warning, "zypper skipped a repository; see `zypper refresh`"),
        SCRIPT_FAILED => probe.log(Level::Warning, "a script of a package failed; see /var/log/zypp/history"),
        status if status == RUN_AGAIN || REMARKS.contains(&status) => {}
        _ => return output.checked(),
    }
    Ok(output)
}

fn change(host: &Host, command: &Command) -> Result<()> {
    let mut output = host.run(command)?;
    if output.status == RUN_AGAIN {
        output = host.run(command)?;
    }
    checked(host, output).map(drop)
}

/// The XML that lists every version of what matches.
fn search(probe: &Probe, terms: &[&str], options: &Options) -> Result<String> {
    let search = zypper(options).args(["--xmlout", "search", "--details", "--match-exact", "--type=package"]);
    match probe.inspect(&search.args(only_from("--repo", options)).args(terms))? {
        output if output.status == NOT_FOUND => Ok(String::new()),
        output => Ok(checked(probe, output)?.text()),
    }
}

/// The attributes of each element with this tag, as text.
fn elements<'x>(xml: &'x str, tag: &'x str) -> impl Iterator<Item = &'x str> {
    let elements = xml.split('<').filter_map(move |element| element.strip_prefix(tag)?.split('>').next());
    elements.filter(|attributes| attributes.starts_with(' '))
}

fn attribute<'x>(element: &'x str, name: &str) -> Option<&'x str> {
    element.split_once(&format!(" {name}=\""))?.1.split('"').next()
}

/// Its name and version.
fn package(probe: &Probe, element: &str) -> Option<(String, String)> {
    let name = format!("{}.{}", attribute(element, "name")?, attribute(element, "arch")?);
    Some((rpm::normalize(probe, &name), rpm::plain_version(attribute(element, "edition")?)))
}

/// That of the repository which a package comes from; the lowest wins.
fn priority(repositories: &str, package: &str) -> u32 {
    let origin = attribute(package, "repository");
    let is_origin =
        |repository: &&str| [attribute(repository, "name"), attribute(repository, "alias")].contains(&origin);
    let repository = elements(repositories, "repo").find(is_origin);
    repository.and_then(|repository| attribute(repository, "priority")?.parse().ok()).unwrap_or(u32::MAX)
}
