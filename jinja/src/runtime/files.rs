//! Imports, includes and `extends`.

use std::sync::Arc;

use minijinja::{State, Value};

use super::scope::Variables;
use super::{Run, Scope, Thing};
use crate::fault::{Result, entered, fail, fault};
use crate::object::Obj;
use crate::units::Unit;

/// A file that has run.
pub struct Module {
    pub name: String,
    pub text: Arc<str>,
    scope: Arc<Scope>,
}

impl Module {
    pub fn get(&self, name: &str) -> Obj {
        let is_private = name.starts_with('_');
        let found = if is_private { None } else { self.scope.exported.get().and_then(|all| all.get(name)) };
        found.cloned().unwrap_or_else(|| Obj::undefined(format!("{} does not define '{name}'", self.name)))
    }
}

/// As in Salt, `./` starts from the folder of the last file that was first loaded by its full name.
pub struct Location {
    folder: String,
    file: String,
    /// Salt resolves each name once in a render.
    resolved: std::collections::HashMap<String, Arc<Unit>>,
}

impl Location {
    pub fn of_top_level(name: &str) -> Self {
        Self { folder: folder_of(name).into(), file: name.into(), resolved: Default::default() }
    }

    /// What a file sees that runs without its importer's variables.
    fn variables(&self) -> Variables {
        let folder = if self.folder.is_empty() { "." } else { &self.folder };
        let all = [("tpldir", folder), ("tplfile", &self.file), ("tpldot", &self.folder.replace('/', "."))];
        all.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path below the roots, without `.` and `..`.
fn normalise(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

enum Search {
    Found(Arc<Unit>),
    /// The name and where it was sought, for the message.
    Missing(String),
}

fn find(run: &Run, name: &str) -> Result<Search> {
    let mut location = run.location.lock();
    if let Some(unit) = location.resolved.get(name) {
        return Ok(Search::Found(unit.clone()));
    }

    let is_relative = matches!(name.split('/').next(), Some("." | ".."));
    let base = if is_relative { &location.folder } else { "" };
    let Some(path) = normalise(&format!("{base}/{name}")) else {
        return Ok(Search::Missing(format!("'{name}' (it lies above the roots)")));
    };
    if !is_relative {
        location.folder = folder_of(&path).into();
    }
    location.file = name.into();

    let exists = run.host.may_import(&path)?;
    let found = if exists { run.units.file(&path, &run.top_level.options).map_err(fault)? } else { None };
    let Some(unit) = found else {
        return Ok(Search::Missing(if is_relative { format!("'{name}' ({path})") } else { format!("'{name}'") }));
    };
    location.resolved.insert(name.into(), unit.clone());
    Ok(Search::Found(unit))
}

/// The first that exists of one name or a list of them.
fn select(run: &Run, names: &Obj, optional: bool) -> Result<Option<Arc<Unit>>> {
    let mut sought = Vec::new();
    let names = if names.is_list_or_tuple() { names.items()? } else { vec![names.clone()] };
    for name in names {
        match find(run, name.str()?)? {
            Search::Found(unit) => return Ok(Some(unit)),
            Search::Missing(place) => sought.push(place),
        }
    }
    if !optional {
        fail!("there is no template {}", sought.join(" or "));
    }
    Ok(None)
}

fn require(run: &Run, name: &Obj) -> Result<Arc<Unit>> {
    select(run, name, false)?.ok_or_else(|| fault("no template is named"))
}

/// Runs a file. Gives what it printed, and its scope, which by then holds the variables that it set.
pub fn enter(state: &mut State<'_, '_>, unit: &Unit, scope: Scope) -> Result<(Arc<str>, Arc<Scope>)> {
    let run = Run::of(state)?.clone();
    let scope = Arc::new(scope);
    run.step()?;
    let enter = run.enter.get().ok_or_else(|| fault("the render has not started"))?;
    let arguments = [unit.id.clone().into(), Value::from_dyn_object(scope.clone())];
    let text = run.trace.collecting(|| enter.call(state, &arguments))?;
    Ok((text.to_str().unwrap_or_default(), scope))
}

/// `importer` is given for `with context`. Without it a file runs once in a render, as in Jinja2.
fn module(state: &mut State<'_, '_>, unit: &Unit, importer: Option<&Scope>, how: &str) -> Result {
    let run = Run::of(state)?.clone();
    if importer.is_none()
        && let Some(module) = run.modules.lock().get(&unit.id)
    {
        return Ok(module.clone());
    }

    let scope = match importer {
        Some(importer) => importer.shared(state),
        None => Scope::new(run.location.lock().variables()),
    };
    let (text, scope) =
        run.host.around_file(&unit.name, || enter(state, unit, scope)).map_err(|inner| entered(how, inner))?;
    let module = Obj::from(Thing::Module(Module { name: unit.name.clone(), text, scope }));
    if importer.is_none() {
        run.modules.lock().insert(unit.id.clone(), module.clone());
    }
    Ok(module)
}

pub fn import(state: &mut State<'_, '_>, name: &Obj, importer: Option<&Scope>) -> Result {
    let unit = require(Run::of(state)?, name)?;
    module(state, &unit, importer, "imported")
}

pub fn include(state: &mut State<'_, '_>, names: &Obj, importer: Option<&Scope>, optional: bool) -> Result {
    match select(Run::of(state)?, names, optional)? {
        Some(unit) => module(state, &unit, importer, "included"),
        None => Ok(Obj::Blank),
    }
}

/// The id by which minijinja finds the template to extend.
pub fn parent(state: &State<'_, '_>, name: &Obj) -> Result {
    Ok(require(Run::of(state)?, name)?.id.clone().into())
}
