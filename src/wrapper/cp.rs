//! What the file roots hold. The functions that copy to or from a host are the shim's.

use std::sync::Arc;

use brine_data::{Dict, Value, dict};
use brine_macros::function;
use brine_wire::{Args, Context, Result};

use super::module;
use crate::fileserver::{Listing, Url};
use crate::project::Roots;
use crate::render::Source;
use crate::scope::Scope;

module!("cp": envs, list_states, list_master, list_master_dirs, list_master_symlinks, get_file_str, hash_file, stat_file);

/// Return the names of the environments.
#[function(pure)]
fn envs(scope: &Scope) -> Result<Value> {
    Ok(scope.project().files.envs().collect())
}

/// Return the names of all SLS files.
#[function(pure)]
fn list_states(scope: &Scope, saltenv: Option<String>) -> Result<Vec<String>> {
    scope.project().files.sls_names(saltenv.as_ref().unwrap_or(&scope.saltenv))
}

fn everything(scope: &Scope, saltenv: Option<String>) -> Result<Arc<Listing>> {
    scope.project().files.list(&Url::new(saltenv.as_ref().unwrap_or(&scope.saltenv), "")?)
}

/// Return the paths of all files that start with `prefix`.
#[function(pure)]
fn list_master(scope: &Scope, saltenv: Option<String>, #[default("")] prefix: String) -> Result<Value> {
    Ok(everything(scope, saltenv)?.files.keys().filter(|path| path.starts_with(prefix.trim_matches('/'))).collect())
}

/// Return the paths of all folders that start with `prefix`.
#[function(pure)]
fn list_master_dirs(scope: &Scope, saltenv: Option<String>, #[default("")] prefix: String) -> Result<Value> {
    Ok(everything(scope, saltenv)?.folders.iter().filter(|path| path.starts_with(prefix.trim_matches('/'))).collect())
}

/// Return all links that start with `prefix`, with their targets.
#[function(pure)]
fn list_master_symlinks(scope: &Scope, saltenv: Option<String>, #[default("")] prefix: String) -> Result<Dict> {
    Ok(everything(scope, saltenv)?
        .symlinks
        .iter()
        .filter(|(path, _)| path.starts_with(prefix.trim_matches('/')))
        .collect())
}

/// `None` for a path that is no `salt://` URL.
fn in_roots(scope: &Scope, path: &str, saltenv: Option<String>) -> Result<Option<Option<std::path::PathBuf>>> {
    let find = || scope.project().files.find(&Url::parse(path, saltenv.as_ref().unwrap_or(&scope.saltenv))?);
    path.starts_with("salt://").then(find).transpose()
}

/// A file to render, from wherever it is.
pub fn source(scope: &Scope, url: &str) -> Result<Source> {
    if !url.starts_with("salt://") {
        let text = read_elsewhere(scope, url)?.to_string();
        return Ok(Source { from_host: !scope.runs_here(), ..Source::inline(scope, url, text) });
    }
    let parsed = Url::parse(url, &scope.saltenv)?;
    let path = scope.project().files.find(&parsed)?.context(|| format!("there is no {url}"))?;
    Source::read(Roots::Files, &parsed.saltenv, &parsed.path, &path)
}

/// The text of a file on the host, or of a download.
fn read_elsewhere(scope: &Scope, path: &str) -> Result<Value> {
    let called = match path.strip_prefix("file://").or(Some(path).filter(|path| !path.contains("://"))) {
        Some(path) => scope.call("file.read", Args::positional([path])),
        None => scope.call("cp.get_url", Args::positional([Value::from(path), Value::None])),
    };
    Ok(called?.value)
}

/// Return a file's contents, or False if the file roots lack it.
#[function(pure)]
fn get_file_str(scope: &Scope, path: String, saltenv: Option<String>) -> Result<Value> {
    match in_roots(scope, &path, saltenv)? {
        Some(Some(file)) => Ok(match Value::from_bytes(std::fs::read(&file).context(|| file.display())?) {
            Value::Str(text) => text.replace("\r\n", "\n").into(),
            bytes => bytes,
        }),
        Some(None) => Ok(false.into()),
        None => read_elsewhere(scope, &path),
    }
}

/// Return a file's SHA-256, or empty text if the file roots lack it.
#[function(pure)]
fn hash_file(scope: &Scope, path: String, saltenv: Option<String>) -> Result<Value> {
    let sum = match in_roots(scope, &path, saltenv)? {
        Some(Some(file)) => scope.project().files.blob(&file)?.digest.to_string().into(),
        Some(None) => return Ok("".into()),
        None => scope.call("file.get_hash", Args::positional([path]))?.value,
    };
    Ok(dict! { "hash_type" => "sha256", "hsum" => sum }.into())
}

/// Return a file's mode, or None if the file roots lack it.
#[function(pure, lacks(octal = true))]
fn stat_file(scope: &Scope, path: String, saltenv: Option<String>) -> Result<Value> {
    match in_roots(scope, &path, saltenv)? {
        Some(Some(file)) => Ok(format!("{:04o}", scope.project().files.blob(&file)?.mode).into()),
        Some(None) => Ok(Value::None),
        None => Ok(scope.call("file.get_mode", Args::positional([path]))?.value),
    }
}
