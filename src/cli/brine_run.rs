//! `brine-run FUNCTION`: one runner, on the controller.

use std::sync::Arc;

use brine_wire::{CallError, Result};

use super::parser::{self, Program};
use super::{flags, say};
use crate::fleet::Fleet;
use crate::output::Printer;
use crate::runner::{self, reactor};
use crate::scope::Scope;

pub const PROGRAM: Program = Program {
    name: "brine-run",
    section: "salt-run",
    about: "Orchestrate hosts over SSH, react to their events and work a queue, with no master",
    words: "RUNNER [ARGUMENT]... [KEY=VALUE]...",
    groups: &[flags::PROJECT, flags::CONNECTING, flags::OUTPUT, flags::MANUAL],
};

pub fn run(fleet: &Arc<Fleet>, words: &[String]) -> Result<bool> {
    let config = &fleet.project.config;
    let Some((name, words)) = words.split_first() else {
        return Err(CallError::bad_argument(format_args!(
            "name a runner: {}",
            Vec::from_iter(runner::signatures().into_keys()).join(", ")
        )));
    };
    runner::find(name)?;
    let printer = Printer::new(config, &fleet.progress, false)?;
    let returned = runner::call(&Scope::new(fleet, None), name, parser::arguments(words, config));
    fleet.progress.end();
    match &returned {
        Ok(returned) => printer.print(&returned.value),
        Err(error) => say(&format!("{}: {error}", PROGRAM.name)),
    }
    let reacted = reactor::react(fleet);
    printer.close().map(|()| reacted && returned.is_ok_and(|returned| returned.retcode == 0))
}
