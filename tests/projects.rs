//! Plays each project in `tests/projects` with the real program, on hosts that are `local: true`.
//!
//! A case has `files` and `steps`, as in `tests/parity`. `$HERE` stands for its folder. Each is played twice:
//! as written, and as an editor on Windows would save it, in a folder with a space and an accent in its name.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers fail a test by panicking, as tests do")]

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::{fs, thread};

use serde::Deserialize;
use serde_json::Value;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const DEFAULT_FILES: [(&str, &str); 3] = [
    ("Saltfile", "salt-ssh:\n  config_dir: .\n"),
    ("master", "root_dir: .\nfile_roots: {base: [states]}\npillar_roots: {base: [pillar]}\n"),
    ("roster", "here:\n  local: true\n"),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    about: String,
    #[serde(default)]
    files: BTreeMap<String, String>,
    steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    files: BTreeMap<String, String>,
    /// brine's arguments. Its JSON is compared with `expect`, where a state is `ID RESULT`, with `+` if it changed.
    run: Option<String>,
    /// The same for brine-run.
    runner: Option<String>,
    /// Its lines are compared with `expect`.
    shell: Option<String>,
    exit: i32,
    expect: Option<Value>,
    contains: Vec<String>,
    lacks: Vec<String>,
}

fn load_case(path: &Path) -> Result<Case, String> {
    let data = brine_data::yaml::load(&fs::read_to_string(path).unwrap()).map_err(|error| error.to_string())?;
    serde_json::to_value(data).and_then(serde_json::from_value).map_err(|error| error.to_string())
}

/// brine keeps no shim in a home that the group can write.
fn new_home(prefix: &str) -> tempfile::TempDir {
    tempfile::Builder::new().prefix(prefix).permissions(fs::Permissions::from_mode(0o700)).tempdir().unwrap()
}

fn output_in(folder: &Path, command: &mut Command) -> Output {
    command.current_dir(folder).env("HOME", folder).env("PROGRAM", env!("CARGO_BIN_EXE_brine"));
    command.env("SHELL", "/bin/sh").env_remove("SSH_AUTH_SOCK").stdin(Stdio::null()).output().unwrap()
}

fn brine(folder: &Path, arguments: &[&str]) -> Output {
    output_in(folder, Command::new(env!("CARGO_BIN_EXE_brine")).args(arguments))
}

/// Turns the results of states into lines such as `ID true +`.
fn brief(value: Value) -> Value {
    let Value::Object(entries) = value else { return value };
    if entries.is_empty() || !entries.keys().all(|key| key.contains("_|-")) {
        return entries.into_iter().map(|(key, value)| (key, brief(value))).collect();
    }
    let line = |state: &Value| {
        let changed = if state["changes"].as_object().unwrap().is_empty() { "" } else { " +" };
        format!("{} {}{changed}", state["__id__"].as_str().unwrap(), state["result"])
    };
    entries.values().map(line).collect()
}

impl Step {
    fn script(&self) -> String {
        if let Some(words) = &self.run {
            format!("\"$PROGRAM\" --out=json --static {words}")
        } else if let Some(words) = &self.runner {
            format!("\"$PROGRAM-run\" --out=json {words}")
        } else {
            self.shell.clone().unwrap()
        }
    }

    /// The first way in which the outcome is not what the step states.
    fn fault(&self, status: ExitStatus, stdout: &str, printed: &str) -> Option<String> {
        if status.code() != Some(self.exit) {
            return Some(format!("{status}, expected {}", self.exit));
        }
        let got = if self.shell.is_none() {
            brief(serde_json::from_str(stdout).unwrap_or_default())
        } else {
            stdout.lines().collect()
        };
        if let Some(expected) = &self.expect
            && *expected != got
        {
            return Some(format!("{got}, expected {expected}"));
        }
        if let Some(text) = self.contains.iter().find(|text| !printed.contains(*text)) {
            return Some(format!("lacks {text:?}"));
        }
        let unwanted = self.lacks.iter().find(|text| printed.contains(*text))?;
        Some(format!("holds {unwanted:?}"))
    }
}

