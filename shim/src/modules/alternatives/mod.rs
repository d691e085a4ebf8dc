//! The links that choose among programs with one purpose.

mod functions;
mod states;

use std::path::Path;

use brine_wire::Result;

use crate::host::process::Command;
use crate::{Host, Probe};

/// A name such as `editor`, and the programs that it may stand for.
#[derive(Default)]
pub struct Group {
    pub display: String,
    pub is_automatic: bool,
    /// Each path with its priority.
    pub choices: Vec<(String, i64)>,
}

fn tool(probe: &Probe) -> Command {
    Command::new(if probe.which("update-alternatives").is_some() { "update-alternatives" } else { "alternatives" })
}

/// Empty where there is no such name. Debian's tool and Red Hat's print much the same.
pub fn group(probe: &Probe, name: &str) -> Result<Group> {
    let display = probe.inspect(&tool(probe).args(["--display", name]))?.text();
    let choice = |line: &str| {
        let (path, rest) = line.split_once(" - ").filter(|_| line.starts_with('/'))?;
        Some((path.into(), rest.rsplit_once("priority ")?.1.parse().ok()?))
    };
    let is_automatic =
        display.lines().next().is_some_and(|line| line.ends_with("auto mode") || line.ends_with("is auto."));
    Ok(Group { choices: display.lines().filter_map(choice).collect(), is_automatic, display })
}

impl Group {
    pub fn priority(&self, path: &str) -> Option<i64> {
        self.choices.iter().find(|(known, _)| known == path).map(|(_, priority)| *priority)
    }
}

pub fn current(name: &str) -> Option<String> {
    Some(std::fs::read_link(Path::new("/etc/alternatives").join(name)).ok()?.to_string_lossy().into())
}

/// The public name, such as `/usr/bin/editor`.
pub fn link(name: &str) -> Option<String> {
    let record = |folder| crate::host::kernel::read(Path::new(folder).join(name)).lines().nth(1).map(String::from);
    ["/var/lib/dpkg/alternatives", "/var/lib/alternatives", "/var/lib/rpm/alternatives"].into_iter().find_map(record)
}

/// Gives what the tool said.
pub fn change(host: &Host, args: &[&str]) -> Result<String> {
    args.iter().try_for_each(|arg| crate::host::values::filled_line("the name, the link or the path", arg))?;
    Ok(host.run(&tool(host).args(args))?.checked()?.text())
}
