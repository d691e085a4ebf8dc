//! The `ssh` functions: authorized keys, known hosts and the host's own keys.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::Result;

use super::authorized_keys::{Key, KeyDetails, authorize, fingerprint, keys_of, revoke};
use super::known_hosts::{self, KnownHost, Wanted, describe};
use crate::host::accounts;
use crate::host::files::{self, AccountFile};
use crate::registry::module;
use crate::source::checksum::HashKind;
use crate::text::edit::Effect;
use crate::{Host, Probe, text};

module!(Function "ssh": auth_keys, check_key, set_auth_key, set_auth_key_from_file, rm_auth_key, rm_auth_key_from_file,
    host_keys, get_known_host_entries, recv_known_host_entries, check_known_host, set_known_host, rm_known_host);

const AUTHORIZED: &str = ".ssh/authorized_keys";

/// Return the authorized keys of a user, or by user those of a list of users or of all.
#[function(reads_only)]
fn auth_keys(
    user: Option<Value>,
    #[default(AUTHORIZED)] config: String,
    #[default("sha256")] fingerprint_hash_type: HashKind,
) -> Result<Dict> {
    let about = |key: Key| {
        let options: Vec<_> = key.options.split_terminator(',').collect();
        let hash = fingerprint(&key.blob, fingerprint_hash_type)?;
        Some((
            key.blob,
            dict! { "enc" => key.kind, "comment" => key.comment, "options" => options, "fingerprint" => hash },
        ))
    };
    let names: Vec<_> = match &user {
        Some(given) => given.as_items().iter().map(Value::to_string).collect(),
        None => accounts::all_users().into_iter().map(|user| user.name).collect(),
    };
    let mut all = Dict::new();
    for name in names.iter().filter(|name| accounts::user(name).is_some()) {
        let file = AccountFile::open(Some(name), &config)?;
        if file.path.exists() {
            all.insert(name, keys_of(&file).into_iter().filter_map(about).collect::<Dict>());
        }
    }
    let is_single = user.is_some_and(|user| user.as_list().is_none());
    Ok(if is_single { all.values().find_map(Value::as_dict).cloned().unwrap_or_default() } else { all })
}

/// Return what authorizing a key would do: `add`, `update` or `exists`.
#[function(reads_only, ignores(cache_keys, fingerprint_hash_type))]
fn check_key(
    user: String,
    key: String,
    #[flatten] details: KeyDetails,
    #[default(AUTHORIZED)] config: String,
) -> Result<&'static str> {
    let mut file = AccountFile::open(Some(&user), &config)?;
    // The file is changed only in memory.
    let effects = authorize(&mut file, &[Key::given(&key, &details)?])?;
    Ok(match effects[..] {
        [Effect::Added] => "add",
        [Effect::Updated] => "update",
        _ => "exists",
    })
}

fn grant(host: &Host, user: &str, config: &str, keys: &[Key]) -> Result<&'static str> {
    let mut file = AccountFile::open(Some(user), config)?;
    let word = match authorize(&mut file, keys)?.into_iter().max().unwrap_or(Effect::Nothing) {
        Effect::Nothing => return Ok("no change"),
        Effect::Added => "new",
        Effect::Updated => "replace",
    };
    file.save(host)?;
    Ok(word)
}

fn withdraw(host: &Host, user: &str, config: &str, keys: &[Key]) -> Result<&'static str> {
    let mut file = AccountFile::open(Some(user), config)?;
    if !revoke(&mut file, keys) {
        return Ok("Key not present");
    }
    file.save(host)?;
    Ok("Key removed")
}

/// Authorize a key, and return `new`, `replace` or `no change`.
#[function(ignores(cache_keys, fingerprint_hash_type))]
fn set_auth_key(
    host: &Host,
    user: String,
    key: String,
    #[flatten] details: KeyDetails,
    #[default(AUTHORIZED)] config: String,
) -> Result<&'static str> {
    grant(host, &user, &config, &[Key::given(&key, &details)?])
}

/// Authorize each key of a source file.
#[function(ignores(fingerprint_hash_type))]
fn set_auth_key_from_file(
    host: &Host,
    user: String,
    source: String,
    #[default(AUTHORIZED)] config: String,
    saltenv: Option<String>,
    #[keyword] options: Vec<String>,
) -> Result<&'static str> {
    grant(host, &user, &config, &Key::all_in(&host.in_saltenv(saltenv.as_deref()), &source, &options)?)
}

/// Remove an authorized key.
#[function(ignores(fingerprint_hash_type))]
fn rm_auth_key(host: &Host, user: String, key: String, #[default(AUTHORIZED)] config: String) -> Result<&'static str> {
    let bare = || Key { options: String::new(), kind: String::new(), blob: key.trim().into(), comment: String::new() };
    withdraw(host, &user, &config, &[Key::parse(&key).unwrap_or_else(bare)])
}

