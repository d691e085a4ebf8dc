//! zypper.

use std::collections::{BTreeMap, BTreeSet};

use brine_data::Value;
use brine_wire::Result;

use super::{Offer, Options, Provider, Step, Target, Traits, offered, rpm, tool};
use crate::host::kernel;
use crate::host::packages::version;
use crate::host::process::{Command, Output};
use crate::{Host, Probe};

pub struct Zypper;

/// Successes that add a remark: updates wait, a reboot or a restart is due, a repository was skipped.
const REMARKS: [i32; 5] = [100, 101, 102, 103, 106];
const NOT_FOUND: i32 = 104;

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
        let search = zypper(options).args(["--xmlout", "search", "--details", "--match-exact", "--type=package"]);
        let names = names.iter().map(|name| rpm::split_arch(name).0);
        match probe.inspect(&search.args(only_from("--repo", options)).args(names))? {
            output if output.status == NOT_FOUND => Ok(BTreeMap::new()),
            output => Ok(offered(packages(probe, &checked(output)?.text(), "<solvable "))),
        }
    }

    fn upgrades(&self, probe: &Probe, _whole: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        let list = zypper(options).args(["--xmlout", "list-updates"]).args(only_from("--repo", options));
        Ok(packages(probe, &checked(probe.inspect(&list)?)?.text(), "<update ").into_iter().collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        let said = checked(probe.inspect(&tool("zypper", options).args(["--non-interactive", "refresh"]))?)?.text();
        let repository = |line: &str| Some((line.split('\'').nth(1)?.to_owned(), !line.ends_with("is up to date.")));
        Ok(said.lines().filter_map(repository).collect::<BTreeMap<_, _>>().into())
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        let any = |step| targets.iter().any(|target| target.step == step);
        let install = zypper(options)
            .args(["install", "--auto-agree-with-licenses", "--name"])
            .args(only_from("--from", options))
            .args(options.recommends().map(|wanted| if wanted { "--recommends" } else { "--no-recommends" }))
            .args(options.downloadonly.then_some("--download-only"))
            .args(any(Step::Downgrade).then_some("--oldpackage"))
            .args(any(Step::Reinstall).then_some("--force"));
        checked(host.run(&install.args(targets.iter().map(Target::spelled)))?).map(drop)
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], _purge: bool, options: &Options) -> Result<()> {
        let spell = |(name, version): &(String, Option<String>)| match version {
            Some(version) => format!("{name}={version}"),
            None => name.clone(),
        };
        checked(host.run(&zypper(options).arg("remove").args(targets.iter().map(spell)))?).map(drop)
    }

    fn upgrade(&self, host: &Host, whole: bool, options: &Options) -> Result<()> {
        let upgrade = zypper(options)
            .args([if whole { "dist-upgrade" } else { "update" }, "--auto-agree-with-licenses"])
            .args(only_from(if whole { "--from" } else { "--repo" }, options))
            .args(options.downloadonly.then_some("--download-only"));
        checked(host.run(&upgrade)?).map(drop)
    }

    fn holds(&self, _probe: &Probe) -> Result<BTreeSet<String>> {
        let locks = kernel::read("/etc/zypp/locks");
        Ok(kernel::fields(&locks).filter(|(key, _)| *key == "solvable_name").map(|(_, name)| name.into()).collect())
    }

    fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        let lock = zypper(&Options::plain()?).args([if held { "addlock" } else { "removelock" }, name]);
        checked(host.run(&lock)?).map(drop)
    }
}

fn zypper(options: &Options) -> Command {
    let command = tool("zypper", options).env("ZYPP_LOCK_TIMEOUT", "600").args(["--non-interactive", "--no-refresh"]);
    command.args(options.skip_verify.then_some("--no-gpg-checks"))
}

fn only_from(flag: &str, options: &Options) -> Option<String> {
    options.repository().map(|name| format!("{flag}={name}"))
}

fn checked(output: Output) -> Result<Output> {
    if REMARKS.contains(&output.status) { Ok(output) } else { output.checked() }
}

/// The name and version in each XML element that starts with `tag`.
fn packages(probe: &Probe, xml: &str, tag: &str) -> Vec<(String, String)> {
    let package = |element: &str| {
        let element = format!(" {}", element.split('>').next()?);
        let attribute = |name: &str| element.split_once(&format!(" {name}=\""))?.1.split('"').next();
        let name = format!("{}.{}", attribute("name")?, attribute("arch")?);
        Some((rpm::normalize(probe, &name), rpm::plain_version(attribute("edition")?)))
    };
    xml.split(tag).skip(1).filter_map(package).collect()
}
