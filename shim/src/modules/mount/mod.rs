//! Mounted file systems and swap space.

mod accepted;
pub mod fstab;
mod functions;
mod states;

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result};

use crate::host::files::Access;
use crate::host::process::Command;
use crate::host::{Host, Probe, accounts, kernel, os, values};

pub struct Mount {
    pub id: String,
    pub parent_id: String,
    /// `MAJOR:MINOR`.
    pub numbers: String,
    pub root: String,
    pub point: PathBuf,
    pub opts: Vec<String>,
    pub fstype: String,
    pub device: String,
    pub superopts: Vec<String>,
}

/// The tables write a space as `\040`.
fn unescaped(word: &str) -> String {
    word.replace("\\040", " ").replace("\\011", "\t").replace("\\012", "\n").replace("\\134", "\\")
}

pub fn real(path: impl AsRef<Path>) -> PathBuf {
    std::fs::canonicalize(&path).unwrap_or_else(|_| path.as_ref().into())
}

pub fn active() -> Vec<Mount> {
    let mount = |line: &str| {
        let (own, shared) = line.split_once(" - ")?;
        let [id, parent_id, numbers, root, point, opts, ..] = own.split(' ').collect::<Vec<_>>()[..] else {
            return None;
        };
        let [fstype, device, superopts, ..] = shared.split(' ').collect::<Vec<_>>()[..] else { return None };
        let [opts, superopts] = [opts, superopts].map(|list| list.split(',').map(String::from).collect());
        let [id, parent_id, numbers, root, fstype, device] =
            [id, parent_id, numbers, root, fstype, device].map(unescaped);
        Some(Mount { id, parent_id, numbers, root, point: unescaped(point).into(), opts, fstype, device, superopts })
    };
    kernel::read("/proc/self/mountinfo").lines().filter_map(mount).collect()
}

/// What is on top at a mount point.
pub fn at(point: &str) -> Option<Mount> {
    let point = real(point);
    active().into_iter().rfind(|mount| mount.point == point)
}

/// The mount that holds a path.
pub fn holding(path: &str) -> Option<Mount> {
    let path = real(path);
    active()
        .into_iter()
        .filter(|mount| path.starts_with(&mount.point))
        .max_by_key(|mount| mount.point.as_os_str().len())
}

/// The path of a device that is named by `UUID=`, `LABEL=` and the like; any other name as it is.
pub fn resolve(probe: &Probe, device: &str) -> Result<PathBuf> {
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
    pub fn all_options(&self) -> impl Iterator<Item = &String> {
        self.opts.iter().chain(&self.superopts)
    }

    /// Whether this is `device` under any of its names, or for a bind mount, that very folder.
    pub fn is_of(&self, probe: &Probe, device: &str, is_bind: bool) -> Result<bool> {
        if is_bind {
            let identity = |path: &Path| path.metadata().map(|found| (found.dev(), found.ino())).ok();
            return Ok(identity(Path::new(device)) == identity(&self.point));
        }
        let device =
            resolve(probe, device.split_once('#').map_or(device, |(_, after_fuse_program)| after_fuse_program))?;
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
pub fn swaps() -> BTreeMap<String, Dict> {
    let swap = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, kind, size, used, priority] => {
            Some((unescaped(name), dict! { "type" => kind, "size" => size, "used" => used, "priority" => priority }))
        }
        _ => None,
    };
    kernel::read("/proc/swaps").lines().skip(1).filter_map(swap).collect()
}

/// From `password=SECRET`, `pass=SECRET` or `username=NAME%SECRET`.
fn take_password(opts: &mut Vec<String>) -> Option<String> {
    let mut password = None;
    opts.retain_mut(|option| match option.clone().split_once('=') {
        Some(("password" | "pass", secret)) => {
            password = Some(secret.to_owned());
            false
        }
        Some((key @ ("username" | "user"), login)) => {
            if let Some((name, secret)) = login.split_once('%') {
                password = Some(secret.to_owned());
                *option = format!("{key}={name}");
            }
            true
        }
        _ => true,
    });
    password
}

impl Host {
    pub fn make_mount_point(&self, point: &str, user: Option<&str>) -> Result<()> {
        let access = user.and_then(accounts::user).map_or(Access::KEEP, |user| Access::KEEP.owned_by(&user));
        self.make_folders(Path::new(point), access)
    }

    /// With no device, `mount` takes the rest from the table.
    pub fn mount(
        &self,
        point: &str,
        device: Option<&str>,
        fstype: &str,
        opts: &[String],
        user: Option<&str>,
    ) -> Result<()> {
        check_point(point)?;
        let mut command = Command::new("mount").user(user);
        if let Some(device) = device {
            values::filled_line("the device", device)?;
            let mut opts = opts.to_vec();
            if matches!(fstype, "cifs" | "smb3") {
                // CIFS also takes its password from the environment, where other users cannot see it.
                command.env.extend(take_password(&mut opts).map(|password| ("PASSWD".into(), password)));
            }
            let kind = (!fstype.is_empty()).then_some(["-t", fstype]).into_iter().flatten();
            command = command.args(["-o", &opts.join(",")]).args(kind).args(["--", device]);
        } else {
            command = command.arg("--");
        }
        self.run(&command.arg(point))?.checked().map(drop).map_err(values::hide_credentials)
    }

    pub fn remount(&self, point: &str, device: &str, fstype: &str, opts: &[String], user: Option<&str>) -> Result<()> {
        let kept = opts.iter().filter(|option| *option != "remount").cloned();
        self.mount(point, Some(device), fstype, &kept.chain(["remount".into()]).collect::<Vec<_>>(), user)
    }

    pub fn unmount(&self, point: &str, lazy: bool, user: Option<&str>) -> Result<()> {
        check_point(point)?;
        self.run(&Command::new("umount").args(lazy.then_some("-l")).args(["--", point]).user(user))?.checked().map(drop)
    }

    pub fn swap_on(&self, device: &Path, priority: Option<i32>) -> Result<Dict> {
        let priority = priority.into_iter().flat_map(|priority| ["-p".into(), priority.to_string()]);
        self.run(&Command::new("swapon").args(priority).arg("--").arg(device))?.checked()?;
        swaps()
            .remove(&*device.to_string_lossy())
            .ok_or_else(|| CallError::failed(format_args!("{} is still not in use", device.display())))
    }
}

/// `mount` and `umount` follow any link, also a user's.
fn check_point(point: &str) -> Result<()> {
    values::filled_line("the mount point", point)?;
    crate::host::files::resolve(Path::new(point)).map(drop)
}
