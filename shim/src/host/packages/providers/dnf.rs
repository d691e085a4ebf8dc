//! dnf, and yum before it.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::Value;
use brine_wire::Result;

use super::{Offer, Options, Provider, Step, Target, Traits, offered, rpm, tool};
use crate::host::packages::version;
use crate::host::process::{Command, Output};
use crate::{Host, Probe};

pub struct Dnf;

pub const PROGRAMS: [&str; 3] = ["dnf", "dnf5", "yum"];
/// How `check-update` exits when there is something to update.
const HAS_UPDATES: i32 = 100;

impl Provider for Dnf {
    rpm::queries!();

    fn traits(&self) -> &'static Traits {
        &Traits {
            name: "dnf",
            compare: version::rpm,
            file_suffix: ".rpm",
            database: None,
            repositories: &["/etc/yum.repos.d"],
            indexes: None,
        }
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        // A lock hides the other versions, among which `update_holds` must choose.
        let unlocked = options.update_holds && !self.holds(probe)?.is_empty();
        let list = dnf(probe, options).args(unlocked.then_some("--disableplugin=versionlock"));
        let output = probe.inspect(&list.args(["list", "--showduplicates"]).args(names))?;
        match output.error_text().to_lowercase().contains("no matching packages") {
            true => Ok(BTreeMap::new()),
            false => Ok(offered(table(probe, &output.checked()?.text()))),
        }
    }

    fn upgrades(&self, probe: &Probe, _whole: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        Ok(table(probe, &check_update(probe, options)?.text()).into_iter().collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        probe.inspect(&dnf(probe, options).args(["clean", "expire-cache"]))?.checked()?;
        Ok((check_update(probe, options)?.status == HAS_UPDATES).then_some(true).into())
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        let is_yum = program(host) == "yum";
        let verb = |target: &Target| match target.step {
            Step::Reinstall => "reinstall",
            Step::Downgrade if is_yum => "downgrade",
            Step::Upgrade if target.version.is_none() && target.file.is_none() => "upgrade",
            _ => "install",
        };
        for action in ["install", "upgrade", "downgrade", "reinstall"] {
            let spell = |target: &Target| target.file.clone().unwrap_or_else(|| spelled(&target.name, &target.version));
            let names: Vec<_> = targets.iter().filter(|target| verb(target) == action).map(spell).collect();
            if !names.is_empty() {
                let download = options.downloadonly.then_some("--downloadonly");
                host.run(&dnf(host, options).arg(action).args(download).args(names))?.checked()?;
            }
        }
        Ok(())
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], _purge: bool, options: &Options) -> Result<()> {
        let names = targets.iter().map(|(name, version)| spelled(name, version));
        host.run(&dnf(host, options).arg("remove").args(names))?.checked().map(drop)
    }

    fn upgrade(&self, host: &Host, _whole: bool, options: &Options) -> Result<()> {
        let upgrade = dnf(host, options).arg("upgrade").args(options.downloadonly.then_some("--downloadonly"));
        host.run(&upgrade)?.checked().map(drop)
    }

    /// Without the versionlock plugin, the command fails and nothing is held.
    fn holds(&self, probe: &Probe) -> Result<BTreeSet<String>> {
        let said = probe.inspect(&Command::new(program(probe)).args(["-q", "versionlock", "list"]))?.text();
        Ok(said.lines().filter_map(locked_name).map(String::from).collect())
    }

    fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        let lock = Command::new(program(host)).args(["-q", "versionlock", if held { "add" } else { "delete" }, name]);
        host.run(&lock)?.checked().map(drop).map_err(|error| error.within("holds need the versionlock plugin"))
    }
}

fn program(probe: &Probe) -> &'static str {
    PROGRAMS.into_iter().find(|name| probe.which(name).is_some()).unwrap_or("dnf")
}

fn dnf(probe: &Probe, options: &Options) -> Command {
    let each =
        |flag: &str, values: &[String]| values.iter().map(|value| format!("--{flag}={value}")).collect::<Vec<_>>();
    let repositories = match options.repository() {
        Some(only) => vec!["--disablerepo=*".into(), format!("--enablerepo={only}")],
        None => [each("disablerepo", &options.disablerepo), each("enablerepo", &options.enablerepo)].concat(),
    };
    tool(program(probe), options)
        .args(["-q", "-y"])
        .args(repositories)
        .args(each("disableexcludes", options.disableexcludes.as_slice()))
        .args(each("exclude", &options.exclude))
        .args(each("setopt", &options.setopt))
        .args(options.recommends().map(|wanted| format!("--setopt=install_weak_deps={}", u8::from(wanted))))
        .args(options.skip_verify.then_some("--nogpgcheck"))
}

fn check_update(probe: &Probe, options: &Options) -> Result<Output> {
    let output = probe.inspect(&dnf(probe, options).arg("check-update"))?;
    if output.status == HAS_UPDATES { Ok(output) } else { output.checked() }
}

fn spelled(name: &str, version: &Option<String>) -> String {
    match (rpm::split_arch(name), version) {
        (_, None) => name.into(),
        ((plain, Some(arch)), Some(version)) => format!("{plain}-{version}.{arch}"),
        (_, Some(version)) => format!("{name}-{version}"),
    }
}

/// The rows of `name.arch version repository`, which yum may wrap anywhere.
fn table(probe: &Probe, text: &str) -> Vec<(String, String)> {
    let words: Vec<_> = text.split_whitespace().take_while(|word| *word != "Obsoleting").collect();
    let is_row = |pair: &&[&str]| rpm::split_arch(pair[0]).1.is_some() && pair[1].contains('-');
    words.windows(2).filter(is_row).map(|pair| (rpm::normalize(probe, pair[0]), rpm::plain_version(pair[1]))).collect()
}

/// From dnf's `name-0:1.0-1.*`, yum's `0:name-1.0-1.*`, or dnf5's `Package name: name`.
fn locked_name(line: &str) -> Option<&str> {
    line.strip_prefix("Package name: ").or_else(|| {
        let name = line.strip_suffix(".*").filter(|_| !line.starts_with('!'))?.rsplitn(3, '-').nth(2)?;
        Some(version::without_epoch(name))
    })
}
