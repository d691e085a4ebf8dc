//! An inventory that is a program, which prints its groups and hosts as JSON.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use brine_data::{Dict, Value, dict, json};
use brine_wire::{Context, FromArg, Result, fail};
use indexmap::IndexSet;
use rustix::fs::Access;

use super::Inventory;
use crate::parallel;

/// Each call of a script may be a request to a cloud's API.
const CALLS_AT_ONCE: usize = 8;

/// The execute bit alone does not tell, as some file systems give it to every file.
pub fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    rustix::fs::access(path, Access::EXEC_OK).is_ok()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start.starts_with(b"#!") || start == *b"\x7fELF")
}

impl Inventory {
    pub(super) fn read_script(&mut self, path: &Path) -> Result<()> {
        let mut groups = ask(path, &["--list"])?.context(|| "--list printed nothing")?;
        let meta = groups.shift_remove("_meta");
        let mut ids = IndexSet::new();
        for (name, group) in groups {
            ids.extend(self.read_script_group(&name.to_string(), group).context(|| format!("the group '{name}'"))?);
        }

        let ids = Vec::from_iter(ids);
        let variables: Vec<Result<Option<Dict>>> = match meta.as_ref().and_then(|meta| meta.get("hostvars")) {
            Some(Value::Dict(known)) => {
                ids.iter().map(|id| part(known, id).map_err(|error| error.within("_meta.hostvars"))).collect()
            }
            Some(other) => fail!("_meta.hostvars must be a mapping, not {}", other.kind()),
            None => parallel::map(&ids, CALLS_AT_ONCE, |id| ask(path, &["--host", id])),
        };
        for (id, variables) in ids.into_iter().zip(variables) {
            self.hosts.entry(id).or_default().extend(variables?.unwrap_or_default());
        }
        Ok(())
    }

    /// Gives its hosts. Unlike in a file, their names hold no range and no port.
    fn read_script_group(&mut self, name: &str, written: Value) -> Result<Vec<String>> {
        let parts = match written {
            Value::Dict(parts) if ["hosts", "vars", "children"].iter().any(|key| parts.contains_key(*key)) => parts,
            // Ansible would make a host of it, which nobody means.
            Value::Dict(parts) if parts.is_empty() => parts,
            // Its oldest form: a host in a group of its own, with its variables.
            Value::Dict(variables) => dict! { "hosts" => vec![name], "vars" => variables },
            hosts @ Value::List(_) => dict! { "hosts" => hosts },
            other => fail!("it must be a list of hosts or a mapping, not {}", other.kind()),
        };
        let hosts = names(&parts, "hosts")?;
        let children = names(&parts, "children")?;
        for child in &children {
            self.group(child);
        }
        let group = self.group(name);
        group.hosts.extend(hosts.iter().cloned());
        group.children.extend(children);
        group.variables.extend(part(&parts, "vars")?.unwrap_or_default());
        Ok(hosts)
    }
}

fn part(parts: &Dict, key: &str) -> Result<Option<Dict>> {
    match parts.get(key) {
        None | Some(Value::None) => Ok(None),
        Some(Value::Dict(variables)) => Ok(Some(variables.clone())),
        Some(other) => fail!("'{key}' must be a mapping, not {}", other.kind()),
    }
}

fn names(parts: &Dict, key: &str) -> Result<Vec<String>> {
    match parts.get(key) {
        None | Some(Value::None) => Ok(Vec::new()),
        Some(list @ Value::List(_)) => {
            Vec::from_arg(list.clone()).ok().context(|| format!("'{key}' must hold only names"))
        }
        Some(other) => fail!("'{key}' must be a list, not {}", other.kind()),
    }
}

/// `None` if it prints nothing. What it prints holds passwords, so no error repeats that.
fn ask(path: &Path, arguments: &[&str]) -> Result<Option<Dict>> {
    let call = arguments.join(" ");
    // A bare name would be looked for on the PATH.
    let output = Command::new(Path::new(".").join(path)).args(arguments).stdin(Stdio::null()).output();
    let output =
        output.context(|| "cannot run it; check the program that its #! line names, and that line's ending")?;
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        // The lines before the last are often a traceback, which quotes the script and its tokens.
        let cause = said.trim().lines().last().unwrap_or("it gave no cause");
        fail!("{call} ended with {}: {cause}; run it by hand to see more", output.status);
    }
    if !said.trim().is_empty() {
        tracing::info!("{} {call} wrote to stderr; run it by hand to see that", path.display());
    }

    let text = std::str::from_utf8(&output.stdout).context(|| format!("what {call} printed is not UTF-8"))?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    match unwrapped(json::load(text).context(|| format!("what {call} printed is not JSON"))?) {
        Value::Dict(answer) => Ok(Some(answer)),
        other => fail!("{call} must print a mapping, not {}", other.kind()),
    }
}

/// `ansible-inventory`, which scripts often end in, wraps each text that is no template.
fn unwrapped(value: Value) -> Value {
    match value {
        Value::Dict(mut entries) => match entries.remove("__ansible_unsafe") {
            Some(text) => text,
            None => entries.into_iter().map(|(key, value)| (key, unwrapped(value))).collect::<Dict>().into(),
        },
        Value::List(items) => items.into_iter().map(unwrapped).collect(),
        other => other,
    }
}
