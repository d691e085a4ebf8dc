//! `git` functions that read.

use std::collections::BTreeMap;
use std::path::PathBuf;

use brine_data::{Dict, Value, traverse};
use brine_macros::function;
use brine_wire::{Context, Result};

use super::Call;
use crate::Host;
use crate::host::files::AbsPath;
use crate::host::process::Command;
use crate::modules::git::{Login, Scope, answer_about, check_remote, refs_in};
use crate::registry::module;
use crate::source::url::redact;

module!(Function "git" contends Nothing: version, is_worktree, status, revision, rev_parse, current_branch, describe,
    diff, list_branches, list_tags, remotes, remote_get, ls_remote, remote_refs, config_get, config_get_regexp);

/// Return the version of git, or with `versioninfo` its numbers.
#[function]
fn version(host: &Host, #[default(false)] versioninfo: bool) -> Result<Value> {
    let said = host.inspect(&Command::new("git").arg("--version"))?.checked()?.text();
    let version = said.split_whitespace().nth(2).unwrap_or_default();
    let part = |part: &str| part.parse::<u32>().map_or(part.into(), Value::from);
    Ok(if versioninfo { version.split('.').map(part).collect() } else { version.into() })
}

/// Return whether `cwd` is in a working tree that `git worktree add` made.
#[function]
fn is_worktree(host: &Host, cwd: AbsPath, #[flatten] login: Login) -> Result<bool> {
    let top = login.open(host, &cwd.0)?.read(host, &["rev-parse", "--show-toplevel"]);
    Ok(top.is_ok_and(|top| PathBuf::from(top).join(".git").is_file()))
}

/// List the files that are modified, new, deleted or untracked.
#[function]
fn status(
    host: &Host,
    cwd: AbsPath,
    #[keyword]
    #[flatten]
    call: Call,
) -> Result<Value> {
    let mut all = BTreeMap::<String, Vec<String>>::new();
    let listing = call.read(host, &cwd, &["-c", "status.renames=false", "status", "-z", "--porcelain"], &[])?;
    let mut entries = listing.split('\0');
    // An entry is two letters of status, a space and the path.
    while let Some((mut code, path)) = entries.next().and_then(|entry| entry.split_at_checked(3)) {
        // Before 2.18, git always pairs a new file with the one that it was.
        if code.starts_with('R') {
            all.entry("deleted".into()).or_default().extend(entries.next().map(String::from));
            code = "A";
        }
        let name = match code.trim() {
            "M" => "modified",
            "A" => "new",
            "D" => "deleted",
            "??" => "untracked",
            other => other,
        };
        all.entry(name.into()).or_default().push(path.into());
    }
    Ok(all.into())
}

/// Return the id of a revision.
#[function]
fn revision(
    host: &Host,
    cwd: AbsPath,
    #[default("HEAD")] rev: String,
    #[default(false)] short: bool,
    #[keyword]
    #[flatten]
    call: Call,
) -> Result<String> {
    let verb: &[&str] = if short { &["rev-parse", "--short"] } else { &["rev-parse"] };
    call.read(host, &cwd, verb, &[&rev])
}

/// Run `git rev-parse`.
#[function]
fn rev_parse(host: &Host, cwd: AbsPath, rev: Option<String>, #[flatten] call: Call) -> Result<String> {
    call.read(host, &cwd, &["rev-parse"], rev.as_deref().as_slice())
}

/// Return the name of the branch that is checked out, or HEAD.
#[function]
fn current_branch(
    host: &Host,
    cwd: AbsPath,
    #[keyword]
    #[flatten]
    call: Call,
) -> Result<String> {
    call.read(host, &cwd, &["rev-parse", "--abbrev-ref"], &["HEAD"])
}

/// Run `git describe`, which falls back on the short id.
#[function]
fn describe(
    host: &Host,
    cwd: AbsPath,
    #[default("HEAD")] rev: String,
    #[keyword]
    #[flatten]
    call: Call,
) -> Result<String> {
    call.read(host, &cwd, &["describe", "--always"], &[&rev])
}

/// Run `git diff`.
#[function(lacks(no_index))]
fn diff(
    host: &Host,
    cwd: AbsPath,
    item1: Option<String>,
    item2: Option<String>,
    #[flatten] call: Call,
    #[default(false)] cached: bool,
    paths: Vec<String>,
) -> Result<String> {
    let items = item1.iter().chain(&item2).map(String::as_str).chain(["--"]);
    let operands: Vec<_> = items.chain(paths.iter().flat_map(|paths| paths.split(','))).collect();
    let verb: &[&str] = if cached { &["diff", "--cached"] } else { &["diff"] };
    call.read(host, &cwd, verb, &operands)
}

