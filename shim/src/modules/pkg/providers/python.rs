//! A `pkg` module in Python: the site's own, or one that is borrowed for a package manager that brine lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Result, fail};

use super::{Inventory, Offer, Options, Provider, SecurityUpgrade, Step, Target, Traits};
use crate::engine::is_option;
use crate::modules::pkg::version;
use crate::python::{ask_provider, provides};
use crate::{Host, Probe};

/// All that this provider may call.
const FUNCTIONS: [&str; 8] = [
    "pkg.list_pkgs",
    "pkg.install",
    "pkg.remove",
    "pkg.purge",
    "pkg.latest_version",
    "pkg.refresh_db",
    "pkg.list_upgrades",
    "pkg.upgrade",
];
/// The arguments of a state that brine has already acted on. The module gets the others.
const DECIDED: [&str; 9] =
    ["name", "version", "pkgs", "sources", "refresh", "reinstall", "hold", "update_holds", "dist_upgrade"];

const UNKNOWN: Traits = Traits {
    name: "a pkg module in Python",
    compare: version::rpm,
    file_suffix: "",
    database: None,
    repositories: &[],
    indexes: None,
};

/// What the module does not define is left to brine's own provider, where the host has one.
pub struct InPython(pub Option<&'static dyn Provider>);

pub fn is_wanted(probe: &Probe) -> Result<bool> {
    for function in FUNCTIONS {
        if provides(probe, function)? {
            return Ok(true);
        }
    }
    Ok(false)
}

impl InPython {
    /// brine's own provider, where that is the one to do this function's work.
    fn instead_of(&self, probe: &Probe, function: &str) -> Result<Option<&'static dyn Provider>> {
        Ok(if self.0.is_none() || provides(probe, function)? { None } else { self.0 })
    }

    fn native(&self, what: &str) -> Result<&'static dyn Provider> {
        self.0.ok_or_else(|| self.lacks(what))
    }
}

/// `own`, and whatever else the `pkg` state in hand was given.
fn with_state_arguments(probe: &Probe, own: Dict) -> Args {
    let given = probe.chunk().filter(|chunk| chunk.module == "pkg").into_iter().flat_map(|chunk| &chunk.args);
    let is_passed_on = |key: &Value| key.as_str().is_some_and(|key| !is_option(key) && !DECIDED.contains(&key));
    let mut keywords: Dict = given.filter(|(key, _)| is_passed_on(key)).collect();
    keywords.extend(own);
    Args::keywords(keywords)
}

fn mapping_from(probe: &Probe, function: &str, args: Args) -> Result<Dict> {
    match ask_provider(probe, function, args)? {
        Value::Dict(mapping) => Ok(mapping),
        other => fail!("{function} must return a dict, not {}", other.kind()),
    }
}

fn entry(name: &str, detail: Option<&String>) -> Value {
    detail.map_or_else(|| name.into(), |detail| dict! { name => detail }.into())
}

