//! Renders SLS files, and those that they include, into high data.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_wire::{Context, Result};

use super::declaration::{Declaration, has_argument};
use super::{Errors, High, Matches};
use crate::fileserver::{FileServer, Sls, Url};
use crate::project::Roots;
use crate::render::{self, Document, Place};
use crate::scope::Scope;

pub const MAX_INCLUDE_DEPTH: usize = 200;
const FIRST_ORDER: usize = 10_000;

impl High {
    /// It goes on after a fault, so as to report them all.
    pub fn gather(scope: &Scope, matches: &Matches) -> (Self, Errors) {
        let mut gatherer = Gatherer::new(scope);
        for (env, patterns) in matches {
            patterns.iter().for_each(|pattern| gatherer.add_matching(env, pattern, None));
        }
        (gatherer.high, gatherer.errors)
    }

    /// For `state.template`, whose text has no name in the roots.
    pub fn gather_document(scope: &Scope, document: Document) -> (Self, Errors) {
        let mut gatherer = Gatherer::new(scope);
        let url = Url { saltenv: scope.saltenv.clone(), path: String::new() };
        gatherer.add_document(&Sls { name: document.map.label.clone(), url, path: Default::default() }, document);
        (gatherer.high, gatherer.errors)
    }

    pub(super) fn add_file(
        &mut self,
        mut data: Dict,
        sls: &str,
        saltenv: &str,
        place_of: &dyn Fn(&Value) -> Place,
        errors: &mut Errors,
    ) {
        let read = |id: &Value, body: Value, place: Place, errors: &mut Errors| {
            let mut declaration = Declaration { sls: sls.into(), saltenv: saltenv.into(), place, ..Default::default() };
            let read = match id {
                Value::Str(id) => declaration.read(body).map(|()| id.clone()),
                _ => Err(format!("it is {}; put it in quotes", id.kind())),
            };
            let place = &declaration.place;
            let refuse = |problem| {
                errors.add(place, format_args!("the ID {} in SLS '{sls}': {problem}", place.quote(&id.to_string())));
            };
            read.map_err(refuse).ok().map(|id| (id, declaration))
        };
        match data.remove("exclude").unwrap_or_default() {
            items @ (Value::List(_) | Value::None) => self.exclude(items.as_items()),
            _ => errors.add(place_of(&"exclude".into()), "exclude must be a list"),
        }
        let place = place_of(&"extend".into());
        match data.remove("extend").unwrap_or_default() {
            Value::Dict(extensions) => self
                .extensions
                .extend(extensions.into_iter().filter_map(|(id, body)| read(&id, body, place.clone(), errors))),
            Value::None => {}
            _ => errors.add(place, "extend must be a mapping of IDs"),
        }
        for (id, body) in data {
            let Some((id, declaration)) = read(&id, body, place_of(&id), errors) else { continue };
            match self.states.get(&id) {
                None => drop(self.states.insert(id, declaration)),
                Some(first) => errors.add(
                    &declaration.place,
                    format_args!(
                        "Detected conflicting IDs: '{id}' is in SLS '{saltenv}:{sls}' and also in SLS '{}:{}' ({}); \
                         rename one, or use extend",
                        first.saltenv, first.sls, first.place
                    ),
                ),
            }
        }
    }
}

struct Gatherer<'a> {
    scope: &'a Scope,
    high: High,
    errors: Errors,
    seen: HashSet<(String, String)>,
    /// The files that are being included, from the outermost.
    chain: Vec<String>,
    next_order: usize,
}

impl<'a> Gatherer<'a> {
    fn new(scope: &'a Scope) -> Self {
        let (high, errors, seen, chain) = Default::default();
        Self { scope, high, errors, seen, chain, next_order: FIRST_ORDER }
    }

