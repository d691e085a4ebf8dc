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
        let package = |record: &str| {
            let field = |wanted| kernel::fields(record).find(|(key, _)| *key == wanted).map(|(_, value)| value.into());
            Some((field("P")?, vec![field("V")?]))
        };
        let installed = text::read(Path::new(DATABASE))?.split("\n\n").filter_map(package).collect();
        Ok(Inventory { installed, ..Inventory::default() })
    }

    fn installed_providers(&self, _probe: &Probe, names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
        let mut pairs = Vec::new();
        for record in text::read(Path::new(DATABASE))?.split("\n\n") {
            let field = |wanted| kernel::fields(record).find(|(key, _)| *key == wanted).map_or("", |(_, value)| value);
            let provided = field("p").split(' ').filter_map(|item| item.split('=').next());
            let asked = provided.filter(|provided| names.iter().any(|name| name == provided));
            pairs.extend(asked.map(|name| (name.into(), field("P").into())));
        }
        Ok(grouped(pairs))
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        let said = probe.inspect(&apk("policy", options).args(names))?.text();
        let mut name = "";
        let versions = said.lines().filter_map(|line| match words(line)[..] {
            [heading, "policy:"] => {
                name = heading;
                None
            }
            [version] => Some((name.into(), version.strip_suffix(':')?.into())),
            _ => None,
        });
        Ok(offered(versions, version::apk))
    }

    fn upgrades(&self, probe: &Probe, _whole: bool, options: &Options) -> Result<BTreeMap<String, String>> {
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
            let add =
                apk("add", options).args(new.iter().any(|target| target.step == Step::Upgrade).then_some("--upgrade"));
            host.run(&add.args(new.iter().map(|target| target.spelled())))?.checked()?;
        }
        if !again.is_empty() {
            host.run(&apk("fix", options).arg("--reinstall").args(again.iter().map(|target| &target.name)))?
                .checked()?;
        }
        Ok(())
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], purge: bool, options: &Options) -> Result<()> {
        let remove = apk("del", options).args(purge.then_some("--purge"));
        host.run(&remove.args(targets.iter().map(|(name, _)| name)))?.checked().map(drop)
    }

    fn upgrade(&self, host: &Host, _whole: bool, options: &Options) -> Result<()> {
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
        Ok(said.text().lines().next().filter(|_| said.success()).map(String::from))
    }

    fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>> {
        let said = probe.inspect(&Command::new("apk").args(["info", "--quiet", "--contents", name]))?.checked()?.text();
        Ok(said.lines().map(|path| format!("/{path}")).collect())
    }
}

fn apk(verb: &str, options: &Options) -> Command {
    tool("apk", options)
        .args([verb, "--no-progress"])
        .args(options.skip_verify.then_some("--allow-untrusted"))
        .args(options.repository().map(|url| format!("--repository={url}")))
}
