//! The `py` renderer. It runs code with the operator's rights, so only the project's own files may use it.

use brine_data::{Dict, Value};
use brine_wire::{Result, fail};

use super::Source;
use crate::scope::Scope;

/// `is_declared` says that the file's own `#!` line starts with this renderer.
pub fn render(scope: &Scope, source: &Source, is_declared: bool, variables: Dict) -> Result<Value> {
    // Any other text may have come from a host, and a host may name any file and any renderer.
    if !source.is_project_file || (scope.serves_host() && !is_declared) {
        fail!("{}: the py renderer runs only a file of the roots that starts with #!py", source.label);
    }
    scope.render_python(source, variables).map_err(|error| error.within(&source.label))
}
