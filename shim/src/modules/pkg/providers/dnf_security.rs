//! Security updates with dnf and yum, which know them from the repositories' advisories.

use std::collections::BTreeMap;

use brine_wire::{CallError, Level, Result, fail};

use super::dnf::{check_update, configured, dnf, program, table};
use super::{Options, SecurityUpgrade, rpm};
use crate::Probe;

/// How the headings begin under which a transaction lists what it brings.
const ARRIVALS: [&str; 3] = ["Installing", "Upgrading", "Updating"];

pub fn plan(probe: &Probe, only: Option<&[String]>, options: &Options) -> Result<SecurityUpgrade> {
    let output = check_update(probe, &["--security"], options)?;
    let mut due: Vec<_> = table(probe, &output.text()).into_iter().map(|(name, _)| name).collect();
    if due.is_empty() && !has_advisories(probe, options)? {
        // An earlier state may add a repository that has them.
        return Err(CallError::blocked("the repositories publish no advisories, so security updates cannot be told"));
    }
    due.retain(|name| only.is_none_or(|only| only.contains(name)));
    if due.is_empty() {
        return Ok(SecurityUpgrade::default());
    }

    // `check-update` leaves out the dependencies, and lists what cannot be installed.
    let requests = if only.is_some() { due.clone() } else { Vec::new() };
    let rehearsal = configured(probe, options)?.args(["--assumeno", "upgrade", "--security"]).args(&requests);
    let output = probe.inspect(&rehearsal)?;
    let versions = arrivals(probe, &output.text());
    if versions.is_empty() {
        fail!(
            "{} would not install the security updates of {}: {}",
            program(probe),
            due.join(", "),
            output.error_text()
        );
    }
    for name in due.iter().filter(|name| !versions.contains_key(*name)) {
        probe.log(Level::Warning, format!("{} passes over the security update of {name}", program(probe)));
    }
    Ok(SecurityUpgrade { requests, versions })
}

/// Without any, as on CentOS, `--security` finds nothing and succeeds.
fn has_advisories(probe: &Probe, options: &Options) -> Result<bool> {
    let all = if program(probe) == "yum" { "all" } else { "--all" };
    let said = probe.inspect(&dnf(probe, options)?.args(["updateinfo", "list", all]))?.checked()?.text();
    Ok(said.split_whitespace().any(|word| rpm::split_arch(word).1.is_some()))
}

/// From the table of a transaction, whose rows of `name arch version repository size` may wrap anywhere.
fn arrivals(probe: &Probe, transaction: &str) -> BTreeMap<String, String> {
    let mut words = Vec::new();
    let mut is_arriving = false;
    for line in transaction.lines() {
        if !line.starts_with(' ') {
            is_arriving = line.ends_with(':') && ARRIVALS.iter().any(|heading| line.starts_with(heading));
        } else if is_arriving && !line.trim_start().starts_with("replacing ") {
            words.extend(line.split_whitespace());
        }
    }
    let package = |row: &[&str]| {
        let [name, arch, version] = row else { return None };
        let full_name = format!("{name}.{arch}");
        let is_package = rpm::split_arch(&full_name).1 == Some(*arch) && version.contains('-');
        is_package.then(|| (rpm::normalize(probe, &full_name), rpm::plain_version(version)))
    };
    words.windows(3).filter_map(package).collect()
}
