//! Hands credentials to git and ssh. They travel in the environment, which other users cannot read.

use std::env;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use brine_wire::{Context, Result};

use super::program;
use super::remote::{Access, Http, Remote};
use crate::secret::Secret;

/// git runs its helpers in a shell. This text is fixed, and `printf` is built in, so no argument list holds the password.
const CREDENTIAL_HELPER: &str =
    r#"!f() { test "$1" != get || printf 'username=%s\npassword=%s\n' "$BRINE_GIT_USER" "$BRINE_GIT_PASSWORD"; }; f"#;

/// ssh takes a passphrase only from a terminal or a program. Any other question, such as on a new host key, gets a no.
const ASKPASS: &str = r#"#!/bin/sh
case "$1" in "Enter passphrase"*) printf '%s\n' "$BRINE_GIT_PASSPHRASE" ;; *) exit 1 ;; esac
"#;

/// `git` has no subcommand yet. `folder` is the remote's own in the cache.
pub fn prepare(git: &mut Command, remote: &Remote, folder: &Path) -> Result<()> {
    match &remote.access {
        Access::Open => Ok(()),
        Access::Http(http) => {
            for_http(git, http);
            Ok(())
        }
        Access::Ssh { key, passphrase } => for_ssh(git, key.as_deref(), passphrase.as_ref(), folder),
    }
}

fn for_http(git: &mut Command, http: &Http) {
    if http.ssl_verify {
        git.args(["-c", "http.sslVerify=true"]);
    } else {
        git.env("GIT_SSL_NO_VERIFY", "1");
    }
    if let Some(proxy) = &http.proxy {
        git.env("BRINE_GIT_PROXY", proxy.expose()).arg("--config-env=http.proxy=BRINE_GIT_PROXY");
    }
    let Some(user) = &http.user else { return };
    // With the server in its key, a redirect to another gets nothing.
    let section = format!("credential.{}", http.server);
    if http.password.is_some() {
        // This drops the operator's own helpers, which would store the password.
        git.args(["-c", "credential.helper="]);
    } else {
        // They may know this user's password. If not, the user is taken for a token.
        git.arg(format!("--config-env={section}.username=BRINE_GIT_USER"));
    }
    git.arg("-c").arg(format!("{section}.helper={CREDENTIAL_HELPER}"));
    git.env("BRINE_GIT_USER", user.expose());
    git.env("BRINE_GIT_PASSWORD", http.password.as_ref().map_or("", Secret::expose));
}

fn for_ssh(git: &mut Command, key: Option<&Path>, passphrase: Option<&Secret>, folder: &Path) -> Result<()> {
    let own_command = operators_ssh(folder);
    let mut options = vec!["-o", "BatchMode=yes"];
    let key_path;
    if let Some(key) = key {
        key.metadata().context(|| format!("cannot read the privkey {}", key.display()))?;
        // ssh expands `%` in the name of a key.
        key_path = format!("IdentityFile=\"{}\"", key.to_string_lossy().replace('%', "%%"));
        if let Some(passphrase) = passphrase {
            git.env("SSH_ASKPASS", write_askpass(folder)?).env("SSH_ASKPASS_REQUIRE", "force");
            git.env("BRINE_GIT_PASSPHRASE", passphrase.expose());
            options = vec!["-o", "BatchMode=no", "-o", "PreferredAuthentications=publickey"];
        }
        options.extend(["-o", "IdentitiesOnly=yes", "-o", &key_path]);
    } else if own_command.is_some() {
        // It need not be OpenSSH. With no terminal, it cannot ask either.
        return Ok(());
    }
    let ssh = own_command.unwrap_or_else(|| "ssh".into());
    git.env("GIT_SSH_COMMAND", format!("{ssh} {}", shell_words::join(options)));
    Ok(())
}

/// What the operator has told git to run in place of `ssh`, in git's own order.
fn operators_ssh(folder: &Path) -> Option<String> {
    let configured = || {
        let output = program::with_operators_config(folder).args(["config", "core.sshCommand"]).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_string())
    };
    let program = || Some(shell_words::quote(&env::var("GIT_SSH").ok()?).into_owned());
    env::var("GIT_SSH_COMMAND").ok().or_else(configured).or_else(program).filter(|command| !command.is_empty())
}

fn write_askpass(folder: &Path) -> Result<PathBuf> {
    let path = folder.join("askpass");
    let write = || -> std::io::Result<()> {
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempfile_in(folder)?;
        file.write_all(ASKPASS.as_bytes())?;
        Ok(file.into_temp_path().persist(&path)?)
    };
    if !path.exists() {
        write().context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path)
}
