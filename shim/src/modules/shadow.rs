//! Password hashes and their ageing.

use std::collections::BTreeSet;

use brine_data::Dict;
use brine_macros::function;
use brine_wire::Result;

use crate::host::logins::{crypt, shadow};
use crate::registry::module;
use crate::{Host, Probe};

module!(Function "shadow": info, list_users, default_hash, gen_password, set_password, del_password, lock_password,
    unlock_password, set_date, set_expire, set_mindays, set_maxdays, set_warndays, set_inactdays);

/// Describe a user's entry in `/etc/shadow`.
#[function(reads_only, lacks(root))]
fn info(_probe: &Probe, name: String) -> Result<Dict> {
    Ok(shadow::find(&name)?.describe())
}

/// List the users in `/etc/shadow`.
#[function(reads_only, lacks(root))]
fn list_users(_probe: &Probe) -> Result<BTreeSet<String>> {
    Ok(shadow::all()?.into_iter().map(|entry| entry.name).collect())
}

/// The hash of an account that has never had a password.
#[function(pure)]
fn default_hash() -> Result<&'static str> {
    Ok(shadow::UNSET)
}

/// Hash a password with `sha512` or `sha256`.
#[function(pure)]
fn gen_password(
    password: String,
    crypt_salt: Option<String>,
    #[default("sha512")] algorithm: String,
) -> Result<String> {
    crypt::hash(&password, crypt_salt.as_deref(), &algorithm)
}

/// Store a password hash.
#[function(lacks(root), ignores(use_usermod))]
fn set_password(host: &Host, name: String, password: String) -> Result<bool> {
    host.set_password_hash(&name, &password)?;
    Ok(true)
}

/// Give a user an empty password.
#[function(lacks(root))]
fn del_password(host: &Host, name: String) -> Result<bool> {
    host.account_tool("passwd", &["--delete"], &name)?;
    Ok(true)
}

/// Lock a user's password.
#[function(lacks(root))]
fn lock_password(host: &Host, name: String) -> Result<bool> {
    host.set_password_lock(&name, true)?;
    Ok(true)
}

/// Unlock a user's password, and say whether it is now unlocked.
#[function(lacks(root))]
fn unlock_password(host: &Host, name: String) -> Result<bool> {
    host.set_password_lock(&name, false)?;
    Ok(!shadow::find(&name)?.hash.starts_with('!'))
}

/// Set the day of the last change of password, counted from 1970.
#[function(lacks(root))]
fn set_date(host: &Host, name: String, date: String) -> Result<bool> {
    host.set_ageing(&name, shadow::DATE, &date)?;
    Ok(true)
}

/// Set the day on which the account expires, or -1 for never.
#[function(lacks(root))]
fn set_expire(host: &Host, name: String, expire: String) -> Result<bool> {
    host.set_ageing(&name, shadow::EXPIRE, &expire)?;
    Ok(true)
}

/// Set the fewest days between changes of password.
#[function(lacks(root))]
fn set_mindays(host: &Host, name: String, mindays: String) -> Result<bool> {
    host.set_ageing(&name, shadow::MIN, &mindays)?;
    Ok(true)
}

/// Set the most days between changes of password.
#[function(lacks(root))]
fn set_maxdays(host: &Host, name: String, maxdays: String) -> Result<bool> {
    host.set_ageing(&name, shadow::MAX, &maxdays)?;
    Ok(true)
}

/// Set the days of warning before a password expires.
#[function(lacks(root))]
fn set_warndays(host: &Host, name: String, warndays: String) -> Result<bool> {
    host.set_ageing(&name, shadow::WARN, &warndays)?;
    Ok(true)
}

/// Set the days for which an expired password still lets the user in.
#[function(lacks(root))]
fn set_inactdays(host: &Host, name: String, inactdays: String) -> Result<bool> {
    host.set_ageing(&name, shadow::INACTIVE, &inactdays)?;
    Ok(true)
}
