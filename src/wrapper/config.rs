//! One lookup across `opts`, grains and pillar.

use brine_data::merge::Strategy;
use brine_data::{Dict, Value, glob, traverse};
use brine_macros::{Params, function};
use brine_wire::{Context, Lookup, Result};

use super::{grains, sdb};
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::secrets::sdb::{MALFORMED, Reference, is_reference, no_profile};

module!(Function "config": get, option, merge, items, dot_vals, manage_mode, backup_mode, valid_fileproto);

#[derive(Params)]
struct Omit {
    #[default(false)]
    omit_opts: bool,
    #[default(false)]
    omit_pillar: bool,
    #[default(false)]
    omit_master: bool,
    #[default(false)]
    omit_grains: bool,
}

impl Omit {
    const NOTHING: Self = Self { omit_opts: false, omit_pillar: false, omit_master: false, omit_grains: false };
    const ALL: Self = Self { omit_opts: true, omit_pillar: true, omit_master: true, omit_grains: true };
}

#[derive(Clone, Copy)]
enum Source {
    Opts,
    Grains,
    Pillar,
    /// What `pillar_opts` puts into pillar.
    Master,
}

impl Source {
    fn find(self, scope: &Scope, key: &str, delimiter: &str) -> Result<Option<Value>> {
        let find_in = |data: &Dict| traverse::get(data, key, delimiter).cloned();
        match self {
            Self::Opts => from_opts(scope, key, delimiter),
            Self::Grains => grains::find(scope, key, delimiter),
            Self::Pillar => Ok(find_in(&*scope.pillar()?)),
            Self::Master => Ok(scope.pillar()?.get_dict("master").and_then(find_in)),
        }
    }
}

/// What each source has for the key, from the one that wins. Sources are read only as far as the caller goes.
fn sources<'a>(
    scope: &'a Scope,
    key: &'a str,
    delimiter: &'a str,
    omit: &Omit,
) -> impl Iterator<Item = Result<Value>> + 'a {
    let all = [
        (Source::Opts, omit.omit_opts),
        (Source::Grains, omit.omit_grains),
        (Source::Pillar, omit.omit_pillar),
        (Source::Master, omit.omit_master),
    ];
    let wanted = all.into_iter().filter(|(_, is_omitted)| !is_omitted);
    wanted.filter_map(move |(source, _)| source.find(scope, key, delimiter).transpose())
}

/// As in Salt, `opts` holds the grains.
fn from_opts(scope: &Scope, key: &str, delimiter: &str) -> Result<Option<Value>> {
    if key == "grains" {
        return Ok(Some(Dict::clone(&*scope.grains(None)?).into()));
    }
    match key.strip_prefix("grains").and_then(|rest| rest.strip_prefix(delimiter)) {
        Some(grain) if !delimiter.is_empty() => grains::find(scope, grain, delimiter),
        _ => Ok(traverse::get(&scope.opts(), key, delimiter).cloned()),
    }
}

/// Return a value from opts, or else grains, or else pillar. `merge=recurse` merges what all three have.
/// An `sdb://` reference gives what it refers to.
#[function(for_hosts, pure, looks_up = Lookup::Config)]
fn get(
    scope: &Scope,
    key: String,
    #[default("")] default: Value,
    #[default(":")] delimiter: String,
    merge: Option<String>,
    #[flatten] omit: Omit,
) -> Result<Value> {
    let mut found = sources(scope, &key, &delimiter, &omit);
    let value = match merge.map(|name| name.parse().unwrap_or(Strategy::Recurse)) {
        None | Some(Strategy::Overwrite) => found.next().transpose()?,
        Some(_) => found.collect::<Result<Vec<_>>>()?.into_iter().rev().reduce(|mut merged, value| {
            brine_data::merge::update_value(&mut merged, value, scope.config().pillar.pillar_merge_lists);
            merged
        }),
    };
    match value {
        Some(uri) if is_reference(&uri) => follow_or_fail(scope, &uri).context(|| &key),
        other => Ok(other.unwrap_or(default)),
    }
}

/// The reference itself must not pass for the password that it stands for.
fn follow_or_fail(scope: &Scope, uri: &Value) -> Result<Value> {
    let reference = Reference::of(uri).context(|| MALFORMED)?;
    sdb::follow(scope, uri)?.ok_or_else(|| no_profile(reference.profile))
}