    fn add_matching(&mut self, env: &str, pattern: &str, included_at: Option<&dyn Fn() -> String>) {
        let files = &self.scope.project().files;
        let names = files.expand_sls(env, pattern).unwrap_or_else(|error| {
            self.errors.0.push(error.message);
            Vec::new()
        });
        for name in names {
            if let Some(includer) = self.chain.last() {
                self.high.includes.entry(includer.clone()).or_default().push(name.clone());
            }
            if !self.seen.insert((env.into(), name.clone())) {
                continue;
            }
            let rendered = files.find_sls(env, &name).and_then(|sls| {
                self.high.files.extend(sls.iter().map(|sls| sls.path.clone()));
                let document = sls.as_ref().map(|sls| render::sls(self.scope, Roots::Files, sls, Dict::new()));
                Ok(sls.zip(document.transpose()?))
            });
            match (rendered, included_at) {
                (Ok(Some((sls, document))), _) => self.add_document(&sls, document),
                (Ok(None), Some(place)) => self.errors.add(place(), files.explain_missing_sls(env, &name)),
                (Ok(None), None) => self.errors.0.push(files.explain_missing_sls(env, &name)),
                (Err(error), _) => self.errors.add(format_args!("Rendering SLS '{env}:{name}' failed"), error),
            }
        }
    }

    /// A file's states are listed before those that it includes, but numbered after them.
    fn add_document(&mut self, sls: &Sls, mut document: Document) {
        self.high.includes.entry(sls.name.clone()).or_default();
        let mut data = match document.take_mapping() {
            Ok(data) => data,
            Err(error) => return self.errors.0.push(error.message),
        };
        let includes = data.remove("include").unwrap_or_default();
        let start = self.high.states.len();
        self.high.add_file(data, &sls.name, &sls.url.saltenv, &|key| document.place_of(key), &mut self.errors);
        let own = start..self.high.states.len();

        self.chain.push(sls.name.clone());
        self.add_includes(sls, &includes, &document.place_of(&"include".into()));
        self.chain.pop();

        let numbered = self.scope.project().config.flag_or_on("state_auto_order");
        for declaration in self.high.states[own].values_mut() {
            declaration.included_from = self.chain.iter().rev().cloned().collect();
            for items in declaration.modules.values_mut().filter(|items| numbered && !has_argument(items, "order")) {
                items.push(dict! { "order" => self.next_order }.into());
                self.next_order += 1;
            }
        }
    }

    fn add_includes(&mut self, sls: &Sls, includes: &Value, place: &Place) {
        if !matches!(includes, Value::List(_) | Value::None) {
            return self.errors.add(place, "include must be a list");
        }
        if self.chain.len() > MAX_INCLUDE_DEPTH {
            return self.errors.add(place, format_args!("includes nest more than {MAX_INCLUDE_DEPTH} deep"));
        }
        for item in includes.as_items() {
            let (env, written) = match item.as_single_entry() {
                Some((env, name)) => (env.to_string(), name.to_string()),
                None => (sls.url.saltenv.clone(), item.to_string()),
            };
            let place = || format!("{}: include in SLS '{}'", place.of_word(&written), sls.name);
            match absolute_name(&self.scope.project().files, sls, &written) {
                Ok(pattern) => self.add_matching(&env, &pattern, Some(&place)),
                Err(error) => self.errors.add(place(), error),
            }
        }
    }
}

/// One leading dot is the folder of the including file, and each further dot the one above.
pub fn absolute_name(files: &FileServer, from: &Sls, name: &str) -> Result<String> {
    let rest = name.trim_start_matches('.');
    let levels = name.len() - rest.len();
    if levels == 0 {
        return Ok(name.into());
    }
    let resolve = |mut parts: Vec<&str>| {
        parts.truncate(parts.len().checked_sub(levels)?);
        let mut parts: Vec<String> = parts.into_iter().map(String::from).collect();
        parts.extend((!rest.is_empty()).then(|| rest.into()));
        Some(parts.join("."))
    };
    // Salt counts the dots in the name, and keeps its slashes. Where that leads nowhere, the folders count.
    if from.name.contains('/') && !from.url.path.is_empty() {
        let mut parts: Vec<&str> = from.name.split('.').collect();
        parts.extend(from.url.path.ends_with("/init.sls").then_some("init"));
        if let Some(as_in_salt) = resolve(parts)
            && files.find_sls(&from.url.saltenv, &as_in_salt)?.is_some()
        {
            return Ok(as_in_salt);
        }
    }
    resolve(from.url.path.split('/').collect()).context(|| format!("'{name}' leads above the top of the roots"))
}
