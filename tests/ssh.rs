//! Drives the real `brine` over real SSH, against servers that each test starts. It needs no root and no sshd.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers fail a test by panicking, as tests do")]

#[path = "ssh_server/project.rs"]
mod project;
mod ssh_server;

#[path = "ssh_server/lying_shim.rs"]
mod lying_shim;

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use brine_wire::READY_MARKER;
use project::Project;
use serde_json::json;
use ssh_server::{PASSWORD, Server, new_key};

fn cached_shim(server: &Server) -> PathBuf {
    let folder = server.home().join(format!(".cache/brine-{}", rustix::process::geteuid().as_raw()));
    let mut files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.find(|path| path.file_name().unwrap().to_string_lossy().starts_with("shim-")).unwrap()
}

#[test]
fn a_key_or_a_password_logs_in_and_a_wrong_password_is_not_shown() {
    let project = Project::new();
    let server = project.host("keyed", None);
    project.list("password", &server, &format!("passwd: {PASSWORD}"));
    project.list("wrong", &server, "passwd: battery staple");
    let run = project.brine(&["-l", "debug", "*", "test.ping"]);
    assert_eq!((&run.hosts["keyed"], &run.hosts["password"]), (&json!(true), &json!(true)), "{}", run.printed);
    run.assert_host_failed("wrong", &["permission denied", "tester@127.0.0.1"]);
    assert!(!run.printed.contains(PASSWORD) && !run.printed.contains("battery staple"));
}

#[test]
fn an_unknown_host_key_is_refused_until_it_is_accepted() {
    let project = Project::new();
    let server = project.stranger("web", None);
    project.brine(&["web", "-r", "touch ran"]).assert_host_failed("web", &["not in known_hosts", "-i"]);
    assert!(!server.home().join("ran").exists());
    assert_eq!(project.brine(&["-i", "web", "-r", "true"]).status, 0);
    assert_eq!(project.brine(&["web", "-r", "echo known"]).hosts["web"]["stdout"], "known\n");
}

#[test]
fn a_changed_host_key_stops_the_host_even_when_new_keys_are_accepted() {
    let project = Project::new();
    let server = project.stranger("web", None);
    project.trust(&server, new_key().public_key());
    project.brine(&["-i", "web", "-r", "touch ran"]).assert_host_failed("web", &["has changed", "known_hosts line 1"]);
    assert!(!server.home().join("ran").exists());
}

#[test]
fn the_shim_is_uploaded_once_and_again_when_it_is_damaged() {
    let project = Project::new();
    let server = project.host("web", None);
    let ping = || assert_eq!(project.brine(&["web", "test.ping"]).hosts, json!({"web": true}));
    ping();
    let shim = cached_shim(&server);
    let inode = shim.metadata().unwrap().ino();
    let whole = fs::read(&shim).unwrap();
    ping();
    assert_eq!(shim.metadata().unwrap().ino(), inode);

    let mut damaged = whole.clone();
    let copy = shim.with_file_name("copy");
    damaged[whole.len() / 2] ^= 1;
    fs::write(&copy, damaged).unwrap();
    fs::set_permissions(&copy, shim.metadata().unwrap().permissions()).unwrap();
    fs::rename(copy, &shim).unwrap();
    ping();
    assert!(fs::read(&shim).unwrap() == whole);
}

#[test]
fn wipe_removes_what_brine_put_there_and_nothing_else() {
    let project = Project::new();
    let server = project.host("web", None);
    assert_eq!(project.brine(&["web", "cmd.run", "touch ~/.cache/theirs"]).status, 0);
    assert_eq!(project.brine(&["--wipe", "web", "test.ping"]).hosts, json!({"web": true}));
    let left: Vec<_> = fs::read_dir(server.home().join(".cache")).unwrap().map(|e| e.unwrap().file_name()).collect();
    assert_eq!(left, ["theirs"]);
}

#[test]
fn states_apply_on_one_host_while_another_fails() {
    let project = Project::new();
    let server = project.host("web", None);
    let _broken = project.host("broken", Some("echo no shell here >&2; exit 1".into()));
    let motd = server.home().join("motd");
    project.append("states/motd.j2", "welcome to {{ grains['id'] }}\n");
    let state = format!("{}: {{file.managed: [source: 'salt://motd.j2', template: jinja]}}", motd.display());
    project.append("states/motd.sls", &state);
    project.brine(&["*", "state.apply", "motd"]).assert_host_failed("broken", &["status 1", "no shell here"]);
    assert_eq!(fs::read_to_string(&motd).unwrap(), "welcome to web\n");

    let again = project.brine(&["web", "state.apply", "motd"]);
    let result = again.hosts["web"].as_object().unwrap().values().next().unwrap();
    assert_eq!((again.status, &result["result"], &result["changes"]), (0, &json!(true), &json!({})));
}

#[test]
fn a_dead_shim_garbage_and_a_retcode_are_three_different_failures() {
    let project = Project::new();
    let _dies = project.host("dies", Some(format!("echo '{READY_MARKER}'; echo out of memory >&2; exit 9")));
    let babble = format!("echo '{READY_MARKER}'; echo bad library >&2; echo this is no frame; cat >/dev/null");
    let _babbles = project.host("babbles", Some(babble));
    let _fails = project.host("fails", None);
    let run = project.brine(&["*", "cmd.run_all", "echo no such user >&2; exit 4"]);
    run.assert_host_failed("dies", &["exited with status 9", "out of memory"]);
    run.assert_host_failed("babbles", &["no frame", "bad library"]);
    run.assert_host_failed("fails", &[r#""retcode":4"#, "no such user"]);
}

#[test]
fn every_embedded_shim_is_static() {
    const INTERPRETER: usize = 3;
    assert!(!brine::transport::SHIMS.is_empty());
    for shim in brine::transport::SHIMS {
        let elf = shim.executable().unwrap();
        let number =
            |offset: usize, size: usize| elf[offset..][..size].iter().rfold(0, |sum, byte| sum << 8 | *byte as usize);
        // The ELF header says where the table of segments is, and then the size and the number of its entries.
        let is_64_bit = elf[4] == 2;
        let (table, sizes) = if is_64_bit { (number(32, 8), 54) } else { (number(28, 4), 42) };
        let entry_size = number(sizes, 2);
        let entries = number(sizes + 2, 2);
        let segments: Vec<usize> = (0..entries).map(|index| number(table + index * entry_size, 4)).collect();
        assert!(elf.starts_with(b"\x7fELF") && !segments.is_empty());
        assert!(!segments.contains(&INTERPRETER), "the {} shim needs a dynamic loader", shim.cpu);
    }
}
