//! `brine-call FUNCTION`: one function on this machine, as `salt-call --local` makes it.

use std::sync::Arc;

use brine_data::{Value, dict};
use brine_wire::{Args, CallError, Context, ErrorKind, Result, Returned};

use super::job::{Call, Job};
use super::manual::About;
use super::parser::Program;
use super::{brine, say};
use crate::across;
use crate::config::settings::{CALL_FLAGS, CALL_REFUSED, CALL_WITHOUT_EFFECT, Calling, Loading, Masterless, Output};
use crate::config::{Config, Minion};
use crate::fleet::Fleet;
use crate::output::{self, Printer, Shape};
use crate::pillar::NotRendered;
use crate::scope::registry;

/// Salt's exit statuses.
const FAILED: u8 = 1;
const PILLAR_FAILED: i32 = 5;
const BAD_USAGE: u8 = 64;
const UNKNOWN_FUNCTION: u8 = 255;

pub const PROGRAM: Program = Program {
    name: "brine-call",
    about: "Run a function or a highstate on this machine, with no SSH, no master and no Python",
    words: "FUNCTION [ARGUMENT]... [KEY=VALUE]...",
    examples: "\
Examples:
  brine-call state.apply test=True                         A dry run of /srv/salt, which changes nothing
  brine-call state.apply                                   Apply what the top file gives this machine
  brine-call --file-root salt --id web1 state.apply nginx  One SLS of another tree, under another id
  brine-call --out=json grains.item os osrelease           Facts about this machine",
    statuses: "\
Exit status:
  0    The call succeeded; in a dry run, also where something would change
  10   With --detailed-exitcode, in place of 0: something changed, or would
  1    It failed. With --retcode-passthrough: 1 for a tree that does not compile, 2 for a failed
       state, 5 for pillar that does not render, or a command's own status
  64   Bad usage or settings
  130  Interrupted
  255  There is no such function",
    not_started: BAD_USAGE,
    groups: &[
        Loading::GROUP,
        Masterless::GROUP,
        Calling::GROUP,
        CALL_FLAGS,
        Output::GROUP,
        About::GROUP,
        CALL_REFUSED,
        CALL_WITHOUT_EFFECT,
    ],
    further: &[
        "no_parse",
        "jid",
        "run_timeout",
        "undo_on_failure",
        "strict",
        "detailed_exitcode",
        "python3_bin",
        "journal",
        "hard_crash",
    ],
    functions: registry::all_signatures,
    load: Config::load_minion,
    work: run,
};

fn run(fleet: &Arc<Fleet>, words: &[String]) -> Result<u8> {
    let config = &fleet.project.config;
    let minion = config.minion.as_ref().context(|| "the minion config was not read")?;
    let job = Job::Call(read_call(config, &minion.call, words)?);
    brine::check_covered(config, &job)?;
    let shape = if minion.call.print_metadata { Shape::Data } else { job.shape() };
    let printer = Printer::new(&config.output, &fleet.progress, shape)?;

    fleet.project.read_once();
    let machine = across::all_hosts(fleet)?.pop().context(|| "this machine is not in the roster")?;
    let returned = job.run(fleet, &machine);
    output::live::wait_for(&machine.id);
    fleet.progress.end();
    match returned.and_then(|returned| print(fleet, minion, words, printer, returned)) {
        Ok(retcode) => Ok(exit_status(retcode, minion.call.retcode_passthrough)),
        Err(error) => {
            say(&format!("{}: {error}", PROGRAM.name));
            Ok(if error.kind == ErrorKind::UnknownFunction { UNKNOWN_FUNCTION } else { FAILED })
        }
    }
}

/// Gives the retcode.
fn print(fleet: &Fleet, minion: &Minion, words: &[String], printer: Printer, returned: Returned) -> Result<i32> {
    let retcode = retcode(&returned);
    if minion.call.prints_doc {
        if !returned.value.is_truthy() {
            tracing::warn!("no function's name starts with '{}'", words.concat());
        }
        let docs = returned.value.as_dict().into_iter().flatten();
        printer.write(&docs.map(|(name, doc)| output::printable(&format!("{name}:\n{doc}\n\n"))).collect::<String>());
    } else if minion.call.print_metadata && !minion.call.prints_grains {
        printer.print(&dict! { "local" => with_metadata(fleet, minion, words, returned.value, retcode) }.into());
    } else {
        printer.print(&dict! { "local" => returned.value }.into());
    }
    printer.close()?;
    Ok(retcode)
}

fn read_call(config: &Config, settings: &Calling, words: &[String]) -> Result<Call> {
    let (function, args) = match (words, settings.prints_doc, settings.prints_grains) {
        ([] | [_], true, _) => ("sys.doc", Args::positional([format!("{}*", words.concat())])),
        (_, true, _) => return Err(CallError::bad_argument("--doc takes only one name")),
        ([], _, true) => ("grains.items", Args::default()),
        (_, _, true) => return Err(CallError::bad_argument("--grains takes no function")),
        ([], ..) => return Err(CallError::bad_argument("give a function, as in: brine-call state.apply")),
        ([function, arguments @ ..], ..) => return Ok(Call::read(config, function, arguments)),
    };
    Ok(Call { function: function.into(), args })
}

/// Unlike salt-ssh, salt-call tells pillar that does not render from a tree that does not compile.
fn retcode(returned: &Returned) -> i32 {
    let first_error = returned.value.as_list().and_then(|errors| errors.first()?.as_str());
    let is_of_pillar = first_error.is_some_and(|error| error.starts_with(NotRendered::HEADING));
    if returned.retcode != 0 && is_of_pillar { PILLAR_FAILED } else { returned.retcode }
}

fn exit_status(retcode: i32, passes_through: bool) -> u8 {
    // Only the lowest byte is a status, and a failure must not come out as 0.
    match retcode.to_le_bytes()[0] {
        0 if retcode == 0 => 0,
        status @ 1.. if passes_through => status,
        _ => FAILED,
    }
}

fn with_metadata(fleet: &Fleet, minion: &Minion, words: &[String], value: Value, retcode: i32) -> Value {
    let Some((function, arguments)) = words.split_first() else { return value };
    let mut described = dict! { "jid" => fleet.jid(), "return" => value, "retcode" => retcode };
    if registry::traits(function).runs_states {
        described.insert("out", "highstate");
    }
    described.extend(dict! { "id" => &minion.id, "fun" => function, "fun_args" => Value::from_iter(arguments) });
    if let Some(metadata) = &minion.call.metadata {
        described.insert("metadata", metadata);
    }
    described.into()
}
