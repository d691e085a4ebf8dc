//! Runs a program that decrypts. Text goes in and out on pipes, and never through a file or an argument.

use std::io::{self, Write};
use std::process::{Command, Output, Stdio};
use std::thread;

pub fn run_with_input(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let pipe = child.stdin.take();
    // It may fill its output before it has read all of its input.
    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, || pipe.map(|mut pipe| pipe.write_all(input)))?;
        child.wait_with_output()
    })
}

/// What it said of its failure, on one line.
pub fn complaint(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    said.split_whitespace().filter(|word| *word != "|").collect::<Vec<_>>().join(" ")
}
