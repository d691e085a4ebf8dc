//! What a block device holds, and making a file system on it.

use std::path::Path;

use brine_macros::Params;
use brine_wire::{CallError, Result, fail};

use crate::host::files;
use crate::host::process::Command;
use crate::{Host, Probe};

pub fn check_path(device: &str) -> Result<()> {
    if !device.starts_with('/') {
        return Err(CallError::bad_argument(format_args!("a device is named by its path, which '{device}' is not")));
    }
    Ok(())
}

/// An earlier state may make the device, so the error is a `Blocked` one.
pub fn check_exists(device: &str) -> Result<()> {
    check_path(device)?;
    match files::stat(Path::new(device))? {
        Some(_) => Ok(()),
        None => Err(CallError::blocked(format_args!("{device} does not exist"))),
    }
}

/// Every signature on the device itself: of a file system, a partition table, RAID, LUKS, swap, LVM and so on.
pub fn signatures(probe: &Probe, device: &str) -> Result<Vec<String>> {
    check_exists(device)?;
    let listing = Command::new("wipefs").args(["--no-act", "--parsable", "--", device]);
    let said = probe.inspect(&listing)?.checked()?.text();
    let rows = said.lines().filter(|line| !line.starts_with('#'));
    let mut kinds: Vec<String> = rows.filter_map(|row| row.rsplit(',').next()).map(String::from).collect();
    kinds.sort();
    kinds.dedup();
    Ok(kinds)
}

/// Fails if overwriting the device would destroy data, unless that is meant.
pub fn check_expendable(probe: &Probe, device: &str, force: bool) -> Result<()> {
    let found = signatures(probe, device)?;
    if !found.is_empty() && !force {
        fail!("{device} holds data ({}); set force to True to destroy it", found.join(", "));
    }
    Ok(())
}

/// `wipefs` refuses a device that is in use.
pub fn wipe(host: &Host, device: &str) -> Result<()> {
    check_exists(device)?;
    host.run(&Command::new("wipefs").args(["--all", "--", device]))?.checked().map(drop)
}

/// Whether the device has a file system of this type. A member of a RAID does not, though it may show one.
pub fn has_file_system(probe: &Probe, device: &str, fs_type: &str) -> Result<bool> {
    check_exists(device)?;
    let found = probe.inspect(&Command::new("blkid").args(["-p", "-o", "value", "-s", "TYPE", "--", device]))?;
    Ok(found.text() == if matches!(fs_type, "fat" | "msdos") { "vfat" } else { fs_type })
}

/// The options of `mkfs` that Salt offers.
#[derive(Params)]
pub struct Details {
    inode_size: Option<u32>,
    lazy_itable_init: Option<bool>,
    fat: Option<u32>,
}

pub struct Format {
    device: String,
    fs_type: String,
    mkfs: Command,
    force: bool,
}

impl Format {
    /// Fails where the device must not be formatted, or cannot be.
    pub fn new(probe: &Probe, device: &str, fs_type: &str, details: Details, force: bool) -> Result<Self> {
        check_expendable(probe, device, force)?;
        let program = format!("mkfs.{fs_type}");
        if probe.which(&program).is_none() {
            return Err(CallError::blocked(format_args!("Invalid fs_type: {fs_type}; the host has no {program}")));
        }

        let is_ext = fs_type.starts_with("ext");
        let mut mkfs = Command::new(program);
        if let Some(size) = details.inode_size {
            mkfs = match fs_type {
                "xfs" => mkfs.arg("-i").arg(format!("size={size}")),
                _ if is_ext => mkfs.arg("-i").arg(size.to_string()),
                _ => fail!("inode_size is only for ext and xfs"),
            };
        }
        if let Some(is_lazy) = details.lazy_itable_init.filter(|_| is_ext) {
            mkfs = mkfs.arg("-E").arg(format!("lazy_itable_init={}", u8::from(is_lazy)));
        }
        if let Some(bits) = details.fat.filter(|_| fs_type.ends_with("fat")) {
            mkfs = mkfs.arg("-F").arg(bits.to_string());
        }
        Ok(Self { device: device.into(), fs_type: fs_type.into(), mkfs: mkfs.arg(device), force })
    }

    /// Each `mkfs` has its own way to be forced, and leaves some signatures. None needs forcing after a wipe.
    pub fn run(&self, host: &Host) -> Result<()> {
        let Self { device, fs_type, mkfs, force } = self;
        if *force {
            wipe(host, device)?;
        }
        let output = host.run(mkfs)?.checked()?;
        if !has_file_system(host, device, fs_type)? {
            fail!("{} succeeded, but blkid finds no {fs_type} on {device}", output.program);
        }
        Ok(())
    }
}
