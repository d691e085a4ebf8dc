//! Jinja as Salt runs it, on minijinja. It knows no SSH, file roots or YAML state files.
//!
//! `rewrite` turns a template into one in which minijinja does the control flow and every operation is a filter of
//! `runtime`. Those work on the mutable values of `object`, by the rules in `python`, with the library in `builtins`.
//! `replay` saves that work where another host has given the same answers.

mod builtins;
mod fault;
pub mod limits;
mod object;
mod options;
mod python;
mod renderer;
mod replay;
mod report;
mod rewrite;
mod runtime;
mod units;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use brine_data::{Dict, Value};
use brine_wire::{Args, CallError, Lookup};

pub use options::Options;
pub use renderer::Renderer;

/// Where imports, includes and `extends` come from.
pub trait Loader: Send + Sync {
    /// `path` is relative to the roots and has no `.` or `..`. `None` where there is no such file.
    fn load(&self, path: &str) -> Result<Option<String>, CallError>;
}

/// What a template reaches as `salt`, `grains`, `pillar` and `opts`. Any method may block.
pub trait Salt: Send + Sync {
    fn call(&self, function: &str, args: Args) -> Result<Value, CallError>;
    fn has_function(&self, function: &str) -> Result<bool, CallError>;
    fn convention(&self, function: &str) -> Convention;
    /// Grains that hold `wanted` if the host has it. `None` asks for all, which may wait for DNS.
    fn grains(&self, wanted: Option<&str>) -> Result<Arc<Dict>, CallError>;
    /// The grains whose lists are tuples.
    fn tuple_grains(&self) -> &'static [&'static str] {
        &[]
    }
    fn pillar(&self) -> Result<Arc<Dict>, CallError>;
    fn opts(&self) -> Arc<Dict>;
    /// The template is about to look for this file, which the renderer may have from an earlier render.
    fn note_import(&self, _path: &str) -> Result<(), CallError> {
        Ok(())
    }
    /// Calls `run`, which runs a file that the template imports or includes.
    fn around_file(&self, _path: &str, run: &mut dyn FnMut()) {
        run();
    }
    /// A `{% profile %}` block has ended.
    fn note_block(&self, _label: &str, _time: Duration) {}
    /// The template changed `pillar` in place. Called before the next `call`, and when the render ends.
    fn replace_pillar(&self, pillar: Dict);
    /// The same for `grains`; keys that are left out stay as they are.
    fn update_grains(&self, grains: Dict);
}

/// How a function shares values with the template that calls it, as it would in Python.
#[derive(Clone, Copy)]
pub enum Convention {
    /// It shares none.
    Plain,
    /// It gives the very container that it finds, and its default may be undefined as long as it is not needed.
    Lookup(Lookup),
    /// It merges `source` into `target`, unless it has a `switch` that is off.
    InPlace { target: Parameter, source: Parameter, switch: Option<Parameter> },
}

/// A parameter that may be given by position or by name.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub position: usize,
    pub name: &'static str,
}

/// The top-level template of a render.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// Its path below the roots, which `./` imports start from and errors show; or a label for inline text.
    pub name: &'a str,
    pub text: &'a str,
}

/// What an expression, a call or an include of the top-level template has put into the output.
#[derive(Clone, Debug)]
pub struct Printed {
    /// In bytes.
    pub range: Range<usize>,
    /// The template's, from 1.
    pub line: usize,
}

/// Shows the user's own file, line and source text, with the chain of imports.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
