//! `salt`, `grains`, `pillar` and `opts`.

use std::sync::Arc;
use std::time::Duration;

use brine_data::{Dict, Value, traverse};
use brine_wire::{Args, Lookup};

use super::{Builtin, Call, Thing};
use crate::fault::{Result, fail, fault};
use crate::object::{Map, Obj, Watcher};
use crate::replay::{Dialogue, Question, Table};
use crate::{Convention, Parameter};

const KEY: Parameter = Parameter { position: 0, name: "key" };
const DEFAULT: Parameter = Parameter { position: 1, name: "default" };
const DELIMITER: Parameter = Parameter { position: 2, name: "delimiter" };

pub const METHODS: &[(&str, Builtin)] = &[("get", get)];

/// `salt.get(name)`, by which a template asks whether a function exists.
fn get(mut call: Call<'_, '_, '_>) -> Result {
    let [_, name, default] = call.bind(["salt", "key", "default?"])?;
    let exists = call.run()?.host.has_function(name.str()?)?;
    Ok(if exists { Thing::Salt(name.str()?.into()).into() } else { default })
}

/// A dict that is fetched as it is read, and tells when the template has changed it.
struct Watched {
    map: Arc<Map>,
    watcher: Watcher,
}

impl Watched {
    fn new(dialogue: &Arc<Dialogue>, table: Table) -> Self {
        let tuples = if table == Table::Grains { dialogue.salt.tuple_grains() } else { &[] };
        let dialogue = dialogue.clone();
        let fetch = move |wanted: Option<&str>| match dialogue.ask(Question::Read(table, wanted.map(String::from))) {
            Ok(found) => Ok(found.as_dict().cloned().unwrap_or_default()),
            Err(error) => Err(fault(error)),
        };
        let watcher = Watcher::default();
        Self { map: Map::lazy(Arc::new(fetch), tuples, watcher.clone()), watcher }
    }

    /// All of the data, if it has changed since this was last asked.
    fn changed(&self) -> Result<Option<Dict>> {
        if !self.watcher.take_change() {
            return Ok(None);
        }
        let data = Obj::Map(self.map.clone()).to_watched_data(&self.watcher)?;
        Ok(if let Value::Dict(dict) = data { Some(dict) } else { None })
    }
}

/// The host that a template is rendered for.
pub struct Host {
    dialogue: Arc<Dialogue>,
    grains: Watched,
    pillar: Watched,
    opts: Watched,
}

impl Host {
    pub fn new(dialogue: Arc<Dialogue>) -> Self {
        let [grains, pillar, opts] = [Table::Grains, Table::Pillar, Table::Opts].map(|it| Watched::new(&dialogue, it));
        let host = Self { dialogue, grains, pillar, opts };
        host.opts.map.link([("grains", &host.grains.map), ("pillar", &host.pillar.map)]);
        host
    }

    pub fn variable(&self, name: &str) -> Option<Obj> {
        Some(match name {
            "salt" => Thing::Salt(String::new()).into(),
            "grains" => self.grains.map.clone().into(),
            "pillar" => self.pillar.map.clone().into(),
            "opts" => self.opts.map.clone().into(),
            _ => return None,
        })
    }

    fn ask(&self, question: Question) -> Result<Value> {
        self.dialogue.ask(question).map_err(fault)
    }

    pub fn stop_recording(&self) {
        self.dialogue.stop_recording();
    }

    /// Whether the file exists.
    pub fn may_import(&self, path: &str) -> Result<bool> {
        Ok(self.ask(Question::Import(path.into()))?.is_truthy())
    }

    pub fn around_file<T>(&self, path: &str, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let (mut run, mut done) = (Some(run), None);
        self.dialogue.salt.around_file(path, &mut || done = run.take().map(|run| run()));
        done.unwrap_or_else(|| Err(fault("the file was not run")))
    }

    pub fn note_block(&self, label: &str, time: Duration) {
        self.dialogue.salt.note_block(label, time);
    }

    pub fn has_function(&self, name: &str) -> Result<bool> {
        Ok(self.ask(Question::HasFunction(name.into()))?.is_truthy())
    }

    /// `salt[name]`, or `salt.cmd[name]`. Whether the function exists is found out when it is called or tested.
    pub fn member(&self, path: &str, name: &str) -> Obj {
        Thing::Salt(if path.is_empty() { name.into() } else { format!("{path}.{name}") }).into()
    }

    /// Tells the controller what the template has changed in `pillar` and `grains`.
    pub fn publish_changes(&self) -> Result<()> {
        if let Some(pillar) = self.pillar.changed()? {
            self.ask(Question::ReplacePillar(pillar))?;
        }
        if let Some(grains) = self.grains.changed()? {
            self.ask(Question::UpdateGrains(grains))?;
        }
        Ok(())
    }

    pub fn call_with(&self, function: &str, args: Args) -> Result<Value> {
        self.publish_changes()?;
        self.dialogue.ask(Question::Call(function.into(), args)).map_err(|error| {
            if error.message.contains(function) { fault(error) } else { fault(error.within(function)) }
        })
    }

