//! The `git` states and functions, with the host's `git`.
//!
//! A [`Git`] runs it in one repository, as one user, with no prompts.

mod checkout;
mod clone;
mod config;
mod functions;
mod layout;
mod login;
mod states;
mod submodules;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_wire::{Result, fail};
use tempfile::TempPath;

use crate::host::process::{Command, Output};
use crate::host::{accounts, files};
use crate::source::url;
use crate::source::url::redact;
use crate::{Host, Probe};
use config::{Scope, config_values};
use layout::Layout;
use login::Login;
use submodules::Submodules;

/// Each ref's full name, with its commit.
type Refs = BTreeMap<String, String>;

#[derive(Clone)]
pub struct Git {
    pub folder: PathBuf,
    /// `git` with the user and the login, and no subcommand yet.
    base: Command,
    /// Private keys from the controller, and the script that names them, which go when this does.
    _scratch: Arc<Vec<TempPath>>,
}

/// What git printed, or a failure with what it said, less the secret parts of URLs.
fn answer(output: Output) -> Result<String> {
    match output.checked() {
        Ok(output) => Ok(output.text()),
        Err(mut error) => {
            error.message = error.message.split(' ').map(redact).collect::<Vec<_>>().join(" ");
            Err(error)
        }
    }
}

/// As [`answer`], for a command that was given `remote`.
fn answer_about(remote: &str, output: Output) -> Result<String> {
    if url::is_ambiguous(remote) && remote.starts_with("http") && !output.success() {
        fail!("git exited with status {}: {}", output.status, url::quote_program(remote, ""));
    }
    answer(output)
}

/// For `ls-remote`, which in git 1.8 rejects the `--` that would keep such a name from being an option.
fn check_remote(remote: &str) -> Result<()> {
    if remote.starts_with('-') {
        fail!("the name or URL of a remote cannot start with '-'");
    }
    Ok(())
}

/// Each name with its commit, from lines in the form of `ls-remote`.
fn refs_in(listing: &str) -> Refs {
    listing.lines().filter_map(|line| line.split_once(['\t', ' '])).map(|(id, name)| (name.into(), id.into())).collect()
}

/// git passes over a folder that lacks one of these, and would work on a repository above it instead.
fn is_whole(folder: &Path) -> bool {
    ["HEAD", "objects", "refs"].iter().all(|part| folder.join(part).exists())
}

impl Git {
    /// Another repository, with the same user and login.
    pub fn at(&self, folder: PathBuf) -> Self {
        Self { folder, ..self.clone() }
    }

    /// git follows every link, so root's git must not be sent through a user's link to what is not theirs.
    pub fn refuse_planted_links(&self, probe: &Probe, folder: &Path) -> Result<()> {
        // Another user's git can reach only what that user may change anyway.
        let user = self.base.user.as_deref().or(probe.runas());
        if user.is_some_and(|name| accounts::user(name).is_none_or(|user| user.uid != 0)) {
            return Ok(());
        }
        files::resolve(&folder.join(".git/config"))?;
        if folder.join("HEAD").exists() {
            files::resolve(&folder.join("config"))?;
        }
        Ok(())
    }

    /// For a command that needs no repository.
    pub fn anywhere(&self, args: &[&str]) -> Command {
        self.base.clone().cwd("/").args(args)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.base.clone().cwd(&self.folder).args(args)
    }

    pub fn read(&self, probe: &Probe, args: &[&str]) -> Result<String> {
        answer(probe.inspect(&self.command(args))?)
    }

    /// `None` where git exits with 1, which is how it says no.
    pub fn ask(&self, probe: &Probe, args: &[&str]) -> Result<Option<String>> {
        let output = probe.inspect(&self.command(args))?;
        if output.status == 1 { Ok(None) } else { answer(output).map(Some) }
    }

    pub fn run(&self, host: &Host, args: &[&str]) -> Result<String> {
        answer(host.run(&self.command(args))?)
    }

    /// Whether the folder is the top of a working tree. That of a submodule has a file for its `.git`.
    pub fn is_clone(&self) -> bool {
        let inner = self.folder.join(".git");
        inner.is_file() || is_whole(&inner)
    }

    pub fn exists(&self, bare: bool) -> bool {
        if bare { is_whole(&self.folder) } else { self.is_clone() }
    }

    /// The commit that a name or an id stands for, if the repository has it.
    pub fn commit(&self, probe: &Probe, rev: &str) -> Result<Option<String>> {
        self.ask(probe, &["rev-parse", "--quiet", "--verify", &format!("{rev}^{{commit}}")])
    }

    /// `None` where HEAD is detached.
    pub fn branch(&self, probe: &Probe) -> Result<Option<String>> {
        let name = self.ask(probe, &["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(name.map(|name| name.trim_start_matches("refs/heads/").into()))
    }

    pub fn config(&self, probe: &Probe, key: &str) -> Result<Option<String>> {
        self.ask(probe, &["config", "--get", key])
    }

    pub fn local_refs(&self, probe: &Probe) -> Result<Refs> {
        Ok(refs_in(&self.read(probe, &["for-each-ref", "--format=%(objectname) %(refname)"])?))
    }

    pub fn remote_refs(&self, probe: &Probe, url: &str) -> Result<Refs> {
        check_remote(url)?;
        Ok(refs_in(&answer_about(url, probe.inspect(&self.anywhere(&["ls-remote", url]))?)?))
    }

    pub fn set_remote(&self, host: &Host, remote: &str, url: &str) -> Result<()> {
        let verb = if self.config(host, &format!("remote.{remote}.url"))?.is_some() { "set-url" } else { "add" };
        self.run(host, &["remote", verb, "--", remote, url]).map(drop)
    }
}
