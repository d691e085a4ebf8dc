//! Where it is certain that `id` and `getent` know no more than the files in `/etc`, and so need not be started.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::kernel;
use super::process::search;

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
pub fn groups_from_file(user: &str) -> Option<Vec<u32>> {
    let is_fit = |sources: &[&str]| match sources {
        ["files", "systemd"] | ["files", "[SUCCESS=merge]", "systemd"] => systemd_adds_none(),
        other => other == ["files"],
    };
    if !all_sources("group", Some("initgroups"), &is_fit) {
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

/// Whether `passwd` or `group` has no source but its file. systemd's module makes up accounts, so it counts as one.
pub fn getent_reads_only_file(database: &str) -> bool {
    // A wrapper of the administrator's may know more.
    let is_systems_own = |path: PathBuf| path == Path::new("/usr/bin/getent") && is_compiled(&path);
    all_sources(database, None, &|sources| sources == ["files"])
        && search(Path::new("getent"), std::env::var("PATH").ok().as_ref()).is_some_and(is_systems_own)
}

fn is_compiled(program: &Path) -> bool {
    let mut start = [0; 4];
    File::open(program).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"\x7fELF"
}

/// Whether nsswitch.conf names the database, with fit sources there and in the one that may stand in for it.
fn all_sources(database: &str, stand_in: Option<&str>, is_fit: &dyn Fn(&[&str]) -> bool) -> bool {
    let mut is_named = false;
    for line in kernel::read("/etc/nsswitch.conf").lines() {
        let words: Vec<_> = line.split([':', ' ', '\t']).filter(|word| !word.is_empty()).collect();
        let [name, sources @ ..] = &words[..] else { continue };
        let counts = stand_in.into_iter().chain([database]).any(|wanted| name.eq_ignore_ascii_case(wanted));
        if counts && !is_fit(sources) {
            return false;
        }
        is_named |= *name == database;
    }
    is_named && !kernel::exists(CACHE_DAEMON)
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
