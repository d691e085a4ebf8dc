//! Renderers and templates in Python. They run with the operator's rights, so only on the project's own files.

use brine_data::{Dict, Value};
use brine_wire::{CallError, Result, fail};

use super::{RenderContext, Source};
use crate::fileserver::FileServer;

/// The engines that Salt's templates have, beside `jinja` and `py`.
const BORROWED_ENGINES: [&str; 4] = ["cheetah", "genshi", "mako", "wempy"];
/// These run their input as code, so it must not hold what a host's grains have put there.
const RUN_THEIR_INPUT: [&str; 7] = ["cheetah", "genshi", "mako", "py", "pydsl", "pyobjects", "wempy"];

/// One call of a renderer in Python.
pub struct PythonStage<'a> {
    pub source: &'a Source,
    /// Where its imports come from.
    pub files: &'a FileServer,
    pub renderer: &'a str,
    /// What follows its name on the `#!` line.
    pub options: &'a str,
    /// The source's text, or what the renderer before it made.
    pub data: Value,
    pub variables: Dict,
    /// It is the `template` of a managed file, and gives text.
    pub is_template: bool,
}

pub fn runs_its_input(renderer: &str) -> bool {
    RUN_THEIR_INPUT.contains(&renderer)
}

/// For a state's `template`.
pub fn check_engine(engine: &str, borrows: bool) -> Result<()> {
    let is_salts = BORROWED_ENGINES.contains(&engine);
    if matches!(engine, "jinja" | "py") || (is_salts && borrows) {
        return Ok(());
    }
    let advice = if is_salts { "borrow it with python_packages" } else { "it has jinja and py" };
    Err(CallError::unsupported(format_args!("brine lacks the template engine '{engine}'; {advice}")))
}

/// The text of a managed file. The caller has seen to it that a host did not choose the file.
pub fn template(context: &dyn RenderContext, source: &Source, engine: &str, variables: Dict) -> Result<String> {
    let data = Value::from(source.text.trim_start_matches('\u{feff}'));
    let stage = PythonStage {
        source,
        files: context.tree(source.roots),
        renderer: engine,
        options: "",
        data,
        variables,
        is_template: true,
    };
    match context.run_python(stage).map_err(|error| error.within(&source.label))? {
        Value::Str(text) => Ok(text),
        other => fail!("{}: a template must give text, not {}", source.label, other.kind()),
    }
}
