//! What brine prints about itself: versions, completions, the man page and the reference.

use std::io::{self, Write};

use brine_shim::SALT_VERSION;
use brine_wire::{Context, Result};
use clap_complete::Shell;

use super::parser::{Program, WORDS};
use super::reference;
use crate::config::schema::{sets, settings, text};
use crate::transport::SHIMS;

settings! {
    /// Only flags make this. It is no setting of a file.
    About, "About brine" {
        /// Print completions for bash, zsh, fish, elvish or powershell
        print: Option<String> => [
            sets(&["--version"], "version", "Print the version"),
            sets(&["--versions-report", "-V"], "versions", "Print the version, and the CPUs that this build has a shim for"),
            text(&["--completions"], "SHELL"),
            sets(&["--man"], "man", "Print the man page"),
            sets(&["--reference"], "reference", "Print every flag, setting, function and state, in Markdown"),
        ];
    }
}

pub fn print(program: &Program, subject: &str) -> Result<()> {
    let text = match subject {
        "version" => version(program).into_bytes(),
        "versions" => versions_report(program).into_bytes(),
        "man" => man_page(program)?,
        "reference" => reference::page(program).into_bytes(),
        shell => completions(program, shell)?,
    };
    match io::stdout().write_all(&text) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).context(|| "cannot print"),
        _ => Ok(()),
    }
}

fn version(program: &Program) -> String {
    format!("{} {}\n", program.name, env!("CARGO_PKG_VERSION"))
}

fn versions_report(program: &Program) -> String {
    let (major, minor) = SALT_VERSION;
    let cpus = Vec::from_iter(SHIMS.iter().map(|shim| shim.cpu)).join(", ");
    format!("{}follows Salt {major}.{minor}\nshims: {cpus}\n", version(program))
}

fn man_page(program: &Program) -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(program.command()).render(&mut page).context(|| "cannot make the man page")?;
    Ok(page)
}

fn completions(program: &Program, shell: &str) -> Result<Vec<u8>> {
    let shell: Shell = shell.parse().ok().context(|| "--completions takes bash, zsh, fish, elvish or powershell")?;
    // Offered wherever a word may stand, since targets cannot be known here.
    let functions = Vec::from_iter((program.functions)().into_keys());
    let mut command = program.command().mut_arg(WORDS, |words| words.hide(false).value_parser(functions));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, program.name, &mut script);
    Ok(script)
}
