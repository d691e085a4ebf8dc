//! `system.reboot_required`: whether updates wait for a reboot.

use std::path::Path;

use brine_macros::function;
use brine_wire::{CallError, Context, Result, fail};

use crate::Probe;
use crate::host::kernel;
use crate::host::process::Command;
use crate::modules::pkg::{Packages, version};
use crate::registry::module;

module!(Function "system", needs_grains: reboot_required);

const MODULES: &str = "/lib/modules";
const ZYPPER_REBOOT_NEEDED: i32 = 102;

/// Whether installed updates wait for a reboot. Fails where the host cannot tell.
#[function(reads_only)]
fn reboot_required(probe: &Probe) -> Result<bool> {
    is_required(probe)
}

pub fn is_required(probe: &Probe) -> Result<bool> {
    let answer = match probe.grain("os_family").as_str() {
        "Debian" => on_debian(probe),
        "RedHat" => on_red_hat(probe),
        "Suse" => on_suse(probe),
        "Arch" | "Alpine" => has_lost_its_modules(),
        family => Err(CallError::unsupported(format_args!("brine knows no sign of it on the {family} family"))),
    };
    answer.map_err(|error| error.within("cannot tell whether a reboot is required"))
}

/// Debian's own kernels write the flag only where unattended-upgrades is installed.
fn on_debian(probe: &Probe) -> Result<bool> {
    if is_flagged("reboot-required")? {
        return Ok(true);
    }
    let installed = bootable_kernels();
    if installed.is_empty() || is_container() {
        return Ok(false);
    }

    let running = running_kernel()?;
    let (number, flavour) = number_and_flavour(&running);
    if installed.contains(&running) {
        let is_newer = |release: &String| version::debian(number_and_flavour(release).0, number).is_gt();
        return Ok(installed.iter().any(is_newer) || has_newer_build(probe, &running)?);
    }
    if installed.iter().any(|release| number_and_flavour(release).1 == flavour) {
        return Ok(true);
    }
    // A hypervisor may supply the kernel, and then no reboot would change it.
    fail!("the running kernel, {running}, is unlike those installed: {}", installed.join(", "))
}

/// Debian may update a kernel under the same release. The running one says, for example, `#1 SMP Debian 6.1.38-1 (…)`.
fn has_newer_build(probe: &Probe, release: &str) -> Result<bool> {
    let banner = kernel::read("/proc/sys/kernel/version");
    let Some(running) = banner.split(' ').skip_while(|word| *word != "Debian").nth(1) else { return Ok(false) };
    let inventory = Packages::of(probe)?.inventory()?;
    let names = [format!("linux-image-{release}"), format!("linux-image-{release}-unsigned")];
    let mut builds = names.iter().filter_map(|name| inventory.installed.get(name)).flatten();
    Ok(builds.any(|build| version::debian(build, running).is_gt()))
}

fn on_red_hat(probe: &Probe) -> Result<bool> {
    let command = match ["dnf", "dnf5"].into_iter().find(|program| probe.which(program).is_some()) {
        Some(dnf) => Command::new(dnf).arg("needs-restarting"),
        None => Command::new("needs-restarting"),
    };
    let explained = |error: CallError| error.within("it takes needs-restarting, of dnf's plugins or yum-utils");
    let output = probe.inspect(&command.arg("-r")).map_err(explained)?;
    // Any error of dnf's has this status too.
    if output.status == 1 && output.text().contains("Reboot is required") {
        return Ok(true);
    }
    output.checked().map_err(explained)?;
    Ok(false)
}

fn on_suse(probe: &Probe) -> Result<bool> {
    if is_flagged("reboot-needed")? {
        return Ok(true);
    }
    let output = probe.inspect(&Command::new("zypper").args(["--non-interactive", "needs-rebooting"]))?;
    if output.status == ZYPPER_REBOOT_NEEDED {
        return Ok(true);
    }
    output.checked()?;
    Ok(false)
}

/// Arch and Alpine keep no old kernel beside its update.
fn has_lost_its_modules() -> Result<bool> {
    let installed = kernels_with_modules();
    if installed.is_empty() || is_container() {
        return Ok(false);
    }
    Ok(!installed.contains(&running_kernel()?))
}

fn is_flagged(name: &str) -> Result<bool> {
    for folder in ["/run", "/var/run"] {
        let flag = Path::new(folder).join(name);
        if flag.try_exists().context(|| format!("cannot look for {}", flag.display()))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn running_kernel() -> Result<String> {
    let path = "/proc/sys/kernel/osrelease";
    Ok(std::fs::read_to_string(path).context(|| format!("cannot read {path}"))?.trim_end().into())
}

/// A removed kernel may leave its folder behind, but not the `kernel` in it.
fn kernels_with_modules() -> Vec<String> {
    let mut releases = kernel::names_in(MODULES);
    releases.retain(|release| Path::new(MODULES).join(release).join("kernel").is_dir());
    releases
}

/// Modules may be installed without their kernel, so `/boot` decides wherever the images are kept there.
fn bootable_kernels() -> Vec<String> {
    let files = kernel::names_in("/boot");
    let images = files.iter().filter_map(|file| file.strip_prefix("vmlinuz-").or(file.strip_prefix("vmlinux-")));
    // A copy such as `vmlinuz-6.1.0.old` has no folder of modules.
    let releases: Vec<_> =
        images.filter(|release| Path::new(MODULES).join(release).is_dir()).map(String::from).collect();
    if releases.is_empty() { kernels_with_modules() } else { releases }
}

/// `6.1.0-13-cloud-amd64` is `6.1.0-13` and `cloud-amd64`.
fn number_and_flavour(release: &str) -> (&str, &str) {
    let mut cuts = release.match_indices('-').map(|(at, _)| (&release[..at], &release[at + 1..]));
    cuts.find(|(_, rest)| !rest.starts_with(|first: char| first.is_ascii_digit())).unwrap_or((release, ""))
}

/// The `virtual` grain will not do: it knows only some container managers, and a site may set it.
fn is_container() -> bool {
    let is_announced = kernel::read("/proc/1/environ").split('\0').any(|variable| variable.starts_with("container="));
    let is_openvz_guest = kernel::exists("/proc/vz") && !kernel::exists("/proc/bc");
    let marks = ["/run/systemd/container", "/run/.containerenv", "/.dockerenv"];
    is_announced || is_openvz_guest || marks.into_iter().any(kernel::exists)
}

#[cfg(test)]
mod tests {
    use super::number_and_flavour;

    #[test]
    fn a_release_is_a_number_and_a_flavour() {
        assert_eq!(number_and_flavour("6.1.0-13-cloud-amd64"), ("6.1.0-13", "cloud-amd64"));
        assert_eq!(number_and_flavour("6.12.38+deb13-amd64"), ("6.12.38+deb13", "amd64"));
        assert_eq!(number_and_flavour("6.6.31+rpt-rpi-2712"), ("6.6.31+rpt", "rpi-2712"));
        assert_eq!(number_and_flavour("6.8.0-45-generic-64k"), ("6.8.0-45", "generic-64k"));
        assert_eq!(number_and_flavour("6.9.1"), ("6.9.1", ""));
    }
}
