//! A formula's defaults. In a template, the Jinja crate writes the result of an in-place call back.

use brine_data::{Dict, Value, json, traverse, yaml};
use brine_macros::function;
use brine_wire::{Context, FromArg, Result, fail};

use crate::fileserver::Url;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "defaults": get, merge, update, deepcopy);

/// Return `FORMULA:key` from the formula's `defaults.yaml` or `defaults.json`.
#[function(for_hosts, pure)]
fn get(scope: &Scope, key: String, #[default("")] default: Value) -> Result<Value> {
    let (formula, key) = key.split_once(':').unwrap_or((&key, ""));
    let find = |format| scope.find_file(&Url::new(&scope.saltenv, &format!("{formula}/defaults.{format}"))?);
    let data = match (find("yaml")?, find("json")?) {
        (Some(path), _) => yaml::load(&scope.project().files.text(&path)?).context(|| path.display())?,
        (None, Some(path)) => json::load(&scope.project().files.text(&path)?).context(|| path.display())?,
        (None, None) => Value::None,
    };
    if key.is_empty() {
        return Ok(data);
    }
    let found = key.split(':').try_fold(&data, traverse::step);
    Ok(found.cloned().unwrap_or(default))
}

/// Merge `src` into `dest`, at every depth.
#[function(for_hosts, pure, merges_in_place, ignores(convert_none))]
fn merge(
    dest: Option<Dict>,
    src: Option<Dict>,
    #[default(false)] merge_lists: bool,
    #[default(true)] in_place: bool,
) -> Result<Dict> {
    let mut merged = changeable(dest, in_place)?;
    brine_data::merge::update(&mut merged, src.unwrap_or_default(), merge_lists);
    Ok(merged)
}

/// Merge each value of `dest` over `defaults`.
#[function(for_hosts, pure, merges_in_place, ignores(convert_none))]
fn update(
    dest: Option<Dict>,
    defaults: Option<Dict>,
    #[default(true)] merge_lists: bool,
    #[default(true)] in_place: bool,
) -> Result<Dict> {
    let mut nodes = changeable(dest, in_place)?;
    for (name, node) in nodes.iter_mut() {
        let own = FromArg::from_arg(std::mem::take(node)).context(|| format!("expected for '{name}'"))?;
        *node = merge(defaults.clone(), own, merge_lists, false)?.into();
    }
    Ok(nodes)
}

/// Return a copy that shares nothing with `source`.
#[function(for_hosts, pure)]
fn deepcopy(source: Value) -> Result<Value> {
    Ok(source)
}

fn changeable(dest: Option<Dict>, in_place: bool) -> Result<Dict> {
    if dest.is_none() && in_place {
        fail!("None cannot be changed in place; pass in_place=False and use the result");
    }
    Ok(dest.unwrap_or_default())
}