impl Provider for InPython {
    fn traits(&self) -> &'static Traits {
        self.0.map_or(&UNKNOWN, Provider::traits)
    }

    fn is_python(&self) -> bool {
        true
    }

    fn normalize(&self, probe: &Probe, name: &str) -> String {
        self.0.map_or_else(|| name.into(), |native| native.normalize(probe, name))
    }

    fn without_architecture<'n>(&self, name: &'n str) -> &'n str {
        self.0.map_or(name, |native| native.without_architecture(name))
    }

    fn inventory(&self, probe: &Probe) -> Result<Inventory> {
        if let Some(native) = self.instead_of(probe, "pkg.list_pkgs")? {
            return native.inventory(probe);
        }
        let listed = mapping_from(probe, "pkg.list_pkgs", Args::default().with("versions_as_list", true))?;
        let versions = |listed: &Value| listed.as_items().iter().map(Value::to_string).collect();
        let installed = listed.iter().map(|(name, listed)| (name.to_string(), versions(listed))).collect();
        Ok(Inventory { installed, ..Inventory::default() })
    }

    fn installed_providers(&self, probe: &Probe, names: &[String]) -> Result<BTreeMap<String, Vec<String>>> {
        let native = self.instead_of(probe, "pkg.list_pkgs")?;
        native.map_or(Ok(BTreeMap::new()), |native| native.installed_providers(probe, names))
    }

    fn offered_providers(&self, probe: &Probe, name: &str, options: &Options) -> Result<Vec<String>> {
        let native = self.instead_of(probe, "pkg.latest_version")?;
        native.map_or(Ok(Vec::new()), |native| native.offered_providers(probe, name, options))
    }

    fn offers(&self, probe: &Probe, names: &[String], options: &Options) -> Result<BTreeMap<String, Offer>> {
        if let Some(native) = self.instead_of(probe, "pkg.latest_version")? {
            return native.offers(probe, names, options);
        }
        let keywords = dict! { "refresh" => false, "fromrepo" => options.repository() };
        let latest = ask_provider(probe, "pkg.latest_version", Args { keywords, ..Args::positional(names) })?;
        let inventory = self.inventory(probe)?;
        // Python tells only of the latest version, and brine's own provider knows the others.
        let known = self.0.and_then(|native| native.offers(probe, names, options).ok()).unwrap_or_default();
        let offer = |name: &String| {
            // For one name it returns the version alone, and for a package that is up to date it returns none.
            let newer = if latest.as_dict().is_some() { latest.get(name.as_str()) } else { Some(&latest) };
            let newer = newer.filter(|version| version.is_truthy()).map(Value::to_string);
            let candidate = newer.or_else(|| inventory.installed.get(name)?.last().cloned());
            let others = known.get(name).into_iter().flat_map(|offer| &offer.versions);
            Offer {
                versions: candidate.iter().chain(others).cloned().collect(),
                candidate,
                barred: Vec::new(),
                is_partial: true,
            }
        };
        Ok(names.iter().map(|name| (name.clone(), offer(name))).collect())
    }

    fn upgrades(&self, probe: &Probe, dist_upgrade: bool, options: &Options) -> Result<BTreeMap<String, String>> {
        if let Some(native) = self.instead_of(probe, "pkg.list_upgrades")? {
            return native.upgrades(probe, dist_upgrade, options);
        }
        let args = with_state_arguments(probe, dict! { "refresh" => false, "dist_upgrade" => dist_upgrade });
        let upgrades = mapping_from(probe, "pkg.list_upgrades", args)?;
        Ok(upgrades.iter().map(|(name, version)| (name.to_string(), version.to_string())).collect())
    }

    fn refresh(&self, probe: &Probe, options: &Options) -> Result<Value> {
        match self.instead_of(probe, "pkg.refresh_db")? {
            Some(native) => native.refresh(probe, options),
            None if provides(probe, "pkg.refresh_db")? => ask_provider(probe, "pkg.refresh_db", Args::default()),
            None => Ok(Value::None),
        }
    }

    fn install(&self, host: &Host, targets: &[Target], options: &Options) -> Result<()> {
        if let Some(native) = self.instead_of(host, "pkg.install")? {
            return native.install(host, targets, options);
        }
        let mut own = dict! { "name" => Value::None, "refresh" => false };
        if targets.iter().any(|target| target.file.is_some()) {
            own.insert(
                "sources",
                Value::from_iter(targets.iter().map(|target| entry(&target.name, target.file.as_ref()))),
            );
        } else {
            own.insert(
                "pkgs",
                Value::from_iter(targets.iter().map(|target| entry(&target.name, target.version.as_ref()))),
            );
        }
        if targets.iter().any(|target| target.step == Step::Reinstall) {
            own.insert("reinstall", true);
        }
        ask_provider(host, "pkg.install", with_state_arguments(host, own)).map(drop)
    }

    fn remove(&self, host: &Host, targets: &[(String, Option<String>)], purge: bool, options: &Options) -> Result<()> {
        let function = if purge { "pkg.purge" } else { "pkg.remove" };
        if let Some(native) = self.instead_of(host, function)? {
            return native.remove(host, targets, purge, options);
        }
        let pkgs: Value = targets.iter().map(|(name, version)| entry(name, version.as_ref())).collect();
        ask_provider(host, function, with_state_arguments(host, dict! { "name" => Value::None, "pkgs" => pkgs }))
            .map(drop)
    }

    fn upgrade(&self, host: &Host, dist_upgrade: bool, options: &Options) -> Result<()> {
        if let Some(native) = self.instead_of(host, "pkg.upgrade")? {
            return native.upgrade(host, dist_upgrade, options);
        }
        let args = with_state_arguments(host, dict! { "refresh" => false, "dist_upgrade" => dist_upgrade });
        ask_provider(host, "pkg.upgrade", args).map(drop)
    }

    fn security_upgrade(&self, probe: &Probe, only: Option<&[String]>, options: &Options) -> Result<SecurityUpgrade> {
        self.native("single out security updates")?.security_upgrade(probe, only, options)
    }

    fn apply_security_upgrade(&self, host: &Host, requests: &[String], options: &Options) -> Result<()> {
        self.native("single out security updates")?.apply_security_upgrade(host, requests, options)
    }

    fn describe_file(&self, probe: &Probe, path: &Path) -> Result<(String, String)> {
        self.native("read a package file")?.describe_file(probe, path)
    }

    fn owner(&self, probe: &Probe, path: &str) -> Result<Option<String>> {
        self.native("find the owner of a file")?.owner(probe, path)
    }

    fn files(&self, probe: &Probe, name: &str) -> Result<Vec<String>> {
        self.native("list the files of a package")?.files(probe, name)
    }

    fn holds(&self, probe: &Probe) -> Result<BTreeSet<String>> {
        self.0.map_or(Ok(BTreeSet::new()), |native| native.holds(probe))
    }

    fn set_hold(&self, host: &Host, name: &str, held: bool) -> Result<()> {
        self.native("hold packages")?.set_hold(host, name, held)
    }

    fn orphans(&self, probe: &Probe) -> Result<Vec<String>> {
        self.native("find unused packages")?.orphans(probe)
    }

    fn details(&self, probe: &Probe, name: &str) -> Result<Dict> {
        self.native("describe packages")?.details(probe, name)
    }
}
