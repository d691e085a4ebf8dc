//! A roster in Python: the site's own, or a borrowed one.

use brine_data::Value;
use brine_wire::{Args, PythonKind, Result, fail};
use indexmap::IndexMap;

use super::Listing;
use crate::render::RenderContext;

pub fn function(kind: &str) -> String {
    format!("{kind}.targets")
}

pub fn source(kind: &str) -> String {
    format!("the roster {kind}")
}

/// The module itself decides which hosts a target means.
pub fn targets(
    context: &dyn RenderContext,
    kind: &str,
    target: &Value,
    how: &str,
) -> Result<IndexMap<String, Listing>> {
    let source = source(kind);
    let args = Args::positional([target.clone(), how.into()]);
    let returned = context.call_plugin(PythonKind::Roster, &function(kind), &args);
    let hosts = match returned.map_err(|error| error.within(&source))?.unwrap_or_default() {
        Value::Dict(hosts) => hosts,
        empty if !empty.is_truthy() => return Ok(IndexMap::new()),
        other => fail!("{source}: targets() must return a dict, not {}", other.kind()),
    };
    let listing = |(id, settings): (Value, Value)| match settings {
        Value::Dict(settings) => Ok((id.to_string(), Listing::new(settings, &source))),
        Value::Str(host) => Ok((id.to_string(), Listing::new(brine_data::dict! { "host" => host }, &source))),
        other => fail!("{source}: the entry of '{id}' must be a dict, not {}", other.kind()),
    };
    hosts.into_iter().map(listing).collect()
}
