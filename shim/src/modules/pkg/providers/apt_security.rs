//! Security updates with apt, which has no such notion: they are the versions that a security archive offers.

use std::collections::{BTreeMap, BTreeSet};

use brine_wire::{CallError, Level, Result, fail};

use super::apt::{Apt, apt_get, patiently, recommends};
use super::apt_policy::{self, Policy, Version};
use super::{Options, Provider, SecurityUpgrade};
use crate::host::process::Command;
use crate::modules::pkg::version;
use crate::{Host, Probe};

/// The suite of each index of a security archive, by the words with which `apt-cache policy` names the index.
type Archives = BTreeMap<String, String>;

pub fn plan(probe: &Probe, only: Option<&[String]>, options: &Options) -> Result<SecurityUpgrade> {
    let archives = security_archives(&apt_policy::indexes(probe, options)?);
    if archives.is_empty() {
        // An earlier state may add one, or refresh the indexes.
        return Err(CallError::blocked("apt has no index of a security archive, so security updates cannot be told"));
    }
    let mut names: Vec<_> = Apt.inventory(probe)?.installed.into_keys().collect();
    names.retain(|name| only.is_none_or(|only| only.contains(name)));
    let holds = Apt.holds(probe)?;

    let mut requests = Vec::new();
    let mut due = BTreeMap::new();
    for (name, policy) in policies(probe, &names, options)? {
        let Some(newest) = policy.security_updates(&archives).next() else { continue };
        match policy.security_updates(&archives).find(|update| policy.allows(update)) {
            Some(update) if !holds.contains(&name) => {
                requests.push(request(&name, update, newest, &archives));
                due.insert(name, update.number.clone());
            }
            _ => {
                let warning = format!("a hold or a pin keeps {name} from its security update, {}", newest.number);
                probe.log(Level::Warning, warning);
            }
        }
    }
    if requests.is_empty() {
        return Ok(SecurityUpgrade::default());
    }

    let versions = rehearse(probe, &requests, options)?;
    if let Some((name, number)) = due.iter().find(|(name, number)| versions.get(*name) != Some(number)) {
        fail!("apt would not install the security update {name} {number}");
    }
    // To meet a request for a suite, apt takes dependencies from there whatever their pins say.
    let dependencies: Vec<_> = versions.keys().filter(|name| !due.contains_key(*name)).cloned().collect();
    for (name, policy) in policies(probe, &dependencies, options)? {
        let chosen = policy.versions.iter().find(|version| versions.get(&name) == Some(&version.number));
        if holds.contains(&name) || !chosen.is_some_and(|version| policy.allows(version)) {
            fail!("the security updates need a version of {name} that a hold or a pin keeps out");
        }
    }
    Ok(SecurityUpgrade { requests, versions })
}

/// apt marks a package that it is asked for as manually installed. That is undone, even where the install fails.
pub fn apply(host: &Host, requests: &[String], options: &Options) -> Result<()> {
    let automatic = marked(host, "showauto")?;
    let installed = patiently(|| host.run(&command(requests, options)));
    let restored = mark_as_automatic(host, &automatic);
    installed.and(restored)
}

fn mark_as_automatic(host: &Host, names: &BTreeSet<String>) -> Result<()> {
    let manual = marked(host, "showmanual")?;
    if manual.is_disjoint(names) {
        return Ok(());
    }
    let mark = Command::new("apt-mark").arg("auto").args(manual.intersection(names));
    patiently(|| host.run(&mark)).map(drop)
}

fn marked(probe: &Probe, question: &str) -> Result<BTreeSet<String>> {
    let said = probe.inspect(&Command::new("apt-mark").arg(question))?.checked()?.text();
    Ok(said.lines().map(String::from).collect())
}

/// `--only-upgrade` still brings in new dependencies.
fn command(requests: &[String], options: &Options) -> Command {
    apt_get(options).args(recommends(options)).args(["--only-upgrade", "--no-remove", "install"]).args(requests)
}

impl Policy {
    /// Newest first.
    fn security_updates(&self, archives: &Archives) -> impl Iterator<Item = &Version> {
        let newer = self.versions.iter().take_while(|version| !version.is_installed);
        newer.filter(|version| security_suite(version, archives).is_some())
    }

    /// Whether the pins let it replace what is installed, and it goes no further than a plain upgrade would.
    fn allows(&self, wanted: &Version) -> bool {
        let installed = self.versions.iter().find(|version| version.is_installed);
        wanted.priority > 0
            && installed.is_none_or(|installed| wanted.priority >= installed.priority)
            && self.candidate.as_ref().is_some_and(|candidate| version::debian(&wanted.number, candidate).is_le())
    }
}

/// Only `name/suite` makes apt take matching dependencies from the same archive, where another has newer ones.
fn request(name: &str, update: &Version, newest: &Version, archives: &Archives) -> String {
    match security_suite(update, archives) {
        Some(suite) if suite.ends_with("-security") && update.number == newest.number => format!("{name}/{suite}"),
        _ => format!("{name}={}", update.number),
    }
}

/// The version of each package that [`command`] would install.
fn rehearse(probe: &Probe, requests: &[String], options: &Options) -> Result<BTreeMap<String, String>> {
    let output = probe.inspect(&command(requests, options).arg("--just-print"))?;
    if !output.success() {
        // apt explains a conflict on stdout.
        fail!("apt cannot install the security updates: {}\n{}", output.error_text(), output.text());
    }
    let installed = |line: &str| {
        let (name, rest) = line.strip_prefix("Inst ")?.split_once(' ')?;
        let number = rest.split_once('(')?.1.split(' ').next()?;
        Some((Apt.normalize(probe, name), number.to_owned()))
    };
    Ok(output.text().lines().filter_map(installed).collect())
}

/// Of the security archive that has it, if one does.
fn security_suite<'a>(version: &Version, archives: &'a Archives) -> Option<&'a String> {
    version.indexes.iter().rev().find_map(|index| archives.get(index))
}

fn security_archives(indexes: &str) -> Archives {
    let mut archives = Archives::new();
    for (index, details) in indexes.lines().zip(indexes.lines().skip(1)) {
        let Some(details) = details.trim_start().strip_prefix("release ") else { continue };
        let field = |key| details.split(',').find_map(|pair| pair.strip_prefix(key)).unwrap_or_default();
        let suite = field("a=");
        if field("l=") == "Debian-Security" || suite.ends_with("-security") || field("n=").ends_with("-security") {
            let without_priority: Vec<_> = index.split_whitespace().skip(1).collect();
            archives.insert(without_priority.join(" "), suite.into());
        }
    }
    archives
}

fn policies(probe: &Probe, names: &[String], options: &Options) -> Result<Vec<(String, Policy)>> {
    let policies = apt_policy::of(probe, names, options)?;
    // A package that was passed over would count as having no update.
    let has_versions =
        |name: &String| policies.iter().any(|(known, policy)| known == name && !policy.versions.is_empty());
    if let Some(name) = names.iter().find(|name| !has_versions(name)) {
        fail!("apt-cache policy shows no version of {name}");
    }
    Ok(policies)
}
