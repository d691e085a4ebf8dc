//! `git` functions that change a repository. Most return what git prints.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict, merge};
use brine_macros::function;
use brine_wire::{Result, fail};

use super::{Call, Words};
use crate::Host;
use crate::host::files::AbsPath;
use crate::modules::git::{Layout, Login, Scope, answer, answer_about, config_values};
use crate::registry::module;
use crate::source::url::redact;

module!(Function "git" contends Nothing: init, clone, fetch, pull, push, checkout, add, rm, commit, merge_rev, reset,
    branch, tag, stash, submodule, remote_set, config_set, config_unset);

/// Make an empty repository.
#[function]
fn init(
    host: &Host,
    cwd: AbsPath,
    #[default(false)] bare: bool,
    #[flatten] layout: Layout,
    opts: Words,
    #[keyword]
    #[flatten]
    login: Login,
) -> Result<String> {
    layout.init(host, &login.open_to_change(host, &cwd.0)?, bare, &opts.0)
}

/// Clone `url` to `cwd`, or to the folder `name` within it.
#[function]
fn clone(host: &Host, cwd: AbsPath, url: String, name: Option<String>, #[flatten] call: Call) -> Result<bool> {
    let target = name.map_or(cwd.0.clone(), |name| cwd.0.join(name));
    let output =
        call.output(host, "/".as_ref(), Some(&target), &["clone"], &["--", &url, &target.to_string_lossy()])?;
    answer_about(&url, output).map(|_| true)
}

/// Fetch, and return the branches and tags that are new or updated.
#[function]
fn fetch(
    host: &Host,
    cwd: AbsPath,
    remote: Option<String>,
    #[default(false)] force: bool,
    refspecs: Vec<String>,
    #[flatten] call: Call,
) -> Result<Dict> {
    let operands: Vec<_> =
        remote.as_deref().into_iter().chain(refspecs.iter().flat_map(|all| all.split(','))).collect();
    let verb: &[&str] = if force { &["fetch", "--force"] } else { &["fetch"] };
    let output = call.output(host, &cwd.0, Some(&cwd.0), verb, &operands)?;

    let mut changes = Dict::new();
    for change in output.error_text().lines().filter_map(fetched_ref) {
        merge::update(&mut changes, change, true);
    }
    answer(output)?;
    Ok(changes)
}

/// Reads a line such as ` * [new branch]  main -> origin/main`, whose first three columns are a flag.
fn fetched_ref(line: &str) -> Option<Dict> {
    let (remote_side, _) = line.get(3..)?.split_once(" -> ")?;
    let (summary, name) = remote_side.trim_end().rsplit_once(' ')?;
    Some(match summary.trim() {
        "[new branch]" => dict! { "new branches" => vec![name] },
        "[new tag]" => dict! { "new tags" => vec![name] },
        "[tag update]" => dict! { "updated tags" => vec![name] },
        range => {
            let (old, new) = range.split_once("..")?;
            let moved = dict! { "old" => old, "new" => new.trim_start_matches('.') };
            dict! { "updated branches" => dict! { name => moved } }
        }
    })
}

/// Run `git pull`.
#[function]
fn pull(host: &Host, cwd: AbsPath, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["pull"], &[])
}

/// Run `git push`.
#[function]
fn push(
    host: &Host,
    cwd: AbsPath,
    remote: Option<String>,
    #[name("ref")] refspec: Option<String>,
    #[flatten] call: Call,
) -> Result<String> {
    call.run(host, &cwd, &["push"], &remote.iter().chain(&refspec).map(String::as_str).collect::<Vec<_>>())
}

/// Run `git checkout`.
#[function]
fn checkout(
    host: &Host,
    cwd: AbsPath,
    rev: Option<String>,
    #[default(false)] force: bool,
    #[flatten] call: Call,
) -> Result<String> {
    let verb: &[&str] = if force { &["checkout", "--force"] } else { &["checkout"] };
    let output = call.output(host, &cwd.0, Some(&cwd.0), verb, rev.as_deref().as_slice())?;
    let said = output.error_text();
    Ok(format!("{said}\n{}", answer(output)?).trim().into())
}

