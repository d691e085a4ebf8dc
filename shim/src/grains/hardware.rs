//! Processors, memory, disks and firmware.

use brine_data::{Dict, dict};

use super::texts;
use crate::host::kernel::{self, fields};

/// Each grain, with its file in `/sys/class/dmi/id`.
const FIRMWARE: [(&str, &str); 8] = [
    ("biosversion", "bios_version"),
    ("biosvendor", "bios_vendor"),
    ("biosreleasedate", "bios_date"),
    ("boardname", "board_name"),
    ("productname", "product_name"),
    ("manufacturer", "sys_vendor"),
    ("serialnumber", "product_serial"),
    ("uuid", "product_uuid"),
];

pub fn collect() -> Dict {
    let processors = kernel::read("/proc/cpuinfo");
    let memory = kernel::read("/proc/meminfo");
    let processor = |keys: &[&str]| fields(&processors).find(|(key, _)| keys.contains(key)).map(|(_, value)| value);
    let megabytes = |wanted: &str| {
        let size = fields(&memory).find(|(key, _)| *key == wanted).map_or("", |(_, size)| size);
        size.trim_end_matches(" kB").parse::<u64>().unwrap_or_default() / 1024
    };
    let mut grains = dict! {
        "num_cpus" => fields(&processors).filter(|(key, _)| *key == "processor").count(),
        "cpu_model" => processor(&["model name", "cpu"]).or(processor(&["vendor_id"])).unwrap_or("Unknown"),
        "cpu_flags" => texts(processor(&["flags", "Features"]).unwrap_or_default().split_whitespace()),
        "mem_total" => megabytes("MemTotal"),
        "swap_total" => megabytes("SwapTotal"),
        "disks" => disks("1"),
        "ssds" => disks("0"),
        "efi" => kernel::exists("/sys/firmware/efi"),
        "efi-secure-boot" => secure_boot(),
    };
    if kernel::exists("/sys/class/dmi/id") {
        for (grain, file) in FIRMWARE {
            grains.insert(grain, firmware(file));
        }
    }
    grains
}

pub fn firmware(file: &str) -> String {
    kernel::read(format!("/sys/class/dmi/id/{file}"))
}

/// `rotational` is the kernel's flag: 1 for a spinning disk and 0 for a solid-state one.
fn disks(rotational: &str) -> Vec<String> {
    let is_real = |name: &String| kernel::exists(format!("/sys/block/{name}/device"));
    let is_of_kind = |name: &String| kernel::read(format!("/sys/block/{name}/queue/rotational")) == rotational;
    kernel::names_in("/sys/block").into_iter().filter(is_real).filter(is_of_kind).collect()
}

fn secure_boot() -> bool {
    let variable = std::fs::read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c");
    variable.is_ok_and(|bytes| bytes.last() == Some(&1))
}
