//! Compares the options that a state asks for with those that the kernel shows, which it spells in its own way.

use brine_data::{Dict, Value};
use brine_macros::Params;

use crate::host::{accounts, kernel};
use crate::modules::mount::Mount;

/// Options for `mount` and its helpers, which never reach the kernel's list, and those that it hides.
const UNSEEN: &str = "defaults auto noauto nofail nobootwait _netdev user users nouser owner group loop bind rbind \
    remount comment bg fg intr nointr soft retry actimeo port credentials password password2 pass secret secretfile \
    reconnect delay_connect nonempty transform_symlinks direct-io-mode backup-volfile-servers silent loud \
    newinstance norelatime nostrictatime iversion noiversion shared rshared slave rslave private rprivate unbindable \
    runbindable";
/// The first of each pair is shown only as the absence of the second.
const IMPLIED: [(&str, &str); 12] = [
    ("rw", "ro"),
    ("exec", "noexec"),
    ("suid", "nosuid"),
    ("dev", "nodev"),
    ("atime", "noatime"),
    ("diratime", "nodiratime"),
    ("async", "sync"),
    ("acl", "noacl"),
    ("nolazytime", "lazytime"),
    ("nomand", "mand"),
    ("symfollow", "nosymfollow"),
    ("inode32", "inode64"),
];
/// tmpfs leaves out these defaults.
const TMPFS_DEFAULTS: [&str; 4] = ["mode=1777", "uid=0", "gid=0", "huge=never"];
/// A size is rounded up to whole pages.
const PAGE_SIZES: [u64; 3] = [4 << 10, 16 << 10, 64 << 10];

/// The user's own additions to what is not compared.
#[derive(Clone, Params)]
pub struct Leniency {
    extra_mount_invisible_options: Vec<String>,
    extra_mount_invisible_keys: Vec<String>,
    extra_mount_ignore_fs_keys: Option<Dict>,
    extra_mount_translate_options: Option<Dict>,
    hidden_opts: Vec<String>,
}

impl Leniency {
    /// Those of `options` that the kernel does not show for this mount.
    pub fn unshown(&self, options: &[String], mount: &Mount) -> Vec<String> {
        let is_overridden =
            |position: usize| options[position + 1..].iter().any(|later| overrides(later, &options[position]));
        let in_force = options.iter().enumerate().filter(|(position, _)| !is_overridden(*position));
        in_force.map(|(_, option)| option).filter(|option| self.is_unshown(option, mount)).cloned().collect()
    }

    fn is_unshown(&self, option: &str, mount: &Mount) -> bool {
        let translated = self.extra_mount_translate_options.as_ref().and_then(|table| table.get_str(option));
        let option = as_shown(translated.unwrap_or(option));
        let key = key_of(&option);

        let for_type = self.extra_mount_ignore_fs_keys.iter().filter_map(|table| table.get(mount.fstype.as_str()));
        let of_state =
            self.extra_mount_invisible_options.iter().chain(&self.extra_mount_invisible_keys).chain(&self.hidden_opts);
        let mut unseen = of_state.flat_map(|list| list.split(',')).chain(UNSEEN.split_whitespace());
        let is_unseen = unseen.any(|unseen| unseen == key || as_shown(unseen) == option)
            || for_type.flat_map(Value::as_items).any(|ignored| ignored == key)
            || key.to_lowercase().starts_with("x-")
            || (key == "size" && mount.fstype == "ramfs");
        !is_unseen && !is_active(&option, mount)
    }
}

pub fn key_of(option: &str) -> &str {
    option.split('=').next().unwrap_or_default()
}

/// As `exec` does an earlier `noexec`, or one `size` another.
fn overrides(later: &str, earlier: &str) -> bool {
    let are_opposed = IMPLIED.iter().any(|pair| *pair == (later, earlier) || *pair == (earlier, later));
    let is_restricted = match later {
        "user" | "users" => matches!(earlier, "exec" | "suid" | "dev"),
        "owner" | "group" => matches!(earlier, "suid" | "dev"),
        _ => false,
    };
    are_opposed || is_restricted || (later.contains('=') && key_of(later) == key_of(earlier))
}

