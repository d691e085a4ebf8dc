//! The `lvm` states and functions: physical volumes, groups and logical volumes, through the program `lvm`.
//!
//! What exists is read from whole listings, so that a failure of `lvm` is never taken for absence.

mod functions;
mod logical;
mod physical;
mod states;

use brine_data::{Dict, Value};
use brine_wire::{CallError, Level, Result};

use crate::engine::GUARD_SETTINGS;
use crate::host::process::Command;
use crate::host::values;
use crate::{Host, Probe};

/// The options of LVM that take no value.
const SWITCHES: [&str; 5] = ["norestorefile", "nosync", "noudevsync", "ignoremonitoring", "thin"];

fn lvm(command: &str) -> Command {
    Command::new("lvm").arg(command)
}

/// Without `force`, LVM answers no to each of its own questions.
fn change(host: &Host, command: &str, force: bool, arguments: &[String]) -> Result<()> {
    host.run(&lvm(command).arg(if force { "--yes" } else { "-qq" }).args(arguments))?.checked().map(drop)
}

/// The rows of `pvs`, `vgs` or `lvs`, with sizes in bytes.
fn listing(probe: &Probe, command: &str, columns: &str) -> Result<Vec<Vec<String>>> {
    let options = ["--noheadings", "--nosuffix", "--units=b", "--separator=|", "--options", columns];
    let said = probe.inspect(&lvm(command).args(options))?.checked()?.text();
    Ok(said.lines().map(|line| line.trim().split('|').map(String::from).collect()).collect())
}

/// Salt's description of `name`, or of everything, from `pvdisplay` and its kin. It is empty if there is no such thing.
fn display(probe: &Probe, command: &str, name: &str, titles: &[&str]) -> Result<Dict> {
    let output = probe.inspect(&lvm(command).args(["--colon", "--"]).args((!name.is_empty()).then_some(name)))?;
    if !output.success() {
        probe.inspect(&lvm(command).arg("--colon"))?.checked()?;
    }
    let said = output.text();
    let rows = said.lines().map(|line| line.trim().split(':').collect::<Vec<_>>());
    let described = |row: Vec<&str>| (row[0].to_owned(), titles.iter().copied().zip(row).collect::<Dict>());
    Ok(rows.filter(|row| row.len() >= titles.len()).map(described).collect())
}

/// Keyword arguments as options of LVM. `known` has their names, with spaces between them.
fn options(probe: &Probe, given: &Dict, known: &str) -> Vec<String> {
    let mut options = Vec::new();
    for (name, value) in given {
        let name = name.to_string();
        if GUARD_SETTINGS.contains(&name.as_str()) || value.is_none() {
            continue;
        }
        if !known.split_whitespace().any(|option| option == name) {
            // Salt passes over it, and public formulas count on that.
            probe.log(Level::Warning, format!("the argument '{name}' has no effect; LVM is given only: {known}"));
            continue;
        }
        match value {
            _ if SWITCHES.contains(&name.as_str()) => options.extend(value.is_truthy().then(|| format!("--{name}"))),
            Value::Bool(on) => options.push(format!("--{name}={}", if *on { 'y' } else { 'n' })),
            _ => options.push(format!("--{name}={value}")),
        }
    }
    options
}

/// To LVM, an empty name can mean all, one with `@` all that have a tag, and one with a slash another volume.
fn check_name(what: &str, name: &str) -> Result<()> {
    values::filled_line(what, name)?;
    if name.starts_with('-') || !name.chars().all(|c| c.is_ascii_alphanumeric() || "+_.-".contains(c)) {
        return Err(CallError::bad_argument(format_args!(
            "{what} is '{name}', but takes only letters, digits and +_.-"
        )));
    }
    Ok(())
}
