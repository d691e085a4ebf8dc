//! The `pkg` states.

mod holds;
mod installed;
mod latest;
mod removed;

use brine_macros::state;
use brine_wire::{Args, CallError, Context, Kwargs, Result};

use crate::{Plan, Probe, registry};

/// The watch action of a package state is the state itself, which lets it `listen`.
#[state]
fn again(probe: &Probe, args: Kwargs) -> Result<Plan> {
    let chunk = probe.chunk().context(|| "no state is running")?;
    (registry::state(&chunk.module, &chunk.function)?.plan)(probe, Args::keywords(args.0))
}

/// For a state that would act on every package without `pkgs`: None there is a list that a template left empty.
fn refuse_null_pkgs(probe: &Probe) -> Result<()> {
    match probe.chunk().and_then(|chunk| chunk.args.get("pkgs")) {
        Some(pkgs) if pkgs.is_none() => {
            Err(CallError::bad_argument("the argument 'pkgs' is empty; give it a list, or leave it out"))
        }
        _ => Ok(()),
    }
}

fn listed(names: impl IntoIterator<Item = impl ToString>) -> String {
    names.into_iter().map(|name| name.to_string()).collect::<Vec<_>>().join(", ")
}
