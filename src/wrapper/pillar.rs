//! Reading a host's pillar.

use std::sync::Arc;

use brine_data::{Dict, Value, merge, suggest, traverse};
use brine_macros::{Params, function};
use brine_wire::{Context, FromArg, Lookup, Result, Varargs, fail};

use super::lookup::{self, Fallbacks};
use crate::fileserver::Url;
use crate::pillar::Part;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "pillar": get, item, items, raw, keys, ls, obfuscate, filter_by, file_exists, explain, show_top);

#[derive(Params)]
struct Env {
    pillarenv: Option<String>,
    saltenv: Option<String>,
}

impl Env {
    fn pillar(self, scope: &Scope, overrides: Option<Dict>) -> Result<Arc<Dict>> {
        self.enter(scope, overrides).pillar()
    }

    fn enter(self, scope: &Scope, overrides: Option<Dict>) -> Scope {
        let implied = if scope.config().pillar.pillarenv_from_saltenv { self.saltenv } else { None };
        scope.with_pillar(self.pillarenv.or(implied), overrides)
    }
}

/// Tells an argument that is None from one that is left out.
pub(super) struct Given(pub Option<Value>);

impl FromArg for Given {
    fn from_arg(value: Value) -> Result<Self, String> {
        Ok(Self(Some(value)))
    }

    fn absent() -> Option<Self> {
        Some(Self(None))
    }
}

/// Return a pillar value, or else `default`, or else empty text. `a:b` reaches into a nested one.
/// With `merge`, the value is merged over `default`.
#[function(for_hosts, pure, looks_up = Lookup::Pillar, aliases(fetch), ignores(unmask))]
fn get(
    scope: &Scope,
    key: String,
    default: Given,
    #[default(false)] merge: bool,
    merge_nested_lists: Option<Value>,
    #[default(":")] delimiter: String,
    #[flatten] env: Env,
) -> Result<Value> {
    // By position, salt-ssh takes the delimiter where a minion takes this flag.
    let (merge_nested_lists, delimiter) = match merge_nested_lists {
        Some(Value::Str(text)) if !text.contains(char::is_alphanumeric) => (None, text),
        flag => (Option::<bool>::from_arg(flag.into()).context(|| "merge_nested_lists must be")?, delimiter),
    };
    let merge_lists = merge_nested_lists.unwrap_or(scope.config().pillar.pillar_merge_lists);
    let pillar = env.pillar(scope, None)?;
    Ok(match (traverse::get(&pillar, &key, &delimiter).cloned(), default.0) {
        (Some(found @ Value::Dict(_)), Some(mut default @ Value::Dict(_))) if merge => {
            merge::update_value(&mut default, found, merge_lists);
            default
        }
        (Some(found @ Value::List(_)), Some(mut default @ Value::List(_))) if merge => {
            merge::update_value(&mut default, found, true);
            default
        }
        (Some(value), _) | (None, Some(value)) => value,
        (None, None) if scope.settings().pillar_raise_on_missing => {
            fail!("Pillar key not found: {key}")
        }
        (None, None) => "".into(),
    })
}

/// Return the named pillar values as a mapping. One that is missing is left out, unless there is a `default`.
#[function(for_hosts, pure, ignores(unmask))]
fn item(
    scope: &Scope,
    keys: Varargs,
    default: Option<Value>,
    #[default(":")] delimiter: String,
    #[flatten] env: Env,
) -> Result<Dict> {
    Ok(pick(&*env.pillar(scope, None)?, &keys.0, default.as_ref(), &delimiter))
}

fn pick(pillar: &Dict, keys: &[Value], default: Option<&Value>, delimiter: &str) -> Dict {
    keys.iter().filter_map(|key| Some((key, traverse::get(pillar, &key.to_string(), delimiter).or(default)?))).collect()
}

/// Return the whole pillar, or the named keys, with `pillar` merged over it.
#[function(for_hosts, pure, aliases(data), lacks(pillar_enc), ignores(unmask))]
fn items(scope: &Scope, keys: Varargs, pillar: Option<Dict>, #[flatten] env: Env) -> Result<Dict> {
    let pillar = env.pillar(scope, pillar)?;
    Ok(if keys.0.is_empty() { Dict::clone(&pillar) } else { pick(&pillar, &keys.0, None, traverse::DELIMITER) })
}

