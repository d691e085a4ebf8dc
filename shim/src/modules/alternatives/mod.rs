//! The `alternatives` states and functions: the links that `update-alternatives` keeps in `/etc/alternatives`.

mod functions;
mod states;

use std::path::Path;

use brine_wire::Result;

use crate::host::process::Command;
use crate::host::{kernel, values};
use crate::{Host, Probe};

/// A name such as `editor`, and the programs that it may stand for.
#[derive(Default)]
pub struct Group {
    /// What the tool prints about it.
    pub display: String,
    pub is_automatic: bool,
    /// Each path with its priority.
    pub choices: Vec<(String, i64)>,
}

fn tool(probe: &Probe) -> Command {
    Command::new(if probe.which("update-alternatives").is_some() { "update-alternatives" } else { "alternatives" })
}

/// Empty where there is no such name. Debian's tool and Red Hat's print much the same.
fn group(probe: &Probe, name: &str) -> Result<Group> {
    let display = probe.inspect(&tool(probe).args(["--display", name]))?.text();
    let is_automatic =
        display.lines().next().is_some_and(|line| line.ends_with("auto mode") || line.ends_with("is auto."));
    Ok(Group { choices: display.lines().filter_map(choice).collect(), is_automatic, display })
}

/// From a line such as `/usr/bin/vim - priority 30`.
fn choice(line: &str) -> Option<(String, i64)> {
    if !line.starts_with('/') {
        return None;
    }
    let (path, rest) = line.split_once(" - ")?;
    let (_, priority) = rest.rsplit_once("priority ")?;
    Some((path.into(), priority.parse().ok()?))
}

impl Group {
    pub fn priority(&self, path: &str) -> Option<i64> {
        self.choices.iter().find(|(known, _)| known == path).map(|(_, priority)| *priority)
    }
}

/// The path that is chosen now.
fn current(name: &str) -> Option<String> {
    Some(std::fs::read_link(Path::new("/etc/alternatives").join(name)).ok()?.to_string_lossy().into())
}

/// The public name, such as `/usr/bin/editor`.
fn link(name: &str) -> Option<String> {
    let record = |folder| kernel::read(Path::new(folder).join(name)).lines().nth(1).map(String::from);
    ["/var/lib/dpkg/alternatives", "/var/lib/alternatives", "/var/lib/rpm/alternatives"].into_iter().find_map(record)
}

/// Gives what the tool said.
fn change(host: &Host, args: &[&str]) -> Result<String> {
    for arg in args {
        values::filled_line("the name, the link or the path", arg)?;
    }
    Ok(host.run(&tool(host).args(args))?.checked()?.text())
}
