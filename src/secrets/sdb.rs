//! `sdb://PROFILE/KEY` references, and what each driver makes of a key.

use std::env::{self, VarError};

use brine_data::{Dict, Value, merge, traverse, yaml};
use brine_wire::{CallError, Context, Result, fail};

use super::vault::{SecretPath, Stored};

const SCHEME: &str = "sdb://";
pub const MALFORMED: &str = "the reference is not of the form sdb://PROFILE/KEY";

pub struct Reference<'a> {
    pub profile: &'a str,
    pub key: &'a str,
}

impl<'a> Reference<'a> {
    pub fn of(value: &'a Value) -> Option<Self> {
        let (profile, key) = value.as_str()?.strip_prefix(SCHEME)?.split_once('/')?;
        (!key.is_empty()).then_some(Self { profile, key })
    }
}

/// Whether it is meant as one, be it well formed or not.
pub fn is_reference(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with(SCHEME))
}

/// Whether it is one, or a list with one.
pub fn has_reference(value: &Value) -> bool {
    value.as_items().iter().any(is_reference)
}

pub fn no_profile(name: &str) -> CallError {
    let advice = format!("define it in the master config, as in `{name}: {{driver: vault}}`");
    CallError::failed(format_args!("there is no sdb profile '{name}'; {advice}"))
}

pub enum Driver {
    Env,
    Yaml,
    Vault,
    /// Any other, which a module in Python may be.
    Python,
}

impl Driver {
    pub fn of(profile: &Dict) -> Self {
        match driver_name(profile).as_str() {
            "env" => Self::Env,
            "yaml" => Self::Yaml,
            "vault" => Self::Vault,
            _ => Self::Python,
        }
    }
}

pub fn driver_name(profile: &Dict) -> String {
    profile.get("driver").unwrap_or(&Value::None).to_string()
}

pub fn no_driver(profile: &Dict) -> CallError {
    CallError::unsupported(format_args!(
        "brine lacks the sdb driver '{}'; it has env, yaml and vault, and once the settings are read it takes others \
         from _sdb and python_packages",
        driver_name(profile)
    ))
}

/// Of the controller's environment.
pub fn variable(name: &str) -> Result<Option<String>> {
    match env::var(name) {
        Ok(text) => Ok(Some(text)),
        Err(VarError::NotPresent) => Ok(None),
        // The error's own words would quote the value.
        Err(VarError::NotUnicode(_)) => fail!("the variable {name} is not UTF-8"),
    }
}

/// `read` gives the text of each of the profile's files, of which the later win.
pub fn from_yaml(profile: &Dict, key: &str, read: &dyn Fn(&Value) -> Result<String>) -> Result<Value> {
    if let Some(option) = ["gpg", "merge"].into_iter().find(|option| profile.flag(option)) {
        return Err(CallError::unsupported(format_args!("brine lacks '{option}' in an sdb profile")));
    }
    let mut merged = Dict::new();
    for path in profile.get("files").map(Value::as_items).unwrap_or_default() {
        let data = yaml::load(&read(path)?).context(|| path)?;
        super::refuse_ciphertext(&data).context(|| path)?;
        merge::update(&mut merged, data.as_dict().cloned().unwrap_or_default(), false);
    }
    Ok(traverse::get(&merged, key, ":").cloned().unwrap_or_default())
}

/// A key is `PATH/FIELD` or `PATH?FIELD`. Where there is no secret at `PATH`, the whole key may be the path of one.
pub fn from_vault(key: &str, read: &dyn Fn(&SecretPath) -> Result<Option<Stored>>) -> Result<Value> {
    let split = key.rsplit_once('?').or_else(|| key.rsplit_once('/'));
    let (path, field) = split.context(|| "a key in Vault is PATH/FIELD, such as secret/db/password")?;
    if let Some(secret) = read(&SecretPath::new(path)?)? {
        return Ok(secret.fields.get(field).cloned().unwrap_or_default());
    }
    if key.contains('?') {
        return Ok(Value::None);
    }
    Ok(read(&SecretPath::new(key)?)?.map(|secret| secret.fields).into())
}
