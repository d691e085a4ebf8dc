//! The part of `tests/parity` that needs no lab, and the check that every function has a test.
#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, clippy::panic, reason = "helpers fail a test by panicking, as tests do")]

mod case;
mod compare;
mod coverage;
mod stage;

use std::sync::Mutex;
use std::thread;

use case::Case;
use stage::{Programs, Stage};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const PLAYERS: usize = 4;

fn faults_of(case: &Case, programs: &Programs) -> Vec<String> {
    let stage = Stage::new(case, programs);
    let recordings = case.recordings();
    let mut faults = Vec::new();
    for (index, step) in case.steps.iter().enumerate().filter(|(_, step)| step.anywhere != Some(false)) {
        for fault in compare::faults(step, &stage.play(step), recordings.get(index)) {
            faults.push(format!("{}, step {}: {fault}", case.path.display(), index + 1));
        }
    }
    faults
}

/// `CASE=text` plays only the cases whose path holds the text.
#[test]
fn the_cases_that_need_no_lab_give_salts_results() {
    let wanted = std::env::var("CASE").unwrap_or_default();
    let mut cases = Case::all_below("tests/parity/cases");
    cases.retain(|case| case.anywhere && case.path.to_string_lossy().contains(&wanted));
    assert!(!cases.is_empty());

    let programs = Programs::new();
    let waiting = Mutex::new(cases.iter());
    let next = || waiting.lock().unwrap().next();
    let play_on = || Vec::from_iter(std::iter::from_fn(next).flat_map(|case| faults_of(case, &programs)));
    let faults: Vec<String> = thread::scope(|scope| {
        let players: Vec<_> = (0..PLAYERS).map(|_| scope.spawn(play_on)).collect();
        players.into_iter().flat_map(|player| player.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
