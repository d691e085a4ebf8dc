//! Grains of the host's own, kept in `/etc/salt/grains`. A name such as `site:rack` reaches into a mapping.

use brine_data::{Dict, Value, dict, traverse};
use brine_macros::{Params, state};
use brine_wire::{CallError, Result, fail};

use crate::grains::custom::{self, Edit};
use crate::registry::module;
use crate::{Plan, Probe, Report};

module!(State "grains", undoable: exists, present, absent, append, list_present, list_absent);

#[derive(Params)]
struct Key {
    name: String,
    #[default(":")]
    delimiter: String,
}

impl Key {
    fn read(&self, probe: &Probe) -> Option<Value> {
        traverse::get(&probe.grains(), &self.name, &self.delimiter).cloned()
    }

    /// `None` where the grain is missing or empty.
    fn list(&self, probe: &Probe) -> Result<Option<Vec<Value>>> {
        match self.read(probe).filter(Value::is_truthy) {
            Some(Value::List(items)) => Ok(Some(items)),
            Some(_) => fail!("Grain {} is not a valid list", self.name),
            None => Ok(None),
        }
    }

    /// A `value` of `None` removes the grain. `done` gets the top-level grain as it is afterwards.
    fn write(
        &self,
        probe: &Probe,
        value: Option<Value>,
        force: bool,
        forecast: Report,
        done: impl FnOnce(Dict) -> Report + 'static,
    ) -> Result<Plan> {
        let edit = Edit::new(&probe.grains(), &self.name, &self.delimiter, value, force)?;
        Ok(Plan::pending(forecast, move |host, report| {
            *report = done(edit.apply(host)?);
            Ok(())
        }))
    }
}

/// Fail unless the grain is set.
#[state]
fn exists(probe: &Probe, #[flatten] key: Key) -> Result<Plan> {
    if key.read(probe).is_none() {
        fail!("Grain does not exist");
    }
    Ok(Plan::settled("Grain exists"))
}

/// Set a grain. To replace a list or a mapping, or to put one in place of a value, needs `force`.
#[state]
fn present(probe: &Probe, #[flatten] key: Key, value: Value, #[default(false)] force: bool) -> Result<Plan> {
    let name = &key.name;
    let old = key.read(probe);
    let forecast = match &old {
        Some(old) if *old == value => return Ok(Plan::settled("Grain is already set")),
        Some(_) => {
            Report::new(format!("Grain {name} is set to be changed"), dict! { "changed" => dict! { name => &value } })
        }
        None => Report::new(format!("Grain {name} is set to be added"), dict! { "new" => name }),
    };
    custom::guard(name, old.as_ref(), &value, force)?;
    let comment = format!("Set grain {name} to {value}");
    key.write(probe, Some(value), force, forecast, |whole| Report::new(comment, whole))
}

/// Set a grain to None, or with `destructive` remove it. A list or a mapping needs `force`.
#[state]
fn absent(
    probe: &Probe,
    #[flatten] key: Key,
    #[default(false)] destructive: bool,
    #[default(false)] force: bool,
) -> Result<Plan> {
    let name = &key.name;
    match key.read(probe) {
        None => return Ok(Plan::settled(format!("Grain {name} does not exist"))),
        Some(Value::None) if !destructive => return Ok(Plan::settled("Grain is already set")),
        old => custom::guard(name, old.as_ref(), &Value::None, force)?,
    }

    let (value, changes, forecast, done) = if destructive {
        (
            None,
            dict! { "deleted" => name },
            format!("Grain {name} is set to be deleted"),
            format!("Grain {name} was deleted"),
        )
    } else {
        (
            Some(Value::None),
            dict! { "grain" => name, "value" => () },
            format!("Value for grain {name} is set to be deleted (None)"),
            format!("Value for grain {name} was set to None"),
        )
    };
    key.write(probe, value, force, Report::new(forecast, changes.clone()), |_| Report::new(done, changes))
}

/// Add a value to a grain that is a list, or that `convert` makes one.
#[state]
fn append(probe: &Probe, #[flatten] key: Key, value: Value, #[default(false)] convert: bool) -> Result<Plan> {
    let name = &key.name;
    let old = key.read(probe).ok_or_else(|| CallError::blocked(format_args!("Grain {name} does not exist")))?;
    if old.as_list().is_none() && !convert {
        fail!("Grain {name} is not a valid list");
    }
    let new: Vec<_> = value.as_items().iter().filter(|item| !old.as_items().contains(item)).collect();
    if new.is_empty() && old.as_list().is_some() {
        return Ok(Plan::settled(format!("Value {value} is already in the list for grain {name}")));
    }
    let list = old.as_items().iter().chain(new).collect();
    let forecast =
        Report::new(format!("Value {value} in grain {name} is set to be added"), dict! { "added" => &value });
    let done = Report::new(format!("Value {value} was added to grain {name}"), forecast.changes.clone());
    key.write(probe, Some(list), false, forecast, |_| done)
}

/// Make a grain a list that has the value, or each of several.
#[state]
fn list_present(probe: &Probe, #[flatten] key: Key, value: Value) -> Result<Plan> {
    let name = &key.name;
    let old = key.list(probe)?;
    let mut list = old.clone().unwrap_or_default();
    for item in value.as_items() {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
    if old.as_ref().map_or(0, Vec::len) == list.len() {
        return Ok(Plan::settled(format!("Value {value} is already in grain {name} (or pending)")));
    }

    let forecast = match old {
        Some(old) => {
            Report::new(format!("Value {value} is set to be appended to grain {name}"), dict! { "new" => old })
        }
        None => Report::new(
            format!("Grain {name} is set to be added"),
            dict! { "new" => key.read(probe).unwrap_or("".into()) },
        ),
    };
    let comment = format!("Append value {value} to grain {name}");
    key.write(probe, Some(list.into()), false, forecast, |whole| Report::new(comment, dict! { "new" => whole }))
}

/// Take a value, or each of several, out of a grain that is a list.
#[state]
fn list_absent(probe: &Probe, #[flatten] key: Key, value: Value) -> Result<Plan> {
    let name = &key.name;
    let Some(mut list) = key.list(probe)? else { return Ok(Plan::settled(format!("Grain {name} does not exist"))) };
    let due: Vec<_> = value.as_items().iter().filter(|item| list.contains(item)).collect();
    if due.is_empty() {
        return Ok(Plan::settled(format!("Value {value} is absent from grain {name}")));
    }
    list.retain(|item| !due.contains(&item));
    let report = |verdict: &str| {
        let lines: Vec<_> = due.iter().map(|item| format!("Value {item} {verdict}")).collect();
        Report::new(lines.join("\n"), dict! { "deleted" => due.clone() })
    };
    let done = report(&format!("was deleted from grain {name}"));
    key.write(probe, Some(list.into()), false, report(&format!("in grain {name} is set to be deleted")), |_| done)
}
