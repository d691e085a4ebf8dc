//! A user's groups as `/etc/group` has them, where it is certain that `id` would say the same.

use std::io::ErrorKind;

use super::kernel;

/// Whatever answers here may know of other groups.
const CACHE_DAEMON: &str = "/var/run/nscd/socket";
/// Where systemd's NSS module finds the services that it asks.
const USERDB_SERVICES: &str = "/run/systemd/userdb";
/// Dynamic users have no further groups, and the other three only pass on what the rest know.
const SERVICES_WITHOUT_MEMBERS: [&str; 4] =
    ["io.systemd.DynamicUser", "io.systemd.Multiplexer", "io.systemd.NameServiceSwitch", "io.systemd.DropIn"];
/// Where that module finds records in files.
const USERDB_FOLDERS: [&str; 6] =
    ["/etc/userdb", "/run/userdb", "/run/host/userdb", "/usr/local/lib/userdb", "/usr/lib/userdb", "/lib/userdb"];

/// The ids of the groups that list the user. `None` where only the host's C library can tell.
pub fn from_file(user: &str) -> Option<Vec<u32>> {
    if kernel::exists(CACHE_DAEMON) || !has_only_the_file(&kernel::read("/etc/nsswitch.conf")) {
        return None;
    }
    let mut ids = Vec::new();
    for line in std::fs::read_to_string("/etc/group").ok()?.split('\n').filter(|line| !line.is_empty()) {
        // C libraries differ on comments, on spaces and on the entries of NIS.
        if line.starts_with(['#', '+', '-']) || line.bytes().any(|byte| byte <= b' ') {
            return None;
        }
        let [_name, _password, gid, members] = line.split(':').collect::<Vec<_>>()[..] else { return None };
        let gid = gid.parse().ok()?;
        if members.split(',').any(|member| member == user) && !ids.contains(&gid) {
            ids.push(gid);
        }
    }
    Some(ids)
}

fn has_only_the_file(nsswitch: &str) -> bool {
    let mut names_groups = false;
    for line in nsswitch.lines() {
        let words: Vec<_> = line.split([':', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        let [database, sources @ ..] = &words[..] else { continue };
        if !database.eq_ignore_ascii_case("group") && !database.eq_ignore_ascii_case("initgroups") {
            continue;
        }
        match sources {
            ["files"] => {}
            ["files", "systemd"] | ["files", "[SUCCESS=merge]", "systemd"] if systemd_adds_none() => {}
            _ => return false,
        }
        names_groups |= *database == "group";
    }
    names_groups
}

fn systemd_adds_none() -> bool {
    holds_only(USERDB_SERVICES, &SERVICES_WITHOUT_MEMBERS)
        && USERDB_FOLDERS.iter().all(|folder| holds_only(folder, &[]))
}

/// False for a folder that cannot be read.
fn holds_only(folder: &str, names: &[&str]) -> bool {
    match std::fs::read_dir(folder) {
        Ok(mut entries) => {
            entries.all(|entry| entry.is_ok_and(|entry| names.iter().any(|name| entry.file_name() == *name)))
        }
        Err(error) => error.kind() == ErrorKind::NotFound,
    }
}
