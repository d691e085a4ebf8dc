//! `sdb://PROFILE/KEY` references, for the two drivers that Salt itself has.

use brine_data::{Dict, Value, merge, traverse, yaml};
use brine_macros::function;
use brine_wire::{Args, CallError, Context, Result, fail};

use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "sdb": get);

/// Return what an `sdb://PROFILE/KEY` refers to, or else `uri` itself. The profile, in opts or pillar, has the
/// `driver` `env` or `yaml`, which read the host's environment and files.
#[function(for_hosts)]
fn get(scope: &Scope, uri: Value, #[default(false)] strict: bool) -> Result<Value> {
    let reference = uri.as_str().and_then(|uri| uri.strip_prefix("sdb://")?.split_once('/'));
    let Some((name, key)) = reference.filter(|(_, key)| !key.is_empty()) else {
        return if strict { fail!("the reference is not of the form sdb://PROFILE/KEY") } else { Ok(uri) };
    };
    let profile = scope.call("config.option", Args::positional([name]))?.value;
    match profile.get("driver").map(Value::to_string).as_deref() {
        Some("env") => Ok(scope.call("environ.items", Args::default())?.value.get(key).cloned().unwrap_or_default()),
        Some("yaml") => Ok(traverse::get(&merged_files(scope, &profile)?, key, ":").cloned().unwrap_or_default()),
        Some(other) => Err(CallError::unsupported(format_args!("brine lacks the sdb driver '{other}'"))),
        None if strict => fail!("there is no sdb profile '{name}'"),
        None => Ok(uri),
    }
}

fn merged_files(scope: &Scope, profile: &Value) -> Result<Dict> {
    if let Some(option) = ["gpg", "merge"].into_iter().find(|key| profile.get(key).is_some_and(Value::is_truthy)) {
        return Err(CallError::unsupported(format_args!("brine lacks '{option}' in an sdb profile")));
    }
    let mut merged = Dict::new();
    for path in profile.get("files").map(Value::as_items).unwrap_or_default() {
        let text = scope.call("file.read", Args::positional([path]))?.value.to_string();
        let data = yaml::load(&text).context(|| path)?;
        merge::update(&mut merged, data.as_dict().cloned().unwrap_or_default(), false);
    }
    Ok(merged)
}
