//! Runs the host's git in one repository, as one user, with no prompts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{Context, Result, fail};
use tempfile::TempPath;

use crate::host::accounts;
use crate::host::process::{Command, Output};
use crate::source::{self, http::redact};
use crate::{Host, Probe};

/// Answers git's questions from the environment, which other users cannot read.
const CREDENTIALS: &str =
    r#"credential.helper=!f() { printf 'username=%s\npassword=%s\n' "$BRINE_GIT_USER" "$BRINE_GIT_PASS"; }; f"#;

/// Who runs git, and how it logs in to a remote.
#[derive(Params)]
pub struct Login {
    user: Option<String>,
    _password: Option<String>,
    identity: Vec<String>,
    https_user: Option<String>,
    https_pass: Option<String>,
    _output_encoding: Option<String>,
}

pub struct Git {
    pub folder: PathBuf,
    base: Command,
    /// Private keys from the controller, which go when this does.
    _keys: Vec<TempPath>,
}

impl Login {
    pub fn open(self, probe: &Probe, folder: &Path) -> Result<Git> {
        let mut base =
            Command::new("git").user(self.user.clone()).env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        if let Some(user) = self.https_user {
            base = base.args(["-c", "credential.helper=", "-c", CREDENTIALS]).env("BRINE_GIT_USER", user);
            base = base.env("BRINE_GIT_PASS", self.https_pass.unwrap_or_default());
        }
        let (mut ssh, mut keys) = (String::from("ssh -o IdentitiesOnly=yes"), Vec::new());
        for identity in &self.identity {
            let mut path = super::expand_home(identity);
            if source::is_on_controller(identity) {
                let key = source::from_controller(probe.controller(), identity, None)?.to_scratch(probe, None, "")?;
                let owner = self.user.as_deref().and_then(accounts::user).map(|user| user.uid);
                std::os::unix::fs::chown(&key, owner, None).context(|| "cannot hand the identity to the user")?;
                path = key.to_path_buf();
                keys.push(key);
            }
            ssh += &format!(" -i {}", shell_words::quote(&path.to_string_lossy()));
        }
        if !self.identity.is_empty() {
            base = base.env("GIT_SSH_COMMAND", ssh);
        }
        Ok(Git { folder: folder.into(), base, _keys: keys })
    }
}

/// What git printed, or a failure with what it said, less the secret parts of URLs.
pub fn answer(output: Output) -> Result<String> {
    output.checked().map(|output| output.text()).map_err(|mut error| {
        error.message = error.message.split(' ').map(redact).collect::<Vec<_>>().join(" ");
        error
    })
}

/// Each name with its commit, from lines in the form of `ls-remote`.
pub fn refs_in(listing: &str) -> BTreeMap<String, String> {
    listing.lines().filter_map(|line| line.split_once(['\t', ' '])).map(|(id, name)| (name.into(), id.into())).collect()
}

impl Git {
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
        self.folder.join(if bare { "refs" } else { ".git" }).exists()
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

    /// Untracked files do not count.
    pub fn has_local_changes(&self, probe: &Probe) -> Result<bool> {
        Ok(!self.read(probe, &["status", "--porcelain", "--untracked-files=no"])?.is_empty())
    }

    pub fn local_refs(&self, probe: &Probe) -> Result<BTreeMap<String, String>> {
        Ok(refs_in(&self.read(probe, &["for-each-ref", "--format=%(objectname) %(refname)"])?))
    }

    pub fn remote_refs(&self, probe: &Probe, url: &str) -> Result<BTreeMap<String, String>> {
        Ok(refs_in(&answer(probe.inspect(&self.anywhere(&["ls-remote", "--", url]))?)?))
    }

    pub fn clone_from(&self, host: &Host, url: &str, options: &[&str]) -> Result<()> {
        answer(host.run(&self.anywhere(&["clone"]).args(options).args(["--", url]).arg(&self.folder))?).map(drop)
    }

    pub fn set_remote(&self, host: &Host, remote: &str, url: &str) -> Result<()> {
        let verb = if self.config(host, &format!("remote.{remote}.url"))?.is_some() { "set-url" } else { "add" };
        self.run(host, &["remote", verb, "--", remote, url]).map(drop)
    }
}

/// The configuration of one repository, or the user's own.
pub struct Config(Git, &'static str);

#[derive(Params)]
pub struct Scope {
    #[default(false)]
    pub global: bool,
    #[flatten]
    login: Login,
}

impl Scope {
    pub fn open(self, probe: &Probe, repository: Option<PathBuf>) -> Result<Config> {
        let folder = if self.global { Some("/".into()) } else { repository };
        let folder = folder.context(|| "name the repository, or set global to True")?;
        Ok(Config(self.login.open(probe, &folder)?, if self.global { "--global" } else { "--local" }))
    }
}

impl Config {
    pub fn values(&self, probe: &Probe, key: &str) -> Result<Option<Vec<String>>> {
        let listed = self.0.ask(probe, &["config", self.1, "--null", "--get-all", "--", key])?;
        Ok(listed.map(|listed| listed.split_terminator('\0').map(String::from).collect()))
    }

    pub fn matching(&self, probe: &Probe, key: &str, value: Option<&str>) -> Result<BTreeMap<String, Vec<String>>> {
        let args = [&["config", self.1, "--null", "--get-regexp", "--", key], value.as_slice()].concat();
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for entry in self.0.ask(probe, &args)?.unwrap_or_default().split_terminator('\0') {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, ""));
            all.entry(key.into()).or_default().push(value.into());
        }
        Ok(all)
    }

    pub fn set(&self, host: &Host, key: &str, values: &[String], add: bool) -> Result<()> {
        values.iter().enumerate().try_for_each(|(position, value)| {
            let verb = if position == 0 && !add { "--replace-all" } else { "--add" };
            self.0.run(host, &["config", self.1, verb, "--", key, value]).map(drop)
        })
    }

    pub fn unset(&self, host: &Host, key: &str, value: Option<&str>, all: bool) -> Result<()> {
        let args = ["config", self.1, if all { "--unset-all" } else { "--unset" }, "--", key];
        self.0.run(host, &[&args, value.as_slice()].concat()).map(drop)
    }
}

/// `value`, or the several of `multivar`, which may be text with commas.
pub fn config_values(value: Option<String>, multivar: Option<Value>) -> Result<Vec<String>> {
    match (value, multivar) {
        (Some(value), None) => Ok(vec![value]),
        (None, Some(Value::Str(text))) => Ok(text.split(',').map(String::from).collect()),
        (None, Some(list)) if list.is_truthy() => Ok(list.as_items().iter().map(ToString::to_string).collect()),
        _ => fail!("Exactly one of 'value' and 'multivar' is needed"),
    }
}
