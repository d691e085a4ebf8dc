//! Starts the `brine` beside this executable under this one's name, where an install cannot hold a link.

use std::env;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

const NAME: &str = env!("CARGO_BIN_NAME");
/// A shell's status for a program that it cannot find.
const NOT_FOUND: u8 = 127;

pub fn launch() -> ExitCode {
    let mut words = env::args_os();
    let called_as = words.next().unwrap_or_default();
    // A chroot may have no /proc to tell where this executable is.
    let brine = env::current_exe().unwrap_or(called_as.into()).with_file_name("brine");
    let error = Command::new(&brine).arg0(NAME).args(words).exec();
    let advice = format!("it does the work, so install it in the same folder as {NAME}");
    writeln!(io::stderr(), "{NAME}: cannot run {}: {error}; {advice}", brine.display()).ok();
    ExitCode::from(NOT_FOUND)
}
