//! What `apt-cache policy` says.

use brine_wire::Result;

use super::apt::{Apt, release};
use super::{Options, Provider, tool, words};
use crate::Probe;

/// Of one package.
#[derive(Default)]
pub struct Policy {
    pub candidate: Option<String>,
    /// Newest first.
    pub versions: Vec<Version>,
}

pub struct Version {
    pub number: String,
    pub priority: i32,
    pub is_installed: bool,
    /// The indexes that have it, by the words with which the [list of them](indexes) names each.
    pub indexes: Vec<String>,
}

/// The list of indexes, in which a line such as `release o=Debian,a=stable-security` follows each.
pub fn indexes(probe: &Probe, options: &Options) -> Result<String> {
    ask(probe, &[], options)
}

/// A package that apt does not know is left out.
pub fn of(probe: &Probe, names: &[String], options: &Options) -> Result<Vec<(String, Policy)>> {
    let mut policies: Vec<(String, Policy)> = Vec::new();
    if names.is_empty() {
        return Ok(policies);
    }
    for line in ask(probe, names, options)?.lines() {
        match (&words(line)[..], policies.last_mut()) {
            ([name], _) if !line.starts_with(' ') => {
                policies.push((Apt.normalize(probe, name.trim_end_matches(':')), Policy::default()));
            }
            (["Candidate:", "(none)"] | ["Installed:", ..], _) => {}
            (["Candidate:", number], Some((_, policy))) => policy.candidate = Some(number.to_string()),
            (row, Some((_, policy))) => read_row(row, &mut policy.versions),
            _ => {}
        }
    }
    Ok(policies)
}

fn ask(probe: &Probe, names: &[String], options: &Options) -> Result<String> {
    let policy = tool("apt-cache", options).args(release(options)).args(["-q", "policy"]).args(names);
    Ok(probe.inspect(&policy)?.checked()?.text())
}

/// A row of the table is a version with its priority, or a priority with an index that has the version above.
fn read_row(row: &[&str], versions: &mut Vec<Version>) {
    let is_installed = row.first() == Some(&"***");
    let row = row.strip_prefix(&["***"]).unwrap_or(row);
    let [first, second, ..] = row else { return };
    if let Ok(priority) = second.parse() {
        versions.push(Version { number: first.to_string(), priority, is_installed, indexes: Vec::new() });
    } else if let Some(version) = versions.last_mut() {
        version.indexes.push(row[1..].join(" "));
    }
}
