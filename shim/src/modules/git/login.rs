//! Who runs git, and how it logs in to a remote.

use std::path::Path;
use std::sync::Arc;

use brine_macros::Params;
use brine_wire::Result;
use tempfile::TempPath;

use super::Git;
use crate::host::files;
use crate::host::process::Command;
use crate::source::{self, Content};
use crate::text::encoding::Encoding;
use crate::{Probe, text};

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

impl Login {
    pub fn open(self, probe: &Probe, folder: &Path) -> Result<Git> {
        let mut base =
            Command::new("git").user(self.user.clone()).env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        if let Some(user) = &self.https_user {
            text::check_one_line("'https_user'", user)?;
            // An empty helper first puts the host's own helpers aside.
            base = base.args(["-c", "credential.helper=", "-c", CREDENTIALS]).env("BRINE_GIT_USER", user);
            base = base.env("BRINE_GIT_PASS", self.https_pass.as_deref().unwrap_or_default());
        }

        let mut scratch = Vec::new();
        if !self.identity.is_empty() {
            let ssh = self.ssh_command(probe, &mut scratch)?;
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

    /// An `ssh` that offers only the identities. A key from the controller is put in a file, which joins `scratch`.
    fn ssh_command(&self, probe: &Probe, scratch: &mut Vec<TempPath>) -> Result<String> {
        let mut ssh = String::from("ssh -o IdentitiesOnly=yes");
        for identity in &self.identity {
            let mut path = files::expand_home(identity);
            if source::is_on_controller(identity) {
                let key = source::from_controller(probe.controller(), identity, None)?.to_scratch(probe, None, "")?;
                probe.hand_over(&key, self.user.as_deref())?;
                path = key.to_path_buf();
                scratch.push(key);
            }
            ssh += &format!(" -i {}", shell_words::quote(&path.to_string_lossy()));
        }
        Ok(ssh)
    }
}
