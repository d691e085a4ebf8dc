//! The forms in which a state file may write a value, each turned into the one that Docker's API takes.
//!
//! An error says what was expected. Only a port or an address is ever quoted, since other values may be secrets.

use std::net::IpAddr;

use brine_data::{Dict, Value, dict, words};
use brine_wire::{Context, Result, fail};

use super::{at, text_at};

pub type Form = fn(&Value) -> Result<Value>;

/// A list's items; text is split at its commas.
pub fn items(value: &Value) -> Vec<Value> {
    match value.as_str() {
        Some(text) => text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect(),
        None => value.as_items().to_vec(),
    }
}

/// A mapping, from mappings and from text such as `key=value`. A key with no value gets `bare`, if that is allowed.
pub fn pairs(value: &Value, between: char, bare: Option<Value>) -> Result<Dict> {
    let mut all = Dict::new();
    for item in items(value) {
        if let Value::Dict(entries) = item {
            all.extend(entries.into_iter().map(|(key, value)| (key.to_string().into(), value)));
            continue;
        }
        let item = item.to_string();
        match item.split_once(between) {
            Some((key, value)) => all.insert(key.trim(), value.trim()),
            None => all.insert(item, bare.clone().context(|| format!("each item must be key{between}value"))?),
        };
    }
    Ok(all)
}

/// A mapping with the API's own names for its keys, which may be written in any case and with underscores.
pub fn fields(value: &Value, names: &[&str]) -> Result<Dict> {
    let mut all = Dict::new();
    for (key, value) in pairs(value, '=', None)? {
        let plain = key.to_string().replace('_', "");
        let name = names.iter().find(|name| name.eq_ignore_ascii_case(&plain));
        all.insert(*name.context(|| format!("'{key}' is none of {}", names.join(", ")))?, value);
    }
    Ok(all)
}

/// Mappings stay as they are, and text is split at `:` for `from_parts`.
fn records(value: &Value, from_parts: fn(&[&str]) -> Result<Dict>) -> Result<Value> {
    let record = |item: Value| match item {
        Value::Dict(_) => Ok(item),
        _ => from_parts(&Vec::from_iter(item.to_string().split(':').map(str::trim))).map(Value::from),
    };
    items(value).into_iter().map(record).collect()
}

fn joined(entries: Dict, between: char) -> Vec<String> {
    let join = |(key, value): (Value, Value)| match value {
        Value::None => key.to_string(),
        _ => format!("{key}{between}{value}"),
    };
    entries.into_iter().map(join).collect()
}

pub fn as_it_is(value: &Value) -> Result<Value> {
    Ok(value.clone())
}

pub fn list(value: &Value) -> Result<Value> {
    Ok(value.as_items().iter().collect())
}

pub fn flag(value: &Value) -> Result<Value> {
    // Salt takes any text as true, which would make `privileged: 'False'` privileged.
    Ok((value.is_truthy() && !value.to_string().eq_ignore_ascii_case("false")).into())
}

pub fn text(value: &Value) -> Result<Value> {
    match value.as_items() {
        [only] if !only.is_container() => Ok(only.to_string().into()),
        _ => fail!("it must be text"),
    }
}

pub fn number(value: &Value) -> Result<Value> {
    value.to_string().trim().parse::<i64>().ok().map(Value::from).context(|| "it must be a whole number")
}

/// A number, or text such as `512m` or `1.5GB`.
pub fn bytes(value: &Value) -> Result<Value> {
    let size = value.to_string().to_lowercase();
    let size = size.trim_end_matches('b');
    let power = ['k', 'm', 'g', 't'].iter().position(|unit| size.ends_with(*unit));
    let digits = if power.is_some() { &size[..size.len() - 1] } else { size };
    let count = digits.trim().parse::<f64>().ok().filter(|count| count.is_finite());
    let unit = 1u64 << power.map_or(0, |power| 10 * (power + 1));
    Ok(((count.context(|| "it must be a size, such as 512m")? * unit as f64) as i64).into())
}

pub fn texts(value: &Value) -> Result<Value> {
    items(value).iter().map(text).collect()
}

pub fn command(value: &Value) -> Result<Value> {
    match value {
        Value::List(_) => texts(value),
        _ => Ok(words::split(&text(value)?.to_string()).context(|| "its quotes")?.into()),
    }
}

fn with_text_values(entries: Dict) -> Value {
    let as_text = |value: Value| if value.is_none() { String::new() } else { value.to_string() };
    Dict::from_iter(entries.into_iter().map(|(key, value)| (key, as_text(value)))).into()
}

pub fn options(value: &Value) -> Result<Value> {
    pairs(value, '=', None).map(with_text_values)
}

pub fn labels(value: &Value) -> Result<Value> {
    pairs(value, '=', Some(Value::None)).map(with_text_values)
}

pub fn tmpfs(value: &Value) -> Result<Value> {
    // The options of one mount have commas of their own.
    pairs(&list(value)?, ':', Some(Value::None)).map(with_text_values)
}

pub fn environment(value: &Value) -> Result<Value> {
    Ok(joined(pairs(value, '=', None)?, '=').into())
}