/// Return the whole pillar, or one top-level key.
#[function(for_hosts, pure, ignores(unmask))]
fn raw(scope: &Scope, key: Option<Value>) -> Result<Value> {
    let pillar = scope.pillar()?;
    Ok(key.map_or_else(|| Dict::clone(&pillar).into(), |key| pillar.get(&key).cloned().unwrap_or(Dict::new().into())))
}

/// Return the keys of a mapping in pillar.
#[function(for_hosts, pure, ignores(unmask))]
fn keys(scope: &Scope, key: String, #[default(":")] delimiter: String) -> Result<Value> {
    let pillar = scope.pillar()?;
    let value = traverse::get(&pillar, &key, &delimiter).context(|| format!("Pillar key not found: {key}"))?;
    Ok(value.as_dict().context(|| format!("the pillar key '{key}' holds {}", value.kind()))?.keys().collect())
}

/// Return the top-level keys.
#[function(for_hosts, pure)]
fn ls(scope: &Scope, keys: Varargs, pillar: Option<Dict>, #[flatten] env: Env) -> Result<Value> {
    Ok(items(scope, keys, pillar, env)?.keys().collect())
}

/// Return the pillar with each value replaced by its type, to show it without its secrets.
#[function(for_hosts, pure)]
fn obfuscate(scope: &Scope, keys: Varargs, pillar: Option<Dict>, #[flatten] env: Env) -> Result<Value> {
    Ok(type_names(items(scope, keys, pillar, env)?.into()))
}

fn type_names(value: Value) -> Value {
    match value {
        Value::Dict(dict) => Value::Dict(dict.into_iter().map(|(key, value)| (key, type_names(value))).collect()),
        Value::List(items) => items.into_iter().map(type_names).collect(),
        scalar => format!("<{}>", scalar.python_type()).into(),
    }
}

/// Return the entry whose key, which may be a glob, matches a pillar value.
#[function(for_hosts, pure)]
fn filter_by(scope: &Scope, lookup_dict: Dict, pillar: String, #[flatten] fallbacks: Fallbacks) -> Result<Value> {
    lookup::filter_by(&lookup_dict, traverse::get(&*scope.pillar()?, &pillar, traverse::DELIMITER), fallbacks)
}

/// Return whether the pillar roots have this file. It is for pillar files and state files, and not for hosts.
#[function(pure)]
fn file_exists(scope: &Scope, path: String, saltenv: Option<String>) -> Result<bool> {
    let url = Url::new(saltenv.as_ref().unwrap_or(&scope.saltenv), &path)?;
    Ok(scope.project().pillar_files.find(&url)?.is_some())
}

/// Return a key's `value`, the `sources` that bear on it in the order in which they merge, and the `winner`.
#[function(offline, explains)]
fn explain(
    scope: &Scope,
    key: String,
    #[default(":")] delimiter: String,
    pillar: Option<Dict>,
    #[flatten] env: Env,
) -> Result<Dict> {
    let (whole, origins) = env.enter(scope, pillar.clone()).pillar_with_origins();
    let whole = whole?;
    if let Some(data) = pillar {
        origins.add(Part { source: "pillar= of the command".into(), data });
    }
    origins.explain(&scope.project().pillar_sources, &whole, &key, &delimiter).context(|| {
        let (above, last) = key.rsplit_once(&delimiter).unwrap_or(("", &key));
        let beside = if above.is_empty() {
            Some(&*whole)
        } else {
            traverse::get(&whole, above, &delimiter).and_then(Value::as_dict)
        };
        let hint = suggest::hint(last, beside.into_iter().flat_map(|dict| dict.keys()).filter_map(Value::as_str));
        format!("no file or source of this host's pillar sets '{key}'{hint}")
    })
}

/// Return the SLS names that pillar's top files give this host, by environment.
#[function(offline)]
fn show_top(scope: &Scope, #[flatten] env: Env) -> Result<Dict> {
    let (whole, origins) = env.enter(scope, None).pillar_with_origins();
    let top = origins.top();
    match whole {
        Err(error) if top.is_empty() => return Err(error),
        // It is most wanted when one of the files is at fault.
        Err(error) => tracing::warn!("{}: the top files of later sources are left out: {error}", scope.id()),
        Ok(_) => {}
    }
    Ok(top)
}
