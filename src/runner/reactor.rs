//! Reactors: SLS files that say what to do about an event. They run when the command's own work is done.

use std::sync::Arc;

use brine_data::{Dict, dict};
use brine_wire::{Args, Binder, CallError, Chunk, Context, FromArg, Result, fail};

use crate::compile::{Errors, High};
use crate::config::values::Batches;
use crate::fileserver::{Roots, Url};
use crate::fleet::{Event, Fleet, Rollout, Target};
use crate::render::{self, Source};
use crate::scope::Scope;
use crate::{across, user_file};

/// How many times reactions may give rise to further events.
const MAX_CHAIN: usize = 10;

/// Handles the events so far, and those that their reactions fire. It logs each failure, and says whether none failed.
pub fn react(fleet: &Arc<Fleet>) -> bool {
    let mut succeeded = true;
    for generation in 0.. {
        let events = fleet.events.take();
        if events.is_empty() {
            break;
        }
        let reason_to_stop = reason_to_stop(fleet, generation);
        for event in &events {
            for file in fleet.project.reactors.files_for(&event.tag) {
                let failures = match &reason_to_stop {
                    Some(reason) => vec![format!("not run: {reason}")],
                    None => handle(&Scope::of_controller(fleet), event, file),
                };
                for failure in failures {
                    tracing::error!("the reactor {file} for {}: {failure}", event.tag);
                    succeeded = false;
                }
            }
        }
    }
    succeeded
}

fn reason_to_stop(fleet: &Fleet, generation: usize) -> Option<String> {
    if fleet.is_interrupted() {
        Some("the command was interrupted".into())
    } else if generation > MAX_CHAIN {
        Some(format!("reactions set off each other more than {MAX_CHAIN} times"))
    } else {
        None
    }
}

/// What failed. One reaction's failure does not hold back the next.
fn handle(scope: &Scope, event: &Event, file: &str) -> Vec<String> {
    let chunks = match reactions(scope, event, file) {
        Ok(chunks) => chunks,
        Err(Errors(errors)) => return errors,
    };
    let mut failures = Vec::new();
    for chunk in chunks {
        if let Err(error) = perform(scope, &chunk) {
            failures.push(error.within(&chunk.id).message);
        }
    }
    failures
}

/// `file` is a `salt://` URL, or a glob of paths on the controller.
fn sources(scope: &Scope, file: &str) -> Result<Vec<Source>> {
    if !file.starts_with("salt://") {
        let paths = user_file::glob(file.as_ref());
        return paths
            .iter()
            .map(|path| Source::read(Roots::Files, &scope.saltenv, &path.to_string_lossy(), path))
            .collect();
    }
    let url = Url::parse(file, &scope.saltenv)?;
    match scope.project().files.find(&url)? {
        Some(path) => Ok(vec![Source::read(Roots::Files, &url.saltenv, &url.path, &path)?]),
        None => Ok(Vec::new()),
    }
}

/// The event is only ever a variable of the template.
fn reactions(scope: &Scope, event: &Event, file: &str) -> Result<Vec<Chunk>, Errors> {
    let sources = sources(scope, file)?;
    if sources.is_empty() {
        return Err(CallError::failed("there is no such file").into());
    }
    let mut chunks = Vec::new();
    for source in sources {
        let document =
            render::document(scope, source, None, dict! { "tag" => &event.tag, "data" => event.data.clone() })?;
        let (high, errors) = High::gather_document(scope, &scope.saltenv, document);
        chunks.extend(errors.or(high)?.resolve()?.compile()?.into_run(None)?.chunks);
    }
    Ok(chunks)
}

fn perform(scope: &Scope, chunk: &Chunk) -> Result<()> {
    if !chunk.requisites.is_empty() {
        fail!(
            "reactions have no requisites; put the steps in an orchestration, and react with runner.state.orchestrate"
        );
    }
    let mut given = chunk.args.clone();
    // Compiling has added these two.
    given.retain(|key, value| key != "order" && !(key == "name" && value == chunk.id.as_str()));
    let failures = match chunk.module.as_str() {
        "runner" => {
            let takes_args = super::find(&chunk.function)?.signature.declares("args");
            let returned = super::call(scope, &chunk.function, arguments(given, takes_args)?)?;
            Vec::from_iter((returned.retcode != 0).then(|| super::describe_failure(&returned.value)))
        }
        "local" | "cmd" => on_hosts(scope, &chunk.function, given)?,
        other => {
            return Err(CallError::unsupported(format_args!(
                "brine lacks '{other}' reactions; it has runner and local"
            )));
        }
    };
    tracing::info!("the reaction '{}' ran {}", chunk.id, chunk.state());
    if failures.is_empty() { Ok(()) } else { Err(CallError::failed(failures.join("\n"))) }
}

fn on_hosts(scope: &Scope, function: &str, mut given: Dict) -> Result<Vec<String>> {
    let passed = ["args", "arg", "kwarg"].into_iter().filter_map(|key| Some((key, given.remove(key)?))).collect();
    let known = ["tgt", "tgt_type", "expr_form", "batch", "subset", "ssh", "timeout"];
    if let Some(key) = given.keys().find(|key| !known.iter().any(|known| key == known)) {
        fail!("a local reaction has no '{key}'; the function's own arguments go under args");
    }
    let binder = &mut Binder::new(Args::keywords(given));
    let kind = match binder.take("expr_form", None)? {
        Some(older_name) => older_name,
        None => binder.take("tgt_type", Some("glob".into()))?,
    };
    let target = Target { kind, expression: binder.take("tgt", None)? };
    let rollout =
        Rollout { batches: binder.take::<Option<Batches>>("batch", None)?.unwrap_or_default(), ..Rollout::default() };
    let mut selection = across::select_for_step(scope, &target)?;
    if let Some(count) = binder.take("subset", None)? {
        selection.keep_some(count);
    }
    if selection.len() == 0 {
        fail!("no host matches '{}'", target.expression);
    }
    let reports = across::call_on_hosts(scope, &selection, rollout, function, &arguments(passed, false)?);
    Ok(reports
        .iter()
        .filter(|host| !host.succeeded())
        .map(|host| format!("{}: {}", host.id, super::describe_failure(&host.value)))
        .collect())
}

/// The newer style is `args`, with the keywords in it. The older has `arg`, `kwarg` and plain keywords, one of which
/// is called `args` if the function has such a parameter.
fn arguments(mut given: Dict, takes_args: bool) -> Result<Args> {
    let listed = if takes_args && given.len() > 1 { None } else { given.remove("args") };
    let mut args = Args::from_list(listed.unwrap_or_default().as_items());
    let older = Args::from_published(given.remove("arg").unwrap_or_default().as_items());
    let keywords = Option::<Dict>::from_arg(given.remove("kwarg").unwrap_or_default()).context(|| "kwarg must be")?;
    args.positional.extend(older.positional);
    args.keywords.extend(older.keywords.into_iter().chain(given).chain(keywords.unwrap_or_default()));
    Ok(args)
}
