//! `salt`, `grains`, `pillar` and `opts`.

use std::sync::{Arc, OnceLock};

use brine_data::{Dict, Value, traverse};
use brine_wire::Args;

use super::{Builtin, Call, Thing};
use crate::Salt;
use crate::fault::{Result, fail, fault};
use crate::object::{Map, Obj, Watcher};

/// Functions that change their first argument, and the name of the argument that they take values from.
const IN_PLACE: [(&str, &str); 3] =
    [("defaults.merge", "src"), ("defaults.update", "defaults"), ("slsutil.update", "upd")];

/// As in Salt, their default may be undefined as long as it is not needed. It travels as this text.
const LOOKUPS: [&str; 3] = ["pillar.get", "grains.get", "config.get"];
const UNDEFINED_DEFAULT: &str = "\0undefined";

pub const METHODS: &[(&str, Builtin)] = &[("get", |mut call| {
    let [_, name, default] = call.bind(["salt", "key", "default?"])?;
    Ok(if call.run()?.host.has_function(name.str()?)? { Thing::Salt(name.str()?.into()).into() } else { default })
})];

struct Watched {
    map: Arc<Map>,
    watcher: Watcher,
}

impl Watched {
    fn new(
        tuples: &'static [&'static str],
        source: impl Fn(Option<&str>) -> Result<Arc<Dict>> + Send + Sync + 'static,
    ) -> Self {
        let watcher = Watcher::default();
        Self { map: Map::lazy(Arc::new(source), tuples, watcher.clone()), watcher }
    }

    fn changed(&self) -> Result<Option<Dict>> {
        if !self.watcher.take_change() {
            return Ok(None);
        }
        let data = Obj::Map(self.map.clone()).to_watched_data(&self.watcher)?;
        Ok(if let Value::Dict(dict) = data { Some(dict) } else { None })
    }
}

pub struct Host {
    salt: Arc<dyn Salt>,
    grains: Watched,
    pillar: Watched,
    opts: Watched,
}

impl Host {
    pub fn new(salt: Arc<dyn Salt>) -> Self {
        let [for_grains, for_pillar, for_opts] = [salt.clone(), salt.clone(), salt.clone()];
        let opts = OnceLock::new();
        let host = Self {
            grains: Watched::new(salt.tuple_grains(), move |wanted| for_grains.grains(wanted).map_err(fault)),
            pillar: Watched::new(&[], move |_| for_pillar.pillar().map_err(fault)),
            opts: Watched::new(&[], move |_| Ok(opts.get_or_init(|| for_opts.opts()).clone())),
            salt,
        };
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

    pub fn has_function(&self, name: &str) -> Result<bool> {
        self.salt.has_function(name).map_err(fault)
    }

    /// `salt[name]`, or `salt.cmd[name]`. Whether the function exists is found out when it is called or tested.
    pub fn member(&self, path: &str, name: &str) -> Obj {
        Thing::Salt(if path.is_empty() { name.into() } else { format!("{path}.{name}") }).into()
    }

    /// Tells the controller what the template has changed in `pillar` and `grains`.
    pub fn publish_changes(&self) -> Result<()> {
        if let Some(pillar) = self.pillar.changed()? {
            self.salt.replace_pillar(pillar);
        }
        if let Some(grains) = self.grains.changed()? {
            self.salt.update_grains(grains);
        }
        Ok(())
    }

    pub fn call_with(&self, function: &str, args: Args) -> Result<Value> {
        self.publish_changes()?;
        self.salt.call(function, args).map_err(|error| {
            if error.message.contains(function) { fault(error) } else { fault(error.within(function)) }
        })
    }

    pub fn call(&self, function: &str, call: &Call<'_, '_, '_>) -> Result {
        if !function.contains('.') {
            fail!("'{function}' is not the name of a salt function, which has the form module.function");
        }
        let data = |value: &Obj| match value {
            Obj::Undefined(_) if LOOKUPS.contains(&function) => Ok(UNDEFINED_DEFAULT.into()),
            value => value.to_data(),
        };
        let keywords = call.keywords.iter().map(|(name, value)| Ok((&**name, data(value)?)));
        let positional = call.positional.iter().map(data).collect::<Result<_>>()?;
        call.positional.first().map(Obj::usable).transpose()?;
        let result = self.call_with(function, Args { positional, keywords: keywords.collect::<Result<_>>()? })?;
        if result.as_str() == Some(UNDEFINED_DEFAULT) {
            return Ok(call.values().find(|value| !value.is_defined()).into());
        }
        let Some((_, source)) = IN_PLACE.iter().find(|(name, _)| *name == function) else {
            return Ok(self.original(function, call, &result).unwrap_or_else(|| (&result).into()));
        };
        let in_place = function == "slsutil.update" || argument(call, 3, "in_place").map_or(Ok(true), Obj::truth)?;
        match (argument(call, 0, "dest"), &result) {
            (Some(Obj::Map(dest)), Value::Dict(merged)) if in_place => {
                write_back(dest, merged, argument(call, 1, source))?;
                Ok(dest.clone().into())
            }
            _ => Ok((&result).into()),
        }
    }

    /// As in Salt, a plain lookup gives the very container in `pillar` or `grains`, so a change to it lasts.
    fn original(&self, function: &str, call: &Call<'_, '_, '_>, result: &Value) -> Option<Obj> {
        let places = match function {
            "pillar.get" | "pillar.fetch" => &[&self.pillar][..],
            "grains.get" => &[&self.grains],
            "config.get" => &[&self.grains, &self.pillar],
            _ => return None,
        };
        let is_plain_keyword = |(name, value): &(Arc<str>, Obj)| {
            ["key", "default", "delimiter"].contains(&&**name) || value.truth().is_ok_and(|is_set| !is_set)
        };
        if !result.is_container() || call.positional.len() > 2 || !call.keywords.iter().all(is_plain_keyword) {
            return None;
        }
        let delimiter = argument(call, 2, "delimiter").and_then(Obj::as_str).unwrap_or(traverse::DELIMITER);
        let path = traverse::split(argument(call, 0, "key")?.as_str()?, delimiter);
        let step = |outer: Obj, part: &&str| match outer {
            Obj::Map(map) => map.get(&(*part).into()).ok()?,
            Obj::Seq(items) => items.get(part.parse().ok()?),
            _ => None,
        };
        let mut found = places.iter().filter_map(|place| path.iter().try_fold(place.map.clone().into(), step));
        found.find(|found| found.to_data().is_ok_and(|data| data == *result))
    }
}

fn argument<'a>(call: &'a Call<'_, '_, '_>, position: usize, name: &str) -> Option<&'a Obj> {
    let by_name = || call.keywords.iter().find(|(keyword, _)| **keyword == *name).map(|(_, value)| value);
    call.positional.get(position).or_else(by_name)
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
        let fresh = Obj::from(value);
        let same = [offered, held].into_iter().flatten().find(|known| is_exactly(known, value));
        dest.insert(key, same.unwrap_or(fresh))?;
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
