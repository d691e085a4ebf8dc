//! Low data, in Salt's word: one state function with one name.

use brine_data::{Dict, Value, dict};
use brine_shim::registry;
use brine_wire::Chunk;
use indexmap::{IndexMap, IndexSet};

use super::declaration::{Declaration, arguments};
use super::{Errors, High, requisites};
use crate::render::Place;

#[derive(Clone)]
pub struct Low {
    /// Its arguments still hold the requisites as written.
    pub chunk: Chunk,
    pub included_from: Vec<String>,
    pub place: Place,
    /// Its place in `names`, from 1; 0 without.
    pub name_number: u32,
}

impl Low {
    pub(super) fn drop_written_requisites(&mut self) {
        self.chunk.args.retain(|key, _| !key.as_str().is_some_and(requisites::is_keyword));
    }
}

/// Every state of resolved high data, in its order. Of two with one tag, the later stands in the place of the earlier.
pub fn split_all(high: &High, errors: &mut Errors) -> Vec<Low> {
    let mut by_tag = IndexMap::new();
    for (id, declaration) in &high.states {
        for (module, items) in &declaration.modules {
            let state = Declared { id, declaration, module, items, acts_on_watch: acts_on_watch(high, module) };
            match state.split() {
                Ok(states) => by_tag.extend(states.into_iter().map(|low| (low.chunk.tag(), low))),
                Err(problem) => errors.add(declaration.place.of_word("names"), format_args!("'{id}': {problem}")),
            }
        }
    }
    by_tag.into_values().collect()
}

/// As in Salt, it goes by the whole module, and not by the one state.
fn acts_on_watch(high: &High, module: &str) -> bool {
    let mut built_in = registry::state_module(module).flat_map(|part| part.items).peekable();
    // Only the host can tell for a module that is not built in.
    built_in.peek().is_none()
        || built_in.any(|state| state.on_watch.is_some())
        || high.custom_watchers.iter().any(|name| name == module)
}

/// One state of a declaration, which may have several `names`.
struct Declared<'a> {
    id: &'a str,
    declaration: &'a Declaration,
    module: &'a str,
    items: &'a [Value],
    acts_on_watch: bool,
}

impl Declared<'_> {
    fn split(&self) -> Result<Vec<Low>, String> {
        let mut args = dict! { "name" => self.id };
        let mut names = IndexSet::new();
        for (key, value) in arguments(self.items) {
            if key == "names" {
                names.extend(value.as_items());
            } else if key == "name" && value.as_str().is_none() {
                // Salt takes the ID for a name that is no text.
                args.insert(key, self.id);
            } else {
                args.insert(key, value);
            }
        }
        if names.is_empty() {
            return Ok(vec![self.low(args, 0)]);
        }
        names.into_iter().zip(1..).map(|(entry, number)| Ok(self.low(with_name(&args, entry)?, number))).collect()
    }

    fn low(&self, mut args: Dict, name_number: u32) -> Low {
        if !self.acts_on_watch {
            turn_watch_into_require(&mut args);
        }
        let Declaration { sls, saltenv, included_from, place, .. } = self.declaration;
        let chunk = Chunk {
            module: self.module.into(),
            function: self.items.iter().find_map(Value::as_str).unwrap_or_default().trim().into(),
            id: self.id.into(),
            sls: args.remove("__sls__").map_or_else(|| sls.clone(), |given| given.to_string()),
            saltenv: args.remove("__env__").map_or_else(|| saltenv.clone(), |given| given.to_string()),
            args,
            requisites: Vec::new(),
        };
        Low { chunk, included_from: included_from.clone(), place: place.clone(), name_number }
    }
}

/// The arguments for one entry of `names`, which may bring some of its own.
fn with_name(shared: &Dict, entry: &Value) -> Result<Dict, String> {
    let (name, own_items) = entry.as_single_entry().unwrap_or((entry, &Value::None));
    if name.is_container() || own_items.as_items().iter().any(|item| item.as_dict().is_none()) {
        return Err("an item of names must be a name, or one name with a list of arguments".into());
    }
    let mut args = shared.clone();
    args.insert("name", name);
    for (key, value) in arguments(own_items.as_items()) {
        args.insert(key, value);
    }
    Ok(args)
}

/// That is how Salt lists a `watch` that can only wait.
fn turn_watch_into_require(args: &mut Dict) {
    for (watch, require) in [("watch", "require"), ("watch_any", "require_any")] {
        if let Some(watched) = args.remove(watch) {
            let required = args.get(require).map(Value::as_items).unwrap_or_default();
            args.insert(require, [required, watched.as_items()].concat());
        }
    }
}
