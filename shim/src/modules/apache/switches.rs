//! Modules, sites and snippets of configuration, which `a2enmod`, `a2ensite` and `a2enconf` switch on and off.

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Result, fail};

use crate::host::files::{Access, Extent};
use crate::host::process::Command;
use crate::host::{kernel, values};
use crate::{Host, Probe};

/// Where Debian's tools note who switched what, so that an upgrade respects it.
const NOTES: &str = "/var/lib/apache2";

#[derive(PartialEq)]
pub struct Kind {
    /// As in `a2enmod`.
    tool: &'static str,
    /// As in `mods-enabled`.
    folder: &'static str,
    extension: &'static str,
    pub noun: &'static str,
    pub title: &'static str,
}

pub const MODULE: Kind = Kind { tool: "mod", folder: "mods", extension: "load", noun: "module", title: "Mod" };
pub const SITE: Kind = Kind { tool: "site", folder: "sites", extension: "conf", noun: "site", title: "Site" };
pub const CONF: Kind = Kind { tool: "conf", folder: "conf", extension: "conf", noun: "conf", title: "Conf" };

impl Kind {
    /// `place` is `available` or `enabled`.
    fn path(&self, place: &str, name: &str, extension: &str) -> PathBuf {
        format!("/etc/apache2/{}-{place}/{name}.{extension}", self.folder).into()
    }
}

pub struct Switch {
    kind: &'static Kind,
    name: String,
    /// SUSE lists its modules in a variable, and has no links.
    is_listed: bool,
    /// The way that it is to go.
    on: bool,
}

impl Switch {
    pub fn new(probe: &Probe, kind: &'static Kind, name: &str, on: bool) -> Result<Self> {
        values::filled_line("the name", name)?;
        if name.starts_with('-') || name.contains(['/', '*', '?']) {
            return Err(CallError::bad_argument(format_args!("'{name}' is not the name of one Apache {}", kind.noun)));
        }
        let name = name.strip_suffix(".conf").or(name.strip_suffix(".load")).unwrap_or(name);
        let is_enabled = |module| MODULE.path("enabled", module, "load").exists();
        let has_threads = || is_enabled("mpm_event") || is_enabled("mpm_worker");
        let name = match (kind.noun, name) {
            ("site", "default") if !kind.path("available", name, "conf").exists() => "000-default",
            // a2enmod makes this choice for a server with threads.
            ("module", "cgi") if on && !is_enabled("cgi") && has_threads() => "cgid",
            _ => name,
        };
        Ok(Self { kind, name: name.into(), is_listed: *kind == MODULE && probe.grain("os_family") == "Suse", on })
    }

    fn path(&self, place: &str) -> PathBuf {
        self.kind.path(place, &self.name, self.kind.extension)
    }

    /// The file that must be there before it can be enabled, if it is not.
    pub fn missing_file(&self) -> Option<PathBuf> {
        Some(self.path("available")).filter(|file| !self.is_listed && !file.exists())
    }

    /// A link that leads nowhere, or a file in the place of a link, is neither on nor off.
    pub fn is_set(&self, probe: &Probe) -> Result<bool> {
        let on = self.on;
        if self.is_listed {
            let listed = probe.inspect(&Command::new("a2enmod").arg("-l"))?.checked()?.text();
            return Ok(listed.split_whitespace().any(|name| name == self.name) == on);
        }
        let link = self.path("enabled");
        Ok(if on { link.is_symlink() && link.exists() } else { !link.is_symlink() && !link.exists() })
    }

    pub fn set(&self, host: &Host) -> Result<()> {
        let program = format!("a2{}{}", if self.on { "en" } else { "dis" }, self.kind.tool);
        if host.which(&program).is_none() {
            fail!("the host has no {program}; install Debian's package apache2");
        }
        self.keep(host)?;
        let output = host.run(&Command { merge_output: true, ..Command::new(&program).arg(&self.name) })?.checked()?;
        if !self.is_set(host)? {
            fail!("{program} did not switch {}: {}", self.name, output.text());
        }
        Ok(())
    }

    /// Tells the journal of each file that the tool may change.
    fn keep(&self, host: &Host) -> Result<()> {
        if self.is_listed {
            return host.keep(Path::new("/etc/sysconfig/apache2"), Extent::Whole);
        }
        let notes = Path::new(NOTES).join(self.kind.noun);
        // The journal keeps no path in a folder that is yet to be made.
        host.make_folders(
            &notes.join(if self.on { "enabled_by_admin" } else { "disabled_by_admin" }),
            Access::mode(0o755),
        )?;
        for name in self.with_dependencies() {
            for extension in ["load", "conf"] {
                host.keep(&self.kind.path("enabled", &name, extension), Extent::Whole)?;
            }
            for folder in kernel::names_in(&notes) {
                host.keep(&notes.join(folder).join(&name), Extent::Whole)?;
            }
        }
        Ok(())
    }

    /// `a2enmod` also enables the modules that a `# Depends:` line names.
    fn with_dependencies(&self) -> Vec<String> {
        let mut found = Vec::new();
        let mut unread = vec![self.name.clone()];
        while let Some(name) = unread.pop() {
            if found.contains(&name) {
                continue;
            }
            let text = kernel::read(self.kind.path("available", &name, "load"));
            let needed = text.lines().filter_map(|line| line.strip_prefix("# Depends:"));
            unread.extend(needed.flat_map(str::split_whitespace).map(String::from));
            found.push(name);
        }
        found
    }
}
