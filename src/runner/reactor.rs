//! Reactors: SLS files that say what to do about an event. They run when the command's own work is done.

use std::sync::Arc;

use brine_data::{Dict, Value, dict, glob, yaml};
use brine_macros::function;
use brine_wire::{Args, Binder, CallError, Chunk, Context, FromArg, Result, fail};

use crate::compile::{Errors, High};
use crate::config::Config;
use crate::fileserver::Url;
use crate::fleet::{Event, Fleet, Rollout, Target};
use crate::project::Roots;
use crate::render::{self, Source};
use crate::scope::Scope;
use crate::user_file;
use crate::wrapper::module;

module!("event": send);

/// How many times reactions may give rise to further events.
const MAX_CHAIN: usize = 10;
const MASTER_TAGS: [&str; 8] = [
    "salt/auth",
    "salt/beacon/",
    "salt/cloud/",
    "salt/job/",
    "salt/key",
    "salt/minion/",
    "salt/presence/",
    "salt/run/",
];

/// Fire an event from the controller.
#[function]
fn send(scope: &Scope, tag: String, data: Option<Dict>) -> Result<bool> {
    scope.fire(Event { tag, data: data.unwrap_or_default() }).map(|()| true)
}

/// Each tag pattern with its files.
pub struct Reactors(Vec<(String, Vec<String>)>);

impl Reactors {
    pub fn new(config: &Config) -> Result<Self> {
        let listed = match config.raw("reactor") {
            Some(Value::Str(path)) => yaml::load(&user_file::read(path.as_ref())?).context(|| path)?,
            other => other.cloned().unwrap_or_default(),
        };
        let entry = |(pattern, files): (Value, Value)| Ok((pattern.to_string(), Vec::from_arg(files)?));
        let entries =
            Vec::<Dict>::from_arg(listed).and_then(|entries| entries.into_iter().flatten().map(entry).collect());
        let reactors = entries
            .map(Self)
            .map_err(|_: String| config.refuse("reactor", "it must list tag patterns, each with its SLS files"))?;
        for (pattern, _) in
            reactors.0.iter().filter(|(pattern, _)| MASTER_TAGS.iter().any(|tag| pattern.starts_with(tag)))
        {
            tracing::warn!("the reactor on '{pattern}' waits for an event of a Salt master, which brine does not fire");
        }
        Ok(reactors)
    }

    pub fn files_for(&self, tag: &str) -> Vec<&str> {
        self.0
            .iter()
            .filter(|(pattern, _)| glob::matches(pattern, tag))
            .flat_map(|(_, files)| files)
            .map(String::as_str)
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Handles the events so far, and those that their reactions fire. It logs each failure, and says whether none failed.
pub fn react(fleet: &Arc<Fleet>) -> bool {
    let mut succeeded = true;
    for generation in 0.. {
        let events = fleet.events.take();
        let stop = match events.first() {
            None => break,
            Some(_) if fleet.is_interrupted() => "the command was interrupted".into(),
            Some(_) if generation > MAX_CHAIN => format!("reactions set off each other more than {MAX_CHAIN} times"),
            Some(_) => String::new(),
        };
        for event in &events {
            for file in fleet.project.reactors.files_for(&event.tag) {
                let failures = if stop.is_empty() {
                    handle(&Scope::new(fleet, None), event, file)
                } else {
                    vec![format!("not run: {stop}")]
                };
                failures.iter().for_each(|failure| tracing::error!("the reactor {file} for {}: {failure}", event.tag));
                succeeded &= failures.is_empty();
            }
        }
    }
    succeeded
}

/// What failed. One reaction's failure does not hold back the next.
fn handle(scope: &Scope, event: &Event, file: &str) -> Vec<String> {
    match reactions(scope, event, file) {
        Ok(chunks) => chunks
            .into_iter()
            .filter_map(|chunk| Some(perform(scope, &chunk).err()?.within(&chunk.id).message))
            .collect(),
        Err(Errors(errors)) => errors,
    }
}

/// The event is only ever a variable of the template.
fn reactions(scope: &Scope, event: &Event, file: &str) -> Result<Vec<Chunk>, Errors> {
    let sources: Vec<Source> = if file.starts_with("salt://") {
        let url = Url::parse(file, &scope.saltenv)?;
        let path = scope.project().files.find(&url)?;
        Vec::from_iter(path.map(|path| Source::read(Roots::Files, &url.saltenv, &url.path, &path)).transpose()?)
    } else {
        let read =
            |path: &std::path::PathBuf| Source::read(Roots::Files, &scope.saltenv, &path.to_string_lossy(), path);
        user_file::glob(file.as_ref()).iter().map(read).collect::<Result<_>>()?
    };
    if sources.is_empty() {
        return Err(CallError::failed("there is no such file").into());
    }
    let mut chunks = Vec::new();
    for source in sources {
        let document =
            render::document(scope, source, None, dict! { "tag" => &event.tag, "data" => event.data.clone() })?;
        let (high, errors) = High::gather_document(scope, document);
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
    let own = &mut Binder::new(Args::keywords(given));
    let kind =
        own.take::<Option<String>>("expr_form", None)?.map_or_else(|| own.take("tgt_type", Some("glob".into())), Ok)?;
    let target = Target { kind, expression: own.take("tgt", None)? };
    let rollout = Rollout { batch_size: own.take("batch", None)?, ..Rollout::default() };
    let mut selection = scope.select(&target)?;
    own.take::<Option<usize>>("subset", None)?.inspect(|count| selection.keep_some(*count));
    if selection.len() == 0 {
        fail!("no host matches '{}'", target.expression);
    }
    let reports = scope.call_on_hosts(&selection, rollout, function, &arguments(passed, false)?);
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
