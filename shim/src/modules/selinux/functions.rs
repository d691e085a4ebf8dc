//! The `selinux` functions.

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, function};
use brine_wire::{Result, Returned};

use super::fcontexts::{self, Spec, Wanted};
use super::modules::{self, Package};
use super::ports::{Port, has_type};
use super::{booleans, described, mode, returned};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "selinux": selinux_fs_path, getenforce, getconfig, setenforce, list_sebool, getsebool, setsebool,
    setsebools, list_semod, getsemod, setsemod, install_semod, remove_semod, filetype_id_to_string, fcontext_get_policy,
    fcontext_add_policy, fcontext_delete_policy, fcontext_policy_is_applied, fcontext_apply_policy, port_get_policy,
    port_add_policy, port_modify_policy, port_delete_policy);

/// Where the kernel shows SELinux; None if that is disabled.
#[function(reads_only)]
fn selinux_fs_path(_probe: &Probe) -> Result<Option<&'static str>> {
    Ok((mode::current() != mode::DISABLED).then_some("/sys/fs/selinux"))
}

/// The mode: Enforcing, Permissive or Disabled.
#[function(reads_only)]
fn getenforce(_probe: &Probe) -> Result<&'static str> {
    Ok(mode::current())
}

/// The mode for the next boot.
#[function(reads_only)]
fn getconfig(_probe: &Probe) -> Result<Option<&'static str>> {
    Ok(mode::configured())
}

/// Set the mode for the next boot, and now as far as the kernel can. Return the mode that it is in.
#[function]
fn setenforce(host: &Host, mode: String) -> Result<&'static str> {
    mode::set(host, mode::parse(&mode)?)?;
    Ok(mode::current())
}

/// Describe each boolean.
#[function(reads_only)]
fn list_sebool(probe: &Probe) -> Result<Dict> {
    booleans::all(probe)
}

/// Describe one boolean; empty if there is none.
#[function(reads_only)]
fn getsebool(probe: &Probe, boolean: String) -> Result<Value> {
    Ok(booleans::all(probe)?.remove(&boolean).unwrap_or(Dict::new().into()))
}

/// Turn a boolean on or off; with `persist`, for later boots too.
#[function]
fn setsebool(host: &Host, boolean: String, value: Value, #[default(false)] persist: bool) -> Result<bool> {
    setsebools(host, dict! { boolean => value }, persist)
}

/// Set the booleans of a mapping; with `persist`, for later boots too.
#[function]
fn setsebools(host: &Host, pairs: Dict, #[default(false)] persist: bool) -> Result<bool> {
    booleans::set(host, &pairs, persist).map(|()| true)
}

/// Describe each policy module.
#[function(reads_only)]
fn list_semod(probe: &Probe) -> Result<Dict> {
    let all = modules::all(probe)?.into_iter();
    Ok(all.map(|module| (module.name, dict! { "Enabled" => module.is_enabled, "Version" => Value::None })).collect())
}

/// Describe one policy module; empty if there is none.
#[function(reads_only)]
fn getsemod(probe: &Probe, module: String) -> Result<Value> {
    Ok(list_semod(probe)?.remove(&module).unwrap_or(Dict::new().into()))
}

/// Make a policy module `Enabled` or `Disabled`.
#[function]
fn setsemod(host: &Host, module: String, state: String) -> Result<bool> {
    modules::switch(host, &module, modules::means_enabled(&state)?).map(|()| true)
}

/// Install a policy module from a `.pp` or `.cil` file, on the host or at a `salt://` URL.
#[function]
fn install_semod(host: &Host, module_path: String) -> Result<bool> {
    Package::fetch(host, &module_path)?.install(host).map(|()| true)
}

/// Remove a policy module.
#[function]
fn remove_semod(host: &Host, module: String) -> Result<bool> {
    modules::semodule(host, "--remove", &module).map(|()| true)
}

/// The name of a kind of file: `f` gives `regular file`.
#[function(reads_only)]
fn filetype_id_to_string(_probe: &Probe, #[default("a")] filetype: String) -> Result<&'static str> {
    fcontexts::kind_name(&filetype)
}

/// The rule for the regular expression `name`, if it has these parts.
#[function(reads_only)]
fn fcontext_get_policy(
    _probe: &Probe,
    name: String,
    filetype: Option<String>,
    #[flatten] wanted: Wanted,
) -> Result<Option<Dict>> {
    Spec::each(&name, filetype.as_deref())?.iter().find_map(|spec| spec.find(&wanted).transpose()).transpose()
}

/// Add or change the rule for the regular expression `name`.
#[function]
fn fcontext_add_policy(
    host: &Host,
    name: String,
    #[default("a")] filetype: String,
    #[flatten] wanted: Wanted,
) -> Result<Returned> {
    Spec::new(&name, &filetype)?.set(host, Some(&wanted)).map(returned)
}

/// Delete the rule for the regular expression `name`, whatever its parts.
#[function]
fn fcontext_delete_policy(
    host: &Host,
    name: String,
    #[default("a")] filetype: String,
    #[flatten] _parts: Wanted,
) -> Result<Returned> {
    Spec::new(&name, &filetype)?.set(host, None).map(returned)
}

/// What `restorecon` would change at a path; empty if nothing.
#[function(reads_only)]
fn fcontext_policy_is_applied(probe: &Probe, name: String, #[default(false)] recursive: bool) -> Result<String> {
    fcontexts::rehearse(probe, &name, recursive)
}

/// Give a path the labels that the rules want.
#[function]
fn fcontext_apply_policy(host: &Host, name: String, #[default(false)] recursive: bool) -> Result<Returned> {
    let changes = fcontexts::relabelled(&fcontexts::rehearse(host, &name, recursive)?);
    let output = fcontexts::relabel(host, &name, recursive)?;
    let mut result = described(&output);
    if output.success() && !changes.is_empty() {
        result.insert("changes", changes);
    }
    Ok(Returned::with_retcode(result, output.status))
}

#[derive(Params)]
struct PortRule {
    name: String,
    sel_type: Option<String>,
    protocol: Option<String>,
    port: Option<String>,
}

impl PortRule {
    fn port(&self) -> Result<Port> {
        Port::new(&self.name, self.protocol.as_deref(), self.port.as_deref())
    }

    fn change(&self, host: &Host, action: &str, range: Option<String>) -> Result<Returned> {
        self.port()?.change(host, action, self.sel_type.as_deref(), range.as_deref()).map(returned)
    }
}

/// The type of a port such as `tcp/8080`, with all its ports; None if it has none, or not `sel_type`.
#[function(reads_only)]
fn port_get_policy(probe: &Probe, #[flatten] rule: PortRule) -> Result<Option<Dict>> {
    Ok(rule.port()?.listing(probe)?.filter(|listing| has_type(listing, rule.sel_type.as_deref())))
}

/// Give a type to a port that has none.
#[function]
fn port_add_policy(host: &Host, #[flatten] rule: PortRule, sel_range: Option<String>) -> Result<Returned> {
    rule.change(host, "--add", sel_range)
}

/// Change the type of a port.
#[function]
fn port_modify_policy(host: &Host, #[flatten] rule: PortRule, sel_range: Option<String>) -> Result<Returned> {
    rule.change(host, "--modify", sel_range)
}

/// Delete the rule for a port.
#[function]
fn port_delete_policy(host: &Host, name: String, protocol: Option<String>, port: Option<String>) -> Result<Returned> {
    PortRule { name, sel_type: None, protocol, port }.change(host, "--delete", None)
}
