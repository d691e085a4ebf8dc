//! What dnf and zypper both leave to rpm.

use std::collections::BTreeMap;
use std::path::Path;

use brine_data::Dict;
use brine_wire::{Context, Result};

use super::{Inventory, grouped};
use crate::Probe;
use crate::host::process::Command;

const FORMAT: &str = "%{NAME}.%{ARCH} %|EPOCH?{%{EPOCH}:}:{}|%{VERSION}-%{RELEASE}\n";

/// rpm's architectures. Those of one row are builds for one kind of system, and cannot be installed side by side.
const ARCHITECTURES: [&[&str]; 17] = [
    &["noarch"],
    &["x86_64", "x86_64_v2", "x86_64_v3", "x86_64_v4", "amd64", "ia32e", "em64t"],
    &["i386", "i486", "i586", "i686", "athlon", "geode", "pentium3", "pentium4"],
    &["aarch64"],
    &["armv5tel", "armv5tejl", "armv6l", "armv6hl", "armv7l", "armv7hl", "armv7hnl", "armv8l", "armv8hl"],
    &["ppc64le"],
    &["ppc64", "ppc64p7", "ppc64iseries", "ppc64pseries"],
    &["ppc"],
    &["s390x"],
    &["s390"],
    &["riscv64"],
    &["loongarch64"],
    &["mips64", "mips64el"],
    &["mips", "mipsel"],
    &["sparc64", "sparc64v"],
    &["sparcv9", "sparcv9v"],
    &["ia64"],
];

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
    let split = name.rsplit_once('.').filter(|(_, arch)| ARCHITECTURES.iter().any(|kind| kind.contains(arch)));
    split.map_or((name, None), |(plain, arch)| (plain, Some(arch)))
}

/// Only a foreign architecture is part of a name.
pub fn normalize(probe: &Probe, name: &str) -> String {
    without_native(name, &probe.grain("osarch")).into()
}

fn without_native<'n>(name: &'n str, machine: &str) -> &'n str {
    let is_akin = |arch: &str| ARCHITECTURES.iter().any(|kind| kind.contains(&arch) && kind.contains(&machine));
    match name.rsplit_once('.') {
        Some((plain, arch)) if arch == "noarch" || arch == machine || is_akin(arch) => plain,
        _ => name,
    }
}

/// An epoch of 0 is the same as none.
pub fn plain_version(version: &str) -> String {
    version.strip_prefix("0:").unwrap_or(version).into()
}

/// The name and version in a line of [`FORMAT`]. rpm lists its signing keys as packages, and they are left out.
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

pub fn installed_providers(probe: &Probe, names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
    let mut pairs = Vec::new();
    for name in names {
        let said =
            probe.inspect(&Command::new("rpm").args(["--query", "--queryformat", FORMAT, "--whatprovides", name]))?;
        if said.success() {
            let listed = said.text();
            let providers = listed.lines().filter_map(|line| read_line(probe, line));
            pairs.extend(providers.map(|(provider, _)| (name.clone(), provider)));
        }
    }
    Ok(grouped(pairs))
}

pub fn describe_file(probe: &Probe, path: &Path) -> Result<(String, String)> {
    let said = query(probe, &["--nosignature", "--queryformat", FORMAT, "--package", &path.to_string_lossy()])?;
    read_line(probe, &said).context(|| "rpm gave no version")
}

pub fn owner(probe: &Probe, path: &str) -> Result<Option<String>> {
    let said = probe.inspect(&Command::new("rpm").args(["-qf", "--queryformat", "%{NAME}\n", "--", path]))?;
    if !said.success() {
        return Ok(None);
    }
    Ok(said.text().lines().next().map(String::from))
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

        fn without_architecture<'n>(&self, name: &'n str) -> &'n str {
            rpm::split_arch(name).0
        }

        fn installed_providers(&self, probe: &Probe, names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
            rpm::installed_providers(probe, names)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_foreign_architecture_stays_in_a_name() {
        for (name, machine, plain) in [
            ("bash.x86_64_v2", "x86_64", "bash"),
            ("bash.riscv64", "riscv64", "bash"),
            ("bash.armv7hl", "armv7l", "bash"),
            ("bash.i586", "i686", "bash"),
            ("bash.sw_64", "sw_64", "bash"),
            ("glibc.i686", "x86_64", "glibc.i686"),
            ("python3.12", "x86_64", "python3.12"),
        ] {
            assert_eq!(without_native(name, machine), plain);
        }
    }
}
