//! What dnf and zypper both leave to rpm.

use std::path::Path;

use brine_data::Dict;
use brine_wire::{Context, Result};

use super::Inventory;
use crate::Probe;
use crate::host::process::Command;

const FORMAT: &str = "%{NAME}.%{ARCH} %|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE}\n";
const ARCHITECTURES: [&str; 9] = ["noarch", "x86_64", "i386", "i586", "i686", "aarch64", "armv7hl", "ppc64le", "s390x"];

/// Salt's key for each of rpm's tags.
const DETAILS: [(&str, &str); 12] = [
    ("name", "NAME"),
    ("version", "VERSION"),
    ("release", "RELEASE"),
    ("epoch", "EPOCH"),
    ("arch", "ARCH"),
    ("vendor", "VENDOR"),
    ("group", "GROUP"),
    ("license", "LICENSE"),
    ("source", "SOURCERPM"),
    ("summary", "SUMMARY"),
    ("url", "URL"),
    ("description", "DESCRIPTION"),
];

/// A name and its architecture, if it ends in one.
pub fn split_arch(name: &str) -> (&str, Option<&str>) {
    let split = name.rsplit_once('.').filter(|(_, arch)| ARCHITECTURES.contains(arch));
    split.map_or((name, None), |(plain, arch)| (plain, Some(arch)))
}

/// Only a foreign architecture is part of a name.
pub fn normalize(probe: &Probe, name: &str) -> String {
    match split_arch(name) {
        (plain, Some(arch)) if arch == "noarch" || arch == probe.grain("osarch") => plain.into(),
        _ => name.into(),
    }
}

pub fn plain_version(version: &str) -> String {
    version.strip_prefix("0:").unwrap_or(version).into()
}

fn read_line(probe: &Probe, line: &str) -> Option<(String, String)> {
    let (name, version) = line.split_once(' ').filter(|(name, _)| !name.starts_with("gpg-pubkey."))?;
    Some((normalize(probe, name), plain_version(version)))
}

fn query(probe: &Probe, args: &[&str]) -> Result<String> {
    Ok(probe.inspect(&Command::new("rpm").arg("--query").args(args))?.checked()?.text())
}

pub fn inventory(probe: &Probe) -> Result<Inventory> {
    let mut inventory = Inventory::default();
    let listed = query(probe, &["--all", "--nodigest", "--nosignature", "--queryformat", FORMAT])?;
    for (name, version) in listed.lines().filter_map(|line| read_line(probe, line)) {
        inventory.installed.entry(name).or_default().push(version);
    }
    Ok(inventory)
}

pub fn describe_file(probe: &Probe, path: &Path) -> Result<(String, String)> {
    let said = query(probe, &["--nosignature", "--queryformat", FORMAT, "--package", &path.to_string_lossy()])?;
    read_line(probe, &said).context(|| "rpm gave no version")
}

pub fn owner(probe: &Probe, path: &str) -> Result<Option<String>> {
    let said = probe.inspect(&Command::new("rpm").args(["-qf", "--queryformat", "%{NAME}\n", "--", path]))?;
    Ok(said.text().lines().next().filter(|_| said.success()).map(String::from))
}

pub fn files(probe: &Probe, name: &str) -> Result<Vec<String>> {
    Ok(query(probe, &["--list", name])?.lines().filter(|line| line.starts_with('/')).map(String::from).collect())
}

pub fn details(probe: &Probe, name: &str) -> Result<Dict> {
    let format = DETAILS.map(|(_, tag)| format!("%{{{tag}}}\u{1f}")).concat();
    let said = query(probe, &["--queryformat", &format, name])?;
    let fields = DETAILS.iter().zip(said.split('\u{1f}'));
    Ok(fields.filter(|(_, value)| *value != "(none)").map(|((key, _), value)| (*key, value)).collect())
}

/// The methods of a provider that only rpm answers.
macro_rules! queries {
    () => {
        fn normalize(&self, probe: &Probe, name: &str) -> String {
            rpm::normalize(probe, name)
        }

        fn inventory(&self, probe: &Probe) -> Result<super::Inventory> {
            rpm::inventory(probe)
        }

        fn describe_file(&self, probe: &Probe, path: &std::path::Path) -> Result<(String, String)> {
            rpm::describe_file(probe, path)
        }

        fn owner(&self, probe: &Probe, path: &str) -> Result<Option<String>> {
            rpm::owner(probe, path)
        }

        fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>> {
            rpm::files(probe, name)
        }

        fn details(&self, probe: &Probe, name: &str) -> Result<brine_data::Dict> {
            rpm::details(probe, name)
        }
    };
}
pub(super) use queries;