fn names_below(host: &Host, cwd: &AbsPath, call: Call, prefix: &str) -> Result<Vec<String>> {
    let listing = call.read(host, cwd, &["for-each-ref", "--format=%(refname:short)"], &[prefix])?;
    Ok(listing.lines().map(String::from).collect())
}

/// List the local branches, or the remote ones.
#[function]
fn list_branches(
    host: &Host,
    cwd: AbsPath,
    #[default(false)] remote: bool,
    #[keyword]
    #[flatten]
    call: Call,
) -> Result<Vec<String>> {
    names_below(host, &cwd, call, if remote { "refs/remotes/" } else { "refs/heads/" })
}

/// List the tags.
#[function]
fn list_tags(
    host: &Host,
    cwd: AbsPath,
    #[keyword]
    #[flatten]
    call: Call,
) -> Result<Vec<String>> {
    names_below(host, &cwd, call, "refs/tags/")
}

/// Return the fetch and push URLs of each remote.
#[function]
fn remotes(
    host: &Host,
    cwd: AbsPath,
    #[keyword]
    #[default(true)]
    redact_auth: bool,
    #[flatten] call: Call,
) -> Result<Dict> {
    let listing = call.read(host, &cwd, &["remote", "--verbose"], &[])?;
    let mut all = Dict::new();
    for (name, rest) in listing.lines().filter_map(|line| line.split_once('\t')) {
        let (url, role) = rest.rsplit_once(" (").unwrap_or_default();
        let url = if redact_auth && url.starts_with("http") { redact(url) } else { url.into() };
        traverse::set(&mut all, &[name, role.trim_end_matches(')')], url.into());
    }
    Ok(all)
}

/// Return the fetch and push URLs of one remote.
#[function]
fn remote_get(
    host: &Host,
    cwd: AbsPath,
    #[default("origin")] remote: String,
    #[keyword]
    #[default(true)]
    redact_auth: bool,
    #[flatten] call: Call,
) -> Result<Value> {
    remotes(host, cwd, redact_auth, call)?.remove(&remote).context(|| format!("there is no remote '{remote}'"))
}

/// Return the refs of a remote, given by name or URL, with their ids.
#[function]
fn ls_remote(
    host: &Host,
    #[default("/")] cwd: AbsPath,
    #[default("origin")] remote: String,
    #[name("ref")] pattern: Option<String>,
    #[flatten] call: Call,
) -> Result<Value> {
    check_remote(&remote)?;
    let operands = [&[remote.as_str()], pattern.as_deref().as_slice()].concat();
    let output = call.output(host, &cwd.0, None, &["ls-remote"], &operands)?;
    Ok(refs_in(&answer_about(&remote, output)?).into())
}

/// Return the refs of the repository at `url`, or only its branches or tags.
#[function]
fn remote_refs(
    host: &Host,
    url: String,
    #[default(false)] heads: bool,
    #[default(false)] tags: bool,
    #[keyword] filter: Option<String>,
    #[flatten] call: Call,
) -> Result<Value> {
    let mut verb = vec!["ls-remote"];
    verb.extend(heads.then_some("--heads"));
    verb.extend(tags.then_some("--tags"));
    check_remote(&url)?;
    let operands = [&[url.as_str()], filter.as_deref().as_slice()].concat();
    let output = call.output(host, "/".as_ref(), None, &verb, &operands)?;
    Ok(refs_in(&answer_about(&url, output)?).into())
}

/// Return the value of a key, or with `all` every value, in the repository `cwd` or with `global` for the user.
#[function(ignores(ignore_retcode))]
fn config_get(
    host: &Host,
    key: String,
    cwd: Option<PathBuf>,
    #[keyword]
    #[default(false)]
    all: bool,
    #[flatten] scope: Scope,
) -> Result<Value> {
    let values = scope.open(host, cwd)?.values(host, &key)?;
    Ok(if all { values.into() } else { values.and_then(|mut values| values.pop()).into() })
}

/// Return the values of the keys that a regular expression matches.
#[function(aliases(config_get_regex), ignores(ignore_retcode))]
fn config_get_regexp(
    host: &Host,
    key: String,
    value_regex: Option<String>,
    cwd: Option<PathBuf>,
    #[keyword]
    #[flatten]
    scope: Scope,
) -> Result<Value> {
    Ok(scope.open(host, cwd)?.matching(host, &key, value_regex.as_deref())?.into())
}
