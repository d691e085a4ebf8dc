//! From SLS files to ordered chunks.
//!
//! `gather` renders files into [`High`] data, `extend` and `reverse` rewrite it, `low` splits it into one state a name,
//! `requisites` links those and `order` sorts them by their `graph`.

mod declaration;
mod extend;
mod gather;
mod graph;
mod low;
mod order;
mod requisites;
mod reverse;
mod state_top;

use std::collections::HashMap;
use std::path::PathBuf;

use brine_data::{Dict, Value, glob};
use brine_wire::CallError;
use indexmap::IndexMap;

pub use gather::{MAX_INCLUDE_DEPTH, absolute_name};
pub use low::{Low, Ordered};
pub use state_top::{Matches, top_matches};

use crate::render::Place;
use declaration::Declaration;

/// Every fault that one stage found, each with its place.
#[derive(Debug, Default)]
pub struct Errors(pub Vec<String>);

impl Errors {
    fn add(&mut self, place: impl std::fmt::Display, problem: impl std::fmt::Display) {
        self.0.push(format!("{place}: {problem}"));
    }

    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<CallError> for Errors {
    fn from(error: CallError) -> Self {
        let heading = crate::pillar::NOT_RENDERED;
        match error.message.strip_prefix(heading).and_then(|rest| rest.strip_prefix(": ")) {
            Some(cause) => Self(vec![format!("{heading} with the following messages:"), cause.into()]),
            None => Self(vec![error.message]),
        }
    }
}

/// States as they are declared, by ID.
#[derive(Default)]
pub struct High {
    states: IndexMap<String, Declaration>,
    extensions: Vec<(String, Declaration)>,
    /// `sls` or `id`, each with a name.
    exclusions: Vec<(String, String)>,
    /// Each SLS that was rendered, with those that it includes.
    includes: HashMap<String, Vec<String>>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// The state modules to which the site's Python may add a `mod_watch`.
    pub custom_watchers: Vec<String>,
}

impl High {
    /// From the data of `state.high`, which has no file.
    pub fn from_data(data: Dict, saltenv: &str) -> Result<Self, Errors> {
        let (mut high, mut errors) = (Self::default(), Errors::default());
        let place = Place::named("the given states");
        high.add_file(data, "", saltenv, &|_| place.clone(), &mut errors);
        errors.or(high)
    }

    /// Names are of SLS files, or mappings with `sls` or `id`.
    pub fn exclude(&mut self, items: &[Value]) {
        self.exclusions.extend(items.iter().map(|item| match item.as_single_entry() {
            Some((kind, name)) => (kind.to_string(), name.to_string()),
            None => ("sls".into(), item.to_string()),
        }));
    }

    pub fn require_id(&self, id: &str) -> Result<(), CallError> {
        if !self.states.contains_key(id) {
            brine_wire::fail!("No matches for ID '{id}' found{}", extend::hint(self, id));
        }
        Ok(())
    }

    /// Applies `extend`, `use`, the `_in` requisites and `exclude`.
    pub fn resolve(mut self) -> Result<Self, Errors> {
        let mut errors = Errors::default();
        self.rewrite(&mut errors);
        errors.or(self)
    }

    /// Every state that can be made out, and every fault, for `state.lint`.
    pub fn survey(mut self) -> (Vec<Low>, Errors) {
        let mut errors = Errors::default();
        self.rewrite(&mut errors);
        let (mut states, requisites) = self.linked_states(&mut errors);
        let declared: Vec<usize> = (0..states.len()).collect();
        if let Err(Errors(cycle)) = order::sort(&mut states, &requisites, &declared) {
            errors.0.extend(cycle);
        }
        states.iter_mut().for_each(Low::drop_written_requisites);
        (states, errors)
    }

    fn rewrite(&mut self, errors: &mut Errors) {
        extend::apply_all(self, errors);
        self.states.iter().for_each(|(id, declaration)| declaration.verify(id, errors));
        reverse::apply_all(self, errors);
        let mut states = std::mem::take(&mut self.states);
        states.retain(|id, declaration| {
            !self.excludes_sls(&declaration.sls)
                && !self.exclusions.iter().any(|(kind, name)| kind == "id" && name == id)
        });
        self.states = states;
    }

    fn excludes_sls(&self, sls: &str) -> bool {
        !sls.is_empty() && self.exclusions.iter().any(|(kind, pattern)| kind == "sls" && glob::matches(pattern, sls))
    }

    /// What `state.show_sls` returns.
    pub fn into_dict(self) -> Dict {
        self.states.into_iter().map(|(id, declaration)| (id, declaration.into_dict())).collect()
    }
}
