//! apk.

use std::collections::BTreeMap;
use std::path::Path;

use brine_data::Value;
use brine_wire::{Context, Result};

use super::{Inventory, Offer, Options, Provider, Step, Target, Traits, grouped, offered, tool, words};
use crate::host::kernel;
use crate::host::process::Command;
use crate::modules::pkg::version;
use crate::{Host, Probe, text};

pub struct Apk;

/// A record for each package, with blank lines between. `P` is its name, `V` its version, `p` what it provides.
const DATABASE: &str = "/lib/apk/db/installed";

impl Provider for Apk {
    fn traits(&self) -> &'static Traits {
        &Traits {
            name: "apk",
            compare: version::apk,
            file_suffix: ".apk",
            database: Some(DATABASE),
            repositories: &["/etc/apk/repositories", "/etc/apk/repositories.d"],
            indexes: None,
        }
    }

    fn inventory(&self, _probe: &Probe) -> Result<Inventory> {
        let package = |record: &str| Some((field(record, "P")?.into(), vec![field(record, "V")?.into()]));
        let installed = text::read(Path::new(DATABASE))?.split("\n\n").filter_map(package).collect();
        Ok(Inventory { installed, ..Inventory::default() })
    }

    fn installed_providers(&self, _probe: &Probe, names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
        let mut pairs = Vec::new();
        for record in text::read(Path::new(DATABASE))?.split("\n\n") {
            let package = field(record, "P").unwrap_or_default();
            let provided = field(record, "p").unwrap_or_default().split(' ').filter_map(|item| item.split('=').next());
            let asked = provided.filter(|provided| names.iter().any(|name| name == provided));
            pairs.extend(asked.map(|name| (name.into(), package.into())));
        }
        Ok(grouped(pairs))
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        let said = probe.inspect(&apk("policy", options).args(names))?.text();
        let mut name = "";
        let mut versions = Vec::new();
        for line in said.lines() {
            match words(line)[..] {
                [heading, "policy:"] => name = heading,
                [word] => {
                    if let Some(version) = word.strip_suffix(':') {
                        versions.push((name.into(), version.into()));
                    }
                }
                _ => {}
            }
        }
        Ok(offered(versions, version::apk))
    }

    fn upgrades(&self, probe: &Probe, _dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        let rehearsal = probe.inspect(&apk("upgrade", options).arg("--simulate"))?.checked()?.text();
        let upgrade = |line: &str| match words(line)[..] {
            [.., "Upgrading", name, _, "->", version] => Some((name.into(), version.trim_end_matches(')').into())),
            _ => None,
        };
        Ok(rehearsal.lines().filter_map(upgrade).collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        probe.inspect(&apk("update", options))?.checked().map(|_| true.into())
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        if options.only_downloads() {
            return Err(self.lacks("only download"));
        }
        let (again, new): (Vec<_>, Vec<_>) = targets.iter().partition(|target| target.step == Step::Reinstall);
        if !new.is_empty() {
            let upgrades = new.iter().any(|target| target.step == Step::Upgrade);
            let add = apk("add", options).args(upgrades.then_some("--upgrade"));
            host.run(&add.args(new.iter().map(|target| target.spelled())))?.checked()?;
        }
        if !again.is_empty() {
            let fix = apk("fix", options).arg("--reinstall").args(again.iter().map(|target| &target.name));
            host.run(&fix)?.checked()?;
        }
        Ok(())
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], purge: bool, options: &Options) -> Result<()> {
        let remove = apk("del", options).args(purge.then_some("--purge"));
        host.run(&remove.args(targets.iter().map(|(name, _)| name)))?.checked().map(drop)
    }

    fn upgrade(&self, host: &Host, _dist_upgrade: bool, options: &Options) -> Result<()> {
        if options.only_downloads() {
            return Err(self.lacks("only download"));
        }
        host.run(&apk("upgrade", options))?.checked().map(drop)
    }

    fn describe_file(&self, probe: &Probe, path: &Path) -> Result<(String, String)> {
        let said = probe.inspect(&Command::new("tar").arg("-xzOf").arg(path).arg(".PKGINFO"))?.checked()?.text();
        let field =
            |key: &str| said.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = ")).map(String::from);
        field("pkgname").zip(field("pkgver")).context(|| "the package names no version")
    }

    fn owner(&self, probe: &Probe, path: &str) -> Result<Option<String>> {
        let said = probe.inspect(&Command::new("apk").args(["info", "--quiet", "--who-owns", "--", path]))?;
        if !said.success() {
            return Ok(None);
        }
        Ok(said.text().lines().next().map(String::from))
    }

    fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>> {
        let said = probe.inspect(&Command::new("apk").args(["info", "--quiet", "--contents", name]))?.checked()?.text();
        Ok(said.lines().map(|path| format!("/{path}")).collect())
    }
}

fn field<'r>(record: &'r str, wanted: &str) -> Option<&'r str> {
    kernel::fields(record).find(|(key, _)| *key == wanted).map(|(_, value)| value)
}

fn apk(verb: &str, options: &Options) -> Command {
    tool("apk", options)
        .args([verb, "--no-progress"])
        .args(options.skip_verify.then_some("--allow-untrusted"))
        .args(options.repository().map(|url| format!("--repository={url}")))
}
