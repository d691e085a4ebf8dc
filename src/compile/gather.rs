//! Renders SLS files, and those that they include, into high data.

use std::collections::HashSet;
use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_wire::Result;

use super::declaration::has_argument;
use super::high::Home;
use super::{CompileContext, Errors, High, Matches};
use crate::fileserver::{FileServer, MAX_INCLUDE_DEPTH, Roots, Sls, Url};
use crate::render::{self, Document, Place};

/// Salt numbers the states that have no `order` from here.
const FIRST_ORDER: usize = 10_000;

impl High {
    /// It goes on after a fault, so as to report them all.
    pub fn gather(context: &dyn CompileContext, matches: &Matches) -> (Self, Errors) {
        let mut gatherer = Gatherer::new(context);
        for (env, patterns) in matches {
            for pattern in patterns {
                gatherer.add_matching(env, pattern, None);
            }
        }
        (gatherer.high, gatherer.errors)
    }

    /// For `state.template` and reactors, whose text has no name in the roots.
    pub fn gather_document(context: &dyn CompileContext, saltenv: &str, document: Document) -> (Self, Errors) {
        let url = Url { saltenv: saltenv.into(), path: String::new() };
        let sls = Sls { name: document.map.label.clone(), url, path: PathBuf::new() };
        let mut gatherer = Gatherer::new(context);
        gatherer.add_document(&sls, document);
        (gatherer.high, gatherer.errors)
    }
}

struct Gatherer<'a> {
    context: &'a dyn CompileContext,
    files: &'a FileServer,
    high: High,
    errors: Errors,
    /// The environment and the name of each SLS so far. Each counts once, however often it is included.
    seen: HashSet<(String, String)>,
    /// The files that are being included, from the outermost.
    chain: Vec<String>,
    next_order: usize,
}

/// Says where an include is written. Finding that line takes a diff, so it is done only for an error.
type IncludedAt<'a> = &'a dyn Fn() -> String;

impl<'a> Gatherer<'a> {
    fn new(context: &'a dyn CompileContext) -> Self {
        Self {
            context,
            files: context.tree(Roots::Files),
            high: High::default(),
            errors: Errors::default(),
            seen: HashSet::new(),
            chain: Vec::new(),
            next_order: FIRST_ORDER,
        }
    }

    fn add_matching(&mut self, env: &str, pattern: &str, included_at: Option<IncludedAt<'_>>) {
        let names = match self.files.expand_sls(env, pattern) {
            Ok(names) => names,
            Err(error) => return self.errors.add_whole(error),
        };
        for name in names {
            if let Some(includer) = self.chain.last() {
                self.high.includes.entry(includer.clone()).or_default().push(name.clone());
            }
            if self.seen.insert((env.into(), name.clone())) {
                self.add_named(env, &name, included_at);
            }
        }
    }

    fn add_named(&mut self, env: &str, name: &str, included_at: Option<IncludedAt<'_>>) {
        match self.render(env, name) {
            Ok(Some((sls, document))) => self.add_document(&sls, document),
            Ok(None) => {
                let problem = self.files.explain_missing_sls(env, name);
                match included_at {
                    Some(place) => self.errors.add(place(), problem),
                    None => self.errors.add_whole(problem),
                }
            }
            Err(error) => self.errors.add(format_args!("Rendering SLS '{env}:{name}' failed"), error),
        }
    }

    /// `None` where there is no such SLS.
    fn render(&mut self, env: &str, name: &str) -> Result<Option<(Sls, Document)>> {
        let Some(sls) = self.files.find_sls(env, name)? else { return Ok(None) };
        // Noted first, as `state.lint` reads a file that does not render too.
        self.high.files.push(sls.path.clone());
        let document = render::sls(self.context, Roots::Files, &sls, Dict::new())?;
        Ok(Some((sls, document)))
    }

    /// A file's states are listed before those that it includes, but numbered after them.
    fn add_document(&mut self, sls: &Sls, mut document: Document) {
        self.high.includes.entry(sls.name.clone()).or_default();
        let mut data = match document.take_mapping() {
            Ok(data) => data,
            Err(error) => return self.errors.add_whole(error),
        };
        let includes = data.remove("include").unwrap_or_default();

        let first = self.high.states.len();
        let home = Home { sls: &sls.name, saltenv: &sls.url.saltenv, place_of: &|key| document.place_of(key) };
        self.high.add_file(data, &home, &mut self.errors);
        let end = self.high.states.len();

        self.chain.push(sls.name.clone());
        self.add_includes(sls, &includes, &document.place_of(&"include".into()));
        self.chain.pop();

        for position in first..end {
            self.high.states[position].included_from = self.chain.iter().rev().cloned().collect();
            if self.context.settings().state_auto_order {
                self.number(position);
            }
        }
    }

    /// Gives the next `order` to each of a declaration's states that has none.
    fn number(&mut self, position: usize) {
        for items in self.high.states[position].modules.values_mut() {
            if !has_argument(items, "order") {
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
            // `- prod: name` includes from another environment.
            let (env, written) = match item.as_single_entry() {
                Some((env, name)) => (env.to_string(), name.to_string()),
                None => (sls.url.saltenv.clone(), item.to_string()),
            };
            let included_at = || format!("{}: include in SLS '{}'", place.of_word(&written), sls.name);
            match self.files.included_name(sls, &written) {
                Ok(pattern) => self.add_matching(&env, &pattern, Some(&included_at)),
                Err(error) => self.errors.add(included_at(), error),
            }
        }
    }
}
