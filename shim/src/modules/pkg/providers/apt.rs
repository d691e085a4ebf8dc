//! apt and dpkg.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use brine_data::{Dict, Value};
use brine_wire::{Context, Result};

use super::apt_policy::Policy;
use super::{
    Inventory, Offer, Options, Provider, SecurityUpgrade, Step, Target, Traits, apt_policy, apt_security, tool, words,
};
use crate::host::process::{Command, Output};
use crate::host::unattended::UNATTENDED;
use crate::modules::pkg::version;
use crate::{Host, Probe};

pub struct Apt;

const LOCK_PAUSE: Duration = Duration::from_secs(2);
const LOCK_ATTEMPTS: usize = 300;

/// Salt's key for each field of dpkg's.
const DETAILS: [(&str, &str); 9] = [
    ("name", "Package"),
    ("version", "Version"),
    ("architecture", "Architecture"),
    ("packager", "Maintainer"),
    ("group", "Section"),
    ("source", "source:Package"),
    ("summary", "binary:Summary"),
    ("url", "Homepage"),
    ("description", "Description"),
];

impl Provider for Apt {
    fn traits(&self) -> &'static Traits {
        &Traits {
            name: "apt",
            compare: version::debian,
            file_suffix: ".deb",
            database: Some("/var/lib/dpkg/status"),
            repositories: &["/etc/apt/sources.list", "/etc/apt/sources.list.d"],
            indexes: Some("/var/lib/apt/lists"),
        }
    }

    fn normalize(&self, probe: &Probe, name: &str) -> String {
        match name.rsplit_once(':') {
            Some((plain, arch)) if matches!(arch, "all" | "any") || arch == probe.grain("osarch") => plain.into(),
            _ => name.into(),
        }
    }

    fn without_architecture<'n>(&self, name: &'n str) -> &'n str {
        name.split_once(':').map_or(name, |(plain, _)| plain)
    }

    fn inventory(&self, probe: &Probe) -> Result<Inventory> {
        let mut inventory = Inventory::default();
        for line in query(probe, "${Status} ${Package}:${Architecture} ${Version} ${Provides}\n", None)?.lines() {
            // The status is three words: what is selected, an error flag, and the state.
            let mut fields = line.splitn(6, ' ').skip(1);
            let mut next = || fields.next().unwrap_or_default();
            let flag = next();
            let status = next();
            let package = next();
            let version = next();
            let provides = next();

            let name = self.normalize(probe, package);
            if is_installed(flag, status) {
                let architecture = package.split_once(':').map_or("all", |(_, architecture)| architecture);
                for provided in provides.split(',').filter_map(|item| item.split_whitespace().next()) {
                    let provided = self.normalize(probe, &format!("{provided}:{architecture}"));
                    inventory.providers.entry(provided).or_default().push(name.clone());
                }
                inventory.installed.insert(name, vec![version.into()]);
            } else if status != "not-installed" && !version.is_empty() {
                if status != "config-files" {
                    inventory.unfinished.insert(name.clone());
                }
                inventory.residual.insert(name, vec![version.into()]);
            }
        }
        Ok(inventory)
    }

    fn offered_providers(&self, probe: &Probe, name: &str, options: &Options) -> Result<Vec<String>> {
        let said = probe.inspect(&tool("apt-cache", options).args(["-q", "showpkg", name]))?.text();
        // A name that apt does not know is taken for a pattern, and other packages are shown.
        if said.lines().next().and_then(|line| line.strip_prefix("Package: ")) != Some(name) {
            return Ok(Vec::new());
        }
        let providers = said.lines().skip_while(|line| !line.starts_with("Reverse Provides:")).skip(1);
        Ok(providers.filter_map(|line| line.split(' ').next()).map(|name| self.normalize(probe, name)).collect())
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        let offer = |Policy { candidate, versions }| {
            let barred = versions.iter().filter(|version| version.priority < 0);
            let barred = barred.map(|version| version.number.clone()).collect();
            let versions = versions.into_iter().map(|version| version.number).collect();
            Offer { candidate, barred, versions, is_partial: false }
        };
        Ok(apt_policy::of(probe, names, options)?.into_iter().map(|(name, policy)| (name, offer(policy))).collect())
    }

    fn upgrades(&self, probe: &Probe, dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        let rehearsal =
            tool("apt-get", options).args(release(options)).args(["--just-print", upgrade_verb(dist_upgrade)]);
        let upgrade = |line: &str| match words(line)[..] {
            ["Conf", name, version, ..] => Some((self.normalize(probe, name), version.trim_start_matches('(').into())),
            _ => None,
        };
        Ok(probe.inspect(&rehearsal)?.checked()?.text().lines().filter_map(upgrade).collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        let said = patiently(|| probe.inspect(&tool("apt-get", options).args(["-q", "update"])))?.text();
        Ok(said.lines().filter_map(fetched_index).collect::<Dict>().into())
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        let any = |step| targets.iter().any(|target| target.step == step);
        let install = apt_get(options)
            .args(recommends(options))
            .args(options.only_upgrade.then_some("--only-upgrade"))
            .args(any(Step::Downgrade).then_some("--allow-downgrades"))
            .args(any(Step::Reinstall).then_some("--reinstall"))
            .arg("install")
            .args(targets.iter().map(Target::spelled));
        patiently(|| host.run(&install)).map(drop)
    }

    fn download(&self, host: &Host, name: &str, options: &Options) -> Result<Value> {
        let command = apt_get(options).args(["download", name]);
        super::download::into_cache(host, command, Path::new("/var/cache/apt/archives"))
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], purge: bool, options: &Options) -> Result<()> {
        let remove = apt_get(options).arg(if purge { "purge" } else { "remove" });
        let remove = remove.args(targets.iter().map(|(name, _)| name));
        patiently(|| host.run(&remove)).map(drop)
    }

    fn upgrade(&self, host: &Host, dist_upgrade: bool, options: &Options) -> Result<()> {
        patiently(|| host.run(&apt_get(options).arg(upgrade_verb(dist_upgrade)))).map(drop)
    }

    fn security_upgrade(&self, probe: &Probe, only: Option<&[String]>, options: &Options) -> Result<SecurityUpgrade> {
        apt_security::plan(probe, only, options)
    }

    fn apply_security_upgrade(&self, host: &Host, requests: &[String], options: &Options) -> Result<()> {
        apt_security::apply(host, requests, options)
    }

    fn describe_file(&self, probe: &Probe, path: &Path) -> Result<(String, String)> {
        let show = Command::new("dpkg-deb").args(["--show", "--showformat=${Package}:${Architecture} ${Version}"]);
        let said = probe.inspect(&show.arg(path))?.checked()?.text();
        let (name, version) = said.split_once(' ').context(|| "dpkg-deb gave no version")?;
        Ok((self.normalize(probe, name), version.into()))
    }

    fn owner(&self, probe: &Probe, path: &str) -> Result<Option<String>> {
        let said = probe.inspect(&Command::new("dpkg-query").args(["--search", "--", path]))?.text();
        let line = said.lines().find(|line| !line.starts_with("diversion "));
        Ok(line.and_then(|line| line.split(':').next()).map(String::from))
    }

    fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>> {
        let said = probe.inspect(&Command::new("dpkg-query").args(["--listfiles", name]))?.checked()?.text();
        Ok(said.lines().filter(|line| line.starts_with('/')).map(String::from).collect())
    }

    fn holds(&self, probe: &Probe) -> Result<BTreeSet<String>> {
        let held = |line: &str| match words(line)[..] {
            ["hold", .., name] => Some(self.normalize(probe, name)),
            _ => None,
        };
        Ok(query(probe, "${Status} ${Package}:${Architecture}\n", None)?.lines().filter_map(held).collect())
    }

    fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        patiently(|| host.run(&Command::new("apt-mark").args([if held { "hold" } else { "unhold" }, name]))).map(drop)
    }

    fn orphans(&self, probe: &Probe) -> Result<Vec<String>> {
        let said = probe.inspect(&Command::new("apt-get").args(["--just-print", "autoremove"]))?.checked()?.text();
        Ok(said.lines().filter_map(|line| line.strip_prefix("Remv ")?.split(' ').next()).map(String::from).collect())
    }

    fn details(&self, probe: &Probe, name: &str) -> Result<Dict> {
        let format = DETAILS.map(|(_, field)| format!("${{{field}}}")).join("\t");
        let said = query(probe, &format, Some(name))?;
        let fields = DETAILS.iter().zip(said.splitn(DETAILS.len(), '\t'));
        Ok(fields.filter(|(_, value)| !value.is_empty()).map(|((key, _), value)| (*key, value)).collect())
    }
}

