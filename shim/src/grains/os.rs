//! Which distribution this is, under the names that Salt gives them.

use std::collections::BTreeMap;

use brine_data::{Dict, Value, dict};

use crate::host::kernel::{self, assignments};

type Fields = BTreeMap<String, String>;

/// By the `ID` of os-release, where the `os` grain is not just the `NAME` without "Linux".
const NAMES: [(&str, &str); 14] = [
    ("rhel", "RedHat"),
    ("ol", "OEL"),
    ("amzn", "Amazon"),
    ("almalinux", "AlmaLinux"),
    ("cloudlinux", "CloudLinux"),
    ("scientific", "ScientificLinux"),
    ("virtuozzo", "Virtuozzo"),
    ("alinux", "Alinux"),
    ("photon", "VMware Photon OS"),
    ("archarm", "Arch ARM"),
    ("linuxmint", "Mint"),
    ("pop", "Pop"),
    ("void", "Void"),
    ("altlinux", "ALT"),
];

/// By `ID` or `ID_LIKE`.
const FAMILIES: [(&str, &[&str]); 5] = [
    ("Debian", &["debian", "ubuntu"]),
    ("Suse", &["suse", "opensuse", "sles"]),
    ("RedHat", &["rhel", "fedora", "centos", "amzn", "photon", "openEuler", "altlinux"]),
    ("Arch", &["arch", "archarm"]),
    ("Gentoo", &["gentoo"]),
];

pub fn collect() -> Dict {
    let release = ["/etc/os-release", "/usr/lib/os-release"].into_iter().find(|path| kernel::exists(path));
    let release = assignments(&release.map(kernel::read).unwrap_or_default());
    describe(&release, &assignments(&kernel::read("/etc/lsb-release")), || kernel::read("/etc/centos-release"))
}

fn describe(release: &Fields, lsb: &Fields, centos_release: impl FnOnce() -> String) -> Dict {
    let field = |key: &str| release.get(key).map_or("", String::as_str);
    let mut grains = lsb_grains(release, lsb);
    let lsb_grain = |name: &str| grains.get_str(name).unwrap_or_default().to_owned();
    let mut version = lsb_grain("lsb_distrib_release");
    let mut codename = lsb_grain("lsb_distrib_codename");
    let mut full_name = release.get("NAME").or(lsb.get("DISTRIB_ID")).map_or("Linux", |name| name.trim());
    let named = NAMES.iter().find(|(id, _)| *id == field("ID")).map(|(_, name)| name.to_string());
    let mut os = named.unwrap_or_else(|| full_name.replace(" GNU/Linux", "").replace(" Linux", ""));

    if field("CPE_NAME").split(':').any(|part| matches!(part, "suse" | "opensuse")) {
        os = "SUSE".into();
        full_name = if full_name == "openSUSE Leap" { "Leap" } else { full_name };
        version = release.get("SUSE_SUPPORT_PRODUCT_VERSION").cloned().unwrap_or(version);
    } else if full_name == "CentOS Linux" {
        let line = centos_release();
        version = line.split(' ').find(|word| word.starts_with(char::is_numeric)).map_or(version, String::from);
    } else if matches!(os.as_str(), "RedHat" | "Rocky" | "AlmaLinux") {
        let bracketed = codename.split_once('(').and_then(|(_, rest)| rest.split_once(')'));
        codename = bracketed.map_or(codename.clone(), |(inside, _)| inside.into());
        if os != "RedHat" {
            grains.insert("lsb_distrib_codename", &codename);
        }
    }

    let family = family_of(field("ID"), field("ID_LIKE")).unwrap_or(&os);
    grains.extend(dict! {
        "os" => &os, "os_family" => family, "osfullname" => full_name, "oscodename" => codename, "osrelease" => &version,
    });
    grains.extend(release_grains(&os, full_name, &version));
    grains
}

fn family_of(id: &str, like: &str) -> Option<&'static str> {
    let is_member = |members: &[&str]| members.contains(&id) || like.split(' ').any(|other| members.contains(&other));
    FAMILIES.iter().find(|(_, members)| is_member(members)).map(|(family, _)| *family)
}

/// From `/etc/lsb-release`, or on a host without one, from their like in os-release.
fn lsb_grains(release: &Fields, lsb: &Fields) -> Dict {
    if lsb.contains_key("DISTRIB_ID") {
        let fields = lsb.iter().filter(|(key, _)| key.starts_with("DISTRIB_"));
        return fields.map(|(key, value)| (format!("lsb_{}", key.to_lowercase()), value)).collect();
    }
    let codename = release.get("VERSION_CODENAME").or(release.get("PRETTY_NAME"));
    let stand_ins = [("id", release.get("NAME")), ("release", release.get("VERSION_ID")), ("codename", codename)];
    stand_ins.into_iter().filter_map(|(key, value)| Some((format!("lsb_distrib_{key}"), value?))).collect()
}

fn release_grains(os: &str, full_name: &str, version: &str) -> Dict {
    let typed = |part: &str| part.parse::<u64>().map_or_else(|_| Value::from(part), Value::from);
    let Some(major) = version.split('.').next().filter(|major| !major.is_empty()).map(typed) else {
        return Dict::new();
    };
    let finger = match os {
        "Debian" | "Raspbian" | "AlmaLinux" => format!("{os}-{major}"),
        "Ubuntu" | "Pop" | "NixOS" => format!("{full_name}-{version}"),
        _ => format!("{full_name}-{major}"),
    };
    let mut grains =
        dict! { "osrelease_info" => version.split('.').map(typed).collect::<Value>(), "osfinger" => finger };
    if major.as_i64().is_some() {
        grains.insert("osmajorrelease", major);
    }
    grains
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_each_distribution_as_salt_does() {
        let cases = brine_data::yaml::load(include_str!("distributions.yaml")).unwrap();
        for case in cases.as_items() {
            let file = |name: &str| case.get(name).map(Value::to_string).unwrap_or_default();
            let release = assignments(&file("os-release"));
            let lsb = assignments(&file("lsb-release"));
            let grains = describe(&release, &lsb, || file("centos-release"));
            let names = ["os", "os_family", "osfullname", "osrelease", "oscodename", "osfinger", "osmajorrelease"];
            let found: Value = names.iter().map(|name| grains.get(*name)).collect();
            assert_eq!(Some(&found), case.get("grains"));
        }
    }
}
