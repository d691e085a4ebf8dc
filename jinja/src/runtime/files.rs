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
        let found = self.scope.exported.get().and_then(|all| all.get(name)).filter(|_| !name.starts_with('_'));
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
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The file, or where it was sought.
fn find(run: &Run, name: &str) -> Result<std::result::Result<Arc<Unit>, String>> {
    let mut location = run.location.lock();
    if let Some(unit) = location.resolved.get(name) {
        return Ok(Ok(unit.clone()));
    }
    let relative = matches!(name.split('/').next(), Some("." | ".."));
    let Some(path) = normalise(&format!("{}/{name}", if relative { &location.folder } else { "" })) else {
        return Ok(Err(format!("'{name}' (it lies above the roots)")));
    };
    if !relative {
        location.folder = folder_of(&path).into();
    }
    location.file = name.into();
    let Some(unit) = run.units.file(&path, &run.top_level.options)? else {
        return Ok(Err(if relative { format!("'{name}' ({path})") } else { format!("'{name}'") }));
    };
    location.resolved.insert(name.into(), unit.clone());
    Ok(Ok(unit))
}

/// The first that exists of one name or a list of them.
fn select(run: &Run, names: &Obj, optional: bool) -> Result<Option<Arc<Unit>>> {
    let mut sought = Vec::new();
    for name in if names.is_list_or_tuple() { names.items()? } else { vec![names.clone()] } {
        match find(run, name.str()?)? {
            Ok(unit) => return Ok(Some(unit)),
            Err(place) => sought.push(place),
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

pub fn enter(state: &mut State<'_, '_>, unit: &Unit, scope: Scope) -> Result<(Arc<str>, Arc<Scope>)> {
    let (run, scope) = (Run::of(state)?.clone(), Arc::new(scope));
    run.step()?;
    let enter = run.enter.get().ok_or_else(|| fault("the render has not started"))?;
    let text = enter.call(state, &[unit.id.clone().into(), Value::from_dyn_object(scope.clone())])?;
    Ok((text.to_str().unwrap_or_default(), scope))
}

fn module(state: &mut State<'_, '_>, unit: &Unit, importer: Option<&Scope>, how: &str) -> Result {
    let run = Run::of(state)?.clone();
    if let Some(module) = run.modules.lock().get(&unit.id).filter(|_| importer.is_none()) {
        return Ok(module.clone());
    }
    let scope = importer.map_or_else(|| Scope::new(run.location.lock().variables()), |scope| scope.shared(state));
    let (text, scope) = enter(state, unit, scope).map_err(|inner| entered(how, inner))?;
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
