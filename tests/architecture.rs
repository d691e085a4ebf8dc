//! Holds the code in the layers that `docs/architecture.md` describes, by reading what each file imports.
#![allow(clippy::unwrap_used, reason = "helpers fail a test by panicking, as tests do")]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fancy_regex::Regex;

/// The controller's modules, from the lowest. Each may use only those before it.
const LAYERS: &[&str] = &[
    "once",
    "parallel",
    "profile",
    "secret",
    "mask",
    "user_file",
    "secrets",
    "matching",
    "config",
    "git",
    "fileserver",
    "render",
    "top",
    "pillar",
    "compile",
    "python",
    "project",
    "facts",
    "postgres",
    "history",
    "review",
    "output",
    "transport",
    "session",
    "roster",
    "fleet",
    "scope",
    "across",
    "runner",
    "wrapper",
    "cli",
];
/// These turn a project into states, whatever answers for the host.
const WITHOUT_HOSTS: [&str; 4] = ["render", "top", "pillar", "compile"];
const WITH_HOSTS: [&str; 7] = ["transport", "session", "fleet", "scope", "across", "runner", "wrapper"];

struct File {
    /// Below its crate's `src`.
    path: PathBuf,
    text: String,
}

impl File {
    fn top_module(&self) -> &str {
        self.path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
    }

    /// The modules that follow `crate::`, alone or in braces.
    fn uses(&self) -> BTreeSet<String> {
        let mut modules = BTreeSet::new();
        for path in captures(r"\bcrate::(\w+|\{[^;]*\})", &self.text) {
            modules.extend(captures(r"(?<![\w:])([a-z_]+)\b", &path));
        }
        modules.remove(self.top_module());
        modules
    }
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.unwrap()[1].to_string()).collect()
}

/// The product's files. A module's tests may use what they like.
fn sources(folder: &str) -> Vec<File> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut files = Vec::new();
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs") && !path.ends_with("tests.rs") {
            let text = fs::read_to_string(&path).unwrap();
            files.push(File { path: path.strip_prefix(&root).unwrap().into(), text });
        }
    }
    files
}

fn controller_modules() -> Vec<File> {
    let mut files = sources("src");
    files.retain(|file| !["lib", "main", "bin"].contains(&file.top_module()));
    files
}

fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_module_of_the_controller_uses_only_those_below_it() {
    let mut faults = Vec::new();
    for file in controller_modules() {
        let Some(layer) = LAYERS.iter().position(|layer| *layer == file.top_module()) else {
            faults.push(format!("{} is in none of the layers", file.path.display()));
            continue;
        };
        for used in file.uses().into_iter().filter(|used| !LAYERS[..layer].contains(&used.as_str())) {
            faults.push(format!("{} uses {used}, which is above it", file.path.display()));
        }
    }
    assert_none(faults);
}

#[test]
fn rendering_pillar_and_compiling_reach_no_fleet_transport_or_runner() {
    let files = controller_modules();
    let mut reached = BTreeSet::from(WITHOUT_HOSTS.map(String::from));
    let mut pending = Vec::from_iter(reached.clone());
    while let Some(module) = pending.pop() {
        let used = files.iter().filter(|file| file.top_module() == module).flat_map(File::uses);
        pending.extend(used.filter(|used| reached.insert(used.clone())));
    }
    assert!(reached.contains("fileserver"), "the imports were not found: {reached:?}");
    assert!(!WITH_HOSTS.iter().any(|module| reached.contains(*module)), "they reach {reached:?}");

    for file in files.iter().filter(|file| reached.contains(file.top_module())) {
        let ways_round = captures(r"\b(tokio|russh|Scope|super::super|crate::Function)\b(?!<'| ?[,}])", &file.text);
        assert!(ways_round.is_empty(), "{} names {ways_round:?}", file.path.display());
    }
}

#[test]
fn the_shared_code_of_the_shim_knows_none_of_the_modules() {
    let shared = sources("shim/src").into_iter().filter(|file| file.top_module() != "modules");
    let knowing = shared.filter(|file| file.uses().contains("modules"));
    assert_none(knowing.map(|file| format!("{} uses a module", file.path.display())).collect());
}

#[test]
fn each_salt_module_is_found_by_its_name() {
    let mut names = BTreeSet::new();
    let mut faults = Vec::new();
    for file in sources("shim/src").into_iter().chain(sources("src")) {
        for name in captures(r#"(?m)^module!\(\w+ "(\w+)""#, &file.text) {
            // The states `alias` and `host` lie with the functions `aliases` and `hosts`.
            if !file.path.iter().any(|part| part.to_str().unwrap().starts_with(&name)) {
                faults.push(format!("{} holds {name}", file.path.display()));
            }
            names.insert(name);
        }
    }
    assert!(names.contains("postgres_user") && names.contains("http"), "the modules were not found: {names:?}");
    assert_none(faults);
}

/// Clippy refuses the calls that write, except where a file allows them. Those files take a `Host`, which no state has.
#[test]
fn no_module_lets_itself_write() {
    let modules = sources("shim/src").into_iter().filter(|file| ["modules", "lib"].contains(&file.top_module()));
    let allowing = modules.filter(|file| file.text.contains("disallowed_methods"));
    assert_none(allowing.map(|file| format!("{} allows calls that write", file.path.display())).collect());
}
