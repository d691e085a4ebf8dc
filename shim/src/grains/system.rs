//! The kernel, the init system, and the process that brine runs as.

use std::io::Read;

use brine_data::{Dict, Value, dict};
use sha2::{Digest, Sha256};

use super::{Collector, texts};
use crate::SALT_VERSION;
use crate::host::files::{group_name, user_name};
use crate::host::kernel::{self, assignments};
use crate::host::process::{system_output, system_program};

pub fn collect(collector: &mut Collector, id: &str) {
    let uname = rustix::system::uname();
    let machine = uname.machine().to_string_lossy();
    let is_debian = collector.grains.known.get_str("os_family") == Some("Debian");
    let (major, minor) = SALT_VERSION;
    let digest = Sha256::digest(id);
    let architecture = if is_debian { debian_architecture() } else { None };
    collector.add(dict! {
        "kernel" => uname.sysname().to_string_lossy(),
        "kernelrelease" => uname.release().to_string_lossy(),
        "kernelversion" => uname.version().to_string_lossy(),
        "kernelparams" => kernel_parameters(),
        "nodename" => uname.nodename().to_string_lossy(),
        "cpuarch" => &*machine,
        "osarch" => architecture.unwrap_or(&machine),
        "init" => init(),
        "saltversion" => format!("{major}.{minor}"),
        "saltversioninfo" => vec![major, minor],
        "saltpath" => std::env::current_exe().ok().and_then(|shim| shim.parent().map(Value::from)),
        "server_id" => digest.last_chunk().map(|low| u32::from_be_bytes(*low) & 0x7fff_ffff),
        "master" => "salt",
        "ps" => "ps -efHww",
        "transactional" => system_program("transactional-update").is_some(),
    });
    collector.add(process());

    let machine_id = ["/etc/machine-id", "/var/lib/dbus/machine-id"].into_iter().find(|path| kernel::exists(path));
    if let Some(path) = machine_id {
        collector.add(dict! { "machine_id" => kernel::read(path) });
    }
    if system_program("selinuxenabled").is_some() {
        collector.add(dict! { "selinux" => selinux() });
    }
    if system_program("systemctl").is_some() {
        collector.add_slow(&["systemd"], || dict! { "systemd" => systemd() });
    }
    if let Some(python) = system_program("python3") {
        collector.add(dict! { "pythonexecutable" => python });
        collector.add_slow(&["pythonversion"], || dict! { "pythonversion" => python_version() });
    }
}

fn process() -> Dict {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    let uid = rustix::process::geteuid().as_raw();
    let gid = rustix::process::getegid().as_raw();
    let path = variable("PATH").unwrap_or_default();
    let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable).unwrap_or_else(|| "C.UTF-8".into());
    let (language, encoding) = locale.split_once('.').unwrap_or((&locale, "UTF-8"));
    dict! {
        "uid" => uid,
        "gid" => gid,
        "username" => user_name(uid),
        "groupname" => group_name(gid),
        "pid" => std::process::id(),
        "cwd" => std::env::current_dir().ok(),
        "shell" => variable("SHELL").unwrap_or_else(|| "/bin/sh".into()),
        "systempath" => texts(path.split(':')),
        "path" => &path,
        "locale_info" => dict! {
            "defaultlanguage" => if language == "C" { "en_US" } else { language },
            "defaultencoding" => encoding,
            "detectedencoding" => encoding.to_lowercase(),
            "timezone" => time_zone(),
        },
    }
}

fn time_zone() -> String {
    let zone = jiff::tz::TimeZone::tzif("local", &std::fs::read("/etc/localtime").unwrap_or_default());
    zone.map_or_else(|_| "UTC".into(), |zone| zone.to_offset_info(jiff::Timestamp::now()).abbreviation().into())
}

fn kernel_parameters() -> Value {
    let words = shell_words::split(&kernel::read("/proc/cmdline")).unwrap_or_default();
    let pair = |word: &String| match word.split_once('=') {
        Some((key, value)) => vec![Value::from(key), value.into()],
        None => vec![Value::from(word), Value::None],
    };
    words.iter().map(pair).collect()
}

/// Goes by the header of dpkg itself, since a 64-bit kernel may run a 32-bit system.
fn debian_architecture() -> Option<&'static str> {
    let mut header = [0; 40];
    std::fs::File::open("/usr/bin/dpkg").ok()?.read_exact(&mut header).ok()?;
    // In an ELF header, `e_machine` is at 18, and for 32 bits `e_flags` is at 36.
    let hard_float = header[37] & 4 != 0;
    Some(match (header[18], header[19]) {
        (3, 0) => "i386",
        (62, 0) => "amd64",
        (40, 0) if hard_float => "armhf",
        (40, 0) => "armel",
        (183, 0) => "arm64",
        (21, 0) => "ppc64el",
        _ => return None,
    })
}

fn init() -> &'static str {
    if kernel::booted_with_systemd() {
        return "systemd";
    }
    let first = kernel::read("/proc/1/comm");
    let named = ["supervisord", "dumb-init", "tini", "runit"].into_iter().find(|name| *name == first);
    let is_sysv = || first == "init" && kernel::exists("/run/initctl");
    named.unwrap_or_else(|| if is_sysv() { "sysvinit" } else { "unknown" })
}

fn selinux() -> Dict {
    let is_configured = !assignments(&kernel::read("/etc/selinux/config")).is_empty();
    let enforced = match kernel::read("/sys/fs/selinux/enforce").as_str() {
        "1" if is_configured => "Enforcing",
        "0" if is_configured => "Permissive",
        _ => "Disabled",
    };
    dict! { "enabled" => enforced != "Disabled", "enforced" => enforced }
}

fn systemd() -> Dict {
    let said = system_output("systemctl", &["--version"]).unwrap_or_default();
    dict! { "version" => said.split_whitespace().nth(1), "features" => said.lines().nth(1) }
}

fn python_version() -> Option<Value> {
    let said = system_output("python3", &["-c", "import sys; print(*sys.version_info)"])?;
    Some(said.split(' ').map(|part| part.parse::<u32>().map_or_else(|_| Value::from(part), Value::from)).collect())
}
