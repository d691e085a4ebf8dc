//! The `mount` states and functions: mounted file systems, swap space and `/etc/fstab`.
//!
//! What is active is read from `/proc`. Changes go through `mount`, `umount` and `swapon`.

mod accepted;
mod commands;
mod fstab;
mod functions;
mod states;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result};

use crate::Probe;
use crate::host::process::Command;
use crate::host::{kernel, os};

/// A line of `/proc/self/mountinfo`.
pub struct Mount {
    pub id: String,
    pub parent_id: String,
    /// `MAJOR:MINOR`.
    pub numbers: String,
    /// The folder of the file system that is mounted, which for a bind mount need not be `/`.
    pub root: String,
    pub point: PathBuf,
    /// The options of this mount.
    pub opts: Vec<String>,
    pub fstype: String,
    pub device: String,
    /// The options of the file system, which all its mounts share.
    pub superopts: Vec<String>,
}

/// The tables write a space as `\040`.
fn unescaped(word: &str) -> String {
    word.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\")
}

/// The path without links, or as it is where it does not exist.
fn real(path: impl AsRef<Path>) -> PathBuf {
    std::fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().into())
}

pub fn active() -> Vec<Mount> {
    kernel::read("/proc/self/mountinfo").lines().filter_map(Mount::parse).collect()
}

/// What is on top at a mount point.
fn at(point: &str) -> Option<Mount> {
    let point = real(point);
    active().into_iter().rfind(|mount| mount.point == point)
}

/// The mount that holds a path.
pub fn holding(path: &str) -> Option<Mount> {
    let path = real(path);
    let above = active().into_iter().filter(|mount| path.starts_with(&mount.point));
    above.max_by_key(|mount| mount.point.as_os_str().len())
}

/// The path of a device that is named by `UUID=`, `LABEL=` and the like; any other name as it is.
fn resolve(probe: &Probe, device: &str) -> Result<PathBuf> {
    let Some((tag, value)) = device.split_once('=').filter(|(tag, _)| tag.chars().all(char::is_alphabetic)) else {
        return Ok(if device.starts_with('/') { real(device) } else { device.into() });
    };
    let found =
        probe.inspect(&Command::new("findfs").arg(format!("{}={}", tag.to_uppercase(), value.trim_matches('"'))))?;
    if found.success() {
        Ok(real(found.text()))
    } else {
        Err(CallError::blocked(format_args!("no device has {device}")))
    }
}

impl Mount {
    fn parse(line: &str) -> Option<Self> {
        // The number of fields before the dash varies.
        let (of_mount, of_file_system) = line.split_once(" - ")?;
        let [id, parent_id, numbers, root, point, opts, ..] = of_mount.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let [fstype, device, superopts, ..] = of_file_system.split(' ').collect::<Vec<_>>()[..] else { return None };

        let list = |options: &str| options.split(',').map(String::from).collect();
        Some(Self {
            id: unescaped(id),
            parent_id: unescaped(parent_id),
            numbers: unescaped(numbers),
            root: unescaped(root),
            point: unescaped(point).into(),
            opts: list(opts),
            fstype: unescaped(fstype),
            device: unescaped(device),
            superopts: list(superopts),
        })
    }

    pub fn all_options(&self) -> impl Iterator<Item = &String> {
        self.opts.iter().chain(&self.superopts)
    }

    /// Whether this is `device` under any of its names, or for a bind mount, that very folder.
    pub fn is_of(&self, probe: &Probe, device: &str, is_bind: bool) -> Result<bool> {
        if is_bind {
            let identity = |path: &Path| path.metadata().map(|found| (found.dev(), found.ino())).ok();
            return Ok(identity(Path::new(device)) == identity(&self.point));
        }

        // FUSE writes a device as `PROGRAM#DEVICE`.
        let device = resolve(probe, device.split_once('#').map_or(device, |(_program, device)| device))?;
        let numbers =
            device.metadata().map(|found| os::device_numbers(&found)).map(|(major, minor)| format!("{major}:{minor}"));
        let image = kernel::read(format!("/sys/dev/block/{}/loop/backing_file", self.numbers));
        Ok(device == Path::new(&self.device)
            || device == real(&self.device)
            || device == Path::new(&image)
            || numbers.is_ok_and(|numbers| numbers == self.numbers))
    }
}

/// Each active swap space, described as Salt does.
fn swaps() -> BTreeMap<String, Dict> {
    let swap = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, kind, size, used, priority] => {
            Some((unescaped(name), dict! { "type" => kind, "size" => size, "used" => used, "priority" => priority }))
        }
        _ => None,
    };
    kernel::read("/proc/swaps").lines().skip(1).filter_map(swap).collect()
}
