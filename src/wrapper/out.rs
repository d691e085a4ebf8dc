//! The outputters as a function. A host's `salt-call` prints through it.

use brine_data::{Dict, Value};
use brine_macros::{Params, function};
use brine_wire::{Args, Binder, CallError, Params as _, Result};

use crate::config::settings::Output;
use crate::config::values::{Format, Names, StateOutput};
use crate::output::{Outputter, Shape};
use crate::scope::Scope;
use crate::scope::registry::{self, module};

module!(Function "out": out_format);

#[derive(Params)]
struct Opts {
    fun: Option<String>,
    output_indent: Option<i32>,
    #[default("full")]
    state_output: String,
    #[default(true)]
    state_verbose: bool,
    #[default(false)]
    force_color: bool,
}

/// Return data as the outputter `out` prints it.
///
/// `opts` may hold `output_indent`, `state_output`, `state_verbose`, `force_color`, and as `fun` the function that gave
/// the data, which chooses the outputter where `out` does not.
#[function(for_hosts, pure)]
fn out_format(scope: &Scope, data: Value, out: Option<String>, opts: Option<Dict>) -> Result<String> {
    let opts = Opts::bind(&mut Binder::new(Args::keywords(opts.unwrap_or_default())))?;
    let runs_states = match &opts.fun {
        Some(function) => registry::traits(function).runs_states,
        None => out.as_deref() == Some("highstate"),
    };
    let format = match out {
        Some(name) => Format::named(&name).ok_or_else(|| lacking("outputter", &name))?,
        None => Format::Fitting,
    };
    // How the operator likes to see results must not change what a script reads.
    let settings = Output {
        format,
        output_indent: opts.output_indent,
        state_output: StateOutput::named(&opts.state_output)
            .ok_or_else(|| lacking("state_output", &opts.state_output))?,
        state_verbose: opts.state_verbose,
        state_output_diff: false,
        state_output_profile: true,
        state_output_terse: Names(Vec::new()),
        state_output_exclude: Names(Vec::new()),
        ..scope.config().output.clone()
    };
    let shape = if runs_states { Shape::States } else { Shape::Data };
    Ok(Outputter::new(&settings, opts.force_color, shape).format(&data))
}

fn lacking(what: &str, name: &str) -> CallError {
    CallError::bad_argument(format_args!("brine has no {what} '{name}'"))
}
