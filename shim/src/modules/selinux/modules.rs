//! The modules of the policy, through `semodule`.

use brine_data::dict;
use brine_macros::state;
use brine_wire::{CallError, Result, fail};

use super::check_name;
use crate::host::files::Access;
use crate::host::process::Command;
use crate::plan::shapes::{remark, step};
use crate::registry::module;
use crate::source::checksum::HashKind;
use crate::source::{self, Content, Verification};
use crate::{Host, Plan, Probe, Report};

module!(State "selinux": policy_module, module_install, module_remove);

/// That at which `semodule` installs and removes. A distribution's own modules have lower ones.
const PRIORITY: &str = "400";
const CONVERTER: &str = "/usr/libexec/selinux/hll/pp";

pub struct Module {
    pub name: String,
    pub is_enabled: bool,
    is_local: bool,
}

pub fn all(probe: &Probe) -> Result<Vec<Module>> {
    let said = probe.inspect(&Command::new("semodule").arg("--list-modules=full"))?.checked()?.text();
    let module = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [priority, name, _language, ref rest @ ..] => {
            Some(Module { name: name.into(), is_enabled: rest != ["disabled"], is_local: priority == PRIORITY })
        }
        _ => None,
    };
    Ok(said.lines().filter_map(module).collect())
}

fn is_enabled(probe: &Probe, name: &str) -> Result<bool> {
    let found = all(probe)?.into_iter().find(|module| module.name == name);
    Ok(found.ok_or_else(|| CallError::blocked(format_args!("Module {name} is not available")))?.is_enabled)
}

pub fn semodule(host: &Host, action: &str, name: &str) -> Result<()> {
    check_name("the module's name", name)?;
    host.run(&Command::new("semodule").args([action, name]))?.checked().map(drop)
}

pub fn means_enabled(state: &str) -> Result<bool> {
    match state.to_lowercase().as_str() {
        "1" | "on" | "yes" | "true" | "enabled" => Ok(true),
        "0" | "off" | "no" | "false" | "disabled" => Ok(false),
        _ => fail!("{state} is not a valid state for a module; use Enabled or Disabled"),
    }
}

pub fn switch(host: &Host, name: &str, on: bool) -> Result<()> {
    semodule(host, if on { "--enable" } else { "--disable" }, name)
}

/// A `.pp` or `.cil` file. `semodule` goes by its name.
pub struct Package {
    file_name: String,
    content: Content,
}

impl Package {
    pub fn fetch(probe: &Probe, url: &str) -> Result<Self> {
        if !source::is_on_controller(url) && !url.starts_with('/') {
            fail!("a module's source is a salt:// URL or an absolute path, which '{url}' is not");
        }
        let file_name = url.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default().into();
        Ok(Self { file_name, content: source::fetch(probe, url, None, &Verification::NONE)? })
    }

    /// The store has a checksum of each module, in CIL. Where `semodule` is too old to show it, the answer is no.
    fn is_installed(&self, probe: &Probe) -> Result<bool> {
        let mut code = self.content.read(probe.controller())?;
        // A `.pp` file has its name inside.
        let name = self.file_name.strip_suffix(".cil");
        if name.is_none() {
            code = probe.inspect(&Command::new(CONVERTER).stdin(code))?.stdout;
        }
        let checksum = format!("sha256:{}", Content::Bytes(code).hash(probe.controller(), HashKind::Sha256)?);
        let said = probe.inspect(&Command::new("semodule").args(["--list-modules=full", "--checksum"]))?.text();
        Ok(said.lines().any(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [PRIORITY, found, .., last] => last == checksum && name.is_none_or(|name| name == found),
            _ => false,
        }))
    }

    pub fn install(&self, host: &Host) -> Result<()> {
        let folder = host.scratch_folder()?;
        let path = folder.path().join(&self.file_name);
        self.content.write_to(host, &path, Access::KEEP)?;
        host.run(&Command::new("semodule").arg("--install").arg(path))?.checked().map(drop)
    }
}

/// Install a policy module from a `.pp` or `.cil` file, on the host or at a `salt://` URL, unless it is installed.
#[state]
fn module_install(probe: &Probe, name: String) -> Result<Plan> {
    let package = Package::fetch(probe, &name)?;
    if package.is_installed(probe)? {
        return Ok(Plan::settled(format!("Module {name} is already installed")));
    }
    let done = Report::new(format!("Module {name} has been installed"), dict! { "installed" => &name });
    Ok(step(remark(format!("Module {name} is set to be installed")), done, move |host| package.install(host)))
}

/// Remove a policy module. One that came with the distribution's policy can only be disabled.
#[state]
fn module_remove(probe: &Probe, name: String) -> Result<Plan> {
    let mut found = all(probe)?;
    found.retain(|module| module.name == name);
    if found.is_empty() {
        return Ok(Plan::settled(format!("Module {name} is not installed")));
    }
    if !found.iter().any(|module| module.is_local) {
        fail!("Module {name} is not installed at priority {PRIORITY}, and so is a package's; disable it instead");
    }
    let done = Report::new(format!("Module {name} has been removed"), dict! { "removed" => &name });
    let forecast = remark(format!("Module {name} is set to be removed"));
    Ok(step(forecast, done, move |host| semodule(host, "--remove", &name)))
}

/// Enable or disable a policy module. `install` first installs it from `source`, and `remove` removes it instead.
#[state(name = "module", loose)]
fn policy_module(
    probe: &Probe,
    name: String,
    #[default("Enabled")] module_state: String,
    #[default("any")] version: String,
    #[default(false)] install: bool,
    #[default(false)] remove: bool,
    source: Option<String>,
) -> Result<Plan> {
    let on = means_enabled(&module_state)?;
    if version != "any" {
        return Err(CallError::unsupported("semodule has shown no version since 2.4; leave out 'version'"));
    }
    let installation = match (install, remove) {
        (true, true) => fail!("Cannot install and remove at the same time"),
        (false, true) => return module_remove(probe, name),
        (true, false) => module_install(probe, source.unwrap_or(name.clone()))?,
        (false, false) => Plan::default(),
    };
    let forecast = if !installation.is_settled() {
        String::new()
    } else if is_enabled(probe, &name)? == on {
        return Ok(Plan::settled(format!("Module {name} is in the desired state")));
    } else {
        format!("Module {name} is set to be toggled to {module_state}")
    };
    Ok(installation.then(remark(forecast), move |host, report| {
        if is_enabled(host, &name)? != on {
            switch(host, &name, on)?;
            report.change("Enabled", dict! { "old" => !on, "new" => on });
            report.say(format!("Module {name} has been set to {module_state}"));
        }
        Ok(())
    }))
}