/// Whether the kernel, asked for this option, went on with the opposite or with another owner or mode.
pub fn is_refused(option: &str, mount: &Mount) -> bool {
    let is_flag = matches!(option, "rw" | "ro" | "exec" | "noexec" | "suid" | "nosuid" | "dev" | "nodev");
    is_flag || (mount.fstype == "tmpfs" && matches!(key_of(option), "mode" | "uid" | "gid"))
}

fn is_active(option: &str, mount: &Mount) -> bool {
    let option = as_shown(option);
    let has = |wanted: &str| mount.all_options().any(|shown| as_shown(shown) == wanted);
    let value_of = |key: &str| mount.all_options().find_map(|shown| shown.strip_prefix(key)?.strip_prefix('='));
    // Both of the kernel's lists count: a read-only bind mount sits on a writable file system.
    if let Some((_, opposite)) = IMPLIED.iter().find(|(implied, _)| *implied == option) {
        return !has(opposite);
    }
    match option.split_once('=') {
        None if option == "strictatime" => !has("relatime") && !has("noatime"),
        // `vers=4` is met by 4.2.
        Some(("vers", wanted)) => {
            has(&option) || value_of("vers").is_some_and(|shown| shown.starts_with(&format!("{wanted}.")))
        }
        Some(("size", wanted)) => has_size(wanted, value_of("size"), mount),
        Some((key, _)) if mount.fstype == "tmpfs" && TMPFS_DEFAULTS.contains(&&*option) => {
            has(&option) || value_of(key).is_none()
        }
        _ => has(&option),
    }
}

/// `wanted` may be a share of the memory, such as `25%`.
fn has_size(wanted: &str, shown: Option<&str>, mount: &Mount) -> bool {
    let wanted = match wanted.strip_suffix('%') {
        Some(share) => share.parse::<u64>().ok().and_then(|share| Some(memory()?.checked_mul(share)? / 100)),
        None => scaled(wanted),
    };
    let is_rounded =
        |wanted: u64, shown: u64| PAGE_SIZES.iter().any(|page| wanted.checked_next_multiple_of(*page) == Some(shown));
    match (wanted, shown.and_then(scaled)) {
        (Some(wanted), Some(shown)) => is_rounded(wanted, shown),
        // Half of the memory is the default.
        (Some(wanted), None) => mount.fstype == "tmpfs" && memory().is_some_and(|memory| memory / 2 == wanted),
        (None, _) => false,
    }
}

fn memory() -> Option<u64> {
    let report = kernel::read("/proc/meminfo");
    let (_, total) = kernel::fields(&report).find(|(key, _)| *key == "MemTotal")?;
    total.trim_end_matches(" kB").parse::<u64>().ok()?.checked_mul(1024)
}

/// The number that `2048`, `2k` or `1G` stands for.
fn scaled(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "k", "m", "g", "t", "p"].iter().position(|known| known.eq_ignore_ascii_case(unit))?;
    number.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

/// One spelling for all those of an option.
pub fn as_shown(option: &str) -> String {
    let Some((key, value)) = option.split_once('=') else {
        return if matches!(option, "tcp" | "udp") { format!("proto={option}") } else { option.into() };
    };
    let is_number = value.parse::<u32>().is_ok();
    let respelled = match (key, value) {
        ("nfsvers", _) => return format!("vers={value}"),
        ("size" | "nr_inodes" | "pagesize" | "min_size", _) => scaled(value).map(|number| number.to_string()),
        ("uid", _) if !is_number => accounts::user(value).map(|user| user.uid.to_string()),
        ("gid", _) if !is_number => accounts::group(value).map(|group| group.gid.to_string()),
        ("hidepid", "1") => Some("noaccess".into()),
        ("hidepid", "2") => Some("invisible".into()),
        ("hidepid", "4") => Some("ptraceable".into()),
        // What follows is a password.
        ("username", _) => value.split('%').next().map(String::from),
        _ if key.ends_with("mode") || key.ends_with("mask") => Some(value.trim_start_matches('0').into()),
        _ => None,
    };
    format!("{key}={}", respelled.as_deref().unwrap_or(value.trim_matches('"')))
}
