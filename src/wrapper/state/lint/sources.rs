//! Finds what a state would ask of the controller in vain: its `salt://` sources, its templates and its pillar values.

use brine_data::{Value, suggest};
use brine_shim::registry;
use brine_shim::source::is_on_controller;
use brine_wire::{CallError, Chunk, ErrorKind, Question};

use crate::compile::Low;
use crate::facts::is_never_recorded;
use crate::fileserver::Url;
use crate::scope::Scope;

/// Arguments whose text is data, whatever it looks like.
const DATA: [&str; 8] = ["contents", "content", "text", "context", "defaults", "dataset", "args", "env"];

pub struct Fault {
    /// A word of the state, by which its line is found.
    pub word: String,
    pub problem: String,
    /// An earlier state of the run may put it right.
    pub is_doubtful: bool,
}

/// What the states of a run may have changed by the time that a template is rendered.
pub struct Prospects {
    host: bool,
    grains: bool,
    pillar: bool,
    accumulator: bool,
}

impl Prospects {
    pub fn of(states: &[Low]) -> Self {
        let any = |test: &dyn Fn(&Chunk) -> bool| states.iter().any(|low| test(&low.chunk));
        let calls = |chunk: &Chunk, start: &str| super::calls_of(chunk).iter().any(|(name, _)| name.starts_with(start));
        Self {
            host: states.len() > 1,
            grains: any(&|chunk| {
                chunk.module == "grains" || chunk.args.flag("reload_grains") || calls(chunk, "grains.")
            }),
            pillar: any(&|chunk| chunk.args.flag("reload_pillar") || calls(chunk, "saltutil.refresh_pillar")),
            accumulator: any(&|chunk| chunk.state() == "file.accumulated"),
        }
    }

    /// It goes by the message, which quotes the template's line.
    fn may_mend(&self, error: &CallError, needed_host: bool) -> bool {
        let message = error.message.to_lowercase();
        if message.contains("'accumulator' is undefined") {
            return self.accumulator;
        }
        if is_never_recorded(error) || message.contains("' is undefined") || message.contains("there is no template") {
            return false;
        }
        (needed_host && self.host)
            || (self.grains && message.contains("grain"))
            || (self.pillar && message.contains("pillar"))
    }
}

pub fn faults(scope: &Scope, chunk: &Chunk, is_built_in: bool, prospects: &Prospects) -> Vec<Fault> {
    let missing = missing_sources(scope, chunk, is_built_in);
    let state = registry::state(&chunk.module, &chunk.function).ok().filter(|_| is_built_in);
    if !missing.is_empty() || state.is_none_or(|state| state.prefetch.is_none()) || has_slot(chunk) {
        return missing;
    }
    let fault = |word: &str, error: &CallError, needed_host| Fault {
        word: word.into(),
        problem: error.message.clone(),
        is_doubtful: prospects.may_mend(error, needed_host),
    };
    let rehearsal = match scope.rehearse(chunk) {
        Ok(rehearsal) => rehearsal,
        Err(error) => return vec![fault("source", &error, false)],
    };
    let templates = rehearsal.exchanges.iter().filter(|exchange| matches!(exchange.question, Question::Render(_)));
    let mut faults: Vec<_> =
        templates.filter_map(|one| Some(fault("template", one.answer.as_ref().err()?, one.needed_host))).collect();
    if let Some(error) = rehearsal.fault.filter(|error| faults.is_empty() && error.kind != ErrorKind::Blocked) {
        let word = ["contents_pillar", "dataset_pillar"].into_iter().find(|key| chunk.args.contains_key(*key));
        faults.push(fault(word.unwrap_or(&chunk.function), &error, false));
    }
    faults
}

/// Its value is known only when its state runs.
fn has_slot(chunk: &Chunk) -> bool {
    chunk.args.values().any(|value| value.to_string().contains("__slot__:"))
}

fn missing_sources(scope: &Scope, chunk: &Chunk, is_built_in: bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (key, value) in &chunk.args {
        let key = key.to_string();
        let is_label = key == "name" && (chunk.args.flag("source") || chunk.module == "test");
        if DATA.contains(&key.as_str()) || is_label || (!is_built_in && key != "source") || key.contains('.') {
            continue;
        }
        let places: Vec<String> = value.as_items().iter().filter_map(|item| place_in(&key, item)).collect();
        let problems: Vec<String> = places.iter().filter_map(|place| why_missing(scope, chunk, place)).collect();
        // Of the sources in a list, the first that exists counts.
        if key == "source" && problems.len() < places.len() {
            continue;
        }
        faults.extend(problems.into_iter().map(|problem| Fault { word: key.clone(), problem, is_doubtful: false }));
    }
    faults
}

/// An item may be `{url: hash}`, or among the `sources` of packages `{name: url}`. A script's name has its arguments.
fn place_in(key: &str, item: &Value) -> Option<String> {
    let place = match item.as_single_entry() {
        Some((_, url)) if key == "sources" => url,
        Some((url, _)) => url,
        None => item,
    };
    let place = place.as_str()?;
    Some(if key == "name" { place.split(' ').next()?.into() } else { place.into() })
}

fn why_missing(scope: &Scope, chunk: &Chunk, place: &str) -> Option<String> {
    if !is_on_controller(place) {
        return None;
    }
    let files = &scope.project().files;
    let looked_up = Url::parse(place, chunk.source_saltenv()).and_then(|url| {
        let is_file = files.find(&url)?.is_some();
        let wants_file = chunk.state() == "file.managed";
        Ok((is_file || (!wants_file && files.list(&url)?.exists), url))
    });
    let url = match looked_up {
        Ok((true, _)) => return None,
        Ok((false, url)) => url,
        Err(error) => return Some(error.message),
    };
    let all = Url::new(&url.saltenv, "").and_then(|top| files.list(&top)).unwrap_or_default();
    let hint = suggest::hint(&url.path, all.files.keys());
    Some(format!("the file roots of '{}' have no salt://{}{hint}", url.saltenv, url.path))
}
