//! What a rewritten template calls while it runs.

mod budget;
mod call;
mod chance;
mod files;
mod loops;
mod macros;
mod members;
mod operations;
mod salt;
mod scope;
mod thing;
mod trace;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use brine_data::Dict;
use budget::Budget;
pub use call::{Builtin, Call};
pub use members::{attribute, item, method};
use minijinja::value::Object;
use minijinja::{Environment, State, Value};
use parking_lot::Mutex;
pub use scope::Scope;
pub use thing::Thing;

use crate::fault::{Result, fault};
use crate::object::{Map, Obj, Watcher};
use crate::replay::{Dialogue, Rendered};
use crate::report::Broken;
use crate::units::{Unit, Units};

/// Every file runs inside the macro, which gives it variables of its own within one minijinja state.
const DRIVER: &str = "{% macro enter(id, __scope) %}{% include id %}{% set __ = __scope|export %}{% endmacro %}\
    {{ run|start(enter) }}";
const DRIVER_ID: &str = "driver";

pub fn install(environment: &mut Environment<'static>, units: Arc<Units>) {
    operations::install(environment);
    environment.add_filter("start", start);
    environment.set_formatter(|out, state, value| {
        let text = Obj::from(value).output()?;
        let run = Run::of(state)?;
        run.budget.print(text.len())?;
        run.trace.print(text.len());
        Ok(out.write_str(&text)?)
    });
    environment.set_loader(move |id| match units.get(id).as_deref() {
        None => Ok((id == DRIVER_ID).then(|| DRIVER.to_owned())),
        Some(Unit { program: Ok(program), .. }) => Ok(Some(program.source.clone())),
        Some(unit) => Err(fault("read").with_source(Broken(unit.id.clone()))),
    });
}

/// One render.
pub struct Run {
    pub units: Arc<Units>,
    top_level: Arc<Unit>,
    pub host: salt::Host,
    variables: Obj,
    /// The driver's macro.
    enter: OnceLock<Value>,
    location: Mutex<files::Location>,
    /// Files imported without context, which run once.
    modules: Mutex<HashMap<Arc<str>, Obj>>,
    budget: Budget,
    trace: trace::Trace,
    began: Instant,
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.top_level.name)
    }
}

impl Object for Run {}

impl Run {
    pub fn new(dialogue: Arc<Dialogue>, variables: Dict) -> Arc<Self> {
        let (units, top_level) = (dialogue.units.clone(), dialogue.top_level.clone());
        let location = files::Location::of_top_level(&top_level.name).into();
        let variables = Map::lazy(Arc::new(move |_| Ok(variables.clone())), &[], Watcher::default()).into();
        let host = salt::Host::new(dialogue);
        Arc::new(Self {
            units,
            top_level,
            host,
            variables,
            enter: OnceLock::new(),
            location,
            modules: Mutex::default(),
            budget: Budget::new(),
            trace: trace::Trace::default(),
            began: Instant::now(),
        })
    }

    pub fn render(self: Arc<Self>, environment: &Environment<'static>) -> Result<Rendered> {
        let context = Value::from_pairs([("run", Value::from_dyn_object(self.clone()))]);
        let output = environment.get_template(DRIVER_ID)?.render(context)?;
        self.host.publish_changes()?;
        let printed = self.trace.finish(&output);
        Ok((output, printed))
    }

    pub fn of<'a>(state: &'a State<'_, '_>) -> Result<&'a Arc<Self>> {
        state.get_extension().ok_or_else(|| fault("the render has not started"))
    }

    pub fn step(&self) -> Result<()> {
        self.budget.step()
    }

    /// Counts a value that an operation has made.
    pub fn charge(&self, value: Obj) -> Result {
        self.budget.charge(value)
    }

    pub fn newline(&self) -> &str {
        &self.top_level.options.newline_sequence
    }

    /// With `allow_undefined`, what is missing prints as nothing, is false and has no items.
    fn tolerate(&self, value: Obj) -> Obj {
        if self.top_level.options.allow_undefined && !value.is_defined() { Obj::Blank } else { value }
    }
}

/// The driver's filter. It makes the render known to all other filters, and runs the top-level file.
fn start(state: &mut State<'_, '_>, run: Arc<Run>, enter: Value) -> Result<Value> {
    run.enter.get_or_init(|| enter);
    state.get_or_insert_extension(run.clone());
    let (text, _) = files::enter(state, &run.top_level, Scope::default())?;
    Ok(text.into())
}
