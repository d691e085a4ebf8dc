//! The `disk` functions: disks, the space on them and their file systems.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{CallError, Consent, Context, Kwargs, Result};

use super::device::{self, Details, Format};
use super::tuning::{self, Setting};
use crate::host::process::Command;
use crate::modules::mount;
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "disk": usage, inodeusage, percent, blkid, fstype, get_fstype_from_path, dump, tune, wipe, format,
    resize2fs);

/// `df` as a mapping by mount point. `flags` are its one-letter options.
fn df(probe: &Probe, flags: &str, columns: [&str; 4]) -> Result<Dict> {
    if !flags.chars().all(|flag| "aBhHiklPtTxv".contains(flag)) {
        return Err(CallError::bad_argument(format_args!("df has no options '{flags}'")));
    }
    let output = probe.inspect(&Command::new("df").arg(format!("-P{flags}")))?;
    // One mount that cannot be read makes df fail, though it lists the others.
    let output = if output.stdout.is_empty() { output.checked()? } else { output };
    Ok(output.text().lines().filter_map(|line| df_row(line, columns)).collect())
}

/// A line has the device, the columns and the mount point, of which the first and last may hold spaces.
fn df_row(line: &str, columns: [&str; 4]) -> Option<(String, Dict)> {
    let words: Vec<_> = line.split_whitespace().collect();
    let earliest_point = 1 + columns.len();
    let point = earliest_point + words.iter().skip(earliest_point).position(|word| word.starts_with('/'))?;
    let (device, values) = words[..point].split_at(point - columns.len());

    let mut row = dict! { "filesystem" => device.join(" ") };
    for (column, value) in columns.into_iter().zip(values) {
        row.insert(column, *value);
    }
    Some((words[point..].join(" "), row))
}

/// The space on each mounted file system, in blocks of 1K.
#[function(reads_only)]
fn usage(probe: &Probe, #[default("")] args: String) -> Result<Dict> {
    df(probe, &args, ["1K-blocks", "used", "available", "capacity"])
}

/// The inodes on each mounted file system.
#[function(reads_only)]
fn inodeusage(probe: &Probe, #[default("")] args: String) -> Result<Dict> {
    df(probe, &format!("i{args}"), ["inodes", "used", "free", "use"])
}

/// How full each file system is, or the one mounted at a path.
#[function(reads_only)]
fn percent(probe: &Probe, args: Option<String>) -> Result<Value> {
    let mut all: Dict = usage(probe, String::new())?.iter().map(|(point, row)| (point, row.get("capacity"))).collect();
    match args {
        Some(point) => all.remove(&point).context(|| format!("nothing is mounted at {point}")),
        None => Ok(all.into()),
    }
}

/// The tags of each block device, of one, or of those with a `token` such as `TYPE=ext4`.
#[function(reads_only)]
fn blkid(probe: &Probe, device: Option<String>, token: Option<String>) -> Result<Dict> {
    let token = token.into_iter().flat_map(|token| ["-t".into(), token]);
    let said = probe.inspect(&Command::new("blkid").args(token).arg("--").args(device))?.text();
    let tags = |text: &str| {
        shell_words::split(text).unwrap_or_default().iter().filter_map(|tag| tag.split_once('=')).collect::<Dict>()
    };
    Ok(said.lines().filter_map(|line| line.split_once(": ")).map(|(device, text)| (device, tags(text))).collect())
}

/// The type of the file system on a device; empty where it has none.
#[function(reads_only)]
fn fstype(probe: &Probe, device: String) -> Result<String> {
    Ok(probe.inspect(&Command::new("blkid").args(["-o", "value", "-s", "TYPE", "--", &device]))?.text())
}

/// The type of the file system that holds a path.
#[function(reads_only)]
fn get_fstype_from_path(_probe: &Probe, path: String) -> Result<Option<String>> {
    Ok(mount::holding(&path).map(|mount| mount.fstype))
}

/// What `blockdev` says of a device: all of it, or the keys in `args`, such as `getra`.
#[function(reads_only)]
fn dump(probe: &Probe, device: String, args: Vec<String>) -> Result<Dict> {
    let all = tuning::dump(probe, &device)?;
    if args.is_empty() {
        return Ok(all);
    }
    args.iter().map(|key| Ok((key, all.get_str(key).context(|| format!("blockdev has no {key}"))?))).collect()
}

/// Change the settings of `blockdev.tuned`, and return them as `disk.dump` does.
#[function]
fn tune(host: &Host, device: String, settings: Kwargs) -> Result<Dict> {
    device::check_exists(&device)?;
    let settings = Setting::all(&settings.0)?;
    for setting in &settings {
        setting.apply(host, &device)?;
    }
    dump(host, device, settings.iter().map(|setting| setting.query.into()).collect())
}

/// Erase every signature on a device that is not in use, and so lose its data.
#[function]
fn wipe(host: &Host, device: String) -> Result<bool> {
    device::wipe(host, &device).map(|()| true)
}

/// Make a file system on a device. Only `force` overwrites data.
#[function]
fn format(
    host: &Host,
    device: String,
    #[default("ext4")] fs_type: String,
    #[flatten] details: Details,
    #[default(false)] force: Consent,
) -> Result<bool> {
    Format::new(host, &device, &fs_type, details, force.0)?.run(host).map(|()| true)
}

/// Grow an ext file system to the size of its device.
#[function]
fn resize2fs(host: &Host, device: String) -> Result<bool> {
    device::check_exists(&device)?;
    host.run(&Command::new("resize2fs").arg(device))?.checked().map(|_| true)
}
