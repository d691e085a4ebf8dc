//! Finds what a state would ask of the controller in vain: its `salt://` sources, its templates and its pillar values.

use brine_data::{Value, suggest};
use brine_shim::registry;
use brine_shim::source::is_on_controller;
use brine_wire::{CallError, Chunk, ErrorKind, Question};

use crate::compile::Low;
use crate::facts::is_never_recorded;
use crate::fileserver::Url;
use crate::scope::{Reliance, Scope};

/// The ends of the names of arguments that may name a file of the roots. In any other, a URL is only text.
const SOURCE_ENDINGS: [&str; 8] = ["source", "sources", "_hash", "_sig", "signature", "_url", "_file", "requirements"];
/// These take their name for their source, unless they have one.
const NAMED_BY_SOURCE: [&str; 5] =
    ["cmd.script", "cmd.wait_script", "cron.file", "file.cached", "selinux.module_install"];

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
    fn may_mend(&self, error: &CallError, reliance: Reliance) -> bool {
        let message = error.message.to_lowercase();
        if message.contains("'accumulator' is undefined") {
            return self.accumulator;
        }
        if is_never_recorded(error) || message.contains("' is undefined") || message.contains("there is no template") {
            return false;
        }
        // What the host did answer may yet lack a key, such as an interface that the run adds.
        let lacks_key = ["has no key", "has no attribute", "has no item"].iter().any(|words| message.contains(words));
        let is_of_host = match reliance {
            Reliance::None => false,
            Reliance::AskedHost => lacks_key && !message.contains("pillar"),
            Reliance::HostFellShort => true,
        };
        (is_of_host && self.host)
            || (self.grains && message.contains("grain"))
            || (self.pillar && message.contains("pillar"))
    }
}

pub fn faults(scope: &Scope, chunk: &Chunk, is_built_in: bool, prospects: &Prospects) -> Vec<Fault> {
    let missing = missing_sources(scope, chunk, is_built_in);
    let state = registry::state(&chunk.module, &chunk.function).ok().filter(|_| is_built_in);
    if !missing.is_empty() || state.is_none_or(|state| state.prefetch.is_none()) || needs_host(chunk) {
        return missing;
    }
    let fault = |word: &str, error: &CallError, reliance| Fault {
        word: word.into(),
        problem: error.message.clone(),
        is_doubtful: prospects.may_mend(error, reliance),
    };
    let rehearsal = match scope.rehearse(chunk) {
        Ok(rehearsal) => rehearsal,
        Err(error) => return vec![fault("source", &error, Reliance::None)],
    };
    let templates = rehearsal.exchanges.iter().filter(|exchange| matches!(exchange.question, Question::Render(_)));
    let mut faults: Vec<_> =
        templates.filter_map(|one| Some(fault("template", one.answer.as_ref().err()?, one.reliance))).collect();
    if let Some(error) = rehearsal.fault.filter(|error| faults.is_empty() && error.kind != ErrorKind::Blocked) {
        let word = ["contents_pillar", "dataset_pillar"].into_iter().find(|key| chunk.args.contains_key(*key));
        faults.push(fault(word.unwrap_or(&chunk.function), &error, Reliance::None));
    }
    faults
}

/// Only the host can fill a slot, or find the home of a user.
fn needs_host(chunk: &Chunk) -> bool {
    chunk.name().to_string().starts_with('~')
        || chunk.args.values().any(|value| value.to_string().contains("__slot__:"))
}

fn missing_sources(scope: &Scope, chunk: &Chunk, is_built_in: bool) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (key, value) in &chunk.args {
        let key = key.to_string();
        let is_source = match key.as_str() {
            "source" => true,
            "name" => !chunk.args.flag("source") && NAMED_BY_SOURCE.contains(&chunk.state().as_str()),
            key => is_built_in && !key.contains('.') && SOURCE_ENDINGS.iter().any(|ending| key.ends_with(ending)),
        };
        if !is_source {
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
        return place.starts_with("salt:").then(|| format!("'{place}' is no URL; write salt:// before the path"));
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
