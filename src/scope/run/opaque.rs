//! Tells the states whose real run may read files or pillar of which their dry run says nothing.

use brine_data::Value;
use brine_shim::source::is_on_controller;
use brine_wire::{Args, Chunk, PythonKind};

use crate::scope::{Scope, registry};

const SALT_CALL: &str = "salt-call";

impl Scope {
    pub(super) fn may_read_anything(&self, chunk: &Chunk) -> bool {
        let calls = registry::calls_named_by(chunk).unwrap_or_default();
        self.may_be_custom(PythonKind::States, &chunk.state())
            || calls.iter().any(|(function, args)| self.call_reads_project(function, args))
            || has_distant_template(chunk)
            || (chunk.module == "cmd" && self.runs_salt_call(chunk))
    }

    fn call_reads_project(&self, function: &str, args: &Args) -> bool {
        let traits = registry::traits(function);
        traits.runs_states
            || traits.renders
            || ["cp.", "pillar.", "config."].iter().any(|module| function.starts_with(module))
            || args.keywords.flag("template")
            || self.may_be_custom(PythonKind::Modules, function)
    }

    fn runs_salt_call(&self, chunk: &Chunk) -> bool {
        let files = &self.project().files;
        chunk.name().to_string().contains(SALT_CALL)
            || self.sources_of(chunk).iter().any(|path| files.text(path).is_ok_and(|text| text.contains(SALT_CALL)))
    }
}

/// One that the host fetches itself, and so perhaps only once an earlier state has put it there.
fn has_distant_template(chunk: &Chunk) -> bool {
    let mut sources = ["source", "sources"].into_iter().filter_map(|key| chunk.args.get(key)).flat_map(Value::as_items);
    chunk.args.flag("template") && sources.any(|url| url.is_truthy() && !url.as_str().is_some_and(is_on_controller))
}
