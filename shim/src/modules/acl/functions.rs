//! Reads and edits POSIX access control lists.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Result, Varargs, fail};

use super::{Acl, Class, Rule};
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
    let entry = |Rule { class, name, bits }: &Rule| {
        let own = header.get_str(if class.kind == "user" { "owner" } else { class.kind }).unwrap_or_default();
        let permissions = dict! { "read" => bits & 4 != 0, "write" => bits & 2 != 0, "execute" => bits & 1 != 0 };
        dict! { if name.is_empty() { own } else { name } => dict! { "permissions" => permissions, "octal" => u16::from(*bits) } }
    };
    let by_kind = |is_default: bool| -> Dict {
        let rules = |kind| {
            acl.rules.iter().filter(|rule| rule.class == Class { is_default, kind }).map(entry).collect::<Value>()
        };
        ["user", "group", "mask", "other"]
            .into_iter()
            .map(|kind| (kind, rules(kind)))
            .filter(|(_, rules)| rules.is_truthy())
            .collect()
    };
    let mut all = by_kind(false);
    all.extend(Some(by_kind(true)).filter(|rules| !rules.is_empty()).map(|rules| ("defaults".into(), rules.into())));
    let flags = header.get_str("flags").unwrap_or_default().chars().zip(["suid", "sgid", "sticky"]);
    all.extend(flags.filter(|(letter, _)| *letter != '-').map(|(_, flag)| (flag.into(), true.into())));
    all.insert("comment", header);
    all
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
    host.setfacl(&["-m", &format!("{}:{perms}", acl_type.entry(&acl_name))], &paths(given)?, recursive).map(|()| true)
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
    host.setfacl(&["-x", &acl_type.entry(&acl_name)], &paths(given)?, recursive).map(|()| true)
}

/// Remove every extended entry from each path.
#[function]
fn wipefacls(host: &Host, given: Varargs, #[default(false)] recursive: bool) -> Result<bool> {
    host.setfacl(&["-b"], &paths(given)?, recursive).map(|()| true)
}
