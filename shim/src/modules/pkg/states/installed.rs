//! `pkg.installed`.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{CallError, FromArg, Result, fail};

use super::{holds, listed};
use crate::modules::pkg::{Options, PackageList, Packages, Reach, Refresh, Wanted, change};
use crate::registry::module;
use crate::{Controller, Plan, Probe, Report, source};

module!(State "pkg" contends Packages, installs_software: installed);

/// Each package's name, and what is wanted of it.
type Wishes = Vec<(String, Wanted)>;

/// Install the package `name`, those in `pkgs`, or the files in `sources`.
///
/// A version is exact, a pattern such as `1.*`, conditions such as `>=1.2, <2`, or `latest`. `hold` pins or releases
/// the packages. The repositories' indexes are refreshed once a run, before the first install, unless `refresh` is
/// False. A virtual name is met by a package that provides it.
#[state(loose, on_watch = super::again, prefetch = find_sources, lacks(pkg_verify, debconf, root, diff_attr, branch),
    ignores(resolve_capabilities, ignore_repo_failure, skip_suggestions, split_arch))]
fn installed(
    probe: &Probe,
    name: String,
    version: Option<String>,
    refresh: Option<bool>,
    pkgs: Option<PackageList>,
    sources: Option<PackageList>,
    #[default(false)] allow_updates: bool,
    ignore_epoch: Option<bool>,
    #[default(false)] reinstall: bool,
    hold: Option<bool>,
    #[default(true)] verify_ssl: bool,
    #[flatten] options: Options,
) -> Result<Plan> {
    let sources = sources.filter(|sources| !sources.is_empty());
    match (&pkgs, &sources) {
        (Some(pkgs), _) if pkgs.is_empty() => return Ok(Plan::settled("No packages to install provided")),
        (Some(_), Some(_)) => return Err(CallError::bad_argument(r#"Only one of "pkgs" and "sources" is permitted."#)),
        _ => {}
    }

    let packages = Packages::of(probe)?;
    let from_files = sources.is_some();
    let mut list =
        packages.normalized(sources.unwrap_or_else(|| PackageList::or_named(pkgs, name, version)), &options)?;

    // What `latest` means depends on the indexes, so they are fetched before anything is compared.
    let follows_repositories = list.entries.iter().any(|(_, version)| is_latest(version));
    if follows_repositories && refresh != Some(false) {
        packages.refresh(&options)?;
    }
    if !from_files {
        let reach = if follows_repositories { Reach::Offered } else { Reach::Installed };
        list = packages.resolved(list, reach, &options)?;
    }
    let wants_latest: Vec<_> =
        list.entries.iter().filter(|(_, version)| is_latest(version)).map(|(name, _)| name.clone()).collect();
    let outdated = packages.newer(&wants_latest, &options)?;

    let mut due = Wishes::new();
    let mut present = Wishes::new();
    for (name, detail) in &list.entries {
        let wanted = if from_files {
            Wanted::file(name, detail.clone(), verify_ssl)?
        } else {
            let version = outdated.get(name).or(detail.as_ref());
            Wanted::version(version.map(String::as_str), ignore_epoch)?
        };
        let is_done = !reinstall && is_met(&packages, name, &wanted, allow_updates)?;
        if is_done {
            present.push((name.clone(), wanted));
        } else {
            due.push((name.clone(), wanted));
        }
    }

    let is_pinned = !from_files && list.entries.iter().any(|(_, version)| version.is_some());
    let settled = format!(
        "All specified packages are already installed{}",
        if is_pinned { " and are at the desired version" } else { "" }
    );
    let mut plan = Plan::settled(&settled);
    let installs_nothing = due.is_empty();
    if !installs_nothing {
        plan = plan.then(forecast(&packages, &due, &options)?, move |host, report| {
            let packages = Packages::of(host)?;
            packages.install(host, &due, Refresh::of(refresh), reinstall, &options, &mut report.changes)?;
            verify(&packages, &due, &options)?;
            report.say(summary(&due, &present));
            Ok(())
        });
    }

    let Some(held) = hold else { return Ok(plan) };
    let names = packages.resolved(list, Reach::Foreign, &Options::plain()?)?.names();
    holds::alongside(plan, &packages, names, held, installs_nothing.then_some(settled))
}

fn is_latest(version: &Option<String>) -> bool {
    version.as_deref() == Some("latest")
}

fn find_sources(controller: &Controller, args: &Dict) -> Result<()> {
    let sources = PackageList::from_arg(args.get("sources").cloned().unwrap_or(Value::None)).unwrap_or_default();
    for url in sources.entries.iter().filter_map(|(_, url)| url.as_deref()) {
        if source::is_on_controller(url) {
            controller.find(url)?;
        }
    }
    Ok(())
}

/// Whether the host has the package as it is wanted. A file is fetched only where its version must be known.
fn is_met(packages: &Packages, name: &str, wanted: &Wanted, allow_updates: bool) -> Result<bool> {
    let inventory = packages.inventory()?;
    let has_version = |name: &str, is_wanted: &dyn Fn(&String) -> bool| {
        inventory.installed.get(name).is_some_and(|versions| versions.iter().any(is_wanted))
    };
    Ok(match wanted {
        Wanted::Any => inventory.installed.contains_key(name),
        Wanted::Version(requirement, _) => has_version(name, &|version| {
            requirement.accepts(version, packages.compare())
                || (allow_updates && requirement.or_newer().accepts(version, packages.compare()))
        }),
        Wanted::File { .. } if !is_there(packages, name)? => false,
        Wanted::File { url, verify_ssl } => {
            let file = packages.fetch(url, *verify_ssl)?;
            let is_meant = file.name == name || packages.provider.without_architecture(&file.name) == name;
            is_meant && has_version(&file.name, &|version| *version == file.version)
        }
    })
}

/// Whether the package is installed, for any architecture.
fn is_there(packages: &Packages, name: &str) -> Result<bool> {
    let installed = &packages.inventory()?.installed;
    Ok(installed.contains_key(name) || packages.foreign(name, installed.keys()).is_some())
}

/// As in Salt, `old` is empty here, and only an exact version is looked up.
fn forecast(packages: &Packages, due: &Wishes, options: &Options) -> Result<Report> {
    let is_looked_up = |wanted: &Wanted| match wanted {
        Wanted::Any => true,
        Wanted::Version(requirement, _) => requirement.is_exact(),
        Wanted::File { .. } => false,
    };
    let names: Vec<_> = due.iter().filter(|(_, wanted)| is_looked_up(wanted)).map(|(name, _)| name.clone()).collect();
    // The real run refreshes first, which may cure a failure here, such as an unknown `fromrepo`.
    let offers = packages.offers(&names, options).unwrap_or_default();
    let predicted = |(name, wanted): &(String, Wanted)| {
        let version = packages.choice(wanted, offers.get(name));
        (name.clone(), change("", version.as_deref().unwrap_or("installed")))
    };
    let comment =
        format!("The following packages would be installed/updated: {}", listed(due.iter().map(|(name, _)| name)));
    Ok(Report::new(comment, due.iter().map(predicted).collect()))
}

/// A package manager also succeeds where it installed something else, or nothing.
fn verify(packages: &Packages, due: &Wishes, options: &Options) -> Result<()> {
    let mut failed = Wishes::new();
    for (name, wanted) in due {
        let has_arrived = match wanted {
            Wanted::File { .. } => is_there(packages, name)?,
            Wanted::Any => is_met(packages, &packages.resolved_name(name, Reach::Installed, options)?, wanted, false)?,
            Wanted::Version(..) => {
                is_met(packages, &packages.resolved_name(name, Reach::Foreign, options)?, wanted, false)?
            }
        };
        if !has_arrived {
            failed.push((name.clone(), wanted.clone()));
        }
    }
    if !failed.is_empty() && !options.only_downloads() {
        fail!("The following packages failed to install/update: {}", spelled(&failed));
    }
    Ok(())
}

/// The packages as Salt's comments list them: `vim, nginx=1.2, git>=2`.
fn spelled(wishes: &Wishes) -> String {
    listed(wishes.iter().map(|(name, wanted)| match wanted {
        Wanted::Version(_, text) if text.starts_with(['<', '>', '=', '!']) => format!("{name}{text}"),
        Wanted::Version(_, text) => format!("{name}={text}"),
        _ => name.clone(),
    }))
}

fn summary(done: &Wishes, present: &Wishes) -> String {
    let mut report = Report::default();
    let names = spelled(done);
    // The limit is on the length of this text, and below on the number of packages.
    report.say(if names.len() < 20 {
        format!("The following packages were installed/updated: {names}")
    } else if done.len() == 1 {
        "1 targeted package was installed/updated.".into()
    } else {
        format!("{} targeted packages were installed/updated.", done.len())
    });
    report.say(match present.len() {
        0 => String::new(),
        1..=20 => format!("The following packages were already installed: {}", spelled(present)),
        count => format!("{count} targeted packages were already installed"),
    });
    report.comment
}
