//! Whether the host is a container, a virtual machine or neither.

use brine_data::{Dict, dict};

use super::hardware::firmware;
use crate::host::kernel;

/// The `virtual` grain, and `virtual_subtype` if there is one.
type Kind = (&'static str, Option<&'static str>);

/// By a part of the firmware's vendor and product names.
const HYPERVISORS: [(&str, Kind); 16] = [
    ("VirtualBox", ("VirtualBox", None)),
    ("VMware", ("VMware", None)),
    ("Microsoft Corporation Virtual Machine", ("VirtualPC", None)),
    ("Google", ("gce", None)),
    ("Amazon EC2", ("Nitro", Some("Amazon EC2"))),
    ("RHEV", ("kvm", Some("rhev"))),
    ("oVirt", ("kvm", Some("ovirt"))),
    ("HVM domU", ("xen", Some("Xen HVM DomU"))),
    ("Parallels", ("Parallels", None)),
    ("BHYVE", ("bhyve", None)),
    ("KVM", ("kvm", None)),
    ("QEMU", ("kvm", None)),
    ("Bochs", ("kvm", None)),
    ("OpenStack", ("kvm", None)),
    ("Droplet", ("kvm", None)),
    ("vServer", ("kvm", None)),
];

pub fn collect() -> Dict {
    let (kind, subtype) = container().or_else(machine).unwrap_or(("physical", None));
    let mut grains = dict! { "virtual" => kind };
    if let Some(subtype) = subtype {
        grains.insert("virtual_subtype", subtype);
    }
    grains
}

fn container() -> Option<Kind> {
    let environment = kernel::read("/proc/1/environ");
    let announced = environment.split('\0').find_map(|variable| variable.strip_prefix("container="));
    let manager = announced.map_or_else(|| kernel::read("/run/systemd/container"), String::from);
    if manager == "lxc" || manager == "lxc-libvirt" {
        Some(("container", Some("LXC")))
    } else if manager == "systemd-nspawn" {
        Some(("systemd-nspawn", None))
    } else if manager == "podman" || kernel::exists("/run/.containerenv") {
        Some(("container", Some("Podman")))
    } else if manager == "docker" || kernel::exists("/.dockerenv") {
        Some(("container", Some("Docker")))
    } else if kernel::exists("/proc/vz/version") {
        Some(("openvzhn", None))
    } else if kernel::exists("/proc/vz/veinfo") {
        Some(("openvzve", None))
    } else {
        None
    }
}

fn machine() -> Option<Kind> {
    let names = format!("{} {}", firmware("sys_vendor"), firmware("product_name"));
    if let Some((_, kind)) = HYPERVISORS.iter().find(|(part, _)| names.contains(part)) {
        // EC2's bare machines have the same vendor as its virtual ones.
        return if names.ends_with(".metal") { None } else { Some(*kind) };
    }
    if kernel::read("/sys/hypervisor/type") == "xen" {
        let controls = kernel::read("/proc/xen/capabilities").contains("control_d");
        return Some(("xen", Some(if controls { "Xen Dom0" } else { "Xen PV DomU" })));
    }
    let clocks = kernel::read("/sys/devices/system/clocksource/clocksource0/available_clocksource");
    clocks.contains("kvm-clock").then_some(("kvm", None))
}
