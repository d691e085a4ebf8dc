//! `brine-run FUNCTION`: one runner, on the controller.

use std::sync::Arc;

use brine_wire::{CallError, Result, Traits};

use super::manual::About;
use super::parser::{self, Program};
use super::{EXIT_STATUSES, NOT_STARTED, confirm, say, status_of};
use crate::config::Config;
use crate::config::settings::{Connecting, History, Loading, Output, Project, Review, Safety};
use crate::fleet::Fleet;
use crate::output::{Printer, Shape};
use crate::runner::{self, reactor};
use crate::scope::{Scope, needs_host, registry};

pub const PROGRAM: Program = Program {
    name: "brine-run",
    about: "Orchestrate hosts over SSH, react to their events and work a queue, with no master",
    words: "RUNNER [ARGUMENT]... [KEY=VALUE]...",
    examples: "\
Examples:
  brine-run manage.status                                 Which hosts answer
  brine-run state.orchestrate deploy test=True            A dry run: shows what would change, and changes nothing
  brine-run state.orchestrate deploy pillar='{tag: v2}'   The real run, with a pillar value
  brine-run queue.process_runner all queue=jobs           Run the jobs of a queue
  brine-run jobs.list_jobs search_function='state.*'      Who has run what, and when
  brine-run jobs.last_changed web1 /etc/motd              When a run last changed that",
    statuses: EXIT_STATUSES,
    not_started: NOT_STARTED,
    groups: &[
        Loading::GROUP,
        Project::GROUP,
        Safety::GROUP,
        Review::GROUP,
        Connecting::GROUP,
        Output::GROUP,
        History::GROUP,
        About::GROUP,
    ],
    further: &[],
    functions: registry::runner_signatures,
    load: Config::load_for_runner,
    work: |fleet, words| run(fleet, words).map(status_of),
};

fn run(fleet: &Arc<Fleet>, words: &[String]) -> Result<bool> {
    let config = &fleet.project.config;
    let Some((name, words)) = words.split_first() else {
        return Err(CallError::bad_argument(format_args!(
            "name a runner: {}",
            Vec::from_iter(registry::runner_signatures().into_keys()).join(", ")
        )));
    };
    // An unknown runner is bad usage, and not a failure.
    let scope = Scope::of_controller(fleet);
    if !runner::may_be_python(&scope, name) {
        runner::find(name)?;
    }
    let traits = registry::runner(name).map_or(Traits::NONE, |runner| runner.traits);
    if config.review.offline && !traits.offline && !traits.pure {
        return Err(needs_host(name));
    }
    let mut args = parser::arguments(words, config);
    if registry::runner(name).is_some_and(|runner| runner.signature.declares("jid")) {
        parser::keep_first_as_text("jid", words, &mut args);
    }
    // A `confirm` in the settings is for `brine`, whose section a script of brine-run's reads too.
    let is_confirmed = config.is_from_flag("confirm");
    if is_confirmed && !traits.runs_states {
        let problem = format!("--confirm needs a dry run, which {name} lacks; state.orchestrate has one");
        return Err(CallError::bad_argument(problem));
    }
    let asks = is_confirmed && !args.keywords.flag("test");
    if asks {
        confirm::require_terminal()?;
        fleet.project.read_once();
    }

    let printer =
        Printer::new(&config.output, &fleet.progress, if traits.explains { Shape::Explanation } else { Shape::Data })?;
    let work = || if asks { confirm::orchestrate(&scope, name, args) } else { runner::call(&scope, name, args) };
    let returned = runner::recorded(fleet, name, words.to_vec(), work);
    fleet.progress.end();
    match &returned {
        Ok(returned) => printer.print(&returned.value),
        Err(error) => say(&format!("{}: {error}", PROGRAM.name)),
    }
    let reacted = reactor::react(fleet);
    printer.close()?;
    Ok(reacted && returned.is_ok_and(|returned| returned.retcode == 0))
}