fn write_file(folder: &Path, name: &str, text: &str, as_on_windows: bool) {
    const SOURCES: [&str; 8] = [".sls", ".conf", ".ini", ".yaml", ".jinja", "Saltfile", "master", "roster"];
    let mut text = text.replace("$HERE", folder.to_str().unwrap());
    if as_on_windows && SOURCES.iter().any(|ending| name.ends_with(ending)) {
        text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    }
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn play(case: &Case, as_on_windows: bool) -> Result<(), String> {
    let home = new_home(if as_on_windows { "café salt " } else { "salt" });
    let folder = home.path();
    let here = folder.to_str().unwrap();
    for (name, text) in DEFAULT_FILES {
        write_file(folder, name, text, as_on_windows);
    }
    for (name, text) in &case.files {
        write_file(folder, name, text, as_on_windows);
    }

    for step in &case.steps {
        for (name, text) in &step.files {
            write_file(folder, name, text, as_on_windows);
        }
        let script = step.script();
        let output = output_in(folder, Command::new("/bin/sh").args(["-ec", &script]).env("HERE", here));
        let stdout = String::from_utf8_lossy(&output.stdout).replace(here, "$HERE");
        let printed = format!("{stdout}{}", String::from_utf8_lossy(&output.stderr).replace(here, "$HERE"));
        if let Some(fault) = step.fault(output.status, &stdout, &printed) {
            return Err(format!("{}\n{script}\nas on Windows: {as_on_windows}\n{fault}\n{printed:.2500}", case.about));
        }
    }
    Ok(())
}

fn fault_of(path: &Path) -> Option<String> {
    let play_both_ways = || {
        let case = load_case(path)?;
        play(&case, false)?;
        play(&case, true)
    };
    play_both_ways().err().map(|fault| format!("{}: {fault}", path.display()))
}

#[test]
fn every_project_gives_its_results_however_its_files_are_saved() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let paths = fs::read_dir(Path::new(CHECKOUT).join("tests/projects")).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.file_name().unwrap().to_string_lossy().contains(&wanted)).collect();
    assert!(!paths.is_empty());
    let faults: Vec<String> = thread::scope(|scope| {
        let players: Vec<_> = paths.iter().map(|path| scope.spawn(move || fault_of(path))).collect();
        players.into_iter().filter_map(|player| player.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// A folder with a clean copy of the example, and that copy's `out`.
fn copy_example(name: &str) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = new_home("example");
    assert!(
        Command::new("cp").arg("-R").arg(format!("{CHECKOUT}/examples")).arg(folder.path()).status().unwrap().success()
    );
    let out = folder.path().join("examples").join(name).join("out");
    fs::remove_dir_all(&out).ok();
    (folder, out)
}

#[test]
fn the_rolling_deploy_takes_one_server_out_at_a_time_and_stops_at_a_bad_release() {
    let (folder, out) = copy_example("rolling-deploy");
    let deploy = |release: &str| {
        let words =
            ["-c", "examples/rolling-deploy", "state.orchestrate", "deploy", &format!("pillar={{release: {release}}}")];
        output_in(folder.path(), Command::new(env!("CARGO_BIN_EXE_brine-run")).args(words)).status.code()
    };
    let read = |name: &str| fs::read_to_string(out.join(name)).unwrap();
    assert_eq!(deploy("v2"), Some(0));
    assert_eq!(read("balancer.log"), "drain web1\nenable web1\ndrain web2\nenable web2\ndrain web3\nenable web3\n");
    assert_eq!(deploy("broken"), Some(20));
    assert!(read("balancer.log").ends_with("enable web3\ndrain web1\n"));
    assert_eq!([read("web1/release"), read("web2/release")], ["broken\n", "v2\n"]);
}

#[test]
fn the_first_example_converges_and_includes_only_the_role_that_exists() {
    let (folder, out) = copy_example("first-run");
    let apply = || {
        let output = brine(folder.path(), &["-c", "examples/first-run", "--out=json", "demo", "state.apply"]);
        brief(serde_json::from_slice(&output.stdout).unwrap())["demo"].clone()
    };
    let ids = ["output folder", "front page", "site config", "announce the change"];
    assert_eq!(apply(), Value::from_iter(ids.map(|id| format!("{id} true +"))));
    assert_eq!(apply(), Value::from_iter(ids.map(|id| format!("{id} true"))));
    assert_eq!(fs::read_to_string(out.join("index.html")).unwrap(), "<h1>Hello from demo</h1>\n");
}

#[test]
fn the_example_roster_and_saltfile_load_without_a_warning() {
    let folder = new_home("example");
    for name in ["roster", "Saltfile"] {
        fs::write(folder.path().join(name), fs::read(format!("{CHECKOUT}/{name}.example")).unwrap()).unwrap();
    }
    let listed = brine(folder.path(), &["-H", "--out=yaml"]);
    let hosts =
        "roster:\n  db1: 198.51.100.1\n  db2: 198.51.100.2\n  here: here\n  web1: 192.0.2.10\n  web2: 192.0.2.11\n";
    assert_eq!((String::from_utf8(listed.stdout).unwrap().as_str(), &listed.stderr[..]), (hosts, &b""[..]));
    let in_roster_order = "roster: {'web1': '192.0.2.10', 'web2': '192.0.2.11', \
        'db1': '198.51.100.1', 'db2': '198.51.100.2', 'here': 'here'}\n";
    assert_eq!(String::from_utf8(brine(folder.path(), &["-H", "--out=txt"]).stdout).unwrap(), in_roster_order);
    assert_eq!(brine(folder.path(), &["here", "test.ping"]).stdout, b"here:\n    True\n");
}

#[test]
fn the_reference_page_is_not_stale() {
    let made = brine(Path::new(CHECKOUT), &["--reference"]).stdout;
    let kept = format!("{CHECKOUT}/docs/reference.md");
    assert!(made == fs::read(kept).unwrap(), "run: cargo run -- --reference > docs/reference.md");
}
