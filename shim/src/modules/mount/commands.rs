//! Runs `mount`, `umount` and `swapon`.

use std::path::Path;

use brine_data::Dict;
use brine_wire::{CallError, Result};

use super::swaps;
use crate::Host;
use crate::host::files::{self, Access};
use crate::host::process::Command;
use crate::host::{accounts, values};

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
                if let Some(password) = take_password(&mut opts) {
                    command = command.env("PASSWD", password);
                }
            }
            command = command.args(["-o", &opts.join(",")]);
            if !fstype.is_empty() {
                command = command.args(["-t", fstype]);
            }
            command = command.args(["--", device]);
        } else {
            command = command.arg("--");
        }
        self.run(&command.arg(point))?.checked().map(drop).map_err(values::hide_credentials)
    }

    pub fn remount(&self, point: &str, device: &str, fstype: &str, opts: &[String], user: Option<&str>) -> Result<()> {
        let mut opts = opts.to_vec();
        opts.retain(|option| option != "remount");
        opts.push("remount".into());
        self.mount(point, Some(device), fstype, &opts, user)
    }

    pub fn unmount(&self, point: &str, lazy: bool, user: Option<&str>) -> Result<()> {
        check_point(point)?;
        self.run(&Command::new("umount").args(lazy.then_some("-l")).args(["--", point]).user(user))?.checked().map(drop)
    }

    /// Gives Salt's description of the swap space.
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
    files::resolve(Path::new(point))?;
    Ok(())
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
