//! Runs the host's git in one repository, as one user, with no prompts.

mod checkout;
mod clone;
mod config;
mod functions;
mod states;
mod submodules;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use brine_macros::Params;
use brine_wire::{Result, fail};
use tempfile::TempPath;

use crate::host::accounts;
use crate::host::process::{Command, Output};
use crate::source::http::redact;
use crate::source::{self, Content, url};
use crate::text::encoding::Encoding;
use crate::{Host, Probe, text};
pub use config::{Scope, config_values};
pub use submodules::Submodules;

/// Answers git's questions from the environment, which other users cannot read.
const CREDENTIALS: &str =
    r#"credential.helper=!f() { printf 'username=%s\npassword=%s\n' "$BRINE_GIT_USER" "$BRINE_GIT_PASS"; }; f"#;

/// Who runs git, and how it logs in to a remote.
#[derive(Params)]
pub struct Login {
    user: Option<String>,
    _password: Option<String>,
    identity: Vec<String>,
    pub https_user: Option<String>,
    pub https_pass: Option<String>,
    pub output_encoding: Option<Encoding>,
}

#[derive(Clone)]
pub struct Git {
    pub folder: PathBuf,
    base: Command,
    /// Private keys from the controller, and the script that names them, which go when this does.
    _scratch: Arc<Vec<TempPath>>,
}

impl Login {
    pub fn open(self, probe: &Probe, folder: &Path) -> Result<Git> {
        let mut base =
            Command::new("git").user(self.user.clone()).env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        if let Some(user) = self.https_user {
            text::check_one_line("'https_user'", &user)?;
            base = base.args(["-c", "credential.helper=", "-c", CREDENTIALS]).env("BRINE_GIT_USER", user);
            base = base.env("BRINE_GIT_PASS", self.https_pass.unwrap_or_default());
        }
        let (mut ssh, mut scratch) = (String::from("ssh -o IdentitiesOnly=yes"), Vec::new());
        for identity in &self.identity {
            let mut path = crate::host::files::expand_home(identity);
            if source::is_on_controller(identity) {
                let key = source::from_controller(probe.controller(), identity, None)?.to_scratch(probe, None, "")?;
                probe.hand_over(&key, self.user.as_deref())?;
                path = key.to_path_buf();
                scratch.push(key);
            }
            ssh += &format!(" -i {}", shell_words::quote(&path.to_string_lossy()));
        }
        if !self.identity.is_empty() {
            // Before 2.3, git knows only GIT_SSH, which must name a program.
            let script =
                Content::Bytes(format!("#!/bin/sh\nexec {ssh} \"$@\"\n").into()).to_scratch(probe, None, "")?;
            probe.set_scratch_mode(&script, 0o755)?;
            base = base.env("GIT_SSH_COMMAND", ssh).env("GIT_SSH", script.to_string_lossy());
            scratch.push(script);
        }
        Ok(Git { folder: folder.into(), base, _scratch: Arc::new(scratch) })
    }

    /// As [`Login::open`], for a repository that may be changed.
    pub fn open_to_change(self, probe: &Probe, folder: &Path) -> Result<Git> {
        let git = self.open(probe, folder)?;
        git.refuse_planted_links(probe, folder)?;
        Ok(git)
    }
}

/// What git printed, or a failure with what it said, less the secret parts of URLs.
pub fn answer(output: Output) -> Result<String> {
    output.checked().map(|output| output.text()).map_err(|mut error| {
        error.message = error.message.split(' ').map(redact).collect::<Vec<_>>().join(" ");
        error
    })
}

/// As [`answer`], for a command that was given `remote`.
pub fn answer_about(remote: &str, output: Output) -> Result<String> {
    if url::is_ambiguous(remote) && remote.starts_with("http") && !output.success() {
        fail!("git exited with status {}: {}", output.status, url::quote_program(remote, ""));
    }
    answer(output)
}

/// For `ls-remote`, which in git 1.8 rejects the `--` that would keep such a name from being an option.
pub fn check_remote(remote: &str) -> Result<()> {
    if remote.starts_with('-') {
        fail!("the name or URL of a remote cannot start with '-'");
    }
    Ok(())
}

/// Each name with its commit, from lines in the form of `ls-remote`.
pub fn refs_in(listing: &str) -> BTreeMap<String, String> {
    listing.lines().filter_map(|line| line.split_once(['\t', ' '])).map(|(id, name)| (name.into(), id.into())).collect()
}

impl Git {
    /// Another repository, with the same user and login.
    pub fn at(&self, folder: PathBuf) -> Self {
        Self { folder, ..self.clone() }
    }

    /// git follows every link, so root's git must not be sent through a user's link to what is not theirs.
    pub fn refuse_planted_links(&self, probe: &Probe, folder: &Path) -> Result<()> {
        let user = self.base.user.as_deref().or(probe.runas());
        if user.is_some_and(|name| accounts::user(name).is_none_or(|user| user.uid != 0)) {
            return Ok(());
        }
        crate::host::files::resolve(&folder.join(".git/config"))?;
        if folder.join("HEAD").exists() {
            crate::host::files::resolve(&folder.join("config"))?;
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

    pub fn exists(&self, bare: bool) -> bool {
        // git passes over a folder that lacks one of these, and would work on a repository above it instead.
        let is_whole = |folder: &Path| ["HEAD", "objects", "refs"].iter().all(|part| folder.join(part).exists());
        let inner = self.folder.join(".git");
        if bare { is_whole(&self.folder) } else { inner.is_file() || is_whole(&inner) }
    }

    /// The commit that a name or an id stands for, if the repository has it.
    pub fn commit(&self, probe: &Probe, rev: &str) -> Result<Option<String>> {
        self.ask(probe, &["rev-parse", "--quiet", "--verify", &format!("{rev}^{{commit}}")])
    }

    /// `None` where HEAD is detached.
    pub fn branch(&self, probe: &Probe) -> Result<Option<String>> {
        Ok(self
            .ask(probe, &["symbolic-ref", "--quiet", "HEAD"])?
            .map(|name| name.trim_start_matches("refs/heads/").into()))
    }

    pub fn config(&self, probe: &Probe, key: &str) -> Result<Option<String>> {
        self.ask(probe, &["config", "--get", key])
    }

    pub fn local_refs(&self, probe: &Probe) -> Result<BTreeMap<String, String>> {
        Ok(refs_in(&self.read(probe, &["for-each-ref", "--format=%(objectname) %(refname)"])?))
    }

    pub fn remote_refs(&self, probe: &Probe, url: &str) -> Result<BTreeMap<String, String>> {
        check_remote(url)?;
        Ok(refs_in(&answer_about(url, probe.inspect(&self.anywhere(&["ls-remote", url]))?)?))
    }

    pub fn set_remote(&self, host: &Host, remote: &str, url: &str) -> Result<()> {
        let verb = if self.config(host, &format!("remote.{remote}.url"))?.is_some() { "set-url" } else { "add" };
        self.run(host, &["remote", verb, "--", remote, url]).map(drop)
    }
}
