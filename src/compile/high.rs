//! High data, in Salt's word: the states of a run as they are declared, by ID.

use std::collections::HashMap;
use std::path::PathBuf;

use brine_data::{Dict, Value, glob, suggest};
use brine_wire::{CallError, fail};
use indexmap::IndexMap;

use super::declaration::Declaration;
use super::{Errors, extend, reverse};
use crate::render::Place;

#[derive(Default)]
pub struct High {
    pub(super) states: IndexMap<String, Declaration>,
    /// What `extend` adds to each ID or name.
    pub(super) extensions: Vec<(String, Declaration)>,
    /// Globs of SLS names.
    excluded_sls: Vec<String>,
    excluded_ids: Vec<String>,
    /// Each SLS that was rendered, with those that it includes.
    pub(super) includes: HashMap<String, Vec<String>>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// The state modules to which the site's Python may add a `mod_watch`.
    pub custom_watchers: Vec<String>,
}

/// The SLS that declarations are read from.
pub(super) struct Home<'a> {
    pub sls: &'a str,
    pub saltenv: &'a str,
    /// Where one of its top-level keys stands.
    pub place_of: &'a dyn Fn(&Value) -> Place,
}

impl High {
    /// From the data of `state.high`, which has no file.
    pub fn from_data(data: Dict, saltenv: &str) -> Result<Self, Errors> {
        let mut high = Self::default();
        let mut errors = Errors::default();
        let place = Place::named("the given states");
        high.add_file(data, &Home { sls: "", saltenv, place_of: &|_| place.clone() }, &mut errors);
        errors.or(high)
    }

    /// Adds one file's declarations, and notes its `exclude` and its `extend` for later.
    pub(super) fn add_file(&mut self, mut data: Dict, home: &Home<'_>, errors: &mut Errors) {
        match data.remove("exclude").unwrap_or_default() {
            Value::List(items) => self.exclude(&items),
            Value::None => {}
            _ => errors.add((home.place_of)(&"exclude".into()), "exclude must be a list"),
        }

        let extend_place = (home.place_of)(&"extend".into());
        match data.remove("extend").unwrap_or_default() {
            Value::Dict(extensions) => {
                for (id, body) in extensions {
                    self.extensions.extend(read_declaration(&id, body, home, extend_place.clone(), errors));
                }
            }
            Value::None => {}
            _ => errors.add(extend_place, "extend must be a mapping of IDs"),
        }

        for (id, body) in data {
            if let Some((id, declaration)) = read_declaration(&id, body, home, (home.place_of)(&id), errors) {
                self.declare(id, declaration, home, errors);
            }
        }
    }

    fn declare(&mut self, id: String, declaration: Declaration, home: &Home<'_>, errors: &mut Errors) {
        let Some(first) = self.states.get(&id) else {
            self.states.insert(id, declaration);
            return;
        };
        let here = format!("'{}:{}'", home.saltenv, home.sls);
        let there = format!("'{}:{}' ({})", first.saltenv, first.sls, first.place);
        let problem = format!("Detected conflicting IDs: '{id}' is in SLS {here} and also in SLS {there}");
        errors.add(&declaration.place, format_args!("{problem}; rename one, or use extend"));
    }

    /// Items are names of SLS files, or mappings with `sls` or `id`.
    pub fn exclude(&mut self, items: &[Value]) {
        for item in items {
            match item.as_single_entry() {
                None => self.excluded_sls.push(item.to_string()),
                Some((kind, name)) if kind == "sls" => self.excluded_sls.push(name.to_string()),
                Some((kind, name)) if kind == "id" => self.excluded_ids.push(name.to_string()),
                Some(_) => {}
            }
        }
    }

    pub(super) fn excludes_sls(&self, sls: &str) -> bool {
        !sls.is_empty() && self.excluded_sls.iter().any(|pattern| glob::matches(pattern, sls))
    }

    pub fn require_id(&self, id: &str) -> Result<(), CallError> {
        if !self.states.contains_key(id) {
            fail!("No matches for ID '{id}' found{}", self.hint(id));
        }
        Ok(())
    }

    /// Names the ID that may have been meant, if there is one.
    pub(super) fn hint(&self, id: &str) -> String {
        suggest::hint(id, self.states.keys())
    }

    /// Applies `extend`, `use`, the `_in` requisites and `exclude`.
    pub fn resolve(mut self) -> Result<Self, Errors> {
        let mut errors = Errors::default();
        self.rewrite(&mut errors);
        errors.or(self)
    }

    /// Exclusion comes last, so that what names an excluded state in an `extend` or an `_in` still finds it.
    pub(super) fn rewrite(&mut self, errors: &mut Errors) {
        extend::apply_all(self, errors);
        for (id, declaration) in &self.states {
            declaration.verify(id, errors);
        }
        reverse::apply_all(self, errors);

        let mut states = std::mem::take(&mut self.states);
        states.retain(|id, declaration| !self.excludes_sls(&declaration.sls) && !self.excluded_ids.contains(id));
        self.states = states;
    }

    /// What `state.show_sls` returns.
    pub fn into_dict(self) -> Dict {
        self.states.into_iter().map(|(id, declaration)| (id, declaration.into_dict())).collect()
    }
}

/// `None`, and an error, where it is no declaration.
fn read_declaration(
    id: &Value,
    body: Value,
    home: &Home<'_>,
    place: Place,
    errors: &mut Errors,
) -> Option<(String, Declaration)> {
    let mut declaration = Declaration::new(home.sls, home.saltenv, place);
    let problem = match id {
        Value::Str(id) => match declaration.read(body) {
            Ok(()) => return Some((id.clone(), declaration)),
            Err(problem) => problem,
        },
        other => format!("it is {}; put it in quotes", other.kind()),
    };
    let place = &declaration.place;
    errors.add(place, format_args!("the ID {} in SLS '{}': {problem}", place.quote(&id.to_string()), home.sls));
    None
}
