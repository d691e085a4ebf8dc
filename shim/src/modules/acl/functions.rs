//! The `acl` functions.

use std::path::PathBuf;

use brine_data::{Dict, dict};
use brine_macros::function;
use brine_wire::{Result, Varargs, fail};

use super::{Acl, Class, EXECUTE, KINDS, READ, Rule, WRITE};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "acl": getfacl, modfacl, delfacl, wipefacls);

fn paths(given: Varargs) -> Result<Vec<PathBuf>> {
    if given.0.is_empty() {
        fail!("name at least one file or directory");
    }
    Ok(given.0.iter().map(|path| path.to_string().into()).collect())
}

fn describe(acl: &Acl) -> Dict {
    let header: Dict = acl.header.iter().cloned().collect();
    let mut all = describe_rules(acl, &header, false);
    let defaults = describe_rules(acl, &header, true);
    if !defaults.is_empty() {
        all.insert("defaults", defaults);
    }
    for (letter, flag) in header.get_str("flags").unwrap_or_default().chars().zip(["suid", "sgid", "sticky"]) {
        if letter != '-' {
            all.insert(flag, true);
        }
    }
    all.insert("comment", header);
    all
}

/// The rules by kind: those of the path itself, or those that it hands down.
fn describe_rules(acl: &Acl, header: &Dict, is_default: bool) -> Dict {
    let mut by_kind = Dict::new();
    for kind in KINDS {
        let rules = acl.rules.iter().filter(|rule| rule.class == Class { is_default, kind });
        let described: Vec<_> = rules.map(|rule| describe_rule(rule, header)).collect();
        if !described.is_empty() {
            by_kind.insert(kind, described);
        }
    }
    by_kind
}

/// A rule with no name goes by that of the path's owner or group.
fn describe_rule(rule: &Rule, header: &Dict) -> Dict {
    let Rule { class, name, bits } = rule;
    let field = if class.kind == "user" { "owner" } else { class.kind };
    let name = if name.is_empty() { header.get_str(field).unwrap_or_default() } else { name };
    let permissions =
        dict! { "read" => bits & READ != 0, "write" => bits & WRITE != 0, "execute" => bits & EXECUTE != 0 };
    dict! { name => dict! { "permissions" => permissions, "octal" => u16::from(*bits) } }
}

/// Return the entries of each path.
#[function(reads_only)]
fn getfacl(probe: &Probe, given: Varargs, #[default(false)] recursive: bool) -> Result<Dict> {
    Ok(probe.acls(&paths(given)?, recursive)?.iter().map(|acl| (&acl.path, describe(acl))).collect())
}

/// Add or change an entry on each path: `acl.modfacl user deploy rwx /srv/app`.
#[function(ignores(raise_err))]
fn modfacl(
    host: &Host,
    acl_type: Class,
    acl_name: String,
    perms: String,
    given: Varargs,
    #[default(false)] recursive: bool,
) -> Result<bool> {
    host.setfacl(&["-m", &format!("{}:{perms}", acl_type.entry(&acl_name))], &paths(given)?, recursive)?;
    Ok(true)
}

/// Remove an entry from each path.
#[function]
fn delfacl(
    host: &Host,
    acl_type: Class,
    acl_name: String,
    given: Varargs,
    #[default(false)] recursive: bool,
) -> Result<bool> {
    host.setfacl(&["-x", &acl_type.entry(&acl_name)], &paths(given)?, recursive)?;
    Ok(true)
}

/// Remove every extended entry from each path.
#[function]
fn wipefacls(host: &Host, given: Varargs, #[default(false)] recursive: bool) -> Result<bool> {
    host.setfacl(&["-b"], &paths(given)?, recursive)?;
    Ok(true)
}