/// For `extra_hosts` and `links`, in which one name may stand twice.
pub fn colon_pairs(value: &Value) -> Result<Value> {
    let mut all = Vec::new();
    for item in items(value) {
        all.extend(joined(pairs(&vec![item].into(), ':', Some(Value::None))?, ':'));
    }
    all.sort();
    Ok(all.into())
}

pub fn address(value: &Value) -> Result<Value> {
    match value.to_string().parse::<IpAddr>() {
        Ok(_) => text(value),
        Err(_) => fail!("'{value}' is not a valid IP address"),
    }
}

pub fn addresses(value: &Value) -> Result<Value> {
    items(value).iter().map(address).collect()
}

pub fn path(value: &Value) -> Result<Value> {
    if !value.as_str().is_some_and(|path| path.starts_with('/')) {
        fail!("'{value}' is not an absolute path");
    }
    Ok(value.clone())
}

pub fn volumes(value: &Value) -> Result<Value> {
    let entries = items(value).into_iter().map(|item| Ok((path(&item)?, Dict::new())));
    entries.collect::<Result<Dict>>().map(Value::from)
}

/// `host:container:mode`, or a mapping from the host's path to the container's or to its `bind` and `mode`.
pub fn binds(value: &Value) -> Result<Value> {
    let mut all = Vec::new();
    for item in items(value) {
        let Value::Dict(entries) = item else {
            all.push(item.to_string());
            continue;
        };
        for (source, target) in entries {
            let place = if target.is_container() { at(&target, "bind") } else { &target };
            let usual_mode = if at(&target, "ro").is_truthy() { "ro" } else { "rw" };
            let mode = at(&target, "mode").as_str().unwrap_or(usual_mode);
            let propagation = at(&target, "propagation").as_str().map(|kind| format!(",{kind}")).unwrap_or_default();
            all.push(format!("{source}:{}:{mode}{propagation}", path(place)?));
        }
    }
    Ok(all.into())
}

pub fn devices(value: &Value) -> Result<Value> {
    records(value, |parts| {
        let (outside, inside, permissions) = match *parts {
            [path] => (path, path, "rwm"),
            [outside, inside] => (outside, inside, "rwm"),
            [outside, inside, permissions] => (outside, inside, permissions),
            _ => fail!("each item must be host[:container[:permissions]]"),
        };
        Ok(dict! { "PathOnHost" => outside, "PathInContainer" => inside, "CgroupPermissions" => permissions })
    })
}

pub fn device_rates(value: &Value) -> Result<Value> {
    records(value, |parts| match *parts {
        [device, rate] => Ok(dict! { "Path" => device, "Rate" => bytes(&rate.into())? }),
        _ => fail!("each item must be path:rate"),
    })
}

pub fn device_weights(value: &Value) -> Result<Value> {
    records(value, |parts| match *parts {
        [device, weight] => Ok(dict! { "Path" => device, "Weight" => number(&weight.into())? }),
        _ => fail!("each item must be path:weight"),
    })
}

/// `on-failure:5`, or the API's mapping.
pub fn restart_policy(value: &Value) -> Result<Value> {
    if value.as_items().iter().any(Value::is_container) {
        return fields(value, &["Name", "MaximumRetryCount"]).map(Value::from);
    }
    // YAML reads a bare `no` as False.
    let policy = if value.is_truthy() { text(value)?.to_string() } else { "no".into() };
    let (name, retries) = policy.split_once(':').unwrap_or((&policy, "0"));
    if !matches!(name, "no" | "always" | "unless-stopped" | "on-failure") {
        fail!("it must be no, always, unless-stopped or on-failure[:retries]");
    }
    Ok(dict! { "Name" => name, "MaximumRetryCount" => number(&retries.into())? }.into())
}

/// `nofile=1024:2048`, or the API's mappings.
pub fn ulimits(value: &Value) -> Result<Value> {
    let limit = |item: Value| {
        if item.as_dict().is_some() {
            return fields(&item, &["Name", "Soft", "Hard"]).map(Value::from);
        }
        let item = item.to_string();
        let (name, limits) = item.split_once('=').context(|| "each item must be name=soft[:hard]")?;
        let (soft, hard) = limits.split_once(':').unwrap_or((limits, limits));
        Ok(dict! { "Name" => name.trim(), "Soft" => number(&soft.into())?, "Hard" => number(&hard.into())? }.into())
    };
    items(value).into_iter().map(limit).collect()
}

pub fn log_config(value: &Value) -> Result<Value> {
    let given = fields(value, &["Type", "Config"])?.into();
    Ok(dict! { "Type" => text_at(&given, "Type"), "Config" => options(at(&given, "Config"))? }.into())
}

pub fn healthcheck(value: &Value) -> Result<Value> {
    let mut check = fields(value, &["Test", "Interval", "Timeout", "Retries", "StartPeriod", "StartInterval"])?;
    for (key, value) in check.iter_mut() {
        *value = match &*value {
            Value::Str(line) if key == "Test" => vec!["CMD-SHELL", line].into(),
            words if key == "Test" => texts(words)?,
            other => number(other).context(|| format!("{key}, of which a time is in nanoseconds"))?,
        };
    }
    Ok(check.into())
}
