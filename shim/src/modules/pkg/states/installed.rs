//! `pkg.installed`.

use brine_data::{Dict, Value};
use brine_macros::state;
use brine_wire::{CallError, FromArg, Result, fail};

use super::{holds, listed};
use crate::modules::pkg::{Options, PackageList, Packages, Reach, Wanted, change};
use crate::registry::module;
use crate::{Controller, Plan, Probe, Report, source};

module!(State "pkg" contends Packages, installs_software: installed);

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
    let sources = sources.filter(|sources| !sources.0.is_empty());
    match (&pkgs, &sources) {
        (Some(pkgs), _) if pkgs.0.is_empty() => return Ok(Plan::settled("No packages to install provided")),
        (Some(_), Some(_)) => return Err(CallError::bad_argument(r#"Only one of "pkgs" and "sources" is permitted."#)),
        _ => {}
    }
    let packages = Packages::of(probe)?;
    let from_files = sources.is_some();
    let mut list =
        packages.normalized(sources.unwrap_or_else(|| PackageList::or_named(pkgs, name, version)), &options)?;
    let is_latest = |(_, version): &&(String, Option<String>)| version.as_deref() == Some("latest");
    let follows_repositories = list.0.iter().any(|entry| is_latest(&entry));
    if follows_repositories && refresh != Some(false) {
        packages.refresh(&options)?;
    }
    if !from_files {
        let reach = if follows_repositories { Reach::Offered } else { Reach::Installed };
        list = packages.resolved(list, reach, &options)?;
    }
    let wants_latest: Vec<_> = list.0.iter().filter(is_latest).map(|(name, _)| name.clone()).collect();
    let outdated = packages.newer(&wants_latest, &options)?;

    let (mut due, mut present) = (Wishes::new(), Wishes::new());
    for (name, detail) in &list.0 {
        let wanted = match from_files {
            true => Wanted::file(name, detail.clone(), verify_ssl)?,
            false => Wanted::version(outdated.get(name).or(detail.as_ref()).map(String::as_str), ignore_epoch)?,
        };
        let is_done = !reinstall && is_met(&packages, name, &wanted, allow_updates)?;
        if is_done {
            present.push((name.clone(), wanted));
        } else {
            due.push((name.clone(), wanted));
        }
    }

    let is_pinned = !from_files && list.0.iter().any(|(_, version)| version.is_some());
    let settled = format!(
        "All specified packages are already installed{}",
        if is_pinned { " and are at the desired version" } else { "" }
    );
    let mut plan = Plan::settled(&settled);
    let is_quiet = due.is_empty();
    if !is_quiet {
        plan = plan.then(forecast(&packages, &due, &options)?, move |host, report| {
            let packages = Packages::of(host)?;
            packages.install(host, &due, (refresh, reinstall), &options, &mut report.changes)?;
            verify(&packages, &due, &options)?;
            report.say(summary(&due, &present));
            Ok(())
        });
    }
    match hold {
        Some(held) => {
            let names = packages.resolved(list, Reach::Foreign, &Options::plain()?)?.names();
            holds::alongside(plan, &packages, names, held, is_quiet.then_some(settled))
        }
        None => Ok(plan),
    }
}

fn find_sources(controller: &Controller, args: &Dict) -> Result<()> {
    let sources = PackageList::from_arg(args.get("sources").cloned().unwrap_or(Value::None)).unwrap_or_default();
    let mut urls = sources.0.iter().filter_map(|(_, url)| url.as_deref()).filter(|url| source::is_on_controller(url));
    urls.try_for_each(|url| controller.find(url).map(drop))
}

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

/// For any architecture.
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

fn spelled(wishes: &Wishes) -> String {
    listed(wishes.iter().map(|(name, wanted)| match wanted {
        Wanted::Version(_, text) if text.starts_with(['<', '>', '=', '!']) => format!("{name}{text}"),
        Wanted::Version(_, text) => format!("{name}={text}"),
        _ => name.clone(),
    }))
}

fn summary(done: &Wishes, present: &Wishes) -> String {
    let mut report = Report::default();
    report.say(match (spelled(done), done.len()) {
        (names, _) if names.len() < 20 => format!("The following packages were installed/updated: {names}"),
        (_, 1) => "1 targeted package was installed/updated.".into(),
        (_, count) => format!("{count} targeted packages were installed/updated."),
    });
    report.say(match present.len() {
        0 => String::new(),
        1..=20 => format!("The following packages were already installed: {}", spelled(present)),
        count => format!("{count} targeted packages were already installed"),
    });
    report.comment
}