/// Remove each key of a source file.
#[function(ignores(fingerprint_hash_type))]
fn rm_auth_key_from_file(
    host: &Host,
    user: String,
    source: String,
    #[default(AUTHORIZED)] config: String,
    saltenv: Option<String>,
) -> Result<&'static str> {
    let keys = Key::all_in(&host.in_saltenv(saltenv.as_deref()), &source, &[])?;
    withdraw(host, &user, &config, &keys)
}

/// Return the host's own keys by type. Set `private` to False to leave the private ones out.
#[function(reads_only)]
fn host_keys(
    #[default("/etc/ssh")] keydir: PathBuf,
    #[default(true)] private: bool,
    #[default(true)] certs: bool,
) -> Result<Dict> {
    let key = |entry: files::Entry| {
        let (kind, suffix) = entry.path.file_name()?.to_str()?.strip_prefix("ssh_host_")?.rsplit_once("_key")?;
        let is_wanted = suffix == ".pub" || (suffix == "-cert.pub" && certs) || (suffix.is_empty() && private);
        is_wanted.then(|| (format!("{kind}{suffix}"), text::read(&entry.path).unwrap_or_default().trim().to_owned()))
    };
    Ok(files::walk(&keydir, Some(1))?.into_iter().filter_map(key).collect())
}

/// Return the known keys of a host, or None.
#[function(reads_only)]
fn get_known_host_entries(
    user: Option<String>,
    hostname: String,
    config: Option<String>,
    port: Option<u16>,
    #[default("sha256")] fingerprint_hash_type: HashKind,
) -> Result<Option<Vec<Dict>>> {
    Ok(describe(&KnownHost::open(user.as_deref(), &hostname, config, port)?.keys(), Some(fingerprint_hash_type)))
}

/// Ask a host for its keys.
#[function]
fn recv_known_host_entries(
    probe: &Probe,
    hostname: String,
    enc: Option<String>,
    #[default(22)] port: u16,
    #[default(true)] hash_known_hosts: bool,
    #[default(5)] timeout: u32,
    #[default("sha256")] fingerprint_hash_type: HashKind,
) -> Result<Option<Vec<Dict>>> {
    let keys = known_hosts::scan(probe, &hostname, port, enc.as_deref(), hash_known_hosts, timeout)?;
    Ok(describe(&keys, Some(fingerprint_hash_type)))
}

/// Return whether a host's key is known: `exists`, `update` or `add`.
#[function(reads_only)]
fn check_known_host(
    user: Option<String>,
    hostname: String,
    key: Option<String>,
    fingerprint: Option<String>,
    config: Option<String>,
    port: Option<u16>,
    #[keyword]
    #[flatten]
    mut wanted: Wanted,
) -> Result<&'static str> {
    wanted.key = key;
    wanted.fingerprint = fingerprint;
    Ok(match KnownHost::open(user.as_deref(), &hostname, config, port)?.keys() {
        keys if keys.is_empty() => "add",
        keys if keys.iter().any(|key| wanted.accepts(key)) => "exists",
        _ => "update",
    })
}

/// Make a host known, as the state `ssh_known_hosts.present` does.
#[function]
fn set_known_host(
    host: &Host,
    user: Option<String>,
    hostname: String,
    fingerprint: Option<String>,
    key: Option<String>,
    port: Option<u16>,
    enc: Option<String>,
    config: Option<String>,
    #[keyword]
    #[flatten]
    mut wanted: Wanted,
) -> Result<Dict> {
    wanted.fingerprint = fingerprint;
    wanted.key = key;
    wanted.enc = enc;

    let mut known = KnownHost::open(user.as_deref(), &hostname, config, port)?;
    let Some(mut result) = known.learn(host, &wanted)? else {
        let keys: Value = known.keys().into_iter().map(|key| key.blob).collect();
        return Ok(dict! { "status" => "exists", "keys" => keys });
    };
    known.file.save(host)?;
    result.insert("status", "updated");
    Ok(result)
}

/// Remove the keys of a host from a known_hosts file.
#[function]
fn rm_known_host(
    host: &Host,
    user: Option<String>,
    hostname: String,
    config: Option<String>,
    port: Option<u16>,
) -> Result<Dict> {
    let mut known = KnownHost::open(user.as_deref(), &hostname, config, port)?;
    let count = known.keys().len();
    if count > 0 {
        known.forget(None);
        known.file.save(host)?;
    }
    let comment = format!("Removed {count} key(s) from {}", known.file.path.display());
    Ok(dict! { "status" => "removed", "comment" => comment })
}
