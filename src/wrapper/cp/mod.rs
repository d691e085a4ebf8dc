//! What the file roots hold. The functions that copy to or from a host are the shim's.

mod upload;

use std::path::PathBuf;
use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_shim::source::url::redact;
use brine_wire::{Args, Context, Result, fail};

use crate::fileserver::{Listing, Roots, Url};
use crate::render::Source;
use crate::scope::Scope;
use crate::scope::registry::module;

module!(Function "cp": envs, list_states, list_master, list_master_dirs, list_master_symlinks, get_file_str, hash_file, stat_file);

/// Return the names of the environments.
#[function(for_hosts, pure)]
fn envs(scope: &Scope) -> Result<Value> {
    Ok(scope.project().files.envs().collect())
}

/// Return the names of all SLS files.
#[function(for_hosts, pure)]
fn list_states(scope: &Scope, saltenv: Option<String>) -> Result<Vec<String>> {
    scope.project().files.sls_names(saltenv.as_ref().unwrap_or(&scope.saltenv))
}

fn everything(scope: &Scope, saltenv: Option<String>) -> Result<Arc<Listing>> {
    scope.project().files.list(&Url::new(saltenv.as_ref().unwrap_or(&scope.saltenv), "")?)
}

/// Return the paths of all files that start with `prefix`.
#[function(for_hosts, pure)]
fn list_master(scope: &Scope, saltenv: Option<String>, #[default("")] prefix: String) -> Result<Value> {
    Ok(everything(scope, saltenv)?.files.keys().filter(|path| path.starts_with(prefix.trim_matches('/'))).collect())
}

/// Return the paths of all folders that start with `prefix`.
#[function(for_hosts, pure)]
fn list_master_dirs(scope: &Scope, saltenv: Option<String>, #[default("")] prefix: String) -> Result<Value> {
    Ok(everything(scope, saltenv)?.folders.iter().filter(|path| path.starts_with(prefix.trim_matches('/'))).collect())
}

/// Return all links that start with `prefix`, with their targets.
#[function(for_hosts, pure)]
fn list_master_symlinks(scope: &Scope, saltenv: Option<String>, #[default("")] prefix: String) -> Result<Dict> {
    Ok(everything(scope, saltenv)?
        .symlinks
        .iter()
        .filter(|(path, _)| path.starts_with(prefix.trim_matches('/')))
        .collect())
}

enum Found {
    InRoots(PathBuf),
    NotInRoots,
    /// It is no `salt://` URL, but a download or a path on the host.
    Elsewhere,
}

fn find(scope: &Scope, path: &str, saltenv: Option<String>) -> Result<Found> {
    if !path.starts_with("salt://") {
        return Ok(Found::Elsewhere);
    }
    let url = Url::parse(path, saltenv.as_ref().unwrap_or(&scope.saltenv))?;
    Ok(scope.find_file(&url)?.map_or(Found::NotInRoots, Found::InRoots))
}

/// A file to render, from wherever it is.
pub fn source(scope: &Scope, url: &str) -> Result<Source> {
    if !url.starts_with("salt://") {
        let text = read_elsewhere(scope, url)?.to_string();
        return Ok(Source { from_host: !scope.runs_here(), ..scope.inline_source(&redact(url), text) });
    }
    let parsed = Url::parse(url, &scope.saltenv)?;
    let path = scope.project().files.find(&parsed)?.context(|| format!("there is no {url}"))?;
    Source::of_roots(scope, Roots::Files, &parsed, &path)
}

/// The path on the host, where `url` is no download.
fn on_host(url: &str) -> Option<&str> {
    match url.split_once("://") {
        Some(("file", path)) => Some(path),
        Some(_) if !url.starts_with('/') => None,
        _ => Some(url),
    }
}

/// The text of a file on the host, or of a download.
fn read_elsewhere(scope: &Scope, url: &str) -> Result<Value> {
    let called = match on_host(url) {
        Some(path) => scope.call("file.read", Args::positional([path])),
        None => scope.call("cp.get_url", Args::positional([Value::from(url), Value::None])),
    };
    Ok(called?.value)
}

/// What a function says of a file on the host, or `None` where there is no such file.
fn ask_host(scope: &Scope, function: &str, url: &str) -> Result<Option<Value>> {
    let Some(path) = on_host(url) else { fail!("{} is neither a salt:// URL nor a path", redact(url)) };
    match scope.call(function, Args::positional([path])) {
        Err(_) if !scope.call("file.file_exists", Args::positional([path]))?.value.is_truthy() => Ok(None),
        answer => Ok(Some(answer?.value)),
    }
}

/// Return a file's contents, or False if there is no such file.
#[function(for_hosts, pure)]
fn get_file_str(scope: &Scope, path: String, saltenv: Option<String>) -> Result<Value> {
    match find(scope, &path, saltenv)? {
        Found::InRoots(file) => Ok(match Value::from_bytes(scope.project().files.bytes(&file)?.to_vec()) {
            Value::Str(text) => text.replace("\r\n", "\n").into(),
            bytes => bytes,
        }),
        Found::NotInRoots => Ok(false.into()),
        Found::Elsewhere if on_host(&path).is_some() => {
            Ok(ask_host(scope, "file.read", &path)?.unwrap_or(false.into()))
        }
        Found::Elsewhere => read_elsewhere(scope, &path),
    }
}

/// Return a file's SHA-256, or empty text if the file roots lack it.
#[function(for_hosts, pure)]
fn hash_file(scope: &Scope, path: String, saltenv: Option<String>) -> Result<Value> {
    let sum = match find(scope, &path, saltenv)? {
        Found::InRoots(file) => scope.project().files.blob(&file)?.digest.to_string().into(),
        Found::NotInRoots => return Ok("".into()),
        Found::Elsewhere => match ask_host(scope, "file.get_hash", &path)? {
            Some(sum) => sum,
            None => return Ok(Dict::new().into()),
        },
    };
    Ok(dict! { "hash_type" => "sha256", "hsum" => sum }.into())
}

/// Return a file's mode, or None if there is no such file. With `octal` off it is a number, with the file's type.
#[function(for_hosts, pure)]
fn stat_file(scope: &Scope, path: String, saltenv: Option<String>, #[default(true)] octal: bool) -> Result<Value> {
    const REGULAR_FILE: u32 = 0o100_000;
    let digits = match find(scope, &path, saltenv)? {
        Found::InRoots(file) => Some(format!("{:04o}", scope.project().files.blob(&file)?.mode)),
        Found::NotInRoots => None,
        Found::Elsewhere => ask_host(scope, "file.get_mode", &path)?.map(|mode| mode.to_string()),
    };
    if octal {
        return Ok(digits.into());
    }
    Ok(digits.and_then(|digits| u32::from_str_radix(&digits, 8).ok()).map(|mode| mode | REGULAR_FILE).into())
}
