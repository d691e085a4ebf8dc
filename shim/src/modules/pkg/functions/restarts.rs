//! The services that still run code which an upgrade has replaced.

use std::collections::BTreeSet;
use std::io;

use brine_macros::function;
use brine_wire::{CallError, Context, Result, fail};
use rustix::io::Errno;

use crate::Probe;
use crate::host::{files, kernel};
use crate::registry::module;

module!(Function "pkg": services_need_restart);

/// How the names begin of what programs make and delete as they run: shared memory, devices and temporary files.
const TRANSIENT: [&str; 10] =
    ["/memfd:", "/SYSV", "/anon_hugepage", "/[aio]", "/dev/", "/run/", "/var/run/", "/tmp/", "/var/tmp/", "/proc/"];

/// The hierarchies of cgroups that systemd may use. That of version 2 has no name.
const VERSION_1: &str = "name=systemd:";
const VERSION_2: &str = ":";

/// List the systemd services that still run a program or a library which has been replaced or deleted.
#[function(reads_only)]
fn services_need_restart(_probe: &Probe) -> Result<Vec<String>> {
    if !kernel::booted_with_systemd() {
        return Err(CallError::unsupported(
            "only systemd tells which service a process belongs to, and it is not running",
        ));
    }
    if !files::is_root() {
        fail!("only root can see the code that every service runs");
    }
    let tree = Tree::of_init(&read(1, "cgroup")?).context(|| "cannot find systemd's cgroup in /proc/1/cgroup")?;

    let mut has_seen_a_service = false;
    let mut services = BTreeSet::new();
    for pid in kernel::names_in("/proc").iter().filter_map(|name| name.parse::<u32>().ok()) {
        let cgroups = read(pid, "cgroup")?;
        let Some(service) = tree.place(&cgroups).and_then(service_of) else { continue };
        has_seen_a_service = true;
        if !services.contains(service) && runs_stale_code(pid).map_err(|error| error.within(service))? {
            services.insert(service.to_owned());
        }
    }
    // The journal, at least, always runs.
    if !has_seen_a_service {
        fail!("the cgroups in /proc show no process of any service");
    }
    Ok(services.into_iter().collect())
}

/// Where systemd keeps its units among the cgroups.
struct Tree {
    /// What stands between the number and the path in `/proc/PID/cgroup`.
    hierarchy: &'static str,
    /// In a container, the tree may begin below the hierarchy's root.
    top: String,
}

impl Tree {
    /// Both versions of cgroups may be mounted. systemd uses version 2 if it has moved itself to `init.scope` there.
    fn of_init(cgroups: &str) -> Option<Self> {
        if let Some(top) = path_in(cgroups, VERSION_2).and_then(|path| path.strip_suffix("/init.scope")) {
            return Some(Self { hierarchy: VERSION_2, top: top.into() });
        }
        let top = path_in(cgroups, VERSION_1)?.trim_end_matches("/init.scope");
        Some(Self { hierarchy: VERSION_1, top: top.into() })
    }

    /// A process's path below the top.
    fn place<'c>(&self, cgroups: &'c str) -> Option<&'c str> {
        path_in(cgroups, self.hierarchy)?.strip_prefix(&self.top)
    }
}

fn path_in<'c>(cgroups: &'c str, hierarchy: &str) -> Option<&'c str> {
    cgroups.lines().find_map(|line| line.split_once(':')?.1.strip_prefix(hierarchy))
}

/// A user's own manager counts as none, since its restart would end all that the user runs.
fn service_of(cgroup: &str) -> Option<&str> {
    let unit = cgroup.split('/').find(|part| !part.is_empty() && !part.ends_with(".slice"))?;
    // systemd puts an underscore before a name that could clash with a file of the kernel's.
    let unit = unit.strip_prefix('_').unwrap_or(unit);
    unit.strip_suffix(".service").filter(|name| !name.starts_with("user@"))
}

fn runs_stale_code(pid: u32) -> Result<bool> {
    let link = format!("/proc/{pid}/exe");
    let program = unless_ended(std::fs::read_link(&link)).context(|| format!("cannot read {link}"))?;
    if is_stale(&program.to_string_lossy()) {
        return Ok(true);
    }
    Ok(read(pid, "maps")?.lines().filter_map(executable_file).any(is_stale))
}

/// From a line of `maps`: addresses, permissions, offset, device, inode and path. Data is not executable.
fn executable_file(line: &str) -> Option<&str> {
    let mut fields = line.splitn(6, ' ');
    let permissions = fields.nth(1)?;
    let path = fields.nth(3)?.trim_start();
    permissions.contains('x').then_some(path)
}

fn is_stale(shown: &str) -> bool {
    let Some(path) = shown.strip_suffix(" (deleted)") else { return false };
    // The kernel calls a file that never had a name `#INODE`.
    let is_nameless = path.rsplit_once("/#").is_some_and(|(_, inode)| inode.parse::<u64>().is_ok());
    !is_nameless && !TRANSIENT.iter().any(|start| path.starts_with(start))
}

fn read(pid: u32, name: &str) -> Result<String> {
    let path = format!("/proc/{pid}/{name}");
    let bytes = unless_ended(std::fs::read(&path)).context(|| format!("cannot read {path}"))?;
    Ok(String::from_utf8_lossy(&bytes).into())
}

/// A process that has ended runs nothing. Any other error would leave the answer incomplete.
fn unless_ended<T: Default>(outcome: io::Result<T>) -> io::Result<T> {
    match outcome {
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::NOENT | Errno::SRCH)) => Ok(T::default()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::{Tree, service_of};

    fn service<'c>(of_init: &str, of_process: &'c str) -> Option<&'c str> {
        service_of(Tree::of_init(of_init)?.place(of_process)?)
    }

    #[test]
    fn a_process_belongs_to_the_first_unit_below_the_slices() {
        let init = "0::/init.scope";
        assert_eq!(service(init, "0::/system.slice/system-getty.slice/getty@tty1.service"), Some("getty@tty1"));
        assert_eq!(service(init, "0::/system.slice/systemd-udevd.service/udev"), Some("systemd-udevd"));
        assert_eq!(service(init, "0::/system.slice/_cpu.service"), Some("cpu"));
        assert_eq!(service(init, "0::/system.slice/docker-1f.scope/system.slice/cron.service"), None);
        assert_eq!(service(init, "0::/user.slice/user-0.slice/user@0.service/app.slice/dbus.service"), None);
        assert_eq!(service(init, init), None);
    }

    #[test]
    fn the_hierarchy_is_the_one_that_systemd_uses() {
        let cron = Some("cron");
        assert_eq!(service("1:name=systemd:/", "2:cpu:/\n1:name=systemd:/system.slice/cron.service"), cron);
        assert_eq!(service("1:name=systemd:/\n0::/init.scope", "1:name=systemd:/\n0::/cron.service"), cron);
        assert_eq!(service("1:name=systemd:/lxc/a/init.scope\n0::/", "1:name=systemd:/lxc/a/cron.service\n0::/"), cron);
    }
}