/// Return a top-level key from opts, grains or pillar; or with `wildcard`, all that match it.
/// An `sdb://` reference gives what it refers to.
#[function(for_hosts, pure)]
fn option(
    scope: &Scope,
    value: String,
    default: Option<Value>,
    #[keyword]
    #[default(false)]
    wildcard: bool,
    #[default(false)] omit_all: bool,
    #[flatten] omit: Omit,
) -> Result<Value> {
    let omit = if omit_all { Omit::ALL } else { omit };
    if !wildcard {
        return match sources(scope, &value, "", &omit).next().transpose()? {
            Some(found) => follow_if_reference(scope, &value, found),
            None => Ok(default.unwrap_or("".into())),
        };
    }
    let all = [
        (omit.omit_pillar, scope.pillar()?),
        (omit.omit_grains, scope.grains(Some(&value))?),
        (omit.omit_opts, scope.opts()),
    ];
    let entries = all.iter().filter(|(omitted, _)| !omitted).flat_map(|(_, source)| source.iter());
    let mut found: Dict = entries.filter(|(key, _)| glob::matches(&value, &key.to_string())).collect();
    for (key, value) in found.iter_mut() {
        *value = follow_if_reference(scope, &key.to_string(), std::mem::take(value))?;
    }
    match default {
        Some(default) if found.is_empty() => Ok(default),
        _ => Ok(found.into()),
    }
}

/// As in Salt, a reference that names no profile stays as it is.
fn follow_if_reference(scope: &Scope, key: &str, found: Value) -> Result<Value> {
    Ok(sdb::follow(scope, &found).context(|| key)?.unwrap_or(found))
}

/// Return a top-level key, with the mappings or lists of opts and pillar joined.
#[function(for_hosts, pure, ignores(omit_grains))]
fn merge(
    scope: &Scope,
    value: String,
    #[default("")] default: Value,
    #[default(false)] omit_opts: bool,
    #[default(false)] omit_master: bool,
    #[default(false)] omit_pillar: bool,
) -> Result<Value> {
    let omit = Omit { omit_opts, omit_master, omit_pillar, omit_grains: true };
    let found: Vec<Value> = sources(scope, &value, "", &omit).collect::<Result<_>>()?;
    let join = |first, second| match (first, second) {
        (Value::Dict(first), Value::Dict(second)) => Value::Dict(second.into_iter().chain(first).collect()),
        (Value::List(first), Value::List(second)) => Value::List([first, second].concat()),
        (first, _) => first,
    };
    Ok(found.into_iter().reduce(join).unwrap_or(default))
}

/// Return all of opts, with the grains.
#[function(for_hosts, pure)]
fn items(scope: &Scope) -> Result<Dict> {
    let mut opts = Dict::clone(&scope.opts());
    opts.insert("grains", Dict::clone(&*scope.grains(None)?));
    Ok(opts)
}

/// Return the options whose names start with `value` and a dot.
#[function(for_hosts, pure)]
fn dot_vals(scope: &Scope, value: String) -> Result<Dict> {
    let prefix = format!("{value}.");
    Ok(scope.opts().iter().filter(|(key, _)| key.to_string().starts_with(&prefix)).collect())
}

/// Return a file mode as four digits.
#[function(for_hosts, pure)]
fn manage_mode(mode: Option<String>) -> Result<Option<String>> {
    Ok(mode.map(|mode| format!("{:0>4}", mode.trim_matches(['"', '\'']).trim_start_matches(['0', 'o']))))
}

/// Return `backup`, or else the option `backup_mode`.
#[function(for_hosts, pure)]
fn backup_mode(scope: &Scope, #[default("")] backup: Value) -> Result<Value> {
    if backup.is_truthy() { Ok(backup) } else { option(scope, "backup_mode".into(), None, false, false, Omit::NOTHING) }
}

/// Return whether a URL is one that files can be fetched from.
#[function(for_hosts, pure)]
fn valid_fileproto(uri: String) -> Result<bool> {
    Ok(["salt://", "http://", "https://", "ftp://"].iter().any(|scheme| uri.starts_with(scheme)))
}
