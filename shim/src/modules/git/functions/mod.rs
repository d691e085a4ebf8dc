//! The `git` functions, and the arguments that they share.

mod change;
mod inspect;

use std::path::Path;

use brine_data::{Value, words};
use brine_macros::Params;
use brine_wire::{Context, FromArg, Result};

use super::{Login, answer};
use crate::host::files::AbsPath;
use crate::host::process::Output;
use crate::{Host, text};

/// Options, as a list or as text that is split like a shell's words.
pub struct Words(Vec<String>);

impl FromArg for Words {
    fn from_arg(value: Value) -> Result<Self, String> {
        match value {
            Value::Str(text) => words::split(&text).map(Self).map_err(|_| "words with balanced quotes".into()),
            other => Vec::from_arg(other).map(Self),
        }
    }

    fn absent() -> Option<Self> {
        Some(Self(Vec::new()))
    }
}

/// `opts` follow git's subcommand, and `git_opts` precede it.
#[derive(Params)]
pub struct Call {
    opts: Words,
    git_opts: Words,
    #[flatten]
    login: Login,
    _ignore_retcode: Option<bool>,
    saltenv: Option<String>,
}

impl Call {
    /// `changed` is the repository that the command writes to, if it writes.
    fn output(
        self,
        host: &Host,
        cwd: &Path,
        changed: Option<&Path>,
        verb: &[&str],
        operands: &[&str],
    ) -> Result<Output> {
        let encoding = self.login.output_encoding;
        let git = self.login.open(&host.in_saltenv(self.saltenv.as_deref()), cwd)?;
        if let Some(folder) = changed {
            git.refuse_planted_links(host, folder)?;
        }

        let command = git.command(&[]).args(self.git_opts.0).args(verb).args(self.opts.0).args(operands);
        let mut output = host.run(&command)?;
        if let Some(encoding) = encoding {
            output.stdout = text::encode(&encoding.decode(&output.stdout).context(|| "git's output")?);
        }
        Ok(output)
    }

    fn read(self, host: &Host, cwd: &AbsPath, verb: &[&str], operands: &[&str]) -> Result<String> {
        answer(self.output(host, &cwd.0, None, verb, operands)?)
    }

    fn run(self, host: &Host, cwd: &AbsPath, verb: &[&str], operands: &[&str]) -> Result<String> {
        answer(self.output(host, &cwd.0, Some(&cwd.0), verb, operands)?)
    }
}
