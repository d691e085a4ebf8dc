//! dnf, and yum before it.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::Value;
use brine_wire::Result;

use super::{Offer, Options, Provider, SecurityUpgrade, Step, Target, Traits, dnf_security, offered, rpm, tool};
use crate::host::process::{Command, Output};
use crate::host::values;
use crate::modules::pkg::version;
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
        let mut offers = listed(probe, &["--showduplicates"], names, options)?;
        if offers.values().any(|offer| offer.versions.iter().any(|version| *version != offer.versions[0])) {
            // Only this list leaves out what the priorities of the repositories hide.
            for (name, best) in listed(probe, &[], names, options)? {
                offers.entry(name).or_default().candidate = best.candidate;
            }
        }
        Ok(offers)
    }

    /// yum has no `repoquery` of its own, fails, and so names none.
    fn offered_providers(&self, probe: &Probe, name: &str, options: &Options) -> Result<Vec<String>> {
        let query =
            dnf(probe, options)?.args(["repoquery", "--queryformat", "%{name}.%{arch}\n", "--whatprovides", name]);
        let said = probe.inspect(&query)?.text();
        let packages = said.lines().filter(|line| rpm::split_arch(line).1.is_some());
        Ok(packages.map(|package| rpm::normalize(probe, package)).collect())
    }

    fn upgrades(&self, probe: &Probe, _dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        Ok(table(probe, &check_update(probe, &[], options)?.text()).into_iter().collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        probe.inspect(&dnf(probe, options)?.args(["clean", "expire-cache"]))?.checked()?;
        let has_updates = check_update(probe, &[], options)?.status == HAS_UPDATES;
        Ok(if has_updates { true.into() } else { Value::None })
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
                let download = options.only_downloads().then_some("--downloadonly");
                host.run(&dnf(host, options)?.arg(action).args(download).args(names))?.checked()?;
            }
        }
        Ok(())
    }

    fn download(&self, host: &Host, name: &str, options: &Options) -> Result<Value> {
        let (command, cache) = match program(host) {
            "yum" => (Command { program: "yumdownloader".into(), ..dnf(host, options)? }, "/var/cache/yum/packages"),
            _ => (dnf(host, options)?.arg("download"), "/var/cache/dnf/packages"),
        };
        super::download::into_cache(host, command.arg(name), cache.as_ref())
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], _purge: bool, options: &Options) -> Result<()> {
        let names = targets.iter().map(|(name, version)| spelled(name, version));
        host.run(&dnf(host, options)?.arg("remove").args(names))?.checked().map(drop)
    }

    fn upgrade(&self, host: &Host, _dist_upgrade: bool, options: &Options) -> Result<()> {
        let upgrade = dnf(host, options)?.arg("upgrade").args(options.only_downloads().then_some("--downloadonly"));
        host.run(&upgrade)?.checked().map(drop)
    }

    fn security_upgrade(&self, probe: &Probe, only: Option<&[String]>, options: &Options) -> Result<SecurityUpgrade> {
        dnf_security::plan(probe, only, options)
    }

    fn apply_security_upgrade(&self, host: &Host, requests: &[String], options: &Options) -> Result<()> {
        let download = options.only_downloads().then_some("--downloadonly");
        host.run(&dnf(host, options)?.args(["upgrade", "--security"]).args(download).args(requests))?
            .checked()
            .map(drop)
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

pub fn program(probe: &Probe) -> &'static str {
    PROGRAMS.into_iter().find(|name| probe.which(name).is_some()).unwrap_or("dnf")
}

/// It may be installed as `dnf` or `yum` too.
fn is_dnf5(probe: &Probe) -> Result<bool> {
    let program = program(probe);
    let real = probe.which(program).and_then(|path| std::fs::canonicalize(path).ok());
    if real.is_some_and(|real| real.ends_with("dnf5")) {
        return Ok(true);
    }
    Ok(probe.inspect(&Command::new(program).arg("--version"))?.text().starts_with("dnf5"))
}

