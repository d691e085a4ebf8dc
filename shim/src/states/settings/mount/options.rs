//! Compares the options that a state asks for with those that the kernel shows, which it spells in its own way.

use brine_data::{Dict, Value};
use brine_macros::Params;

use crate::host::accounts;
use crate::host::mounts::Mount;

/// Options for `mount` and its helpers, which never reach the kernel's list.
const UNSEEN: &str = "defaults auto noauto nofail nobootwait _netdev user users nouser owner group loop bind rbind remount \
    comment bg fg intr nointr soft retry actimeo port credentials password pass secretfile reconnect delay_connect \
    nonempty transform_symlinks direct-io-mode backup-volfile-servers";
/// Shown only when they are off.
const IMPLIED: [(&str, &str); 7] = [
    ("exec", "noexec"),
    ("suid", "nosuid"),
    ("dev", "nodev"),
    ("atime", "noatime"),
    ("diratime", "nodiratime"),
    ("async", "sync"),
    ("acl", "noacl"),
];
/// tmpfs leaves out these defaults.
const TMPFS_DEFAULTS: [&str; 3] = ["mode=1777", "uid=0", "gid=0"];

/// The user's own additions to what is not compared.
#[derive(Params)]
pub struct Leniency {
    extra_mount_invisible_options: Vec<String>,
    extra_mount_invisible_keys: Vec<String>,
    extra_mount_ignore_fs_keys: Option<Dict>,
    extra_mount_translate_options: Option<Dict>,
    hidden_opts: Vec<String>,
}

impl Leniency {
    pub fn is_missing(&self, option: &str, mount: &Mount) -> bool {
        let translated = self.extra_mount_translate_options.as_ref().and_then(|table| table.get_str(option));
        let option = as_shown(translated.unwrap_or(option));
        let key = option.split('=').next().unwrap_or_default();
        let for_type = self.extra_mount_ignore_fs_keys.iter().filter_map(|table| table.get(mount.fstype.as_str()));
        let own =
            self.extra_mount_invisible_options.iter().chain(&self.extra_mount_invisible_keys).chain(&self.hidden_opts);
        let is_unseen =
            own.flat_map(|list| list.split(',')).chain(UNSEEN.split_whitespace()).any(|it| it == key || it == option)
                || for_type.flat_map(Value::as_items).any(|ignored| ignored == key)
                || key.to_lowercase().starts_with("x-")
                || (key == "size" && (option.ends_with('%') || mount.fstype == "ramfs"));
        !is_unseen && !is_active(&option, mount)
    }
}

pub fn is_active(option: &str, mount: &Mount) -> bool {
    let option = as_shown(option);
    let has = |wanted: &str| mount.all_options().any(|shown| as_shown(shown) == wanted);
    let has_prefix = |prefix: &str| mount.all_options().any(|shown| shown.starts_with(prefix));
    match (IMPLIED.iter().find(|(on, _)| *on == option), option.split_once('=')) {
        (Some((_, off)), _) => !has(off),
        // A read-only bind mount sits on a writable file system.
        _ if option == "rw" => !has("ro"),
        (_, Some(("vers", _))) => has(&option) || has_prefix(&format!("{option}.")),
        (_, Some((key, _))) if mount.fstype == "tmpfs" && TMPFS_DEFAULTS.contains(&&*option) => {
            !has_prefix(&format!("{key}="))
        }
        _ => has(&option),
    }
}

fn as_shown(option: &str) -> String {
    let kilobytes = |size: &str| {
        let (number, unit) = size.split_at(size.find(|c: char| !c.is_ascii_digit()).unwrap_or(size.len()));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| known.eq_ignore_ascii_case(unit))?;
        Some(number.parse::<u64>().ok()?.checked_mul(1 << (10 * power))?.div_ceil(4096) * 4)
    };
    let respelled = match option.split_once('=') {
        None => matches!(option, "tcp" | "udp").then(|| format!("proto={option}")),
        Some(("size", size)) => kilobytes(size).map(|size| format!("size={size}k")),
        Some(("nfsvers", version)) => Some(format!("vers={version}")),
        Some(("uid", name)) => accounts::user(name).map(|user| format!("uid={}", user.uid)),
        Some(("gid", name)) => accounts::group(name).map(|group| format!("gid={}", group.gid)),
        Some((key, bits)) if key.ends_with("mode") => Some(format!("{key}={}", bits.trim_start_matches('0'))),
        _ => None,
    };
    respelled.unwrap_or_else(|| option.into())
}