    pub fn call(&self, function: &str, call: &Call<'_, '_, '_>) -> Result {
        if !function.contains('.') {
            fail!("'{function}' is not the name of a salt function, which has the form module.function");
        }
        match self.dialogue.salt.convention(function) {
            Convention::Plain => Ok((&self.call_with(function, arguments(call, Obj::to_data)?)?).into()),
            Convention::Lookup(lookup) => self.look_up(function, lookup, call),
            Convention::InPlace { target, source, switch } => {
                let result = self.call_with(function, arguments(call, Obj::to_data)?)?;
                let is_in_place = match switch.and_then(|switch| argument(call, switch)) {
                    Some(given) => given.truth()?,
                    None => true,
                };
                match (argument(call, target), &result) {
                    (Some(Obj::Map(target)), Value::Dict(merged)) if is_in_place => {
                        write_back(target, merged, argument(call, source))?;
                        Ok(target.clone().into())
                    }
                    _ => Ok((&result).into()),
                }
            }
        }
    }

    fn look_up(&self, function: &str, lookup: Lookup, call: &Call<'_, '_, '_>) -> Result {
        // An undefined default cannot leave the template, so a boolean stands in for it.
        let undefined = argument(call, DEFAULT).filter(|default| matches!(default, Obj::Undefined(_)));
        let with_stand_in = |stand_in: bool| {
            let data = |value: &Obj| match undefined {
                Some(undefined) if std::ptr::eq(value, undefined) => Ok(stand_in.into()),
                _ => value.to_data(),
            };
            self.call_with(function, arguments(call, data)?)
        };
        let result = with_stand_in(false)?;
        // The key is missing if the result follows the stand-in.
        if let Some(undefined) = undefined
            && matches!(result, Value::Bool(false))
            && matches!(with_stand_in(true)?, Value::Bool(true))
        {
            return Ok(undefined.clone());
        }
        Ok(self.original(lookup, call, &result).unwrap_or_else(|| (&result).into()))
    }

    /// As in Salt, a plain lookup gives the very container in `pillar` or `grains`, so a change to it lasts.
    fn original(&self, lookup: Lookup, call: &Call<'_, '_, '_>, result: &Value) -> Option<Obj> {
        let places: &[&Watched] = match lookup {
            Lookup::Pillar => &[&self.pillar],
            Lookup::Grains => &[&self.grains],
            Lookup::Config => &[&self.grains, &self.pillar],
        };
        let is_plain_keyword = |(name, value): &(Arc<str>, Obj)| {
            ["key", "default", "delimiter"].contains(&&**name) || value.truth().is_ok_and(|is_set| !is_set)
        };
        if !result.is_container() || call.positional.len() > 2 || !call.keywords.iter().all(is_plain_keyword) {
            return None;
        }

        let delimiter = argument(call, DELIMITER).and_then(Obj::as_str).unwrap_or(traverse::DELIMITER);
        let path = traverse::split(argument(call, KEY)?.as_str()?, delimiter);
        places
            .iter()
            .filter_map(|place| follow(&place.map, &path))
            .find(|found| found.to_data().is_ok_and(|data| data == *result))
    }
}

fn follow(root: &Arc<Map>, path: &[&str]) -> Option<Obj> {
    let mut found = Obj::Map(root.clone());
    for &part in path {
        found = match found {
            Obj::Map(map) => map.get(&part.into()).ok()??,
            Obj::Seq(items) => items.get(part.parse().ok()?)?,
            _ => return None,
        };
    }
    Some(found)
}

fn arguments(call: &Call<'_, '_, '_>, data: impl Fn(&Obj) -> Result<Value>) -> Result<Args> {
    let positional = call.positional.iter().map(&data).collect::<Result<_>>()?;
    if let Some(first) = call.positional.first() {
        first.usable()?;
    }
    let keywords = call.keywords.iter().map(|(name, value)| Ok((&**name, data(value)?)));
    Ok(Args { positional, keywords: keywords.collect::<Result<_>>()? })
}

fn argument<'a>(call: &'a Call<'_, '_, '_>, parameter: Parameter) -> Option<&'a Obj> {
    let by_name = || call.keywords.iter().find(|(keyword, _)| **keyword == *parameter.name).map(|(_, value)| value);
    call.positional.get(parameter.position).or_else(by_name)
}

/// Makes `dest` equal to `merged`. It keeps its own containers, and shares those that came whole from `source`.
fn write_back(dest: &Map, merged: &Dict, source: Option<&Obj>) -> Result<()> {
    for (key, value) in merged {
        let key = crate::object::Key::from(key).into_inner();
        let offered = if let Some(Obj::Map(source)) = source { source.get(&key)? } else { None };
        let held = dest.get(&key)?;
        if let (Some(Obj::Map(held)), Value::Dict(merged)) = (&held, value)
            && grows_into(held, merged)?
        {
            write_back(held, merged, offered.as_ref())?;
            continue;
        }
        let same = [offered, held].into_iter().flatten().find(|known| is_exactly(known, value));
        dest.insert(key, same.unwrap_or_else(|| value.into()))?;
    }
    Ok(())
}

/// Whether the function has only added keys at the end; if not, it has put another dict in this one's place.
fn grows_into(held: &Map, merged: &Dict) -> Result<bool> {
    let keys = held.keys()?.iter().map(Obj::to_data).collect::<Result<Vec<_>>>()?;
    Ok(keys.iter().eq(merged.keys().take(keys.len())))
}

/// Stricter than equality, to which `1` and `True` are the same.
fn is_exactly(known: &Obj, value: &Value) -> bool {
    value.is_container() && known.to_data().is_ok_and(|data| data.repr() == value.repr())
}