/// Run `git add` on a path.
#[function]
fn add(host: &Host, cwd: AbsPath, filename: String, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["add", "--verbose"], &["--", &filename])
}

/// Run `git rm` on a path.
#[function]
fn rm(host: &Host, cwd: AbsPath, filename: String, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["rm"], &["--", &filename])
}

/// Commit what is staged, or one file.
#[function]
fn commit(
    host: &Host,
    cwd: AbsPath,
    message: String,
    #[flatten] call: Call,
    filename: Option<String>,
) -> Result<String> {
    let operands: Vec<_> = filename.iter().flat_map(|name| ["--", name]).collect();
    call.run(host, &cwd, &["commit", "-m", &message], &operands)
}

/// Run `git merge`.
#[function(name = "merge")]
fn merge_rev(host: &Host, cwd: AbsPath, rev: Option<String>, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["merge"], rev.as_deref().as_slice())
}

/// Run `git reset`.
#[function]
fn reset(host: &Host, cwd: AbsPath, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["reset"], &[])
}

/// Run `git branch`.
#[function]
fn branch(host: &Host, cwd: AbsPath, name: Option<String>, #[flatten] call: Call) -> Result<bool> {
    call.run(host, &cwd, &["branch"], name.as_deref().as_slice()).map(|_| true)
}

/// Make a tag, which with a `message` is annotated. With `opts=-d`, delete it.
#[function]
fn tag(
    host: &Host,
    cwd: AbsPath,
    name: String,
    #[name("ref")] rev: Option<String>,
    message: Option<String>,
    #[flatten] call: Call,
) -> Result<String> {
    let verb: &[&str] = match &message {
        Some(message) => &["tag", "-m", message],
        None => &["tag"],
    };
    call.run(host, &cwd, verb, &[&[name.as_str()], rev.as_deref().as_slice()].concat())
}

/// Run `git stash`.
#[function]
fn stash(host: &Host, cwd: AbsPath, #[default("save")] action: String, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["stash", &action], &[])
}

/// Run `git submodule`.
#[function]
fn submodule(host: &Host, cwd: AbsPath, command: String, #[flatten] call: Call) -> Result<String> {
    call.run(host, &cwd, &["submodule", &command], &[])
}

/// Add a remote or change its URLs, and return them.
#[function(lacks(push_https_user, push_https_pass))]
fn remote_set(
    host: &Host,
    cwd: AbsPath,
    url: String,
    #[default("origin")] remote: String,
    #[keyword] push_url: Option<String>,
    #[flatten] login: Login,
) -> Result<Dict> {
    if login.https_user.is_some() || login.https_pass.is_some() {
        fail!("'https_user' and 'https_pass' are never stored in a remote's URL; give them to the call that fetches");
    }
    let git = login.open_to_change(host, &cwd.0)?;
    git.set_remote(host, &remote, &url)?;
    if let Some(push_url) = &push_url {
        git.run(host, &["remote", "set-url", "--push", "--", &remote, push_url])?;
    }
    Ok(dict! { "fetch" => redact(&url), "push" => redact(push_url.as_ref().unwrap_or(&url)) })
}

/// Set a key, or with `add` give it one more value, and return its values.
#[function(ignores(ignore_retcode))]
fn config_set(
    host: &Host,
    key: String,
    value: Option<String>,
    multivar: Option<Value>,
    cwd: Option<PathBuf>,
    #[keyword]
    #[default(false)]
    add: bool,
    #[flatten] scope: Scope,
) -> Result<Option<Vec<String>>> {
    let config = scope.open(host, cwd)?;
    config.set(host, &key, &config_values(value, multivar)?, add)?;
    config.values(host, &key)
}

/// Unset a key, or with `all` each of its values.
#[function(ignores(ignore_retcode))]
fn config_unset(
    host: &Host,
    key: String,
    value_regex: Option<String>,
    cwd: Option<PathBuf>,
    #[keyword]
    #[default(false)]
    all: bool,
    #[flatten] scope: Scope,
) -> Result<bool> {
    scope.open(host, cwd)?.unset(host, &key, value_regex.as_deref(), all)?;
    Ok(true)
}
