//! Events for the reactors. The controller says who sent one, whatever the sender claims.

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, Kwargs, Result};

use crate::across;
use crate::fleet::Event;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "event": send, fire_master);

/// Fire an event. A reactor sees the sender as `data['id']`, and `data` with any further keywords as `data['data']`.
///
/// Each `with_` argument is True, or a list of the keys to add.
#[function(for_hosts, lacks(preload))]
fn send(
    scope: &Scope,
    tag: String,
    data: Option<Dict>,
    #[keyword] with_env: Option<Value>,
    with_grains: Option<Value>,
    with_pillar: Option<Value>,
    #[default(false)] with_env_opts: bool,
    kwargs: Kwargs,
) -> Result<bool> {
    let mut all = Dict::new();
    for (key, function, wanted) in [
        ("environ", "environ.items", with_env),
        ("grains", "grains.items", with_grains),
        ("pillar", "pillar.items", with_pillar),
    ] {
        if let Some(wanted) = wanted.filter(Value::is_truthy) {
            let mut items = scope.call(function, Args::default())?.value;
            if let (Some(items), Some(keys)) = (items.as_dict_mut(), wanted.as_list()) {
                items.retain(|key, _| keys.contains(key));
            }
            all.insert(key, items);
        }
    }
    if with_env_opts {
        all.extend(dict! { "saltenv" => &scope.saltenv, "pillarenv" => scope.opts().get("pillarenv") });
    }
    all.extend(kwargs.0.into_iter().filter(|(key, _)| key != "preload").chain(data.unwrap_or_default()));
    fire_master(scope, all.into(), tag)
}

/// Fire an event with exactly this data.
#[function(for_hosts, aliases(fire), lacks(preload))]
fn fire_master(scope: &Scope, data: Value, tag: String) -> Result<bool> {
    let stamp = jiff::Timestamp::now().strftime("%FT%T%.6f").to_string();
    let data = dict! { "id" => scope.id(), "tag" => &tag, "data" => data, "_stamp" => stamp };
    across::fire(scope, Event { tag, data })?;
    Ok(true)
}