/// What `dnf list` has of these packages.
fn listed(probe: &Probe, flags: &[&str], names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
    // The plugin hides the other versions of a held package, among which `update_holds` must choose.
    let unlocked = options.update_holds && !Dnf.holds(probe)?.is_empty() && !is_dnf5(probe)?;
    let list = dnf(probe, options)?.args(unlocked.then_some("--disableplugin=versionlock"));
    let output = probe.inspect(&list.arg("list").args(flags).args(names))?;
    // Finding nothing is an error to dnf, of which dnf5 says nothing at all.
    let complaint = output.error_text().to_lowercase();
    if output.status == 1 && (complaint.is_empty() || complaint.contains("no match")) {
        return Ok(BTreeMap::new());
    }
    Ok(offered(table(probe, &output.checked()?.text()), version::rpm))
}

/// A dnf that says little and asks nothing.
pub fn dnf(probe: &Probe, options: &Options) -> Result<Command> {
    Ok(configured(probe, options)?.args(["-q", "-y"]))
}

pub fn configured(probe: &Probe, options: &Options) -> Result<Command> {
    let excludes = disable_excludes(probe, options)?;
    let each =
        |flag: &str, values: &[String]| values.iter().map(|value| format!("--{flag}={value}")).collect::<Vec<_>>();
    let repositories = match options.repository() {
        Some(only) => vec!["--disablerepo=*".into(), format!("--enablerepo={only}")],
        None => [each("disablerepo", &options.disablerepo), each("enablerepo", &options.enablerepo)].concat(),
    };
    Ok(tool(program(probe), options)
        .args(repositories)
        .args(excludes)
        .args(each("exclude", &options.exclude))
        .args(each("setopt", &options.setopt))
        .args(options.recommends().map(|wanted| format!("--setopt=install_weak_deps={}", u8::from(wanted))))
        .args(options.skip_verify.then_some("--nogpgcheck")))
}

/// The option that dnf5 has turned into a setting.
fn disable_excludes(probe: &Probe, options: &Options) -> Result<Option<String>> {
    let Some(which) = values::given(options.disableexcludes.clone()) else { return Ok(None) };
    if !is_dnf5(probe)? {
        return Ok(Some(format!("--disableexcludes={which}")));
    }
    let which = if which == "all" { "*" } else { &which };
    Ok(Some(format!("--setopt=disable_excludes={which}")))
}

pub fn check_update(probe: &Probe, flags: &[&str], options: &Options) -> Result<Output> {
    let output = probe.inspect(&dnf(probe, options)?.arg("check-update").args(flags))?;
    if output.status == HAS_UPDATES { Ok(output) } else { output.checked() }
}

/// dnf takes the version between the name and the architecture.
fn spelled(name: &str, version: &Option<String>) -> String {
    let Some(version) = version else { return name.into() };
    match rpm::split_arch(name) {
        (plain, Some(arch)) => format!("{plain}-{version}.{arch}"),
        (_, None) => format!("{name}-{version}"),
    }
}

/// The rows of `name.arch version repository`, which yum may wrap anywhere.
pub fn table(probe: &Probe, text: &str) -> Vec<(String, String)> {
    let mut words = text.split_whitespace().take_while(|word| *word != "Obsoleting").peekable();
    let mut rows = Vec::new();
    while let Some(word) = words.next() {
        let name = rpm::normalize(probe, word);
        let is_package = name != word || rpm::split_arch(word).1.is_some() || word.ends_with(".src");
        let Some(version) = words.next_if(|version| is_package && version.contains('-')) else { continue };
        // The id of a repository may end in an architecture too, so it must not pass for the next name.
        let _repository = words.next();
        if !word.ends_with(".src") {
            rows.push((name, rpm::plain_version(version)));
        }
    }
    rows
}

/// From dnf's `name-0:1.0-1.*`, yum's `0:name-1.0-1.*`, or dnf5's `Package name: name`.
fn locked_name(line: &str) -> Option<&str> {
    if let Some(name) = line.strip_prefix("Package name: ") {
        return Some(name);
    }
    // Such a line excludes a version, and holds nothing.
    if line.starts_with('!') {
        return None;
    }
    let name = line.strip_suffix(".*")?.rsplitn(3, '-').nth(2)?;
    Some(version::without_epoch(name))
}
