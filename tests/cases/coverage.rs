//! Fails for each function, state and runner of the reference that no case calls and checks.

use std::collections::HashSet;
use std::fs;

use fancy_regex::Regex;

use crate::case::{Case, Step};

const NAME: &str = r"[a-z_0-9]+\.[a-z_0-9]+";

#[derive(Default)]
struct Called {
    states: HashSet<String>,
    functions: HashSet<String>,
    runners: HashSet<String>,
}

/// The first group of each match, where `NAME` in the pattern is a dotted name.
fn finder(pattern: &str) -> impl Fn(&str) -> Vec<String> {
    let pattern = Regex::new(&pattern.replace("NAME", NAME)).unwrap();
    move |text| pattern.captures_iter(text).map(|found| found.unwrap()[1].to_string()).collect()
}

/// A step that states only its exit status, or what it must not print, says nothing of a result.
fn checks_output(step: &Step) -> bool {
    !step.is_stated() || step.expect.is_some() || step.contains.is_some()
}

fn called() -> Called {
    let words = finder(r"(?<![\w./])(NAME)\b");
    let single_states = finder(r"state\.single (NAME)");
    let declared_states = finder(r#"(?<![\w./'"])(?<!- )(NAME)(?::|\s*$|\s*\n|\s*[\]}])"#);
    let calls_in_files = finder(r#"(?:['"]|salt\.|- |\[\{)(NAME)(?:['"(:])"#);

    let mut called = Called::default();
    for case in ["tests/parity/cases", "tests/lab/vm/cases", "tests/projects"].into_iter().flat_map(Case::all_below) {
        for step in case.steps.iter().filter(|step| checks_output(step)) {
            let line = [&step.run, &step.runner, &step.shell].into_iter().flatten().next().map_or("", String::as_str);
            let states = single_states(line);
            let names = words(line).into_iter().filter(|name| !states.contains(name));
            if step.runner.is_some() || line.contains("-run") {
                called.runners.extend(names);
            } else {
                called.functions.extend(names);
            }
            called.states.extend(states);
        }
        if case.steps.iter().any(checks_output) {
            for contents in case.files.values().chain(case.steps.iter().flat_map(|step| step.files.values())) {
                called.states.extend(declared_states(contents));
                called.functions.extend(calls_in_files(contents));
            }
        }
    }

    let rows = finder(r"state: (NAME)");
    let tables_in = |folder| fs::read_dir(format!("{}/{folder}", crate::CHECKOUT)).unwrap();
    for table in ["tests/lab/rules", "tests/lab/vm/rules"].into_iter().flat_map(tables_in) {
        let path = table.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "yaml") {
            called.states.extend(rows(&fs::read_to_string(path).unwrap()));
        }
    }
    called
}

#[test]
fn every_function_has_a_case_that_checks_its_result() {
    let reference = fs::read_to_string(format!("{}/docs/reference.md", crate::CHECKOUT)).unwrap();
    let called = called();
    let entry = finder(r"^- \*\*(NAME)\*\*");
    let aliases = finder(r"(?:Also|`,) `([\w.]+)(?=`)");
    let mut untested = Vec::new();
    for (title, called) in [("States", called.states), ("Functions", called.functions), ("Runners", called.runners)] {
        let section = reference.split("\n## ").find(|section| section.starts_with(title)).unwrap();
        let entries = Vec::from_iter(section.lines().filter_map(|line| Some((entry(line).pop()?, line))));
        assert!(!entries.is_empty(), "the reference lists no {title}");
        for (name, line) in entries {
            let (module, _) = name.split_once('.').unwrap();
            let is_called = |alias: &String| called.contains(alias) || called.contains(&format!("{module}.{alias}"));
            if !called.contains(&name) && !aliases(line).iter().any(is_called) {
                untested.push(format!("{title}: {name}"));
            }
        }
    }
    assert!(untested.is_empty(), "no case checks the result of:\n{}", untested.join("\n"));
}
