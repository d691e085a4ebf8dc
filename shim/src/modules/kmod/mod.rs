//! The `kmod` states and functions: kernel modules, through `modprobe` and `rmmod`, and the list that loads at boot.

mod functions;
mod states;

use std::collections::BTreeSet;
use std::path::Path;

use brine_wire::{Result, fail};

use crate::host::config_files::{set_line, write_config};
use crate::host::process::Command;
use crate::host::{kernel, values};
use crate::{Host, Probe, text};

/// The kernel spells every name with underscores.
fn canonical(module: &str) -> String {
    module.trim_start_matches('\u{feff}').split_whitespace().next().unwrap_or_default().replace('-', "_")
}

fn check_name(module: &str) -> Result<()> {
    values::filled_line("the module's name", module)
}

fn loaded() -> BTreeSet<String> {
    kernel::read("/proc/modules").lines().map(canonical).collect()
}

/// The modules in one of depmod's lists, such as `modules.builtin`.
fn indexed(probe: &Probe, list: &str) -> BTreeSet<String> {
    let paths = kernel::read(format!("/lib/modules/{}/{list}", probe.grain("kernelrelease")));
    paths.lines().filter_map(|line| line.split(".ko").next()?.rsplit('/').next()).map(canonical).collect()
}

fn boot_list(probe: &Probe) -> &'static Path {
    Path::new(if probe.which("systemctl").is_some() { "/etc/modules-load.d/salt_managed.conf" } else { "/etc/modules" })
}

/// The modules that load at boot.
fn persistent(probe: &Probe) -> Result<BTreeSet<String>> {
    let names = text::read_or_empty(boot_list(probe))?;
    Ok(names.lines().map(canonical).filter(|name| !name.is_empty() && !name.starts_with(['#', ';'])).collect())
}

/// Gives the modules that were loaded or listed. `module` may be followed by its parameters.
fn load(host: &Host, module: &str, persist: bool) -> Result<BTreeSet<String>> {
    check_name(module)?;
    let before = loaded();
    let name = canonical(module);
    host.run(&Command::new("modprobe").arg("--").args(module.split_whitespace()))?.checked()?;
    let after = loaded();
    // An alias has no entry of its own, and is loaded under another name.
    if !after.contains(&name) && indexed(host, "modules.dep").contains(&name) {
        fail!("modprobe succeeded, but {name} is not loaded; an `install` line in /etc/modprobe.d may keep it out");
    }
    let mut changed = &after - &before;
    if persist && !persistent(host)?.contains(&name) {
        set_line(host, boot_list(host), module, |line| line.trim_start_matches(['#', ' ', '\t']) == module)?;
        changed.insert(name);
    }
    Ok(changed)
}

/// Gives the modules that were removed or taken off the list, where `comment` keeps the line as a comment.
fn remove(host: &Host, module: &str, persist: bool, comment: bool) -> Result<BTreeSet<String>> {
    check_name(module)?;
    let before = loaded();
    let name = canonical(module);
    if before.contains(&name) {
        host.run(&Command::new("rmmod").args(["--", &name]))?.checked()?;
    }
    let mut changed = &before - &loaded();
    if persist && persistent(host)?.contains(&name) {
        let mut content = String::new();
        for line in text::lines(&text::read(boot_list(host))?) {
            if canonical(line) != name {
                content += line;
            } else if comment {
                content += &format!("#{line}");
            }
        }
        write_config(host, boot_list(host), &content)?;
        changed.insert(name);
    }
    Ok(changed)
}
