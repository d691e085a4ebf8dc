//! The host's `openssl`. A private key reaches it only on its input, and a passphrase only in its environment.

use std::io::Write;

use brine_wire::{Context, Result, fail};
use tempfile::NamedTempFile;

use crate::Probe;
use crate::host::process::{Command, Output};

/// For `-passin` and `-passout`.
pub const PASSPHRASE: &str = "env:BRINE_PASSPHRASE";
/// For an option that wants a file's name.
pub const INPUT: &str = "/dev/stdin";

pub struct Openssl<'a> {
    probe: &'a Probe,
    command: Command,
    files: Vec<NamedTempFile>,
}

impl<'a> Openssl<'a> {
    pub fn new(probe: &'a Probe, args: &[&str]) -> Self {
        Self { probe, command: Command::new("openssl").without_runas(), files: Vec::new() }.args(args)
    }

    pub fn args(self, args: &[&str]) -> Self {
        Self { command: self.command.args(args), ..self }
    }

    pub fn passphrase(self, option: &str, passphrase: Option<&str>) -> Self {
        let command = self.command.args([option, PASSPHRASE]).env("BRINE_PASSPHRASE", passphrase.unwrap_or_default());
        Self { command, ..self }
    }

    /// Adds the name of a scratch file with this content, which must be no secret.
    pub fn file(mut self, content: &[u8]) -> Result<Self> {
        let mut file = self.probe.scratch_file(None, "")?;
        file.write_all(content).context(|| "cannot write a temporary file")?;
        self.command = self.command.arg(file.path());
        self.files.push(file);
        Ok(self)
    }

    pub fn attempt(self, input: &[u8]) -> Result<Output> {
        self.probe.inspect(&self.command.stdin(input))
    }

    /// `goal` completes "openssl could not".
    pub fn output(self, input: &[u8], goal: &str) -> Result<Vec<u8>> {
        checked(self.attempt(input)?, goal)
    }
}

/// Its standard output may hold a key, and so is no part of the error.
pub fn checked(output: Output, goal: &str) -> Result<Vec<u8>> {
    if !output.success() {
        fail!("openssl could not {goal}: {}", output.error_text());
    }
    Ok(output.stdout)
}
