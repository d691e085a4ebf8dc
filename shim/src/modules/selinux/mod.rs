//! The `selinux` states and functions: the mode, booleans, modules, and the rules that label files and ports.

mod booleans;
mod fcontexts;
mod functions;
pub mod label;
mod mode;
mod modules;
mod ports;

use brine_data::{Dict, dict};
use brine_wire::{CallError, Result, Returned};

use crate::host::process::{Command, Output};
use crate::host::values;

/// For a name that a tool would otherwise take for an option.
fn check_name(what: &str, name: &str) -> Result<()> {
    values::one_word(what, name)?;
    if name.starts_with('-') {
        return Err(CallError::bad_argument(format_args!("{what} cannot start with a dash")));
    }
    Ok(())
}

/// Each option that has a value is passed on.
fn semanage(object: &str, action: &str, options: &[(&str, Option<&str>)]) -> Command {
    let options = options.iter().filter_map(|(name, value)| Some(format!("--{name}={}", (*value)?)));
    Command::new("semanage").args([object, action]).args(options)
}

/// In the shape of `cmd.run_all`.
fn described(output: &Output) -> Dict {
    dict! { "pid" => output.pid, "retcode" => output.status, "stdout" => output.text(), "stderr" => output.error_text() }
}

fn returned(output: Output) -> Returned {
    Returned::with_retcode(described(&output), output.status)
}
