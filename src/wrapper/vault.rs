//! Secrets from Vault or OpenBao, which the controller reads with its own token.

use brine_data::{Value, dict};
use brine_macros::function;
use brine_wire::{CallError, Result};

use super::pillar::Given;
use crate::scope::Scope;
use crate::scope::registry::module;
use crate::secrets::vault::{SecretPath, Stored};

module!(Function "vault": read_secret, list_secrets);

/// Return the secret at `path`, or its field `key`. `default` stands in for one that is missing, and for no other
/// failure. `metadata` and `version` are for KV 2.
#[function(for_hosts, pure)]
fn read_secret(
    scope: &Scope,
    path: String,
    key: Option<String>,
    #[default(false)] metadata: bool,
    default: Given,
    version: Option<u64>,
) -> Result<Value> {
    let path = permitted(scope, &path)?;
    let read = scope.config().stores.vault().and_then(|vault| vault.read(&path, version));
    if let (Err(error), Some(key)) = (&read, &key) {
        return scope.config().placeholders().or_text(Err(error.clone()), format!("{path} {key}"));
    }
    let Some(secret) = read? else {
        let which = version.map(|version| format!(" with version {version}")).unwrap_or_default();
        return or_missing(default, &format!("Vault has no secret {path}{which}"));
    };
    match (key, secret) {
        (Some(key), mut secret) => match secret.fields.remove(&key) {
            Some(value) => Ok(value),
            None => or_missing(default, &format!("the secret {path} has no key '{key}'")),
        },
        (None, Stored { fields, metadata: Some(about) }) if metadata => {
            Ok(dict! { "data" => fields, "metadata" => about }.into())
        }
        (None, secret) => Ok(secret.fields.into()),
    }
}

/// Return the names below `path` under `keys`, or with `keys_only` as a list.
#[function(for_hosts, pure)]
fn list_secrets(scope: &Scope, path: String, default: Given, #[default(false)] keys_only: bool) -> Result<Value> {
    let path = permitted(scope, &path)?;
    match scope.config().stores.vault()?.list(&path)? {
        Some(keys) if keys_only => Ok(keys),
        Some(keys) => Ok(dict! { "keys" => keys }.into()),
        None => or_missing(default, &format!("Vault has no secret below {path}")),
    }
}

fn permitted(scope: &Scope, written: &str) -> Result<SecretPath> {
    let path = SecretPath::new(written)?;
    scope.check_vault_path(&path)?;
    Ok(path)
}

fn or_missing(default: Given, problem: &str) -> Result<Value> {
    default.0.ok_or_else(|| CallError::failed(format_args!("{problem}; write it there, or give default=")))
}
