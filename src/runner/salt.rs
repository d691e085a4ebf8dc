//! Execution functions on the controller itself.

use brine_macros::function;
use brine_wire::{Args, Kwargs, Result, Returned, Varargs};

use crate::scope::Scope;
use crate::scope::registry::module;

module!(Runner "salt": cmd);

/// Call an execution function on the controller: its name, and then its arguments.
#[function(relays)]
fn cmd(scope: &Scope, words: Varargs, kwargs: Kwargs) -> Result<Returned> {
    let (function, mut args) = Args { positional: words.0, keywords: kwargs.0 }.split_off_name("fun")?;
    // The controller's pillar is always there for a function that reads it.
    args.keywords.remove("with_pillar");
    scope.call_for_operator(&function, args)
}
