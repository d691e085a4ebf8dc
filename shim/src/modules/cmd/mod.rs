//! Commands and scripts, as the user wrote them.

mod command_template;
mod functions;
mod salt_lookup;
mod script;
mod shell;
mod states;

use brine_data::{Dict, dict};

use crate::host::process::Output;

/// A program's result in the form of `cmd.run_all`.
pub fn run_all_result(output: &Output) -> Dict {
    dict! { "pid" => output.pid, "retcode" => output.status, "stdout" => output.text(), "stderr" => output.error_text() }
}