/// From a line of `apt-get update`: the index, and whether it was fetched. `None` means that it had not changed.
fn fetched_index(line: &str) -> Option<(String, Option<bool>)> {
    let (verb, rest) = line.split_once(' ')?;
    let renewed = match verb.split(':').next()? {
        "Get" => Some(true),
        "Ign" | "Err" => Some(false),
        "Hit" => None,
        _ => return None,
    };
    let sized = rest.rsplit_once(" [").filter(|(_, size)| size.ends_with("B]"));
    Some((sized.map_or(rest, |(name, _)| name).to_owned(), renewed))
}

/// From the last two words of dpkg's status.
fn is_installed(flag: &str, status: &str) -> bool {
    flag == "ok" && matches!(status, "installed" | "triggers-awaited" | "triggers-pending")
}

fn query(probe: &Probe, format: &str, name: Option<&str>) -> Result<String> {
    let show = Command::new("dpkg-query").args(["--show", "--showformat", format]).args(name);
    Ok(probe.inspect(&show)?.checked()?.text())
}

pub fn release(options: &Options) -> Option<String> {
    options.repository().map(|release| format!("--target-release={release}"))
}

pub fn recommends(options: &Options) -> Option<&'static str> {
    options.recommends().map(|wanted| if wanted { "--install-recommends" } else { "--no-install-recommends" })
}

fn upgrade_verb(dist_upgrade: bool) -> &'static str {
    if dist_upgrade { "dist-upgrade" } else { "upgrade" }
}

/// An `apt-get` that asks nothing. It keeps an edited configuration file, unless `force_conf_new` is set.
pub fn apt_get(options: &Options) -> Command {
    let conflicts: &[&str] = if options.force_conf_new { &["confnew"] } else { &["confold", "confdef"] };
    let mut command = tool("apt-get", options);
    for (name, value) in UNATTENDED {
        command = command.env(name, value);
    }
    command
        .args(["-q", "-y"])
        .args(conflicts.iter().map(|choice| format!("-oDPkg::Options::=--force-{choice}")))
        .args(options.force_yes.then_some("--force-yes"))
        .args(options.skip_verify.then_some("--allow-unauthenticated"))
        .args(options.allow_downgrades.then_some("--allow-downgrades"))
        .args(options.only_downloads().then_some("--download-only"))
        .args(release(options))
}

/// Waits out another apt, such as the unattended upgrade of a host that has just booted.
pub fn patiently(run: impl Fn() -> Result<Output>) -> Result<Output> {
    for _ in 1..LOCK_ATTEMPTS {
        let output = run()?;
        let said = output.error_text();
        if output.success() || !(said.contains("Could not get lock") || said.contains("locked by another process")) {
            return output.checked();
        }
        std::thread::sleep(LOCK_PAUSE);
    }
    run()?.checked()
}
